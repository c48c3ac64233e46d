import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

import cutbound as cb
from cutbound.cli import main
from cutbound.evaluation import processes
from cutbound.evaluation.cases import load_case
from cutbound.evaluation.summary import failure_interval
from cutbound.evaluation.trial import WORKER_DIED
from cutbound.files.writers import write_table

SPEC = "planted_partition:n=300,n_classes=3"
OTHER = "power_law:n=200"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs forked workers and /proc")


def timeless(rows):
    return sorted(json.dumps(row | {"seconds": None}) for row in rows)


def table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def wait_until(condition):
    deadline = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def line_count(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


def dying_learner(folder, deaths):
    """Kills its process in its first calls. It logs each time that it is unpickled."""

    def arrive():
        with open(folder / "arrivals", "a") as log:
            print(os.getpid(), file=log)
        return Mortal()

    class Mortal:
        def __call__(self, graph, labels):
            for death in range(deaths):
                try:
                    (folder / f"death{death}").touch(exist_ok=False)
                except FileExistsError:
                    continue
                os.kill(os.getpid(), signal.SIGKILL)
            return cb.predict(graph, labels, learner="mincut", n_jobs=1)

        def __reduce__(self):
            return arrive, ()

    return {"mortal": Mortal()}


def test_rows_do_not_depend_on_workers_or_order():
    first = cb.evaluate(
        [SPEC, OTHER],
        trials=2,
        learners=["diffusion", "mincut"],
        methods=["holdout", "tree"],
        shares=[0.1, 0.3],
        n_jobs=1,
    )
    second = cb.evaluate(
        (OTHER, SPEC),
        trials=2,
        learners=["mincut", "diffusion"],
        methods=["tree", "holdout"],
        shares=[0.3, 0.1],
        n_jobs=3,
    )
    assert repr(first) == "Evaluation(24 trials of 12 settings, 0 crashed)"
    assert timeless(first.rows) == timeless(second.rows)
    alone = cb.evaluate({"renamed": OTHER}, trials=2, learners="mincut", shares=0.3)
    among = [row for row in first.rows if row["graph"] == OTHER and row["learner"] == "mincut"]
    assert [(row["bound"], row["error"]) for row in alone.rows] == [
        (row["bound"], row["error"]) for row in among if row["share"] == 0.3
    ]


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
def test_the_error_is_that_of_the_unlabelled_vertices_of_the_published_sample():
    graph, codes = cb.datasets.planted_partition(200, 3, rng=0)
    graph = cb.Graph.from_edges(graph.tails, graph.heads, ids=[f"v{v}" for v in range(200)])
    truth = dict(zip(graph.ids, np.array(["a", "b", "c"])[codes].tolist(), strict=True))
    result = cb.evaluate((graph, truth), trials=4, learners=lambda g, _: ["b"] * g.n, rng=5)
    samples = [load_case((graph, truth)).sample(0.1, trial, seed=5) for trial in range(4)]
    for row, sample in zip(result.rows, samples, strict=True):
        assert len(sample) == 20
        assert sample.items() <= truth.items()
        assert row["error"] == sum(truth[v] != "b" for v in truth if v not in sample) / 180
        assert row["failed"] == (row["error"] > row["bound"])
    assert len({frozenset(sample) for sample in samples}) == 4
    assert load_case((graph, truth)).sample(0.1, 0, seed=6) != samples[0]


@on_linux
def test_failures_are_counted():
    result = cb.evaluate(SPEC, trials=30, learners=lambda g, _: [0] * g.n, delta=0.9)
    (line,) = result.summary
    failures = sum(row["error"] > row["bound"] for row in result.rows)
    assert 0 < failures < 30
    assert line == {
        "graph": SPEC,
        "method": "holdout",
        "learner": "<lambda>",
        "share": 0.1,
        "trials": 30,
        "crashed": 0,
        "mean_bound": pytest.approx(np.mean([row["bound"] for row in result.rows])),
        "mean_error": pytest.approx(np.mean([row["error"] for row in result.rows])),
        "failures": failures,
        "failure_low": failure_interval(failures, 30)[0],
        "failure_high": failure_interval(failures, 30)[1],
        "mean_seconds": pytest.approx(np.mean([row["seconds"] for row in result.rows])),
    }


@on_linux
def test_online_and_cut_rows():
    rows = cb.evaluate(SPEC, trials=1, methods=["cut"], online=["router", "neighbors"]).rows
    case = load_case(SPEC)
    predictor = cb.OnlinePredictor(case.graph, method="router", rng=case.stream("online", 0, 0))
    predictor.run(case.order(0), case.truth.values)
    by_learner = {row["learner"]: row for row in rows}
    assert by_learner["router"]["error"] == predictor.mistakes / predictor.n_answered
    assert by_learner["router"]["bound"] == predictor.mistake_bound / predictor.n_answered
    assert (by_learner["neighbors"]["bound"], by_learner["mincut"]["failed"]) == (None, False)


@pytest.mark.parametrize(("failures", "trials"), [(0, 1), (0, 200), (3, 40), (7, 7)])
def test_the_interval_is_exact(failures, trials):
    expected = binomtest(failures, trials).proportion_ci()
    assert failure_interval(failures, trials) == pytest.approx(tuple(expected))


def test_every_kind_of_source_gives_the_same_graph(tmp_path):
    graph, truth = cb.datasets.pixel_grid(3, 3, rng=0)
    edges = np.column_stack([graph.tails, graph.heads])
    np.savez(tmp_path / "grid.npz", n=9, edges=edges, weights=graph.weights, labels=truth)
    tables = tmp_path / "edges.csv", tmp_path / "labels.csv"
    write_table(tables[0], {"source": graph.tails, "target": graph.heads, "weight": graph.weights})
    write_table(tables[1], {"node": graph.ids, "label": truth})
    spec, typed = "pixel_grid:rows=3,columns=3", "{},{}".format(*tables)
    rows = cb.evaluate([tmp_path / "grid.npz", typed, spec, (graph, truth)], trials=1).rows
    assert [row["graph"] for row in rows] == ["grid", "edges", spec, "graph"]
    assert {row["graph_digest"] for row in rows} == {load_case(tables).digest}
    assert load_case((graph, truth[::-1])).digest != load_case(tables).digest

    write_table(tables[1], {"node": graph.ids[1:], "label": truth[1:]})
    with pytest.raises(ValueError, match=r"labels\.csv: .* vertex '0' has none"):
        cb.evaluate(tables)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"graphs": []}, "graphs is empty"),
        ({"graphs": "edges.csv"}, "is not FILE.npz"),
        ({"graphs": "power_law"}, "It takes n, n_classes"),
        ({"graphs": "power_law:n=many"}, "NAME=NUMBER"),
        ({"graphs": "power_law:n=0"}, "n=0: n must be at least 1"),
        ({"graphs": [SPEC, SPEC]}, "given twice"),
        ({"graphs": {"two\nlines": SPEC}}, "one line"),
        ({"graphs": cb.Graph([[0, 1], [1, 0]])}, "must come with its classes"),
        ({"trials": 0}, "at least 1"),
        ({"trials": 10**12}, "at most 1,000,000"),
        ({"shares": [0.001]}, "labels 0 of 300"),
        ({"shares": [10]}, "between 0 and 1"),
        ({"methods": []}, "nothing to run"),
        ({"methods": ["guess"]}, "method must be one of"),
        ({"learners": ["guess"]}, "learner must be one of"),
        ({"learners": [lambda: 1, lambda: 2]}, "Two learners"),
        ({"rng": -1}, "rng must be"),
        ({"output": "results.parquet"}, r"ends in \.csv"),
        ({"scheduler": 8786}, "scheduler must be an address"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cb.evaluate(**{"graphs": SPEC} | arguments)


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
SCRIPT = """
import ctypes, os, pathlib, cutbound as cb
calls = []
def learner(graph, labels):
    calls.append(1)
    if len(calls) == 3 and os.path.exists("stall"):
        pathlib.Path(f"{os.getpid()}.pid").touch()
        ctypes.PyDLL(None).sleep(60)
    return cb.predict(graph, labels, learner="mincut")
cb.evaluate(%r, trials=9, learners=learner, output="results.csv", n_jobs=2)
"""


@on_linux
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_a_killed_run_leaves_no_worker_and_carries_on(tmp_path, ending):
    def learner(graph, labels):
        return cb.predict(graph, labels, learner="mincut")

    output = tmp_path / "results.csv"
    (tmp_path / "stall").touch()
    (tmp_path / "script.py").write_text(SCRIPT % SPEC)
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path) as run:
        try:
            wait_until(lambda: len(list(tmp_path.glob("*.pid"))) == 2 and line_count(output) == 5)
            with pytest.raises(ValueError, match="Another run is writing"):
                cb.evaluate(SPEC, trials=9, learners=learner, output=output)
            run.send_signal(getattr(signal, ending))
            run.wait(20)
        finally:
            run.kill()
    before = output.read_bytes()
    resumed = cb.evaluate(SPEC, trials=9, learners=learner, output=output)
    wait_until(lambda: not any(is_running(path.stem) for path in tmp_path.glob("*.pid")))
    assert output.read_bytes().startswith(before)
    assert sorted(int(row["trial"]) for row in table(output)) == list(range(9))
    assert timeless(resumed.rows) == timeless(cb.evaluate(SPEC, trials=9, learners=learner).rows)


