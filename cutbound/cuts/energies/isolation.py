"""The isolating cuts of all classes, from flows on ever smaller parts of the graph.

A class's region is the smallest side of a minimum cut between it and all other classes. Suppose
that a part of the graph holds the regions of a group of classes. Any minimum cut within that part,
between two halves of the group, leaves each region on its own class's side. So the parts are halved
until few classes share one. As regions are disjoint, those are then taken out one after the other.
All flows together cover the graph about log k times.

Sources: Dahlhaus and others (1994); Li and Panigrahi (2020).
"""

from typing import NamedTuple

import numpy as np

from ..._kernels.cuts.parts import edges_on_side
from ..._threads import each_result
from ..._typing import Array
from ...graph.container import Graph
from ...graph.edges import Pairs
from ...labels.labels import Labels
from ..flow.pipeline import minimum_cut
from ..flow.solver import FREE, SINK, SOURCE
from ..minor import Minor

# Up to this many classes, taking them out in turn needs less flow than halving does.
_FEW_CLASSES = 4


class _Part(NamedTuple):
    """Vertices that hold the regions of some classes. In `graph`, one more stands for the rest."""

    vertices: Array
    graph: Minor
    n_leaving: int  # the edges to that last vertex, which come first
    ranks: range  # of the classes, where the commonest of all has rank 0

    def on_side(self, sides: Array, side: int, ranks: range) -> "_Part":
        vertices, edges, n_leaving = edges_on_side(self.vertices, *self.graph[1:], sides, side)
        return _Part(vertices, Minor(len(vertices) + 1, *edges), n_leaving, ranks)


def isolating_regions(graph: Graph, given: Labels, n_threads: int) -> Array:
    """The class whose region holds each vertex, or -1."""
    counts = np.bincount(given.codes, minlength=len(given.classes))
    classes = np.argsort(-counts, kind="stable")
    rank_at = np.full(graph.n, -1, np.int32)
    rank_at[given.vertices] = np.argsort(classes)[given.codes]
    regions = np.full(graph.n, -1, np.int32)

    def sides_of(part: _Part, n_sources: int, first_edge: int) -> Array:
        """A minimum cut between the part's first classes and its others."""
        ranks = rank_at.take(part.vertices)
        terminals = np.full(part.graph.n, SINK, np.int8)
        terminals[:-1] = ranks >= part.ranks.start + n_sources
        terminals[:-1][ranks < 0] = FREE
        tails, heads, weights = (column[first_edge:] for column in part.graph[1:])
        return minimum_cut(Pairs(tails, heads, weights, weights), terminals=terminals)[:-1]

    def divide(part: _Part) -> list[_Part]:
        ranks = part.ranks
        # The halves have about equally many labelled vertices.
        totals = counts[classes[ranks.start : ranks.stop]].cumsum()
        half = 1 + int(totals.searchsorted(totals[-1] / 2))
        if len(ranks) > _FEW_CLASSES and half > 1:
            sides = sides_of(part, half, part.n_leaving)
            return [
                part.on_side(sides, SOURCE, ranks[:half]),
                part.on_side(sides, SINK, ranks[half:]),
            ]
        sides = sides_of(part, 1, 0)
        regions[part.vertices[sides == SOURCE]] = classes[ranks.start]
        return [part.on_side(sides, SINK, ranks[1:])] if len(ranks) > 1 else []

    whole = Minor(graph.n + 1, graph.tails, graph.heads, graph.weights)
    parts = [_Part(np.arange(graph.n), whole, 0, range(len(classes)))]
    while parts:
        work = 10 * sum(len(part.graph.tails) for part in parts)
        parts = [new for made in each_result(divide, parts, n_threads, work) for new in made]
    return regions
