"""The least cut of a network whose costs and capacities change, each from the flow of the last."""

import math
import sys

import numpy as np

from ..._kernels.cuts.dynamic import DynamicFlow
from ..._kernels.cuts.energy import strengths_of
from ..._kernels.cuts.network import IS_CHECKED, ResidualNetwork, unit_exponent
from ..._typing import Array
from ...graph.edges import Pairs
from ...graph.weights import Exact, unit_weights
from ..arguments import signed_total
from .binary import ROUNDING_UNITS, decide_open, has_close_roots
from .solver import FREE, SOURCE, solve
from .verify import verify_cut

# In units. An excess this large outweighs all edges of its vertex twice over.
_DECISIVE = 2.0**60
# A solve of the whole network costs about as much as looking at each edge this many times.
_LOCAL_PASSES = 4


class WarmSolver:
    """Reads arrays that its owner changes. After an exception it is of no further use.

    Float capacities count as at most `ceiling`, which sets the units. A cut through no capped arc
    is least for the true capacities too.
    """

    def __init__(self, edges: Pairs, costs: Array, ceiling: float) -> None:
        n, m = len(costs), len(edges.tails)
        self.edges, self.costs, self.ceiling = edges, costs, math.inf
        self.exponent = self.slack = 0
        if costs.dtype.kind == "f":
            most_arcs = strengths_of(n, edges.tails, edges.heads, unit_weights(m)).max(initial=1)
            self.ceiling = min(ceiling, sys.float_info.max) or 1.0
            self.exponent = unit_exponent(self.ceiling, 8 * most_arcs)
            self.slack = ROUNDING_UNITS * n + 2 * m
        supplies, forward = self._supplies(costs), self._capacities(edges.forward)
        self.residual = ResidualNetwork(n, edges.tails, edges.heads)
        self.residual.load_excess(supplies, forward, self._capacities(edges.backward))
        self.tries_trees = has_close_roots(supplies)
        sides = solve(self.residual, tries_trees=self.tries_trees)
        self.flow = DynamicFlow(self.residual, sides, supplies.copy(), forward.copy(), self.slack)
        # What `total` counts for each vertex and each edge, under `labels`. All differ at first.
        self.labels = np.full(n, FREE, np.int8)
        self.vertex_paid, self.edge_paid = np.zeros(n, costs.dtype), np.zeros(m, costs.dtype)
        self.is_cut = np.zeros(m, bool)
        self.total: Exact = 0

    def _in_units(self, values: Array) -> Array:
        with np.errstate(over="ignore", under="ignore"):
            return np.ldexp(values, -self.exponent).clip(-_DECISIVE, _DECISIVE).astype(np.int64)

    def _supplies(self, costs: Array) -> Array:
        supplies = costs[:, 1] - costs[:, 0]
        return self._in_units(supplies) if self.slack else supplies

    def _capacities(self, capacities: Array) -> Array:
        return self._in_units(np.minimum(capacities, self.ceiling)) if self.slack else capacities

    def update(self, vertices: Array, edges: Array) -> int | None:
        """Solve, after changes at these. Returns a cut edge that was capped, if there is one."""
        flow, (tails, heads, forward, backward) = self.flow, self.edges
        if len(vertices):
            flow.set_supplies(vertices, self._supplies(self.costs.take(vertices, axis=0)))
        if len(edges):
            flow.set_capacities(edges, *(self._capacities(c[edges]) for c in (forward, backward)))
        if not flow.restore(_LOCAL_PASSES * (len(self.labels) + len(tails))):
            flow.sides[:] = solve(self.residual, tries_trees=self.tries_trees)
            flow.touch_all()
        if IS_CHECKED:
            verify_cut(self.residual, flow.sides)
        flow.settle()
        if not self.slack:
            labels = (flow.settled != SOURCE).view(np.int8)
        elif (labels := flow.settled.copy()).min() == FREE:
            chosen = _distinct(len(tails), flow.edges_at(np.flatnonzero(labels == FREE)))
            capacities = (np.minimum(c[chosen], self.ceiling) for c in (forward, backward))
            decide_open(labels, Pairs(tails[chosen], heads[chosen], *capacities), self.costs)
        moved = np.flatnonzero(labels != self.labels)
        self.labels = labels
        vertices = _distinct(len(labels), np.concatenate([vertices, moved]))
        edges = _distinct(len(tails), np.concatenate([edges, flow.edges_at(moved)]))
        return self._recount(vertices, edges)

    def _recount(self, vertices: Array, edges: Array) -> int | None:
        labels, (tails, heads, forward, backward) = self.labels, self.edges
        at_tail, at_head = labels.take(tails.take(edges)), labels.take(heads.take(edges))
        paid = np.where(at_tail, backward.take(edges), forward.take(edges))
        paid[at_tail == at_head] = 0
        if paid.max(initial=0) > self.ceiling:
            return int(edges[paid.argmax()])
        own = self.costs.take(2 * vertices + labels.take(vertices))
        terms = [own, paid, -self.vertex_paid.take(vertices), -self.edge_paid.take(edges)]
        self.total += signed_total(np.concatenate(terms))
        self.vertex_paid[vertices], self.edge_paid[edges], self.is_cut[edges] = own, paid, paid > 0
        return None


def _distinct(limit: int, numbers: Array) -> Array:
    """Each of these numbers below `limit`, once."""
    if 50 * len(numbers) > limit:
        is_there = np.zeros(limit, bool)
        is_there[numbers] = True
        return np.flatnonzero(is_there)
    numbers = np.sort(numbers)
    return np.concatenate([numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]]])
