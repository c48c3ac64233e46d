"""Suites that label until a goal is proved, on graphs and on tables with machine labels."""

import numpy as np
import pytest
from suites import timeless

import cutbound as cb
from cutbound.cli import main
from cutbound.evaluation.cases import load_case

SPEC = "point_clouds:n=600,n_classes=3"


def replayed(case, purpose, trial, **goal):
    """The campaign of that trial, and the vertices that it asked about."""
    campaign = cb.Campaign(case.graph, rng=case.stream(purpose, trial, 0), n_jobs=1, **goal)
    asked = set()
    while len(batch := campaign.next_batch()):
        campaign.record({vertex: case.truth.values[vertex] for vertex in batch})
        asked.update(batch.tolist())
    return campaign.certify(), sorted(asked)


def test_an_error_goal_is_judged_on_the_whole_table():
    case = load_case(SPEC)
    # With so little confidence, the goal often fails.
    result = cb.evaluate(case, max_error=0.05, delta=0.9, trials=4, n_jobs=1)
    for trial, row in enumerate(result.rows):
        certificate, asked = replayed(case, "max_error/0.05", trial, max_error=0.05, delta=0.9)
        n_wrong = np.count_nonzero(certificate.labels != case.truth.values)
        assert (row["n_labels"], row["labeled"]) == (len(asked), len(asked) / 600)
        assert (row["error"], row["held"]) == (n_wrong / 600, n_wrong <= 30)
        assert row["bound"] == certificate.goal.bound
    (line,) = result.summary
    assert line["held"] == sum(row["held"] for row in result.rows) < 4


def test_a_recall_goal_is_judged_by_the_members_that_reviewers_saw():
    case = load_case(SPEC)
    (row,) = cb.evaluate(case, focus="2", min_recall=0.8, trials=1, n_jobs=1).rows
    certificate, asked = replayed(case, "min_recall/0.8", 0, focus=2, min_recall=0.8)
    recall = np.count_nonzero(case.truth.values[asked] == 2) / 200
    assert (row["focus"], row["n_labels"], row["held"]) == ("2", len(asked), recall >= 0.8)
    assert (row["error"], row["bound"]) == pytest.approx((1 - recall, 1 - certificate.goal.bound))


def test_goals_are_stored_and_chosen_among(tmp_path):
    settings = {"max_error": [0, 0.2], "focus": 1, "min_recall": 1, "shares": 0.1, "trials": 1}
    settings |= {"output": tmp_path / "results.csv", "n_jobs": 1}
    result = cb.evaluate(SPEC, **settings)
    assert [row["held"] for row in result.rows] == [None, True, True, True]
    assert cb.evaluate(SPEC, **settings) == result
    assert timeless(cb.evaluate(output=settings["output"]).rows) == timeless(result.rows)
    assert cb.evaluate(output=settings["output"], max_error=0.2).rows == [result.rows[2]]
    with pytest.raises(ValueError, match="goals"):
        cb.evaluate(SPEC, **settings | {"focus": 0})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"min_recall": 0.8}, "needs the class to find.*focus="),
        ({"focus": 1}, "is for a recall goal.*min_recall="),
        ({"min_recall": 0.8, "focus": "spam"}, "one of the classes 0, 1, 2, not 'spam'"),
        ({"min_recall": 0, "focus": 1}, "min_recall must lie"),
        ({"max_error": 3}, "max_error must lie"),
    ],
)
def test_a_bad_goal_is_refused_before_any_trial(settings, message):
    with pytest.raises(cb.InputError, match=message):
        cb.evaluate(SPEC, **settings)


@pytest.fixture
def items(tmp_path):
    """A table whose model is right wherever it is sure, which is on nine rows in ten."""
    rng = np.random.default_rng(0)
    truth, is_sure = rng.choice(["ham", "spam"], 1000), rng.random(1000) < 0.9
    guess = np.where(is_sure, truth, rng.choice(["ham", "spam"], 1000))
    columns = {"label": truth, "llm": guess, "sureness": np.where(is_sure, 0.99, 0.5)}
    cb.write_table(tmp_path / "items.csv", columns | {"length": rng.random(1000)})
    return tmp_path / "items.csv"


def test_machine_labels_save_labels_on_a_table(items, capsys):
    settings = {"truth": "label", "features": "length", "max_error": 0.03, "trials": 1, "n_jobs": 1}
    (alone,) = cb.evaluate(items, **settings).rows
    (helped,) = cb.evaluate(items, machine_labels=("llm", "sureness"), **settings).rows
    assert (alone["graph"], alone["held"], helped["held"]) == ("items", True, True)
    assert helped["labeled"] < 0.5 < 0.85 < alone["labeled"]
    options = "--truth label --features length --machine-labels llm,sureness --max-error 3%"
    assert main(["evaluate", str(items), *options.split(), "--trials=1", "--jobs=2"]) == 0
    assert f" {helped['labeled']:.2%} " in capsys.readouterr().out


def test_other_machine_labels_do_not_share_a_file(items, tmp_path):
    settings = {"truth": "label", "trials": 1, "output": tmp_path / "results.csv", "n_jobs": 1}
    (row,) = cb.evaluate(items, machine_labels="llm,sureness", **settings).rows
    assert row["error"] < row["bound"] < 0.25
    with pytest.raises(cb.InputError, match="machine labels"):
        cb.evaluate(items, machine_labels="llm", **settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Pass truth= with the column"),
        ({"truth": "class"}, "items.csv: truth must be one of the columns 'label'"),
        ({"truth": "llm", "features": "length,llm"}, "features must not include 'llm'"),
        ({"truth": "label", "machine_labels": "label"}, "machine_labels must not include"),
        ({"truth": "label", "machine_labels": "llm", "learners": "mincut"}, "would be ignored"),
    ],
)
def test_bad_columns_are_refused(items, settings, message):
    with pytest.raises(cb.InputError, match=message):
        cb.evaluate(items, **settings)
