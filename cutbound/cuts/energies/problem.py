"""An energy with many labels, in the form that its solvers share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..._kernels.cuts.label_costs import chosen_costs, least_costs
from ..._kernels.graph.edges import crossing
from ..._typing import Array
from ...graph.structure import Adjacency, adjacency_of
from ..minor import Minor

# No solver keeps more than this for the pairs of a label and an edge or a vertex.
MOST_BYTES = 2**31


@dataclass(frozen=True)
class Energy:
    """A cost for each vertex and label, and for each edge its weight times a pair cost.

    The edges are sorted by their tails, which are below their heads. `costs` is an array, or a
    sparse array where that would be too large. `table` has the pair costs, or is None for Potts.
    """

    graph: Minor
    costs: Any
    table: Array | None = None

    @cached_property
    def pair_costs(self) -> Array:
        """The table as floats. For Potts it is a view, with memory for only two rows."""
        if self.table is not None:
            return self.table.astype(np.float64, copy=False)
        k = self.costs.shape[1]
        row = np.ones(2 * k - 1)
        row[k - 1] = 0
        return np.lib.stride_tricks.sliding_window_view(row, k)[::-1]

    @cached_property
    def edges_at(self) -> Adjacency:
        """The edges at each vertex, with their numbers in place of their weights."""
        n, tails, heads, _ = self.graph
        return adjacency_of(n, tails, heads, np.arange(len(tails), dtype=np.int64))

    @cached_property
    def weights(self) -> Array:
        """The edges' weights as finite floats, so that times a pair cost of 0 they are 0."""
        return np.minimum(self.graph.weights, np.finfo(np.float64).max, dtype=np.float64)

    @cached_property
    def least(self) -> Array:
        """The least cost of each vertex."""
        if isinstance(self.costs, np.ndarray):
            return least_costs(self.costs)
        return np.ravel(self.costs.min(axis=1).toarray())

    @cached_property
    def swing(self) -> float:
        """The most by which one vertex's label can change what its edges cost."""
        strongest = self.graph._replace(weights=self.weights).strengths().max()
        return float(strongest) * (self.farthest - min(self.nearest, 0))

    @cached_property
    def nearest(self) -> float:
        """The least pair cost between two different labels."""
        if self.table is None:
            return 1.0
        return float(self.table[~np.eye(len(self.table), dtype=bool)].min())

    @cached_property
    def farthest(self) -> float:
        """The largest pair cost."""
        return 1.0 if self.table is None else float(self.table.max())

    @cached_property
    def is_metric(self) -> bool:
        """Whether no detour through a third label costs less than going straight."""
        if self.farthest <= 2 * self.nearest:
            return True
        return all((self.pair_costs <= row[:, None] + row).all() for row in self.pair_costs)

    def columns(self, labels: range) -> Array:
        """The costs of some consecutive labels."""
        block = self.costs[:, labels.start : labels.stop]
        return np.ascontiguousarray(block if isinstance(block, np.ndarray) else block.toarray())

    def paid(self, labels: Array) -> Array:
        """What each vertex pays for its label."""
        if isinstance(self.costs, np.ndarray):
            return chosen_costs(self.costs, labels)
        return np.ravel(self.costs[np.arange(len(labels)), labels])

    def surplus(self, labels: Array) -> float:
        """The energy above the least costs, up to rounding, if equal labels have no pair cost."""
        _, tails, heads, _ = self.graph
        cut = crossing(tails, heads, labels)
        on_edges = self.weights[cut] @ self.pair_costs[labels[tails[cut]], labels[heads[cut]]]
        return float(on_edges + (self.paid(labels) - self.least).sum(dtype=np.float64))
