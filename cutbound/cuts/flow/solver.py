"""Load a reduced network, and find its minimum cut in whole units with the engines that suit it.

Each engine leaves a pseudoflow, from which any other can go on. Push-relabel can finish every
network, and the others go first where they are faster. The choice never changes the cut.
"""

from ..._kernels.cuts import pseudoflow, push_relabel, search_trees
from ..._kernels.cuts.network import IS_CHECKED, ResidualNetwork, Start
from ..._kernels.cuts.shape import Shape
from ..._kernels.cuts.wave import push_downstream
from ..._typing import Array
from .verify import conserved, verify_cut

FREE, SOURCE, SINK = -1, 0, 1

# Up to this many arcs to a vertex, as in a picture, the search trees need no forecast.
_PLANAR_DEGREE = 4.25


def load(network: ResidualNetwork, flows: Array | None = None, *, sweeps: bool = True) -> int:
    """Lay out the arcs, and start with these `flows`, or with whatever moves excess cheaply.

    Returns the search trees' budget for `solve`.
    """
    shape = Shape(network)
    budget = tree_budget_for(shape)
    if flows is not None:
        network.load(Start.GIVEN, flows)
    elif not shape.has_close_roots:
        network.load()
        if shape.is_one_way:
            push_downstream(network)
    elif shape.is_one_way:
        # A sweep along one-way arcs would carry excess to where it is stuck.
        network.load(Start.CANCELLING)
        if not shape.is_matching:
            pseudoflow.cancel_nearby(network, shape.runs_backward)
    elif shape.is_scattered or not sweeps:
        network.load()
    else:
        # Along the edges of a grid this is one wave, in which most small excesses and deficits cancel.
        network.load(Start.SWEEPING)
    return budget


def tree_budget_for(shape: Shape) -> int:
    """The arcs that search trees may look at, which is 0 where push-relabel is faster."""
    # Roots that are far apart, such as a few strokes, make deep trees, which are dear to repair.
    if not shape.has_close_roots:
        return 0
    if shape.is_one_way or (shape.degree <= _PLANAR_DEGREE and not shape.has_hubs):
        return 30 * shape.size
    # If the cut between the clusters is much the heavier, most flow has to move, and push-relabel
    # carries it in bulk. Hubs and density favour it too.
    allowance = 1 + (5 if shape.has_hubs else 20) / shape.degree
    return 16 * shape.size if shape.forecast() <= allowance else 0


def solve(network: ResidualNetwork, tree_budget: int) -> Array:
    """The minimum cut with the smallest source side. Leaves a flow that proves it."""
    before = conserved(network) if IS_CHECKED else None
    if not (tree_budget and search_trees.solve(network, tree_budget)):
        push_relabel.solve(network)
    if before is not None:
        verify_cut(network, network.sides, before)
    return network.sides
