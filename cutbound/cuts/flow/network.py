"""A directed network that is solved again and again as it changes."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..._checks import whole_number
from ..._kernels.cuts.intake import own_positions, put_rows
from ..._kernels.graph.survey import first_outside
from ..._threads import thread_count
from ..._typing import Array, GraphLike
from ...errors import InputError, WrongType
from ...graph.attributes import Weight
from ...graph.edges import Pairs
from ...graph.foreign import edge_list
from ...graph.ids import as_positions
from ...graph.values import as_column, shown
from ...graph.vertices import Vertices
from ..arguments import as_numbers, as_type, checked_costs, is_within_limit, magnitude, within_limit
from ..cut import Cut
from .arcs import arcs_cut, directed_cut, finite_price
from .capacities import checked_capacities, checked_edges, two_columns
from .max_flow import Flow, flow_between, merged
from .pipeline import minimum_cut, refined, solved
from .warm import WarmSolver

LOST_DIRECTION = (
    "This graph was made from arcs, and has lost their direction. For a directed answer, use the "
    "arcs themselves, as read_network does."
)
_NOTHING = np.zeros(0, np.int32)


class Network(Vertices):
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
    shape
        The shape of a graph from `grid_graph`, and otherwise None.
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

    source: Any = None
    sink: Any = None
    _is_undirected = False
    _is_solved = False
    _solver: WarmSolver | None = None

    def __init__(self, data: GraphLike, *, weight: Weight = None) -> None:
        listed = edge_list(data, weight=weight)
        if listed.was_directed:
            raise InputError(LOST_DIRECTION)
        capacities = 1 if listed.weights is None else listed.weights
        is_undirected = listed.is_directed is False
        backward = capacities if is_undirected else 0
        self._build(listed.n, listed.ids, listed.sources, listed.targets, capacities, backward)
        self.source, self.sink, self._is_undirected = listed.source, listed.sink, is_undirected
        self.shape = listed.shape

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
        ids = None
        if n is None:
            ids, tails, heads = as_positions(*two_columns(tails, heads))
            n = len(ids)
        backward = 0 if reverse_capacities is None else reverse_capacities
        network = cls.__new__(cls)
        network._build(whole_number("n", n), ids, tails, heads, capacities, backward)
        return network

    def _build(
        self, n: int, ids: Array | None, tails: Array, heads: Array, forward: Any, backward: Any
    ) -> None:
        Vertices.__init__(self, n, ids)
        # `_total` is at least the sum of all numbers that the flow has met, without their signs.
        self._edges, self._total = checked_edges(n, ids, tails, heads, forward, backward)
        self.tails, self.heads, capacities, _ = self._edges
        self._costs = np.zeros((n, 2), capacities.dtype)

    def _own_capacities(self, are_equal: bool) -> None:
        """Give each direction an array that can take new capacities, which may be equal both ways.

        Until now an array may be shared between the two, or hold one number for all edges.
        """
        tails, heads, forward, backward = self._edges
        there = forward if forward.flags.writeable else forward.copy()
        if backward is forward:
            back = there if are_equal else there.copy()
        else:
            back = backward if backward.flags.writeable else backward.copy()
        self._edges = Pairs(tails, heads, there, back)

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
        positions = own_positions(vertices, self.n) if self._ids is None else None
        if positions is None:
            positions = self.positions(vertices).astype(np.int32)
        rows = as_numbers(costs, "costs")
        shape, count = rows.shape, len(positions)
        if not count and (shape == (2,) or not rows.size):
            return
        if shape == (count, 2):
            size = checked_costs(rows, self, positions)
        elif shape == (2,):
            size = checked_costs(rows[None], self, positions) * count
        else:
            raise InputError(
                f"needs two numbers for each of the {count:,} vertices, but its shape is {shape}.",
                argument="costs",
            )

        def write(costs: Array, edges: Pairs) -> None:
            put_rows(costs, positions, as_type(rows, costs.dtype))

        self._change(write, size, positions, _NOTHING)

    def set_capacities(self, edges: Any, capacities: Any, reverse_capacities: Any = None) -> None:
        """Replace the capacities of some edges.

        Parameters
        ----------
        edges
            Edge numbers; or pairs of ids, as in `Cut.edges`. A pair that runs against its edge
            has that edge's two capacities swapped. If an edge repeats, its last entry counts.
        capacities, reverse_capacities
            One number, or one for each edge: from tail to head, and back. None keeps the old ones,
            except that the edges of an undirected graph take the one that is given both ways.
        """
        numbers, is_against = self._numbers(edges)
        if self._is_undirected:
            capacities = reverse_capacities if capacities is None else capacities
            reverse_capacities = capacities if reverse_capacities is None else reverse_capacities
        ends = self.tails[numbers], self.heads[numbers]
        old = self._edges.forward[numbers], self._edges.backward[numbers]
        there, back = (
            np.where(is_against, old[1 - way], old[way])
            if given is None
            else checked_capacities(given, *ends, self._ids)[0]
            for way, given in enumerate([capacities, reverse_capacities])
        )
        if not len(numbers):
            return

        def write(costs: Array, edges: Pairs) -> None:
            along, against = as_type(there, costs.dtype), as_type(back, costs.dtype)
            edges.forward[numbers] = np.where(is_against, against, along)
            edges.backward[numbers] = np.where(is_against, along, against)

        self._own_capacities(there.dtype == back.dtype and bool((there == back).all()))
        self._change(write, magnitude(there) + magnitude(back), _NOTHING, numbers.astype(np.int32))

    def _numbers(self, edges: Any) -> tuple[Array, Array]:
        """Each edge's number, and whether it was named from head to tail."""
        if not isinstance(edges, np.ndarray):
            edges = list(edges) if np.iterable(edges) else [edges]
        if len(edges) and isinstance(edges[0], list | tuple | np.ndarray):
            if any(len(pair) != 2 for pair in edges):
                raise InputError("must all be pairs of ids, or all edge numbers.", argument="edges")
            return self._between(*(self.positions(list(ends)) for ends in zip(*edges, strict=True)))
        numbers = as_column(edges, "edges")
        if len(numbers) and numbers.dtype.kind not in "iu":
            raise WrongType("must be edge numbers, or a list of pairs of ids.", argument="edges")
        numbers = numbers.astype(np.intp)
        if (missing := first_outside(numbers, self.n_edges)) >= 0:
            raise InputError(f"There is no edge {numbers[missing]} among {self.n_edges:,}.")
        return numbers, np.zeros(len(numbers), bool)

    def _between(self, tails: Array, heads: Array) -> tuple[Array, Array]:
        """As `_numbers`, for pairs of positions. An edge that runs along its pair is preferred."""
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

    def _change(
        self,
        write: Callable[[Array, Pairs], None],
        size: int | float,
        vertices: Array,
        edges: Array,
    ) -> None:
        """Let `write` put in numbers of this magnitude. If they are refused, nothing changes."""
        total = self._total + size
        becomes_float = isinstance(total, float) and self._costs.dtype.kind != "f"
        if becomes_float or not is_within_limit(total):
            self._rewrite(write, np.float64 if becomes_float else self._costs.dtype)
            return
        # Without a solver, an interrupt cannot leave a flow that misses this change.
        solver, self._solver, self._total = self._solver, None, total
        if solver is not None:
            solver.note(self._edges, self._costs, vertices, edges)
        write(self._costs, self._edges)
        self._solver = solver

    def _rewrite(self, write: Callable[[Array, Pairs], None], dtype: Any) -> None:
        """Make a change in copies, count their magnitude afresh, and forget the flow."""
        tails, heads, forward, backward = self._edges
        costs, there = as_type(self._costs, dtype).copy(), as_type(forward, dtype).copy()
        back = there if backward is forward else as_type(backward, dtype).copy()
        edges = Pairs(tails, heads, there, back)
        write(costs, edges)
        total = magnitude(costs) + magnitude(there) + magnitude(edges.backward)
        within_limit(total)
        self._solver = None
        self._costs, self._edges, self._total = costs, edges, total

    @cached_property
    def _sorted_keys(self) -> tuple[Array, Array]:
        keys = self.tails.astype(np.int64) * self.n + self.heads
        order = np.argsort(keys)
        return keys[order], order

    def solve(self, *, n_jobs: int | None = 1) -> Cut:
        """The cut of least total cost, in vertices' costs and arcs that leave the source side.

        It is exact, and has the smallest source side, as a fresh network's would. Each call goes
        on from the flow of the last, so the work is small after a small change.

        Parameters
        ----------
        n_jobs
            The most threads for the first call. With more than one, it keeps no flow for the next,
            which is why the default is 1 here.
        """
        n_threads, edges, costs = thread_count(n_jobs), self._edges, self._costs
        solver, self._solver, flows = self._solver, None, None
        if solver is not None:
            if (cut := solver.update(edges, costs, self._ids)) is not None:
                self._solver = solver
                return cut
            flows, solver = solver.flows(), None
        if n_threads > 1 and not self._is_solved:
            network, sides = None, minimum_cut(edges, costs=costs, n_threads=n_threads)
        else:
            network = solved(edges, costs=costs, flows=flows)
            sides = refined(network)
        self._is_solved = True
        value, total, across = finite_price(self._ids, edges, sides, costs)
        if network is not None:
            self._solver = WarmSolver(network, sides, total, across)
        return arcs_cut(self._ids, edges, sides, value, across)

    def prepare(self) -> None:
        """Solve, and lay out the whole network for later changes. No result depends on this.

        Otherwise each part is laid out when a change first reaches it, which is less work in all,
        but can make that `solve` take a few times as long as it will later.
        """
        self.solve()
        solver, self._solver = self._solver, None
        assert solver is not None
        solver.flow.arcs.open_all()
        self._solver = solver

    def min_cut(self, sources: Any, sinks: Any, *, n_jobs: int | None = None) -> Cut:
        """The least capacity from all `sources` to all `sinks`. Vertices' costs play no part."""
        return directed_cut(self, self._edges, sources, sinks, thread_count(n_jobs))

    def max_flow(self, source: Any, sink: Any, *, cutoff: float | None = None) -> Flow:
        """As `cutbound.max_flow`. Vertices' costs play no part."""
        return flow_between(self, merged(self.n, self._edges), source, sink, cutoff)

    def __repr__(self) -> str:
        return f"Network({self.n:,} vertices, {self.n_edges:,} edges)"

    def __getstate__(self) -> dict[str, Any]:
        """A copy, even a shallow one, has arrays of its own and starts without a flow."""
        tails, heads, forward, backward = self._edges
        there = forward.copy()
        edges = Pairs(tails, heads, there, there if backward is forward else backward.copy())
        fresh = {"_solver": None, "_is_solved": False}
        return vars(self) | fresh | {"_edges": edges, "_costs": self._costs.copy()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # The kernels trust the ends, and a pickle forgets that they are read-only.
        self.tails.setflags(write=False)
        self.heads.setflags(write=False)
