"""Maximum flows in directed networks."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._checks import whole_number
from .._kernels import flows, network, push_relabel
from .._typing import Array
from ..graph.edges import directed, matrix_entries
from ..graph.weights import rounded_sum
from .solver import FREE, SINK, SOURCE, capped, cut_capacities, minimum_cut_sides, solve


@dataclass(frozen=True, repr=False, eq=False)
class Flow:
    """A maximum flow, and a minimum cut that proves it.

    Attributes
    ----------
    value
        What leaves the source: the capacity of the cut.
    flow
        The net flow from row to column, as in SciPy: ``flow[v, u] == -flow[u, v]``.
    labels
        0 on the smallest source side of a minimum cut, 1 elsewhere.
    """

    value: int | float
    flow: "sp.csr_array[Any]"
    labels: Array

    def __repr__(self) -> str:
        return f"Flow(value {self.value:,} on {len(self.labels):,} vertices)"


def max_flow(capacities: Any, source: int, sink: int) -> Flow:
    """A maximum flow, where ``capacities[u, v]`` is the capacity of the arc from u to v.

    The matrix may be sparse or dense. Integer flows are exact. With floats the value and the cut
    are exact, no arc exceeds its capacity, and each vertex balances up to rounding.

    >>> result = max_flow([[0, 3, 0], [0, 0, 2], [0, 0, 0]], 0, 2)
    >>> result.value, result.flow.toarray().tolist()
    (2, [[0, 2, 0], [-2, 0, 2], [0, -2, 0]])
    """
    n, rows, columns, values = matrix_entries(capacities)
    source, sink = whole_number("source", source, 0, n - 1), whole_number("sink", sink, 0, n - 1)
    if source == sink:
        raise ValueError(f"Vertex {source} is both the source and the sink.")
    arcs = directed(n, rows, columns, values)
    terminals = np.full(n, FREE, np.int8)
    terminals[source], terminals[sink] = SOURCE, SINK

    if arcs.forward.dtype.kind != "f":
        sides, flow = _whole_flow(network.build(terminals, *arcs), source, sink)
        value = rounded_sum(flow.data[flow.indptr[source] : flow.indptr[source + 1]])
        return Flow(value, flow, sides)

    sides = minimum_cut_sides(terminals, arcs)
    value = rounded_sum(cut_capacities(arcs, sides))
    if value == math.inf:
        raise ValueError("The flow is unbounded: infinite arcs lead from source to sink.")
    # Under a ceiling near the value, the units are fine enough for every arc that matters.
    arcs, ceiling = capped(arcs, value)
    residual = network.build(terminals, *arcs, ceiling)
    _, flow = _whole_flow(residual, source, sink)
    with np.errstate(under="ignore"):
        flow.data = np.ldexp(flow.data, residual.exponent)
    return Flow(value, flow, sides)


def _whole_flow(
    residual: network.Network, source: int, sink: int
) -> tuple[Array, "sp.csr_array[Any]"]:
    """The sides of the cut, and the net flows in the network's units."""
    capacities = flows.capacities(residual)
    sides = solve(residual)
    for terminal in source, sink:
        flows.make_room(residual, sides, terminal)
    push_relabel.send_back(residual, sides)
    for terminal in source, sink:
        flows.fill_terminal_arcs(residual, sides, terminal)
    return sides, sp.csr_array(flows.net_flows(residual, capacities), shape=(len(sides),) * 2)
