"""A tree that holds a minimum cut for every pair of vertices.

Gusfield's method (1990) cuts each vertex from its parent in turn. Here the strongest vertices go
first. Most are then cheapest to cut off alone, and a flow that fills their edges proves it. That
flow may end at any vertex known to be tied to the parent at least as strongly, so it stays local.
"""

import heapq
import math
from fractions import Fraction

import numpy as np

from ..._kernels.cuts.isolation import Isolator
from ..._kernels.cuts.network import ResidualNetwork
from ..._kernels.cuts.rounding import loses_nothing, suitable_units
from ..._kernels.cuts.terms import strengths_of
from ..._progress import advance, reporting, stage
from ..._threads import Team, thread_count
from ..._typing import Array, GraphLike
from ...graph.container import Graph
from ...graph.edges import Pairs
from ...graph.structure import adjacency_of
from ...graph.weights import exact
from ..arguments import undirected_graph
from ..minor import Minor
from .pipeline import minimum_cut
from .solver import FREE, SINK, SOURCE

# A local flow gives way to the general solver after looking at each edge this many times.
_LOCAL_PASSES = 6
# How many turns ahead to look for further cuts that need it, so that every thread has one.
_LOOKAHEAD = 16


def gomory_hu_tree(
    graph: GraphLike, *, n_jobs: int | None = None, progress: bool | None = None
) -> Graph:
    """A tree on the same vertices, with the same minimum cut between every two of them.

    The lightest edge on the tree's path between two vertices weighs what their minimum cut does,
    and removing it splits the tree into the two sides of such a cut.

    Parameters
    ----------
    graph
        An undirected graph. If it is not connected, the result has a tree for each component.
    n_jobs
        The threads to use; by default, every core. The tree is the same for any number.
    progress
        Whether to show a bar during long work. By default, only on a terminal.

    Returns
    -------
    Graph

    Examples
    --------
    >>> tree = gomory_hu_tree([[0, 3, 1], [3, 0, 2], [1, 2, 0]])
    >>> tree.to_scipy().toarray().tolist()
    [[0, 4, 0], [4, 0, 3], [0, 3, 0]]
    """
    graph, n_threads = undirected_graph(graph), thread_count(n_jobs)
    if not graph.n_edges:
        return graph
    minor, images = Minor.of(graph)
    with reporting("Cutting", progress), Team(n_threads, 10 * graph.n_edges) as team:
        parents, values = _Gusfield(minor, team).tree()
    if minor.n == graph.n:
        return graph.with_edges(np.arange(graph.n), parents, values)
    # Each group that infinite edges hold together is a star around its first vertex.
    first = np.unique(images, return_index=True)[1]
    tails, heads = np.append(first, np.arange(graph.n)), np.append(first[parents], first[images])
    return graph.with_edges(tails, heads, np.append(values, np.full(graph.n, math.inf)))


