"""What a `Graph` holds, and the views of its edges that solvers and learners take."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from .._kernels.graph.edges import both_ways, row_sums
from .._kernels.union_find import components
from .._typing import Array
from .blocks import Block, Blocks, rows_at, starts_of
from .edge_list import EdgeList
from .edges import Edges
from .saved.block_file import StoredBlocks
from .vertices import Vertices, frozen
from .weights import are_unit, unit_weights


class Adjacency(NamedTuple):
    """Each edge from both of its ends, as CSR arrays."""

    starts: Array
    neighbors: Array
    weights: Array


def adjacency_of(n: int, tails: Array, heads: Array, weights: Array) -> Adjacency:
    """Its rows are sorted if the edges are."""
    starts, neighbors, values = both_ways(tails, heads, weights, n, not are_unit(weights))
    return Adjacency(
        starts, neighbors, unit_weights(len(neighbors)) if are_unit(weights) else values
    )


@dataclass(frozen=True, repr=False, eq=False)
class Structure(Vertices):
    """The base of `Graph`, which explains the fields. It takes them over unchecked and uncopied."""

    n: int
    _source: Edges | StoredBlocks
    _ids: Array | None = None  # None while the ids are the positions
    columns: Mapping[str, Array] = field(default_factory=dict)
    file_base: int = 0
    was_directed: bool | None = False
    shape: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        if self._ids is not None:
            frozen(self._ids)
        columns = {name: frozen(column) for name, column in self.columns.items()}
        object.__setattr__(self, "columns", MappingProxyType(columns))

    def _notes(self) -> dict[str, Any]:
        """What the graph knows beside its edges and ids."""
        return {
            "columns": dict(self.columns),
            "file_base": self.file_base,
            "was_directed": self.was_directed,
            "shape": self.shape,
        }

    def to_edge_list(self) -> EdgeList:
        """Each edge once, with all that the graph knows."""
        arrays = self.tails, self.heads, self.weights
        return EdgeList(*arrays, self.n, self._ids, is_directed=False, **self._notes())

    @property
    def n_edges(self) -> int:
        return self._source.n_edges

    @property
    def total_weight(self) -> int | float:
        return self._source.total_weight

    @property
    def symmetrize(self) -> str:
        return self._source.symmetrize

    @cached_property
    def _edges(self) -> Edges:
        return self._source.edges() if isinstance(self._source, StoredBlocks) else self._source

    @cached_property
    def tails(self) -> Array:
        return frozen(self._edges.tails)

    @cached_property
    def heads(self) -> Array:
        return frozen(self._edges.heads)

    @cached_property
    def weights(self) -> Array:
        return frozen(self._edges.weights)

    @property
    def is_stored(self) -> bool:
        """Whether the edges have been left in a saved file."""
        return isinstance(self._source, StoredBlocks)

    @cached_property
    def blocks(self) -> Blocks:
        """The adjacency, for work that must not load a stored graph."""
        if isinstance(self._source, StoredBlocks):
            return self._source
        if self.weights.dtype.kind == "i" and not are_unit(self.weights):
            return Blocks(Block.of_whole_weights(self.n, self.tails, self.heads, self.weights))
        starts, neighbors, weights = self.adjacency
        is_weighted = not are_unit(weights)
        listed = weights if is_weighted else np.zeros(0, np.int64)
        degrees = np.diff(starts).astype(np.int32)
        return Blocks(Block(0, degrees, neighbors, np.full(self.n, is_weighted), listed))

    def edge_pieces(self) -> Iterator[tuple[Array, Array, Array]]:
        """`tails`, `heads` and `weights`, a stretch at a time if the graph is stored."""
        if self.is_stored:
            return map(Block.edges, self.blocks)
        return iter([(self.tails, self.heads, self.weights)])

    @cached_property
    def adjacency(self) -> Adjacency:
        """The neighbours of each vertex, in rising order. Built on first use."""
        return Adjacency(*map(frozen, adjacency_of(self.n, self.tails, self.heads, self.weights)))

    @property
    def degrees(self) -> Array:
        """The number of each vertex's neighbours."""
        return self.blocks.degrees.astype(np.int64)

    @cached_property
    def strengths(self) -> Array:
        """The total weight of each vertex's edges."""
        sums = [row_sums(starts_of(block.degrees), block.arc_weights()) for block in self.blocks]
        return frozen(np.concatenate(sums or [self.degrees]))

    def neighbors_of(self, positions: Array) -> Array:
        """The positions of their neighbours, end to end."""
        rising, places = np.unique(positions, return_inverse=True)
        parts = [block.neighbors_of(part) for block, part in self.blocks.holding(rising)]
        neighbors = np.concatenate(parts or [np.zeros(0, np.int32)])
        return rows_at(neighbors, self.blocks.degrees[rising], places)

    @cached_property
    def components(self) -> Array:
        """Each vertex's connected component, numbered from 0 by first vertex."""
        return frozen(components(self.edge_pieces(), self.n))

    @cached_property
    def n_components(self) -> int:
        """The number of connected components, isolated vertices among them."""
        return int(self.components.max(initial=-1)) + 1
