"""Routers, and the predictor that any router gives (Fakcharoenphol and Kijsirikul, Theorem 1)."""

from typing import Any

import numpy as np

from .._kernels.graph.traversal import climb
from .._random import Streams
from .._typing import Array, GraphLike, Seed
from ..errors import InputError
from ..graph.container import Graph, as_finite_graph
from ..graph.values import first_turns
from ..trees.forests import as_forest
from .engine import NO_ANSWER, Engine, consistent_cut
from .spines import Spines, committee_of, rooted_forest

_PICKLE_VERSION = 1


class TreeRouter:
    """Joins each requested vertex to an earlier one, along a spanning forest.

    In a component of n vertices, no edge ever carries more than 2 log2(n - 1) of the paths,
    whatever the order.

    Parameters
    ----------
    tree
        A kind of `spanning_forest`, or your own: a graph, with the same ids, whose edges are a
        spanning tree of each component of `graph`.

    Attributes
    ----------
    congestion
        The most paths on one edge so far.

    Examples
    --------
    >>> router = TreeRouter(Graph.from_edges([0, 1, 2], [1, 2, 3]), rng=0)
    >>> router.route(0), router.route(3), router.congestion
    ([], [3, 2, 1, 0], 1)
    >>> router.route(1), router.edge_congestion.tolist()
    ([1, 0], [2, 1, 1])
    """

    def __init__(
        self, graph: GraphLike, *, tree: str | GraphLike = "random", rng: Seed = None
    ) -> None:
        graph = as_finite_graph(graph)
        places, parents, _ = rooted_forest(graph, as_forest(graph, tree), Streams(rng).of("forest"))
        self._set_up(graph, places, parents)

    def _set_up(self, graph: Graph, places: Array, parents: Array) -> None:
        self.graph, self._places, self._parents, self.congestion = graph, places, parents, 0
        # Each request is labelled with itself, so the nearest label is the target.
        self._spine = committee_of(graph, places[:, None] + 1)
        self._loads, self._is_requested = np.zeros(graph.n, np.int32), np.zeros(graph.n, bool)
        self._requests = [np.zeros(0, np.int32)]

    def target(self, vertex: Any) -> Any:
        """The earlier request that `vertex` would be joined to, or None. Changes nothing."""
        target = self._target(self.graph.position(vertex))
        return None if target == NO_ANSWER else self.graph.ids.item(target)

    def route(self, vertex: Any) -> list[Any]:
        """Request `vertex`, and return the path from it to an earlier request.

        The path is empty for the first request in a component, and ``[vertex]`` for a repeat.
        """
        source = self.graph.position(vertex)
        target = self._target(source)
        if target != source:
            self._request(np.array([source], np.int32))
        if target == NO_ANSWER:
            return []
        up, down = [source], [target]
        while up[-1] != down[-1]:
            later = up if self._places[up[-1]] > self._places[down[-1]] else down
            later.append(self._parents.item(later[-1]))
        return self.graph.ids_at(np.array(up + down[-2::-1])).tolist()

    def run(self, order: Any) -> int:
        """Request each vertex in turn, without listing the paths. Returns the congestion."""
        order = self.graph.positions(order)
        order = order[first_turns(order, self.graph.n)]
        self._request(order[~self._is_requested[order]].astype(np.int32))
        return self.congestion

    @property
    def tree(self) -> Graph:
        """The forest that the paths follow, with the graph's ids and weights."""
        graph, edges = self.graph, np.flatnonzero(self._lower_ends() >= 0)
        return graph.with_edges(graph.tails[edges], graph.heads[edges], graph.weights[edges])

    @property
    def edge_congestion(self) -> Array:
        """The paths so far on each edge, in the order of ``graph.tails``; 0 outside the forest."""
        lower = self._lower_ends()
        return np.where(lower >= 0, self._loads[lower], 0)

    def _lower_ends(self) -> Array:
        """Each edge's end that is further from the root, or -1 outside the forest."""
        tails, heads = self.graph.tails, self.graph.heads
        is_up, is_down = self._parents[tails] == heads, self._parents[heads] == tails
        return np.select([is_up, is_down], [tails, heads], -1)

    def _target(self, position: int) -> int:
        return position if self._is_requested[position] else self._spine.predict(position)

    def _request(self, fresh: Array) -> None:
        for first in range(0, len(fresh), Spines.batch):
            batch = fresh[first : first + Spines.batch]
            targets = np.empty_like(batch)
            self._spine.run(batch, batch, targets)
            self._is_requested[batch] = True
            self._requests.append(batch)
            load = climb(self._parents, self._places, self._loads, batch, targets)
            self.congestion = max(self.congestion, load)

    def __getstate__(self) -> dict[str, Any]:
        forest = {"graph": self.graph, "places": self._places, "parents": self._parents}
        return {"version": _PICKLE_VERSION, "requests": np.concatenate(self._requests), **forest}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise InputError("This router was pickled by a later release. Upgrade cutbound.")
        self._set_up(state["graph"], state["places"], state["parents"])
        self._request(state["requests"])


class Routed(Engine):
    """Answers with the label at the far end of the router's path.

    A router without `target` cannot be asked without effect. A vertex is then routed when it is
    first predicted, and until it is revealed, it passes requests on to its own target.
    """

    def __init__(self, graph: Graph, router: Any, codes: Array) -> None:
        self.graph, self.router, self.codes = graph, router, codes
        self.pending: dict[int, int] = {}
        self.was_passed_on = False

    def predict(self, vertex: int) -> int:
        if not hasattr(self.router, "target"):
            return self._code_at(self._routed(vertex))
        target = self.router.target(self.graph.ids.item(vertex))
        return self._code_at(NO_ANSWER if target is None else self.graph.position(target))

    def reveal(self, vertex: int, code: int) -> int:
        answer = self._code_at(self._routed(vertex))
        del self.pending[vertex]
        return answer

    def bound(self, codes: Array) -> float | None:
        congestion = getattr(self.router, "congestion", None)
        if congestion is None or self.was_passed_on:
            return None
        unweighted = self.graph.with_edges(self.graph.tails, self.graph.heads, None)
        return congestion * consistent_cut(unweighted, codes)

    def _routed(self, vertex: int) -> int:
        if vertex not in self.pending:
            path = self.router.route(self.graph.ids.item(vertex))
            ends = [] if path is None or not len(path) else [path[-1], path[0]]
            others = [end for end in map(self.graph.position, ends) if end != vertex]
            self._code_at(target := others[0] if others else NO_ANSWER)
            self.pending[vertex] = target
        return self.pending[vertex]

    def _code_at(self, target: int) -> int:
        while target in self.pending:
            target, self.was_passed_on = self.pending[target], True
        if target != NO_ANSWER and self.codes[target] < 0:
            raise InputError(
                f"The router's path ends at {self.graph.ids.item(target)!r}, which is no earlier "
                "request of this predictor. Pass a fresh router."
            )
        return NO_ANSWER if target == NO_ANSWER else int(self.codes[target])
