"""Choose an engine for a loaded network, and find its minimum cut in whole units."""

from ..._kernels.cuts import push_relabel, search_trees
from ..._kernels.cuts.network import IS_CHECKED, ResidualNetwork
from ..._typing import Array
from .verify import conserved, verify_cut

FREE, SOURCE, SINK = -1, 0, 1


def solve(network: ResidualNetwork, tree_budget: int | None = None) -> Array:
    """The sides of the minimum cut with the smallest source side. Leaves a flow that proves them.

    Search trees may look at `tree_budget` arcs, before push-relabel takes over. By default that
    is what suits the network.
    """
    before = conserved(network) if IS_CHECKED else None
    if tree_budget is None:
        tree_budget = search_trees.suitable_budget(network)
    if not (tree_budget and search_trees.solve(network, tree_budget)):
        push_relabel.solve(network)
    if before is not None:
        verify_cut(network, network.sides, before)
    return network.sides