def test_a_file_cut_anywhere_is_completed(tmp_path):
    output = tmp_path / "results.csv"
    settings = {"trials": 2, "learners": "mincut", "output": output, "n_jobs": 1}
    expected = cb.evaluate({"é": SPEC}, **settings)
    whole = output.read_bytes()
    header = whole.index(b"\n")
    for size in 0, 5, header, header + 1, header + 4, len(whole) - 4, len(whole) - 1:
        output.write_bytes(whole[:size])
        assert timeless(cb.evaluate({"é": SPEC}, **settings).rows) == timeless(expected.rows)
        assert [row["trial"] for row in table(output)] == ["0", "1"]


def test_more_trials_extend_a_file_and_fewer_leave_it(tmp_path):
    output = tmp_path / "results.csv"
    few = cb.evaluate(SPEC, trials=2, shares=[0.1, 0.2], output=output)
    more = cb.evaluate(SPEC, trials=3, shares=[0.2, 0.1], output=output)
    assert all(row in more.rows for row in few.rows)
    assert cb.evaluate(SPEC, trials=2, shares=[0.1, 0.2], output=output) == few
    assert len(table(output)) == len(more.rows) == 6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rng": 1}, "the seed 0, not 1"),
        ({"delta": 0.1}, "the delta 0.05, not 0.1"),
        ({"graphs": {"g": SPEC + ",rng=1"}}, "another graph under the name g"),
        ({"graphs": {"g": SPEC, "h": OTHER}}, "other graphs"),
        ({"shares": [0.1, 0.2]}, "or shares"),
        ({"learners": "harmonic"}, "learners"),
    ],
)
def test_other_settings_are_refused(tmp_path, change, message):
    output = tmp_path / "results.csv"
    settings = {"graphs": {"g": SPEC}, "trials": 1, "learners": "mincut", "output": output}
    cb.evaluate(**settings)
    output.write_bytes(before := output.read_bytes() + b"1,torn")
    with pytest.raises(ValueError, match=message):
        cb.evaluate(**settings | change)
    assert output.read_bytes() == before


