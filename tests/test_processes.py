"""Solvers in a process of their own: they stop when told, and say why they failed."""

import os
import signal
import subprocess
import sys
import time
import warnings
from functools import partial

import numpy as np
import pytest
from suites import PATIENCE_SECONDS, is_running, on_linux, wait_until, with_signals

import cutbound as cb
from cutbound._processes import killably

INTERRUPTED = """
import os, signal, threading
import scipy.sparse.linalg
import cutbound as cb
from cutbound.learners import eigenvectors, harmonic
from cutbound.online import published_bounds

graph, truth = cb.datasets.planted_partition({n}, degree=8, mixing=0.4, rng=0)
labels = cb.datasets.hide_labels(truth, 0.01, rng=0)
{change}
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, os.killpg, (0, signal.SIGINT)).start()
try:
    while True:
        {call}
except KeyboardInterrupt:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        print("stopped, with no child")
"""
HARMONIC = "cb.predict(graph, labels, learner='harmonic', n_jobs=2)"
ENDLESS_ITERATION = "harmonic._MOST_ITERATIONS, harmonic._RESIDUALS = 10**9, [-1]"
EXACT_CUT = "cb.multiway_cut(graph, {v: v % 5 for v in range(200)}, method='exact')"


@on_linux
@pytest.mark.parametrize(
    ("n", "change", "call"),
    [
        (19_000, "", "cb.OnlinePredictor(graph, method='pounce')"),
        (4000, "", "published_bounds(graph, truth)"),
        (40_000, "harmonic._MOST_ITERATIONS = 1", HARMONIC),
        (40_000, ENDLESS_ITERATION, HARMONIC),
        (
            20_000,
            "eigenvectors._LEAST_ROUGHNESS = 3",
            "cb.predict(graph, labels, learner='spectral')",
        ),
        (1000, "", EXACT_CUT),
    ],
    ids=["pounce", "resistances", "harmonic factors", "harmonic iteration", "spectral", "HiGHS"],
)
def test_ctrl_c_stops_linear_algebra_and_leaves_nothing_behind(n, change, call):
    """Left alone, each of the factorisations would outlast the timeout."""
    command = [sys.executable, "-c", INTERRUPTED.format(n=n, change=change, call=call)]
    child = subprocess.run(command, capture_output=True, text=True, timeout=60, process_group=0)
    assert (child.returncode, child.stdout, child.stderr) == (0, "stopped, with no child\n", "")


HOLDING_THE_GIL = f"""
import ctypes, os, pathlib
from cutbound._processes import killably
def solve():
    pathlib.Path(f"{{os.getpid()}}.pid").touch()
    ctypes.PyDLL(None).sleep({3 * PATIENCE_SECONDS})
killably(solve, is_brief=False)
"""


@on_linux
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_a_solver_ends_with_its_parent_and_says_nothing(tmp_path, ending):
    command = [sys.executable, "-c", HOLDING_THE_GIL]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as parent:
        try:
            wait_until(lambda: any(tmp_path.glob("*.pid")))
        finally:
            parent.send_signal(getattr(signal, ending))
        (solver,) = (int(path.stem) for path in tmp_path.glob("*.pid"))
        assert solver != parent.pid
        # This returns only once every process that shares the pipe has ended.
        assert parent.communicate(timeout=PATIENCE_SECONDS) == (None, b"")
    wait_until(lambda: not is_running(solver))


# It cancels the signal that Linux would send at the parent's death, which other systems lack.
SLEEPING = f"""
import ctypes, pathlib, sys, time
from cutbound._processes import killably
def solve():
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, ctypes.c_ulong(0))
    pathlib.Path("started").touch()
    time.sleep({3 * PATIENCE_SECONDS})
killably(solve, is_brief=False)
"""


def test_a_worker_ends_with_a_killed_parent_on_any_system(tmp_path):
    command = [sys.executable, "-c", SLEEPING]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as parent:
        try:
            wait_until((tmp_path / "started").exists)
        finally:
            parent.kill()
        # This returns only once every process that shares the pipe has ended.
        assert parent.communicate(timeout=PATIENCE_SECONDS) == (None, b"")


def test_what_a_solver_prints_stays_out_of_the_output(capfd):
    assert killably(partial(os.write, 1, b"chatter"), is_brief=False) == 7
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (partial(np.linalg.inv, np.zeros((2, 2))), np.linalg.LinAlgError, "Singular"),
        (partial(os._exit, 3), ChildProcessError, r"exited with status 3\.$"),
    ],
)
def test_a_failure_has_its_true_cause(function, error, message):
    with pytest.raises(error, match=message):
        killably(function, is_brief=False)


@with_signals
@pytest.mark.parametrize(("name", "message"), [("SIGTERM", r"SIGTERM\.$"), ("SIGKILL", "memory")])
def test_a_death_names_its_signal(name, message):
    with pytest.raises(ChildProcessError, match=message):
        killably(partial(signal.raise_signal, getattr(signal, name)), is_brief=False)


@with_signals
def test_a_death_is_noticed_though_a_child_of_the_worker_lives_on():
    def fork_and_die():
        warnings.simplefilter("ignore")  # Python warns of a fork beside a thread.
        if not os.fork():
            time.sleep(3 * PATIENCE_SECONDS)
        os._exit(3)

    with pytest.raises(ChildProcessError, match="status 3"):
        killably(fork_and_die, is_brief=False)


def test_large_messages_pass_unchanged():
    message = bytes(range(256)) * 2**14
    process, echo = killably(lambda: (os.getpid(), message), is_brief=False)
    assert (process != os.getpid(), echo) == (True, message)


def test_a_solver_runs_here_if_no_process_can_start(monkeypatch):
    monkeypatch.setattr(sys, "executable", os.devnull)
    assert killably(os.getpid, is_brief=False) == os.getpid()


def test_the_spectral_learner_gives_one_result_for_a_seed():
    """With only three distinct eigenvalues, ARPACK must draw new start vectors."""
    tails, heads = np.divmod(np.arange(20 * 700), 700)
    graph = cb.Graph.from_edges(tails, 20 + heads)
    labels = {v: v // 7 % 2 for v in range(0, 720, 7)}
    first, second = (cb.predict(graph, labels, learner="spectral", rng=0) for _ in range(2))
    assert np.array_equal(first.confidence, second.confidence)
