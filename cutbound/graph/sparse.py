"""The entries of SciPy's sparse matrices.

SciPy converts without bounds checks, and its own check both misses faults and edits the matrix. So
the parts are checked here, and SciPy converts only a twin that is made from them.
"""

from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError
from .values import as_column, from_tensor

Entries = tuple[Array, Array, Array]


def sparse_entries(matrix: Any) -> Entries:
    """The row, column and value of each entry. They may share the matrix's memory."""
    try:
        _require(matrix.ndim == 2, "it must have two dimensions")
        return _READERS.get(matrix.format, _converted)(matrix)
    except (ValueError, TypeError, OverflowError, IndexError) as error:
        raise InputError(
            f"The {matrix.format.upper()} matrix is corrupt: {str(error).rstrip('.')}."
        ) from None


def checked_coo(matrix: Any) -> Any:
    """A twin that other packages may safely convert."""
    from scipy.sparse import coo_array

    rows, columns, values = sparse_entries(matrix)
    return coo_array((values, (rows, columns)), shape=matrix.shape)


def from_sparse_tensor(matrix: Any) -> Any:
    """A sparse tensor of torch or torch_sparse as a SciPy matrix. Anything else stays as it is."""
    if hasattr(matrix, "to_torch_sparse_coo_tensor"):
        matrix = matrix.to_torch_sparse_coo_tensor()
    if not str(getattr(matrix, "layout", "")).startswith("torch.sparse"):
        return matrix
    from scipy.sparse import coo_array

    tensor = matrix.detach().to_sparse_coo().coalesce()
    if tensor.sparse_dim() != 2 or tensor.values().shape[1:].numel() != 1:
        raise InputError(
            f"A sparse tensor must be a matrix, but its shape is {tuple(tensor.shape)}."
        )
    rows, columns = from_tensor(tensor.indices())
    values = from_tensor(tensor.values()).ravel()
    values = values.astype(np.float32) if values.dtype == np.float16 else values
    return coo_array((values, (rows, columns)), shape=tuple(tensor.shape[:2]))


def _converted(matrix: Any) -> Entries:
    return _coo_entries(matrix.tocoo(copy=False))


def _coo_entries(matrix: Any) -> Entries:
    _require(matrix.data.ndim == 1, "data has the wrong shape")
    for name, indices, size in zip(("row", "col"), matrix.coords, matrix.shape, strict=True):
        _check_indices(name, indices, len(matrix.data), size)
    return _native(matrix.coords[0]), _native(matrix.coords[1]), _native(matrix.data)


def _compressed_entries(matrix: Any) -> Entries:
    starts, values = _native(matrix.indptr), _native(matrix.data)
    _require(values.ndim == (3 if matrix.format == "bsr" else 1), "data has the wrong shape")
    height, width = values.shape[1:] or (1, 1)
    fits = height and width and not (matrix.shape[0] % height or matrix.shape[1] % width)
    _require(fits, "its blocks do not fit")
    step = -1 if matrix.format == "csc" else 1
    major, minor = (matrix.shape[0] // height, matrix.shape[1] // width)[::step]
    _require(len(matrix.indices) == len(values), "indices and data differ in length")
    _check_indices("indptr", starts, major + 1, len(values) + 1)
    lengths = np.subtract(starts[1:], starts[:-1], dtype=np.intp, casting="unsafe")
    _require(starts[0] == 0 and lengths.min(initial=0) == 0, "indptr must rise from 0")
    indices = _native(matrix.indices[: starts[-1]])
    _check_indices("indices", indices, starts[-1], minor)
    if matrix.format == "bsr":
        return _converted(type(matrix)((values, _native(matrix.indices), starts), matrix.shape))
    # The matrix's own index types may be too narrow to number its rows.
    index = np.int32 if indices.dtype == np.int32 and major < 2**31 else np.int64
    rows, columns = (np.arange(major, dtype=index).repeat(lengths), indices)[::step]
    return rows, columns, values[: len(indices)]


def _dia_entries(matrix: Any) -> Entries:
    offsets = matrix.offsets
    fits = matrix.data.ndim == 2 and offsets.shape == matrix.data.shape[:1]
    _require(fits and offsets.dtype.kind == "i", "offsets must have one integer per row of data")
    # A diagonal outside the matrix holds nothing, but its offset could overflow.
    inside = (offsets > -matrix.shape[0]) & (offsets < matrix.shape[1])
    return _converted(type(matrix)((_native(matrix.data[inside]), offsets[inside]), matrix.shape))


def _lil_entries(matrix: Any) -> Entries:
    lengths = list(map(len, matrix.rows))
    fits = len(lengths) == matrix.shape[0] and lengths == list(map(len, matrix.data))
    _require(fits, "rows and data differ in length")
    columns = as_column([column for row in matrix.rows for column in row], "rows")
    _check_indices("rows", columns, len(columns), matrix.shape[1])
    values = np.array([value for row in matrix.data for value in row], matrix.dtype)
    return np.repeat(np.arange(len(lengths)), lengths), columns, values


_READERS = {
    "csr": _compressed_entries,
    "csc": _compressed_entries,
    "bsr": _compressed_entries,
    "coo": _coo_entries,
    "dia": _dia_entries,
    "lil": _lil_entries,
}


def _check_indices(name: str, indices: Array, count: int, limit: int) -> None:
    fits = indices.shape == (count,) and indices.dtype.kind in "iu"
    _require(fits, f"{name} must hold {count:,} integers")
    inside = not count or (indices.min() >= 0 and indices.max() < limit)
    _require(inside, f"{name} must lie in 0..{limit - 1}")


def _native(array: Array) -> Array:
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _require(condition: Any, fault: str) -> None:
    if not condition:
        raise InputError(fault)
