"""Neighbour search against distances by differences, on inputs made to count as large."""

import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.spatial.distance import cdist

import cutbound as cb
from cutbound._kernels import interrupt
from cutbound.errors import InputError
from cutbound.neighbors import brute_force, cells, indexes
from cutbound.neighbors.knn import NeighborSearch

N = 2000


@pytest.fixture(params=[0, np.inf], ids=["with the round", "cells alone"])
def approximate(monkeypatch, request):
    monkeypatch.setattr(indexes, "_MOST_EXACT_ROWS", 1000)
    monkeypatch.setattr(cells, "_ROUND_COST", request.param)
    monkeypatch.setattr(cells, "_CHEAP_COST", 100)


def clouds(width=16):
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=N)
    return rng.normal(size=(N, width)) + 0.7 * rng.normal(size=(3, width))[truth], truth


def recalls(graph, X, k, metric="euclidean"):
    """For each row, the share of k neighbours that it has within its true k-th distance."""
    distances = cdist(X, X, metric) + np.diag(np.full(len(X), np.inf))
    reach = np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
    is_near = distances <= reach * (1 + 1e-9)
    return np.minimum((is_near & (graph.to_scipy().toarray() > 0)).sum(axis=1), k) / k


def same(first, second):
    return (first.to_scipy() != second.to_scipy()).nnz == 0


def with_column(values):
    return lambda X, rng: np.c_[X[:, 1:], values(rng)]


def with_outliers(count, value):
    return with_column(lambda rng: np.r_[[value] * count, rng.normal(size=N - count)])


KINDS = {
    "clouds": lambda X, rng: X,
    "noise": lambda X, rng: rng.normal(size=(N, 60)),
    "a curved sheet": lambda X, rng: np.sin(X[:, :2] @ rng.normal(size=(2, 40))),
    "a few axes": lambda X, rng: X @ rng.normal(size=(16, 80)) + 0.3 * rng.normal(size=(N, 80)),
    "ties": lambda X, rng: 1.0 * (X > 0),
    "duplicates": lambda X, rng: X[rng.zipf(1.3, N) % N],
    "scales that vary": lambda X, rng: X * np.exp(2 * rng.normal(size=(N, 1))),
    "far from the origin": lambda X, rng: X + 1e9,
    "huge": lambda X, rng: X * 1e100,
    "tiny": lambda X, rng: X * 1e-100,
    "an hour of Unix times": with_column(lambda rng: 1.7e9 + rng.integers(3600, size=N)),
    "a few days in nanoseconds": with_column(
        lambda rng: 1.7e18 + 8.64e13 * rng.integers(4, size=N)
    ),
    "outliers": with_outliers(150, 99999),
    "a few outliers": with_outliers(14, -1e12),
    "outliers in float32": lambda X, rng: np.float32(with_outliers(150, 3e38)(X, rng)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_nearly_all_neighbours_are_found(approximate, kind):
    X = KINDS[kind](clouds()[0], np.random.default_rng(1))
    found = recalls(cb.knn_graph(X), X, 10)
    assert found.mean() >= 0.98
    assert found[:14].mean() >= 0.9  # the outliers, if there are any


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("kind", KINDS)
def test_exact_search_finds_them_all(kind, form):
    X = KINDS[kind](clouds()[0], np.random.default_rng(1))[:600]
    assert recalls(cb.knn_graph(form(X), exact=True), X, 10).min() == 1


@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=30),
           elements=st.sampled_from([0, 1, 2, -0.5, 1e-7, 1e9])),
    st.integers(1, 5),
    st.sampled_from([np.asarray, np.asfortranarray, np.float32, sp.csc_array]),
)  # fmt: skip
def test_small_tables_are_searched_exactly(X, k, form):
    X = np.float32(X).astype(float)
    k = min(k, len(X) - 1)
    assert recalls(cb.knn_graph(form(X), k), X, k).min() == 1


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(("width", "k"), [(8, 10), (20, 1), (20, 100)])
def test_any_k_and_both_metrics(approximate, metric, width, k):
    X, _ = clouds(width)
    assert recalls(cb.knn_graph(X, k, metric=metric), X, k, metric).mean() >= 0.98


