"""Features in any container, brought into the order of the graph's vertices."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError, WrongType
from ..graph.container import Graph
from ..graph.sparse import checked_sparse, from_sparse_tensor
from ..graph.values import as_column, from_tensor, shown

_ID_NAMES = {"node", "node_id", "vertex", "id"}
_LABEL_NAMES = {"label", "labels", "class"}


def is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def named_columns(columns: Mapping[str, Any], names: str | Iterable[str]) -> dict[str, Any]:
    """The named columns of a node table, of which none may hold the labels."""
    chosen = {}
    for name in [names] if isinstance(names, str) else names:
        alike = [own for own in columns if _plain(own) == _plain(name)]
        if name not in columns and len(alike) != 1:
            listed = ", ".join(map(repr, list(columns)[:30]))
            if not listed:
                raise InputError(f"There is no column {name!r}, as the graph has no node table.")
            raise InputError(f"The table has no column {name!r}. Its columns are {listed}.")
        own = name if name in columns else alike[0]
        if _plain(own) in _LABEL_NAMES:
            raise InputError(
                f"The column {own!r} holds the labels, so as a feature it would make the check "
                "look perfect. Leave it out; or rename it, if it holds something else."
            )
        chosen[own] = columns[own]
    if not chosen:
        raise InputError("Name at least one column to use as a feature.")
    return chosen


def _plain(name: Any) -> str:
    return str(name).strip().casefold()


def aligned(graph: Graph, features: Any, name: str = "features") -> Any:
    """An array, a CSR array, a data frame or a dict of columns, with a row per vertex."""
    if _is_names(graph, features):
        return named_columns(graph.columns, features)
    if hasattr(features, "to_frame"):
        features = features.to_frame()
    if hasattr(features, "column_names"):
        features = dict(zip(features.column_names, features.columns, strict=True))
    if isinstance(features, Mapping):
        for own, column in features.items():
            _check_rows(graph, 1 if np.isscalar(column) else len(column), f"The feature {own!r}")
        return dict(features)
    if hasattr(features, "columns"):
        return _aligned_frame(graph, features)
    matrix = _matrix(features)
    if matrix.ndim not in (1, 2):
        raise InputError(
            f"{name} must have a row per vertex and two dimensions, not the shape {matrix.shape}."
        )
    _check_rows(graph, matrix.shape[0], name)
    if matrix.dtype.names:
        return {own: matrix[own] for own in matrix.dtype.names}
    matrix = matrix.reshape(graph.n, 1) if matrix.ndim == 1 else matrix
    return matrix.tocsr() if is_sparse(matrix) else matrix


def _is_names(graph: Graph, features: Any) -> bool:
    if not isinstance(features, list | tuple) or not all(isinstance(f, str) for f in features):
        return isinstance(features, str)
    return len(features) != graph.n or set(features) <= set(graph.columns)


def _matrix(features: Any) -> Any:
    features = from_tensor(from_sparse_tensor(features))
    if is_sparse(features):
        return checked_sparse(features) if features.ndim == 2 else features
    if np.ma.is_masked(features):
        return np.where(features.mask, np.array(None), features.data)
    if not hasattr(features, "__len__"):
        raise WrongType(
            "features must be an array, a sparse matrix, a tensor or a data frame, not "
            f"{type(features).__name__}. Read a file with read_features."
        )
    try:
        return np.asarray(features)
    except ValueError:
        raise InputError("The rows of features differ in length. Make them equal.") from None


def _aligned_frame(graph: Graph, frame: Any) -> Any:
    """The rows matched by the index; or by a column of ids, if the index only counts them."""
    names, is_pandas = list(frame.columns), hasattr(frame, "iloc")
    if len(set(names)) < len(names):
        raise InputError("Two columns of features have the same name. Rename one.")
    keys = as_column(frame.index, "The index of features") if is_pandas else None
    if keys is None or (frame.index.name is None and np.array_equal(keys, np.arange(len(keys)))):
        for name in names:
            if _plain(name) in _ID_NAMES:
                rows = rows_of(graph, as_column(frame[name], name))
                if (rows >= 0).all():
                    return (
                        frame.drop(columns=name).iloc[rows] if is_pandas else frame.drop(name)[rows]
                    )
    if keys is None:
        _check_rows(graph, len(frame), "features")
        return frame
    rows = rows_of(graph, keys)
    if (rows < 0).any():
        raise InputError(
            f"A data frame of features is matched by its index, which lacks vertex "
            f"{shown(graph.ids, rows.argmin())}. Use set_index with the column of ids; "
            "reindex(graph.ids) leaves absent vertices blank."
        )
    return frame.iloc[rows]


def rows_of(graph: Graph, keys: Array) -> Array:
    """The place of each vertex among `keys`, or -1. The number 3 and the text "3" match."""
    if np.array_equal(keys, graph.ids):
        return np.arange(graph.n)
    ids, listed = graph.ids.tolist(), keys.tolist()
    if isinstance(next(iter(ids), 0), str) != isinstance(next(iter(listed), 0), str):
        ids, listed = list(map(str, ids)), list(map(str, listed))
    row_of = dict(zip(listed, range(len(listed)), strict=True))
    if len(row_of) < len(listed):
        repeated = next(key for row, key in enumerate(listed) if row_of[key] != row)
        raise InputError(f"The features have two rows for vertex {repeated!r}. Keep one.")
    return np.array([row_of.get(vertex, -1) for vertex in ids], np.intp)


def _check_rows(graph: Graph, count: int, name: str) -> None:
    if count != graph.n:
        raise InputError(
            f"{name} has {count:,} rows for {graph.n:,} vertices. Give one row per "
            "vertex, in the order of graph.ids."
        )
