"""`knn_graph` beside Faiss's NN-descent, at its cheapest setting that reaches 98% recall.

Faiss is run with one length of list after another, and is charged only for the quickest run that
reaches the recall. `knn_graph` finds its own settings on the clock. Faiss keeps its default number
of trees, as fewer saved no time. Its HNSW is left out, as that was slower on every input.
"""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import faiss
import numpy as np
import scipy.sparse as sp
from harness import Result, race
from sklearn.neighbors import NearestNeighbors

import cutbound as cb

K, RECALL = 10, 0.98
LENGTHS = 11, 13, 15, 18, 20, 24, 28, 32, 40, 48, 64, 96
MOST_ROUNDS = 4
# Each input has a multiple of --largest as its rows, its columns, and the dimensions that the rows
# fill, which decide how hard the search is. Last is the length at which Faiss's tuning begins.
INPUTS = (1, 10, 10, 11), (1, 50, 14, 13), (1, 128, 20, 18), (1, 384, 20, 18), (10, 50, 14, 18)

Recall = Callable[[sp.csr_array], float]


class Run(NamedTuple):
    seconds: float
    length: int
    rounds: int
    recall: float


def clouds(n: int, width: int, dimensions: int, rng: np.random.Generator) -> np.ndarray:
    centres = rng.normal(size=(10, dimensions))
    points = centres[rng.integers(10, size=n)] + rng.normal(size=(n, dimensions))
    axes = np.linalg.qr(rng.normal(size=(width, dimensions)))[0].T
    return (points @ axes + 0.05 * rng.normal(size=(n, width))).astype(np.float32)


def graph_of(lists: faiss.DeterministicNNDescent) -> sp.csr_array:
    squares, neighbors = (
        faiss.vector_to_array(table).reshape(-1, lists.K)[:, :K] for table in (lists.dis, lists.ids)
    )
    weights = np.exp(-4 * squares / squares[:, -1:])
    arcs = weights.ravel(), neighbors.ravel(), np.arange(0, weights.size + 1, K)
    matrix = sp.csr_array(arcs, shape=(len(weights),) * 2)
    return matrix.maximum(matrix.T)


def descent(X: np.ndarray, length: int, recall: Recall) -> Run | None:
    """The run that stops at the first round with enough recall. Only its last graph is timed."""
    start = time.perf_counter()
    storage, lists = faiss.IndexFlatL2(X.shape[1]), faiss.DeterministicNNDescent()
    storage.add(X)
    lists.K = length
    lists.init(storage)
    for rounds in range(1, MOST_ROUNDS + 1):
        lists.round(storage)
        pause = time.perf_counter()
        graph = graph_of(lists)
        seconds = time.perf_counter() - start
        if (share := recall(graph)) >= RECALL:
            return Run(seconds, length, rounds, share)
        start += time.perf_counter() - pause
    return None


def cheapest_run(X: np.ndarray, first_length: int, recall: Recall) -> Run:
    """Shorten the lists while that saves time, or else lengthen them until they are enough."""
    place = LENGTHS.index(first_length)
    best = descent(X, first_length, recall)
    if best is None:
        return next(filter(None, (descent(X, length, recall) for length in LENGTHS[place + 1 :])))
    for length in reversed(LENGTHS[:place]):
        run = descent(X, length, recall)
        if run is None or run.seconds >= best.seconds:
            break
        best = run
    return best


def compare(X: np.ndarray, rows: np.ndarray, first_length: int) -> Result:
    exact = NearestNeighbors(algorithm="brute").fit(X.astype(float))
    truth = exact.kneighbors(X[rows].astype(float), K + 1)[1][:, 1:]

    def recall(graph: sp.csr_array) -> float:
        return (graph[rows.repeat(K), truth.ravel()] > 0).mean()

    times, answers = race({"cutbound": partial(cb.knn_graph, X, K, n_jobs=1)})
    peer = cheapest_run(X, first_length, recall)
    shares = recall(answers["cutbound"].to_scipy()), peer.recall
    assert min(shares) >= RECALL, shares
    note = "true arcs among the edges: " + ", ".join(f"{share:.3f}" for share in shares)
    note += f"; lists of {peer.length}, {peer.rounds} rounds"
    times["NN-descent"] = peer.seconds
    return Result(f"{len(X):,} rows of {X.shape[1]}", K * len(X), times, note)


def results(options: Namespace) -> Iterator[Result]:
    for multiple, width, dimensions, first_length in INPUTS:
        rng, n = np.random.default_rng(options.seed), multiple * options.largest
        if options.only in f"{n:,} rows of {width}":
            X, rows = clouds(n, width, dimensions, rng), rng.choice(n, 2000, replace=False)
            yield compare(X, rows, first_length)
