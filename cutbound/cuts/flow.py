"""Maximum flows in directed networks."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._checks import whole_number
from .._kernels import network, push_relabel
from .._kernels.edges import both_ways
from .._typing import Array
from ..graph.edges import Pairs, directed, matrix_entries
from ..graph.weights import exact_sum
from .solver import (
    FREE,
    SINK,
    SOURCE,
    capped,
    cut_capacities,
    minimum_cut_sides,
    solve,
    unit_exponent,
)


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

    if arcs.forward.dtype.kind == "f":
        sides = minimum_cut_sides(terminals, arcs)
        value = exact_sum(cut_capacities(arcs, sides))
        if value == math.inf:
            raise ValueError("The flow is unbounded: infinite arcs lead from source to sink.")
        # Under a ceiling near the value, the units are fine enough for every arc that matters.
        arcs, ceiling = capped(arcs, value)
        exponent = unit_exponent(arcs, ceiling)
        with np.errstate(under="ignore"):
            forward, backward = (np.ldexp(c, -exponent).astype(np.int64) for c in arcs[2:])
            _, units = _integer_flows(terminals, arcs._replace(forward=forward, backward=backward))
            flows = np.ldexp(units, exponent)
    else:
        sides, flows = _integer_flows(terminals, arcs)
        value = exact_sum(cut_capacities(arcs, sides))

    used = np.flatnonzero(flows)
    flows = flows[used]
    starts, neighbors, entries = both_ways(arcs.tails[used], arcs.heads[used], flows, -flows, n)
    return Flow(value, sp.csr_array((entries, neighbors, starts), shape=(n, n)), sides)


def _integer_flows(terminals: Array, arcs: Pairs) -> tuple[Array, Array]:
    """The sides of the cut, and the net flow from tail to head of each pair."""
    residual = network.build(terminals, *arcs)
    sides = solve(residual)

    # The network took every arc at a terminal as full. Each surplus now goes back to one.
    outer = np.flatnonzero((terminals[arcs.tails] & terminals[arcs.heads]) != FREE)
    tails, heads, forward, backward = (column[outer] for column in arcs)
    is_forward = (terminals[tails] == SOURCE) | (terminals[heads] == SINK)
    outer_flows = np.where(is_forward, forward, backward)
    vertices = np.where(terminals[tails] == FREE, tails, heads)
    uncut = (terminals[vertices] == FREE) & (sides[tails] == sides[heads])
    vertices = vertices[uncut]
    toward_terminal = np.where(sides[vertices] == SOURCE, -1, 1)
    residual.excess[vertices] += toward_terminal * outer_flows[uncut]
    push_relabel.send_back(residual, sides)
    outer_flows[uncut] = toward_terminal * residual.excess[vertices]

    flows = arcs.forward - residual.residuals(arcs.tails, arcs.heads)[0]
    flows[outer] = np.where(is_forward, outer_flows, -outer_flows)
    return sides, flows
