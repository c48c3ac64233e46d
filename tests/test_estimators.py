import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import cutbound as cb
from cutbound.estimators import CertifiedClassifier

X, TRUTH = make_blobs(600, centers=[[0, 0], [0, 5], [5, 0]], random_state=0)
Y = np.where(np.random.default_rng(0).random(600) < 0.3, TRUTH, -1)


@pytest.mark.filterwarnings("ignore:y holds only -1", "ignore:Precomputed sparse input")
@parametrize_with_checks(
    [
        CertifiedClassifier(),
        CertifiedClassifier("precomputed"),
        CertifiedClassifier(metric="precomputed", random_state=None, n_jobs=-2),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), CertifiedClassifier()).fit(X[:500], Y[:500])
    model = pipeline[-1]
    error = (model.transduction_ != TRUTH[:500])[Y[:500] == -1].mean()
    assert error <= model.certificate_.bound < 0.15
    assert model.classes_.tolist() == [0, 1, 2]
    assert (model.label_distributions_.argmax(axis=1) == model.transduction_).all()
    assert pipeline.score(X[500:], TRUTH[500:]) > 0.95


def test_cross_validation_slices_both_sides_of_a_pairwise_matrix():
    for options, matrix in [
        ({"kernel": "precomputed"}, cb.knn_graph(X).to_scipy()),
        ({"metric": "precomputed"}, pairwise_distances(X)),
    ]:
        assert cross_val_score(CertifiedClassifier(**options), matrix, TRUTH, cv=3).min() > 0.95


def test_distances_give_the_graph_of_their_points():
    model = CertifiedClassifier(metric="precomputed").fit(pairwise_distances(X), Y)
    assert (model.transduction_ == cb.certify(cb.knn_graph(X), Y).labels).all()


def test_no_random_state_means_numpys_global_one():
    def checked(seed):
        np.random.seed(seed)  # noqa: NPY002
        return CertifiedClassifier(random_state=None).fit(X, Y).certificate_.checked.tolist()

    assert checked(1) == checked(1) != checked(2)


def test_every_kernel_gives_the_result_of_certify():
    graph = cb.knn_graph(X, 7)
    expected, matrix = cb.certify(graph, Y, delta=0.01, features=X), graph.to_scipy()
    for kernel, data in ("knn", X), ("precomputed", matrix), ("precomputed", matrix.toarray()):
        model = CertifiedClassifier(kernel, n_neighbors=7, delta=0.01)
        model.fit(data, Y, features=None if kernel == "knn" else X)
        assert model.certificate_.to_dict() == expected.to_dict()
        assert (model.transduction_ == expected.labels).all()
    scores = model.label_distributions_
    votes = model.predict_proba(np.array([3 * np.eye(600)[4], np.zeros(600)]))
    assert votes == pytest.approx(np.array([scores[4], scores.mean(axis=0)]))


@pytest.mark.parametrize(("dtype", "marker"), [(object, -1), (object, "-1"), (str, -1)])
def test_classes_as_text(dtype, marker):
    y = np.array(["ant", "bee", "cricket", marker], dtype)[Y]
    model = CertifiedClassifier(random_state=np.random.RandomState(0)).fit(X, y)
    assert model.classes_.tolist() == ["ant", "bee", "cricket"]
    assert (model.transduction_ == y)[Y >= 0].all()
    assert model.predict([[5, 0]]).tolist() == ["cricket"]


def test_beside_the_number_the_text_minus_one_is_a_class():
    y = np.array(["-1", "0", "1", -1], object)[Y]
    assert CertifiedClassifier().fit(X, y).classes_.tolist() == ["-1", "0", "1"]


def test_with_every_label_there_is_nothing_to_certify():
    model = CertifiedClassifier().fit(X, Y).fit(X, TRUTH)
    assert model.certificate_ is None
    assert (model.transduction_ == TRUTH).all()


def test_the_classes_minus_and_plus_one_get_no_false_bound():
    with pytest.warns(UserWarning, match="-1 is read as a class"):
        model = CertifiedClassifier().fit(X, np.where(TRUTH, 1, -1))
    assert (model.classes_.tolist(), model.certificate_) == ([-1, 1], None)


def test_x_serves_as_features_where_the_graph_is_misled_by_its_scale():
    skewed = np.c_[X, 1000 * np.random.default_rng(1).random(600)]
    edges_only = CertifiedClassifier(learner="harmonic").fit(skewed, Y).transduction_
    for learner in None, LogisticRegression(max_iter=999):
        found = CertifiedClassifier(learner=learner).fit(skewed, Y).transduction_
        assert (found != TRUTH).mean() < 0.04 < (edges_only != TRUTH).mean()


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({}, np.full(600, -1), "No point has a label"),
        ({}, np.where(Y < 0, 0, np.where(TRUTH, 1, -1)), "either -1 or 0 may mean"),
        ({"kernel": "rbf"}, Y, "kernel must be one of"),
        ({"kernel": "precomputed"}, Y, "must be square"),
        ({"delta": 5}, TRUTH, "delta must lie"),
        ({"random_state": -1}, TRUTH, "random_state must be"),
        ({"n_jobs": 0}, TRUTH, "n_jobs must not be 0"),
    ],
)
def test_bad_input(options, y, message):
    with pytest.raises(ValueError, match=message):
        CertifiedClassifier(**options).fit(abs(X), y)


def test_refit_trains_on_all_labels():
    model = CertifiedClassifier(n_neighbors=7, refit=True).fit(X, Y)
    expected = cb.certify(cb.knn_graph(X, 7), Y, features=X, refit=True)
    assert (model.transduction_ == expected.labels).all()
    assert model.certificate_.bound == expected.bound