def test_foreign_damaged_and_later_files_are_left_alone(tmp_path):
    output = tmp_path / "results.csv"
    cb.evaluate(SPEC, trials=1, output=output)
    header, row = output.read_bytes().splitlines(keepends=True)
    for content, message in [
        (b"no line end", "not a results file"),
        (b"source,target\n0,1\n", "not a results file"),
        (header + row[:50] + b"\n" + row, "Line 2 is not a row"),
        (header + row + b"\n", "Line 3 is not a row"),
        (header + b"2" + row[1:], "not a row of format 1"),
    ]:
        output.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            cb.evaluate(SPEC, trials=1, output=output)
        assert output.read_bytes() == content


def test_no_cell_is_a_formula(tmp_path):
    names = ["=1+1", "'=1+1", "@a", "-a", "+a", "-1.5", "'-1", "'a", 'a,"b"']
    settings = {"trials": 1, "learners": "mincut", "output": tmp_path / "results.csv", "n_jobs": 1}
    result = cb.evaluate(dict.fromkeys(names, OTHER), **settings)
    write_table(tmp_path / "names.csv", {"graph": np.array(names)})
    cells = [row["graph"] for row in table(settings["output"])]
    assert cells == [row["graph"] for row in table(tmp_path / "names.csv")]
    assert cells[0] == "'=1+1"
    assert cb.evaluate(dict.fromkeys(names, OTHER), **settings) == result


