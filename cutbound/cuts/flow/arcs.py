"""Directed graphs, as the s-t solvers take them, and their cuts."""

import math
from functools import partial
from typing import Any

import numpy as np

from ..._kernels.graph.edges import ends_of
from ..._typing import Array, GraphLike
from ...errors import InputError
from ...graph.attributes import Weight
from ...graph.container import Graph
from ...graph.edge_list import EdgeList
from ...graph.edges import Pairs, directed
from ...graph.foreign import edge_list
from ...graph.values import shown
from ...graph.vertices import Vertices, frozen, unless_positions
from ...graph.weights import Exact, unit_weights
from ..arguments import checked_costs, sorted_arcs, terminals_of, within_limit
from ..cut import Cut, DeferredCut
from .capacities import checked_edges
from .pipeline import minimum_cut, priced
from .solver import SOURCE

LOST_DIRECTION = (
    "This graph was made from arcs, and has lost their direction. For a directed answer, use the "
    "arcs themselves, as read_network does."
)


class Arcs(Vertices):
    """Named vertices, and edges that have a capacity each way."""

    _edges: Pairs

    def _name_vertices(self, n: int, ids: Array | None) -> None:
        self.n, self._ids = n, None if ids is None else unless_positions(frozen(ids))


def as_arcs(data: GraphLike, weight: Weight = None) -> Arcs:
    """A `Network` as it is. The edges of any other graph are sorted, with each pair once."""
    if isinstance(data, Arcs):
        if weight is not None:
            raise InputError(
                "A Network has its own capacities.", option="weight", candidates=[(None, "")]
            )
        return data
    listed, arcs = edge_list(data, weight=weight), Arcs()
    if listed.was_directed:
        raise InputError(LOST_DIRECTION)
    arcs._name_vertices(listed.n, listed.ids)
    if listed.is_directed is False:
        graph = Graph(listed, symmetrize="sum")
        arcs._edges = Pairs(graph.tails, graph.heads, graph.weights, graph.weights)
    else:
        arcs._edges = sorted_arcs(listed)
    return arcs


def directed_cut(arcs: Arcs, sources: Any, sinks: Any, n_threads: int) -> Cut:
    terminals = terminals_of(arcs, sources, sinks)
    sides = minimum_cut(arcs._edges, terminals=terminals, n_threads=n_threads)
    value, _, across = finite_price(arcs, sides, None)
    return arcs_cut(arcs, sides, value, across)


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


def unsorted_cut(listed: EdgeList, sources: Any, sinks: Any, n_threads: int) -> Cut:
    """The `directed_cut` of `as_arcs(listed)`. It sorts only the cut's arcs, when they are read."""
    arcs, weights = Arcs(), 1 if listed.weights is None else listed.weights
    arcs._name_vertices(listed.n, listed.ids)
    arcs._edges, _ = checked_edges(arcs.n, arcs._ids, listed.sources, listed.targets, weights, 0)
    terminals = terminals_of(arcs, sources, sinks)
    sides = minimum_cut(arcs._edges, terminals=terminals, n_threads=n_threads)
    value, _, across = priced(arcs._edges, sides)
    tails, heads = (ends[across] for ends in arcs._edges[:2])
    listing = partial(_sorted_ends, arcs._ids, tails, heads, sides.copy())
    return DeferredCut(value, sides, listing, value, arcs._ids)


def _sorted_ends(ids: Array | None, tails: Array, heads: Array, sides: Array) -> Array:
    pairs = directed(len(sides), tails, heads, unit_weights(len(tails)))
    return _oriented_ends(ids, pairs.tails, pairs.heads, sides, np.arange(len(pairs.tails)))


def least_cut(
    tails: Array, heads: Array, forward: Any, backward: Any, costs: Array
) -> tuple[int | float, Array]:
    """The value and the sides for unchecked arrays of one type, where nothing is to be kept."""
    arcs = Arcs()
    arcs._name_vertices(len(costs), None)
    arcs._edges, total = checked_edges(arcs.n, None, tails, heads, forward, backward)
    within_limit(total + checked_costs(costs, arcs))
    sides = minimum_cut(arcs._edges, costs=costs)
    return finite_price(arcs, sides, costs)[0], sides


def finite_price(arcs: Arcs, sides: Array, costs: Array | None) -> tuple[int | float, Exact, Array]:
    """As `priced`, for the sides of a minimum cut, which is refused if it is infinite."""
    value, total, across = priced(arcs._edges, sides, costs)
    if value < math.inf:
        return value, total, across
    tails, heads, forward, backward = arcs._edges
    paid = np.where(sides[tails[across]] == SOURCE, forward[across], backward[across])
    (ends,) = _oriented_ends(arcs._ids, tails, heads, sides, across[[paid.argmax()]])
    raise InputError(
        f"No finite cut exists: a path of infinite arcs, among them {shown(ends, 0)} to "
        f"{shown(ends, 1)}, leads from the source side to the sink side."
    )


def arcs_cut(arcs: Arcs, sides: Array, value: int | float, across: Array) -> Cut:
    """The result for a minimum cut. It keeps `sides`, and hands out a copy."""
    tails, heads, _, _ = arcs._edges
    listing = partial(_oriented_ends, arcs._ids, tails, heads, sides, across)
    return DeferredCut(value, sides.copy(), listing, value, arcs._ids)


def _oriented_ends(
    ids: Array | None, tails: Array, heads: Array, sides: Array, edges: Array
) -> Array:
    """The ids at the ends of some cut edges, source side first."""
    ends = ends_of(tails, heads, edges)
    ends = np.where(sides[ends[:, :1]] == SOURCE, ends, ends[:, ::-1])
    return ends if ids is None else ids[ends]
