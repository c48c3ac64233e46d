"""Minimum cuts between sources and sinks."""

from typing import Any

from .._kernels.survey import mark_terminals
from .._typing import GraphLike
from ..graph.container import as_graph
from ..graph.edges import Pairs
from ..graph.values import shown
from .cut import Cut, cut_of
from .solver import minimum_cut_sides


def min_cut(graph: GraphLike, sources: Any, sinks: Any) -> Cut:
    """The lightest set of edges that separates all `sources` from all `sinks`.

    Each of the two is one vertex id or several. The cut is exactly optimal, for floats too, and
    of all optimal cuts it has the smallest source side. An infinite edge is never cut.

    >>> cut = min_cut([[0, 3, 0], [3, 0, 1], [0, 1, 0]], 0, 2)
    >>> cut.value, cut.labels.tolist(), cut.edges.tolist()
    (1, [0, 0, 1], [[1, 2]])
    """
    graph = as_graph(graph)
    sources, sinks = graph.positions(sources), graph.positions(sinks)
    if not len(sources) or not len(sinks):
        raise ValueError("A cut needs at least one source and one sink.")
    terminals, on_both = mark_terminals(graph.n, sources, sinks)
    if on_both >= 0:
        vertex = shown(graph.ids, on_both)
        raise ValueError(f"Vertex {vertex} is both a source and a sink. Remove it from one side.")
    edges = Pairs(graph.tails, graph.heads, graph.weights, graph.weights)
    sides = minimum_cut_sides(terminals, edges)
    return cut_of(graph, sides, sides)
