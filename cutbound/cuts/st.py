"""Minimum cuts between sources and sinks."""

from typing import Any

import numpy as np

from .._typing import GraphLike
from ..graph.container import as_graph
from ..graph.edges import Pairs
from ..graph.values import shown
from .cut import Cut, cut_of
from .solver import FREE, SINK, SOURCE, minimum_cut_sides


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
    terminals = np.full(graph.n, FREE, np.int8)
    terminals[sources] = SOURCE
    on_both = terminals[sinks] == SOURCE
    if on_both.any():
        vertex = shown(graph.ids, sinks[on_both.argmax()])
        raise ValueError(f"Vertex {vertex} is both a source and a sink. Remove it from one side.")
    terminals[sinks] = SINK
    edges = Pairs(graph.tails, graph.heads, graph.weights, graph.weights)
    sides = minimum_cut_sides(terminals, edges)
    return cut_of(graph, sides, sides)