def test_the_command(tmp_path, capsys):
    command = ["evaluate", SPEC, "--trials", "2", "-o", str(tmp_path / "results.csv")]
    assert main(command) == 0
    again = cb.evaluate(SPEC, trials=2, output=tmp_path / "results.csv")
    assert capsys.readouterr().out == f"{again}\n"
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"summary": again.summary, "rows": again.rows}
    assert main([*command, "--seed", "1"]) == 2
    assert capsys.readouterr().err.count("\n") == 1


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    import dask

    # With no allowance, a single death makes Dask give up on all that the worker held.
    settings = {
        "distributed.scheduler.allowed-failures": 0,
        "temporary-directory": str(tmp_path_factory.mktemp("dask")),
    }
    with (
        dask.config.set(settings),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def plans_on(client):
    scheduler = client.cluster.scheduler
    return [name for name in [*scheduler.plugins, *scheduler.worker_plugins] if "cutbound" in name]


@on_linux
def test_a_cluster_outlives_a_killed_worker(client, tmp_path):
    output = tmp_path / "results.csv"
    settings = {"trials": 8, "learners": {"diffusion": "diffusion"} | dying_learner(tmp_path, 1)}
    result = cb.evaluate(SPEC, scheduler=client, output=output, **settings)
    assert (tmp_path / "death0").exists()
    arrivals = (tmp_path / "arrivals").read_text().split()
    assert len(arrivals) == len(set(arrivals)) >= 2
    assert len(table(output)) == 16
    assert timeless(result.rows) == timeless(cb.evaluate(SPEC, **settings).rows)
    assert not plans_on(client)


@on_linux
def test_a_trial_that_kills_every_worker_takes_no_other_with_it(client):
    learners = [lambda *_: os.kill(os.getpid(), signal.SIGKILL), "mincut", "harmonic"]
    result = cb.evaluate(SPEC, trials=1, learners=learners, scheduler=client.scheduler.address)
    assert [row["crash"] for row in result.rows] == [WORKER_DIED, None, None]


def test_a_killed_client_leaves_no_graph_on_the_cluster(client, tmp_path):
    output = tmp_path / "results.csv"
    command = [sys.executable, "-m", "cutbound", "evaluate", SPEC, "--trials", "1000"]
    with subprocess.Popen([*command, "-o", output, "--scheduler", client.scheduler.address]) as run:
        try:
            wait_until(lambda: line_count(output) > 1)
            assert plans_on(client)
        finally:
            run.kill()
    wait_until(lambda: not plans_on(client))
