"""What `OnlinePredictor` asks of a method. Vertices are positions, and classes are codes."""

from abc import ABC, abstractmethod

import numpy as np

from .._typing import Array
from ..cuts.cut import cut_of
from ..cuts.energies.multiway import multiway_codes
from ..graph.container import Graph
from ..labels.labels import Labels

NO_ANSWER = -1


class Engine(ABC):
    """No vertex is revealed twice, nor predicted after that. New codes arrive in order."""

    # Ctrl-C falls between two calls of `run`, with this many vertices each.
    batch = 1

    @abstractmethod
    def predict(self, vertex: int) -> int: ...

    @abstractmethod
    def reveal(self, vertex: int, code: int) -> int:
        """Learn the vertex's class, and return what `predict` would have answered."""

    @abstractmethod
    def bound(self, codes: Array) -> float | None:
        """A bound on the mistakes so far. `codes` has -1 where nothing was revealed."""

    def run(self, order: Array, codes: Array, answers: Array) -> None:
        answers[:] = [
            self.reveal(*pair) for pair in zip(order.tolist(), codes.tolist(), strict=True)
        ]


def consistent_cut(graph: Graph, codes: Array) -> float:
    """The cut of some labeling that agrees with what was revealed.

    The mistakes so far are the same for all such labelings, so each one's bound holds.
    """
    vertices = np.flatnonzero(codes >= 0)
    if not len(vertices):
        return 0
    completed, _ = multiway_codes(graph, Labels.of(vertices, codes[vertices]), 1)
    return cut_of(graph, completed, completed).value
