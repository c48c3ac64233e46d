"""Minimum cuts between sources and sinks."""

from typing import Any

from ..._threads import thread_count
from ..._typing import GraphLike
from ...errors import InputError
from ...graph.attributes import Weight
from ...graph.container import Graph
from ...graph.foreign import edge_list
from ..arguments import one_way_arc, terminals_of
from ..cut import Cut, cut_of
from .arcs import LOST_DIRECTION, Arcs, as_arcs, directed_cut, needs_no_sorting, unsorted_cut
from .pipeline import minimum_cut


def min_cut(
    graph: GraphLike,
    sources: Any,
    sinks: Any,
    *,
    directed: bool | None = None,
    weight: Weight = None,
    n_jobs: int | None = None,
) -> Cut:
    """The lightest set of edges that separates all `sources` from all `sinks`.

    The cut is exactly optimal, for floats too, and of all optimal cuts it has the smallest source
    side. An infinite edge is never cut. In a directed graph, only the arcs that leave the source
    side count.

    Parameters
    ----------
    graph
        A `Graph`, a `Network`, or anything that one of them takes.
    sources, sinks
        One vertex id or several.
    directed
        False reads arcs as undirected edges. By default they keep their direction, and the
        entries of a matrix are arcs from row to column.
    weight
        The edge attribute that holds the weights, as for `Graph`.
    n_jobs
        The most threads to use, by default one for each core. The result is the same for any.

    Returns
    -------
    Cut
        Its `labels` are 0 on the source side and 1 on the sink side.

    Examples
    --------
    >>> cut = min_cut([[0, 3, 0], [3, 0, 1], [0, 1, 0]], 0, 2)
    >>> cut.value, cut.labels.tolist(), cut.edges.tolist()
    (1, [0, 0, 1], [[1, 2]])
    >>> min_cut([[0, 3, 0], [0, 0, 2], [10, 0, 0]], 0, 2).value
    2
    """
    n_threads = thread_count(n_jobs)
    if isinstance(graph, Arcs):
        if directed is False:
            raise InputError("A Network has arcs.", option="directed", candidates=[(None, "")])
        return directed_cut(as_arcs(graph, weight), sources, sinks, n_threads)
    if isinstance(graph, Graph) and weight is None:
        was_directed = graph.was_directed
    else:
        listed = edge_list(graph, weight=weight)
        if directed is not False and listed.is_directed is not False:
            if needs_no_sorting(listed):
                return unsorted_cut(listed, sources, sinks, n_threads)
            arcs = as_arcs(listed)
            if directed or listed.is_directed or one_way_arc(arcs._edges, arcs._ids):
                return directed_cut(arcs, sources, sinks, n_threads)
            del arcs
        graph, was_directed = Graph(listed), listed.was_directed
    if was_directed and directed is not False:
        raise InputError(
            LOST_DIRECTION, option="directed", candidates=[(False, "for the undirected cut")]
        )
    edges = graph.tails, graph.heads, graph.weights, graph.weights
    sides = minimum_cut(edges, terminals=terminals_of(graph, sources, sinks), n_threads=n_threads)
    return cut_of(graph, sides, sides)