class _Gusfield:
    def __init__(self, graph: Minor, team: Team) -> None:
        n, tails, heads, weights = self.graph = graph
        self.team, self.adjacency = team, adjacency_of(*graph)
        self.edges, units = Pairs(tails, heads, weights, weights), None
        if weights.dtype.kind == "f":
            units, _, _ = suitable_units(n, self.edges, None, None)
        network = ResidualNetwork(n, self.edges, None, units)
        network.load()
        self.unit = 1 if units is None else Fraction(2) ** units.exponent
        # If weights are rounded down, a vertex's own must be rounded up for its flow to be a proof.
        self.margin = int(units is not None and not loses_nothing(network))
        whole = weights if units is None else units.whole(weights)
        self.floors = strengths_of(n, tails, heads, whole)
        self.strengths = self.floors + self.margin * np.diff(self.adjacency.starts)
        # No cut lighter than the vertex in turn splits a group. `ties` waits to merge more.
        self.groups, self.members = np.arange(n, dtype=np.int32), [[v] for v in range(n)]
        self.ties: list[tuple[int, int, int]] = []
        self.isolator = Isolator(network, self.groups)
        self.order = np.argsort(-self.strengths, kind="stable").tolist()
        self.parents = np.full(n, self.order[0])
        self.ahead: dict[int, tuple[int, list[int]]] = {}

    def tree(self) -> tuple[Array, Array]:
        """Each vertex's parent, and the cut between them. The root is its own parent."""
        parents, values = self.parents, np.zeros(self.graph.n, self.graph.weights.dtype)
        stage("Cutting", self.graph.n - 1)
        for turn, v in enumerate(self.order[1:], 1):
            self._merge_ties(self.strengths.item(v))
            parent = parents.item(v)
            side = self._side(turn, v, parent)
            values[v], units = self._weight(side)
            heapq.heappush(self.ties, (-units, v, parent))
            if len(side) > 1:
                above = parents.item(parent)
                moving = np.array(side)
                parents[moving[(parents[moving] == parent) & (moving != v)]] = v
                if above != parent and above in side:
                    parents[v], parents[parent] = above, v
                    values[v], values[parent] = values[parent], values[v]
            advance()
        return parents, values

    def _merge_ties(self, least: int) -> None:
        while self.ties and -self.ties[0][0] >= least:
            _, v, parent = heapq.heappop(self.ties)
            small, large = self.groups.item(v), self.groups.item(parent)
            if len(self.members[small]) > len(self.members[large]):
                small, large = large, small
            # Most groups are single vertices, for which a list as an index would be slow.
            for member in self.members[small]:
                self.groups[member] = large
            self.members[large] += self.members[small]
            self.members[small] = []

    def _side(self, turn: int, v: int, parent: int) -> list[int]:
        """The smallest side that holds v, of a minimum cut from its parent."""
        known_for, side = self.ahead.pop(v, (None, None))
        if known_for == parent and side is not None:
            return side
        if (side := self._local_side(v)) is not None:
            return side
        hard = [v]
        for later in self.order[turn + 1 : turn + _LOOKAHEAD * self.team.size]:
            if len(hard) == self.team.size:
                break
            if later not in self.ahead:
                if (side := self._local_side(later)) is None:
                    hard.append(later)
                else:
                    self.ahead[later] = self.parents.item(later), side
        for other, side in zip(hard, self.team.run(self._general_side, hard), strict=True):
            self.ahead[other] = self.parents.item(other), side
        return self.ahead.pop(v)[1]

    def _local_side(self, v: int) -> list[int] | None:
        group = self.groups.item(self.parents.item(v))
        side = self.isolator.isolate(v, group, self.margin, _LOCAL_PASSES * len(self.graph.tails))
        return None if side is None or (self.margin and len(side) > 1) else side

    def _general_side(self, v: int) -> list[int]:
        terminals = np.full(self.graph.n, FREE, np.int8)
        terminals[self.groups == self.groups[self.parents[v]]], terminals[v] = SINK, SOURCE
        sides = minimum_cut(self.edges, terminals=terminals)
        return np.flatnonzero(sides == SOURCE).tolist()

    def _weight(self, side: list[int]) -> tuple[int | float, int]:
        """What leaves one side, and a lower bound on that in whole units."""
        starts, neighbors, weights = self.adjacency
        if len(side) == 1:
            units = self.floors.item(v := side[0])
            if weights.dtype.kind != "f":
                return units, units
            return math.fsum(weights[starts[v] : starts[v + 1]].tolist()), units
        vertices = np.array(side)
        ends = starts[vertices + 1]
        degrees = ends - starts[vertices]
        arcs = np.repeat(ends - np.cumsum(degrees), degrees) + np.arange(degrees.sum())
        is_inside = np.zeros(self.graph.n, bool)
        is_inside[vertices] = True
        total = exact(weights[arcs[~is_inside[neighbors[arcs]]]])
        return total if isinstance(total, int) else float(total), total // self.unit
