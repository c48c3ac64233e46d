"""Sample edges by their strength, so that every cut keeps its weight (Benczúr and Karger, 1996).

An edge's strength is the greatest connectivity of any subgraph that holds it.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from .._checks import probability
from .._random import Streams
from .._typing import Array, GraphLike, Seed
from ..graph.container import Graph, as_finite_graph
from .cut import Cut, cut_of
from .minor import Minor, in_units, inseparable
from .st import min_cut


def sparsify(graph: GraphLike, eps: float, *, rng: Seed = None) -> Graph:
    """A graph on the same vertices in which every cut is within 1 ± `eps` of its weight here.

    That fails with a chance of order 1 / n. About 15 n ln(n) / eps^2 edges remain, so only dense
    graphs shrink. Never take a certificate's cut from the result.
    """
    graph = as_finite_graph(graph)
    oversampling = 15 * math.log(max(graph.n, 2)) / probability("eps", eps) / eps
    if oversampling > graph.n_edges:
        return graph
    # Weaker edges are kept for certain, so their strength need not be known.
    strengths = strength_floors(graph, oversampling)
    with np.errstate(under="ignore"):
        chances = np.minimum(oversampling * (graph.weights / strengths), 1)
    if (chances == 1).all():
        return graph
    kept = np.flatnonzero(Streams(rng).of("sparsify").random(graph.n_edges) < chances)
    return graph.with_edges(
        graph.tails[kept], graph.heads[kept], graph.weights[kept] / chances[kept]
    )


def strength_floors(graph: Graph, least_ratio: float) -> Array:
    """A lower bound on each edge's strength, if that passes `least_ratio` times its weight."""
    floors = graph.weights.astype(np.float64)
    edges, level = np.arange(graph.n_edges), 0.0
    while len(edges):
        level = 1.5 * max(level, least_ratio * float(graph.weights[edges].min()))
        if level > graph.total_weight:
            break
        # Drop the edges between groups until each component is one group, and so that connected.
        count = -1
        while 0 != len(edges) != count:
            count, tails, heads = len(edges), graph.tails[edges], graph.heads[edges]
            adjacency, unit = Minor(graph.n, tails, heads, graph.weights[edges]).rounded(
                Fraction(level)
            )
            groups, _ = inseparable(adjacency, in_units(Fraction(level), unit))
            edges = edges[groups[tails] == groups[heads]]
        floors[edges] = np.maximum(floors[edges], level)
    return floors


def approximate_min_cut(
    graph: GraphLike, sources: Any, sinks: Any, eps: float, *, rng: Seed = None
) -> Cut:
    """The `min_cut` of a sparsifier: most likely within (1 + eps) / (1 - eps) of the least.

    `value` is the cut's true weight. `lower_bound` is 0 unless no edge was dropped.
    """
    graph = as_finite_graph(graph)
    sparse = sparsify(graph, eps, rng=rng)
    cut = min_cut(sparse, sources, sinks)
    return cut if sparse is graph else cut_of(graph, cut.labels, cut.labels, 0)
