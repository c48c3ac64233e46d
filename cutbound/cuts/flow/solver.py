"""Load a reduced network, and find its minimum cut in whole units with the engines that suit it.

Each engine leaves a pseudoflow, from which any other can go on. Push-relabel can finish every
network, and the others go first where they are faster. The choice never changes the cut.
"""

from typing import NamedTuple

from ..._kernels.cuts import pseudoflow, push_relabel, search_trees
from ..._kernels.cuts.network import IS_CHECKED, ResidualNetwork, Start
from ..._kernels.cuts.shape import Shape
from ..._kernels.cuts.wave import chain_step, push_downstream, sweep_chains
from ..._typing import Array
from .verify import conserved, verify_cut

FREE, SOURCE, SINK = -1, 0, 1

# Up to this many arcs to a vertex, as in a picture, the search trees need no forecast.
_PLANAR_DEGREE = 4.25
# Among fewer roots than this, a sweep would carry excess away from them and meet no deficit.
_SWEPT_SHARE = 0.1
_CRITICAL_IMBALANCE = 0.02


class Plan(NamedTuple):
    """The engines that go before push-relabel, in their order."""

    tree_budget: int  # the arcs that search trees may look at, or 0 to skip them
    uses_pseudoflow: bool = False


def load(network: ResidualNetwork, flows: Array | None = None, *, sweeps: bool = True) -> Plan:
    """Lay out the arcs, and start with these `flows`, or with whatever moves excess cheaply."""
    shape = Shape(network)
    plan = plan_for(shape)
    if flows is not None:
        network.load(Start.GIVEN, flows)
    elif not shape.is_one_way:
        # Along sorted edges a sweep is one wave, in which most excesses and deficits cancel.
        is_worth_it = sweeps and shape.root_share > _SWEPT_SHARE
        network.load(Start.SWEEPING if is_worth_it else Start.NOTHING)
    elif not shape.has_close_roots:
        network.load()
        push_downstream(network)
    elif not (shape.is_lopsided or shape.is_matching) and (step := chain_step(network)):
        network.load()
        sweep_chains(network, step)
    else:
        # A sweep along all one-way arcs would carry excess to where it is stuck.
        network.load(Start.CANCELLING)
    return plan


def plan_for(shape: Shape) -> Plan:
    # Roots that are far apart, such as a few strokes, make deep trees, which are dear to repair.
    if not shape.has_close_roots:
        return Plan(0)
    if shape.is_one_way and not shape.is_matching:
        # A few excesses among many deficits, as in an open pit, all have far to go. Where they
        # are as many, as in a surface, they may all cancel nearby.
        return Plan(0 if shape.is_lopsided else 20 * shape.size, uses_pseudoflow=True)
    # Where supply and demand nearly balance, push-relabel cannot tell which of them is left over.
    is_critical = shape.is_matching and shape.imbalance() < _CRITICAL_IMBALANCE
    if is_critical or (shape.degree <= _PLANAR_DEGREE and not shape.has_hubs):
        return Plan(30 * shape.size)
    # If the cut between the clusters is much the heavier, most flow has to move, and push-relabel
    # carries it in bulk. Hubs and density favour it too.
    allowance = 1 + (5 if shape.has_hubs else 20) / shape.degree
    return Plan(16 * shape.size if shape.forecast() <= allowance else 0)


def solve(network: ResidualNetwork, plan: Plan) -> Array:
    """The minimum cut with the smallest source side. Leaves a flow that proves it."""
    before = conserved(network) if IS_CHECKED else None
    if not (plan.tree_budget and search_trees.solve(network, plan.tree_budget)):
        if plan.uses_pseudoflow:
            pseudoflow.advance(network)
        push_relabel.solve(network)
    if before is not None:
        verify_cut(network, network.sides, before)
    return network.sides
