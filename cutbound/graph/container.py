"""The one graph container."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from .._checks import one_of, whole_number
from .._disk import replacing
from .._kernels.graph.edges import both_ways, row_sums
from .._kernels.union_find import components
from .._typing import Array, GraphLike, PathLike
from ..errors import InputError, WrongType
from .attributes import Weight
from .blocks import Block, Blocks, rows_at, starts_of
from .edge_list import NO_COLUMNS, EdgeList
from .edges import READINGS, Edges, undirected
from .foreign import edge_list
from .ids import as_positions
from .saved.block_file import StoredBlocks, write_block_file
from .saved.edge_file import read_edge_file
from .saved.parts import HEADER, Header
from .values import as_column, shown
from .vertices import Vertices, frozen, unless_positions
from .weights import are_unit, unit_weights

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A saved graph with more edges leaves them in its file until a solver needs them.
_MOST_EDGES_READ_AT_ONCE = 1 << 22
_PICKLE_VERSION = 2  # which added columns and file_base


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


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Graph(Vertices):
    """An undirected, weighted, immutable graph.

    Loops and edges of weight 0 are dropped. Edges between the same two vertices add up, unless
    most pairs are listed both ways with the same weight: then each pair counts once.

    Parameters
    ----------
    data
        A square adjacency matrix, sparse or dense; a NetworkX, igraph or PyG graph; or a `Graph`.
    weight
        The name of the edge attribute that holds the weights, or False to count each edge as 1.
        By default it is the one with a usual name, such as "weight" or "capacity". If there is
        none, but the edges have other numbers, the call stops and asks.
    symmetrize
        "sum" or "max" combines the two directions in that way, mirrored or not.

    Attributes
    ----------
    n, n_edges
        The number of vertices, and of pairs of them that are joined.
    tails, heads, weights
        Each edge once, by the positions of its ends in `ids`: sorted, with ``tails < heads``.
        The weights are int64 or float64.
    columns
        A read-only mapping from names to per-vertex arrays, such as those of a node table.
    total_weight
        The sum of the weights.
    symmetrize
        The reading that was taken, "sum" or "max".
    file_base
        1 if the ids are positions from 0 although their file counted from 1, and otherwise 0.

    Examples
    --------
    >>> Graph([[0, 2], [2, 0]])
    Graph(2 vertices, 1 edges, total weight 2)
    """

    n: int
    n_edges: int
    total_weight: int | float
    symmetrize: str
    columns: Mapping[str, Array]
    file_base: int
    _ids: Array | None  # None while the ids are the positions

    def __init__(self, data: GraphLike, *, weight: Weight = None, symmetrize: str = "auto") -> None:
        if not isinstance(data, Graph) or weight is not None:
            data = Graph.of_edge_list(edge_list(data, weight=weight), symmetrize)
        vars(self).update(vars(data))

    @classmethod
    def from_edges(
        cls,
        sources: Any,
        targets: Any,
        weights: Any = None,
        *,
        n: int | None = None,
        ids: Any = None,
        symmetrize: str = "auto",
    ) -> Self:
        """Build a graph from the two ends of each edge, in linear time.

        Parameters
        ----------
        sources, targets
            With `n`, positions in ``0..n-1``; with `ids`, positions in that list. With neither,
            they are themselves ids, of any hashable type.
        weights
            One for each edge. The default is 1.
        n, ids
            The number of vertices, or their distinct ids. Either keeps those that have no edge.
        symmetrize
            As for `Graph`.

        Returns
        -------
        Graph

        Examples
        --------
        >>> Graph.from_edges(["b", "c"], ["a", "b"], [2.5, 1]).ids.tolist()
        ['a', 'b', 'c']
        """
        sources, targets = as_column(sources, "sources"), as_column(targets, "targets")
        if len(sources) != len(targets):
            raise InputError(f"There are {len(sources):,} sources but {len(targets):,} targets.")
        if ids is not None:
            ids = as_column(ids, "ids").copy()
            if len(set(ids.tolist())) != len(ids) or n not in (None, len(ids)):
                raise InputError("ids must name each of the vertices once.")
            n = len(ids)
        elif n is None:
            ids, sources, targets = as_positions(sources, targets)
            n = len(ids)
        if len(sources) and not (sources.dtype.kind in "iu" and targets.dtype.kind in "iu"):
            raise WrongType(
                "With n or ids, the ends of the edges must be integer positions, not "
                f"{sources.dtype} and {targets.dtype}. Leave both out to use the ends as ids."
            )
        graph = cls.__new__(cls)
        graph._build(whole_number("n", n), sources, targets, weights, ids, symmetrize)
        return graph

    @classmethod
    def of_edge_list(cls, edges: EdgeList, symmetrize: str = "auto") -> "Graph":
        """The undirected graph of some edges. It takes over their ids, uncopied."""
        graph = cls.__new__(cls)
        graph._build(edges.n, edges.sources, edges.targets, edges.weights, edges.ids, symmetrize)
        vars(graph).update(file_base=edges.file_base)
        return graph.with_columns(edges.columns) if edges.columns else graph

    def _build(
        self, n: int, sources: Array, targets: Array, weights: Any, ids: Array | None, reading: str
    ) -> None:
        one_of("symmetrize", reading, READINGS)
        ids = unless_positions(ids)
        self._adopt(n, undirected(n, sources, targets, weights, ids, reading), ids)

    def _adopt(self, n: int, edges: Edges | StoredBlocks, ids: Array | None) -> None:
        if isinstance(edges, StoredBlocks):
            vars(self).update(n_edges=edges.header.n_edges, blocks=edges)
        else:
            vars(self).update(n_edges=len(edges.tails), _edges=edges)
        vars(self).update(
            n=n,
            total_weight=edges.total_weight,
            symmetrize=edges.symmetrize,
            columns=NO_COLUMNS,
            file_base=0,
            _ids=None if ids is None else frozen(ids),
        )

    def with_columns(self, columns: Mapping[str, Any]) -> "Graph":
        """The same graph, with these columns beside, or in place of, those that it has.

        Parameters
        ----------
        columns
            Each has one value per vertex, in the order of `ids`; or it is a mapping or a pandas
            Series from id to value. A data frame of such columns will do for the whole.

        Returns
        -------
        Graph
            A new one, which shares the edges.

        Examples
        --------
        >>> Graph([[0, 1], [1, 0]]).with_columns({"age": [31, 45]}).columns["age"].tolist()
        [31, 45]
        """
        added = {name: self._column(name, values) for name, values in columns.items()}
        graph = Graph(self)
        vars(graph).update(columns=MappingProxyType({**self.columns, **added}))
        return graph

    def _column(self, name: str, values: Any) -> Array:
        is_plain = isinstance(values, Mapping)
        column = as_column(values.values() if is_plain else values, f"The column {name}")
        if len(column) != self.n:
            raise InputError(
                f"The column {name} has {len(column):,} values for {self.n:,} vertices."
            )
        if not hasattr(values, "keys"):
            return frozen(column.copy())
        positions = self.positions(as_column(values.keys(), "ids"))
        if len(np.unique(positions)) < self.n:
            raise InputError(f"The column {name} names a vertex twice.")
        return frozen(column[np.argsort(positions)])

    def save(self, path: PathLike) -> None:
        """Write the edges and ids for `load`, whole or not at all. The usual ending is ``.cbg``."""
        if self.columns:
            warnings.warn(
                f"{path} holds the edges and ids, but not the columns. Keep the node table, and "
                "pass it as nodes= when you read the graph.",
                stacklevel=2,
            )
        with replacing(Path(path)) as draft:
            write_block_file(draft, self.blocks, self._ids, self.symmetrize, self.total_weight)

    @classmethod
    def load(cls, path: PathLike, *, mmap: bool = False) -> Self:
        """Check and open a saved graph.

        Parameters
        ----------
        path
            A file that `save` or `convert` wrote.
        mmap
            Leave the edges in the file until something needs them in memory. Over four million
            are left there anyway.

        Returns
        -------
        Graph

        Examples
        --------
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Graph([[0, 2], [2, 0]]).save(f"{folder}/graph.cbg")
        ...     Graph.load(f"{folder}/graph.cbg")
        Graph(2 vertices, 1 edges, total weight 2)
        """
        graph = cls.__new__(cls)
        with Path(path).open("rb") as file:
            header = Header.of(file.read(HEADER.size))
            if header.version == 1:
                graph._adopt(header.n, *read_edge_file(file, header, mmap))
                return graph
            blocks = StoredBlocks(file)
        is_left = mmap or header.n_edges > _MOST_EDGES_READ_AT_ONCE
        graph._adopt(header.n, blocks if is_left else blocks.edges(), blocks.ids())
        return graph

    @cached_property
    def _edges(self) -> Edges:
        """Only a stored graph begins without them."""
        assert isinstance(self.blocks, StoredBlocks)
        return self.blocks.edges()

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
        return isinstance(vars(self).get("blocks"), StoredBlocks)

    @cached_property
    def blocks(self) -> Blocks:
        """The adjacency, for work that must not load a stored graph."""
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

    def with_edges(self, tails: Array, heads: Array, weights: Array | None) -> "Graph":
        """A graph on the same vertices, with edges between these positions. Repeats add up."""
        graph = Graph.from_edges(tails, heads, weights, n=self.n, symmetrize="sum")
        vars(graph).update(_ids=self._ids, columns=self.columns, file_base=self.file_base)
        return graph

    def to_scipy(self) -> "csr_array[Any]":
        """The symmetric adjacency matrix, as a new sparse array in the order of `ids`.

        Examples
        --------
        >>> Graph.from_edges(["a"], ["b"], [3]).to_scipy().toarray().tolist()
        [[0, 3], [3, 0]]
        """
        from scipy.sparse import csr_array

        starts, neighbors, weights = self.adjacency
        return csr_array((weights, neighbors, starts), shape=(self.n, self.n), copy=True)

    def __repr__(self) -> str:
        return (
            f"Graph({self.n:,} vertices, {self.n_edges:,} edges, "
            f"total weight {self.total_weight:,})"
        )

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": _PICKLE_VERSION,
            "n": self.n,
            "tails": self.tails,
            "heads": self.heads,
            "weights": None if are_unit(self.weights) else self.weights,
            "ids": self._ids,
            "symmetrize": self.symmetrize,
            "columns": dict(self.columns),
            "file_base": self.file_base,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise InputError("This graph was pickled by a later release. Upgrade cutbound.")
        self._build(
            *(state[key] for key in ("n", "tails", "heads", "weights", "ids", "symmetrize"))
        )
        columns = self.with_columns(state.get("columns", {})).columns
        vars(self).update(columns=columns, file_base=state.get("file_base", 0))


def as_graph(data: GraphLike) -> Graph:
    """The graph in an argument. Whoever wants a directed one made undirected says so."""
    if isinstance(data, Graph):
        return data
    try:
        edges = edge_list(data)
    except ValueError as error:
        if "weight=" in str(error):
            raise InputError(f"{error} It is an option of cutbound.Graph.") from None
        raise
    graph = Graph.of_edge_list(edges)
    if edges.is_directed and graph.n_edges and _has_one_way_arcs(edges, graph):
        warnings.warn(
            "The graph is directed, and its arcs are read as undirected edges. To say that you "
            "mean this, pass cutbound.Graph(graph).",
            stacklevel=3,
        )
    return graph


def _has_one_way_arcs(edges: EdgeList, graph: Graph) -> bool:
    n_arcs = int(np.count_nonzero(edges.sources != edges.targets))
    return graph.symmetrize == "sum" or n_arcs < 2 * graph.n_edges


def as_finite_graph(data: GraphLike) -> Graph:
    graph = as_graph(data)
    if graph.total_weight == np.inf:
        raise InputError(
            f"Edge {edge_name(graph, np.argmax(graph.weights))} has an infinite weight, which "
            "only the cut solvers take. Give it a finite one."
        )
    return graph


def edge_name(graph: Graph, edge: Any) -> str:
    return f"{shown(graph.ids, graph.tails[edge])}-{shown(graph.ids, graph.heads[edge])}"
