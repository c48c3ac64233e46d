"""Put features on one scale, whatever their units. No label is involved."""

from typing import Any

import numpy as np

from .._typing import Array
from ..graph.values import factorize

# A column with a value this many deviations out has a heavy tail, and is replaced by its ranks.
_FAR_OUT = 6
_KNOTS, _MOST_SAMPLED = 128, 20_000
_MOST_DECORRELATED, _MOST_PRODUCTS = 1024, 2**35


def standardized(numbers: Array) -> Array:
    """Columns of mean 0 and deviation 1, in float32. Constant ones are left out."""
    from scipy.special import ndtri

    is_varied = numbers.max(axis=0) > numbers.min(axis=0)
    numbers = numbers if is_varied.all() else numbers[:, is_varied]
    table = _z_scores(numbers)
    for column in np.flatnonzero(np.maximum(table.max(axis=0), -table.min(axis=0)) > _FAR_OUT):
        values = numbers[:, column]
        ordered = np.sort(values[:: 1 + len(values) // _MOST_SAMPLED])
        knots = np.unique(np.r_[values.min(), ordered[:: 1 + len(ordered) // _KNOTS], values.max()])
        ranks = np.searchsorted(ordered, knots) + np.searchsorted(ordered, knots, "right")
        scores = np.interp(values, knots, ndtri((ranks + 1) / (2 * len(ordered) + 2)))
        table[:, column] = scores - scores.mean()
    return table


def _z_scores(numbers: Array) -> Array:
    # Dividing first keeps the squares of huge values finite.
    table = numbers / np.maximum(numbers.max(axis=0), -numbers.min(axis=0))
    table -= table.mean(axis=0, dtype=float).astype(table.dtype)
    table /= np.sqrt(np.einsum("ij,ij->j", table, table, dtype=float) / len(table)).astype(
        table.dtype
    )
    return table.astype(np.float32, copy=False)


def tf_idf(counts: Any) -> Any:
    """Damped counts, weighed by the rarity of their column, in rows of length 1."""
    from scipy.sparse import csr_array

    n, d = counts.shape
    columns = counts.indices
    if d > counts.nnz:  # Hashed words may have billions of columns, nearly all empty.
        used, columns = factorize(columns, "Columns")
        d = len(used)
    rarity = 1 + np.log((1 + n) / (1 + np.bincount(columns, minlength=d)), dtype=np.float32)
    data = counts.data if counts.data.dtype.kind == "f" else counts.data.astype(np.float32)
    values = np.copysign(np.log1p(np.abs(data)), data).astype(np.float32, copy=False)
    values *= rarity[columns]
    return unit_rows(csr_array((values, columns, counts.indptr), (n, d)))


def unit_rows(matrix: Any) -> Any:
    """Scale the rows of a CSR matrix to length 1, in place."""
    from scipy.sparse import csr_array

    squares = csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
    lengths = np.sqrt(squares @ np.ones(matrix.shape[1], np.float32) + 1e-30)
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return matrix


def decorrelated(table: Array) -> Array:
    """Standardised columns, halfway to white, in rows of about length 1.

    In dense vectors a few directions often dwarf the rest, without saying more about the class.
    """
    if table.size * table.shape[1] <= _MOST_PRODUCTS and table.shape[1] <= _MOST_DECORRELATED:
        sample = table[:: 1 + len(table) // _MOST_SAMPLED]
        values, axes = np.linalg.eigh(sample.T @ sample)
        table = table @ (axes * (values + 0.1 * values.mean()) ** -0.25)
    table /= row_length(table)
    return table


def row_length(table: Array) -> np.float32:
    """The root of the mean square; never 0."""
    squares = np.einsum("ij,ij->i", table, table).sum(dtype=float)
    return np.float32(np.sqrt(squares / max(len(table), 1)) + 1e-12)
