"""Find a record's vertices in a graph that may have changed since."""

from typing import Any

import numpy as np

from .._digests import digest
from .._typing import Array
from ..errors import InputError
from ..graph.container import Graph
from .record import Record

_MARKED_ROWS = 10


def locate(graph: Graph, nodes: list[Any]) -> Array:
    """The position of each id, or -1. An id also matches by its text, as files give it."""
    try:
        return graph.positions(nodes)
    except InputError:
        position_of = {str(node): position for position, node in enumerate(graph.ids.tolist())}
        return np.array([position_of.get(str(node), -1) for node in nodes], np.intp)


def as_at_the_freeze(graph: Graph, ids: Array) -> tuple[Graph, int]:
    """The graph on just those vertices, in their order; and the number of its other vertices."""
    positions = locate(graph, ids.tolist())
    if np.array_equal(positions, np.arange(graph.n)):
        return graph, 0
    is_present, place_of = positions >= 0, np.full(graph.n, -1)
    place_of[positions[is_present]] = np.flatnonzero(is_present)

    def rearranged(column: Array, absent: Any) -> Array:
        if is_present.all():
            return column[positions]
        return np.where(is_present, column[positions].astype(object), absent)

    tails, heads = place_of[graph.tails], place_of[graph.heads]
    is_kept = (tails >= 0) & (heads >= 0)
    edges = tails[is_kept], heads[is_kept], graph.weights[is_kept]
    earlier = Graph.from_edges(*edges, ids=rearranged(graph.ids, ids).tolist())
    columns = {name: rearranged(column, None) for name, column in graph.columns.items()}
    return earlier.with_columns(columns), graph.n - int(is_present.sum())


def row_marks(graph: Graph, record: Record) -> list[list[str]]:
    """For a table whose ids just count its rows: a digest of a few cells of each column."""
    ids = graph.ids
    is_counted = ids.dtype.kind in "iu" and bool((np.diff(ids) == 1).all())
    if graph.n_edges or not is_counted or not record.batches:
        return []
    # An inserted or a deleted row moves those after it.
    positions = np.sort(locate(graph, record.batches[0].nodes))[-_MARKED_ROWS:]
    return [[digest(column[[each]]) for each in positions] for column in graph.columns.values()]


def check_same_vertices(graph: Graph, record: Record) -> None:
    """Raise if the record's ids mean nothing in this graph, or have come to mean other rows."""
    if record.batches and (locate(graph, record.batches[0].nodes) < 0).all():
        raise InputError("This campaign began on another graph, with other ids.")
    if record.row_marks and (marks := row_marks(graph, record)):
        n_alike = max(sum(map(str.__eq__, old, new)) for old in record.row_marks for new in marks)
        if n_alike < len(record.row_marks[0]) - 1:
            raise InputError(
                "The ids of this table only count its rows, and those rows are no longer where "
                "they were when the campaign began. Restore their order; new rows go at the end."
            )
