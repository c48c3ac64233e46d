"""A directed network that is solved again and again as it changes."""

import math
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from ..._checks import whole_number
from ..._kernels.cuts.network import ResidualNetwork
from ..._kernels.graph.survey import first_outside
from ..._typing import Array, GraphLike
from ...errors import InputError, WrongType
from ...graph.attributes import Weight
from ...graph.container import Graph
from ...graph.edge_list import EdgeList
from ...graph.edges import Pairs, _as_indices, _edge_name
from ...graph.foreign import edge_list
from ...graph.ids import as_positions
from ...graph.values import as_column, shown
from ...graph.weights import as_weights, checked_total
from ..arguments import as_numbers, checked_costs, is_within_limit, magnitude, within_limit
from ..cut import Cut, DeferredCut
from .arcs import Arcs, cut_arcs, directed_cut, no_finite_cut, vertices_of
from .max_flow import Flow, max_flow
from .warm import WarmSolver

# Float capacities may grow this many times past the largest before the units must change.
_HEADROOM = 16
_NOTHING = np.zeros(0, np.intp)


class Network(Arcs):
    """A directed graph whose capacities and costs can change, and that keeps its flow.

    Each edge has a capacity from its tail to its head and another back. Each vertex has a cost on
    the source side and another on the sink side, both 0 at first. Edges are numbered from 0 in the
    order given; they may repeat, and loops count for nothing.

    Parameters
    ----------
    data
        A matrix whose entry ``[u, v]`` is the capacity from u to v, a `Graph`, or a NetworkX,
        igraph or PyG graph. An undirected edge gets its weight both ways.
    weight
        The edge attribute that holds the capacities, as for `Graph`.

    Attributes
    ----------
    n, ids
        The number of vertices, and their ids in the order of every result's `labels`.
    tails, heads
        The ends of each edge, as positions in `ids`.
    source, sink
        The ids of the terminals if a DIMACS file named them, and otherwise None.

    Examples
    --------
    >>> network = Network.from_edges([0, 1], [1, 2], [3, 2])
    >>> network.set_costs([0, 2], [[0, 9], [9, 0]])
    >>> network.solve().value
    2
    >>> network.set_capacities([1], [5])
    >>> network.solve().labels.tolist()
    [0, 1, 1]
    """

    def __init__(self, data: GraphLike, *, weight: Weight = None) -> None:
        listed = data if isinstance(data, EdgeList) else edge_list(data, weight=weight)
        both = 1 if listed.weights is None else listed.weights
        self._build(listed, both, both if listed.is_directed is False else 0)

    @classmethod
    def from_edges(
        cls,
        tails: Any,
        heads: Any,
        capacities: Any,
        reverse_capacities: Any = None,
        *,
        n: int | None = None,
    ) -> Self:
        """Build a network from the two ends of each edge, without sorting them.

        With `n`, the ends are positions in ``0..n-1``; without, they are ids. Capacities are one
        number or one for each edge, and those from head to tail default to 0.

        >>> Network.from_edges(["s", "a"], ["a", "t"], [3, 2]).min_cut("s", "t").edges.tolist()
        [['a', 't']]
        """
        tails, heads, ids = as_column(tails, "tails"), as_column(heads, "heads"), None
        if len(tails) != len(heads):
            raise InputError(f"There are {len(tails):,} tails but {len(heads):,} heads.")
        if n is None:
            ids, tails, heads = as_positions(tails, heads)
            n = len(ids)
        elif len(tails) and not (tails.dtype.kind in "iu" and heads.dtype.kind in "iu"):
            raise WrongType("With n, the ends must be integers. Leave it out to use them as ids.")
        network = cls.__new__(cls)
        listed = EdgeList(tails, heads, None, whole_number("n", n), ids)
        network._build(listed, capacities, 0 if reverse_capacities is None else reverse_capacities)
        return network

    def _build(self, listed: EdgeList, forward: Any, backward: Any) -> None:
        n, ends = listed.n, _as_indices(listed.n, listed.sources, listed.targets)
        if len(ends[0]) and not all(end.min() >= 0 and end.max() < n for end in ends):
            edge = np.argmax((np.minimum(*ends) < 0) | (np.maximum(*ends) >= n))
            raise InputError(
                f"Edge {ends[0][edge]}-{ends[1][edge]} has an end outside 0..{n - 1}, "
                f"the positions of the {n:,} vertices."
            )
        self._vertices, self.n = vertices_of(listed), n
        self.source, self.sink = listed.source, listed.sink
        self.tails, self.heads = (end.astype(np.int32) for end in ends)
        self.tails.setflags(write=False)
        self.heads.setflags(write=False)
        both = [self._checked(given, slice(None)) for given in (forward, backward)]
        dtype = np.result_type(*both)
        edges = Pairs(self.tails, self.heads, *(given.astype(dtype) for given in both))
        # Each edge's place among those that are no loops, if any is one.
        self._places = None
        if (is_loop := self.tails == self.heads).any():
            edges = Pairs(*(column[~is_loop] for column in edges))
            self._places = np.where(is_loop, -1, np.cumsum(~is_loop) - 1)
        self._edges, self._costs = edges, np.zeros((n, 2), dtype)
        # At least the sum of all numbers that the flow has met, without their signs.
        self._total = magnitude(edges.forward) + magnitude(edges.backward)
        within_limit(self._total)
        self._forget()

    def _forget(self) -> None:
        self._solver: WarmSolver | None = None
        self._residual: ResidualNetwork | None = None
        self._changed: tuple[list[Array], list[Array]] = [_NOTHING], [_NOTHING]
        self._n_changed = 0

    def _checked(self, given: Any, edges: Array | slice) -> Array:
        tails, heads = self.tails[edges], self.heads[edges]
        if not np.iterable(given):
            given = np.broadcast_to(as_numbers(given, "capacities"), len(tails))
        edge_name = partial(_edge_name, tails, heads, self._vertices._ids)
        capacities = as_weights(given, len(tails), edge_name)
        checked_total(capacities, edge_name)
        return capacities

    @property
    def ids(self) -> Array:
        """The vertices, in the order of a cut's `labels`."""
        return self._vertices.ids

    @property
    def n_edges(self) -> int:
        """The number of edges. Each has a capacity both ways."""
        return len(self.tails)

    def set_costs(self, vertices: Any, costs: Any) -> None:
        """Replace the costs of some vertices.

        Parameters
        ----------
        vertices
            One id or several. If one repeats, its last row counts.
        costs
            A row for each, or one row for all: the cost on the source side, and on the sink side.
            A cost may be negative, or inf to forbid that side.
        """
        positions, rows = self._vertices.positions(vertices), as_numbers(costs, "costs")
        if rows.shape not in ((2,), (len(positions), 2)) and (rows.size or len(positions)):
            raise InputError(
                f"costs needs two numbers for each of the {len(positions):,} vertices, "
                f"but its shape is {rows.shape}."
            )
        if len(positions):
            rows = np.broadcast_to(rows, (len(positions), 2))
            self._assign(0, positions, [rows], checked_costs(rows, self._vertices, positions))

    def set_capacities(self, edges: Any, capacities: Any, reverse_capacities: Any = None) -> None:
        """Replace the capacities of some edges.

        Parameters
        ----------
        edges
            Edge numbers; or pairs of ids, as in `Cut.edges`. A pair that runs against its edge
            has that edge's two capacities swapped. If an edge repeats, its last entry counts.
        capacities, reverse_capacities
            One number, or one for each edge: from tail to head, and back. None keeps the old ones.
        """
        numbers, is_against = self._numbers(edges)
        places = numbers if self._places is None else self._places[numbers]
        kept = slice(None) if self._places is None else places >= 0
        places, is_against = places[kept], is_against[kept]
        old = self._edges.forward[places], self._edges.backward[places]
        there, back = (
            np.where(is_against, old[1 - way], old[way])
            if given is None
            else self._checked(given, numbers)[kept]
            for way, given in enumerate([capacities, reverse_capacities])
        )
        if len(places):
            both = [np.where(is_against, back, there), np.where(is_against, there, back)]
            self._assign(1, places, both, sum(map(magnitude, both)))

    def _numbers(self, edges: Any) -> tuple[Array, Array]:
        """Each edge's number, and whether it was named from head to tail."""
        if not isinstance(edges, np.ndarray):
            edges = list(edges) if np.iterable(edges) else [edges]
        if len(edges) and isinstance(edges[0], list | tuple | np.ndarray):
            if any(len(pair) != 2 for pair in edges):
                raise InputError("Each of edges must be a pair of ids, or else all edge numbers.")
            return self._between(
                *(self._vertices.positions(list(ends)) for ends in zip(*edges, strict=True))
            )
        numbers = as_column(edges, "edges")
        if len(numbers) and numbers.dtype.kind not in "iu":
            raise WrongType("edges must be edge numbers, or a list of pairs of ids.")
        numbers = numbers.astype(np.intp)
        if (missing := first_outside(numbers, self.n_edges)) >= 0:
            raise InputError(f"There is no edge {numbers[missing]} among {self.n_edges:,}.")
        return numbers, np.zeros(len(numbers), bool)

    def _between(self, tails: Array, heads: Array) -> tuple[Array, Array]:
        """An edge that runs the other way serves only if none runs this way."""
        keys, order = self._sorted_keys
        wanted = np.stack([tails, heads]).astype(np.int64) * self.n + np.stack([heads, tails])
        first = np.searchsorted(keys, wanted)
        counts = np.searchsorted(keys, wanted, "right") - first
        is_against = counts[0] == 0
        first, counts = (np.where(is_against, rows[1], rows[0]) for rows in (first, counts))
        if (counts != 1).any():
            pair = np.argmax(counts != 1)
            raise InputError(
                f"{counts[pair]:,} edges join {shown(self.ids, tails[pair])} to "
                f"{shown(self.ids, heads[pair])}. Name one by its place in network.tails."
            )
        return order[first], is_against

    def _assign(self, kind: int, places: Array, values: list[Array], size: int | float) -> None:
        """Write costs (kind 0) or capacities (kind 1). If they are refused, nothing changes."""
        arrays = [self._costs, *self._edges[2:]]
        dtype = np.result_type(self._costs, *values)
        total = self._total + size
        is_in_place = dtype == self._costs.dtype and is_within_limit(total)
        if not is_in_place:
            arrays = [array.astype(dtype) for array in arrays]
        else:
            self._total = total
        # Without a solver, an interrupt cannot leave a flow that misses this change.
        solver, self._solver = self._solver, None
        for array, given in zip(arrays[kind:], values, strict=False):
            array[places] = given
        if not is_in_place:
            within_limit(total := sum(map(magnitude, arrays)))
            edges = Pairs(*self._edges[:2], *arrays[1:])
            vars(self).update(_costs=arrays[0], _edges=edges, _total=total)
        self._n_changed += len(places)
        if solver and is_in_place and self._n_changed <= 4 * (self.n + self.n_edges):
            self._changed[kind].append(places)
            self._solver = solver

    @cached_property
    def _sorted_keys(self) -> tuple[Array, Array]:
        keys = self.tails.astype(np.int64) * self.n + self.heads
        order = np.argsort(keys)
        return keys[order], order

    def solve(self) -> Cut:
        """The cut of least total cost, in vertices' costs and arcs that leave the source side.

        It is exact, and has the smallest source side, as a fresh network's would. The work goes on
        from the last solve's flow, and so is small after a small change.
        """
        if not self.n:
            return Cut(0, np.zeros(0, np.int8), np.zeros((0, 2), np.intp), 0)
        solver, self._solver = self._solver, None
        vertices, edges = map(np.concatenate, self._changed)
        self._changed, self._n_changed = ([_NOTHING], [_NOTHING]), 0
        if solver is None or solver.update(vertices, edges) is not None:
            del solver
            solver = self._fresh_solver()
        self._solver = solver
        value = float(solver.total) if solver.slack else int(solver.total)
        listing: Any = partial(
            _listed, self._vertices, self._edges, solver.labels, solver.is_cut.copy()
        )
        return DeferredCut(value, solver.labels.copy(), listing, value)

    def _fresh_solver(self) -> WarmSolver:
        largest = max(float(c.max(where=c < math.inf, initial=0)) for c in self._edges[2:])
        # No finite cut pays as much as the second ceiling.
        for ceiling in _HEADROOM * largest, 4 * float(self._total):
            solver = WarmSolver(self._edges, self._costs, ceiling)
            if (capped := solver.update(_NOTHING, _NOTHING)) is None:
                return solver
        raise no_finite_cut(self._vertices, self._edges, solver.labels, capped)

    def min_cut(self, sources: Any, sinks: Any) -> Cut:
        """The least capacity from all `sources` to all `sinks`. Vertices' costs play no part."""
        residual, self._residual = self._residual, None
        residual = residual or ResidualNetwork(self.n, self._edges.tails, self._edges.heads)
        cut = directed_cut(self, sources, sinks, residual)
        self._residual = residual
        return cut

    def max_flow(self, source: Any, sink: Any, *, cutoff: float | None = None) -> Flow:
        """As `cutbound.max_flow`. Vertices' costs play no part."""
        return max_flow(self, source, sink, cutoff=cutoff)

    def __repr__(self) -> str:
        return f"Network({self.n:,} vertices, {self.n_edges:,} edges)"

    def __getstate__(self) -> dict[str, Any]:
        """A copy, even a shallow one, has arrays of its own and starts without a flow."""
        edges = Pairs(*self._edges[:2], self._edges.forward.copy(), self._edges.backward.copy())
        own = {"_edges": edges, "_costs": self._costs.copy()}
        return vars(self) | own | dict.fromkeys(["_solver", "_residual", "_changed"])

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget()


def _listed(vertices: Graph, edges: Pairs, labels: Array, is_cut: Array) -> Array:
    return cut_arcs(vertices, edges, labels, np.flatnonzero(is_cut))
