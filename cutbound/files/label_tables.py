"""The rows of a table of labels, matched to a graph's vertices."""

import warnings
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError
from ..graph.container import Graph
from ..graph.ids import numeric_order, whole_number_in
from ..labels.sheet import CANT_TELL, Sheet, is_cant_tell
from .missing import Missing, is_no_answer, missing_among
from .roles import advice, are_distinct, cells_at, counts_rows, is_row_number, listed, sheet_roles
from .schemas import LABELS, is_sheet, plain
from .spelling import in_one_coding, position_by_text, respelt, usual_form
from .tables import Table, TextTable, log


def sheet_in(table: Table, graph: Graph, file: Path, missing: Missing, base: int | None) -> Sheet:
    roles = sheet_roles(table.names, table.roles)
    if "node" in roles:
        cells = dict(zip(roles, table.read(list(roles.values())), strict=True))
        if not cells["node"]:
            raise InputError("The table has no rows.")
        cells.setdefault("label", [None] * len(cells["node"]))
        positions = positions_of(table, cells, graph, base)
        _check_first_label(table, cells["label"], positions)
    else:
        cells, positions = {"label": _one_per_line(table, graph)}, np.arange(graph.n)
    cells["label"] = _answers(cells["label"], missing, roles)
    if "node" in roles:
        check_one_label_each(table, cells["node"], cells["label"])
        _report_strangers(table, cells, positions, file)
    table.say_roles(file, {key: at for key, at in roles.items() if key not in ("pool", "campaign")})
    columns = {name: np.fromiter(column, object)[positions >= 0] for name, column in cells.items()}
    return Sheet.of(columns | {"node": graph.ids_at(positions[positions >= 0])}, graph.n)


def positions_of(
    table: Table, cells: dict[str, list[Any]], graph: Graph, base: int | None = None
) -> Array:
    """The position of each row's vertex, or -1."""
    texts = cells["node"]
    if set(map(type, texts)) != {str} or not all(texts):
        texts = ["" if node is None else str(node) for node in texts]
        for row, (text, label) in enumerate(zip(texts, cells["label"], strict=True)):
            if not text and (label is not None or ("draw" in cells and cells["draw"][row])):
                raise InputError(f"{table.place(row).capitalize()} has no node.")
    if graph.ids.dtype.kind in "iu" and np.array_equal(graph.ids, np.arange(graph.n)):
        numbers = list(map(_number_in, texts))
        if base is None:
            base = 0 if is_sheet(table.names) else _base_shown_by(set(numbers), graph)
        return np.array([n - base if 0 <= n - base < graph.n else -1 for n in numbers], np.intp)
    if base is not None:
        raise InputError("base= is for the rows of a matrix, and this graph has ids of its own.")
    position_of = position_by_text(graph, among=texts)
    positions = np.fromiter(map(position_of.get, texts, repeat(-1)), np.intp, len(texts))
    if rows := [row for row in np.flatnonzero(positions < 0).tolist() if texts[row]]:
        found = respelt(position_of, unknown := [texts[row] for row in rows])
        positions[rows] = [found.get(text, -1) for text in unknown]
    return positions


def _number_in(text: str) -> int:
    number = whole_number_in(text)
    if number is None:
        number = whole_number_in(usual_form(text))
    return -1 if number is None else number


def _base_shown_by(numbers: set[int], graph: Graph) -> int:
    """Whether the table counts the rows of a matrix from 0 or from 1."""
    if 0 in numbers or not (graph.file_base or graph.n in numbers):
        return 0
    if graph.file_base and graph.n in numbers:
        log.info("The labels count from 1. Every output counts the vertices from 0.")
        return 1
    raise InputError(
        "The nodes may count the matrix's rows from 1, or from 0 as cutbound does. Pass base=1 or "
        "base=0."
    )


def check_not_row_numbers(table: Table, graph: Graph) -> None:
    """Nodes that run 1, 2, 3 may only count the rows, unless their name or number says more."""
    at, names = table.roles.get("node"), table.names
    if at is None or is_sheet(names) or not counts_rows(cells_at(table.head, at)):
        return
    rivals = []
    if plain(names[at]) == "id":
        ids = position_by_text(graph)
        rivals = [
            other
            for other in range(len(names))
            if other not in table.roles.values()
            and are_distinct(table.head, other)
            and all(cell in ids for cell in cells_at(table.head, other))
        ]
    if rivals or (is_row_number(names, at) and len(table.read([at])[0]) != graph.n):
        choices = (advice(names, [own, table.roles["label"]]) for own in [*rivals[:2], at])
        raise InputError(
            f"The numbers in {listed(names, [at])} may count the rows, or be nodes. Say which "
            f"column has the nodes: pass {' or '.join(choices)}."
        )


