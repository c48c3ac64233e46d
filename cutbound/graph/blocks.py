"""The adjacency in blocks of rows: the one form of a graph that need not fit in memory."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._kernels.graph.blocks import listed_weights, upper_half
from .._kernels.graph.edges import both_ways
from .._typing import Array
from .weights import unit_weights

# A row costs a pass about as much as this many arcs.
_ARCS_PER_ROW = 2


class Block(NamedTuple):
    """The neighbours of consecutive vertices, end to end, and rising within each row.

    A row whose weights are all 1 need not list them. So a few repeated edges among many cost
    next to nothing.
    """

    first: int
    degrees: Array  # int32
    neighbors: Array  # int32
    is_weighted: Array  # by row
    weights: Array  # of the weighted rows alone

    @classmethod
    def of_whole_weights(cls, n: int, tails: Array, heads: Array, weights: Array) -> "Block":
        """All rows, from canonical edges with integer weights."""
        starts, neighbors, _ = both_ways(tails, heads, weights, n, False)
        degrees = np.diff(starts).astype(np.int32)
        return cls(0, degrees, neighbors, *listed_weights(tails, heads, weights, degrees))

    @classmethod
    def of_arcs(cls, first: int, degrees: Array, neighbors: Array, weights: Array) -> "Block":
        """The block of these rows, given a weight for every arc."""
        is_weighted = np.zeros(len(degrees), bool)
        is_weighted[np.searchsorted(np.cumsum(degrees), np.flatnonzero(weights != 1), "right")] = 1
        return cls(first, degrees, neighbors, is_weighted, weights[np.repeat(is_weighted, degrees)])

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + len(self.degrees))

    @property
    def work(self) -> int:
        return len(self.neighbors) + _ARCS_PER_ROW * len(self.degrees)

    def split(self, count: int) -> list["Block"]:
        """At most so many parts of about equal work. They share this block's memory."""
        if count == 1:
            return [self]
        starts, listed = starts_of(self.degrees), starts_of(self.degrees * self.is_weighted)
        return [
            Block(
                self.first + low,
                self.degrees[low:high],
                self.neighbors[starts[low] : starts[high]],
                self.is_weighted[low:high],
                self.weights[listed[low] : listed[high]],
            )
            for low, high in even_ranges(self.degrees + _ARCS_PER_ROW, count)
        ]

    def arc_weights(self) -> Array:
        """A weight for every arc."""
        if len(self.weights) == len(self.neighbors):
            return self.weights
        if not len(self.weights) and self.weights.dtype.kind == "i":
            return unit_weights(len(self.neighbors))
        weights = np.ones(len(self.neighbors), self.weights.dtype)
        weights[np.repeat(self.is_weighted, self.degrees)] = self.weights
        return weights

    def edges(self) -> tuple[Array, Array, Array]:
        """The tails, heads and weights of the canonical edges whose tail is in this block."""
        return upper_half(self.first, self.degrees, self.neighbors, self.arc_weights())

    def neighbors_of(self, positions: Array) -> Array:
        """The neighbours of some of this block's vertices, end to end."""
        return rows_at(self.neighbors, self.degrees, positions - self.first)


class Blocks(Sequence[Block]):
    """Every row of a graph once, in order. These are in memory; a saved graph's are read."""

    def __init__(self, whole: Block) -> None:
        self._whole, self.degrees, self.firsts = whole, whole.degrees, np.zeros(1, np.int64)

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, number: int) -> Block:  # type: ignore[override]
        return (self._whole,)[number]  # whose IndexError ends an iteration

    def holding(self, positions: Array) -> Iterator[tuple[Block, Array]]:
        """Each block that holds any of these rising positions, and the ones that it holds."""
        parts = np.split(positions, np.searchsorted(positions, self.firsts[1:]))
        return ((self[number], part) for number, part in enumerate(parts) if len(part))


def starts_of(degrees: Array) -> Array:
    """Where each row starts, and where the last one ends."""
    starts = np.zeros(len(degrees) + 1, np.int64)
    np.cumsum(degrees, out=starts[1:])
    return starts


def rows_at(values: Array, lengths: Array, chosen: Array) -> Array:
    """Of rows that lie end to end, the chosen ones."""
    shifts = np.repeat(starts_of(lengths)[chosen + 1] - np.cumsum(lengths[chosen]), lengths[chosen])
    return values[shifts + np.arange(len(shifts))]


def even_ranges(costs: Array, count: int) -> list[tuple[int, int]]:
    """At most `count` ranges of about equal cost, none of them empty, that hold every index."""
    starts = starts_of(costs)
    cuts = np.searchsorted(starts, np.linspace(0, starts[-1], count + 1)[:-1])
    return list(pairwise(np.unique(np.r_[cuts, len(costs)]).tolist()))
