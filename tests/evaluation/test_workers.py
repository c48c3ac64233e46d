"""Suites in worker processes that fail, die or lose their parent."""

import os
import signal
import subprocess
import sys
import threading

import pytest
from suites import (
    PATIENCE_SECONDS,
    SPEC,
    dying_learner,
    is_running,
    line_count,
    on_linux,
    table,
    timeless,
    wait_until,
    with_signals,
)

import cutbound as cb
from cutbound.evaluation.trial import WORKER_DIED


def process_ids(learner_body, **settings):
    """The processes that a learner ran in, which it reports by crashing."""

    def learner(graph, labels):
        learner_body()
        raise RuntimeError(os.getpid())

    rows = cb.evaluate(SPEC, trials=2, learners=learner, **settings).rows
    return {int(row["crash"].removeprefix("RuntimeError: ")) for row in rows}


def test_one_job_needs_no_process_and_two_use_two():
    assert process_ids(int, n_jobs=1) == {os.getpid()}
    assert len(process_ids(int, n_jobs=2) - {os.getpid()}) == 2


def test_a_learner_that_cannot_be_copied_runs_here():
    class Unloadable:
        def __call__(self): ...

        def __reduce__(self):
            return int, ("no number",)

    assert process_ids(threading.Lock().locked, n_jobs=2) == {os.getpid()}
    assert process_ids(Unloadable(), n_jobs=2) == {os.getpid()}


def test_a_learner_may_use_the_threads_of_polars():
    """A fork would inherit their pool without them, and wait for ever."""
    polars = pytest.importorskip("polars")

    def sort():
        polars.DataFrame({"a": range(200_000)}).group_by("a").len().sort("a")

    sort()
    assert os.getpid() not in process_ids(sort, n_jobs=2)


IN_A_POOL = f"""
import multiprocessing, cutbound as cb
from cutbound._processes import killably
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(repr(pool.apply(cb.evaluate, [{SPEC!r}], dict(trials=2, n_jobs=2))))
    print(pool.apply(killably, [int], dict(is_brief=False)))
"""


@on_linux
def test_inside_another_process_pool():
    child = subprocess.run([sys.executable, "-c", IN_A_POOL], capture_output=True, text=True)
    assert child.stdout.splitlines() == ["Evaluation(2 trials of 1 settings, 0 crashed)", "0"]


@on_linux
def test_a_worker_takes_its_own_children_with_it():
    def learner(graph, labels):
        raise RuntimeError(os.posix_spawnp("sleep", ["sleep", str(3 * PATIENCE_SECONDS)], {}))

    (row,) = cb.evaluate(SPEC, trials=1, learners=learner, n_jobs=2).rows
    wait_until(lambda: not is_running(int(row["crash"].split()[-1])))


@with_signals
def test_a_failing_trial_is_recorded_and_the_rest_go_on(tmp_path):
    def raises(graph, labels):
        raise RuntimeError('one,\n"two"')

    learners = [raises, lambda *_: os.kill(os.getpid(), signal.SIGKILL), "mincut"]
    settings = {"trials": 1, "learners": learners, "output": tmp_path / "results.csv", "n_jobs": 2}
    result = cb.evaluate(SPEC, **settings)
    raised, died, fine = (row["crash"] for row in result.rows)
    assert (raised, fine) == ('RuntimeError: one, "two"', None)
    assert died.startswith(f"{WORKER_DIED} A worker process was ended by SIGKILL")
    assert [line["crashed"] for line in result.summary] == [1, 1, 0]
    assert str(result).splitlines()[1].split()[4:] == ["1", "1", *"-----"]
    assert cb.evaluate(SPEC, **settings) == result


def test_a_killed_worker_is_replaced(tmp_path):
    learners = dying_learner(tmp_path, deaths=2)
    disturbed = cb.evaluate(SPEC, trials=4, learners=learners, n_jobs=2)
    assert (tmp_path / "death1").exists()
    calm = cb.evaluate(SPEC, trials=4, learners=learners, n_jobs=1)
    assert timeless(disturbed.rows) == timeless(calm.rows)


# It has no main guard. While the file `stall` exists, each worker hangs in its third trial,
# holding the GIL.
SCRIPT = f"""
import ctypes, os, pathlib, signal, sys, cutbound as cb
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
calls = []
def learner(graph, labels):
    calls.append(1)
    if len(calls) == 3 and os.path.exists("stall"):
        pathlib.Path(f"{{os.getpid()}}.pid").touch()
        ctypes.PyDLL(None).sleep({3 * PATIENCE_SECONDS})
    return cb.predict(graph, labels, learner="mincut")
cb.evaluate({SPEC!r}, trials=9, learners=learner, output="results.csv", n_jobs=int(sys.argv[1]))
"""


@on_linux
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_a_killed_run_leaves_no_worker_and_carries_on(tmp_path, ending):
    output = tmp_path / "results.csv"
    (tmp_path / "stall").touch()
    (tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen([sys.executable, "script.py", "2"], cwd=tmp_path) as run:
        try:
            wait_until(lambda: len(list(tmp_path.glob("*.pid"))) == 2 and line_count(output) == 5)
            with pytest.raises(ValueError, match="Another run is writing"):
                cb.evaluate(SPEC, output=output)
            run.send_signal(getattr(signal, ending))
            assert run.wait(PATIENCE_SECONDS) == -getattr(signal, ending)
        finally:
            run.kill()
    before = output.read_bytes()
    wait_until(lambda: not any(is_running(path.stem) for path in tmp_path.glob("*.pid")))
    (tmp_path / "stall").unlink()
    subprocess.run([sys.executable, "script.py", "1"], cwd=tmp_path, check=True)
    assert output.read_bytes().startswith(before)
    expected = cb.evaluate(SPEC, trials=9, learners="mincut", n_jobs=1).rows
    assert sorted((int(row["trial"]), float(row["error"])) for row in table(output)) == [
        (row["trial"], row["error"]) for row in expected
    ]


def test_a_handler_that_exits_ends_the_run_but_a_learner_that_exits_only_crashes():
    (row,) = cb.evaluate(SPEC, trials=1, learners=lambda *_: sys.exit(3), n_jobs=1).rows
    assert row["crash"] == "SystemExit: 3"
    before = signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        with pytest.raises(SystemExit, match="143"):
            cb.evaluate(SPEC, learners=lambda *_: signal.raise_signal(signal.SIGTERM), n_jobs=1)
    finally:
        signal.signal(signal.SIGTERM, before)