def _check_first_label(table: Table, labels: list[Any], positions: Array) -> None:
    # A data frame without names heads its columns 0 and 1.
    is_suspect = positions[0] < 0 or (list(table.head[0]) == ["0", "1"] and len(labels) > 20)
    if not table.is_sure and is_suspect and labels[0] not in labels[1:]:
        raise table.header_or_row(LABELS.row)


def _one_per_line(table: Table, graph: Graph) -> list[Any]:
    """A label for every vertex, in the order of their numbers. An empty line is a blank."""
    (labels,) = table.read([0])
    classes = set(labels)
    if not labels:
        raise InputError("The table has no rows.")
    is_odd = labels.count(labels[0]) == 1 and len(classes) < len(labels)
    if not table.is_sure and is_odd and (len(labels) > graph.n or not labels[0].isdecimal()):
        raise table.header_or_row(LABELS.row)
    if len(labels) < graph.n and isinstance(table, TextTable):
        above = [None] * (0 if table.layout.header_line else table.layout.first_line - 1)
        rest = iter(labels)
        labels = above + [next(rest, None) if any(cells) else None for _, cells in table.records()]
    if len(labels) != graph.n or (len(classes - {None}) == graph.n > 2 and not any(table.names)):
        raise InputError(
            f"Expected the columns node and label, but found one column of {len(labels):,} lines. "
            f"Pass sep=, or give one label for each of the {graph.n:,} vertices."
        )
    order = np.argsort(graph.ids) if graph.ids.dtype.kind in "iu" else numeric_order(graph.ids)
    if order is None:
        raise InputError(
            "With one label per line, the vertices must be numbers, which give the order. Add a "
            "column of nodes."
        )
    return [labels[line] for line in np.argsort(order).tolist()]


def _answers(labels: list[Any], missing: Missing, roles: dict[str, int]) -> list[Any]:
    """Each label as a class, as None, or as "can't tell"."""
    text_of = {label: str(label) for label in set(labels) - {None}}
    meaning: dict[Any, Any] = {}
    if "draw" in roles:
        meaning = {label: CANT_TELL for label, text in text_of.items() if is_cant_tell(text)}
    texts = [text for label, text in text_of.items() if label not in meaning]
    # Among one label for each vertex, as in an array, -1 is a usual mark of the unknown.
    stand_ins = [t for t in texts if is_no_answer(t) or (t == "-1" and "node" not in roles)]
    blanks = missing_among(texts, stand_ins, missing, "label")
    # A reviewer saw such a row, so it is skipped even in a table of all vertices.
    meaning |= {
        label: CANT_TELL if is_cant_tell(text) else None
        for label, text in text_of.items()
        if text in blanks
    }
    return in_one_coding(list(map(meaning.get, labels, labels)))


def check_one_label_each(table: Table, nodes: list[Any], labels: list[Any]) -> None:
    if len(set(nodes)) == len(nodes):
        return
    label_of: dict[Any, Any] = {}
    for row, (node, label) in enumerate(zip(nodes, labels, strict=True)):
        if label not in (None, CANT_TELL) and label_of.setdefault(node, label) != label:
            raise InputError(
                f"{node} has the label {label_of[node]} and, on {table.place(row)}, also {label}."
            )


def _report_strangers(
    table: Table, cells: dict[str, list[Any]], positions: Array, file: Path
) -> None:
    nodes, labels = cells["node"], cells["label"]
    rows = [row for row in np.flatnonzero(positions < 0).tolist() if nodes[row] is not None]
    is_accented = rows and not str(nodes[rows[0]]).isascii()
    hint = ' If its letters look wrong, try encoding="utf-8".' if is_accented else ""
    if rows and "draw" in cells:
        raise InputError(
            f"The graph has no vertex {nodes[rows[0]]} ({table.place(rows[0])}), and a drawn row "
            "cannot be left out. Restore its node from the sheet as it was drawn. A spreadsheet "
            f"may change the ids in a CSV file, but keeps those in an .xlsx file.{hint}"
        )
    if not (rows := [row for row in rows if labels[row] is not None]):
        return
    n_strangers = len({nodes[row] for row in rows})
    n_labeled = len({node for node, label in zip(nodes, labels, strict=True) if label is not None})
    verb, others = ("is", "") if n_strangers == 1 else ("are", " and others")
    fact = (
        f"{n_strangers:,} of {n_labeled:,} labelled ids {verb} not in the graph: "
        f"{nodes[rows[0]]} ({table.place(rows[0])}){others}."
    )
    if 2 * n_strangers > n_labeled:
        raise InputError(f"{fact} Ids must be spelt alike in both files.{hint}")
    warnings.warn(
        f"{file}: {fact} Going on without; if misspelt, they may bias a bound.", stacklevel=5
    )
