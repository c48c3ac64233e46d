"""Minimum cuts between sources and sinks."""

from typing import Any

from ..._kernels.cuts.network import ResidualNetwork
from ..._threads import thread_count
from ..._typing import Array, GraphLike
from ...errors import InputError
from ...graph.attributes import Weight
from ...graph.container import Graph
from ...graph.edges import Pairs
from ...graph.foreign import edge_list
from ..arguments import one_way_arc, terminals_of
from ..cut import Cut, cut_of
from ..minor import Minor
from .arcs import Arcs, directed_cut
from .binary import decide_open
from .solver import FREE, minimum_cut_sides
from .strips import settled_in_strips, settled_whatever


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
        Whether the entries of a matrix are arcs from row to column. It need be given only for a
        matrix that is not symmetric. False also reads a directed graph object as undirected.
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
    >>> min_cut([[0, 3, 0], [0, 0, 2], [10, 0, 0]], 0, 2, directed=True).value
    2
    """
    n_threads = thread_count(n_jobs)
    if isinstance(graph, Arcs):
        if directed is False or weight is not None:
            raise InputError("A Network has its own arcs and capacities. Drop the options.")
        return directed_cut(graph, sources, sinks)
    if not isinstance(graph, Graph) or weight is not None:
        listed = edge_list(graph, weight=weight)
        if directed is None:
            directed = listed.is_directed
        if directed and listed.is_directed is not False:
            return directed_cut(Arcs.of(listed), sources, sinks)
        graph = Graph.of_edge_list(listed)
        if directed is None and (arc := one_way_arc(listed)):
            raise InputError(
                f"The matrix is not symmetric: {arc}. Pass directed=True if its entries are arcs "
                "from row to column, or directed=False if they are undirected edges."
            )
    sides = undirected_sides(graph, terminals_of(graph, sources, sinks), n_threads)
    return cut_of(graph, sides, sides)


def undirected_sides(graph: Graph, terminals: Array, n_threads: int) -> Array:
    """As `minimum_cut_sides`, on threads where the graph falls into strips."""

    def settle(strip: Minor, rows: slice, border: Array) -> Array:
        n, tails, heads, weights = strip
        residual, is_float = ResidualNetwork(n, tails, heads), weights.dtype.kind == "f"
        residual.load(terminals[rows], weights, weights, weights.max(initial=0) if is_float else 0)
        # Each float loses less than a unit.
        return settled_whatever(border, residual, is_float * (len(tails) + 1))

    whole = Minor(graph.n, graph.tails, graph.heads, graph.weights)
    sides = settled_in_strips(whole, n_threads, settle)
    if sides is None:
        edges = Pairs(graph.tails, graph.heads, graph.weights, graph.weights)
        return minimum_cut_sides(terminals, edges)
    if (is_open := sides == FREE).any():
        decide_open(sides, whole.edges_at(is_open))
    return sides
