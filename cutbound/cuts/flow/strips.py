"""One cut on several threads, for a graph whose edges join only vertices that are near in number.

Each thread solves a strip of the vertices twice: with all beyond it on the sink side, and then on
the source side. The true cut lies between the two, so a vertex on which they agree is settled.

Source: Shekhovtsov and Hlavac (2013), for this reduction of a region.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..._kernels.cuts.network import ResidualNetwork
from ..._kernels.cuts.push_relabel import settled_sides
from ..._kernels.graph.edges import longest_span
from ..._threads import Team
from ..._typing import Array
from ...graph.weights import are_unit
from ..minor import Minor
from .solver import FREE, SINK, SOURCE, solve, solve_within

_FEWEST_EDGES = 400_000  # in a strip
_FEWEST_SPANS = 16  # across a strip
# A strip also solves this share of its neighbours, as its own borders are the least certain.
_OVERLAP = 0.03
# Arcs for each vertex. The second flow stays near the border, where search trees find it soonest.
_LOCAL_BUDGET = 50

# Takes a strip as a graph, its vertices in the whole, and those of its own that border the rest.
Settle = Callable[[Minor, slice, Array], Array]


def settled_in_strips(graph: Minor, n_threads: int, settle: Settle) -> Array | None:
    """Sides, with FREE for a few; or None if strips would not pay. The edges must be canonical."""
    n, tails, heads, weights = graph
    count = min(n_threads, len(tails) // _FEWEST_EDGES)
    if count < 2:
        return None
    span = longest_span(tails, heads)
    count = min(count, n // (_FEWEST_SPANS * span))
    if count < 2 or not _are_moderate(weights, 2 * span):
        return None
    margin = int(_OVERLAP * n / count)

    def settle_strip(own: tuple[int, int]) -> Array:
        low, high = own[0] - margin, own[1] + margin
        first, last = max(low - span, 0), min(high + span, n)
        edges = slice(*np.searchsorted(tails, np.array([first, min(high, n)], np.int32)))
        shift = np.int32(first)
        strip = Minor(last - first, tails[edges] - shift, heads[edges] - shift, weights[edges])
        sides = settle(strip, slice(first, last), np.r_[first:low, high:last] - first)
        return sides[own[0] - first : own[1] - first]

    with Team(count, len(tails)) as team:
        strips = pairwise(n * strip // count for strip in range(count + 1))
        return np.concatenate(team.run(settle_strip, strips))


def _are_moderate(weights: Array, most_edges: int) -> bool:
    """Whether they are finite, and a pull of thrice a vertex's strength cannot overflow."""
    limit = np.inf if weights.dtype.kind == "f" else 2**60 // most_edges
    return are_unit(weights) or bool(weights.max() < limit)


def settled_whatever(
    border: Array, residual: ResidualNetwork, slack: int, *, tries_trees: bool = True
) -> Array:
    """The sides that all cuts within `slack` of the least share, wherever the `border` lies.

    FREE for the other vertices. The network is undirected.
    """
    if not len(border):
        sides = solve(residual, tries_trees=tries_trees)
        return settled_sides(residual, sides, slack) if slack else sides
    terminals, excess = residual.terminals, residual.excess
    pulls = residual.outweighing(border) * (terminals[border] == FREE)
    excess[border] -= pulls
    residual.resume(terminals, excess)
    is_sink = solve(residual, tries_trees=tries_trees).view(bool)

    # The source side can only grow, and no further flow enters it.
    before = residual.excess
    excess = before * is_sink
    excess[border] += 2 * pulls
    residual.resume(terminals * is_sink, excess)
    is_still_sink = solve_within(residual, _LOCAL_BUDGET * len(excess)).view(bool)
    sides = np.where(is_sink, np.int8(FREE), np.int8(SOURCE))
    sides[is_still_sink] = SINK
    if not slack:
        return sides
    residual.resume(terminals, np.where(is_sink, residual.excess, before))
    return settled_sides(residual, sides, slack)
