"""Once the rows of `to_review` are corrected, the whole table meets the goal."""

import itertools

import numpy as np
import pytest
from breakage import check

import cutbound as cb


def misses_goal(result, truth, max_error):
    is_left = (result.labels != truth) & ~result.to_review(max_error)
    return is_left.sum() > max_error * len(truth)


@pytest.mark.parametrize(
    ("wrong", "hard"),
    [((0, 1, 2), ()), ((0, 2, 4, 6), (2,)), ((3, 4, 5, 9, 11), (4, 7))],
    ids=["the surest", "scattered", "the middle"],
)
def test_over_every_sample(wrong, hard, is_broken):
    truth = np.isin(range(12), wrong) * 1
    predictions = cb.PredictionTable(
        {"label": np.zeros(12, int), "confidence": np.linspace(1, 0.5, 12)}
    )
    failures = []
    for sample in itertools.combinations(range(12), 4):
        labels = {v: None if v in hard else truth[v] for v in sample}
        failures.append(misses_goal(cb.audit(predictions, labels, delta=0.2), truth, 0.2))
    check(failures, 0.2, is_broken)


def test_over_every_sample_with_known_rows_that_it_did_not_leave_out():
    """They are wrong and doubtful, so their misses lie behind the stop, and would pad the check."""
    truth = np.isin(range(12), [0, 1, 2, 7, 8, 9, 10, 11]) * 1
    predictions = cb.PredictionTable(
        {"label": np.zeros(12, int), "confidence": np.linspace(1, 0.5, 12)}
    )
    known, failures = dict.fromkeys(range(7, 12), 1), []
    for sample in itertools.combinations(range(12), 4):
        result = cb.audit(predictions, {v: truth[v] for v in sample}, known=known, delta=0.2)
        failures.append(misses_goal(result, truth, 0.2))
    assert 0 < np.mean(failures) <= 0.2


@pytest.mark.parametrize("is_misleading", [False, True], ids=["honest", "confidently wrong"])
def test_coverage_with_skips(is_misleading, is_broken):
    rng, n = np.random.default_rng(0), 4000
    doubt = rng.random(n)
    truth = (rng.random(n) < 0.2 * doubt) * 1
    is_hard = rng.random(n) < np.where(truth, 0.3, 0.001)
    predictions = cb.PredictionTable(
        {"label": np.zeros(n, int), "confidence": doubt if is_misleading else 1 - doubt}
    )
    failures, sizes = [], []
    for _ in range(150):
        labels = {v: None if is_hard[v] else truth[v] for v in rng.choice(n, 400, replace=False)}
        result = cb.audit(predictions, labels, delta=0.1)
        failures.append(misses_goal(result, truth, 0.04))
        sizes.append(result.to_review(0.04).mean())
    check(failures, 0.1, is_broken)
    assert np.mean(sizes) < (0.85 if is_misleading else 0.5)


def test_the_list_holds_skips_and_disagreements_and_no_answered_row():
    graph, truth = cb.datasets.point_clouds(3000, separation=3, rng=0)
    labels = cb.datasets.hide_labels(truth, 0.2, rng=0)
    labels |= dict.fromkeys(list(labels)[::50])
    own, refit = (cb.certify(graph, labels, refit=refit) for refit in (False, True))
    mask = refit.to_review(0.05)
    assert mask[refit.skipped | (own.labels != refit.labels)].all()
    assert not mask[refit.given].any()
    assert own.to_review(0.01).sum() > own.to_review(0.05).sum() > own.to_review(0.5).sum()
    assert np.array_equal(own.to_review(0), ~own.given)
    assert np.array_equal(refit.with_goal(0.05).to_columns()["review"], mask)


def test_with_no_bound_only_as_many_rows_as_may_be_wrong_go_unreviewed():
    graph, truth = cb.datasets.power_law(2000, 2, rng=0)
    result = cb.certify(graph, {v: truth[v] for v in np.argsort(-graph.degrees)[:300]})
    assert result.reason
    assert result.to_review(0.05).sum() == 1700 - 100


def test_a_check_that_cannot_give_a_list_says_so():
    graph, truth = cb.datasets.planted_partition(300, rng=0)
    labels = cb.datasets.hide_labels(truth, 0.2, rng=0)
    for result in (
        cb.certify(graph, labels, method="tree"),
        cb.audit([0] * 300, labels, anytime=True),
    ):
        with pytest.raises(cb.InputError):
            result.to_review(0.1)
