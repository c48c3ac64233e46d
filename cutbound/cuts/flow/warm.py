"""The least cut of a network whose costs and capacities change, each from the flow of the last."""

import math
import sys

import numpy as np

from ..._kernels.cuts.dynamic import DynamicFlow
from ..._kernels.cuts.network import IS_CHECKED, ResidualNetwork
from ..._kernels.cuts.rounding import most_error
from ..._kernels.cuts.terms import strengths_of
from ..._kernels.cuts.units import Units
from ..._kernels.graph.edges import crossing
from ..._typing import Array
from ...graph.edges import Pairs
from ...graph.weights import Exact, unit_weights
from ..arguments import signed_total
from .pipeline import decide_open
from .solver import FREE, SOURCE, load, solve
from .verify import verify_cut

# A solve of the whole network costs about as much as looking at each edge this many times.
_LOCAL_PASSES = 4
_NOTHING = np.zeros(0, np.intp)


class WarmSolver:
    """Reads arrays that its owner changes. After an exception it is of no further use.

    Float capacities count as at most `ceiling`, which sets the units. A cut through no capped arc
    is least for the true capacities too.
    """

    def __init__(self, edges: Pairs, costs: Array, ceiling: float, flows: Array | None) -> None:
        """Any `flows` on the edges, in the type of the capacities, will do as a start."""
        n, m = len(costs), len(edges.tails)
        self.edges, self.costs, self.ceiling = edges, costs, math.inf
        self.units, self.slack = None, 0
        if costs.dtype.kind == "f":
            most_arcs = strengths_of(n, edges.tails, edges.heads, unit_weights(m)).max(initial=1)
            self.ceiling = min(ceiling, sys.float_info.max) or 1.0
            self.units, self.slack = Units(self.ceiling, 8 * most_arcs), most_error(n, m)
        self.network = ResidualNetwork(n, edges, costs, self.units, self.ceiling)
        supplies, forward = self.network.excess, self._whole(edges.forward.copy(), self.ceiling)
        self.plan = load(self.network, None if flows is None else self._whole(flows))
        self.flow = DynamicFlow(
            self.network, solve(self.network, self.plan), supplies, forward, self.slack
        )
        # What `total` counts for each vertex and each edge, under `labels`. At first it is nothing.
        self.labels = np.zeros(0, np.int8)
        self.vertex_paid, self.edge_paid = np.zeros(n, costs.dtype), np.zeros(m, costs.dtype)
        self.is_cut = np.zeros(m, bool)
        self.total: Exact = 0
        self.changes: list[tuple[Array, Array]] = []
        self.n_changed = 0

    def _whole(self, values: Array, ceiling: float = math.inf) -> Array:
        return values if self.units is None else self.units.whole(values, ceiling)

    def note(self, vertices: Array, edges: Array) -> bool:
        """Remember a change at these. Returns False once a fresh start would be cheaper."""
        self.changes.append((vertices, edges))
        self.n_changed += len(vertices) + len(edges)
        return self.n_changed <= _LOCAL_PASSES * (len(self.costs) + len(self.is_cut))

    def update(self) -> int | None:
        """Solve, after the changes noted. Returns a cut edge that was capped, if there is one."""
        vertices, edges = map(np.concatenate, zip((_NOTHING, _NOTHING), *self.changes, strict=True))
        self.changes, self.n_changed = [], 0
        flow, (tails, heads, forward, backward) = self.flow, self.edges
        if len(vertices):
            rows = self.costs.take(vertices, axis=0)
            flow.set_supplies(vertices, self._whole(rows[:, 1] - rows[:, 0]))
        if len(edges):
            both = (self._whole(given[edges], self.ceiling) for given in (forward, backward))
            flow.set_capacities(edges, *both)
        n, m = len(self.costs), len(tails)
        if not flow.restore(_LOCAL_PASSES * (n + m)):
            flow.sides[:] = solve(self.network, self.plan)
            flow.touch_all()
        if IS_CHECKED:
            verify_cut(self.network, flow.sides)
        flow.settle()
        if not self.slack:
            labels = (flow.settled != SOURCE).view(np.int8)
        elif (labels := flow.settled.copy()).min() == FREE:
            chosen = _distinct(m, flow.edges_at(np.flatnonzero(labels == FREE)))
            decide_open(labels, self.edges, chosen, self.costs, self.ceiling)
        before, self.labels = self.labels, labels
        if not len(before):
            return self._recount(labels, np.arange(n), crossing(tails, heads, labels))
        moved = np.flatnonzero(labels != before)
        vertices = _distinct(n, np.concatenate([vertices, moved]))
        edges = _distinct(m, np.concatenate([edges, flow.edges_at(moved)]))
        return self._recount(labels, vertices, edges)

    def _recount(self, labels: Array, vertices: Array, edges: Array) -> int | None:
        """Bring `total` up to date at these vertices and edges, unless a capped edge is cut."""
        tails, heads, forward, backward = self.edges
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
