"""Breadth-first search from many sources at once, for a graph in memory or in its file."""

import numpy as np

from .._kernels.graph.traversal import breadth_first
from .._typing import Array
from ..graph.blocks import starts_of
from ..graph.container import Graph


def nearest_sources(graph: Graph, sources: Array) -> Array:
    """For each vertex the source that is the fewest steps away, or -1. The first wins a tie."""
    frontier = np.sort(sources)
    if not graph.is_stored:
        (whole,) = graph.blocks
        return breadth_first(starts_of(whole.degrees), whole.neighbors, frontier)[1]
    # Level by level, so that no block is read twice for one level.
    nearest, offers = np.full(graph.n, -1, np.int32), np.full(graph.n, graph.n, np.int32)
    nearest[frontier] = frontier
    while len(frontier):
        found = []
        for block, members in graph.blocks.holding(frontier):
            heads = block.neighbors_of(members)
            origins = np.repeat(nearest[members], graph.blocks.degrees[members])
            is_open = nearest[heads] < 0
            heads, origins = heads[is_open], origins[is_open]
            found.append(np.unique(heads[offers[heads] == graph.n]))
            np.minimum.at(offers, heads, origins)
        frontier = np.sort(np.concatenate(found))
        nearest[frontier] = offers[frontier]
    return nearest
