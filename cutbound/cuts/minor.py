"""Graphs made from a user's by merging and deleting vertices, with exact arithmetic on their cuts.

Parallel edges are never added up as floats. The kernels get weights rounded down to whole units,
so whatever they prove about light cuts holds for the true weights too.
"""

import math
from fractions import Fraction
from typing import NamedTuple, Self

import numpy as np

from .._kernels.cuts.units import Units
from .._kernels.graph.edges import crossing
from .._kernels.union_find import components
from .._typing import Array
from ..graph.container import Graph
from ..graph.structure import Adjacency, adjacency_of
from ..graph.weights import Exact, are_unit, exact, unit_weights


class Minor(NamedTuple):
    """A list of finite edges without loops, in any order."""

    n: int
    tails: Array
    heads: Array
    weights: Array

    @classmethod
    def of(cls, graph: Graph) -> tuple[Self, Array]:
        """The graph with its infinite edges contracted, and the image of each vertex."""
        whole = cls(graph.n, graph.tails, graph.heads, graph.weights)
        if graph.total_weight < math.inf:
            return whole, np.arange(graph.n, dtype=np.int32)
        is_infinite = np.isinf(graph.weights)
        groups = components([(graph.tails[is_infinite], graph.heads[is_infinite])], graph.n)
        return whole.merged(groups), groups

    def merged(self, groups: Array) -> Self:
        """One vertex for each group. Parallel edges stay apart."""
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
        """The exact weight of the edges between different parts."""
        return exact(self.weights[crossing(self.tails, self.heads, parts)])

    def strengths(self) -> Array:
        """The total weight of each vertex's edges, as rounded floats."""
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
