"""A goal ends in a true statement, whatever the learner and the reviewers do."""

import numpy as np
import pytest
from oracles import path

import cutbound as cb

N = 600
TABLE = cb.Graph.from_edges([], [], n=N)
ERROR, RECALL = {"max_error": 0.1}, {"focus": 1, "min_recall": 0.7}
GOALS = pytest.mark.parametrize("goal", [ERROR, RECALL], ids=["error", "recall"])

pytestmark = pytest.mark.filterwarnings("ignore:.*a class that no label has")


def finish(campaign, truth, is_hard=None):
    for _ in range(30):
        if not (batch := campaign.next_batch().tolist()):
            return campaign.certify()
        skips = [] if is_hard is None else [v for v in batch if is_hard[v]]
        campaign.record({v: int(truth[v]) for v in batch} | dict.fromkeys(skips))
    raise AssertionError("The campaign does not end.")


def is_false(result, truth):
    goal = result.goal
    if goal.min_recall is None:
        return np.count_nonzero(result.labels != truth) > goal.most_left
    return np.count_nonzero((truth == goal.focus) & ~result.given) > goal.most_left


def model_and_truth(ranking):
    """A learner that ignores its labels. The wrong one is surest of the rows that it gets wrong."""
    rng = np.random.default_rng(0)
    chances = np.linspace(0.45, 0.001, N) if ranking == "honest" else np.geomspace(0.02, 1e-4, N)
    truth = rng.random(N) < (chances if ranking == "honest" else np.linspace(0.1, 0.4, N))
    scores = cb.Prediction.from_scores(TABLE, [0, 1], np.c_[1 - chances, chances])
    return (lambda graph, labels: scores.scores), truth.astype(int)


@GOALS
@pytest.mark.filterwarnings("ignore:Reviewers skipped")
@pytest.mark.parametrize(("ranking", "skipped"), [("honest", 0.02), ("wrong", 0)])
def test_coverage(goal, ranking, skipped, is_broken):
    learner, truth = model_and_truth(ranking)
    # The rows that reviewers skip are ones that count against the goal.
    is_hard = (np.random.default_rng(1).random(N) < 4 * skipped) & (truth == 1)
    results = [
        finish(cb.Campaign(TABLE, **goal, batches=3, learner=learner, rng=trial), truth, is_hard)
        for trial in range(50)
    ]
    assert all(result.goal.met for result in results)
    assert skipped or max(len(result.goal.history) for result in results) <= 3
    assert (np.mean([is_false(result, truth) for result in results]) > 0.15) == is_broken


@GOALS
def test_a_goal_is_met_with_few_labels_and_few_batches(goal):
    graph, truth = cb.datasets.point_clouds(4000, 6, separation=3.5, rng=0)
    aim = goal | ({"max_error": 0.04} if goal is ERROR else {})
    campaign, *others = (cb.Campaign(graph, **aim, rng=trial) for trial in range(3))
    result = finish(campaign, truth)
    # One unlucky check can double the cost.
    costs = [result.goal.n_labels, *(finish(other, truth).goal.n_labels for other in others)]
    assert np.mean(costs) < 1600
    assert result.goal.met
    assert not is_false(result, truth)
    assert result.goal.n_labels == result.given.sum() == result.goal.history[-1].n_labels
    assert len(result.goal.history) == campaign.batch <= 15
    assert campaign.labels_to_come() == 0
    if goal is RECALL:
        assert result.goal.n_found == (truth[result.given] == 1).sum()
        assert result.goal.bound >= 0.7
    else:
        assert result.max_errors == result.goal.most_left <= 160
        assert 0 < result.goal.n_fixed < result.goal.n_labels


