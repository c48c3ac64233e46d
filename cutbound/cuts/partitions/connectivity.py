"""Which vertices no light cut separates, and a list of all light cuts, in whole units.

Source: Nagamochi and Ibaraki (1992), for the scan.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

import numpy as np

from ..._kernels.cuts.connectivity import scan
from ..._kernels.cuts.light_cuts import Search
from ..._kernels.cuts.network import ResidualNetwork
from ..._kernels.graph.edges import row_sums
from ..._kernels.graph.quotient import quotient
from ..._typing import Array
from ...graph.structure import Adjacency
from ...graph.weights import Exact

# A round of merging that removes less than this share of the arcs is the last.
_LEAST_PROGRESS = 0.05
_UNLIMITED = 2**62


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
    turn, slack = 1, threshold
    # A stack of the moves made: the turn, the cost, the vertices moved, and where to undo the flow.
    moves: list[tuple[int, int, Array, int]] = []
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
