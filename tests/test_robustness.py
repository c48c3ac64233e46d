"""Hard shapes, interrupts, threads, forks, and a lack of memory or disk."""

import ast
import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from oracles import path, torus
from suites import with_address_limits

import cutbound as cb
from cutbound import _progress, datasets
from cutbound._marks import mark

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and resource limits")
N = 60_000
STEPS = np.arange(1, N)
RNG = np.random.default_rng(0)
# Tails and weights, for the heads 1..N-1.
TREES = {
    "path": (STEPS - 1, None),
    "star": (0 * STEPS, None),
    "comb": (np.where(STEPS % 2, STEPS - 1, STEPS - 2), None),
    "spider": (np.where(STEPS % 2, 0, STEPS - 1), None),
    "rising path": (STEPS - 1, STEPS),
    "rising star": (0 * STEPS, 1.01**STEPS),
    "wild weights": (RNG.integers(STEPS), 10 ** RNG.uniform(-300, 300, N - 1)),
}


def solve_everything(graph, truth):
    """Returns the s-t and global cut values. A quadratic step would take minutes here."""
    labels = datasets.hide_labels(truth, 0.02, rng=0)
    for method in "holdout", "tree", "cut":
        # At the usual delta, one of these thirty bounds would often fail by chance.
        result = cb.certify(graph, labels, method=method, delta=1e-3)
        assert np.mean((result.labels != truth)[~result.given]) <= result.bound
        assert np.isfinite(result.confidence).all()
    predictor = cb.OnlinePredictor(graph, n_trees=3, rng=0)
    predictor.run(np.arange(graph.n), truth)
    assert predictor.mistakes <= predictor.mistake_bound
    return cb.min_cut(graph, 0, graph.n - 1).value, cb.global_min_cut(graph).value


