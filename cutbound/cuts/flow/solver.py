"""Exact minimum s-t cuts for integer and float capacities, on integer kernels.

Floats are rounded down to whole units of a power of two. If the cut found loses nothing by
that, it is exact. Otherwise it is within `slack` units of the best, which settles the side of
nearly every vertex, and the residual problem on the others is solved in finer units.
"""

import math
import sys

import numpy as np

from ..._kernels.cuts import push_relabel, search_trees
from ..._kernels.cuts.network import IS_CHECKED, ResidualNetwork
from ..._kernels.cuts.wave import push_downstream
from ..._kernels.graph.edges import crossing, touching
from ..._kernels.graph.survey import count_inexact, largest_of
from ..._typing import Array
from ...graph.edges import Pairs
from .verify import conserved, verify_cut

FREE, SOURCE, SINK = -1, 0, 1


def solve(residual: ResidualNetwork, *, tries_trees: bool = True) -> Array:
    """The sides of a network's minimum cut. Leaves a flow in it that proves them."""
    return solve_within(residual, search_trees.suitable_budget(residual) if tries_trees else 0)


def solve_within(residual: ResidualNetwork, budget: int) -> Array:
    """`solve`, by search trees for up to `budget` arcs, and then by push-relabel."""
    before = conserved(residual) if IS_CHECKED else None
    sides = search_trees.solve(residual, budget) if budget else None
    if sides is None:
        sides = push_relabel.solve(residual)
    if before is not None:
        verify_cut(residual, sides, before)
    return sides


def solve_loaded(residual: ResidualNetwork, edges: Pairs) -> Array:
    """`solve`, for a network that has just been given these edges' capacities."""
    if edges.forward is edges.backward:
        return solve(residual)
    # A network that is mostly acyclic runs in levels, on which search trees grow too deep.
    return solve(residual, tries_trees=2 * push_downstream(residual) < len(residual.terminals))


def minimum_cut_sides(
    terminals: Array, edges: Pairs, residual: ResidualNetwork | None = None
) -> Array:
    """SOURCE or SINK for each vertex, with the smallest source side of all minimum cuts.

    `terminals` is int8. The edges may repeat and come in any order, but hold no loop. A
    `residual` network on the same edges is used again, whatever it holds.
    """
    residual = residual or ResidualNetwork(len(terminals), edges.tails, edges.heads)
    if edges.forward.dtype.kind != "f":
        residual.load(terminals, edges.forward, edges.backward)
        return solve_loaded(residual, edges)
    largest = largest_of(edges.forward, edges.backward)
    if largest == math.inf:
        with np.errstate(over="ignore"):
            finite_total = sum(float(c.sum(where=c < math.inf)) for c in edges[2:])
        edges, largest = capped(edges, finite_total)
    residual.load(terminals, edges.forward, edges.backward, largest)
    sides = solve_loaded(residual, edges)
    slack = count_inexact(cut_capacities(edges, sides), residual.exponent)
    if slack == 0:
        return sides
    settled = push_relabel.settled_sides(residual, sides, slack)
    if (settled == FREE).any():
        finer = _residual_problem(residual, edges, settled, slack)
        del residual
        sides = minimum_cut_sides(np.append(settled, np.array([SOURCE, SINK], np.int8)), finer)[:-2]
    return sides


def cut_capacities(edges: Pairs, sides: Array) -> Array:
    """The capacity from the source side to the sink side, of each edge across."""
    across = crossing(edges.tails, edges.heads, sides)
    if edges.forward is edges.backward:
        return edges.forward.take(across)
    leaves = sides[edges.tails[across]] == SOURCE
    return np.where(leaves, edges.forward[across], edges.backward[across])


def capped(edges: Pairs, finite_cut: float) -> tuple[Pairs, float]:
    """Float edges under a ceiling above some cut, which changes no minimum cut; and the ceiling."""
    ceiling = min(2 * finite_cut, sys.float_info.max) or 1.0
    forward, backward = np.minimum(edges.forward, ceiling), np.minimum(edges.backward, ceiling)
    return Pairs(edges.tails, edges.heads, forward, backward), ceiling


def _remainders(capacities: Array, unit: float) -> Array:
    """What rounding down to whole units drops. Exact, and much faster than fmod."""
    return capacities - np.floor(capacities / unit) * unit


def _residual_problem(residual: ResidualNetwork, edges: Pairs, settled: Array, slack: int) -> Pairs:
    """What is left to decide at the unsettled vertices. Vertex n is a source and n + 1 a sink."""

    def as_floats(units: Array) -> Array:
        # No minimum cut pays more than the slack, and numbers this small are exact as floats.
        return np.clip(units, 0, slack + 1) * unit

    n, is_open, unit = len(settled), settled == FREE, math.ldexp(1, residual.exponent)
    vertices = np.flatnonzero(is_open)
    chosen = touching(edges.tails, edges.heads, is_open)
    if not len(chosen):
        return Pairs(*(column[:0] for column in edges))
    tails, heads, forward, backward = (column[chosen] for column in edges)
    excess, nothing = residual.excess[vertices], np.zeros(len(vertices))
    # An edge at a terminal has been folded into an excess.
    is_inner = (residual.terminals[tails] == FREE) & (residual.terminals[heads] == FREE)
    left = (as_floats(residual.residuals(back)[chosen] * is_inner) for back in (False, True))
    parts = [
        (tails, heads, *left),
        (tails, heads, _remainders(forward, unit), _remainders(backward, unit)),
        (np.full_like(vertices, n), vertices, as_floats(excess), nothing),
        (vertices, np.full_like(vertices, n + 1), as_floats(-excess), nothing),
    ]
    tails, heads, forward, backward = map(np.concatenate, zip(*parts, strict=True))
    kept = (forward > 0) | (backward > 0)
    return Pairs(
        tails[kept].astype(np.int32), heads[kept].astype(np.int32), forward[kept], backward[kept]
    )
