"""Spanning forests. Inside the package, a forest is an array of edge numbers."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from .._checks import one_of
from .._kernels.graph.edges import as_floats
from .._kernels.graph.traversal import breadth_first, loop_erased_walks
from .._kernels.orders import roughly_falling, shuffled, stable_order
from .._kernels.trees.kruskal import Contractor, Urn, join_in_order
from .._progress import advance, stage
from .._random import Streams
from .._typing import Array, GraphLike, Seed
from ..errors import InputError
from ..graph.container import Graph, as_finite_graph, edge_name
from ..graph.values import first_turns
from ..graph.weights import are_unit

KINDS = ("random", "maximum", "bfs", "wilson")
# One of KINDS, or the edges of a given forest.
Forest: TypeAlias = str | Array

_MOST_FORESTS, _EDGES_FOR_ONE_FOREST = 64, 2 * 10**7
_BRIEF_EDGES = 1 << 20  # for one call of NumPy, which Ctrl-C has to wait for


def spanning_forest(graph: GraphLike, kind: str = "random", *, rng: Seed = None) -> Graph:
    """A spanning tree of each component, as a graph on the same vertices with the same weights.

    Parameters
    ----------
    kind
        "random" is Kruskal's algorithm on the keys Exp(1) / weight. "maximum" has the greatest
        weight, with ties broken at random. "bfs" is breadth-first from a random root. "wilson"
        draws each tree in proportion to the product of its weights, in time that can be
        quadratic.

    Returns
    -------
    Graph
        The same vertices, with one tree for each component.

    Examples
    --------
    >>> spanning_forest([[0, 1, 5], [1, 0, 3], [5, 3, 0]], "maximum").total_weight
    8
    """
    graph = as_finite_graph(graph)
    edges = forest_edges(graph, one_of("kind", kind, KINDS), Streams(rng).of("forest"), "kind")
    return graph.with_edges(graph.tails[edges], graph.heads[edges], graph.weights[edges])


def as_forest(graph: Graph, tree: str | GraphLike) -> Forest:
    """Check the `tree` argument, which is a kind or else a spanning forest of `graph`."""
    if isinstance(tree, str):
        return one_of("tree", tree, KINDS)
    tree = as_finite_graph(tree)
    positions = graph.positions(tree.ids)
    edges = _edges_between(graph, positions[tree.tails], positions[tree.heads])
    if (edges < 0).any():
        raise InputError(
            f"has the edge {edge_name(tree, edges.argmin())}, but graph has not.", argument="tree"
        )
    if tree.n_edges > tree.n - tree.n_components:
        raise InputError("has a cycle, but must be a spanning forest.", argument="tree")
    if tree.n_edges < (n_joins := graph.n - graph.n_components):
        raise InputError(
            f"has {tree.n_edges:,} edges, but it takes {n_joins:,} to span the graph.",
            argument="tree",
        )
    return np.sort(edges)


def forest_edges(
    graph: Graph, kind: Forest, rng: np.random.Generator, option: str = "tree"
) -> Array:
    """The edges of a spanning forest of some kind. `option` is the user's name for the kind."""
    if not isinstance(kind, str):
        return kind
    n_joins = graph.n - graph.n_components
    if n_joins == graph.n_edges:
        return np.arange(n_joins, dtype=np.int32)
    if kind == "random":
        return Contractor(urn_of(graph), graph.n, n_joins).forest(rng)
    if kind == "maximum":
        order = stable_order(graph.weights, shuffled(graph.n_edges, rng), falling=True)
        return join_in_order(graph.tails, graph.heads, order, graph.n, n_joins)

    starts, neighbors, weights = graph.adjacency
    arcs: Array | None
    if kind == "bfs":
        arcs, _ = breadth_first(
            starts, neighbors, one_per_component(graph, rng.permutation(graph.n))
        )
    else:
        # Any root gives the same law, and a heavy one is reached soonest.
        roots = one_per_component(graph, stable_order(graph.strengths, falling=True))
        most_steps = 10**9 + 100 * graph.n_edges
        arcs = loop_erased_walks(starts, neighbors, weights, roots, most_steps, rng)
        if arcs is None:
            raise InputError(
                f"Wilson's walks took over {most_steps:,} steps. A random forest takes no walks.",
                option=option,
                candidates=[("random", "")],
            )
    arcs = arcs[arcs >= 0]
    edges = _edges_between(graph, np.searchsorted(starts, arcs, side="right") - 1, neighbors[arcs])
    return edges[stable_order(edges)]


def _edges_between(graph: Graph, ends: Array, other_ends: Array) -> Array:
    """The number of the edge that joins each pair of positions, or -1."""
    pairs = np.minimum(ends, other_ends).astype(np.int64) * graph.n + np.maximum(ends, other_ends)
    listed = np.append(graph.tails.astype(np.int64) * graph.n + graph.heads, graph.n**2)
    # A search in rising order stays in the cache.
    order, edges = stable_order(pairs), np.empty(len(pairs), np.int32)
    edges[order] = np.searchsorted(listed, pairs[order])
    return np.where(listed[edges] == pairs, edges, -1)


def urn_of(graph: Graph) -> Urn:
    """The graph's edges, ready to be drawn in proportion to their weights."""
    weights = None if are_unit(graph.weights) else as_floats(graph.weights)
    return Urn.of(graph.tails, graph.heads, weights)


def one_per_component(graph: Graph, preference: Array) -> Array:
    """The first vertex in `preference` of each component, in the order of the components."""
    components = graph.components[preference]
    turns = first_turns(components, graph.n_components)
    return preference[stable_order(components, turns)]


def forest_packing(
    n: int,
    tails: Array,
    heads: Array,
    weights: Array,
    n_components: int,
    spend: Callable[[int], None] = lambda effort: None,
) -> tuple[Array, int]:
    """How many of some spanning forests use each edge, and how many forests there are.

    Each forest in turn prefers the edges that are least used for their weight. The result
    depends on the graph alone.
    """
    m, n_joins = len(tails), n - n_components
    # A forest costs more than linear time once its keys outgrow the cache.
    affordable = int((_EDGES_FOR_ONE_FOREST / max(m, 1)) ** 1.3)
    n_forests = min(max(affordable, 2), _MOST_FORESTS) if m > n_joins else 1
    # Ties in the order of the vertices would make every forest a bundle of stars.
    uses, jittered, priorities = np.empty(m, np.int32), np.empty(m), np.empty(m)
    rng = np.random.default_rng(0)
    for part in (slice(first, first + _BRIEF_EDGES) for first in range(0, m, _BRIEF_EDGES)):
        jittered[part] = priorities[part] = weights[part] * rng.uniform(1, 1.01, len(uses[part]))
        uses[part] = 0
    stage("Packing forests", n_forests)
    for _ in range(n_forests):
        spend(2 * m)
        forest = join_in_order(tails, heads, roughly_falling(priorities), n, n_joins)
        # Python looks for Ctrl-C between calls, but not between subscripts.
        uses.put(forest, used := uses.take(forest) + 1)
        priorities.put(forest, jittered.take(forest) / (used + 1))
        advance()
    return uses, n_forests
