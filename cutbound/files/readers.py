"""Graphs and labels from files."""

import os
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .._typing import Array, GraphLike, PathLike
from ..graph.container import Graph, as_graph
from ..graph.labels import LabelsWithGaps
from ..graph.values import factorize, joined
from .archives import archived_graph, archived_labels
from .layout import EDGES, LABELS, NUMBER, PREDICTIONS, Columns, Schema
from .market import market_matrix
from .streams import STANDARD_INPUT, text_ending
from .tables import Table, open_table

_LEAST_SAMPLE = 20
_WORDS_FOR_UNKNOWN = {"na", "n/a", "#n/a", "nan", "null", "none", "?", "-"}


def read_graph(
    path: PathLike,
    *,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
    symmetrize: str = "auto",
) -> Graph:
    """Read an edge list (source, target and perhaps weight) from text or Parquet.

    The path "-" is standard input. The endings ``.mtx``, ``.npz`` and ``.cbg`` mean Matrix Market,
    a NumPy or SciPy archive, and a saved graph. A matrix's ids are its positions, from 0.

    Ids in a text file stay text, as typed. An ambiguous layout raises and names the option that
    settles it: `sep`, one character, where a space stands for any run of spaces and tabs;
    `header`, true, false or its line number; `columns`, by name or by number from 1.
    """
    with _naming(path) as file:
        if file.suffix.lower() == ".npz":
            return archived_graph(file, symmetrize)
        if file.suffix.lower() == ".cbg":
            return Graph.load(file)
        if text_ending(file) == ".mtx":
            return Graph(market_matrix(file), symmetrize=symmetrize)
        with open_table(file, EDGES, sep, header, columns) as table:
            for role in table.roles:
                _require_filled(table, role, "true")
            _check_first_edge(table)
            ids, edges = _numbered_edges(table)
        return Graph.of_positions(ids, *edges, symmetrize=symmetrize)


def read_labels(
    path: PathLike,
    graph: GraphLike,
    *,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
) -> dict[Any, Any]:
    """Read a table of node and label, as a mapping from the graph's ids to classes.

    An empty label means unknown. Labelled ids that the graph lacks are left out with a warning,
    or raise if they are the majority. The options are those of `read_graph`.
    """
    graph = as_graph(graph)
    with _naming(path) as file:
        if file.suffix.lower() == ".npz":
            return archived_labels(file, graph)
        ids = graph.ids.tolist()
        id_of = dict(zip(map(str, ids), ids, strict=True))
        if len(id_of) < graph.n:
            raise ValueError("Two of the graph's ids read the same as text, so no table fits it.")
        with open_table(file, LABELS, sep, header, columns) as table:
            return _labels_in(table, id_of, file)


def read_predictions(
    path: PathLike,
    *,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
) -> "PredictionTable":
    """Read node, label and perhaps given, all as text, for `audit`."""
    with _naming(path) as file, open_table(file, PREDICTIONS, sep, header, columns) as table:
        _require_filled(table, "label", "true")
        labels = _labels_in(table, None, file)
        marks = {}
        if "given" in table.roles:
            marks = dict(table.sql.execute("SELECT node::VARCHAR, given FROM cells").fetchall())
    given = [marks.get(node) for node in labels]
    return PredictionTable(
        {"node": list(labels), "label": [*map(str, labels.values())], "given": given}
    )


@dataclass(frozen=True)
class PredictionTable:
    """As much of a data frame as `audit` needs."""

    columns: dict[str, list[Any]]

    def __getitem__(self, name: str) -> list[Any]:
        return self.columns[name]


