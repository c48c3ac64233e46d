"""`min_cut` and `max_flow`, which take any kind of graph."""

from functools import partial
from typing import Any

import numpy as np

from ..._threads import thread_count
from ..._typing import Array, GraphLike
from ...errors import InputError
from ...graph.attributes import Weight
from ...graph.container import Graph
from ...graph.edge_list import EdgeList
from ...graph.edges import Pairs, directed
from ...graph.foreign import edge_list
from ...graph.vertices import Vertices
from ...graph.weights import unit_weights
from ..arguments import one_way_arc, sorted_arcs, terminals_of
from ..cut import Cut, DeferredCut, deferred_cut, finite_cut_edges
from .arcs import directed_cut, oriented_ends, priced
from .capacities import checked_edges
from .max_flow import Flow, flow_between
from .network import LOST_DIRECTION, Network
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
    if isinstance(graph, Network):
        if directed is False:
            raise InputError("A Network has arcs.", option="directed", candidates=[(None, "")])
        _refuse_weight(weight)
        return graph.min_cut(sources, sinks, n_jobs=n_threads)
    if isinstance(graph, Graph) and weight is None:
        was_directed = graph.was_directed
    else:
        listed = edge_list(graph, weight=weight)
        if directed is not False and listed.is_directed is not False:
            vertices = Vertices(listed.n, listed.ids)
            if needs_no_sorting(listed):
                return _unsorted_cut(vertices, listed, sources, sinks, n_threads)
            arcs = _sorted_edges(listed)
            if directed or listed.is_directed or one_way_arc(arcs, vertices._ids):
                return directed_cut(vertices, arcs, sources, sinks, n_threads)
            del arcs
        graph, was_directed = Graph(listed), listed.was_directed
    if was_directed and directed is not False:
        raise InputError(
            LOST_DIRECTION, option="directed", candidates=[(False, "for the undirected cut")]
        )
    edges = Pairs(graph.tails, graph.heads, graph.weights, graph.weights)
    sides = minimum_cut(edges, terminals=terminals_of(graph, sources, sinks), n_threads=n_threads)
    value, _, across = priced(edges, sides)
    if value == np.inf:
        finite_cut_edges(graph, sides)  # which raises, and names an edge
    return deferred_cut(graph, value, sides, across, value)


def max_flow(
    capacities: GraphLike,
    source: Any,
    sink: Any,
    *,
    cutoff: float | None = None,
    weight: Weight = None,
) -> Flow:
    """A maximum flow from one vertex to another.

    Integer flows are exact. With floats the value and the cut are exact, no arc exceeds its
    capacity, and each vertex balances up to rounding.

    Parameters
    ----------
    capacities
        A matrix whose entry ``[u, v]`` is the capacity of the arc from u to v; a `Network`; or
        any graph object. An undirected edge carries its weight either way.
    source, sink
        Vertex ids.
    cutoff
        Send no more than this. To ask whether some amount gets through is often much quicker
        than to find the most that does.
    weight
        The edge attribute that holds the capacities, as for `Graph`.

    Returns
    -------
    Flow

    Examples
    --------
    >>> result = max_flow([[0, 3, 0], [0, 0, 2], [0, 0, 0]], 0, 2)
    >>> result.value, result.flow.toarray().tolist()
    (2, [[0, 2, 0], [-2, 0, 2], [0, -2, 0]])
    """
    if isinstance(capacities, Network):
        _refuse_weight(weight)
        return capacities.max_flow(source, sink, cutoff=cutoff)
    listed = edge_list(capacities, weight=weight)
    vertices, edges = Vertices(listed.n, listed.ids), _sorted_edges(listed)
    del listed
    return flow_between(vertices, edges, source, sink, cutoff)


def _refuse_weight(weight: Weight) -> None:
    if weight is not None:
        raise InputError(
            "A Network has its own capacities.", option="weight", candidates=[(None, "")]
        )


def _sorted_edges(listed: EdgeList) -> Pairs:
    """Each pair of vertices once. An undirected edge has its weight both ways."""
    if listed.was_directed:
        raise InputError(LOST_DIRECTION)
    if listed.is_directed is False:
        graph = Graph(listed, symmetrize="sum")
        return Pairs(graph.tails, graph.heads, graph.weights, graph.weights)
    return sorted_arcs(listed)


def needs_no_sorting(listed: EdgeList) -> bool:
    """Whether the weights are integers, and a sample shows that few arcs have a mirror.

    Sorting pays where it joins an arc and its mirror in one edge. It also adds up repeats, which
    changes no cut in integers, but rounds floats. True proves that the arcs are not symmetric.
    """
    tails, heads, weights = listed.sources, listed.targets, listed.weights
    is_whole = weights is None or (isinstance(weights, np.ndarray) and weights.dtype.kind in "iu")
    if listed.was_directed or not is_whole:
        return False
    # One pair of vertices in 128, with all its arcs both ways.
    sample = np.flatnonzero((tails + heads) & 0b11111110 == 0)
    if weights is not None:
        sample = sample[weights[sample] > 0]
    _, _, there, back = directed(listed.n, tails[sample], heads[sample], unit_weights(len(sample)))
    return 4 * int(np.count_nonzero(there * back)) < len(there)


def _unsorted_cut(
    vertices: Vertices, listed: EdgeList, sources: Any, sinks: Any, n_threads: int
) -> Cut:
    """The `directed_cut` of the sorted arcs. It sorts only the cut's own, when they are read."""
    ids, weights = vertices._ids, 1 if listed.weights is None else listed.weights
    edges, _ = checked_edges(listed.n, ids, listed.sources, listed.targets, weights, 0)
    terminals = terminals_of(vertices, sources, sinks)
    sides = minimum_cut(edges, terminals=terminals, n_threads=n_threads)
    value, _, across = priced(edges, sides)
    listing = partial(_sorted_ends, ids, edges.tails[across], edges.heads[across], sides.copy())
    return DeferredCut(value, sides, listing, value, ids)


def _sorted_ends(ids: Array | None, tails: Array, heads: Array, sides: Array) -> Array:
    pairs = directed(len(sides), tails, heads, unit_weights(len(tails)))
    return oriented_ends(ids, pairs.tails, pairs.heads, sides, np.arange(len(pairs.tails)))
