"""Graphs from feature vectors."""

from typing import Any

import numpy as np

from .._checks import whole_number
from .._progress import reporting
from .._random import Streams
from .._threads import thread_count
from .._typing import Array, Seed
from ..errors import InputError
from ..graph.container import Graph
from ..graph.sparse import checked_coo, from_sparse_tensor
from ..graph.values import from_tensor
from .indexes import index_of

# The squares of larger values would overflow.
_LARGEST_VALUE = 1e150


def knn_graph(
    X: Any,
    k: int = 10,
    *,
    metric: str = "euclidean",
    exact: bool = False,
    rng: Seed = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Graph:
    """Join each row of `X`, dense or sparse, to its `k` nearest others, or to all if fewer.

    An arc of length d weighs ``exp(-4 d^2 / r^2)``, where r reaches its row's k-th neighbour, and
    an edge takes the heavier of its two arcs. The ids are the row numbers.

    Parameters
    ----------
    X, k
        A row of features for each vertex, and the neighbours to find for each.
    metric
        "euclidean" or "cosine". With scikit-learn installed, any other that its
        ``NearestNeighbors`` takes.
    exact
        By default, over 20,000 dense rows under the Euclidean or cosine metric get an approximate
        search, which finds about 98% or more of the true neighbours. True finds them all, in time
        that can grow with the square of the number of rows.
    rng
        Seeds the approximate search. `n_jobs` does not change its result.

    Returns
    -------
    Graph
        A vertex for each row.

    Examples
    --------
    >>> graph = knn_graph([[0], [1], [5], [6]], k=1)
    >>> graph.tails.tolist(), graph.heads.tolist()
    ([0, 2], [1, 3])
    """
    with reporting("Finding neighbours", progress):
        return NeighborSearch(X, k, metric=metric, exact=exact, rng=rng, n_jobs=n_jobs).graph()


class NeighborSearch:
    """An index of the rows of `X`, which also serves new rows. The arguments are `knn_graph`'s."""

    def __init__(
        self, X: Any, k: int, *, metric: str, exact: bool, rng: Seed, n_jobs: int | None
    ) -> None:
        k, rows = whole_number("k", k, least=1), _as_rows(X)
        self.n = rows.shape[0]
        self.k = max(min(k, self.n - 1), 1)
        stream = Streams(rng).of("neighbors")
        self._index = index_of(rows, metric, exact, stream, thread_count(n_jobs))

    def graph(self) -> Graph:
        """The graph that joins each row to its nearest others."""
        if self.n == 1:
            return Graph.from_edges([], [], n=1)
        distances, neighbors = self._index.nearest(None, self.k + 1)
        is_other = neighbors != np.arange(self.n)[:, None]
        is_other[is_other.all(axis=1), -1] = False  # Its own duplicates have crowded this row out.
        weights = _weights(distances[is_other].reshape(self.n, self.k)).ravel()
        tails = np.arange(self.n).repeat(self.k)
        return Graph.from_edges(tails, neighbors[is_other], weights, n=self.n, symmetrize="max")

    def weighted_neighbors(self, X: Any) -> tuple[Array, Array]:
        """The exact neighbours of each new row among the indexed ones, and their weights."""
        distances, neighbors = self._index.nearest(_as_rows(X), self.k)
        return neighbors, _weights(distances)


def _weights(distances: Array) -> Array:
    reach = distances.max(axis=1, keepdims=True)
    # A row whose neighbours are all its duplicates has no scale. They weigh 1.
    ratios = np.divide(distances, reach, out=np.zeros(distances.shape), where=reach > 0)
    return np.exp(-4 * ratios**2)


def _as_rows(X: Any) -> Any:
    """An array or a CSR matrix of finite floats. float32 is kept, and all else becomes float64."""
    X = from_sparse_tensor(X)
    is_sparse = hasattr(X, "tocoo")
    rows = checked_coo(X).tocsr() if is_sparse else from_tensor(X)
    try:
        rows = rows if is_sparse else np.asarray(rows)
        if rows.dtype != np.float32:
            casting: Any = "safe" if rows.dtype.kind == "c" else "unsafe"  # Refuse complex numbers.
            rows = rows.astype(float, casting=casting, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"must be a table of real numbers: {error}.", argument="X") from None
    if rows.ndim != 2 or not all(rows.shape):
        fault = f"must have a row of features for each vertex, but its shape is {rows.shape}."
        raise InputError(fault, argument="X")
    values: Any = rows.data if is_sparse else rows
    extremes = np.array([values.min(initial=0), values.max(initial=0)], np.float64)
    if not (abs(extremes) < _LARGEST_VALUE).all():
        fault = f"holds NaN, an infinity or a value beyond {_LARGEST_VALUE:g}. Replace those first."
        raise InputError(fault, argument="X")
    return rows