def _labels_in(table: Table, id_of: dict[str, Any] | None, file: Path) -> dict[Any, Any]:
    """The table's labels, keyed by `id_of` each node's text, or by that text if it is None."""
    _require_filled(table, "node", "label IS NOT NULL")
    if table.layout is not None and not table.layout.is_sure:
        rowid, node, label = table.find("true") or ()
        if (id_of is None or node not in id_of) and not table.find(
            "rowid > ? AND label = ?", rowid, label
        ):
            raise _header_or_row(table, LABELS)
    rows = table.sql.execute("SELECT rowid, node::VARCHAR, label FROM cells").fetchall()
    labels: dict[Any, Any] = {}
    strangers: dict[str, int] = {}
    if id_of is not None and any(node not in id_of for _, node, _ in rows if node):
        id_of = _respelt(id_of, [node for _, node, _ in rows if node]) | id_of
    for rowid, node, label in rows:
        if label in (None, "") or label != label:
            continue
        if id_of is not None and node not in id_of:
            strangers.setdefault(node, rowid)
        elif (earlier := labels.setdefault(node if id_of is None else id_of[node], label)) != label:
            raise ValueError(
                f"{node} has the label {earlier} and, on {table.place(rowid)}, also {label}."
            )
    if strangers:
        node, rowid = next(iter(strangers.items()))
        verb, others = ("is", "") if len(strangers) == 1 else ("are", " and others")
        fact = (
            f"{len(strangers):,} of {len(strangers) + len(labels):,} labelled ids {verb} not in "
            f"the graph: {node} ({table.place(rowid)}){others}."
        )
        if len(strangers) > len(labels):
            raise ValueError(f"{fact} Ids must be spelt alike in both files.")
        warnings.warn(
            f"{file}: {fact} Going on without; if misspelt, they may bias a bound.", stacklevel=3
        )
    _warn_of_odd_classes(set(labels.values()), file)
    # A table of most vertices has blanks as a matter of course. In a sample they were skipped.
    if id_of is not None and len(labels) >= _LEAST_SAMPLE and 2 * len(rows) < len(id_of):
        last = max(rowid for rowid, _, label in rows if label not in (None, ""))
        if gaps := [rowid for rowid, _, label in rows if rowid < last and label in (None, "")]:
            labels = LabelsWithGaps(labels)
            labels.skipped = f"{len(gaps):,} between filled rows, from {table.place(gaps[0])}"
    return labels


def _respelt(id_of: dict[str, Any], nodes: list[str]) -> dict[str, Any]:
    """The nodes that match one id but for the coding of accents, in which systems differ."""
    matches: dict[str, list[Any]] = {}
    for text, vertex in id_of.items():
        if not text.isascii():
            matches.setdefault(unicodedata.normalize("NFC", text), []).append(vertex)
    found = ((node, matches.get(unicodedata.normalize("NFC", node), [])) for node in nodes)
    return {node: vertices[0] for node, vertices in found if len(vertices) == 1}


@contextmanager
def _naming(path: PathLike) -> Iterator[Path]:
    """Put the file's name before every complaint about its content."""
    file = Path(path)
    if file == STANDARD_INPUT and os.fspath(path) != "-":
        file = file.absolute()  # Path shortens ./- to -
    try:
        yield file
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None


def _require_filled(table: Table, role: str, condition: str) -> None:
    if row := table.find(f"{role} IS NULL AND {condition}"):
        raise ValueError(f"{table.place(row[0]).capitalize()} has no {role}.")


def _header_or_row(table: Table, schema: Schema) -> ValueError:
    rowid, *cells = table.find("true") or ()
    return ValueError(
        f"{table.place(rowid).capitalize()} ({', '.join(filter(None, cells))}) may be a header or "
        f"{schema.row}. Pass header=True or header=False."
    )


def _check_first_edge(table: Table) -> None:
    """The first row is an edge if it has a weight, if an end recurs, or if all ids are numbers."""
    if table.layout is None or table.layout.is_sure or table.is_integer("source"):
        return
    rowid, source, target, *weight = table.find("true") or ()
    if weight and NUMBER.fullmatch(str(weight[0])):
        return
    recurs = "rowid > $1 AND (source IN ($2, $3) OR target IN ($2, $3))"
    has_words = "NOT regexp_full_match(source || target, '\\d+')"
    if not table.find(recurs, rowid, source, target) and table.find(has_words):
        raise _header_or_row(table, EDGES)


