"""Nearly all nearest neighbours, by Faiss's NN-descent (Dong, Charikar and Li, 2011).

Each row keeps a list of candidates, which each round improves from its candidates' lists. No one
length suits all data, so a sample of rows with known neighbours says when the lists are good
enough, or must start again longer. Faiss gives the same lists on any number of threads.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._typing import Array

METRICS = ("euclidean", "l2", "minkowski", "cosine")
SAMPLE_SIZE = 1000

# On the sample. That leaves a few standard errors above the 98% that we aim for on all rows.
_RECALL = 0.985
# Larger inputs need longer lists: two more spare candidates for each doubling past this size.
_FEWEST_SPARES, _SMALL = 4, 25_000
# So do rows that fill more dimensions than this: one more for each, up to a limit.
_FEW_DIMENSIONS, _MOST_DIMENSIONS = 10, 24
_GROWTH = 1.7
# A row with a list of length L costs about as much as exact search among this many times L^2 rows.
_ROWS_PER_SQUARED_LENGTH = 40
_BLOCK_CELLS = 2**17


class Probes(NamedTuple):
    rows: Array
    neighbors: Array  # the true ones


def list_lengths(n: int, k: int, dimension: float = 0) -> Iterator[int]:
    """The lengths to try, as long as they cost less than exact search."""
    length = k + max(_FEWEST_SPARES, round(2 * math.log2(n / _SMALL)))
    length += round(min(max(dimension, _FEW_DIMENSIONS), _MOST_DIMENSIONS)) - _FEW_DIMENSIONS
    while _ROWS_PER_SQUARED_LENGTH * length**2 < n:
        yield length
        length = round(_GROWTH * length)


def descend(
    X: Array, metric: str, sample: Probes, seed: int, n_threads: int
) -> tuple[Array, Array] | None:
    """Each row's distances, up to one factor, and neighbours. None if too many would be wrong."""
    import faiss

    points = _as_points(X, metric)
    storage = faiss.IndexFlatL2(points.shape[1])
    storage.add(points.astype(np.float32))
    dimension = _dimension(_squared_distances(points, *sample))
    host_threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(n_threads)
    try:
        for length in list_lengths(len(points), sample.neighbors.shape[1], dimension):
            lists = faiss.DeterministicNNDescent()
            lists.K, lists.seed = length, seed
            if (neighbors := _improved(lists, storage, points, sample)) is not None:
                break
        else:
            return None
    finally:
        faiss.omp_set_num_threads(host_threads)
    squares = _squared_distances(points, np.arange(len(points)), neighbors)
    # Between unit vectors, the cosine distance is half the squared distance.
    return squares if metric == "cosine" else np.sqrt(squares), neighbors


def _improved(lists: Any, storage: Any, points: Array, sample: Probes) -> Array | None:
    """The heads of the lists after enough rounds, or None once the rounds gain too little."""
    import faiss

    k = sample.neighbors.shape[1]
    # A row that ties with the last true neighbour is as good, and rounding must not part them.
    reach = (1 + 1e-9) * _squared_distances(points, *sample).max(axis=1, keepdims=True)
    lists.init(storage)
    before = 0.0
    while True:
        lists.round(storage)
        neighbors = faiss.vector_to_array(lists.ids).reshape(len(points), -1)[:, :k]
        recall = (_squared_distances(points, sample.rows, neighbors[sample.rows]) <= reach).mean()
        # Faiss fills a short list with -1.
        if recall >= _RECALL and neighbors.min() >= 0:
            return neighbors
        if recall - before <= abs(_RECALL - recall) / 2:
            return None
        before = recall


def _dimension(squares: Array) -> float:
    """Levina and Bickel's (2004) estimate, from the squared distances to each row's neighbours."""
    ratios = squares / np.maximum(squares.max(axis=1, keepdims=True), 1e-300)
    logs = np.log(ratios[(ratios > 0) & (ratios < 1 - 1e-6)])  # ties say nothing
    return float(-2 / logs.mean()) if len(logs) else 0


def _as_points(X: Array, metric: str) -> Array:
    """Points whose Euclidean distances rank as the metric's do, and that float32 holds well."""
    points = np.array(X, np.float64, order="C")
    if metric == "cosine":
        # An axis of their own puts rows of zeros at right angles to all others.
        points = np.column_stack([points, ~points.any(axis=1)])
        points /= np.abs(points).max(axis=1, keepdims=True)
        points /= np.linalg.norm(points, axis=1, keepdims=True)
    # A median, as outliers would drag a mean far from all other rows.
    points -= np.median(points[:: len(points) // SAMPLE_SIZE + 1], axis=0)
    points /= max(points.max(), -points.min()) or 1
    return points


def _squared_distances(points: Array, rows: Array, others: Array) -> Array:
    """From each of `rows` to its `others`. By differences, so equal rows are exactly 0 apart."""
    squares = np.empty(others.shape)
    size = _BLOCK_CELLS // (others.shape[1] * points.shape[1]) + 1
    for block in (slice(start, start + size) for start in range(0, len(rows), size)):
        gaps = points.take(others[block], axis=0)
        gaps -= points[rows[block], None]
        squares[block] = np.vecdot(gaps, gaps)
    return squares
