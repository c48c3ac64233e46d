"""The default learner: honest confidences, and the failures that its parts are there to prevent."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.optimize
import scipy.special

import cutbound as cb
from cutbound import datasets
from cutbound.features import embedding
from cutbound.learners.stacking.stack import most_probable


def gap(result, truth):
    """The mean difference between confidence and accuracy, over tenths of the open vertices."""
    is_open = ~result.given
    excess = (result.confidence - (result.labels == truth))[is_open]
    tenths = np.array_split(excess[np.argsort(result.confidence[is_open])], 10)
    return np.mean([abs(tenth.mean()) for tenth in tenths])


def error(result, truth):
    return (result.labels != truth)[~result.given].mean()


def table(n):
    return cb.Graph.from_edges([], [], n=n)


@pytest.mark.parametrize("start", [0, 8])
def test_newton_finds_the_weights_that_scipy_finds(start):
    rng, k, count = np.random.default_rng(0), 3, 200
    truth, scores = rng.integers(k, size=count), rng.standard_normal((4, k, count), "f4")
    scores[:, truth, np.arange(count)] += np.array([[1], [-1], [-0.5], [0.3]])
    mean, precision, least = np.full(4, start), np.array([1, 2, 3, 0.1]), [0, -np.inf, 0, 0]

    def loss(weights):
        chances = scipy.special.log_softmax(np.tensordot(weights, scores, 1), axis=0)
        return precision @ (weights - mean) ** 2 / 2 - chances[truth, np.arange(count)].sum()

    expected = scipy.optimize.minimize(loss, mean, bounds=scipy.optimize.Bounds(least))
    weights, _ = most_probable(scores, truth, mean, precision, np.array(least))
    assert loss(weights) == pytest.approx(expected.fun, abs=0.05)
    assert weights[2] == 0


@pytest.mark.parametrize("class_weight", [None, {0: 6}])
@pytest.mark.parametrize("mixing", [0.35, 0.93])
def test_confidences_are_probabilities(mixing, class_weight):
    graph, truth = datasets.planted_partition(8000, 3, mixing=mixing, rng=1)
    result = cb.predict(graph, datasets.hide_labels(truth, 0.1, rng=0), class_weight=class_weight)
    assert gap(result, truth) < 0.04 < error(result, truth)


def test_confidences_stay_probabilities_after_guided_labels():
    graph, truth = datasets.point_clouds(8000, 4, rng=1)
    drawn, known = datasets.hide_labels(truth, 0.03, rng=0), {}
    for _ in range(3):
        doubtful = np.argsort(cb.predict(graph, drawn, known=known).confidence)[:300]
        known |= {int(vertex): truth[vertex] for vertex in doubtful}
    result = cb.predict(graph, drawn, known=known)
    assert result.given.sum() == len(drawn) + 900
    assert gap(result, truth) < 0.04


def test_classes_that_no_label_has_lower_the_confidence():
    graph, truth = datasets.planted_partition(6000, 200, degree=12, mixing=0.02, rng=0)
    result = cb.predict(graph, datasets.hide_labels(truth, 0.04, rng=0))
    assert abs(result.confidence[~result.given].mean() - 1 + error(result, truth)) < 0.12


@pytest.mark.parametrize("has_clusters", [False, True])
def test_sixty_labels_do_no_worse_than_one_class_for_everyone(has_clusters):
    graph, groups = datasets.power_law(3000, 10, rng=0)
    chances = 0.4 * (groups < 4) if has_clusters else 0.2
    truth = np.random.default_rng(0).random(3000) < chances
    draws = (datasets.hide_labels(truth, 0.02, rng=seed) for seed in range(10))
    assert np.mean([error(cb.predict(graph, each), truth) for each in draws]) < 1.02 * truth.mean()


def test_votes_sharpen_sparse_communities():
    graph, truth = datasets.planted_partition(5000, 8, mixing=0.6, degree=20, rng=0)
    # Label propagation alone gets over a quarter wrong.
    assert error(cb.predict(graph, datasets.hide_labels(truth, 0.1, rng=0)), truth) < 0.18


def test_a_part_that_no_label_reaches_stays_in_doubt():
    graph, truth = datasets.planted_partition(3000, 3, degree=20, mixing=0, rng=0)
    labels = datasets.hide_labels(truth, 0.03, rng=0)
    result = cb.predict(graph, {vertex: code for vertex, code in labels.items() if code < 2})
    assert result.confidence[truth == 2].max() < 0.75 < result.confidence[truth < 2].min()


def test_a_plain_graph_needs_no_scipy():
    code = "import sys, cutbound; cutbound.predict(cutbound.grid_graph((9, 9)), {0: 0, 80: 1})"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'scipy' not in sys.modules"], check=True)


def test_a_class_with_a_taste_for_another():
    firsts = np.random.default_rng(0).integers(6, size=2000)
    couples, truth = cb.Graph.from_edges(range(2000), range(2000, 4000)), np.r_[firsts, firsts ^ 1]
    # Half of the open vertices have a labelled partner, and the others can only be guessed.
    assert error(cb.predict(couples, datasets.hide_labels(truth, 0.5, rng=0)), truth) < 0.5


def test_a_sparsely_labelled_grid_is_filled_as_well_as_by_a_harmonic_function():
    graph, truth = datasets.pixel_grid(200, 200, rng=1)
    labels = datasets.hide_labels(truth, 0.01, rng=0)
    own, peer = (cb.predict(graph, labels, learner=name) for name in ("diffusion", "harmonic"))
    assert error(own, truth) < 1.1 * error(peer, truth)


def test_texts_are_learnt_across_word_forms():
    rng, n = np.random.default_rng(0), 1500
    stems = ["".join(rng.choice(list("abcdefghijklmnop"), 7)) for _ in range(60)]
    truth = rng.integers(20, size=n)
    texts = [f"please {stems[3 * c + v % 3]}{v} for me" for v, c in enumerate(truth)]
    result = cb.predict(table(n), datasets.hide_labels(truth, 0.15, rng=0), features={"t": texts})
    assert error(result, truth) < 0.1


@pytest.mark.parametrize("has_edges", [False, True])
@pytest.mark.parametrize("width", [5, 100, "words"])
def test_features_of_huge_graphs_are_used_as_they_are(monkeypatch, has_edges, width):
    monkeypatch.setattr(embedding, "_MOST_VERTICES", 0)
    monkeypatch.setattr("cutbound.learners.stacking.learner._MOST_ROWS_TO_JOIN", 0)
    graph, truth = datasets.planted_partition(1500, 3, mixing=0.6, rng=0)
    rng = np.random.default_rng(0)
    if width == "words":
        features = rng.random((1500, 300)) < np.where(
            np.arange(300) % 3 == truth[:, None], 0.1, 0.01
        )
    else:
        features = rng.standard_normal((1500, width)) + 4 * (np.arange(width) == truth[:, None])
    labels = datasets.hide_labels(truth, 0.3, rng=0)
    result = cb.predict(graph if has_edges else table(1500), labels, features=features)
    assert error(result, truth) < 0.06


def machine(n, k, rng):
    """The truth, and a table whose guesses are far less often right than they claim."""
    truth, skill = rng.integers(k, size=n), rng.uniform(0.4, 1, n)
    guess = np.where(rng.random(n) < skill, truth, rng.integers(k, size=n))
    return truth, table(n).with_columns({"guess": guess, "sure": skill**0.1})


def test_machine_labels_alone_are_given_back():
    _, rows = machine(300, 4, np.random.default_rng(0))
    result = cb.predict(rows, machine_labels=("guess", "sure"))
    assert np.array_equal(result.labels, rows.columns["guess"])
    np.testing.assert_allclose(result.confidence, rows.columns["sure"], atol=2e-4)


@pytest.mark.parametrize("count", [10, 60, 400])
@pytest.mark.parametrize("k", [3, 300])
def test_labels_calibrate_a_machine_and_do_not_spoil_it(k, count):
    truth, rows = machine(3000, k, np.random.default_rng(0))
    draws = (datasets.hide_labels(truth, count / 3000, rng=seed) for seed in range(3))
    results = [cb.predict(rows, labels, machine_labels=("guess", "sure")) for labels in draws]
    for result in results:
        assert error(result, truth) <= (rows.columns["guess"] != truth)[~result.given].mean() + 0.01
    # The machine's own confidences are off by 0.25.
    assert count < 400 or np.mean([gap(result, truth) for result in results]) < 0.07


def test_a_machines_habit_is_corrected_and_its_silence_filled():
    graph, truth = datasets.planted_partition(3000, 4, mixing=0.6, rng=0)
    names = np.array(["ant", "bee", "cow", "doe"])
    guesses = dict(enumerate(np.char.title(names[[1, 0, 2, 3]])[truth[:2700]].tolist()))
    labels = {vertex: names[truth[vertex]] for vertex in range(0, 3000, 10)}
    result = cb.predict(graph, labels, machine_labels=guesses)
    assert result.classes.tolist() == names.tolist()
    assert (result.labels[:2700] == names[truth[:2700]]).all()
    assert (result.labels[2700:] == names[truth[2700:]]).mean() > 0.5


def test_only_the_default_learner_takes_machine_labels():
    with pytest.raises(cb.InputError) as caught:
        cb.predict(table(2), {0: 1}, learner="harmonic", machine_labels=[1, 2])
    assert caught.value.option == "machine_labels"
