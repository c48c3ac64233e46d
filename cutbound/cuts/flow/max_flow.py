"""Maximum flows in directed networks."""

import math
import numbers
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._kernels.cuts import flows, push_relabel
from ..._kernels.cuts.network import ResidualNetwork, Start
from ..._kernels.cuts.reduction import fold_terminals
from ..._kernels.cuts.rounding import suitable_units
from ..._kernels.cuts.units import Units
from ..._typing import Array
from ...errors import InputError
from ...graph.edges import Pairs, directed
from ...graph.values import shown
from ...graph.vertices import Vertices
from ..arguments import as_type
from .arcs import priced
from .pipeline import minimum_cut
from .reduction import reduced
from .solver import FREE, SINK, SOURCE, load, solve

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
    >>> from cutbound import max_flow
    >>> max_flow([[0, 3], [0, 0]], 0, 1)
    Flow(value 3 on 2 vertices)
    """

    value: int | float
    flow: "csr_array[Any]"
    labels: Array
    ids: Array

    def __repr__(self) -> str:
        return f"Flow(value {self.value:,} on {len(self.labels):,} vertices)"


def flow_between(
    vertices: Vertices, edges: Pairs, source: Any, sink: Any, cutoff: float | None
) -> Flow:
    """For edges that are sorted and hold each pair of vertices once."""
    n, source, sink = vertices.n, vertices.position(source), vertices.position(sink)
    if source == sink:
        raise InputError(f"Vertex {shown(vertices.ids, source)} is both the source and the sink.")
    if cutoff is None or cutoff == math.inf:
        return Flow(*_flow(n, edges, source, sink), vertices.ids)
    value, flow, sides = _flow(n + 1, _with_inlet(edges, n, source, cutoff), n, sink)
    return Flow(value, flow[:n, :n], sides[:n], vertices.ids)


def merged(n: int, edges: Pairs) -> Pairs:
    """Each pair of vertices once."""
    tails, heads, forward, backward = edges
    back = np.flatnonzero(backward)
    ends = np.concatenate([tails, heads[back]]), np.concatenate([heads, tails[back]])
    return directed(n, *ends, np.concatenate([forward, backward[back]]))


def _with_inlet(edges: Pairs, n: int, source: int, cutoff: float) -> Pairs:
    """With a new source n, whose one arc to the old source carries the cut-off."""
    if isinstance(cutoff, bool) or not isinstance(cutoff, numbers.Real) or not cutoff >= 0:
        raise InputError(f"must be a number from 0, or None, not {cutoff!r}.", argument="cutoff")
    tails, heads, forward, backward = edges
    if forward.dtype.kind != "f" and cutoff == math.floor(cutoff):
        # More than can leave the source would be no limit, and might overflow.
        outlet = int(forward[tails == source].sum()) + int(backward[heads == source].sum())
        inlet = np.array([0, min(math.floor(cutoff), outlet + 1)], np.int64)
    else:
        inlet = np.array([0, cutoff], np.float64)
    added = np.array([source], np.int32), np.array([n], np.int32), inlet[:1], inlet[1:]
    edges = Pairs(tails, heads, as_type(forward, inlet.dtype), as_type(backward, inlet.dtype))
    return Pairs(*map(np.concatenate, zip(edges, added, strict=True)))


def _flow(
    n: int, edges: Pairs, source: int, sink: int
) -> tuple[int | float, "csr_array[Any]", Array]:
    """The value, the net flows and the sides, for edges that are sorted and hold each pair once."""
    from scipy.sparse import csr_array

    terminals = np.full(n, FREE, np.int8)
    terminals[source], terminals[sink] = SOURCE, SINK
    if edges.forward.dtype.kind != "f":
        sides, (amounts, columns, starts) = _whole_flow(edges, terminals)
        value: int | float = int(amounts[starts[source] : starts[source + 1]].sum())
    else:
        sides = minimum_cut(edges, terminals=terminals)
        value = priced(edges, sides)[0]
        if value == math.inf:
            raise InputError("The flow is unbounded: infinite arcs lead from source to sink.")
        # Under a ceiling near the value, the units are fine enough for every arc that matters.
        capped = Pairs(*edges[:2], *(np.minimum(given, 2 * value) for given in edges[2:]))
        units, _, _ = suitable_units(n, capped, None, terminals)
        # They must also hold an arc from source to sink, which no free vertex sees.
        units = max(units, Units(value, 8), key=lambda units: units.exponent)
        whole = Pairs(*edges[:2], units.whole(capped.forward), units.whole(capped.backward))
        _, (counts, columns, starts) = _whole_flow(whole, terminals)
        amounts = units.floats(counts)
    return value, csr_array((amounts, columns, starts), shape=(n, n)), sides


def _whole_flow(edges: Pairs, terminals: Array) -> tuple[Array, tuple[Array, Array, Array]]:
    """The sides; and the net flows as CSR arrays, once what cannot cross the cut has gone back."""
    network = reduced(edges, None, terminals)
    # A sweep would spread the excess over many edges, along all of which it must then go back.
    sides = solve(network, load(network, sweeps=False))
    if network.n_dominated:
        # The way back may lead through a vertex that the reduction took out.
        pseudoflow = network.flows()
        network = ResidualNetwork(len(sides), edges)
        fold_terminals(network, terminals)
        network.load(Start.GIVEN, pseudoflow)
    at_terminals = flows.terminal_edges(network)
    flows.make_room(network, sides, at_terminals)
    push_relabel.return_excess(network, sides)
    balanced = network.flows()
    flows.balance(network, sides, at_terminals, balanced)
    del network
    return sides, flows.net_flows(len(sides), *edges[:2], balanced)
