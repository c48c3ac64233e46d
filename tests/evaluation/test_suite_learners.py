"""Suites with features, classifiers and campaigns."""

import numpy as np
import pytest
import scipy.sparse
from suites import OTHER, timeless

import cutbound as cb
from cutbound.cli import main
from cutbound.evaluation.cases import load_case

# The edges say nothing of these classes, and the features say nearly all.
GRAPH, _ = cb.datasets.planted_partition(400, 2, rng=0)
TRUTH = np.random.default_rng(0).integers(2, size=400)
FEATURES = np.random.default_rng(1).normal(6 * TRUTH[:, None], size=(400, 3))
PAIR = GRAPH, TRUTH


def errors(graphs=PAIR, **settings):
    result = cb.evaluate(graphs, trials=1, shares=0.3, n_jobs=1, **settings)
    assert [row["crash"] for row in result.rows] == [None] * len(result.rows)
    return [row["error"] for row in result.rows]


def test_features_reach_the_learners_that_use_them():
    settings = {"learners": ["diffusion", "mincut"], "methods": ["holdout", "tree", "campaign"]}
    without, given = errors(**settings), errors(features=FEATURES, **settings)
    assert min(without) > 0.3
    assert max(given[0], given[3]) < 0.05
    assert [given[place] for place in (1, 2, 4)] == [without[place] for place in (1, 2, 4)]


def test_features_by_name_and_from_archives(tmp_path, capsys):
    parts = {"n": 400, "edges": np.c_[GRAPH.tails, GRAPH.heads], "labels": TRUTH}
    rows = scipy.sparse.csr_array(FEATURES)
    sparse = {
        f"features_{key}": getattr(rows, key) for key in ("data", "indices", "indptr", "shape")
    }
    np.savez(tmp_path / "dense.npz", features=FEATURES, **parts)
    np.savez(tmp_path / "sparse.npz", **sparse, **parts)
    np.save(tmp_path / "features.npy", FEATURES)
    archives = [tmp_path / "dense.npz", tmp_path / "sparse.npz"]
    (without,), (given,) = errors(), errors(features=FEATURES)
    assert errors(archives, features=True) == [given, given]
    assert errors(archives, features={"sparse": tmp_path / "features.npy"}) == [without, given]
    assert main(["evaluate", str(archives[0]), "--features", "--trials=1", "--shares=0.3"]) == 0
    assert f" {given:.2%} " in capsys.readouterr().out


def test_classifiers_give_the_same_rows_in_workers_and_are_known_by_their_settings(tmp_path):
    forest = pytest.importorskip("sklearn.ensemble").RandomForestClassifier
    settings = {"graphs": PAIR, "features": FEATURES, "trials": 1, "shares": 0.3}
    learners = [forest(3, random_state=0), ["mincut", forest(2, random_state=0)]]
    output = tmp_path / "results.csv"
    here = cb.evaluate(learners=learners, output=output, n_jobs=1, **settings)
    assert [(row["learner"], row["error"] < 0.05) for row in here.rows] == [
        ("RandomForestClassifier", True),
        ("mincut or RandomForestClassifier", True),
    ]
    assert timeless(cb.evaluate(learners=learners, n_jobs=2, **settings).rows) == timeless(
        here.rows
    )
    assert errors(learners=learners[0], features=FEATURES) == [here.rows[0]["error"]]
    assert cb.evaluate(learners=learners, output=output, **settings) == here
    with pytest.raises(ValueError, match="other graphs, features"):
        cb.evaluate(learners=learners, output=output, **settings | {"features": FEATURES[:, :2]})
    learners[0].set_params(max_depth=1)
    with pytest.raises(ValueError, match="has changed"):
        cb.evaluate(learners=learners, output=output, **settings)


def test_a_campaign_is_scored_on_the_vertices_that_it_never_asked_about():
    case = load_case("power_law:n=1000")
    (row,) = cb.evaluate(case, trials=1, methods="campaign", shares=0.2, delta=0.1, n_jobs=1).rows
    campaign = cb.Campaign(case.graph, 200, delta=0.1, rng=case.stream("certify/0.2", 0, 0))
    truth, is_open = case.truth.values, np.ones(1000, bool)
    while len(batch := campaign.next_batch()):
        campaign.record({vertex: truth[vertex] for vertex in batch})
        is_open[batch] = False
    result = campaign.certify()
    assert row["error"] == np.count_nonzero((result.labels != truth)[is_open]) / 800
    assert row["bound"] == pytest.approx(result.bound)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": FEATURES[1:]}, "^graph: .*399"),
        ({"features": True}, "no .npz archive"),
        ({"features": FEATURES, "learners": "mincut"}, "features would be ignored"),
        ({"features": {"typo": FEATURES}, "graphs": [PAIR, OTHER]}, "keys among"),
    ],
)
def test_bad_input_is_refused_before_any_trial(settings, message):
    with pytest.raises(ValueError, match=message):
        cb.evaluate(**{"graphs": PAIR} | settings)
