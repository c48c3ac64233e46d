"""Graphs from feature vectors."""

from typing import Any

import numpy as np

from .._checks import whole_number
from .._threads import thread_count
from .._typing import Array
from .container import Graph
from .sparse import checked_coo


def knn_graph(
    X: Any, k: int = 10, *, metric: str = "euclidean", n_jobs: int | None = None
) -> Graph:
    """Join each row of `X`, dense or sparse, to its `k` nearest others, or to all if fewer.

    An arc of length d weighs ``exp(-4 d^2 / r^2)``, where r reaches its row's k-th neighbour, and
    an edge takes the heavier of its two arcs. `metric` is any that scikit-learn's
    ``NearestNeighbors`` takes. The ids are the row numbers.

    >>> graph = knn_graph([[0], [1], [5], [6]], k=1)
    >>> graph.tails.tolist(), graph.heads.tolist()
    ([0, 2], [1, 3])
    """
    return graph_of_search(neighbor_search(X, whole_number("k", k, least=1), metric, n_jobs))


def neighbor_search(X: Any, k: int, metric: str, n_jobs: int | None) -> Any:
    """A fitted ``NearestNeighbors``, with `k` lowered to what the rows allow."""
    try:
        from sklearn.neighbors import NearestNeighbors
    except ImportError as error:
        raise ImportError(
            'Neighbour search needs scikit-learn: pip install "cutbound[sklearn]".'
        ) from error

    search = NearestNeighbors(n_neighbors=k, metric=metric, n_jobs=thread_count(n_jobs))
    search.fit(checked_coo(X) if hasattr(X, "tocoo") else X)
    return search.set_params(n_neighbors=max(min(k, search.n_samples_fit_ - 1), 1))


def graph_of_search(search: Any) -> Graph:
    n = search.n_samples_fit_
    if n == 1:
        return Graph.from_edges([], [], n=1)
    neighbors, weights = weighted_neighbors(search)
    rows = np.repeat(np.arange(n), neighbors.shape[1])
    return Graph.from_edges(rows, neighbors.ravel(), weights.ravel(), n=n, symmetrize="max")


def weighted_neighbors(search: Any, X: Any = None) -> tuple[Array, Array]:
    """The neighbours of each row of `X`, or each fitted row's other rows, and their weights."""
    distances, neighbors = search.kneighbors(X)
    reach = distances[:, -1:]
    # A row whose neighbours are all its duplicates has no scale. They weigh 1.
    ratios = np.divide(distances, reach, out=np.zeros(distances.shape), where=reach > 0)
    return neighbors, np.exp(-4 * ratios**2)
