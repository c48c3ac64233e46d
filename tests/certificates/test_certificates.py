import enum
import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from oracles import exact_tail, path

import cutbound as cb
from cutbound import datasets
from cutbound.learners.training import LEARNERS

GRAPH, TRUTH = datasets.power_law(3000, 3, rng=0)
LABELS = datasets.hide_labels(TRUTH, 0.2, rng=0)


def training_set(graph, labels, **options):
    seen = {}
    cb.certify(
        graph, labels, learner=lambda _, given: seen.update(given) or [0] * graph.n, **options
    )
    return seen


def test_the_holdout_bound_is_the_exact_tail_on_the_unlabelled():
    result, training = cb.certify(GRAPH, LABELS), training_set(GRAPH, LABELS)
    held = [v for v in LABELS if v not in training]
    errors = np.count_nonzero(cb.predict(GRAPH, training).labels[held] != TRUTH[held])
    assert (result.errors, result.n_checked, result.n_unlabeled) == (errors, len(held), 2400)
    total, population = errors + result.max_errors, 3000 - len(training)
    assert exact_tail(errors, population, len(held), total) >= 0.05
    assert exact_tail(errors, population, len(held), total + 1) < 0.05
    assert result.bound == result.max_errors / 2400


@pytest.mark.parametrize("learner", LEARNERS)
def test_held_out_labels_change_no_prediction(learner):
    graph, truth = datasets.point_clouds(400, 3, rng=0)
    labels = datasets.hide_labels(truth, 0.2, rng=0)
    training = training_set(graph, labels)
    changed = {v: training.get(v, -7 - v % 2) for v in labels}
    before, after = (cb.certify(graph, given, learner=learner) for given in (labels, changed))
    free = ~before.given
    assert np.array_equal(before.labels[free], after.labels[free])
    assert np.array_equal(before.confidence[free], after.confidence[free])
    assert all(after.labels[v] == label for v, label in changed.items())
    assert after.bound == 1


@pytest.mark.parametrize("method", ["holdout", "tree"])
def test_another_labeling_pays_for_each_disagreement(method):
    own = cb.certify(GRAPH, LABELS, method=method)
    other = own.labels.copy()
    other[np.flatnonzero(~own.given)[:50]] = 9
    other[own.given] = 9
    result = cb.certify(GRAPH, LABELS, method=method, predictions=other)
    assert (result.disagreements, result.max_errors) == (50, own.max_errors + 50)
    assert np.array_equal(result.labels, np.where(own.given, TRUTH, other))


def test_a_refit_uses_all_labels_and_pays_for_it():
    own, refit = cb.certify(GRAPH, LABELS), cb.certify(GRAPH, LABELS, refit=True)
    assert np.array_equal(refit.labels, cb.predict(GRAPH, LABELS).labels)
    assert refit.max_errors == own.max_errors + np.count_nonzero(refit.labels != own.labels)


@pytest.mark.parametrize("method", ["holdout", "tree", "cut"])
def test_known_labels_leave_the_population(method):
    hubs = {int(v): TRUTH[v] for v in np.argsort(-GRAPH.degrees)[:300]}
    result = cb.certify(GRAPH, LABELS, known=hubs, method=method)
    others = hubs.keys() - LABELS.keys()
    assert (result.n_known, result.n_labeled) == (len(others), 600)
    assert result.n_unlabeled == 2400 - len(others)
    assert "uniform" not in (result.reason or "")
    assert others <= training_set(GRAPH, LABELS, known=hubs).keys()


def test_classes_that_are_not_fixed_in_advance_are_paid_for():
    free = cb.certify(GRAPH, LABELS, method="tree")
    fixed = cb.certify(
        GRAPH, LABELS, method="tree", n_classes=3, delta=0.05 / (12 * math.comb(3000, 3))
    )
    assert free.max_errors == fixed.max_errors < 2000
    with pytest.raises(ValueError, match="n_classes is 2, but the labels have 3"):
        cb.certify(GRAPH, LABELS, method="tree", n_classes=2)


def biased_samples():
    rng = np.random.default_rng(0)
    yield (
        rng.choice(3000, 300, replace=False, p=GRAPH.degrees / GRAPH.degrees.sum()),
        GRAPH,
        "more than",
    )
    yield np.arange(1000, 1200), path(3000), "edges among them"


