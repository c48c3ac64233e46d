"""Maximum flows in directed networks."""

import math
import numbers
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._kernels.cuts import flows, push_relabel
from ..._kernels.cuts.network import ResidualNetwork
from ..._typing import Array, GraphLike
from ...errors import InputError
from ...graph.attributes import Weight
from ...graph.edges import Pairs, directed
from ...graph.foreign import edge_list
from ...graph.values import shown
from ...graph.weights import rounded_sum
from .arcs import Arcs
from .solver import FREE, SINK, SOURCE, capped, cut_capacities, minimum_cut_sides, solve_loaded

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, repr=False, eq=False)
class Flow:
    """A maximum flow, and a minimum cut that proves it.

    Attributes
    ----------
    value
        What leaves the source: the capacity of the cut, or the cut-off if that is less.
    flow
        The net flow from row to column, as in SciPy: ``flow[v, u] == -flow[u, v]``.
    labels
        0 on the smallest source side of a minimum cut, 1 elsewhere. A flow that has reached its
        cut-off proves no cut, and has 1 everywhere.
    ids
        The vertices, in the order of `labels` and of the rows and columns of `flow`.

    Examples
    --------
    >>> max_flow([[0, 3], [0, 0]], 0, 1)
    Flow(value 3 on 2 vertices)
    """

    value: int | float
    flow: "csr_array[Any]"
    labels: Array
    ids: Array

    def __repr__(self) -> str:
        return f"Flow(value {self.value:,} on {len(self.labels):,} vertices)"


def max_flow(
    capacities: GraphLike,
    source: Any,
    sink: Any,
    *,
    cutoff: float | None = None,
    weight: Weight = None,
) -> Flow:
    """A maximum flow from one vertex to another.

    Integer flows are exact. With floats the value and the cut are exact, no arc exceeds its
    capacity, and each vertex balances up to rounding.

    Parameters
    ----------
    capacities
        A matrix whose entry ``[u, v]`` is the capacity of the arc from u to v; a `Network`; or
        any graph object. An undirected edge carries its weight either way.
    source, sink
        Vertex ids.
    cutoff
        Send no more than this. To ask whether some amount gets through is often much quicker
        than to find the most that does.
    weight
        The edge attribute that holds the capacities, as for `Graph`.

    Returns
    -------
    Flow

    Examples
    --------
    >>> result = max_flow([[0, 3, 0], [0, 0, 2], [0, 0, 0]], 0, 2)
    >>> result.value, result.flow.toarray().tolist()
    (2, [[0, 2, 0], [-2, 0, 2], [0, -2, 0]])
    """
    if isinstance(capacities, Arcs):
        if weight is not None:
            raise InputError(f"A Network has its own capacities. Drop weight={weight!r}.")
        vertices, edges = capacities._vertices, _merged(capacities._vertices.n, capacities._edges)
    else:
        arcs = Arcs.of(edge_list(capacities, weight=weight))
        vertices, edges = arcs._vertices, arcs._edges
    n, source, sink = vertices.n, vertices.position(source), vertices.position(sink)
    if source == sink:
        raise InputError(f"Vertex {shown(vertices.ids, source)} is both the source and the sink.")
    if cutoff is None or cutoff == math.inf:
        return Flow(*_flow(n, edges, source, sink), vertices.ids)
    value, flow, sides = _flow(n + 1, _with_inlet(edges, n, source, cutoff), n, sink)
    return Flow(value, flow[:n, :n], sides[:n], vertices.ids)


def _merged(n: int, edges: Pairs) -> Pairs:
    """Each pair of vertices once."""
    tails, heads, forward, backward = edges
    back = np.flatnonzero(backward)
    ends = np.concatenate([tails, heads[back]]), np.concatenate([heads, tails[back]])
    return directed(n, *ends, np.concatenate([forward, backward[back]]))


def _with_inlet(edges: Pairs, n: int, source: int, cutoff: float) -> Pairs:
    """With a new source n, whose one arc to the old source carries the cut-off."""
    if isinstance(cutoff, bool) or not isinstance(cutoff, numbers.Real) or not cutoff >= 0:
        raise InputError(f"cutoff must be a number from 0, or None, not {cutoff!r}.")
    tails, heads, forward, backward = edges
    if forward.dtype.kind != "f" and cutoff == math.floor(cutoff):
        # More than can leave the source would be no limit, and might overflow.
        outlet = int(forward[tails == source].sum()) + int(backward[heads == source].sum())
        inlet = np.array([0, min(math.floor(cutoff), outlet + 1)], np.int64)
    else:
        inlet = np.array([0, cutoff], np.float64)
    added = np.array([source], np.int32), np.array([n], np.int32), inlet[:1], inlet[1:]
    return Pairs(*map(np.concatenate, zip(edges, added, strict=True)))


def _flow(
    n: int, edges: Pairs, source: int, sink: int
) -> tuple[int | float, "csr_array[Any]", Array]:
    terminals = np.full(n, FREE, np.int8)
    terminals[source], terminals[sink] = SOURCE, SINK
    residual = ResidualNetwork(n, edges.tails, edges.heads)
    if edges.forward.dtype.kind != "f":
        residual.load(terminals, edges.forward, edges.backward)
        sides, flow = _whole_flow(residual, edges, source, sink)
        return rounded_sum(flow.data[flow.indptr[source] : flow.indptr[source + 1]]), flow, sides

    sides = minimum_cut_sides(terminals, edges, residual)
    value = rounded_sum(cut_capacities(edges, sides))
    if value == math.inf:
        raise InputError("The flow is unbounded: infinite arcs lead from source to sink.")
    # Under a ceiling near the value, the units are fine enough for every arc that matters.
    edges, ceiling = capped(edges, value)
    residual.load(terminals, edges.forward, edges.backward, ceiling)
    _, flow = _whole_flow(residual, edges, source, sink)
    with np.errstate(under="ignore"):
        flow.data = np.ldexp(flow.data, residual.exponent)
    return value, flow, sides


def _whole_flow(
    residual: ResidualNetwork, edges: Pairs, source: int, sink: int
) -> tuple[Array, "csr_array[Any]"]:
    """The sides of the cut, and the net flows in the network's units."""
    from scipy.sparse import csr_array

    capacities = flows.capacities(residual)
    sides = solve_loaded(residual, edges)
    for terminal in source, sink:
        flows.make_room(residual, sides, terminal)
    push_relabel.return_excess(residual, sides)
    for terminal in source, sink:
        flows.fill_terminal_arcs(residual, sides, terminal)
    return sides, csr_array(flows.net_flows(residual, capacities), shape=(len(sides),) * 2)
