"""One index for each kind of search: dense rows, sparse rows, and scikit-learn's other metrics."""

import math
from functools import partial
from typing import Any, Protocol

import numpy as np

from .._kernels.neighbors.selection import Lists
from .._threads import Team, one_blas_thread
from .._typing import Array
from ..errors import InputError
from .brute_force import SparseGroup, slices
from .cells import Cells

_OWN_METRICS = ("euclidean", "l2", "minkowski", "cosine")

# Up to these sizes, exact search costs little more than approximate search.
_MOST_EXACT_ROWS = 20_000
_MOST_EXACT_COLUMNS = 5
# Rows are scaled to below 2 to this power, which leaves float32 room for larger queries and for
# their products.
_SCALED_BITS = 30
_LARGEST_QUERY = 2.0**50
# scikit-learn heeds Ctrl-C only between calls, so each call compares about this many values.
_VALUES_PER_CALL = 10**9


class Index(Protocol):
    def nearest(self, queries: Any, k: int) -> tuple[Array, Array]:
        """The distances to each query's `k` nearest rows, up to one factor, and those rows.

        With None, the queries are the indexed rows, and each counts among its own neighbours.
        """


def index_of(rows: Any, metric: Any, exact: bool, rng: np.random.Generator, threads: int) -> Index:
    """`rows` is an array of floats or a CSR matrix, with finite values."""
    if metric not in _OWN_METRICS:
        return _OtherMetric(rows, metric, threads)
    if isinstance(rows, np.ndarray):
        return _Dense(rows, metric == "cosine", exact, rng, threads)
    return _Sparse(rows, metric == "cosine", threads)


class _Dense:
    def __init__(
        self, rows: Array, is_cosine: bool, exact: bool, rng: np.random.Generator, threads: int
    ) -> None:
        self._is_cosine, self._rng, self._threads, self._dtype = is_cosine, rng, threads, rows.dtype
        self._shift = _SCALED_BITS - math.frexp(1 if is_cosine else max(rows.max(), -rows.min()))[1]
        n, width = rows.shape
        self._is_exact = exact or n <= _MOST_EXACT_ROWS or width <= _MOST_EXACT_COLUMNS
        with one_blas_thread(), Team(threads, rows.size) as team:
            self._cells = Cells(self._points(rows), rng, team)

    def nearest(self, queries: Any, k: int) -> tuple[Array, Array]:
        if queries is not None:
            dense = queries if isinstance(queries, np.ndarray) else queries.toarray()
            queries = self._points(dense).clip(-_LARGEST_QUERY, _LARGEST_QUERY)
            queries = queries.astype(self._dtype, copy=False)
        with one_blas_thread(), Team(self._threads, self._cells.points.size) as team:
            if queries is None and not self._is_exact:
                squares, neighbors = self._cells.nearly_nearest(k, self._rng, team)
            else:
                squares, neighbors = self._cells.nearest(queries, k, team)
        return _distances(squares, self._is_cosine), neighbors

    def _points(self, rows: Array) -> Array:
        """Points whose Euclidean distances rank as the metric's do. A power of 2 rounds nothing."""
        if self._is_cosine:
            norms = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=float))[:, None]
            # An axis of their own puts rows of zeros at right angles to all others.
            rows = np.hstack([rows, norms == 0])
            np.divide(rows, norms, out=rows, where=norms > 0, casting="same_kind")
        return np.ldexp(rows, self._shift, order="C")


class _Sparse:
    def __init__(self, rows: Any, is_cosine: bool, threads: int) -> None:
        self._is_cosine, self._threads = is_cosine, threads
        largest = 1 if is_cosine else np.abs(rows.data).max(initial=0)
        self._shift = _SCALED_BITS - math.frexp(largest)[1]
        self._rows = self._points(rows)
        self._group = SparseGroup(self._rows)

    def nearest(self, queries: Any, k: int) -> tuple[Array, Array]:
        queries = self._rows if queries is None else self._points(queries)
        lists = Lists(queries, self._rows, k)
        with Team(self._threads, queries.shape[0] * self._rows.shape[0]) as team:
            parts = np.array_split(np.arange(queries.shape[0]), team.size)
            team.run(partial(self._group.offer, lists, queries), parts)
        return _distances(lists.squares, self._is_cosine), lists.neighbors

    def _points(self, rows: Any) -> Any:
        """The same points as for dense rows, with each row's columns in order."""
        from scipy.sparse import csr_array, hstack

        points = csr_array(rows, dtype=float, copy=True)
        if self._is_cosine:
            norms = np.sqrt(points.power(2).sum(axis=1))
            points.data /= np.where(norms > 0, norms, 1).repeat(np.diff(points.indptr))
            points = hstack([points, csr_array(1.0 * (norms == 0)[:, None])], format="csr")
        points.sum_duplicates()
        points.data = np.ldexp(points.data, self._shift).clip(-_LARGEST_QUERY, _LARGEST_QUERY)
        return points


class _OtherMetric:
    def __init__(self, rows: Any, metric: Any, threads: int) -> None:
        try:
            from sklearn.neighbors import NearestNeighbors
        except ImportError as error:
            raise ImportError(
                f"The metric {metric!r} is not 'euclidean' or 'cosine', so it needs scikit-learn: "
                'install the extra "cutbound[sklearn]".'
            ) from error
        self._rows = rows
        try:
            self._index = NearestNeighbors(metric=metric, n_jobs=threads).fit(rows)
        except ValueError as error:
            raise InputError(f"scikit-learn cannot search by this metric: {error}") from None

    def nearest(self, queries: Any, k: int) -> tuple[Array, Array]:
        queries = self._rows if queries is None else queries
        batches = slices(queries.shape[0], _VALUES_PER_CALL // max(self._rows.size, 1) + 1)
        found = [self._index.kneighbors(queries[batch], k) for batch in batches]
        distances, neighbors = zip(*found, strict=True)
        return np.vstack(distances), np.vstack(neighbors)


def _distances(squares: Array, is_cosine: bool) -> Array:
    """Between unit vectors, the cosine distance is half the squared Euclidean distance."""
    return squares if is_cosine else np.sqrt(squares)
