"""Sample edges by their strength, so that every cut keeps its weight (Benczúr and Karger, 1996).

An edge's strength is the greatest connectivity of any subgraph that holds it.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from ..._checks import probability
from ..._random import Streams
from ..._typing import Array, GraphLike, Seed
from ...graph.container import Graph, as_finite_graph
from ..arguments import undirected_graph
from ..cut import Cut, cut_of
from ..flow.interface import min_cut
from ..minor import Minor
from .connectivity import in_units, inseparable

# Each factor of 1.5 in strength costs a pass over the edges. A range of strengths wider than this
# is first split at its geometric middle.
_WIDEST_RANGE = 1e12


def sparsify(graph: GraphLike, eps: float, *, rng: Seed = None) -> Graph:
    """A graph on the same vertices in which every cut is within 1 ± `eps` of its weight here.

    That fails with a chance of order 1 / n. About 15 n ln(n) / eps^2 edges remain, so only dense
    graphs shrink. Never take a certificate's cut from the result.

    Parameters
    ----------
    eps
        The relative error, between 0 and 1.

    Returns
    -------
    Graph
        Some of the edges, with larger weights; or the graph itself, if none can go.

    Examples
    --------
    >>> sparsify([[0, 3, 1], [3, 0, 1], [1, 1, 0]], 0.5, rng=0).n_edges
    3
    """
    graph, streams = as_finite_graph(undirected_graph(graph)), Streams(rng)
    oversampling = 15 * math.log(max(graph.n, 2)) / probability("eps", eps) / eps
    if oversampling > graph.n_edges:
        return graph
    # Weaker edges are kept for certain, so their strength need not be known.
    strengths = strength_floors(graph, oversampling)
    with np.errstate(under="ignore"):
        chances = np.minimum(oversampling * (graph.weights / strengths), 1)
    if (chances == 1).all():
        return graph
    kept = np.flatnonzero(streams.of("sparsify").random(graph.n_edges) < chances)
    return graph.with_edges(
        graph.tails[kept], graph.heads[kept], graph.weights[kept] / chances[kept]
    )


def strength_floors(graph: Graph, least_ratio: float) -> Array:
    """A lower bound on each edge's strength, if that passes `least_ratio` times its weight."""
    floors = graph.weights.astype(np.float64)

    def climb(minor: Minor, edges: Array, level: float, top: float) -> None:
        """Try the levels up to `top`. Each vertex stands for a subgraph at least that connected."""
        while len(edges):
            below, level = level, 1.5 * max(level, least_ratio * float(minor.weights.min()))
            if level > top:
                return
            minor = minor.induced(minor.strengths() > 0)
            if is_halved := top > _WIDEST_RANGE * level:
                level = math.sqrt(level) * math.sqrt(top)
            groups, kept = _connected_groups(minor, level)
            if is_halved:
                is_inside = groups[minor.tails] == groups[minor.heads]
                climb(minor.merged(groups), edges[~is_inside], below, level)
                kept = np.flatnonzero(is_inside)
            minor, edges = minor.with_only(kept), edges[kept]
            floors[edges] = np.maximum(floors[edges], level)

    climb(Minor.of(graph)[0], np.arange(graph.n_edges), 0.0, graph.total_weight)
    return floors


def _connected_groups(minor: Minor, level: float) -> tuple[Array, Array]:
    """Groups of vertices, and edges within them that leave no group a cut lighter than `level`."""
    kept = np.arange(len(minor.tails))
    while True:
        adjacency, unit = minor.rounded(Fraction(level))
        groups, _ = inseparable(adjacency, in_units(Fraction(level), unit))
        inside = np.flatnonzero(groups[minor.tails] == groups[minor.heads])
        # A group may owe its connectivity to edges outside it, until there are none.
        if len(inside) == len(kept):
            return groups, kept
        minor, kept = minor.with_only(inside), kept[inside]


def approximate_min_cut(
    graph: GraphLike, sources: Any, sinks: Any, eps: float, *, rng: Seed = None
) -> Cut:
    """The `min_cut` of a sparsifier: most likely within (1 + eps) / (1 - eps) of the least.

    Parameters
    ----------
    sources, sinks
        One vertex id or several.
    eps
        The relative error of the sparsifier's cuts, between 0 and 1.

    Returns
    -------
    Cut
        Its `value` is its true weight. `lower_bound` is 0 unless no edge was dropped.

    Examples
    --------
    >>> approximate_min_cut([[0, 3, 1], [3, 0, 1], [1, 1, 0]], 0, 2, 0.5, rng=0).value
    2
    """
    graph = as_finite_graph(undirected_graph(graph))
    sparse = sparsify(graph, eps, rng=rng)
    cut = min_cut(sparse, sources, sinks, directed=False, n_jobs=1)
    return cut if sparse is graph else cut_of(graph, cut.labels, cut.labels, 0)
