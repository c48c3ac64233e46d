"""`knn_graph` beside Faiss's NN-descent, at its cheapest setting that reaches 98% recall.

Faiss's settings are found before the clock starts, and `knn_graph` finds its own on the clock.
Faiss's HNSW is left out, as it was the slower of the two on every input.
"""

import itertools
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial

import faiss
import numpy as np
import scipy.sparse as sp
from harness import Result, race
from sklearn.neighbors import NearestNeighbors

import cutbound as cb

K, RECALL = 10, 0.98
# The features, and the dimensions that the rows fill, which decide how hard the search is.
SHAPES = (10, 10), (50, 14), (128, 20), (384, 20)
# By rows and features, the length of Faiss's lists and its rounds, as earlier searches found them.
SETTINGS = {
    (10**5, 10): (11, 1),
    (10**5, 50): (15, 2),
    (10**5, 128): (20, 2),
    (10**5, 384): (20, 2),
}

Found = tuple[np.ndarray, np.ndarray]  # squared distances and neighbours
Recall = Callable[[np.ndarray], float]


def clouds(n: int, width: int, dimensions: int, rng: np.random.Generator) -> np.ndarray:
    centres = rng.normal(size=(10, dimensions))
    points = centres[rng.integers(10, size=n)] + rng.normal(size=(n, dimensions))
    axes = np.linalg.qr(rng.normal(size=(width, dimensions)))[0].T
    return (points @ axes + 0.05 * rng.normal(size=(n, width))).astype(np.float32)


def descent(X: np.ndarray, length: int) -> Iterator[Found]:
    storage, lists = faiss.IndexFlatL2(X.shape[1]), faiss.DeterministicNNDescent()
    storage.add(X)
    lists.K = length
    lists.init(storage)
    for _ in range(3):
        lists.round(storage)
        tables = (faiss.vector_to_array(table) for table in (lists.dis, lists.ids))
        yield tuple(table.reshape(len(X), length)[:, :K] for table in tables)


def cheapest_setting(X: np.ndarray, rows: np.ndarray, recall: Recall) -> tuple[int, int]:
    for length in 11, 13, 15, 18, 20, 24, 28, 32, 40, 48, 64, 96:
        for rounds, (_, neighbors) in enumerate(descent(X, length), 1):
            if recall(neighbors[rows]) >= RECALL:
                return length, rounds
    raise AssertionError("NN-descent never reached the recall.")


def faiss_graph(X: np.ndarray, length: int, rounds: int) -> sp.csr_array:
    *_, (squares, neighbors) = itertools.islice(descent(X, length), rounds)
    weights = np.exp(-4 * squares / squares[:, -1:])
    arcs = weights.ravel(), neighbors.ravel(), np.arange(0, weights.size + 1, K)
    matrix = sp.csr_array(arcs, shape=(len(weights),) * 2)
    return matrix.maximum(matrix.T)


def compare(X: np.ndarray, rows: np.ndarray) -> Result:
    exact = NearestNeighbors(algorithm="brute").fit(X.astype(float))
    truth = exact.kneighbors(X[rows].astype(float), K + 1)[1][:, 1:]

    def recall(neighbors: np.ndarray) -> float:
        return (truth[:, :, None] == neighbors[:, None]).any(axis=2).mean()

    setting = SETTINGS.get(X.shape) or cheapest_setting(X, rows, recall)
    ours, peer = partial(cb.knn_graph, X, K, n_jobs=1), partial(faiss_graph, X, *setting)
    times, answers = race({"cutbound": ours, "NN-descent": peer})
    answers["cutbound"] = answers["cutbound"].to_scipy()
    shares = [(each[rows.repeat(K), truth.ravel()] > 0).mean() for each in answers.values()]
    assert min(shares) >= RECALL, shares
    note = "true arcs among the edges: " + ", ".join(f"{share:.3f}" for share in shares)
    return Result(f"{len(X):,} rows of {X.shape[1]}", K * len(X), times, note)


def results(options: Namespace) -> Iterator[Result]:
    rng, n = np.random.default_rng(options.seed), options.largest
    for width, dimensions in SHAPES:
        if options.only in f"{n:,} rows of {width}":
            X, rows = clouds(n, width, dimensions, rng), rng.choice(n, 2000, replace=False)
            yield compare(X, rows)
