"""What a suite takes, and the rows and summary that it gives."""

import json

import numpy as np
import pytest
from scipy.stats import binomtest, sem
from suites import OTHER, SPEC, timeless

import cutbound as cb
from cutbound.cli import main
from cutbound.evaluation.cases import load_case
from cutbound.evaluation.summary import failure_interval
from cutbound.files.writers import write_table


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
        n_jobs=2,
    )
    assert repr(first) == "Evaluation(24 trials of 12 settings, 0 crashed)"
    assert timeless(first.rows) == timeless(second.rows)
    alone = cb.evaluate({"renamed": OTHER}, trials=2, learners="mincut", shares=0.3, n_jobs=1)
    among = [row for row in first.rows if row["graph"] == OTHER and row["learner"] == "mincut"]
    assert [(row["bound"], row["error"]) for row in alone.rows] == [
        (row["bound"], row["error"]) for row in among if row["share"] == 0.3
    ]


def test_the_error_is_that_of_the_unlabelled_vertices_of_the_published_sample():
    graph, codes = cb.datasets.planted_partition(200, 3, rng=0)
    graph = cb.Graph.from_edges(graph.tails, graph.heads, ids=[f"v{v}" for v in range(200)])
    truth = dict(zip(graph.ids, np.array(["a", "b", "c"])[codes].tolist(), strict=True))
    result = cb.evaluate(
        (graph, truth), trials=4, learners=lambda g, _: ["b"] * g.n, rng=5, n_jobs=1
    )
    samples = [load_case((graph, truth)).sample(0.1, trial, seed=5) for trial in range(4)]
    for row, sample in zip(result.rows, samples, strict=True):
        assert len(sample) == 20
        assert sample.items() <= truth.items()
        assert row["error"] == sum(truth[v] != "b" for v in truth if v not in sample) / 180
        assert row["failed"] == (row["error"] > row["bound"])
    assert len({frozenset(sample) for sample in samples}) == 4
    assert load_case((graph, truth)).sample(0.1, 0, seed=6) != samples[0]


def test_failures_are_counted():
    result = cb.evaluate(SPEC, trials=30, learners=lambda g, _: [0] * g.n, delta=0.9, n_jobs=1)
    (line,) = result.summary
    failures = sum(row["error"] > row["bound"] for row in result.rows)
    assert 0 < failures < 30
    assert line == {
        "graph": SPEC,
        "method": "holdout",
        "learner": "<lambda>",
        "share": 0.1,
        "goal": None,
        "focus": None,
        "trials": 30,
        "crashed": 0,
        "mean_bound": pytest.approx(np.mean([row["bound"] for row in result.rows])),
        "mean_error": pytest.approx(np.mean([row["error"] for row in result.rows])),
        "failures": failures,
        "failure_low": failure_interval(failures, 30)[0],
        "failure_high": failure_interval(failures, 30)[1],
        "mean_seconds": pytest.approx(np.mean([row["seconds"] for row in result.rows])),
        **{
            f"se_{name}": pytest.approx(sem([row[name] for row in result.rows]))
            for name in ("bound", "error", "seconds")
        },
        **dict.fromkeys(["mean_n_labels", "se_n_labels", "mean_labeled", "se_labeled", "held"]),
    }


def test_online_and_cut_rows():
    rows = cb.evaluate(
        SPEC, trials=1, methods=["cut"], online=["router", "neighbors"], n_jobs=1
    ).rows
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
    rows = cb.evaluate(
        [tmp_path / "grid.npz", typed, spec, (graph, truth)], trials=1, n_jobs=1
    ).rows
    assert [row["graph"] for row in rows] == ["grid", "edges", spec, "graph"]
    assert {row["graph_digest"] for row in rows} == {load_case(tables).digest}
    assert load_case((graph, truth[::-1])).digest != load_case(tables).digest

    write_table(tables[1], {"node": graph.ids[1:], "label": truth[1:]})
    with pytest.raises(ValueError, match=r"labels\.csv: .* vertex '0' has none"):
        cb.evaluate(tables)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"graphs": None}, "Give graphs"),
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
        ({"methods": ["guess"]}, "methods must be one of"),
        ({"learners": ["guess"]}, "learner must be one of"),
        ({"learners": [lambda: 1, lambda: 2]}, "Two learners"),
        ({"rng": -1}, "rng must be"),
        ({"output": "results.parquet"}, r"ends in \.csv"),
        ({"client": 8786}, "client must be an address"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cb.evaluate(**{"graphs": SPEC} | arguments)


def test_the_command(tmp_path, capsys):
    command = ["evaluate", SPEC, "--trials", "2", "--jobs=1", "-o", str(tmp_path / "results.csv")]
    assert main(command) == 0
    again = cb.evaluate(SPEC, trials=2, output=tmp_path / "results.csv")
    assert capsys.readouterr() == (f"{again}\n", f"cutbound: Wrote {command[-1]}.\n")
    assert main([*command, "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out) == {"summary": again.summary, "rows": again.rows}
    assert err == f"cutbound: Rows reused from {command[-1]}: 2. Trials run now: 0.\n"
    assert main([*command, "--seed", "1"]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_the_command_writes_a_papers_table_and_figure_again_and_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = ["-o", "r.csv", "--markdown", "t.md", "--latex", "t.tex", "--plot", "f.svg"]
    assert main(["evaluate", SPEC, "--trials=2", "--shares", "10%", "0.2", "--jobs=1", *files]) == 0
    assert main(["evaluate", "--shares=20%", *files]) == 0
    expected = cb.evaluate(output="r.csv", shares=0.2)
    assert len(expected.rows) == 2
    assert (tmp_path / "t.md").read_text("utf-8") == expected.to_markdown()
    assert (tmp_path / "t.tex").read_text("utf-8") == expected.to_latex()
    assert (tmp_path / "f.svg").stat().st_size


@pytest.mark.parametrize(
    ("name", "advice"),
    [("x.tex", "--latex x.tex"), ("x.md", "--markdown x.md"), ("x.foo", ".csv.")],
)
def test_a_wrong_ending_gets_true_advice(tmp_path, monkeypatch, capsys, name, advice):
    monkeypatch.chdir(tmp_path)
    assert main(["evaluate", SPEC, "-o", name]) == 2
    message = capsys.readouterr().err
    assert advice in message
    assert "parquet" not in message.lower()
    assert not list(tmp_path.iterdir())
