"""Tables with a row for each vertex, and how they join a graph."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .._typing import Array
from ..errors import InputError
from ..graph.container import Graph
from ..graph.edge_list import EdgeList, reordered
from ..graph.ids import id_order, positions_in, whole_number_in
from ..graph.values import as_column, is_missing, shown
from .missing import TOTALS, Missing, missing_among
from .spelling import check_ids, respelt
from .streams import is_path
from .tables import NODE, Reading, Schema, Table, open_table, plain
from .tables.frame import is_frame
from .tables.roles import are_distinct, counts_rows, is_row_number
from .tables.table import INDEX

_NODES = Schema("a vertex", {"node": NODE}, n_required=1, n_unnamed=1)
_ITEMS = Schema("an item", {"node": NODE}, n_required=0, n_unnamed=0)


class NodeTable(NamedTuple):
    """A node table, as `read_node_table` gives it and ``nodes=`` takes it.

    Attributes
    ----------
    ids
        The vertices, in the table's order.
    columns
        Its other columns, by name.

    Examples
    --------
    >>> import numpy as np
    >>> NodeTable(np.array(["a", "b"]), {"age": np.array([31, 45])}).columns["age"].tolist()
    [31, 45]
    """

    ids: Array
    columns: dict[str, Array]


def read_node_table(path: Any, *, missing: Missing = None, **options: Any) -> NodeTable:
    """Read a table with one row per vertex, for the `nodes` of `read_graph`.

    Parameters
    ----------
    path, options
        As in `read_graph`, whose `sep`, `header`, `columns`, `encoding` and `worksheet` are the
        options. Here `columns` names the column of ids.
    missing
        The ids of rows that are no vertices, such as "Total".

    Returns
    -------
    NodeTable
        Cells stay as typed, with None for a blank. A Parquet file keeps its types.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "nodes.csv")).write_text("city,id\\nOslo,007\\n")
    ...     read_node_table(file)
    NodeTable(ids=array(['007'], dtype=object), columns={'city': array(['Oslo'], dtype=object)})
    """
    with open_table(path, _NODES, Reading(**options)) as table:
        if not table.is_sure and not table.head[0][table.roles["node"]].isdecimal():
            raise table.header_or_row(_NODES.row)
        return _vertices_in(table, missing)


def read_table(table: Any, *, missing: Missing = None, **options: Any) -> Graph:
    """Read a table of items as a graph with no edges. `Graph.from_table` does the same.

    Parameters
    ----------
    table
        A file or a folder, as for `read_graph`; or a data frame. It has a header, and then a row
        for each item.
    missing, options
        As in `read_node_table`. With ``columns={"node": None}``, no column holds the ids.

    Returns
    -------
    Graph
        The items are in the table's order, and `columns` has all their other cells. The ids come
        from a column such as ``id``, or from a data frame's index, and else count the rows from 0.

    Examples
    --------
    >>> items = read_table({"text": ["Win a prize", "See you at six"], "links": [3, 0]})
    >>> items.ids.tolist(), items.columns["links"].tolist()
    ([0, 1], [3, 0])
    """
    with open_table(table, _ITEMS, reading := Reading(**options)) as opened:
        at = opened.roles.get("node")
        # A column such as user_id only seemed to hold the ids if it repeats further down.
        if at is not None and not reading.columns and not NODE.is_called(opened.names[at]):
            (cells,) = opened.fetch([at])
            if len(set(cells.tolist())) < len(cells):
                for part in opened.parts:
                    part.roles.clear()
        ids, columns = _vertices_in(opened, missing)
    nowhere = np.zeros(0, np.int32)
    return Graph(EdgeList(nowhere, nowhere, None, len(ids), ids, False, columns))


def _vertices_in(table: Table, missing: Missing) -> NodeTable:
    cells, node = table.fetch(range(len(table.names))), table.roles.get("node")
    ids = np.arange(len(cells[0])) if node is None else _whole(cells[node])
    if ids.ndim > 1:
        raise InputError(f"{table.listed([node or 0])} holds vectors, which are no ids.")
    if is_missing(ids).any():
        raise InputError(f"{table.place(int(is_missing(ids).argmax())).capitalize()} has no node.")
    columns: dict[str, Array] = {}
    for at, (name, column) in enumerate(zip(table.names, cells, strict=True)):
        is_spare = name == INDEX or (not name and (at == table.index or is_missing(column).all()))
        if at != node and not is_spare:
            name = name or f"column {at + 1}"
            while name in columns:
                name = f"{name} ({at + 1})"
            columns[name] = column
    if (is_total := _total_rows(cells[0] if node is None else ids, missing, node is None)).any():
        ids, columns = ids[~is_total], {name: own[~is_total] for name, own in columns.items()}
    if ids.dtype.kind == "O":
        check_ids([vertex for vertex in ids.tolist() if isinstance(vertex, str)], table.file)
    table.say_roles()
    return _distinct(ids, columns)


def _total_rows(titles: Array, missing: Missing, are_cells: bool) -> Array:
    """A mask of the rows that `missing` names, which must include any row of totals.

    Its title occurs once, in the first row or the last three. If the titles `are_cells` and no
    ids, no other row is ever left out.
    """
    rows = range(len(titles))
    outer = {row: str(titles[row]) for row in [*rows[:1], *rows[-3:]]}
    totals = {title for title in outer.values() if title.lower() in TOTALS}
    totals = {title for title in totals if np.count_nonzero(titles == title) == 1}
    is_named = np.zeros(len(titles), bool)
    if totals or missing is not None:
        title_of = outer if are_cells else dict(enumerate(map(str, titles)))
        absent = missing_among(title_of.values(), totals, missing, "vertex")
        is_named[[row for row, title in title_of.items() if title in absent]] = True
    return is_named


def _whole(ids: Array) -> Array:
    """Whole floats as integers, since a data frame holds so any column that has had a blank."""
    is_whole = ids.dtype.kind == "f" and (np.trunc(ids) == ids).all() and abs(ids).max() < 2**53
    return ids.astype(np.int64) if is_whole else ids


def _distinct(ids: Array, columns: dict[str, Array]) -> NodeTable:
    last_row = dict(zip(ids.tolist(), range(len(ids)), strict=True))
    if len(last_row) < len(ids):
        row = next(row for row, node in enumerate(ids.tolist()) if last_row[node] != row)
        raise InputError(f"The node {shown(ids, row)} has two rows. List each vertex once.")
    return NodeTable(ids, columns)


def as_node_table(nodes: Any, encoding: str | None = None, missing: Missing = None) -> NodeTable:
    """The table in a path, a `NodeTable`, a data frame or a list of ids."""
    if isinstance(nodes, NodeTable):
        return nodes
    if not (is_path(nodes) or is_frame(nodes)):
        if is_missing(ids := as_column(nodes, "nodes")).any():
            raise InputError(f"has no id at index {is_missing(ids).argmax()}.", argument="nodes")
        return _distinct(ids, {})
    try:
        return read_node_table(nodes, encoding=encoding, missing=missing)
    except InputError as error:
        if error.option not in (None, "encoding", "missing"):
            error.fault += " Read it with read_node_table, and pass the result as the nodes."
        raise


def check_not_row_numbers(table: Table, graph: Graph, n_rows: int) -> None:
    """Labelled nodes that run 1, 2, 3 may only count the rows, unless the header says more."""
    at = table.roles["node"]
    if table.is_chosen or "label" not in table.roles or not counts_rows(table.first_cells(at)):
        return
    others = set(range(len(table.names))) - {*table.roles.values()}
    rivals = [
        other
        for other in sorted(others if plain(table.names[at]) == "id" else ())
        if are_distinct(table, other) and not is_row_number(table, other)
        if (positions_in(graph.position_of, table.first_cells(other)) >= 0).all()
    ]
    if rivals or (is_row_number(table, at) and not table.is_typed and n_rows != graph.n):
        choices = [
            (table.choice([own, table.roles["label"]]), f"if {table.listed([own])} has the nodes")
            for own in [*rivals[:2], at]
        ]
        fault = f"The numbers in {table.listed([at])} may count the rows, or be nodes."
        raise InputError(fault, option="columns", candidates=choices)


def with_node_table(edges: EdgeList, listed: Array, columns: Mapping[str, Array]) -> EdgeList:
    """The edges, on the vertices that the table lists. The order of its rows does not matter."""
    ids = np.arange(edges.n) if edges.ids is None else edges.ids
    listed = _typed_like(ids, listed)
    if edges.file_base and listed.dtype.kind == "i" and len(listed) and listed.min() == 1:
        ids = ids + 1  # the table shows that it counts from 1, as the file does
    edges = edges._replace(file_base=0)
    rows = rows_of(ids, listed)
    if n_absent := np.count_nonzero(rows < 0):
        raise InputError(
            f"The node table must list every vertex, but lacks {n_absent:,} of the graph's "
            f"{edges.n:,}, such as {shown(ids, np.argmin(rows))}. Add them, or spell them alike "
            "in both files."
        )
    is_new = np.ones(len(listed), bool)
    is_new[rows] = False
    if len(listed) - np.count_nonzero(is_new) < edges.n:
        raise InputError("Two of the graph's ids read the same as text, so text cannot name them.")
    new = listed[is_new]
    rows = np.concatenate([rows, np.flatnonzero(is_new)])
    merged = {name: _padded(column, len(new)) for name, column in edges.columns.items()}
    merged |= {name: column[rows] for name, column in columns.items()}
    if not len(new):
        return edges._replace(ids=ids, columns=merged)
    ids = as_column(ids.tolist() + new.tolist(), "ids")
    return reordered(edges._replace(n=len(ids), ids=ids, columns=merged), id_order(ids.tolist()))


def rows_of(ids: Array, listed: Array) -> Array:
    """Each vertex's row, or -1. A row that names no vertex as typed may name one as respelt."""
    rows = positions_in({vertex: row for row, vertex in enumerate(listed.tolist())}, ids.tolist())
    if len(absent := np.flatnonzero(rows < 0)):
        spare = np.setdiff1d(np.arange(len(listed)), rows).tolist()
        texts = list(map(str, ids[absent].tolist()))
        found = respelt({str(listed[row]): row for row in spare}, texts)
        if len(set(found.values())) == len(found):
            rows[absent] = [found.get(text, -1) for text in texts]
    return rows


def _typed_like(ids: Array, listed: Array) -> Array:
    """The `listed` ids as integers if the graph's `ids` are such, and otherwise as text."""
    if ids.dtype.kind in "iu":
        numbers = map(whole_number_in, listed.tolist())
        pairs = zip(numbers, listed.tolist(), strict=True)
        return as_column([text if number is None else number for number, text in pairs], "ids")
    if listed.dtype.kind in "iu":
        return as_column(list(map(str, listed.tolist())), "ids")
    return listed


def _padded(column: Array, count: int) -> Array:
    if not count:
        return column
    blanks = np.full((count, *column.shape[1:]), np.nan if column.dtype.kind == "f" else None)
    return np.concatenate([column, blanks])
