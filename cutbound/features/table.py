"""Features as users give them, checked and turned into numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._digests import digest
from .._typing import Array
from ..errors import InputError, WrongType
from ..graph.container import Graph
from ..graph.values import shown
from .cells import Column, read_columns
from .columns import encoded
from .rows import aligned, is_sparse

# A table with more columns is wide: it is compressed, and read as counts if mostly zero.
MOST_NARROW = 64
_MOST_DENSE_COUNTS = 2**25


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """A row per vertex. The same values give the same parts, whatever held them."""

    given: Any  # in the user's container, in the order of the vertices
    numbers: Array  # floats, with NaN where one is missing
    counts: Any  # CSR without repeats: categories, words, or a wide and sparse matrix
    names: Sequence[Any]  # the user's name for each column of `numbers`, then of `counts`
    terms: Sequence[str]  # the category or word of each of the last columns of `counts`
    texts: Sequence[Column] = ()  # the columns that hold text

    @classmethod
    def of(cls, graph: Graph, features: Any) -> Self:
        if isinstance(features, cls):
            aligned(graph, features.numbers)
            return features
        given = aligned(graph, features)
        if isinstance(given, dict) or hasattr(given, "columns"):
            columns = {name: given[name] for name in getattr(given, "columns", given)}
            prepared = cls._of_columns(graph.n, given, columns)
        elif given.dtype.kind in "biuf":
            prepared = cls(given, *_split(given), range(given.shape[1]), ())
        elif is_sparse(given):
            raise WrongType(f"must be real numbers, not {given.dtype}.", argument="features")
        else:
            prepared = cls._of_columns(graph.n, given, dict(enumerate(given.T)))
        prepared._check(graph)
        return prepared

    @classmethod
    def _of_columns(cls, n: int, given: Any, columns: dict[Any, Any]) -> Self:
        import scipy.sparse as sp

        read = read_columns(columns)
        parts = {name: encoded(column) for name, column in read.items()}
        numeric = {name: part.numbers for name, part in parts.items() if part.numbers is not None}
        numbers, counts = _split(np.column_stack([np.zeros((n, 0), bool), *numeric.values()]))
        indicators = [part.indicators for part in parts.values() if part.terms]
        names = [name for name, own in numeric.items() for _ in range(own[:1].size)]
        names += [name for name, part in parts.items() for _ in part.terms]
        terms = [term for part in parts.values() for term in part.terms]
        texts = [column for column in read.values() if column.numbers is None]
        return cls(given, numbers, sp.hstack([counts, *indicators], "csr"), names, terms, texts)

    def _check(self, graph: Graph) -> None:
        if not len(self.names):
            raise InputError(
                "The features hold no number, and no category or word that two vertices share. "
                "Pass other columns, or no features."
            )
        if np.isinf(self.numbers).any() or np.isinf(self.counts.data).any():
            vertices, columns = np.isinf(self.numbers).nonzero()
            if not len(vertices):
                vertices, columns = (abs(self.counts) == np.inf).nonzero()
            vertex, column = vertices[0], columns[0]
            raise InputError(
                f"The feature {self.names[column]!r} is infinite at vertex "
                f"{shown(graph.ids, vertex)}. Give a finite number, or NaN for a missing one."
            )

    @cached_property
    def digest(self) -> str:
        """The same for the same values, whatever their container and their type."""
        counts = self.counts
        parts = self.numbers, counts.indptr, counts.indices, counts.data
        plain = (np.where(np.isnan(part), np.nan, part.astype(float)) for part in parts)
        return digest(*plain, heading=f"features {self.numbers.shape} {counts.shape}")

    def matrix(self, *, keeps_missing: bool = False, is_dense: bool = False) -> Any:
        """All columns as numbers, for a model of the user's own. A matrix stays as it was given."""
        import scipy.sparse as sp

        table = self.given
        if not (isinstance(table, np.ndarray) or is_sparse(table)) or table.dtype.kind in "OUST":
            numbers = self.numbers if keeps_missing else filled(self.numbers)
            table = sp.hstack([sp.csr_array(numbers), self.counts], "csr")
            is_dense |= table.shape[0] * self.counts.shape[1] <= _MOST_DENSE_COUNTS
        if is_sparse(table) and not (is_dense or np.isnan(table.data).any()):
            return table
        table = table.toarray() if is_sparse(table) else table
        return table if keeps_missing else filled(table)

    def __repr__(self) -> str:
        n, n_numbers = self.numbers.shape
        return f"Features({n:,} vertices, {n_numbers:,} numbers, {self.counts.shape[1]:,} counts)"


def filled(numbers: Array) -> Array:
    """Each gap holds its column's mean, and a further column marks the gaps of each."""
    is_gap = np.isnan(numbers)
    if not is_gap.any():
        return numbers
    totals = np.sum(numbers, axis=0, dtype=float, where=~is_gap)
    means = (totals / np.maximum((~is_gap).sum(axis=0), 1)).astype(numbers.dtype)
    return np.hstack([np.where(is_gap, means, numbers), is_gap[:, is_gap.any(axis=0)]])


def _split(matrix: Any) -> tuple[Array, Any]:
    """A matrix as `numbers` or as `counts`, beside an empty other part."""
    import scipy.sparse as sp

    n, d = matrix.shape
    values = matrix.data if is_sparse(matrix) else matrix
    if d > MOST_NARROW and 2 * np.count_nonzero(values) <= n * d:
        counts = sp.csr_array(matrix if matrix.dtype != np.float16 else matrix.astype(np.float32))
        if not (
            counts.has_canonical_format and counts.data.all() and np.isfinite(counts.data).all()
        ):
            counts = counts.copy()
            counts.sum_duplicates()
            counts.data[np.isnan(counts.data)] = 0
            counts.eliminate_zeros()
        return np.zeros((n, 0), np.float32), counts
    dense = matrix.toarray() if is_sparse(matrix) else matrix
    kind = np.float32 if np.can_cast(dense.dtype, np.float32) else np.float64
    return dense.astype(kind, copy=False), sp.csr_array((n, 0), dtype=np.float32)
