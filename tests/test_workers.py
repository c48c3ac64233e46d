"""Suites in worker processes that fail, die or lose their parent."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from suites import (
    PATIENCE_SECONDS,
    SPEC,
    dying_learner,
    line_count,
    on_linux,
    table,
    timeless,
    wait_until,
)

import cutbound as cb
from cutbound.evaluation import processes
from cutbound.evaluation.trial import WORKER_DIED


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_spawned_workers_give_the_same_rows(monkeypatch):
    expected = cb.evaluate(SPEC, trials=2, learners="mincut")
    monkeypatch.setattr(processes, "_START_METHOD", "spawn")
    spawned = cb.evaluate(SPEC, trials=2, learners="mincut", n_jobs=1)
    assert timeless(spawned.rows) == timeless(expected.rows)
    with pytest.raises(TypeError, match="cannot be pickled"):
        cb.evaluate(SPEC, learners=lambda graph, labels: None)


def test_a_worker_that_cannot_start_is_no_crash_of_a_trial(monkeypatch):
    class Unloadable:
        def __call__(self, graph, labels): ...

        def __reduce__(self):
            return int, ("no number",)

    monkeypatch.setattr(processes, "_START_METHOD", "spawn")
    with pytest.raises(ChildProcessError, match="could not start"):
        cb.evaluate(SPEC, learners=Unloadable(), n_jobs=1)


@on_linux
def test_a_failing_trial_is_recorded_and_the_rest_go_on(tmp_path):
    def raises(graph, labels):
        raise RuntimeError('one,\n"two"')

    learners = [raises, lambda *_: os.kill(os.getpid(), signal.SIGKILL), "mincut"]
    settings = {"trials": 2, "learners": learners, "output": tmp_path / "results.csv"}
    result = cb.evaluate(SPEC, **settings)
    crashes = ['RuntimeError: one, "two"', WORKER_DIED, None]
    assert [row["crash"] for row in result.rows] == 2 * crashes
    assert [line["crashed"] for line in result.summary] == [2, 2, 0]
    assert str(result).splitlines()[1].split()[4:] == ["2", "2", *"-----"]
    assert cb.evaluate(SPEC, **settings) == result


@on_linux
def test_a_killed_worker_is_replaced(tmp_path):
    learners = dying_learner(tmp_path, deaths=2)
    disturbed = cb.evaluate(SPEC, trials=4, learners=learners, n_jobs=1)
    assert (tmp_path / "death1").exists()
    assert timeless(disturbed.rows) == timeless(cb.evaluate(SPEC, trials=4, learners=learners).rows)


# It has no main guard. While the file `stall` exists, each worker hangs in its third trial,
# holding the GIL.
SCRIPT = f"""
import ctypes, os, pathlib, signal, cutbound as cb
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
calls = []
def learner(graph, labels):
    calls.append(1)
    if len(calls) == 3 and os.path.exists("stall"):
        pathlib.Path(f"{{os.getpid()}}.pid").touch()
        ctypes.PyDLL(None).sleep({3 * PATIENCE_SECONDS})
    return cb.predict(graph, labels, learner="mincut")
cb.evaluate({SPEC!r}, trials=9, learners=learner, output="results.csv", n_jobs=2)
"""


@on_linux
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_a_killed_run_leaves_no_worker_and_carries_on(tmp_path, ending):
    def learner(graph, labels):
        return cb.predict(graph, labels, learner="mincut")

    output = tmp_path / "results.csv"
    (tmp_path / "stall").touch()
    (tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path) as run:
        try:
            wait_until(lambda: len(list(tmp_path.glob("*.pid"))) == 2 and line_count(output) == 5)
            with pytest.raises(ValueError, match="Another run is writing"):
                cb.evaluate(SPEC, trials=9, learners=learner, output=output)
            run.send_signal(getattr(signal, ending))
            assert run.wait(PATIENCE_SECONDS) == -getattr(signal, ending)
        finally:
            run.kill()
    before = output.read_bytes()
    resumed = cb.evaluate(SPEC, trials=9, learners=learner, output=output)
    wait_until(lambda: not any(is_running(path.stem) for path in tmp_path.glob("*.pid")))
    assert output.read_bytes().startswith(before)
    assert sorted(int(row["trial"]) for row in table(output)) == list(range(9))
    assert timeless(resumed.rows) == timeless(cb.evaluate(SPEC, trials=9, learners=learner).rows)
