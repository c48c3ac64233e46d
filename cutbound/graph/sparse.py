"""The entries of matrices, dense or sparse.

SciPy converts without bounds checks, so a matrix whose arrays were edited could crash the
interpreter. Its constructors do check, so each matrix is first built again from its parts.
"""

from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError, WrongType
from .values import from_tensor
from .weights import unrounded_array


def matrix_entries(matrix: Any, *, square: bool = True) -> tuple[int, Array, Array, Array]:
    """A matrix's number of rows, and the row, column and value of each entry, perhaps as views."""
    matrix = from_sparse_tensor(matrix)
    is_sparse = hasattr(matrix, "tocoo")
    if not is_sparse:
        name = type(matrix).__name__
        matrix = unrounded_array(from_tensor(matrix))
        if matrix.ndim == 0:
            raise WrongType(
                f"Expected a graph or an adjacency matrix, not {name}. Read a file with read_graph."
            )
    if matrix.ndim != 2 or (square and matrix.shape[0] != matrix.shape[1]):
        raise InputError(
            f"An adjacency matrix must be square, but its shape is {matrix.shape}. "
            "For a list of edges, use Graph.from_edges."
        )
    if not is_sparse:
        rows, columns = np.nonzero(matrix != 0)
        return len(matrix), rows, columns, matrix[rows, columns]
    if matrix.format == "csr" and _is_sound_csr(matrix):
        n, starts = matrix.shape[0], matrix.indptr
        rows = np.arange(n, dtype=starts.dtype).repeat(np.diff(starts))
        return n, rows, matrix.indices, matrix.data
    entries = checked_coo(matrix)
    return matrix.shape[0], entries.row, entries.col, entries.data


def _is_sound_csr(matrix: Any) -> bool:
    """A quick check of the usual matrix, as SciPy's own takes longer than a small flow."""
    starts, columns, values = matrix.indptr, matrix.indices, matrix.data
    return bool(
        starts.dtype == columns.dtype in (np.int32, np.int64)
        and starts.shape == (matrix.shape[0] + 1,)
        and columns.shape == values.shape == (starts[-1],)
        and starts[0] == 0
        and (starts[:-1] <= starts[1:]).all()
        and 0 <= columns.min(initial=0) <= columns.max(initial=0) < matrix.shape[1]
    )


def checked_coo(matrix: Any) -> Any:
    return checked_sparse(matrix).tocoo(copy=False)


def checked_sparse(matrix: Any) -> Any:
    """The matrix as a sparse array that SciPy and the kernels may safely trust."""
    if matrix.ndim != 2:
        raise InputError(f"A sparse array must be a matrix, but its shape is {matrix.shape}.")
    try:
        return _rebuilt(matrix)
    except (ValueError, TypeError, OverflowError, IndexError) as error:
        fault = f"The {matrix.format.upper()} matrix is corrupt: {str(error).rstrip('.')}."
        raise InputError(fault) from None


def _rebuilt(matrix: Any) -> Any:
    from scipy.sparse import bsr_array, coo_array, csc_array, csr_array, dia_array

    if matrix.format == "dok":
        return coo_array(matrix)
    if matrix.format == "lil":
        lengths = list(map(len, matrix.rows))
        if len(lengths) != matrix.shape[0] or lengths != list(map(len, matrix.data)):
            raise InputError("rows and data differ in length")
        columns = np.array([column for row in matrix.rows for column in row], np.int64)
        values = np.array([value for row in matrix.data for value in row], matrix.dtype)
        return coo_array((values, (np.arange(len(lengths)).repeat(lengths), columns)), matrix.shape)
    values = matrix.data.astype(matrix.data.dtype.newbyteorder("="), copy=False)
    if matrix.format == "coo":
        return coo_array((values, _integers(*matrix.coords)), matrix.shape)
    if matrix.format == "dia":
        # A diagonal outside the matrix holds nothing, but its offset could overflow.
        (offsets,) = _integers(matrix.offsets)
        is_inside = (-matrix.shape[0] < offsets) & (offsets < matrix.shape[1])
        return dia_array((values[is_inside], offsets[is_inside]), matrix.shape)
    compressed: Any = {"csr": csr_array, "csc": csc_array, "bsr": bsr_array}[matrix.format]
    twin = compressed((values, *_integers(matrix.indices, matrix.indptr)), matrix.shape)
    twin.check_format(full_check=True)
    # SciPy leaves this out if the last pointer is 0 or less.
    if (twin.indptr[1:] < twin.indptr[:-1]).any():
        raise InputError("indptr must not fall")
    return twin


def _integers(*indices: Array) -> tuple[Array, ...]:
    """SciPy would round other numbers without a word."""
    if any(each.dtype.kind not in "iu" for each in indices):
        raise InputError("its indices must be integers")
    return indices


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
