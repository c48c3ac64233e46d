"""Graphs from feature vectors."""

import time
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from .._checks import whole_number
from .._processes import killably
from .._random import Streams
from .._threads import thread_count
from .._typing import Array, Seed
from ..graph.container import Graph
from ..graph.sparse import checked_coo, from_sparse_tensor
from ..graph.values import from_tensor
from . import descent

_INSTALL = 'install the extra "cutbound[sklearn]".'

# scikit-learn heeds Ctrl-C only between calls, so each call gets a fraction of a second of work.
_BATCH_SECONDS = 0.1
_BATCH_OPERATIONS = 10**9
_OPERATIONS_PER_PAIR = 30  # beside one for each feature
_LEAST_BATCH = 32

# Up to these sizes exact search wins: by brute force, or with so few features by a k-d tree.
_MOST_EXACT_ROWS = 20_000
_MOST_TREE_FEATURES = 5


class Search(NamedTuple):
    index: Any  # a fitted NearestNeighbors
    rows: Any  # an array, or a CSR matrix
    is_exact: bool  # also among the fitted rows, as it always is for new ones


def knn_graph(
    X: Any,
    k: int = 10,
    *,
    metric: str = "euclidean",
    exact: bool = False,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Graph:
    """Join each row of `X`, dense or sparse, to its `k` nearest others, or to all if fewer.

    An arc of length d weighs ``exp(-4 d^2 / r^2)``, where r reaches its row's k-th neighbour, and
    an edge takes the heavier of its two arcs. The ids are the row numbers.

    Parameters
    ----------
    X, k
        A row of features for each vertex, and the neighbours to find for each.
    metric
        Any that scikit-learn's ``NearestNeighbors`` takes.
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
    search = neighbor_search(X, whole_number("k", k, least=1), metric, n_jobs, exact)
    return graph_of_search(search, rng)


def neighbor_search(X: Any, k: int, metric: str, n_jobs: int | None, exact: bool = False) -> Search:
    """A search among the rows of `X`, with `k` lowered to what they allow."""
    try:
        from sklearn.neighbors import NearestNeighbors
    except ImportError as error:
        raise ImportError(f"Neighbour search needs scikit-learn: {_INSTALL}") from error

    rows = _as_rows(X)
    is_exact = exact or not _suits_descent(rows, k, metric)
    index = NearestNeighbors(
        n_neighbors=k,
        metric=metric,
        algorithm="auto" if is_exact else "brute",
        n_jobs=thread_count(n_jobs),
    ).fit(rows)
    return Search(index.set_params(n_neighbors=max(min(k, rows.shape[0] - 1), 1)), rows, is_exact)


def graph_of_search(search: Search, rng: Seed = 0) -> Graph:
    n, stream = search.rows.shape[0], Streams(rng).of("neighbors")
    if n == 1:
        return Graph.from_edges([], [], n=1)
    found = None if search.is_exact else _approximate(search, stream)
    distances, neighbors = found or _nearest(search, search.rows, own=np.arange(n))
    rows, weights = np.repeat(np.arange(n), neighbors.shape[1]), _weights(distances)
    return Graph.from_edges(rows, neighbors.ravel(), weights.ravel(), n=n, symmetrize="max")


def weighted_neighbors(search: Search, X: Any) -> tuple[Array, Array]:
    """The fitted neighbours of each row of `X`, and their weights."""
    distances, neighbors = _nearest(search, _as_rows(X))
    return neighbors, _weights(distances)


def _suits_descent(rows: Any, k: int, metric: str) -> bool:
    return (
        isinstance(rows, np.ndarray)
        and rows.ndim == 2
        and len(rows) > _MOST_EXACT_ROWS
        and metric in descent.METRICS
        and (rows.shape[1] > _MOST_TREE_FEATURES or metric == "cosine")
        and any(descent.list_lengths(len(rows), k))
    )


def _approximate(search: Search, rng: np.random.Generator) -> tuple[Array, Array] | None:
    """In a process of its own, which Ctrl-C can end, and which keeps Faiss's OpenMP to itself."""
    if find_spec("faiss") is None:
        raise ImportError(f"A fast search among so many rows needs faiss-cpu: {_INSTALL}")
    index, rows, _ = search
    drawn = rng.choice(len(rows), descent.SAMPLE_SIZE, replace=False)
    sample = descent.Probes(drawn, _nearest(search, rows[drawn], own=drawn)[1])
    seed = int(rng.integers(2**31))
    descend = partial(descent.descend, rows, index.metric, sample, seed, index.n_jobs)
    return killably(descend, is_brief=False)


def _nearest(search: Search, queries: Any, own: Array | None = None) -> tuple[Array, Array]:
    """Exact distances and neighbours. Queries that are fitted rows leave out their `own` number."""
    shape = queries.shape[0], (k := search.index.n_neighbors)
    all_distances, neighbors = np.empty(shape), np.empty(shape, np.intp)
    for batch in _batches(search, len(neighbors)):
        distances, found = search.index.kneighbors(queries[batch], k + (own is not None))
        if own is not None:
            is_other = found != own[batch, None]
            is_other[is_other.all(axis=1), 0] = False  # crowded out by its own duplicates
            distances, found = distances[is_other].reshape(-1, k), found[is_other].reshape(-1, k)
        _clear_duplicates(distances, queries[batch], search.rows, found)
        all_distances[batch], neighbors[batch] = distances, found
    return all_distances, neighbors


def _weights(distances: Array) -> Array:
    reach = distances.max(axis=1, keepdims=True)
    # A row whose neighbours are all its duplicates has no scale. They weigh 1.
    ratios = np.divide(distances, reach, out=np.zeros(distances.shape), where=reach > 0)
    return np.exp(-4 * ratios**2)


def _as_rows(X: Any) -> Any:
    X = from_sparse_tensor(X)
    return checked_coo(X).tocsr() if hasattr(X, "tocoo") else np.asarray(from_tensor(X))


def _batches(search: Search, n_queries: int) -> Iterator[slice]:
    """A tree's cost is unknown, so the clock sizes its batches, on which no answer depends.

    Brute force may break ties by the size of a batch, but its cost is known.
    """
    operations = search.rows.size + _OPERATIONS_PER_PAIR * search.rows.shape[0]
    is_brute = search.index._fit_method == "brute"
    start, size = 0, max(_BATCH_OPERATIONS // operations * is_brute, _LEAST_BATCH)
    while start < n_queries:
        began = time.monotonic()
        yield slice(start, min(start + size, n_queries))
        start += size
        if not is_brute:
            size = 2 * size if time.monotonic() - began < _BATCH_SECONDS else (2 * size + 2) // 3


def _clear_duplicates(distances: Array, queries: Any, rows: Any, found: Array) -> None:
    """Distances that come from dot products leave equal rows a rounding error apart."""
    if hasattr(queries, "tocoo") != hasattr(rows, "tocoo"):
        from scipy.sparse import csr_array

        queries = csr_array(queries) if hasattr(rows, "tocoo") else queries.toarray()
    for turn in range(found.shape[1]):
        n_differences = (queries != rows[found[:, turn]]).sum(axis=1)
        distances[n_differences == 0, turn] = 0
