"""Features in every container and file, and what the default learner makes of them."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from oracles import edge_lists, graph_of, path

import cutbound as cb
from cutbound import datasets
from cutbound._random import Streams
from cutbound.features.products import times, transposed_times
from cutbound.features.table import Features
from cutbound.labels.labels import Labels
from cutbound.learners.folds import Effort, Folds
from cutbound.learners.stacking import linear
from cutbound.learners.training import Trainer

N, RNG = 1200, np.random.default_rng(0)
GRAPH, TRUTH = datasets.planted_partition(N, 3, mixing=0.5, rng=0)
LABELS = datasets.hide_labels(TRUTH, 0.15, rng=0)
NARROW = (3 * np.eye(3)[TRUTH] + RNG.standard_normal((N, 3))).astype(np.float32)
WORDS = RNG.random((N, 300)) < np.where(np.arange(300) % 3 == TRUTH[:, None], 0.06, 0.01)
DENSE = NARROW @ RNG.standard_normal((3, 400)) + RNG.standard_normal((N, 400))
NAMES = np.array(["ant", "bee", "cow"], object)[TRUTH]


def scores(features, **options):
    return cb.predict(GRAPH, LABELS, features=features, **options).scores


def error(features, graph=GRAPH, truth=TRUTH, labels=LABELS):
    return (cb.predict(graph, labels, features=features).labels != truth).mean()


@pytest.mark.parametrize("matrix", [NARROW, WORDS.astype(np.float32)], ids=["narrow", "words"])
def test_the_container_does_not_matter(matrix):
    expected, frame = scores(matrix), pd.DataFrame(matrix).sample(frac=1, random_state=0)
    with_ids = frame.rename_axis("node").reset_index()
    for same in sp.coo_matrix(matrix), sp.csc_array(matrix), frame, with_ids, pl.DataFrame(matrix):
        np.testing.assert_allclose(scores(same), expected, atol=0.02)
        assert Features.of(GRAPH, same).digest == Features.of(GRAPH, matrix).digest


def test_tensors():
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(NARROW, requires_grad=True)
    for same in tensor, tensor.detach().to_sparse():
        assert np.array_equal(Features.of(GRAPH, same).numbers, NARROW)


@pytest.mark.parametrize(
    "features",
    [
        NARROW,
        np.exp(40 * NARROW.astype(float)),
        np.where(NARROW > 1.5, np.nan, 0),
        WORDS,
        sp.csr_array((np.ones(N), TRUTH * 10**12, np.arange(N + 1))),
        DENSE,
        DENSE[:, :100],
        NAMES.tolist(),
        pd.Series(pd.Categorical(TRUTH)),
        {"bio": [f"No. {v}: I'm {'an ' if v % 2 else ''}{name}!" for v, name in enumerate(NAMES)]},
        {"day": [datetime.date(2020 + code, 1, 1 + v % 28) for v, code in enumerate(TRUTH)]},
        {"noise": [f"w{v % 100}" for v in range(N)], "size": [f"{x},5" for x in TRUTH]},
        pl.DataFrame({"name": [None if name == "ant" else name for name in NAMES]}),
    ],
    ids=range(13),
)
def test_every_kind_of_feature_is_learnt_from(features):
    assert error(features) < 0.1 < 0.3 < error(None)


def test_text_that_is_numbers_is_read_as_numbers():
    columns = {"a": ["1,200", "n/a", "30"], "b": ["0,5", "-2", "1e1"], "zip": ["007", "007", "08"]}
    features = Features.of(path(3), columns)
    np.testing.assert_array_equal(features.numbers, [[1200, 0.5], [np.nan, -2], [30, 10]])
    assert features.counts.toarray().tolist() == [[1], [1], [0]]


@pytest.mark.parametrize("features", [NARROW, WORDS, DENSE], ids=["narrow", "words", "dense"])
def test_useless_features_cost_nothing(features):
    assert error(features[RNG.permutation(N)]) <= 1.03 * error(None)


def test_a_class_that_no_sum_of_features_tells_apart():
    table = RNG.standard_normal((N, 6))
    truth = table[:, 0] * table[:, 1] > 0
    assert error(table, truth=truth, labels=datasets.hide_labels(truth, 0.2, rng=0)) < 0.12


def test_features_decide_where_no_edge_leads():
    assert error(NARROW, cb.Graph.from_edges([], [], n=N)) < 0.06


@pytest.mark.parametrize("features", [NARROW, WORDS], ids=["narrow", "words"])
def test_a_fit_depends_neither_on_threads_nor_on_earlier_fits(features):
    labels = Labels.of(np.arange(200), TRUTH[:200])
    fresh, used = (Trainer.of(GRAPH, None, Streams(0), n, features=features) for n in (1, 3))
    used.fit(labels.subset(np.arange(200) < 50))
    assert np.array_equal(fresh.fit(labels).table, used.fit(labels).table)


@settings(max_examples=60)
@given(edge_lists(weights=[st.integers(0, 3), st.floats(0, 1e300)]), st.data())
def test_any_features_give_probabilities(edge_list, data):
    n, edges = edge_list
    labels = data.draw(st.dictionaries(st.integers(0, n - 1), st.sampled_from("abc"), min_size=1))
    shape = n, data.draw(st.sampled_from([1, 3, 70, 400]))
    table = data.draw(arrays(float, shape, elements=st.floats(allow_infinity=False)))
    result = cb.predict(graph_of(edges, n), labels, features=table)
    assert (result.scores >= 0).all()
    np.testing.assert_allclose(result.scores.sum(axis=1), 1)


def test_held_out_scores_are_those_of_a_ridge_regression_without_the_fold(monkeypatch):
    monkeypatch.setattr(linear, "_PENALTIES", [0.3])
    folds = Folds.of(Labels.of(np.arange(30), TRUTH[:30]), Labels.none(), RNG, Effort(5, 5, 30))
    rows, targets = (x - x.mean(axis=0) for x in (NARROW[:30].astype(float), np.eye(3)[TRUTH[:30]]))
    penalty, is_seen = 0.3 * (rows**2).sum() / 30, folds.numbers != 0
    gram = rows[is_seen].T @ rows[is_seen] + penalty * np.eye(3)
    expected = rows[~is_seen] @ np.linalg.solve(gram, rows[is_seen].T @ targets[is_seen])
    np.testing.assert_allclose(linear.ridge(NARROW, folds).held_out[:6], expected, atol=1e-5)


@pytest.mark.parametrize("width", [0, 1, 7, 8, 13, 32, 75])
def test_sparse_products(width):
    matrix, table = sp.csr_array(WORDS[:300] * DENSE[:300, :300], dtype="f4"), DENSE[:300, :width]
    np.testing.assert_allclose(times(matrix, table), matrix @ table, atol=1e-3)
    np.testing.assert_allclose(transposed_times(matrix, table), matrix.T @ table, atol=1e-3)


def test_left_out_mistakes_cover_the_random_labels_and_estimate_the_error():
    random, chosen = (Labels.of(part, TRUTH[part]) for part in np.split(np.arange(400), [300]))
    labeling = Trainer.of(GRAPH, None, Streams(0), 1).fit(random, chosen)
    assert len(labeling.left_out) == 300
    assert labeling.left_out.mean() == pytest.approx(
        (labeling.codes != TRUTH)[400:].mean(), abs=0.1
    )


def test_degrees_are_features_of_every_graph():
    graph, _ = datasets.power_law(4000, rng=0)
    truth = graph.degrees > np.quantile(graph.degrees, 0.94)
    assert error(None, graph, truth, datasets.hide_labels(truth, 0.1, rng=0)) < truth.mean() / 2


@pytest.mark.parametrize("graph", [path(6000), datasets.power_law(6000, rng=0)[0]])
def test_classes_that_ignore_the_edges_get_the_commonest(graph):
    truth = np.random.default_rng(1).random(6000) < 0.2
    assert error(None, graph, truth, datasets.hide_labels(truth, 0.05, rng=0)) < truth.mean()


@pytest.mark.parametrize("learner", ["diffusion", "harmonic"])
def test_known_labels_of_one_class_do_no_harm(learner):
    graph, groups = datasets.power_law(6000, 12, mixing=0.4, rng=0)
    truth, trainer = groups == 0, Trainer.of(graph, learner, Streams(0), 1)
    known = 200 + np.flatnonzero(truth[200:])[:100]
    random, chosen = Labels.of(np.arange(200), truth[:200]), Labels.of(known, truth[known])
    plain, lopsided = (
        np.delete(trainer.fit(random, *more).codes != truth, known).mean()
        for more in ([], [chosen])
    )
    assert lopsided < plain


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (NARROW.T, "3 rows for 1,200 vertices"),
        (NARROW[:, :0], "hold no number"),
        (NARROW[..., None], "two dimensions"),
        (NARROW * 1j, "real number"),
        (np.where(NARROW > 5, np.inf, 0), "is infinite at vertex"),
        (sp.csr_array(np.where(WORDS, -np.inf, 0)), "is infinite at vertex"),
        ({"age": ["inf"] * N}, "'age' is infinite"),
        ({"tags": [["a"]] * N}, "'tags'"),
        (pd.DataFrame(NARROW)[1:], "lacks vertex 0"),
        (pd.DataFrame(NARROW, np.arange(N) // 2), "two rows for vertex 0"),
        (["age"], "no column 'age'"),
        (3, "must be an array"),
    ],
    ids=range(12),
)
def test_bad_features(features, message):
    with pytest.raises((ValueError, TypeError), match=message):
        scores(features)


def test_a_node_table_is_read_by_named_columns(tmp_path):
    file = tmp_path / "nodes.csv"
    file.write_text("id,Age,Label,note\n2,45,a,x\n0,31,,y\n1,,b,z\n9,1,,\n")
    assert cb.read_features(file, path(3), ["age"])["Age"].tolist() == ["31", None, "45"]
    for columns, message in (None, "columns="), ("label", "holds the labels"), ("x", "'note'"):
        with pytest.raises(ValueError, match=message):
            cb.read_features(file, path(3), columns)
    with pytest.raises(ValueError, match="Vertex 3 has no row"):
        cb.read_features(file, path(4), "Age")


def test_a_matrix_is_read_whole(tmp_path):
    np.save(tmp_path / "a.npy", WORDS)
    np.savez(tmp_path / "b.npz", WORDS)
    sp.save_npz(tmp_path / "c.npz", sp.csc_array(WORDS))
    for file in tmp_path.iterdir():
        assert (sp.csr_array(cb.read_features(file, GRAPH)).toarray() == WORDS).all()
        file.write_bytes(file.read_bytes()[:300])
        with pytest.raises(ValueError, match=file.name):
            cb.read_features(file, GRAPH)


def test_a_prediction_as_a_table():
    graph = path(2).with_columns({"Label": ["x", "y"], "age": [3, 4]})
    frame = cb.predict(graph, {0: "a"}, features=["age"]).to_frame()
    assert list(frame) == ["node", "label", "confidence", "given", "node_Label", "age"]
    assert frame.iloc[1].tolist() == [1, "a", 1, False, "y", 4]
