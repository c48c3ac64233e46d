"""Expansion moves to a local minimum, and swap moves too where the pair costs are no metric."""

import itertools
import math
from fractions import Fraction

import numpy as np

from ..._kernels.cuts.expansion import Move
from ..._kernels.cuts.label_flows import LabelFlows
from ..._kernels.cuts.units import Units
from ..._kernels.graph.edges import crossing
from ..._progress import advance
from ..._typing import Array
from ...graph.edges import Pairs
from ...graph.weights import MAX_FLOAT_TOTAL
from ..flow.pipeline import solved
from .problem import MOST_BYTES, Energy

# A region's deficits are first this many times its excesses, and after each leak so much more.
_FIRST_FACTOR, _GROWTH = 2, 4
# Excesses are spread while more than this share of the pairs of a vertex and a label have one.
_FEW_EXCESSES, _MOST_SPREADS = 0.02, 3
# Units that suit an energy this much larger are too coarse.
_COARSE = 16
# Integers need no rounding while one vertex's label changes its edges' costs by at most this.
_MOST_EXACT_SWING = 2**46


def expand(energy: Energy, labels: Array, *, is_near: bool = True) -> float:
    """Let each label in turn take the vertices that lower the energy most, until none can.

    `labels` has a finite energy, and is changed in place. `is_near` says that it is close to a
    local minimum, where most excesses have a deficit nearby. Equal labels have no pair cost.
    Returns the unit to which each term was rounded.
    """
    k, unit, ceiling = len(energy.pair_costs), 0.0, math.inf
    width = max(MOST_BYTES // (8 * (len(labels) + len(energy.weights))), 1)
    groups = [range(first, min(first + width, k)) for first in range(0, k, width)]
    most_edges = int(np.diff(energy.edges_at.starts).max())
    while 0 < (stake := _stake(energy, labels)) < ceiling / _COARSE:
        ceiling, cap = stake, 2 * stake
        # An excess is a capped cost, and at most three terms of each edge.
        units = Units(cap, 2**11 * (1 + 3 * min(energy.swing / cap, most_edges)))
        unit, turns, idle_groups = math.ldexp(1, units.exponent), itertools.cycle(groups), 0
        while idle_groups < len(groups):
            moves = _Moves(energy, labels, next(turns), units, cap)
            if is_near:
                moves.spread()
            idle_groups = 1 if moves.run() else idle_groups + 1
            del moves  # before the next group takes its memory
    return unit if stake else 0.0


def guaranteed_floor(energy: Energy, labels: Array, unit: float) -> Fraction:
    """A lower bound on the energy above the least costs, from the `labels` that `expand` left.

    Under a metric they are within 2c of the optimum, where c is the ratio of the largest pair cost
    to the smallest (Boykov, Veksler and Zabih, Theorem 6.1).
    """
    if not energy.is_metric or not energy.nearest:
        return Fraction(0)
    surplus, share = energy.surplus(labels), energy.nearest / energy.farthest / 2
    rounding = 4 * (len(labels) + 2 * len(energy.weights)) * unit + 1e-6 * surplus
    return Fraction(max(surplus * share - rounding, 0))


def _stake(energy: Energy, labels: Array) -> float:
    """The most that a move which lowers the energy can pay for one term."""
    is_exact = energy.costs.dtype.kind != "f" and energy.swing <= _MOST_EXACT_SWING
    # The energy itself is a limit only if no term is negative. Small integers can do without.
    if is_exact or energy.nearest < 0:
        return energy.swing
    return min(energy.swing, energy.surplus(labels), MAX_FLOAT_TOTAL)


class _Moves:
    """The moves of as many labels as there is memory for."""

    def __init__(self, energy: Energy, labels: Array, group: range, units: Units, cap: float):
        self.energy, self.labels, self.group = energy, labels, group
        _, tails, heads, _ = energy.graph
        self.flows = LabelFlows(tails, heads, energy.weights, energy.pair_costs, labels, units, cap)
        self.flows.load(group.start, energy.columns(group), energy.paid(labels), energy.least)
        self.move = Move(self.flows, *energy.edges_at)

    def spread(self) -> None:
        """Cancel what excesses a few passes over the edges can, for all labels at once."""
        for turn in range(_MOST_SPREADS):
            if self.flows.mark() <= _FEW_EXCESSES * len(self.labels) * len(self.group):
                return
            self.flows.spread(turn % 2 == 1)
        self.flows.mark()

    def run(self) -> bool:
        """Move until nothing gains. Returns whether any label changed."""
        n_moved = self._expand_all()
        while not self.energy.is_metric and (n_swapped := self._swap_all()):
            n_moved += n_swapped + self._expand_all()
        return n_moved > 0

    def _expand_all(self) -> int:
        # The commonest labels go first, as each move then leaves less for the next to undo.
        counts = np.bincount(self.labels, minlength=self.group.stop)
        turns = itertools.cycle(sorted(self.group, key=lambda label: -counts[label]))
        total = idle_labels = 0
        while idle_labels < len(self.group):
            n_moved = self._expand(next(turns))
            total, idle_labels = total + n_moved, 1 if n_moved else idle_labels + 1
        return total

    def _swap_all(self) -> int:
        _, tails, heads, _ = self.energy.graph
        is_repulsive = self.energy.nearest < 0
        edges = np.arange(len(tails)) if is_repulsive else crossing(tails, heads, self.labels)
        return sum(self._swap_to(new, self.flows.strained(edges, new)) for new in self.group)

    def _swap_to(self, new: int, edges: Array) -> int:
        """Expand a label again for each old label, with the gains of that one's vertices exact.

        Only the strained `edges` understate gains. A swap of two labels can gain only if one of its
        two directions gains alone. So once these moves change nothing, no swap does.
        """
        _, tails, heads, _ = self.energy.graph
        if not len(edges):
            return 0
        at_tail, at_head = self.labels[tails[edges]], self.labels[heads[edges]]
        turns = [(at_tail == old, at_head == old) for old in np.union1d(at_tail, at_head)]
        # A negative pair cost strains edges within a label, whose tails need a turn of their own.
        if (at_tail == at_head).any():
            turns.append((np.ones(len(edges), bool), np.zeros(len(edges), bool)))
        n_moved = 0
        for favors_tail, favors_head in turns:
            self.flows.favor(edges[favors_tail], True, new)
            self.flows.favor(edges[favors_head], False, new)
            n_moved += self._expand(new)
        return n_moved

    def _expand(self, new: int) -> int:
        """Make the best move of a label, if it gains, and return how many vertices took it."""
        factor, leaks = float(_FIRST_FACTOR), bool(self.move.begin(new))
        while leaks:
            self.move.widen(factor)
            excess, edges = self.move.region_problem()
            # The short paths, at which search trees excel, are full already.
            network = solved(Pairs(*edges), costs=excess, tree_budget=0)
            leaks = self.move.take_flow(network.sides, network.excess, network.flows())
            factor *= _GROWTH
        advance()
        return self.move.finish()
