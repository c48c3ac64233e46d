"""The least cut of a network whose costs and capacities change, each from the flow of the last."""

from functools import cached_property, partial

import numpy as np

from ..._kernels.cuts.dynamic import DynamicFlow
from ..._kernels.cuts.ledger import Ledger
from ..._kernels.cuts.network import ResidualNetwork
from ..._kernels.cuts.push_relabel import settled_sides
from ..._kernels.cuts.rounding import most_error
from ..._kernels.graph.edges import ends_of
from ..._typing import Array
from ...graph.edges import Pairs
from ...graph.weights import Exact
from ..arguments import signed_total
from ..cut import Cut, DeferredCut
from .pipeline import decide_open
from .solver import FREE

# Solving the whole network again costs about as much as looking at this many arcs, and two more
# for each vertex and edge.
_FIXED_COST = 4000


class WarmSolver:
    """Follows small changes from a solved network, and prepares nothing until the first of them.

    It reads arrays that its owner changes. After an exception it is of no further use.
    """

    def __init__(self, network: ResidualNetwork, sides: Array, total: Exact, across: Array) -> None:
        """The exact cut has these `sides`, and pays this `total` for costs and edges `across`."""
        self.network, self.first_cut, self.total = network, (sides, across), total

    @cached_property
    def flow(self) -> DynamicFlow:
        network = self.network
        if network.units is None:
            return DynamicFlow(network, network.sides.copy(), 0)
        slack, settled = most_error(len(network.sides), len(network.edges[0])), network.settled
        if settled is None:
            settled = settled_sides(network, network.sides, slack)
        return DynamicFlow(network, settled.copy(), slack)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.network.edges[0], *self.first_cut)

    def note(self, edges: Pairs, costs: Array, vertices: Array, numbers: Array) -> None:
        """Hear of a change at some vertices and numbered edges, before it is made."""
        self.flow.withdraw(edges, vertices, numbers)
        self.total -= signed_total(self.ledger.strike(edges, costs, vertices, numbers))

    def update(self, edges: Pairs, costs: Array, ids: Array | None) -> Cut | None:
        """The cut after the changes, or None if the whole network has to be solved again."""
        flow, ledger, ceiling = self.flow, self.ledger, self.network.ceiling
        changed = flow.withdrawn_edges()
        if not flow.restore(_FIXED_COST + 2 * (len(costs) + len(edges.tails))):
            return None
        sides = flow.settled.copy()
        if self.network.units is not None and len(undecided := _where(sides == FREE)):
            decide_open(sides, edges, np.unique(flow.arcs.edges_at(undecided)), costs, ceiling)

        vertices = _where(sides != ledger.sides)
        moved = vertices[sides.take(vertices) != ledger.sides.take(vertices) & 1]
        changed = np.concatenate([changed, flow.arcs.edges_at(moved)])
        refunds = ledger.strike(edges, costs, vertices, changed)
        # A cut through no capped edge is least for the true capacities too.
        if (charges := ledger.enter(edges, costs, vertices, changed, sides, ceiling)) is None:
            return None
        self.total += signed_total(np.concatenate([charges, -refunds]))
        value = int(self.total) if self.network.units is None else float(self.total)
        listing = partial(_ends_of_arcs, ids, edges.tails, edges.heads, ledger.paid_arcs.copy())
        return DeferredCut(value, sides, listing, value, ids)

    def flows(self) -> Array:
        """The last flow on each edge, in the type of the capacities."""
        flows, units = self.flow.flows(), self.network.units
        return flows if units is None else units.floats(flows)


def _where(mask: Array) -> Array:
    return mask.nonzero()[0].astype(np.int32)


def _ends_of_arcs(ids: Array | None, tails: Array, heads: Array, paid_arcs: Array) -> Array:
    """The ids at the ends of the arcs whose bits are set, as in a `Ledger`."""
    edges, ways = np.divmod(np.flatnonzero(np.unpackbits(paid_arcs, bitorder="little")), 2)
    ends = ends_of(tails, heads, edges)
    ends = np.where(ways[:, None], ends[:, ::-1], ends)
    return ends if ids is None else ids[ends]
