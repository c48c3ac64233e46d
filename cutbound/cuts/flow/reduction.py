"""The first step of a cut: round to whole units, and take out the vertices whose side is known."""

import math

from ..._kernels.cuts.network import ResidualNetwork
from ..._kernels.cuts.reduction import fix_dominated, fold_terminals
from ..._kernels.cuts.rounding import most_error, suitable_units
from ..._typing import Array
from ...graph.edges import Pairs


def reduced(
    edges: Pairs, costs: Array | None, terminals: Array | None, spared: Array | None = None
) -> ResidualNetwork:
    """A network that is ready to load. No vertex of `spared` is fixed, unless it is a terminal."""
    n, units, ceiling, margin, strengths = n_vertices(costs, terminals), None, math.inf, 0, None
    if edges[2].dtype.kind == "f":
        units, ceiling, strengths = suitable_units(n, edges, costs, terminals)
        margin = most_error(n, len(edges[0]))
    network = ResidualNetwork(n, edges, costs, units, ceiling)
    if terminals is not None:
        fold_terminals(network, terminals, strengths)
    fix_dominated(network, margin, spared, strengths)
    return network


def n_vertices(costs: Array | None, terminals: Array | None) -> int:
    per_vertex = terminals if costs is None else costs
    assert per_vertex is not None, "A cut needs costs or terminals."
    return len(per_vertex)
