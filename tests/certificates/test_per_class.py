"""Precision, recall, counts and label sets, against enumeration and exact tails."""

import itertools
import json

import numpy as np
import pytest
from breakage import check
from oracles import exact_tail

import cutbound as cb
from cutbound import datasets

GRAPH, TRUTH = datasets.power_law(2000, 3, mixing=0.25, rng=0)
LABELS = datasets.hide_labels(TRUTH, 0.25, rng=0)
GUESSES = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2])
SMALL_TRUTH = np.array([0, 0, 0, 1, 1, 2, 1, 1, 1, 0, 0, 2])


def false_figures(result, truth, joint=False):
    """For each class: whether its precision, its recall and its count are false."""
    faults = np.zeros((3, 3), bool)
    for name, figures in result.per_class(joint=joint).items():
        predicted, member = (~result.given & (x == name) for x in (result.labels, truth))
        found = np.count_nonzero(predicted & member)
        assert figures.n_predicted == predicted.sum()
        faults[name] = (
            found < figures.precision * predicted.sum() - 1e-9,
            found < figures.recall * member.sum() - 1e-9,
            not figures.count_low <= member.sum() <= figures.count_high,
        )
    return faults


def missed_share(result, sets, truth):
    holds_truth = (sets.mask & (result.classes == truth[:, None])).any(axis=1)
    return 1 - holds_truth[~result.given].mean()


def scored(scores):
    graph = cb.Graph.from_edges([], [], n=len(scores))
    return cb.Prediction.from_scores(graph, np.arange(scores.shape[1]), scores)


@pytest.mark.parametrize("hard", [(), (3, 9)], ids=["answered", "skipped"])
def test_figures_over_every_sample(hard, is_broken):
    results = [
        cb.audit(
            GUESSES, {v: "can't tell" if v in hard else SMALL_TRUTH[v] for v in sample}, delta=0.2
        )
        for sample in itertools.combinations(range(12), 5)
    ]
    faults = np.array([false_figures(result, SMALL_TRUTH) for result in results])
    for rate in faults.mean(axis=0).max(axis=0):
        check(rate, 0.2, is_broken)
    check([false_figures(r, SMALL_TRUTH, joint=True).any() for r in results], 0.2, is_broken)


@pytest.mark.parametrize("hard", [(), (3,)], ids=["answered", "skipped"])
@pytest.mark.parametrize("levels", [3, 1000], ids=["ties", "distinct"])
def test_label_sets_over_every_sample(hard, levels, is_broken):
    model = scored(np.random.default_rng(0).integers(1, levels + 1, (12, 3)) * 1.0)
    failures = []
    for sample in itertools.combinations(range(12), 4):
        result = cb.audit(
            model, {v: None if v in hard else SMALL_TRUTH[v] for v in sample}, delta=0.3
        )
        sets = result.label_sets(0.55)
        failures.append(missed_share(result, sets, SMALL_TRUTH) > sets.bound + 1e-9)
    check(failures, 0.3, is_broken)


@pytest.mark.parametrize("refit", [False, True])
def test_coverage_with_a_learner(refit, is_broken):
    graph, truth = datasets.power_law(600, 3, mixing=0.3, rng=1)
    faults, misses = [], []
    for trial in range(50):
        result = cb.certify(
            graph, datasets.hide_labels(truth, 0.4, rng=trial), delta=0.1, refit=refit
        )
        faults.append(false_figures(result, truth).mean(axis=0))
        sets = result.label_sets(0.12)
        misses.append(missed_share(result, sets, truth) > sets.bound)
    rates = np.r_[np.mean(faults, axis=0), np.mean(misses)]
    if not (refit and is_broken):
        assert ((rates > 0.2) == is_broken).all()


def test_precision_is_the_exact_tail_within_the_class():
    result = cb.certify(GRAPH, LABELS)
    training = {v: c for v, c in LABELS.items() if not result.checked[v]}
    guesses = cb.predict(GRAPH, training).labels
    for name, figures in result.per_class().items():
        checked = result.checked & (guesses == name)
        errors = np.count_nonzero(checked & (name != TRUTH))
        total = errors + round((1 - figures.precision) * figures.n_predicted)
        sizes = figures.n_predicted + checked.sum(), checked.sum()
        assert exact_tail(errors, *sizes, total) >= 0.02 > exact_tail(errors, *sizes, total + 1)


