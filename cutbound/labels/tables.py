"""The rows of a table of labels, matched to a graph's vertices."""

import warnings
from itertools import repeat
from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError, InputWarning
from ..files.nodes import check_not_row_numbers
from ..files.spelling import respelt, usual_form
from ..files.tables import NODE, Role, Schema, Table, log, plain
from ..graph.container import Graph
from ..graph.ids import numeric_order, positions_among, whole_number_in
from ..graph.values import is_missing
from .sheet import DRAW_COLUMNS

LABEL = Role(
    "label class labels category prediction target truth groundtruth ytrue ypred",
    "label labels class category prediction",
    "predicted pred guess truth true gold actual reviewed corrected annotation",
)
LABELS = Schema(
    "a label",
    {"node": NODE, "label": LABEL},
    may_be_list=True,
    own_headers=(("node", "label", "draw"),),
)


def matched_columns(
    table: Table, graph: Graph, file: str | None = None, base: int | None = None
) -> tuple[dict[str, Array], Array]:
    """The columns by role, with the graph's own ids as nodes, and their rows in the table."""
    roles = _roles(table)
    cells = dict(zip(roles, map(as_typed, table.fetch(list(roles.values()))), strict=True))
    if not (n_rows := len(next(iter(cells.values())))):
        raise InputError("The table has no rows.")
    if "node" not in cells:
        if file is None:
            raise InputError("It has no column node. Add one, or pass the column of labels alone.")
        return _one_per_line(table, cells["label"], graph)
    cells.setdefault("label", np.full(n_rows, None))
    check_not_row_numbers(table, graph, n_rows)
    positions = _positions(table, cells, graph, base)
    labels = cells["label"].tolist()
    # A data frame without names heads its columns 0 and 1.
    is_suspect = positions[0] < 0 or (list(table.head[0]) == ["0", "1"] and len(labels) > 20)
    if not table.is_sure and is_suspect and labels[0] not in labels[1:]:
        raise table.header_or_row(LABELS.row)
    if (positions < 0).any():
        _report_strangers(table, cells, positions, file)
    if file is not None:
        table.say_roles()
    is_kept = positions >= 0
    columns = {role: column[is_kept] for role, column in cells.items()}
    return columns | {"node": graph.ids_at(positions[is_kept])}, np.flatnonzero(is_kept)


def _roles(table: Table) -> dict[str, int]:
    """The column of each role. Those that record a draw count only beside a column draw."""
    roles = dict(table.roles)
    names = [None if at in roles.values() else plain(name) for at, name in enumerate(table.names)]
    if "node" in roles and "draw" in names:
        roles |= {role: names.index(plain(role)) for role in DRAW_COLUMNS if plain(role) in names}
    return roles


def as_typed(column: Array) -> Array:
    """The cells as objects, with None for a blank.

    A data frame holds whole numbers as floats once their column has a blank, and this undoes that.
    """
    cells = column.astype(object)
    cells[is_blank := is_missing(column)] = None
    if column.dtype.kind == "f" and all(number.is_integer() for number in cells[~is_blank]):
        cells[~is_blank] = [int(number) for number in cells[~is_blank]]
    cells[cells == ""] = None
    return cells


def _positions(table: Table, cells: dict[str, Array], graph: Graph, base: int | None) -> Array:
    """The position of each row's vertex, or -1."""
    texts = ["" if node is None else str(node) for node in cells["node"].tolist()]
    for row in np.flatnonzero(is_missing(cells["node"])).tolist():
        if cells["label"][row] is not None or ("draw" in cells and cells["draw"][row] is not None):
            raise InputError(f"{table.place(row).capitalize()} has no node.")
    if (by_column := _positions_by_column(table, texts, graph)) is not None:
        return by_column
    is_matrix = graph.ids.dtype.kind in "iu" and np.array_equal(graph.ids, np.arange(graph.n))
    if not is_matrix:
        if base is not None:
            fault = "is for the rows of a matrix, and this graph has ids of its own."
            raise InputError(fault, argument="base")
        return positions_by_text(graph, texts)
    numbers = _numbers_in(texts)
    if base is None:
        base = 0 if "draw" in cells else _base_shown_by(numbers, graph)
    return np.where((numbers >= base) & (numbers < graph.n + base), numbers - base, -1)


def _positions_by_column(table: Table, texts: list[str], graph: Graph) -> Array | None:
    """The positions, if the nodes are headed like a column of the graph and are its cells."""
    heading = plain(table.names[table.roles["node"]])
    names = [name for name in graph.columns if heading and plain(str(name)) == heading]
    is_counted = not graph.n_edges and np.array_equal(graph.ids, np.arange(graph.n))
    if heading == "node" or not (names or is_counted):
        return None
    for name in names or graph.columns:
        if (column := graph.columns[name]).ndim > 1:
            continue
        cells = [usual_form(str(cell)) for cell in as_typed(column).tolist()]
        position_of = dict(zip(cells, range(graph.n), strict=True))
        positions = np.array([position_of.get(usual_form(text), -1) for text in texts], np.intp)
        if names and (positions >= 0).any():
            named = set(map(usual_form, texts))
            if sum(cell in named for cell in cells) > len(named & position_of.keys()):
                raise InputError(f"Several vertices have the same {name}. Name each by its node.")
            return positions
        is_key = len(position_of) == graph.n and (positions >= 0).all()
        if is_key and not np.array_equal(positions, _numbers_in(texts)):
            raise InputError(
                f"The nodes may be cells of the items' column {name}, or count the items from 0. "
                f"Head their column {name} or node, to say which."
            )
    return None