@pytest.mark.parametrize("form", [np.asarray, np.float32, sp.csr_array])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock"])
def test_new_rows_get_their_exact_neighbours_and_weights(form, metric):
    X = clouds()[0].clip(-0.5, None) + 0.5
    search = NeighborSearch(form(X[:500]), 7, metric=metric, exact=False, rng=0, n_jobs=1)
    distances = cdist(3 * X[500:600], X[:500], metric)
    nearest = np.sort(distances)[:, :7]
    for queries in 3 * X[500:600], sp.csr_array(3 * X[500:600]):
        neighbors, weights = search.weighted_neighbors(queries)
        assert (neighbors == distances.argsort()[:, :7]).all()
        assert weights == pytest.approx(np.exp(-4 * (nearest / nearest[:, -1:]) ** 2), rel=1e-4)


def test_a_seed_gives_one_graph_on_any_threads(approximate, monkeypatch):
    X = clouds(60)[0].round()
    first, other = (cb.knn_graph(X, rng=rng, n_jobs=1) for rng in (1, 2))
    assert not same(first, other)
    assert same(first, cb.knn_graph(X, rng=1, n_jobs=3))
    monkeypatch.setattr(cells, "_MOST_ROUTES", 10_000)
    monkeypatch.setattr(brute_force, "_TILE_POINTS", 33)
    assert same(first, cb.knn_graph(X, rng=1, n_jobs=2))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("copies", [5, 500, N])
def test_repeated_rows_weigh_1(approximate, metric, copies):
    X = clouds()[0][: N // copies].repeat(copies, axis=0)
    X[:copies] = 0
    graph = cb.knn_graph(X, 4, metric=metric)
    assert (graph.tails // copies == graph.heads // copies).all()
    assert set(graph.weights.tolist()) == {1}


def test_a_few_odd_rows_among_many_get_their_neighbours():
    rng = np.random.default_rng(0)
    clusters = rng.normal(size=(1000, 16)).repeat(21, axis=0) + 0.01 * rng.normal(size=(21_000, 16))
    scattered, outliers = clusters.copy(), rng.normal(size=(21_000, 16))
    scattered[::140], outliers[::140, 0] = rng.normal(size=(150, 16)), 99999
    for X in scattered, outliers:
        distances = cdist(X[::140], X)
        reach = np.sort(distances)[:, [10]]
        is_joined = cb.knn_graph(X).to_scipy()[::140].toarray() > 0
        assert (is_joined & (distances <= reach)).sum() >= 0.98 * 1500


def test_the_error_does_not_rise(approximate):
    X, truth = clouds()
    labels = cb.datasets.hide_labels(truth, 0.1, rng=0)
    approximate, exact = (
        np.mean(cb.predict(cb.knn_graph(X, exact=flag), labels).labels != truth)
        for flag in (False, True)
    )
    assert approximate <= exact + 0.005


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[0], [np.inf]], "infinity"),
        (sp.csr_array([[0], [np.nan]]), "NaN"),
        ([[0], [1e308]], "beyond"),
        ([0, 1], r"shape is \(2,\)"),
        (np.zeros((3, 0)), "shape"),
        ([["a"], ["b"]], "real numbers"),
        ([[1j], [2]], "real numbers"),
        ([[1, 2], [3]], "real numbers"),
    ],
)
def test_bad_rows_are_refused(X, message):
    with pytest.raises(InputError, match=message):
        cb.knn_graph(X)


def test_a_thread_stops_between_tiles_once_it_is_told_to(monkeypatch):
    stop = threading.Event()
    stop.set()
    monkeypatch.setattr(interrupt.worker, "stop", stop, raising=False)
    time.sleep(0.1)  # The kernels look for an interrupt only so often.
    with pytest.raises(KeyboardInterrupt):
        cb.knn_graph(clouds()[0][:100], n_jobs=1)


def test_an_unknown_metric_is_refused():
    with pytest.raises(InputError, match="metric"):
        cb.knn_graph([[0], [1]], metric="nearness")


def test_the_usual_metrics_need_no_extra():
    script = """if True:
        import sys, numpy as np, cutbound as cb
        sys.modules.update(sklearn=None, faiss=None)
        print(cb.knn_graph(np.random.default_rng(0).random((20_001, 6)), 3).degrees.min())
    """
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("3\n", "")
