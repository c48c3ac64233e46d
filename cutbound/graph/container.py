"""The one graph container: how it is built, saved and pickled."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

import cutbound

from .._checks import one_of, whole_number
from .._disk import replacing
from .._typing import Array, GraphLike, PathLike
from ..errors import InputError, InputWarning, WrongType
from .attributes import Weight
from .edge_list import EdgeList, without
from .edges import READINGS, Edges, undirected
from .foreign import edge_list
from .ids import as_positions, padding_among
from .saved.block_file import StoredBlocks, write_block_file
from .saved.edge_file import read_edge_file
from .saved.parts import HEADER, Header
from .structure import Structure
from .values import as_cells, as_column, shown
from .vertices import unless_positions
from .weights import are_unit

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A saved graph with more edges leaves them in its file until a solver needs them.
_MOST_EDGES_READ_AT_ONCE = 1 << 22
_PICKLE_VERSION = 3


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Graph(Structure):
    """An undirected, weighted, immutable graph.

    Loops and edges of weight 0 are dropped. Edges between the same two vertices add up, unless
    most pairs are listed both ways with the same weight: then each pair counts once.

    Parameters
    ----------
    data
        A square adjacency matrix, sparse or dense; a NetworkX, igraph or PyG graph; an
        `EdgeList`; or a `Graph`.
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
    was_directed
        True if the input was directed, and some arc had no equal arc back. Such a graph gives no
        directed answer. It is None if the input did not say, and False if it was undirected or
        you chose `symmetrize`.
    shape
        The shape of a graph from `grid_graph`, and otherwise None.

    Examples
    --------
    >>> Graph([[0, 2], [2, 0]])
    Graph(2 vertices, 1 edges, total weight 2)
    """

    def __init__(self, data: GraphLike, *, weight: Weight = None, symmetrize: str = "auto") -> None:
        if isinstance(data, Structure) and weight is None:
            super().__init__(data.n, data._source, data._ids, **data._notes())
            return
        one_of("symmetrize", symmetrize, READINGS)
        listed = edge_list(data, weight=weight)
        n, ids = listed.n, unless_positions(listed.ids)
        edges = undirected(n, listed.sources, listed.targets, listed.weights, ids, symmetrize)
        directed = listed.was_directed if listed.is_directed is False else listed.is_directed
        if symmetrize != "auto" or edges.is_mirrored or not edges.n_edges:
            directed = False
        super().__init__(n, edges, ids, listed.columns, listed.file_base, directed, listed.shape)

    @classmethod
    def from_edges(
        cls,
        sources: Any,
        targets: Any,
        weights: Any = None,
        *,
        n: int | None = None,
        ids: Any = None,
        missing: Any = None,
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
        missing
            An id that stands for no vertex, as -1 does in a padded list of neighbours. Its edges
            are left out. If the only negative id is one such as -1 or -999 the call asks, and
            ``missing=()`` keeps that id.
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
            if (absent := padding_among(ids, missing)) is not None:
                listed = EdgeList(sources, targets, weights, len(ids), ids, is_directed=False)
                return cls(without(listed, absent), symmetrize=symmetrize)
            n = len(ids)
        if len(sources) and not (sources.dtype.kind in "iu" and targets.dtype.kind in "iu"):
            raise WrongType(
                "With n or ids, the ends of the edges must be integer positions, not "
                f"{sources.dtype} and {targets.dtype}. Leave both out to use the ends as ids."
            )
        edges = EdgeList(sources, targets, weights, whole_number("n", n), ids, is_directed=False)
        return cls(edges, symmetrize=symmetrize)

    @staticmethod
    def from_table(table: Any, **options: Any) -> "Graph":
        """Build a graph with no edges, whose vertices are the rows of a table.

        Parameters
        ----------
        table, options
            A path or a data frame, and how to read it, as for `read_table`.

        Returns
        -------
        Graph
            Its `columns` are the table's. Its ids come from a column such as ``id``, or from a
            data frame's index, and else count the rows from 0.

        Examples
        --------
        >>> Graph.from_table({"id": ["a", "b"], "text": ["Win a prize", "See you"]}).ids.tolist()
        ['a', 'b']
        """
        return cutbound.read_table(table, **options)

    def with_columns(self, columns: Mapping[str, Any]) -> "Graph":
        """The same graph, with these columns beside, or in place of, those that it has.

        Parameters
        ----------
        columns
            Each has one value or one vector per vertex, in the order of `ids`; or it is a mapping
            or a pandas Series from id to value. A data frame of such columns will do for the whole.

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
        notes: dict[str, Any] = self._notes() | {"columns": {**self.columns, **added}}
        return Graph(Structure(self.n, self._source, self._ids, **notes))

    def _column(self, name: str, values: Any) -> Array:
        is_plain = isinstance(values, Mapping)
        column = as_cells(values.values() if is_plain else values, f"The column {name}")
        if len(column) != self.n:
            raise InputError(
                f"The column {name} has {len(column):,} values for {self.n:,} vertices."
            )
        if not hasattr(values, "keys"):
            return column.copy()
        positions = self.positions(as_column(values.keys(), "ids"))
        if len(np.unique(positions)) < self.n:
            raise InputError(f"The column {name} names a vertex twice.")
        return column[np.argsort(positions)]

    def save(self, path: PathLike) -> None:
        """Write the graph for `load`, whole or not at all. The usual ending is ``.cbg``."""
        with replacing(Path(path)) as draft:
            write_block_file(
                draft, self.blocks, self._ids, self.symmetrize, self.total_weight, self._notes()
            )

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
        with Path(path).open("rb") as file:
            header = Header.of(file.read(HEADER.size))
            if header.version == 1:
                return cls(_restored(header.n, *read_edge_file(file, header, mmap), {}))
            blocks = StoredBlocks(file)
        is_left = mmap or header.n_edges > _MOST_EDGES_READ_AT_ONCE
        return cls(_restored(header.n, blocks if is_left else blocks.edges(), *blocks.vertices()))

    def with_edges(self, tails: Array, heads: Array, weights: Array | None) -> "Graph":
        """A graph on the same vertices, with edges between these positions. Repeats add up."""
        graph = Graph.from_edges(tails, heads, weights, n=self.n, symmetrize="sum")
        return Graph(Structure(self.n, graph._source, self._ids, **self._notes()))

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
            **self._notes(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise InputError("This graph was pickled by a later release. Upgrade cutbound.")
        n, ids = state["n"], state["ids"]
        arrays = state["tails"], state["heads"], state["weights"]
        edges = undirected(n, *arrays, ids, state["symmetrize"])
        Graph.__init__(self, _restored(n, edges, unless_positions(ids), state))


def _restored(
    n: int, edges: Edges | StoredBlocks, ids: Array | None, stored: Mapping[str, Any]
) -> Structure:
    """A saved or pickled graph, with a default for each note that its version did not store."""
    defaults = {"columns": {}, "file_base": 0, "was_directed": None, "shape": None}
    return Structure(n, edges, ids, **{key: stored.get(key, defaults[key]) for key in defaults})


def as_graph(data: GraphLike) -> Graph:
    """The graph in an argument. Whoever wants a directed one made undirected says so."""
    if isinstance(data, Graph):
        return data
    try:
        graph = Graph(data)
    except InputError as error:
        if error.option == "weight":
            error.fault += " Choose with cutbound.Graph, and use the graph that it returns."
        raise
    if graph.was_directed:
        note = (
            "The graph is directed, and its arcs are read as undirected edges. To say that you "
            "mean this, pass cutbound.Graph(graph)."
        )
        warnings.warn(InputWarning(note), stacklevel=3)
    return graph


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