def _numbered_edges(table: Table) -> tuple[Array, list[Array]]:
    """The sorted ids, and the columns of the edges with positions in place of ids."""
    weight = f", {_weight_expression(table)} AS weight" if "weight" in table.roles else ""
    if table.is_integer("source") and table.is_integer("target"):
        columns = table.sql.execute(f"SELECT source, target{weight} FROM cells").fetchnumpy()
        sources, targets, *weights = map(np.asarray, columns.values())
        ids, places = factorize(joined(sources, targets), "Vertex ids")
        if table.layout is not None:
            ids, ranks = _as_sorted_text(ids)
            places = ranks.take(places)
        return ids, [*places.reshape(2, -1), *weights]
    table.sql.execute(
        """CREATE TABLE ids AS SELECT id, (row_number() OVER (ORDER BY id) - 1)::INTEGER AS place
        FROM (SELECT source::VARCHAR AS id FROM cells UNION SELECT target::VARCHAR FROM cells)"""
    )
    ids = np.asarray(table.sql.execute("SELECT id FROM ids ORDER BY place").fetchnumpy()["id"])
    turn = ", cells.rowid AS turn" if weight else ""
    columns = table.sql.execute(
        f"""SELECT tail.place AS tail, head.place AS head{weight}{turn} FROM cells
        JOIN ids AS tail ON tail.id = source::VARCHAR
        JOIN ids AS head ON head.id = target::VARCHAR"""
    ).fetchnumpy()
    # Parallel floats must add up in one order, or results could differ from run to run.
    order = np.argsort(columns.pop("turn"), kind="stable") if weight else slice(None)
    return ids, [np.asarray(column)[order] for column in columns.values()]


def _as_sorted_text(numbers: Array) -> tuple[Array, Array]:
    """Ascending whole numbers from 0 as text, in the order of text; and the rank there of each."""
    powers = 10 ** np.arange(19, dtype=np.uint64)
    unsigned = numbers.astype(np.uint64)
    padded = unsigned * powers[18 - np.searchsorted(powers[1:], unsigned, side="right")]
    order, ranks = np.argsort(padded, kind="stable"), np.empty(len(numbers), np.int32)
    ranks[order] = np.arange(len(numbers))
    return np.fromiter(map(str, numbers[order].tolist()), object, len(numbers)), ranks


def _weight_expression(table: Table) -> str:
    """SQL for the weights as numbers: integers if all are written so, or else floats."""
    if table.is_integer("weight"):
        return "weight"
    if table.type_of("weight") in ("FLOAT", "DOUBLE"):
        return "weight::DOUBLE"

    def complain(condition: str, fault: str) -> None:
        if row := table.find(condition):
            raise ValueError(f"The weight {row[-1]} on {table.place(row[0])} {fault}")

    text = "weight::VARCHAR"
    if not table.find(f"NOT regexp_full_match({text}, '[-+]?\\d+')"):
        complain(f"try_cast({text} AS BIGINT) IS NULL", "is above 2^62. Add a decimal point.")
        return f"{text}::BIGINT"
    number = f"try_cast(replace({text}, ',', '.') AS DOUBLE)"
    complain(f"{number} IS NULL OR isnan({number})", "is not a plain number.")
    complain(f"isinf({number}) AND {text} NOT ILIKE '%inf%'", "is too large for a float.")

    # Where semicolons separate the cells a comma is the decimal mark, and elsewhere a point is.
    has_decimal_comma = table.layout is not None and table.layout.sep == ";"
    usual, other = ",." if has_decimal_comma else ".,"
    grouped = f"regexp_full_match({text}, '[1-9]\\d?\\d?[{other}]\\d\\d\\d')"
    if table.find(f"contains({text}, '{usual}')") or not table.find(
        f"contains({text}, '{other}') AND NOT {grouped}"
    ):
        complain(
            grouped, "may have a decimal mark or a thousands separator. Remove it, or add a 0."
        )
    return number


def _warn_of_odd_classes(classes: set[Any], file: Path) -> None:
    spelling_of: dict[str, str] = {}
    for name in sorted(name for name in classes if isinstance(name, str)):
        bare = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if name.casefold() in _WORDS_FOR_UNKNOWN:
            note = f"{name} is read as a class. For an unknown label, leave the cell empty."
        elif (other := spelling_of.setdefault(bare, name)) != name and len(name) > 1:
            note = (
                f"{other} and {name} differ only in letter case, letter forms or a full stop, and "
                "are read as two classes."
            )
        else:
            continue
        warnings.warn(f"{file}: {note}", stacklevel=4)
