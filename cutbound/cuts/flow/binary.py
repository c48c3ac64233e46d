"""Exact minima of energies with two labels: minimum cuts with a cost on each side at every vertex.

Floats are solved in whole units. That settles each vertex on which all cuts within the rounding
error of the least agree, and the few others go to the exact solver as a small s-t problem.
"""

import math

import numpy as np

from ..._kernels.cuts.energy import fix_dominated, strengths_of
from ..._kernels.cuts.network import ResidualNetwork, unit_exponent
from ..._typing import Array
from ...graph.edges import Pairs
from ..minor import Minor
from .solver import FREE, SINK, SOURCE, minimum_cut_sides
from .strips import settled_in_strips, settled_whatever

# The most that one float operation rounds, in units, on a number of up to 2^61 of them.
ROUNDING_UNITS = 2**8
# The mean length of a run of vertices without excess, up to which the roots count as close.
_LONGEST_GAP = 25


def two_label_sides(graph: Minor, costs: Array, n_threads: int) -> Array:
    """The labels of least energy with the fewest 0s. Costs and weights have the same type."""
    sides = settled_in_strips(
        graph, n_threads, lambda strip, rows, border: _settled(strip, costs[rows], border)
    )
    if sides is None:
        sides = _settled(graph, costs, np.zeros(0, np.intp))
    if (is_open := sides == FREE).any():
        decide_open(sides, graph.edges_at(is_open), costs)
    return sides


def _settled(graph: Minor, costs: Array, border: Array) -> Array:
    """The sides that neither rounding nor those of the `border` could change, and else FREE."""
    n, tails, heads, weights = graph
    strengths = strengths_of(n, tails, heads, weights)
    strongest = strengths.max().item()
    excess = costs[:, 1] - costs[:, 0]
    if strongest == 0:
        return (excess <= 0).view(np.int8)
    if strongest == math.inf:
        return np.full(n, FREE, np.int8)
    exponent = slack = 0
    if weights.dtype.kind == "f":
        # An excess that outweighs every strength decides its vertex, however large it is.
        np.clip(excess, -2 * strongest, 2 * strongest, out=excess)
        exponent, slack = unit_exponent(strongest, 4), 2 * ROUNDING_UNITS * (n + 2 * len(tails))
    # No neighbours may fix a border vertex, which has edges that are not here.
    excess[border], strengths[border] = 0, 3 * strengths[border]
    margin = math.ldexp(slack, exponent) if slack else 0
    reduced = fix_dominated(tails, heads, weights, excess, strengths, margin)
    excess[border] = 0
    del strengths
    if not reduced:
        return _by_flow(graph, excess, border, exponent, slack)
    sides, vertices, edges = reduced
    if len(vertices):
        part, border = _part(graph, vertices, edges), np.searchsorted(vertices, border)
        sides[vertices] = _by_flow(part, excess[vertices], border, exponent, slack)
    return sides


def _part(graph: Minor, vertices: Array, edges: Array) -> Minor:
    number = np.empty(graph.n, np.int32)
    number[vertices] = np.arange(len(vertices), dtype=np.int32)
    tails, heads = (number.take(ends.take(edges)) for ends in (graph.tails, graph.heads))
    return Minor(len(vertices), tails, heads, graph.weights[edges])


def _by_flow(graph: Minor, excess: Array, border: Array, exponent: int, slack: int) -> Array:
    residual = ResidualNetwork(graph.n, graph.tails, graph.heads)
    residual.load_excess(excess, graph.weights, graph.weights, exponent)
    return settled_whatever(border, residual, slack, tries_trees=has_close_roots(excess))


def has_close_roots(excess: Array) -> bool:
    """False for a few strokes on a blank picture, from which search trees would grow too deep."""
    is_blank = excess == 0
    n_gaps = 1 + np.count_nonzero(is_blank[1:] > is_blank[:-1])
    return int(np.count_nonzero(is_blank)) <= max(_LONGEST_GAP * int(n_gaps), len(excess) // 2)


def decide_open(sides: Array, edges: Pairs, costs: Array | None = None) -> None:
    """Give the FREE vertices their exact sides. `edges` are theirs, each once."""
    vertices = np.flatnonzero(sides == FREE)
    count, dtype = len(vertices), edges.forward.dtype

    def renumbered(ends: Array) -> Array:
        """The open vertices in order, and then one for each side."""
        side = sides[ends].astype(np.int32)
        return np.where(side == FREE, np.searchsorted(vertices, ends), count + side)

    # A cost on one side is an arc that is cut there. A negative one is a cost on the other side.
    on_source, on_sink = np.zeros((2, count), dtype) if costs is None else costs[vertices].T
    own, nothing = np.tile(np.arange(count), 2), np.zeros(2 * count, dtype)
    to_sink, from_source = np.append(on_source, -on_sink), np.append(on_sink, -on_source)
    parts = [
        (renumbered(edges.tails), renumbered(edges.heads), edges.forward, edges.backward),
        (own, np.full_like(own, count + SINK), np.maximum(to_sink, 0), nothing),
        (own, np.full_like(own, count + SOURCE), nothing, np.maximum(from_source, 0)),
    ]
    tails, heads, forward, backward = map(np.concatenate, zip(*parts, strict=True))
    kept = (forward > 0) | (backward > 0)
    ends = tails[kept].astype(np.int32), heads[kept].astype(np.int32)
    terminals = np.repeat(np.array([FREE, SOURCE, SINK], np.int8), [count, 1, 1])
    sides[vertices] = minimum_cut_sides(terminals, Pairs(*ends, forward[kept], backward[kept]))[:-2]