def test_equal_counts_are_an_alarm_only_where_chance_hardly_ever_gives_them():
    graph, rng = cb.Graph.from_edges([], [], n=20_000), np.random.default_rng(0)
    for k, each, is_alarm in (2, 1000, False), (3, 20, False), (7, 20, True):
        labels = dict(zip(rng.permutation(20_000), np.arange(k * each) % k, strict=False))
        assert ("exactly" in (cb.certify(graph, labels).reason or "")) == is_alarm
        assert "exactly" not in (cb.certify(graph, labels, assume_random=True).reason or "")


@pytest.mark.parametrize(("vertices", "graph", "message"), list(biased_samples()))
def test_labels_that_are_not_random_get_no_bound(vertices, graph, message):
    result = cb.certify(graph, {int(v): TRUTH[v] for v in vertices})
    assert result.bound == 1
    assert message in result.reason
    assert "known" in result.reason
    assert result.reason in str(result)
    assert not result.trusted(1).mask.any()


@pytest.mark.parametrize("graph", [GRAPH, cb.Graph.from_edges([0] * 2999, range(1, 3000))])
def test_random_labels_pass_the_screen(graph):
    for trial in range(150):
        labels = datasets.hide_labels(TRUTH, 0.1003, rng=trial)
        assert cb.certify(graph, labels, learner=lambda *_: TRUTH).reason is None


def test_trusted_subsets():
    result = cb.certify(GRAPH, LABELS)
    mask, bound = result.trusted(0.05)
    assert 0.3 < mask.mean() < 0.8
    assert (result.labels != TRUTH)[mask].mean() <= bound <= 0.05 < result.bound + 0.05
    assert not (mask & result.given).any()
    assert result.confidence[mask].min() >= result.confidence[~mask & ~result.given].max()
    assert not result.trusted(0).mask.any()
    assert cb.certify(GRAPH, LABELS, predictions=(result.labels + 1) % 3).trusted(0.9).share == 0
    with pytest.raises(ValueError, match="Only the holdout"):
        cb.certify(GRAPH, LABELS, method="tree").trusted(0.1)


def test_the_ten_trusted_subsets_share_delta():
    whole = cb.certify(GRAPH, LABELS, delta=0.005)
    subsets = cb.certify(GRAPH, LABELS, delta=0.05).trusted_subsets()
    assert (len(subsets), subsets[-1].share, subsets[-1].bound) == (10, 1, whole.bound)
    assert all(0 <= float(repr(s).split()[-1][:-2]) / 100 - s.bound < 1e-3 for s in subsets)


def test_a_tiny_delta_is_neither_certainty_nor_an_error():
    result = cb.certify(GRAPH, LABELS, delta=1e-30)
    assert str(result).startswith(f"With 99.{'9' * 28}% confidence")
    assert not cb.certify(GRAPH, LABELS, delta=5e-324).trusted(0.5).mask.any()


@pytest.mark.parametrize(
    ("labels", "message"),
    [({"c": 1}, "'c' does not exist"), ([1], "in the vertices' order")],
)
def test_an_audit_speaks_of_no_graph(labels, message):
    with pytest.raises(ValueError, match=message) as refusal:
        cb.audit({"a": 1, "b": 2}, labels)
    assert "graph" not in str(refusal.value)


def test_an_audit_refuses_labels_that_were_given():
    result = cb.certify(GRAPH, LABELS)
    table = pd.DataFrame({"node": result.ids, "label": result.labels, "given": result.given})
    fresh = {v: TRUTH[v] for v in cb.sample_vertices(GRAPH, 200, exclude=LABELS, rng=0).tolist()}
    for predictions in result, cb.predict(GRAPH, LABELS), table, table.astype({"given": str}):
        with pytest.raises(ValueError, match=r"was given to these predictions"):
            cb.audit(predictions, LABELS)
        audited = cb.audit(predictions, fresh)
        assert audited.n_unlabeled == 2200
        assert "without the audited labels" in str(audited)


def test_the_anytime_audit_inverts_the_point_mass():
    total = 3 + cb.audit([0] * 200, {v: int(v < 3) for v in range(40)}, anytime=True).max_errors
    masses = [exact_tail(3, 200, 40, t) - exact_tail(2, 200, 40, t) for t in (total, total + 1)]
    assert masses[0] > 0.05 / 41 >= masses[1]


def test_sampled_vertices_are_uniform_and_new():
    graph = cb.Graph.from_edges(list("abcd"), list("bcde"))
    draws = np.array(
        [cb.sample_vertices(graph, 2, exclude=["c"], rng=seed) for seed in range(1200)]
    )
    pairs, counts = np.unique(draws[:, 0] + draws[:, 1], return_counts=True)
    assert set(pairs) == {u + v for u in "abde" for v in "abde" if u != v}
    assert 65 < counts.min() <= counts.max() < 135
    with pytest.raises(ValueError, match="only 4 vertices are left"):
        cb.sample_vertices(graph, 5, exclude={"c": 1})


