"""Graphs made from a user's by merging and deleting vertices, with exact arithmetic on their cuts.

Parallel edges are never added up as floats. The kernels get weights rounded down to whole units,
so whatever they prove about light cuts holds for the true weights too.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple, Self

import numpy as np

from .._kernels.cuts.connectivity import scan
from .._kernels.cuts.light_cuts import Search
from .._kernels.cuts.network import ResidualNetwork
from .._kernels.cuts.units import Units
from .._kernels.graph.edges import crossing, row_sums
from .._kernels.graph.quotient import quotient
from .._kernels.union_find import components
from .._typing import Array
from ..graph.container import Graph
from ..graph.structure import Adjacency, adjacency_of
from ..graph.weights import Exact, are_unit, exact, unit_weights

# A round of merging that removes less than this share of the arcs is the last.
_LEAST_PROGRESS = 0.05
_UNLIMITED = 2**62


class Minor(NamedTuple):
    """A list of finite edges without loops, in any order."""

    n: int
    tails: Array
    heads: Array
    weights: Array

    @classmethod
    def of(cls, graph: Graph) -> tuple[Self, Array | slice]:
        """The graph with its infinite edges contracted, and the image of each vertex."""
        whole = cls(graph.n, graph.tails, graph.heads, graph.weights)
        if graph.total_weight < math.inf:
            return whole, slice(None)
        is_infinite = np.isinf(graph.weights)
        groups = components([(graph.tails[is_infinite], graph.heads[is_infinite])], graph.n)
        return whole.merged(groups), groups

    def merged(self, groups: Array) -> Self:
        kept = crossing(self.tails, self.heads, groups)
        tails, heads = (groups.take(ends.take(kept)) for ends in (self.tails, self.heads))
        return type(self)(int(groups.max()) + 1, tails, heads, self._weights_of(kept))

    def induced(self, is_kept: Array) -> Self:
        number = np.cumsum(is_kept, dtype=np.int32) - np.int32(1)
        kept = np.flatnonzero(is_kept[self.tails] & is_kept[self.heads])
        ends = number[self.tails[kept]], number[self.heads[kept]]
        return type(self)(int(number[-1]) + 1, *ends, self._weights_of(kept))

    def with_only(self, edges: Array) -> Self:
        return type(self)(self.n, self.tails[edges], self.heads[edges], self._weights_of(edges))

    def _weights_of(self, edges: Array) -> Array:
        return unit_weights(len(edges)) if are_unit(self.weights) else self.weights[edges]

    def components(self) -> Array:
        return components([(self.tails, self.heads)], self.n)

    def cut(self, parts: Array) -> Exact:
        return exact(self.weights[crossing(self.tails, self.heads, parts)])

    def strengths(self) -> Array:
        """Up to rounding."""
        n, tails, heads, weights = self
        return np.bincount(tails, weights, n) + np.bincount(heads, weights, n)

    def rounded(self, ceiling: Exact) -> tuple[Adjacency, Exact]:
        """Whole weights, and their unit. Only cuts up to `ceiling` keep their weight."""
        weights, unit = self.weights, Fraction(1)
        if weights.dtype.kind == "f":
            weights = np.minimum(weights, 2 * float(ceiling))
            units = Units(weights.sum(), 2)
            weights, unit = units.whole(weights), Fraction(2) ** units.exponent
        return adjacency_of(self.n, self.tails, self.heads, weights), unit


def as_weight(value: Exact, weights: Array) -> int | float:
    """A lower bound on a cut, in the type of the weights."""
    return float(value) if weights.dtype.kind == "f" else math.ceil(value)


def in_units(value: Exact, unit: Exact) -> int:
    """Any cut lighter than `value` has fewer whole units than this."""
    return min(math.ceil(value / unit), _UNLIMITED + 1)


class Scan(NamedTuple):
    """One scan in the order of maximum adjacency."""

    groups: Array  # of vertices that may be merged
    n_groups: int
    order: Array
    threshold: int  # lowered to any lighter cut that was met, if the scan was minimising
    n_inside: int  # the first vertices of `order` that lie on one side of that cut, or 0

    @classmethod
    def of(cls, adjacency: Adjacency, degrees: Array, threshold: int, *, minimising: bool) -> Self:
        return cls(*scan(*adjacency, degrees, threshold, minimising))

    def contracted(self, adjacency: Adjacency) -> Adjacency:
        return Adjacency(*quotient(*adjacency, self.groups, self.n_groups))


def inseparable(adjacency: Adjacency, threshold: int) -> tuple[Array, Adjacency]:
    """Groups that no cut lighter than `threshold` splits, and the graph on them."""
    groups = np.arange(len(adjacency.starts) - 1, dtype=np.int32)
    while n_arcs := len(adjacency.neighbors):
        degrees = row_sums(adjacency.starts, adjacency.weights)
        found = Scan.of(adjacency, degrees, threshold, minimising=False)
        groups, adjacency = found.groups[groups], found.contracted(adjacency)
        if is_stalled(n_arcs, adjacency):
            break
    return groups, adjacency


def is_stalled(n_arcs_before: int, adjacency: Adjacency) -> bool:
    return len(adjacency.neighbors) > (1 - _LEAST_PROGRESS) * n_arcs_before


def flow_search(adjacency: Adjacency) -> tuple[Search, Array]:
    """A search that takes the vertices as one growing blob, and the turn of each."""
    starts, neighbors, weights = adjacency
    n, degrees = len(starts) - 1, np.diff(starts)
    strengths = row_sums(starts, weights)
    order = Scan.of(adjacency, strengths, strengths.max(initial=0) + 1, minimising=False).order
    turns = np.empty(n, np.int32)
    turns[order] = np.arange(n)
    tails, heads = np.repeat(turns, degrees), turns[neighbors]
    once = np.flatnonzero(tails < heads)
    weights = weights[once]
    network = ResidualNetwork(n, (tails[once], heads[once], weights, weights))
    network.load()
    return Search(network), turns


def light_cuts(
    adjacency: Adjacency, threshold: int, spend: Callable[[int], None]
) -> Iterator[Array]:
    """The sides of every cut lighter than `threshold` in a connected graph, each once.

    `spend` is told of the arcs looked at, and may raise to give up.
    """
    groups, adjacency = inseparable(adjacency, threshold)
    search, turns = flow_search(adjacency)
    turn_of = turns[groups]
    turn, slack, moves = 1, threshold, list[tuple[int, int, Array, int]]()
    while turn < len(turns) or moves:
        if turn == len(turns):
            turn, cost, returning, mark = moves.pop()
            search.undo(mark)
            search.sides[returning] ^= 1
            turn, slack = turn + 1, slack + cost
            continue
        before = search.effort
        turn, cost, moved, mark = search.advance(turn, slack, True, before + 10**6)
        spend(search.effort - before)
        if moved is not None:
            search.sides[moved] ^= 1
            yield search.sides[turn_of]
            moves.append((turn, cost, moved, mark))
            turn, slack = turn + 1, slack - cost
