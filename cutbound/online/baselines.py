"""The predictors that the routing paper compares with. They serve small graphs only."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from .._processes import BRIEF_ROWS, killably
from .._typing import Array
from ..errors import InputError
from ..graph.container import Graph
from ..graph.values import first_turns
from .engine import NO_ANSWER, Engine, consistent_cut

_MOST_VERTICES, _MOST_DENSE_VERTICES, _MOST_EDGES = 20_000, 4000, 80_000
_WIDEST_WEIGHTS = 1e9
_MOST_VOTERS = 1_000_000
_USE_THE_COMMITTEE: dict[str, Any] = {"option": "method", "candidates": [("committee", "")]}


def has_narrow_weights(graph: Graph) -> bool:
    """Whether rounding leaves the Laplacian's solutions accurate."""
    return not graph.n_edges or graph.weights.min() >= graph.weights.max() / _WIDEST_WEIGHTS


def grounded_laplacian(graph: Graph) -> tuple[Any, float]:
    """The Laplacian, made regular, and its unit of weight. Resistances are in the inverse unit."""
    from scipy.sparse import diags_array

    unit = float(graph.weights.max(initial=0)) or 1.0
    adjacency = graph.to_scipy().astype(np.float64)
    adjacency.data /= unit
    degrees = adjacency.sum(axis=1)
    # One edge to the ground changes no difference of potentials within a component.
    degrees[first_turns(graph.components, graph.n_components)] += 1
    return (diags_array(degrees) - adjacency).tocsc(), unit


def _factors(laplacian: Any) -> tuple[Any, Array, Array]:
    """L and the diagonal D of the matrix as L D L', and each vertex's row there."""
    from scipy.sparse.linalg import splu

    factors = splu(laplacian, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    lower = factors.L
    lower.sort_indices()
    return lower, factors.U.diagonal(), factors.perm_c.copy()


class Potentials:
    """Solves the grounded Laplacian's system for a unit current."""

    def __init__(self, graph: Graph) -> None:
        from scipy.sparse.linalg import splu

        if graph.n > (_MOST_VERTICES if graph.n_edges <= _MOST_EDGES else _MOST_DENSE_VERTICES):
            raise InputError(
                f"This method factors the Laplacian. It takes {_MOST_DENSE_VERTICES:,} vertices, "
                f"or {_MOST_VERTICES:,} with at most {_MOST_EDGES:,} edges, not {graph.n:,} with "
                f"{graph.n_edges:,}.",
                **_USE_THE_COMMITTEE,
            )
        if not has_narrow_weights(graph):
            raise InputError(
                f"This method needs weights within a factor of {_WIDEST_WEIGHTS:g} of each other.",
                **_USE_THE_COMMITTEE,
            )
        laplacian, self.unit = grounded_laplacian(graph)
        factor = partial(_factors, laplacian)
        lower, self.pivots, self.rows = killably(factor, is_brief=graph.n <= BRIEF_ROWS)
        # SuperLU's solver cannot be pickled, but making one of a triangle takes a single pass.
        self.lower: Any = splu(lower, "NATURAL", 0, relax=1, panel_size=1)

    def of(self, source: int, sink: int | None = None) -> Array:
        currents = np.zeros(len(self.rows))
        currents[self.rows[source]] = 1
        if sink is not None:
            currents[self.rows[sink]] = -1
        return self.lower.solve(self.lower.solve(currents) / self.pivots, "T")[self.rows]


class Projection(Engine):
    """The graph perceptron (Herbster, Pontil and Wainer, 2005), or POUNCE (Herbster, 2008).

    Scores are relative to an anchor: the component's first query, or under POUNCE the mistake
    nearest in resistance. A mistake at resistance r costs at least 1 / (4 r) of the cut weight.
    """

    def __init__(self, graph: Graph, moves_anchor: bool) -> None:
        self.graph, self.moves_anchor, self.potentials = graph, moves_anchor, Potentials(graph)
        self.functions: list[Array] = []  # one per class
        self.anchors, self.anchor_codes = np.full(graph.n, -1), np.full(graph.n, -1)
        # The resistance to the anchor, less a term that depends on the vertex alone.
        self.distances = np.full(graph.n, np.inf)
        self.resistances: list[float] = []

    def _scores(self, vertex: int) -> Array:
        anchor = self.anchors[vertex]
        scores = np.array([function[vertex] - function[anchor] for function in self.functions])
        scores[self.anchor_codes[vertex]] += 1
        return scores

    def predict(self, vertex: int) -> int:
        return NO_ANSWER if self.anchors[vertex] < 0 else int(self._scores(vertex).argmax())

    def reveal(self, vertex: int, code: int) -> int:
        answer = self.predict(vertex)
        if code == len(self.functions):
            self.functions.append(np.zeros(self.graph.n))
        if answer not in (code, NO_ANSWER):
            anchor, scores = self.anchors[vertex], self._scores(vertex)
            potentials = self.potentials.of(vertex, anchor)
            resistance = potentials[vertex] - potentials[anchor]
            step = (1 - scores[code] + scores[answer]) / (2 * resistance) * potentials
            self.functions[code] += step
            self.functions[answer] -= step
            self.resistances.append(resistance)
        if answer == NO_ANSWER or (answer != code and self.moves_anchor):
            column = self.potentials.of(vertex)
            distances = column[vertex] - 2 * column
            is_nearer = distances < self.distances
            is_nearer &= self.graph.components == self.graph.components[vertex]
            self.distances[is_nearer] = distances[is_nearer]
            self.anchors[is_nearer], self.anchor_codes[is_nearer] = vertex, code
        return answer

    def bound(self, codes: Array) -> float:
        """The least, over all radii, of the mistakes beyond the radius plus 4 x cut x radius."""
        cut = consistent_cut(self.graph, codes) / self.potentials.unit * (1 + 1e-6)
        radii = np.sort(self.resistances or [0.0])[::-1]
        return float((np.arange(len(radii)) + 4 * cut * radii).min())


class NeighborVote(Engine):
    """The heaviest class among the neighbours that were mistakes (Pelckmans and Suykens).

    With no such neighbour, or a tie, it takes the commonest class so far.
    """

    def __init__(self, graph: Graph) -> None:
        if graph.n > _MOST_VOTERS:
            raise InputError(
                f"This method takes {_MOST_VOTERS:,} vertices, not {graph.n:,}.",
                **_USE_THE_COMMITTEE,
            )
        self.graph, self.votes = graph, np.full(graph.n, -1)
        self.is_started = np.zeros(graph.n_components, bool)
        self.counts: Counter[int] = Counter()
        self.commonest = 0

    def predict(self, vertex: int) -> int:
        if not self.is_started[self.graph.components[vertex]]:
            return NO_ANSWER
        starts, neighbors, weights = self.graph.adjacency
        arcs = slice(starts[vertex], starts[vertex + 1])
        pulls = np.bincount(self.votes[neighbors[arcs]] + 1, weights[arcs])[1:]
        leaders = np.flatnonzero(pulls == pulls.max(initial=0)).tolist()
        return max(leaders, key=self.counts.__getitem__, default=self.commonest)

    def reveal(self, vertex: int, code: int) -> int:
        answer = self.predict(vertex)
        if answer != code:
            self.votes[vertex] = code
        self.is_started[self.graph.components[vertex]] = True
        self.counts[code] += 1
        self.commonest = max(self.commonest, code, key=self.counts.__getitem__)
        return answer

    def bound(self, codes: Array) -> None:
        """None, as the method's guarantee is on the edges among its mistakes."""