@pytest.mark.parametrize("name", TREES)
def test_trees(name):
    tails, weights = TREES[name]
    graph = cb.Graph.from_edges(tails, STEPS, weights)
    weights = np.ones(N - 1) if weights is None else weights
    vertex, bottleneck = N - 1, np.inf
    while vertex:
        vertex, bottleneck = tails[vertex - 1], min(bottleneck, weights[vertex - 1])
    assert solve_everything(graph, np.arange(N) * 3 // N) == (bottleneck, weights.min())


@pytest.mark.parametrize(
    ("graph", "values"),
    [
        (cb.Graph(np.ones((400, 400), int)), (399, 399)),
        (cb.Graph.from_edges([], [], n=N), (0, 0)),
        (cb.Graph.from_edges(STEPS[::2] - 1, STEPS[::2]), (0, 0)),
    ],
    ids=["complete", "isolated", "pairs"],
)
def test_other_shapes(graph, values):
    assert solve_everything(graph, np.arange(graph.n) * 3 // graph.n) == values


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("spacing", [1, 3])
def test_many_small_flows_along_one_path(step, spacing):
    """Unless the units merge on their way, this takes 10^10 pushes."""
    n = 600_000
    line = np.arange(2, n)[::step]
    inlets = line[::spacing]
    tails, heads = np.r_[line, 0 * inlets], np.r_[line[1:], 1, inlets]
    graph = cb.Graph.from_edges(tails, heads, np.r_[0 * line + n, 0 * inlets + 1], n=n)
    assert cb.min_cut(graph, 0, 1).value == cb.min_cut(graph, 1, 0).value == len(inlets)


def test_a_network_that_is_hard_for_push_relabel():
    """Cherkassky and Goldberg's family: two long paths that leak one unit at each step."""
    k, i = 3000, np.arange(3000)
    first, drain, second = 2 + i, 2 + k + i, 2 + 2 * k + np.arange(2 * k)
    arcs = [
        (first[:-1], first[1:], k - 1 - i[:-1]),
        (first, 0 * i + drain[0], 0 * i + 1),
        (drain[:-1], drain[1:], 0 * i[1:] + k),
        (second[:-1], second[1:], np.abs(np.arange(2 * k - 1) - (k - 1)) + 1),
        (second[: k - 1], second[:k:-1], 0 * i[1:] + 1),
        ([0, 0, drain[-1], second[-1]], [first[0], second[0], 1, 1], [10 * k] * 4),
    ]
    tails, heads, capacities = map(np.concatenate, zip(*arcs, strict=True))
    matrix = scipy.sparse.coo_array((capacities, (tails, heads)), shape=(2 + 4 * k,) * 2)
    assert cb.max_flow(matrix, 0, 1).value == 2 * k


@pytest.fixture(scope="module")
def large():
    graph, truth = datasets.planted_partition(200_000, 64, mixing=0.4, rng=0)
    return graph, datasets.hide_labels(truth, 0.02, rng=0)


@pytest.fixture
def interruptible():
    """Python drops an exception raised in a collector's callback, and Hypothesis adds one."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.disable()
    yield
    gc.enable()
    signal.signal(signal.SIGINT, previous)


@on_linux
@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    "work",
    [
        lambda graph, labels, n_jobs: cb.certify(graph, labels, n_jobs=n_jobs),
        lambda graph, labels, n_jobs: cb.multiway_cut(graph, labels, n_jobs=n_jobs),
        lambda graph, _, n_jobs: cb.contract(graph, 50, size=1000, n_jobs=n_jobs),
        lambda *_: cb.spanning_forest(torus(1, 300_000), "wilson"),
    ],
)
def test_ctrl_c_stops_the_work_and_its_threads(large, work, n_jobs):
    """The timer's thread runs only if the kernels let go of the GIL."""
    threads = threading.active_count()
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        work(*large, n_jobs)
    timer.join()
    assert threading.active_count() <= threads


def figures(graph, labels):
    return cb.certify(graph, labels, n_jobs=2).bound, cb.multiway_cut(graph, labels, n_jobs=2).value


@on_linux
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_a_forked_child_get_the_same_answers():
    graph, truth = datasets.power_law(25_000, 3, rng=0)
    labels = datasets.hide_labels(truth, 0.05, rng=0)
    with ThreadPoolExecutor(3) as pool:
        answers = set(pool.map(figures, [graph] * 3, [labels] * 3))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert answers == {pool.apply_async(figures, (graph, labels)).get(60)}


UNDER_A_CAP = """
import resource, numpy as np, cutbound as cb
graph, truth = cb.datasets.power_law(200_000, 3, rng=0)
labels = cb.datasets.hide_labels(truth, 0.05, rng=0)
jobs = [
    lambda: cb.certify(graph, labels, n_jobs=2),
    lambda: cb.certify(graph, labels, method="tree", n_jobs=1),
    lambda: cb.min_cut(graph, 0, 1),
    lambda: cb.OnlinePredictor(graph, n_jobs=1),
]
cb.certify(np.ones((9, 9)), {0: 0, 1: 0, 2: 1, 3: 1}), cb.min_cut, cb.OnlinePredictor
for job in jobs:
    for room in 0, 4, 16:
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (room << 20), -1))
        try:
            job()
        except MemoryError:
            print("refused")
        resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
"""


@with_address_limits
def test_a_failed_allocation_is_a_memory_error():
    child = subprocess.run([sys.executable, "-c", UNDER_A_CAP], capture_output=True, text=True)
    assert child.returncode == 0, child.stderr
    assert "refused" in child.stdout


@with_address_limits
@pytest.mark.parametrize(("kilobytes", "status"), [(100_000, 2), (700_000, 0)])
def test_a_tight_limit_on_address_space_gives_a_result_or_one_line(kilobytes, status):
    files = Path(__file__).parent / "data" / "files"
    command = ["-m", "cutbound", "cut", files / "edges_comma.csv"]
    limited = ["sh", "-c", f'ulimit -v {kilobytes}; exec "$@"', "sh", sys.executable, *command]
    child = subprocess.run(limited, capture_output=True, text=True, timeout=120)
    assert child.returncode == status, child.stderr
    assert all(line.startswith("cutbound: ") for line in child.stderr.splitlines())
    assert ("ulimit -v allows" in child.stderr) == bool(status)


@on_linux
def test_a_full_disk_gives_one_line_and_leaves_the_old_output(tmp_path):
    import resource

    np.savez(tmp_path / "graph.npz", n=5000, edges=np.c_[path(5000).tails, path(5000).heads])
    (tmp_path / "out.csv").write_text("old")
    mark(tmp_path / "out.csv")
    child = subprocess.run(
        [sys.executable, "-m", "cutbound", "cut", "graph.npz", "-o", "out.csv"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert (child.returncode, len(child.stderr.splitlines())) == (2, 2), child.stderr
    assert {file.name for file in tmp_path.iterdir()} == {"graph.npz", "out.csv"}
    assert (tmp_path / "out.csv").read_text() == "old"


@pytest.mark.parametrize(
    ("progress", "is_terminal", "is_shown"),
    [(None, True, True), (None, False, False), (False, True, False), (True, False, True)],
)
def test_slow_work_shows_a_bar_on_a_terminal(progress, is_terminal, is_shown, capsys, monkeypatch):
    monkeypatch.setattr(_progress, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    cb.predict(path(3), {0: 0}, learner=lambda *_: time.sleep(0.4) or [0] * 3, progress=progress)
    assert ("Learning" in capsys.readouterr().err) == is_shown


def test_the_stub_lists_the_public_names():
    stub = ast.parse(Path(cb.__file__).with_suffix(".pyi").read_text())
    names = {
        name.asname for line in stub.body if isinstance(line, ast.ImportFrom) for name in line.names
    }
    assert names == set(dir(cb))
    assert all(getattr(cb, name) for name in names)
