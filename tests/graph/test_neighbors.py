"""Approximate neighbour search, against exact search, on inputs made to count as large."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.spatial.distance import cdist

import cutbound as cb
from cutbound.neighbors import descent
from cutbound.neighbors import knn as neighbors

N = 1500


@pytest.fixture
def outcomes(monkeypatch):
    """Lowers the limits, searches in this process, and lists whether each search succeeded."""
    succeeded = []

    def here(function, is_brief):
        found = function()
        succeeded.append(found is not None)
        return found

    monkeypatch.setattr(neighbors, "_MOST_EXACT_ROWS", 1000)
    monkeypatch.setattr(descent, "_ROWS_PER_SQUARED_LENGTH", 0.5)
    monkeypatch.setattr(neighbors, "killably", here)
    return succeeded


def clouds(width=20):
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=N)
    return rng.normal(size=(N, width)) + 0.7 * rng.normal(size=(3, width))[truth], truth


def recall(graph, X, k, metric="euclidean"):
    distances = cdist(X, X, metric) + np.diag(np.full(len(X), np.inf))
    nearest = distances.argsort(axis=1)[:, :k]
    return (np.take_along_axis(graph.to_scipy().toarray(), nearest, axis=1) > 0).mean()


def same(first, second):
    return (first.to_scipy() != second.to_scipy()).nnz == 0


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(("width", "k"), [(8, 10), (100, 10), (20, 1)])
def test_nearly_all_neighbours_are_found_and_weighed_alike(outcomes, metric, width, k):
    X, _ = clouds(width)
    graph, exact = (cb.knn_graph(X, k, metric=metric, exact=flag) for flag in (False, True))
    assert outcomes == [True]
    assert recall(graph, X, k, metric) >= 0.98
    assert recall(exact, X, k, metric) == 1
    assert (abs(graph.to_scipy() - exact.to_scipy()) > 1e-6).nnz < 0.2 * 2 * exact.n_edges


@pytest.mark.parametrize("change", [lambda X: X + 1e6, lambda X: X * 1e30, lambda X: X * 1e-30])
def test_units_and_origin_do_not_matter(outcomes, change):
    X, _ = clouds()
    assert recall(cb.knn_graph(change(X)), X, 10) >= 0.98
    assert outcomes == [True]


def test_a_seed_gives_one_graph_on_any_threads(outcomes):
    X, _ = clouds(100)
    first, second, other = (
        cb.knn_graph(X, rng=rng, n_jobs=n_jobs) for rng, n_jobs in [(1, 1), (1, 3), (2, 1)]
    )
    assert same(first, second)
    assert not same(first, other)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("copies", [6, 500, N])
def test_repeated_rows_weigh_1(outcomes, metric, copies):
    X = clouds()[0][: N // copies].repeat(copies, axis=0)
    X[:copies] = 0
    graph = cb.knn_graph(X, 4, metric=metric)
    assert outcomes == [True]
    assert (graph.tails // copies == graph.heads // copies).all()
    assert set(graph.weights.tolist()) == {1}


def test_search_is_exact_where_float32_loses_the_neighbours(outcomes):
    X, truth = clouds()
    X[:, 0] += 1e5 * truth
    assert recall(cb.knn_graph(X), X, 10) > 0.999
    assert outcomes == [False]


def test_what_the_index_cannot_do_stays_exact(outcomes):
    X, _ = clouds()
    assert recall(cb.knn_graph(X, metric="cityblock"), X, 10, "cityblock") == 1
    assert recall(cb.knn_graph(sp.csr_array(X)), X, 10) == 1
    assert recall(cb.knn_graph(X, 100), X, 100) == 1
    assert outcomes == []


def test_the_error_does_not_rise(outcomes):
    X, truth = clouds()
    labels = cb.datasets.hide_labels(truth, 0.1, rng=0)
    approximate, exact = (
        np.mean(cb.predict(cb.knn_graph(X, exact=flag), labels).labels != truth)
        for flag in (False, True)
    )
    assert approximate <= exact + 0.005


def test_a_missing_index_is_named(outcomes, monkeypatch):
    monkeypatch.setitem(sys.modules, "faiss", None)
    with pytest.raises(ImportError, match="faiss-cpu"):
        cb.knn_graph(clouds()[0])


def test_faiss_stays_out_of_the_host():
    script = """if True:
        import sys, numpy as np, cutbound as cb
        graph = cb.knn_graph(np.random.default_rng(0).random((20_001, 6)), 3)
        print(graph.degrees.min(), "faiss" in sys.modules)
    """
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("3 False\n", "")