def test_labels_needed_is_near_the_mark():
    graph, truth = datasets.power_law(10_000, 3, mixing=0.2, rng=1)
    labels = datasets.hide_labels(truth, 0.03, rng=0)
    needed = cb.labels_needed(graph, labels, 0.11)
    reached = cb.certify(graph, datasets.hide_labels(truth, needed.total / 10_000, rng=1))
    assert needed.more == needed.total - 300 > 0
    assert reached.bound == pytest.approx(0.11, abs=0.04)
    hopeless = cb.labels_needed(graph, labels, 0.001)
    assert hopeless.total is None
    assert "out of reach" in str(hopeless)


def test_a_result_prints_its_bound_rounded_up_and_travels():
    result = cb.audit(["a"] * 1000, dict.fromkeys(range(50), "a"), delta=0.025)
    assert result.max_errors / 950 == pytest.approx(0.07263, abs=1e-5)
    assert str(result).startswith("With 97.5% confidence, at most 7.3% of the 950 predicted labels")
    for method in "holdout", "tree", "cut":
        result = cb.certify(GRAPH, LABELS, method=method)
        assert json.loads(json.dumps(result.to_dict()))["bound"] == result.bound
        assert str(pickle.loads(pickle.dumps(result))) == str(result)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ({}, {}, "No vertex has a label"),
        ([0, 1, 0], {}, "nothing to certify"),
        ({5: 0}, {}, "Vertex 5 does not exist"),
        ([1, -1, 1], {}, "Pass a mapping"),
        ({0: 0}, {"delta": 1}, "delta must lie"),
        ({0: 0}, {"delta": math.nan}, "delta must lie"),
        ({0: 0}, {"method": "best"}, "method must be one of"),
        ({0: 0}, {"known": {0: 1}}, "vertex 0 different classes"),
        ({0: 0}, {"refit": True, "predictions": [0, 0, 0]}, "with no refit"),
        ({0: 0}, {"method": "cut", "learner": "mincut", "predictions": [0, 0, 0]}, "or a learner"),
        ({0: 0}, {"method": "tree", "learner": "mincut", "predictions": [0, 0, 0]}, "or a learner"),
        ({0: 0}, {"predictions": [0, 0]}, "2 values for 3 vertices"),
        ({0: 0}, {"rng": -1}, "rng must be"),
    ],
)
def test_bad_input(labels, options, message):
    with pytest.raises(ValueError, match=message):
        cb.certify(path(3), labels, **options)


@pytest.mark.parametrize("method", ["holdout", "tree", "cut"])
@pytest.mark.parametrize("known", [None, {0: "a"}])
@pytest.mark.parametrize("graph", [path(4), cb.Graph.from_edges([], [], n=4)])
def test_too_few_labels_get_a_reason(graph, known, method):
    result = cb.certify(graph, {0: "a"}, known=known, method=method)
    assert (result.bound, set(result.labels)) == (1, {"a"})
    assert result.reason


def test_held_out_labels_do_not_order_classes_that_cannot_be_sorted():
    a, b = enum.Enum("Class", "A B")
    graph, labels = cb.Graph.from_edges([], [], n=10), {0: a, 1: a, 2: b, 3: b}
    for seed in range(12):
        training = training_set(graph, labels, rng=seed)
        variants = ({v: training.get(v, held) for v in labels} for held in (a, b))
        assert len({cb.certify(graph, variant, rng=seed).labels[9] for variant in variants}) == 1


def test_minus_one_cannot_be_a_class_here_and_unknown_there():
    labels, predictions = [0, 1, -1, -1], [0, 1, -1, 0]
    for call in (
        lambda: cb.audit(predictions, labels),
        lambda: cb.certify(path(4), labels, predictions=predictions),
        lambda: cb.certify(path(4), labels, known={3: -1}),
    ):
        with pytest.raises(ValueError, match="-1 is a class in"):
            call()


def test_a_prediction_remembers_the_labels_that_it_saw():
    prediction = cb.predict(GRAPH, LABELS)
    with pytest.raises(ValueError, match="was given the held-out labels"):
        cb.certify(GRAPH, LABELS, learner=lambda *_: prediction)
    others = {v: TRUTH[v] for v in cb.sample_vertices(GRAPH, 99, exclude=LABELS, rng=0).tolist()}
    with pytest.raises(ValueError, match="was given to these predictions"):
        cb.audit(cb.certify(GRAPH, others, predictions=prediction), LABELS)
