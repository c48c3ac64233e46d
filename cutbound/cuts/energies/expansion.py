"""Expansion moves to a local minimum, for energies with a metric between their labels."""

import itertools
import math

import numpy as np

from ..._kernels.cuts.energy import strengths_of
from ..._kernels.cuts.expansion import Moves
from ..._kernels.cuts.units import Units
from ..._kernels.graph.edges import crossing
from ..._progress import advance
from ..._typing import Array
from ...graph.weights import unit_weights
from ..flow.pipeline import solved
from ..minor import Minor

# The flows that are kept from one sweep to the next take at most this much memory.
_FLOW_BYTES = 2**31
# The first region reaches this many steps from the excesses, and each later one so much farther.
_FIRST_DEPTH, _GROWTH = 2, 4
# Up to this many edges to a vertex, as in a picture, the search trees need no forecast.
_PLANAR_EDGES = 2
# Units that suit an energy this much larger are too coarse.
_COARSE = 2**12
# Stands for a product that overflowed: above any cap, and far from overflowing again.
_HUGE = 1e250


def potts(k: int) -> Array:
    """The table with 1 off its diagonal, in memory that grows only as k does."""
    row = np.ones(2 * k - 1)
    row[k - 1] = 0
    return np.lib.stride_tricks.sliding_window_view(row, k)[::-1]


def expand(
    graph: Minor, costs: Array | None, pair_costs: Array, labels: Array, n_free: int
) -> float:
    """Let each label in turn take the vertices that lower the energy most, until none can.

    `labels` has a finite energy, and is changed in place up to `n_free`. `costs` are floats from
    0, which are overwritten. Returns the unit to which each term was rounded down.
    """
    n, tails, heads, weights = graph
    k, m = len(pair_costs), len(tails)
    weights = weights.astype(np.float64)
    most_terms = 1 + strengths_of(n, tails, heads, unit_weights(m)).max()

    def energy() -> float:
        cut = crossing(tails, heads, labels)
        paid = weights[cut] @ pair_costs[labels[tails[cut]], labels[heads[cut]]]
        return float(paid if costs is None else paid + costs[np.arange(n), labels].sum())

    exponent, ceiling = 0, math.inf
    while 0 < (present := energy()) < ceiling / _COARSE:
        # No move pays more for one term than the whole energy.
        step = Units(present, 8 * most_terms).exponent
        exponent, ceiling = exponent + step, math.ldexp(present, -step)
        _rescale(weights, -step)
        if costs is not None:
            _rescale(costs, -step)
        moves = Moves(
            tails,
            heads,
            weights,
            strengths_of(n, tails, heads, weights),
            np.broadcast_to(0.0, (n, k)) if costs is None else costs,
            pair_costs,
            2 * ceiling,
            labels,
            n_free,
            min(k, 1 + _FLOW_BYTES // (8 * m + 8)),
        )
        # Where labels are levels, the two extremes first stake out what the others then divide.
        # Those follow from the commonest, as each move then leaves less for the next to undo.
        inner = 1 + np.argsort(-np.bincount(labels, minlength=k)[1:-1], kind="stable")
        turns, idle_labels = itertools.cycle([0, k - 1, *inner.tolist()]), 0
        while idle_labels < k:
            idle_labels = 1 if _move(moves, next(turns)) else idle_labels + 1
            advance()
    return math.ldexp(1, exponent) if present else 0.0


def _rescale(values: Array, exponent: int) -> None:
    """Multiply by a power of two that may itself be no float."""
    with np.errstate(over="ignore", under="ignore"):
        while exponent:
            step = max(-1000, min(exponent, 1000))
            values *= math.ldexp(1, step)
            exponent -= step
    if values.ndim == 1:
        np.minimum(values, _HUGE, out=values)


def _move(moves: Moves, expanding: int) -> int:
    """How many vertices take the label. The smallest source side moves only for a strict gain."""
    depth, leaks = _FIRST_DEPTH, bool(moves.begin(expanding))
    while leaks:
        excess, (tails, heads, forward, backward) = moves.region_problem(depth)
        # The flow so far hides from the search trees' forecast how much more has to move.
        budget = None if len(tails) <= _PLANAR_EDGES * len(excess) else 0
        network = solved((tails, heads, forward, backward), costs=excess, tree_budget=budget)
        leaks = moves.take_flow(network.sides, network.excess, forward - network.flows())
        depth = min(_GROWTH * depth, 2**31)
    return moves.finish()
