"""The vertices of a graph from a file: their order, and the node table that lists them all."""

from collections.abc import Mapping

import numpy as np

from .._typing import Array
from ..errors import InputError
from ..graph.edge_list import EdgeList
from ..graph.ids import id_order, numeric_order, positions_in, whole_number_in
from ..graph.values import as_column, shown
from .spelling import respelt


def in_numeric_order(edges: EdgeList) -> EdgeList:
    """The same edges, with the vertices in numeric order if all ids are whole numbers as text."""
    order = None if edges.ids is None else numeric_order(edges.ids)
    return edges if order is None else reordered(edges, order)


def reordered(edges: EdgeList, order: Array) -> EdgeList:
    """The same edges, with the vertex at `order[i]` moved to position i."""
    if edges.ids is None or (order[:-1] < order[1:]).all():
        return edges
    place = np.empty(edges.n, np.int32)
    place[order] = np.arange(edges.n)
    return edges._replace(
        sources=place[edges.sources],
        targets=place[edges.targets],
        ids=edges.ids[order],
        columns={name: column[order] for name, column in edges.columns.items()},
    )


def with_node_table(edges: EdgeList, listed: Array, columns: Mapping[str, Array]) -> EdgeList:
    """The edges, on the vertices that the table lists. The order of its rows does not matter."""
    ids = np.arange(edges.n) if edges.ids is None else edges.ids
    listed = _typed_like(ids, listed)
    if edges.file_base and listed.dtype.kind == "i" and len(listed) and listed.min() == 1:
        ids = ids + 1  # the table shows that it counts from 1, as the file does
    edges = edges._replace(file_base=0)
    rows = _rows_of(ids, listed)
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
    return reordered(edges._replace(n=len(ids), ids=ids, columns=merged), id_order(ids))


def _rows_of(ids: Array, listed: Array) -> Array:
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
    """A text table holds numbers as text, and Parquet holds them as numbers."""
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
    return np.concatenate([column, np.full(count, np.nan if column.dtype.kind == "f" else None)])
