import inspect
import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import all_cuts, edge_lists, graph_of, least_k_cut

import cutbound as cb
from cutbound import bounds, datasets
from cutbound.certificates import counts
from cutbound.cuts.minor import Minor

SMALL_WEIGHTS = [st.just(1), st.integers(0, 5), st.floats(0, 1), st.floats(0, 1e300)]


@settings(max_examples=120)
@given(edge_lists(6, SMALL_WEIGHTS), st.integers(2, 3))
def test_no_count_is_below_the_labelings_with_so_light_a_cut(edge_list, k):
    """Lemma 2, with c_k and with its stand-in, and the forest count."""
    graph = graph_of(edge_list[1], edge_list[0])
    minor, _ = Minor.of(graph)
    cuts = sorted(all_cuts(graph, itertools.product(range(k), repeat=graph.n)))
    floors = []
    if graph.n_components < k <= graph.n:
        floors = [counts.proved_floor(minor, k, as_published=flag) for flag in (True, False)]
    for cut, number in list({cut: i + 1 for i, cut in enumerate(cuts)}.items())[::2]:
        logs = [counts.log_paper_count(graph.n, k, cut, floor) for floor in floors]
        logs.append(counts.log_forest_count(minor, graph.n_components, k, cut))
        assert min(logs) >= math.log(number) - 1e-12


def two_cliques(size, weight=1, bridge=1):
    sides = range(size), range(size, 2 * size)
    edges = [(u, v, weight) for side in sides for u, v in itertools.combinations(side, 2)]
    return [*edges, (0, size, bridge), (1, size + 1, bridge)]


def every_third(n, size):
    return {
        v: int(v >= size) for v in cb.sample_vertices(np.zeros((n, n)), n // 3 + 1, rng=0).tolist()
    }


@pytest.mark.parametrize(("scale", "k"), [(1, 2), (6, 2), (0.25, 2), (1, 3)])
def test_the_paper_count_is_theorem_1_at_any_scale(scale, k):
    graph = graph_of(two_cliques(60, scale, scale))
    labels = every_third(120, 60)
    result = cb.certify(graph, labels, method="cut", as_published=True, n_classes=k)
    figures = {"n": 120, "n_labeled": 41, "n_edges": graph.n_edges, "delta": 0.05}
    assert (
        result.bound
        == bounds.implicit_bound(2, 0, k=k, min_k_cut=2 if k == 2 else 61, **figures)
        < 1
    )


def test_weights_without_a_small_common_unit_use_the_other_normaliser():
    result = cb.certify(
        graph_of(two_cliques(60, 1.1, 0.1)),
        every_third(120, 60),
        method="cut",
        as_published=True,
        n_classes=2,
    )
    figures = {"n": 120, "n_labeled": 41, "n_edges": None, "delta": 0.05}
    assert result.bound == bounds.implicit_bound(0.2, 0, k=2, min_k_cut=0.2, **figures) < 1


def test_footnote_3_weighs_components_by_their_unlabelled_vertices():
    graph = graph_of(two_cliques(60)[:-2], 125)
    labels = every_third(120, 60)
    result = cb.certify(graph, labels, method="cut", as_published=True, n_classes=2)
    expected = 5
    for side in 0, 1:
        drawn = sum(label == side for label in labels.values())
        figures = {"n": 60, "n_labeled": drawn, "n_edges": 1770, "delta": 0.05 * (60 - drawn) / 79}
        expected += round(bounds.implicit_bound(0, 0, k=2, min_k_cut=59, **figures) * (60 - drawn))
    assert result.max_errors == expected < 60


def test_the_least_count_pays_for_the_normaliser():
    result = cb.certify(graph_of(two_cliques(60)), every_third(120, 60), method="cut", n_classes=2)
    nats = result.details["log_count"] + math.log(1 + math.log(math.comb(120, 41)))
    assert result.bound == bounds.r_max(0, n=120, n_labeled=41, delta=0.05 / math.exp(nats)) < 1


@pytest.mark.parametrize("as_published", [False, True])
@pytest.mark.parametrize("bridge", [0, 1])
def test_classes_that_are_not_fixed_in_advance_are_paid_for(as_published, bridge):
    graph, labels = graph_of(two_cliques(60, 1, bridge)), every_third(120, 60)
    free, fixed = (
        cb.certify(graph, labels, method="cut", as_published=as_published, **options)
        for options in ({}, {"n_classes": 2, "delta": 0.05 / (6 * math.comb(120, 2))})
    )
    assert free.bound == fixed.bound < 1


def test_a_weak_vertex_spoils_only_the_papers_count():
    dense, truth = datasets.planted_partition(2000, degree=150, mixing=0.001, rng=0)
    graph = cb.Graph.from_edges([*dense.tails, 0], [*dense.heads, 2000])
    labels = datasets.hide_labels(np.append(truth, truth[0]), 0.1, rng=0)
    best, paper = (
        cb.certify(graph, labels, method="cut", n_classes=2, as_published=p) for p in (False, True)
    )
    assert (best.details["count"], paper.bound) == ("forest", 1)
    assert best.bound < 0.3
    assert f"a weight of {paper.details['cut']}, against 1 in the place" in paper.reason
    assert "holdout" in paper.reason


def test_predictions_are_bounded_by_their_own_cut_and_mistakes():
    graph, labels = graph_of(two_cliques(60)), every_third(120, 60)
    predictions = np.arange(120) // 60
    predictions[next(iter(labels))] ^= 1
    result = cb.certify(graph, labels, method="cut", n_classes=2, predictions=predictions)
    assert (result.errors, result.details["cut"]) == (1, cb.cut_size(graph, predictions))

    predictions = np.where(np.isin(range(120), list(labels)), 0, 7)
    strange = cb.certify(graph, labels, method="cut", n_classes=2, predictions=predictions)
    assert (strange.disagreements, strange.bound) == (79, 1)


def test_an_unfinished_search_gives_its_floor_and_never_its_cut(monkeypatch):
    monkeypatch.setattr(counts, "_K_CUT_EFFORT", 0)
    graph = graph_of([*two_cliques(4, 3, 1)[:-2], (3, 4, 1)])
    assert cb.min_k_cut(graph, 3, time_limit=0).value > least_k_cut(graph, 3)
    result = cb.certify(graph, {0: 0, 5: 1, 6: 2}, method="cut", n_classes=3)
    assert 0 < result.details["min_k_cut"] <= least_k_cut(graph, 3)
    assert "min_k_cut" not in inspect.signature(cb.certify).parameters


def test_a_large_graph_takes_the_global_cut_for_its_floor(monkeypatch):
    monkeypatch.setattr(counts, "_MOST_EDGES_TO_SEARCH", 0)
    connected, apart = (Minor.of(graph_of(e))[0] for e in ("0-1:2 1-2:7 2-3:9", "0-1:2 2-3:9"))
    assert counts.proved_floor(connected, 3, as_published=False) == 4
    assert counts.proved_floor(connected, 3, as_published=True) == 9
    assert counts.proved_floor(apart, 3, as_published=False) == 2
