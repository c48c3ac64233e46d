"""The user's own models, lists of learners, class weights, and predictions as tables."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from oracles import path
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

import cutbound as cb
from cutbound import datasets

GRAPH, CODES = datasets.planted_partition(900, 3, mixing=0.6, rng=0)
NAMES = np.array(["ant", "bee", "cow"])
TRUTH = NAMES[CODES]
X = 4 * np.eye(3)[CODES] + np.random.default_rng(0).standard_normal((900, 3))
LABELS = dict(enumerate(TRUTH[:150].tolist()))
CHANCES = np.random.default_rng(1).dirichlet([1, 1, 1], 900)


@pytest.mark.parametrize("weights", [None, {"bee": 9}])
def test_a_classifier_is_copied_and_its_probabilities_are_the_scores(weights):
    model = LogisticRegression(class_weight=weights)
    result = cb.predict(GRAPH, LABELS, learner=model, features=X)
    assert not hasattr(model, "coef_")
    expected = model.fit(X[:150], TRUTH[:150]).predict_proba(X)[150:]
    np.testing.assert_allclose(result.scores[150:], expected, atol=1e-9)
    np.testing.assert_allclose(result.confidence[150:], expected.max(axis=1))


@pytest.mark.parametrize(
    "model",
    [
        LinearSVC(),
        GaussianNB(),
        RandomForestClassifier(9),
        OutputCodeClassifier(LinearSVC(), code_size=9),
    ],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.parametrize("kind", ["sparse", "frame"])
def test_any_classifier_takes_any_features_and_repeats_itself(model, kind):
    frame = pd.DataFrame(X).assign(word=TRUTH, gaps=np.where(X[:, 0] > 1, np.nan, 1))
    features = frame if kind == "frame" else sp.csr_array(X)
    first, second = (cb.predict(GRAPH, LABELS, learner=model, features=features) for _ in "12")
    assert (first.labels == TRUTH).mean() > 0.9
    assert np.array_equal(first.scores, second.scores)


def test_a_model_that_names_columns_gets_the_frame():
    frame = pd.DataFrame({"word": TRUTH, "noise": X[::-1, 0]}).sample(frac=1, random_state=0)
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["word"])), LinearSVC())
    assert (cb.predict(GRAPH, LABELS, learner=model, features=frame).labels == TRUTH).all()


@pytest.mark.parametrize(
    "learner",
    [
        lambda graph, labels: CHANCES,
        lambda graph, labels: (5 * CHANCES).tolist(),
        lambda graph, labels, features: features,
        lambda graph, labels: pd.DataFrame(CHANCES, columns=NAMES).iloc[::-1, ::-1],
        lambda graph, labels: cb.Prediction.from_scores(graph, NAMES[::-1], CHANCES[:, ::-1]),
    ],
)
def test_a_function_may_return_probabilities(learner):
    result = cb.predict(GRAPH, LABELS, learner=learner, features=CHANCES)
    np.testing.assert_allclose(result.scores[150:], CHANCES[150:])
    assert (result.labels == NAMES[CHANCES.argmax(axis=1)])[150:].all()


def test_one_column_is_the_chance_of_the_second_class():
    result = cb.predict(path(4), {0: "a", 3: "b"}, learner=lambda *_: np.array([0, 0.8, 0.3, 1]))
    assert (result.labels.tolist(), result.confidence[1]) == (list("abab"), pytest.approx(0.8))


def test_numbered_classes_keep_their_columns_when_training_lacks_one():
    result = cb.predict(GRAPH, {0: 0, 1: 2}, learner=lambda *_: CHANCES)
    assert (result.labels == CHANCES.argmax(axis=1))[2:].all()


def test_a_list_yields_its_best_learner_and_not_one_that_memorises():
    def parrot(graph, labels):
        return [labels.get(vertex, "ant") for vertex in range(graph.n)]

    result = cb.predict(GRAPH, LABELS, learner=[parrot, "harmonic", GaussianNB()], features=X)
    alone = cb.predict(GRAPH, LABELS, learner=GaussianNB(), features=X)
    assert result.learner == "GaussianNB"
    assert np.array_equal(result.scores, alone.scores)


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_prediction_that_saw_the_held_out_labels_is_refused(is_listed):
    labels = {v: TRUTH[v] for v in datasets.hide_labels(CODES, 0.2, rng=0)}
    seen = cb.predict(GRAPH, labels)
    learner = ["harmonic", lambda *_: seen] if is_listed else lambda *_: seen
    with pytest.raises(ValueError, match="held-out labels"):
        cb.certify(GRAPH, labels, learner=learner)


def test_class_weights_move_the_labels_and_leave_the_chances():
    result = cb.predict(GRAPH, LABELS, learner=lambda *_: CHANCES, class_weight={"bee": 4})
    chances = CHANCES[150:] / CHANCES[150:].sum(axis=1, keepdims=True)
    codes = (chances * [1, 4, 1]).argmax(axis=1)
    assert np.array_equal(result.labels[150:], result.classes[codes])
    np.testing.assert_allclose(result.scores[150:], chances)
    np.testing.assert_allclose(result.confidence[150:], chances[np.arange(len(codes)), codes])


@pytest.mark.parametrize("learner", ["diffusion", "harmonic"])
def test_balanced_weights_find_a_rare_class(learner):
    graph, groups = datasets.planted_partition(4000, 10, mixing=0.5, rng=0)
    truth = (groups == 0) & (np.random.default_rng(0).random(4000) < 0.6)
    labels = datasets.hide_labels(truth, 0.15, rng=0)
    plain, balanced = (
        cb.predict(graph, labels, learner=learner, class_weight=weight).labels[truth].mean()
        for weight in (None, "balanced")
    )
    assert balanced > max(plain + 0.15, 0.6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learner": []}, "empty list"),
        ({"learner": ["harmonic", "magic"]}, "must be one of"),
        ({"learner": GaussianNB()}, "Pass features="),
        ({"learner": GaussianNB, "features": X}, r"Pass GaussianNB\(\)"),
        ({"learner": LinearRegression(), "features": X}, "must be a classifier"),
        ({"learner": "harmonic", "features": X}, "edges alone"),
        ({"learner": lambda *_: np.log(CHANCES)}, "softmax"),
        ({"learner": lambda *_: CHANCES * np.nan}, "nan at vertex 0"),
        ({"learner": lambda *_: CHANCES[:, :2]}, "2 columns for 3 classes"),
        ({"learner": lambda *_: CHANCES[1:]}, "899 rows"),
        ({"class_weight": "even"}, "class_weight must be"),
        ({"class_weight": {"bee": 0}}, "above 0"),
        ({"class_weight": {"wasp": 2}}, "names 'wasp'"),
        ({"class_weight": "balanced", "learner": "mincut"}, "no scores"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cb.predict(GRAPH, LABELS, **options)


def test_scores_need_distinct_classes():
    with pytest.raises(ValueError, match="no class twice"):
        cb.Prediction.from_scores(GRAPH, ["a", "b", "a"], CHANCES)
