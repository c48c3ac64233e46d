"""Graphs and matrices as other packages hold them. None of those packages is imported here."""

import sys
from typing import Any, NamedTuple

import numpy as np

from .._typing import Array
from .values import as_column


class EdgeList(NamedTuple):
    """The arguments of `Graph.from_edges`, with the ends as positions."""

    sources: Any
    targets: Any
    weights: Any
    n: int | None
    ids: Any


def foreign_edges(data: Any) -> EdgeList | None:
    """The edges of a NetworkX, igraph or PyG graph or of a labelled matrix, or else None."""
    if _is_instance(data, "networkx", "Graph"):
        return _networkx_edges(data)
    if _is_instance(data, "igraph", "Graph"):
        return _igraph_edges(data)
    if _is_instance(data, "pandas", "DataFrame"):
        return _frame_edges(data)
    return _pyg_edges(data) if hasattr(data, "edge_index") else None


def _is_instance(data: Any, package: str, name: str) -> bool:
    # Whoever holds such an object has imported its package.
    return isinstance(data, getattr(sys.modules.get(package), name, ()))


def _networkx_edges(graph: Any) -> EdgeList:
    position = {node: place for place, node in enumerate(graph)}
    sources, targets, weights = [], [], []
    for source, target, weight in graph.edges(data="weight", default=1):
        sources.append(position[source])
        targets.append(position[target])
        weights.append(weight)
    return EdgeList(sources, targets, _unless_unit(weights), len(position), list(position))


def _igraph_edges(graph: Any) -> EdgeList:
    sources, targets = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2).T
    weights = graph.es["weight"] if "weight" in graph.es.attributes() else []
    # igraph holds None where an attribute was never set.
    weights = [1 if weight is None else weight for weight in weights]
    ids = graph.vs["name"] if "name" in graph.vs.attributes() else None
    if ids is not None and (None in ids or len(set(ids)) < len(ids)):
        raise ValueError(
            'Each igraph vertex needs a "name" of its own. Delete the attribute to use positions.'
        )
    return EdgeList(sources, targets, _unless_unit(weights), graph.vcount(), ids)


def _unless_unit(weights: list[Any]) -> list[Any] | None:
    """Unit weights take no memory if they are left out."""
    return None if all(type(weight) is int and weight == 1 for weight in weights) else weights


def _frame_edges(frame: Any) -> EdgeList | None:
    """A frame whose rows and columns name the same vertices. Any other is a plain matrix."""
    if frame.shape[0] != frame.shape[1] or set(frame.index) != set(frame.columns):
        return None
    matrix = frame[frame.index].to_numpy()
    rows, columns = np.nonzero(matrix != 0)
    return EdgeList(rows, columns, matrix[rows, columns], len(frame), frame.index)


def _pyg_edges(data: Any) -> EdgeList:
    shape = tuple(np.shape(data.edge_index))
    if len(shape) != 2 or shape[0] != 2:
        raise ValueError(f"edge_index must have two rows, but its shape is {shape}.")
    sources, targets = (as_column(row, "edge_index") for row in data.edge_index)
    n = getattr(data, "num_nodes", None)
    if n is None:
        n = int(max(sources.max(), targets.max())) + 1 if len(sources) else 0
    return EdgeList(sources, targets, getattr(data, "edge_weight", None), n, None)


def checked_coo(matrix: Any) -> Any:
    """A two-dimensional SciPy sparse matrix in COO form, which may share its memory.

    SciPy converts without bounds checks, and its own check both misses faults and edits the
    matrix. So the parts are checked here, and only a twin made from them is converted.
    """
    try:
        _require(matrix.ndim == 2, "it must have two dimensions")
        return _TWINS.get(matrix.format, lambda same: same)(matrix).tocoo(copy=False)
    except (ValueError, TypeError, OverflowError, IndexError) as error:
        raise ValueError(
            f"The {matrix.format.upper()} matrix is corrupt: {str(error).rstrip('.')}."
        ) from None


def _compressed_twin(matrix: Any) -> Any:
    starts, values = matrix.indptr, _native(matrix.data)
    _require(values.ndim == (3 if matrix.format == "bsr" else 1), "data has the wrong shape")
    block = values.shape[1:] or (1, 1)
    _require(min(block) > 0 and not np.any(np.mod(matrix.shape, block)), "its blocks do not fit")
    major, minor = np.floor_divide(matrix.shape, block)[:: -1 if matrix.format == "csc" else 1]
    _require(len(matrix.indices) == len(values), "indices and data differ in length")
    _check_indices("indptr", starts, major + 1, len(values) + 1)
    _require(starts[0] == 0 and (starts[:-1] <= starts[1:]).all(), "indptr must rise from 0")
    _check_indices("indices", matrix.indices[: starts[-1]], starts[-1], minor)
    return type(matrix)((values, _native(matrix.indices), _native(starts)), shape=matrix.shape)


def _coo_twin(matrix: Any) -> Any:
    for name, indices, size in zip(("row", "col"), matrix.coords, matrix.shape, strict=True):
        _check_indices(name, indices, len(matrix.data), size)
    coords = tuple(map(_native, matrix.coords))
    return type(matrix)((_native(matrix.data), coords), shape=matrix.shape)


def _dia_twin(matrix: Any) -> Any:
    offsets = matrix.offsets
    fits = matrix.data.ndim == 2 and offsets.shape == matrix.data.shape[:1]
    _require(fits and offsets.dtype.kind == "i", "offsets must have one integer per row of data")
    # A diagonal outside the matrix holds nothing, but its offset could overflow.
    inside = (offsets > -matrix.shape[0]) & (offsets < matrix.shape[1])
    return type(matrix)((_native(matrix.data[inside]), offsets[inside]), shape=matrix.shape)


def _lil_twin(matrix: Any) -> Any:
    from scipy.sparse import coo_array

    lengths = list(map(len, matrix.rows))
    fits = len(lengths) == matrix.shape[0] and lengths == list(map(len, matrix.data))
    _require(fits, "rows and data differ in length")
    columns = as_column([column for row in matrix.rows for column in row], "rows")
    _check_indices("rows", columns, len(columns), matrix.shape[1])
    values = np.array([value for row in matrix.data for value in row], matrix.dtype)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    return coo_array((values, (rows, columns)), shape=matrix.shape)


_TWINS = {
    "csr": _compressed_twin,
    "csc": _compressed_twin,
    "bsr": _compressed_twin,
    "coo": _coo_twin,
    "dia": _dia_twin,
    "lil": _lil_twin,
}


def _check_indices(name: str, indices: Array, count: int, limit: int) -> None:
    fits = indices.shape == (count,) and indices.dtype.kind in "iu"
    _require(fits, f"{name} must hold {count:,} integers")
    inside = not count or (indices.min() >= 0 and indices.max() < limit)
    _require(inside, f"{name} must lie in 0..{limit - 1}")


def _native(array: Array) -> Array:
    return np.asarray(array, array.dtype.newbyteorder("="))


def _require(condition: Any, fault: str) -> None:
    if not condition:
        raise ValueError(fault)