def positions_by_text(graph: Graph, texts: list[str]) -> Array:
    """The position of the vertex that each text names, or -1."""
    if graph.has_rising_numbers:
        return positions_among(graph.ids, _numbers_in(texts))
    position_of = _position_by_text(graph)
    positions = np.fromiter(map(position_of.get, texts, repeat(-1)), np.intp, len(texts))
    if rows := [row for row in np.flatnonzero(positions < 0).tolist() if texts[row]]:
        found = respelt(position_of, unknown := [texts[row] for row in rows])
        positions[rows] = [found.get(text, -1) for text in unknown]
    return positions


def _position_by_text(graph: Graph) -> dict[str, int]:
    ids = graph.ids.tolist()
    if set(map(type, ids)) == {str}:
        return graph.position_of
    position_of = dict(zip(map(str, ids), range(graph.n), strict=True))
    if len(position_of) < graph.n:
        raise InputError("Two of the graph's ids read the same as text, so text cannot name them.")
    return position_of


def _numbers_in(texts: list[str]) -> Array:
    """The whole number that each text spells, or else the least 64-bit integer."""

    def number_in(text: str) -> int:
        if (number := whole_number_in(text)) is None:
            number = whole_number_in(usual_form(text))
        return number if number is not None and abs(number) < 2**63 else -(2**63)

    return np.fromiter(map(number_in, texts), np.int64, len(texts))


def _base_shown_by(numbers: Array, graph: Graph) -> int:
    """Whether the table counts the rows of a matrix from 0 or from 1."""
    if 0 in numbers or not (graph.file_base or graph.n in numbers):
        return 0
    if graph.file_base and graph.n in numbers:
        log.info("The labels count from 1. Every output counts the vertices from 0.")
        return 1
    raise InputError(
        "The nodes may count the matrix's rows from 1, or from 0 as cutbound does.",
        option="base",
        candidates=[(1, ""), (0, "")],
    )


def _one_per_line(table: Table, labels: Array, graph: Graph) -> tuple[dict[str, Array], Array]:
    """A label for every vertex, in the order of their numbers. An empty line is a blank."""
    classes = set(labels.tolist())
    is_odd = labels.tolist().count(labels[0]) == 1 and len(classes) < len(labels)
    if not table.is_sure and is_odd and (len(labels) > graph.n or not labels[0].isdecimal()):
        raise table.header_or_row(LABELS.row)
    turns = (
        np.arange(len(labels)) if len(labels) >= graph.n else table.lines() - table.header_line - 1
    )
    n_lines = max(turns[-1] + 1, table.n_lines - table.header_line if len(labels) < graph.n else 0)
    are_ids = len(classes - {None}) == graph.n > 2 and not any(table.names)
    if n_lines != graph.n or are_ids:
        raise InputError(
            f"Expected the columns node and label, or one label for each of the {graph.n:,} "
            f"vertices, but found one column of {n_lines:,} lines. If the graph lacks the vertices "
            "that have no edge, give it a node table.",
            option="nodes" if n_lines > graph.n else None,
            candidates=[(..., "when you read the graph")],
        )
    order = np.argsort(graph.ids) if graph.ids.dtype.kind in "iu" else numeric_order(graph.ids)
    if order is None:
        raise InputError(
            "With one label per line, the vertices must be numbers, which give the order. Add a "
            "column of nodes."
        )
    every, rows = np.full(graph.n, None), np.zeros(graph.n, int)
    every[turns], rows[turns] = labels, np.arange(len(labels))
    return {"node": graph.ids_at(order), "label": every}, rows


def _report_strangers(
    table: Table, cells: dict[str, Array], positions: Array, file: str | None
) -> None:
    """Raise or warn if the table has rows for ids that the graph lacks."""
    nodes, is_labelled = cells["node"], ~is_missing(cells["label"])
    is_stranger = (positions < 0) & ~is_missing(nodes)
    if "draw" not in cells:
        is_stranger &= is_labelled
    if not is_stranger.any():
        return
    row = int(is_stranger.argmax())
    first = f"{nodes[row]} ({table.place(row)})"
    advice: dict[str, Any] = {}
    if not str(nodes[row]).isascii():
        advice = {"option": "encoding", "candidates": [("utf-8", "if its letters look wrong")]}
    if "draw" in cells:
        raise InputError(
            f"There is no vertex {first}, and a drawn row cannot be left out. Restore its node "
            "from the sheet as it was drawn. A spreadsheet may change the ids in a CSV file, but "
            "keeps those in an .xlsx file.",
            **advice,
        )
    n_strangers, n_labeled = (len(set(nodes[m].tolist())) for m in (is_stranger, is_labelled))
    verb, others = ("is", "") if n_strangers == 1 else ("are", " and others")
    fact = (
        f"{n_strangers:,} of {n_labeled:,} labelled ids {verb} not in the graph: {first}{others}."
    )
    if file is None or 2 * n_strangers > n_labeled:
        raise InputError(f"{fact} Ids must be spelt alike in both tables.", **advice)
    note = f"{fact} Going on without; if misspelt, they may bias a bound."
    warnings.warn(InputWarning(note, file=file), stacklevel=5)