@pytest.mark.parametrize("seed", range(5))
def test_the_figures_of_a_class_agree_with_each_other(seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, 6000, p=[0.03, 0.27, 0.7])
    guesses = np.where(rng.random(6000) < 0.02 * (1 + 3 * seed), rng.permutation(truth), truth)
    result = cb.audit(guesses, cb.datasets.hide_labels(truth, 0.1, rng=seed))
    for figures in result.per_class().values():
        assert round(figures.precision * figures.n_predicted) <= figures.count_low
        assert figures.recall * figures.count_high <= figures.n_predicted + 1e-9
        assert figures.count_low <= figures.count_high


def test_a_class_that_only_the_check_revealed_may_have_no_member_left():
    result = cb.audit(["a"] * 60_000, {v: "a" if v > 1 else "b" for v in range(100)})
    assert result.per_class()["b"].count_low == 0 < result.per_class()["a"].count_low


def test_other_labels_pay_for_each_disagreement():
    own = cb.certify(GRAPH, LABELS)
    other = own.labels.copy()
    other[np.flatnonzero(~own.given & (other == 0))[:100]] = 1
    before, after = own.per_class(), cb.certify(GRAPH, LABELS, predictions=other).per_class()
    for name, lost in (0, 100), (1, 0):
        right = [figures[name].precision * figures[name].n_predicted for figures in (before, after)]
        assert right[0] - lost == pytest.approx(right[1])
    assert after[0].recall < before[0].recall
    assert after[2] == before[2]


def test_label_sets_meet_the_rate_and_hold_the_label():
    result = cb.certify(GRAPH, LABELS)
    loose, strict, hopeless = map(result.label_sets, (0.5, 0.1, 0.001))
    assert 1 <= loose.mean_size < strict.mean_size < hopeless.mean_size == 3
    assert 0.07 < strict.bound <= 0.1
    assert hopeless.bound > 0.001
    assert strict.mask[np.arange(2000), result.labels].all()
    assert (strict.mask[result.given].sum(axis=1) == 1).all()


def test_a_withheld_bound_leaves_no_figure():
    hubs = np.argsort(-GRAPH.degrees)[:300]
    result = cb.certify(GRAPH, {v: TRUTH[v] for v in hubs})
    for figures in result.per_class().values():
        assert (figures.precision, figures.recall) == (0, 0)
        assert (figures.count_low, figures.count_high) == (0, 1700)
    assert result.label_sets(0.1).bound == 1


def test_a_table_that_finds_no_positive_says_so():
    truth = np.where(np.arange(2000) % 16, "ham", "spam")
    labels = {v: str(truth[v]) for v in cb.sample_vertices(GRAPH, 400, rng=0)}
    result = cb.audit(["ham"] * 2000, labels)
    assert "One class for everyone, 'ham', would have done as well" in str(result)
    assert ["'spam'", "29", "0", "0.0%", "0.0%"] in [
        line.split()[:5] for line in str(result).splitlines()
    ]
    assert "One class" not in str(cb.audit(truth, labels))
    facts = json.loads(json.dumps(result.to_dict()))
    assert facts["one_class_as_good"] == "ham"
    assert {"true": "spam", "predicted": "ham", "count": result.errors} in facts["confusion"]


def test_an_audit_offers_what_its_inputs_allow():
    model = cb.predict(GRAPH, LABELS)
    fresh = {v: TRUTH[v] for v in cb.sample_vertices(GRAPH, 500, exclude=LABELS, rng=0)}
    masks = [cb.audit(given, fresh).trusted(0.15).mask for given in (model, model.to_frame())]
    assert masks[0].any()
    assert np.array_equal(*masks)
    with pytest.raises(ValueError, match="need predictions with a confidence"):
        cb.audit(model.labels, fresh).trusted(0.1)
    with pytest.raises(ValueError, match="a single look"):
        cb.audit(model, fresh, anytime=True).label_sets(0.1)
    once, ever = (cb.audit(model, fresh, anytime=flag).per_class()[0] for flag in (False, True))
    assert ever.precision < once.precision
    with pytest.raises(ValueError, match="not tree"):
        cb.certify(GRAPH, LABELS, method="tree").per_class()


def test_classes_that_are_numbers_are_printed_in_their_order():
    guesses = ["10", "2", "1"] * 50
    text = str(cb.audit(guesses, {v: guesses[v] for v in range(30)}))
    assert text.index("'1'") < text.index("'2'") < text.index("'10'")