@pytest.mark.parametrize(
    ("n", "goal", "n_labels"),
    [
        (300, {"max_error": 0}, 300),
        (300, {"focus": 1, "min_recall": 1}, 300),
        (300, {"focus": 7, "min_recall": 0.8}, 300),
        (1, {"max_error": 0.05}, 1),
        (7, {"max_error": 0.15}, 6),
        (12, {"focus": 1, "min_recall": 0.9}, 12),
    ],
    ids=["no error", "every member", "no such class", "one row", "too small", "too few members"],
)
def test_a_goal_that_no_check_can_prove_is_met_by_review(n, goal, n_labels):
    truth = np.arange(n) * 2 // n
    campaign = cb.Campaign(path(n), **goal, rng=0)
    result = finish(campaign, truth)
    assert (result.goal.met, result.goal.n_labels) == (True, n_labels)
    assert not is_false(result, truth)
    assert campaign.batch <= 15
    assert result.goal.statement in str(result)


@GOALS
def test_a_budget_that_is_too_small_buys_a_weaker_statement_and_can_be_raised(goal, tmp_path):
    learner, truth = model_and_truth("honest")
    campaign = cb.Campaign(TABLE, 120, **goal, learner=learner, rng=0)
    with pytest.warns(cb.InputWarning, match="budget may be too small"):
        result = finish(campaign, truth)
    assert (result.goal.met, result.goal.n_labels) == (False, 120)
    assert not is_false(result, truth)
    assert result.goal.most_left < 240
    campaign.save(tmp_path)
    assert finish(cb.Campaign.load(TABLE, tmp_path, budget=N), truth).goal.met


@pytest.mark.filterwarnings("ignore:budget may be too small")
def test_a_budget_that_is_too_small_still_goes_to_a_search_before_the_check():
    graph, truth = cb.datasets.power_law(3000, 10, mixing=0.15, rng=0)
    goal = finish(cb.Campaign(graph, 300, focus=1, min_recall=0.8, rng=0), truth).goal
    kinds, spent = zip(*((step.kind, step.n_labels) for step in goal.history), strict=True)
    check = kinds.index("check")
    assert "guided" in kinds
    assert spent[check] - spent[check - 1] <= 150


@GOALS
def test_skips_that_break_the_goal_are_listed_for_another_answer(goal):
    learner, truth = model_and_truth("honest")
    campaign = cb.Campaign(TABLE, **goal, learner=learner, rng=0)
    with pytest.warns(cb.InputWarning, match="skip"):
        result = finish(campaign, truth, is_hard=np.arange(N) % 3 == 0)
    assert not result.goal.met
    assert not is_false(result, truth)
    assert "skipped rows" in result.goal.next_step
    campaign.record({v: int(truth[v]) for v in campaign.skipped()})
    assert finish(campaign, truth).goal.met


def test_members_that_are_spelt_unlike_the_known_ones_are_never_overlooked(tmp_path):
    known = dict.fromkeys(range(50), "Bad")
    campaign = cb.Campaign(TABLE, focus="Bad", min_recall=0.8, known=known, rng=0)
    file = campaign.save(tmp_path, format="csv")
    file.write_text(file.read_text().replace(",,chosen", ",bad,chosen"))
    with pytest.raises(cb.InputError, match="'Bad' and 'bad'"):
        campaign.record(dict.fromkeys(campaign.pending(), "bad"))
    with pytest.raises(cb.InputError, match="'Bad' and 'bad'"):
        cb.Campaign.load(TABLE, tmp_path)
    assert set(cb.Campaign.load(TABLE, tmp_path, classes=["bad", "ok"]).sheet.labels) == {"bad"}


def test_a_goal_is_fixed_by_the_freeze(tmp_path):
    learner, truth = model_and_truth("honest")
    campaign = cb.Campaign(TABLE, **ERROR, learner=learner, rng=0)
    finish(campaign, truth)
    campaign.save(tmp_path)
    for change in {"max_error": 0.2}, {"delta": 0.2}, RECALL:
        with pytest.raises(cb.InputError, match="can no longer change"):
            cb.Campaign.load(TABLE, tmp_path, **change)
    with pytest.raises(cb.InputError, match="can no longer change"):
        campaign.certify(delta=0.2)


def test_a_notebook_shows_the_batches_and_keeps_classes_as_text():
    campaign = cb.Campaign(TABLE, focus="<b>", min_recall=0.8, rng=0)
    campaign.next_batch()
    assert "&lt;b&gt;" in campaign._repr_html_()
    assert "<td>49</td>" in campaign._repr_html_()
