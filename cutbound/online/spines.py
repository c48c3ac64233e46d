"""The methods that copy the nearest revealed label along the spines of spanning forests."""

import math
from typing import NamedTuple

import numpy as np

from .._kernels.graph.edges import as_floats
from .._kernels.graph.traversal import fill_tour, preorder
from .._kernels.online.spines import Committee
from .._kernels.trees.kruskal import Contractor
from .._progress import stage
from .._random import Streams
from .._threads import each_result
from .._typing import Array
from ..graph.container import Graph
from ..graph.structure import adjacency_of
from ..graph.values import first_turns
from ..graph.weights import are_unit
from ..trees.forests import Forest, forest_edges, one_per_component, urn_of

_EDGES_PER_STREAM = 100_000
_ROWS_IN_CACHE = 2048


class RootedForest(NamedTuple):
    """Per vertex: its place on the spine, its parent, and the lightest edge from the last place."""

    places: Array
    parents: Array
    bottlenecks: Array


def rooted_forest(graph: Graph, kind: Forest, rng: np.random.Generator) -> RootedForest:
    """Rooted at leaves, with the children shuffled, since vertex numbers can leak the classes."""
    edges = rng.permutation(forest_edges(graph, kind, rng))
    ends = graph.tails[edges], graph.heads[edges]
    starts, neighbors, weights = adjacency_of(graph.n, *ends, graph.weights[edges])
    leaves = rng.permutation(np.flatnonzero(np.diff(starts) <= 1))
    return RootedForest(*preorder(starts, neighbors, weights, one_per_component(graph, leaves)))


def committee_places(
    graph: Graph, kind: Forest, size: int, streams: Streams, n_threads: int
) -> Array:
    """Each vertex's place on each of `size` spines, from 1."""
    urn = urn_of(graph) if isinstance(kind, str) and kind == "random" else None
    roots = first_turns(graph.components, graph.n_components)
    places = np.empty((size, graph.n), np.int32)

    # On a small graph a stream costs as much as a tree, so a block of trees shares one.
    per_block = 1 + _EDGES_PER_STREAM // (graph.n_edges + graph.n)

    def lay_out(block: int) -> None:
        rng = streams.of("forest", block)
        contractor = None if urn is None else Contractor(urn, graph.n, graph.n - len(roots))
        for tour in places[block * per_block : (block + 1) * per_block]:
            if contractor is not None:
                forest = contractor.forest(rng)
            else:
                forest = rng.permutation(forest_edges(graph, kind, rng))
            fill_tour(graph.tails, graph.heads, forest, roots, tour)

    blocks = range(math.ceil(size / per_block))
    stage("Growing trees", len(blocks))
    list(each_result(lay_out, blocks, n_threads, size * graph.n_edges))
    by_vertex = np.empty((graph.n, size), np.int32)
    for first in range(0, graph.n, _ROWS_IN_CACHE):
        by_vertex[first : first + _ROWS_IN_CACHE] = places[:, first : first + _ROWS_IN_CACHE].T
    return by_vertex


def tempered_distances(forest: RootedForest) -> Array:
    """Each place's coordinate, where a link is 1 long plus its resistance over the mean one."""
    is_link = forest.parents >= 0
    lengths = np.ones(len(is_link) + 2)
    if is_link.any():
        resistances = forest.bottlenecks[is_link].min() / forest.bottlenecks[is_link]
        lengths[forest.places[is_link] + 1] += resistances / resistances.mean()
    return np.cumsum(lengths)


def committee_of(
    graph: Graph, places: Array, distances: Array | None = None, with_neighbors: bool = False
) -> Committee:
    bounds = np.cumsum(np.append(1, np.bincount(graph.components)), dtype=np.int32)
    starts = neighbors = weights = None
    if with_neighbors:
        starts, neighbors, weights = graph.adjacency
        weights = None if are_unit(weights) else as_floats(weights)
    return Committee(places, graph.components, bounds, distances, starts, neighbors, weights)


class Spines:
    """An `Engine`: one spine, perhaps with `distances`, or a committee and the neighbours."""

    batch = 1 << 15

    def __init__(
        self, graph: Graph, places: Array, distances: Array | None, is_committee: bool
    ) -> None:
        self._kernel = kernel = committee_of(graph, places, distances, is_committee)
        self._n_links, self._n_trees = graph.n - graph.n_components, places.shape[1]
        self._is_committee, self._stretch = is_committee, 2 if distances is None else 4
        # Bound here, so that a call from Python goes straight to the kernel.
        self.predict, self.reveal, self.run = kernel.predict, kernel.reveal, kernel.run

    def bound(self, codes: Array) -> float:
        kernel = self._kernel
        if self._is_committee:
            return kernel.contested + 2 * kernel.member_mistakes / self._n_trees
        changes = kernel.changes
        return changes * math.log2(self._stretch * self._n_links / changes) if changes else 0
