"""One cut on several threads, for a graph whose edges join only vertices that are near in number.

Each thread solves a strip of the vertices twice: with all beyond it on the sink side, and then on
the source side. The true cut lies between the two, so a vertex on which they agree is settled.

Source: Shekhovtsov and Hlavac (2013), for this reduction of a region.
"""

from itertools import pairwise

import numpy as np

from ..._kernels.cuts.network import ResidualNetwork
from ..._kernels.cuts.push_relabel import settled_sides
from ..._kernels.cuts.terms import longest_span
from ..._threads import Team
from ..._typing import Array
from ...graph.edges import Pairs
from .reduction import n_vertices, reduced
from .refinement import slack_of
from .solver import FREE, SINK, SOURCE, Plan, load, solve

_FEWEST_EDGES = 400_000  # in a strip
_FEWEST_SPANS = 16  # across a strip
# A strip also solves this share of its neighbours, as its own borders are the least certain.
_OVERLAP = 0.03
# Arcs for each vertex. The second flow stays near the border, where search trees find it soonest.
_LOCAL_BUDGET = 50
# A stronger one could overflow an excess.
_STRONGEST_PULL = 2**61


def settled_in_strips(
    edges: Pairs, costs: Array | None, terminals: Array | None, n_threads: int
) -> Array | None:
    """Sides, with FREE for a few; or None if strips would not pay, or the tails are not sorted."""
    n, (tails, heads, forward, backward) = n_vertices(costs, terminals), edges
    count = min(n_threads, len(tails) // _FEWEST_EDGES)
    if count < 2 or not (span := longest_span(tails, heads)):
        return None
    count = min(count, n // (_FEWEST_SPANS * span))
    if count < 2:
        return None
    margin = int(_OVERLAP * n / count)

    def settle_strip(own: tuple[int, int]) -> Array:
        low, high = own[0] - margin, own[1] + margin
        # These are all edges of the vertices from `low` to `high`, and some of the border's.
        limits = np.clip([low - span, high + span], 0, n).astype(np.int32)
        chosen = slice(*np.searchsorted(tails, limits))
        there = forward[chosen]
        back = there if backward is forward else backward[chosen]
        first, last = max(low - 2 * span, 0), min(high + 2 * span, n)
        strip = Pairs(tails[chosen] - np.int32(first), heads[chosen] - np.int32(first), there, back)
        own_costs = None if costs is None else costs[first:last]
        own_terminals = None if terminals is None else terminals[first:last]
        border = np.r_[first:low, high:last] - first
        sides = _settled_for_any_border(reduced(strip, own_costs, own_terminals, border), border)
        return sides[own[0] - first : own[1] - first]

    with Team(count, len(tails)) as team:
        strips = pairwise(n * strip // count for strip in range(count + 1))
        return np.concatenate(team.run(settle_strip, strips))


def _settled_for_any_border(network: ResidualNetwork, border: Array) -> Array:
    """The sides that depend neither on rounding nor on those of the `border`, and else FREE."""
    plan = load(network)
    terminals, excess = network.terminals, network.excess
    pulls = network.outweighing(border)
    if pulls.max(initial=0) > _STRONGEST_PULL:
        return terminals
    excess[border] = -pulls.astype(np.int64)
    network.resume(terminals, excess)
    is_sink = solve(network, plan).view(bool)

    # The source side can only grow, and no further flow enters it.
    before, excess = network.excess, network.excess
    excess[border] = pulls
    network.resume(terminals * is_sink, excess)
    is_still_sink = solve(network, Plan(_LOCAL_BUDGET * len(excess))).view(bool)
    sides = np.where(is_sink, np.int8(FREE), np.int8(SOURCE))
    sides[is_still_sink] = SINK
    if not (slack := slack_of(network)):
        return sides
    network.resume(terminals, np.where(is_sink, network.excess, before))
    return settled_sides(network, sides, slack)
