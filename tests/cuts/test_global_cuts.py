import itertools
import math
from fractions import Fraction

import igraph
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import (
    WEIGHTS,
    all_cuts,
    edge_lists,
    graph_of,
    is_rounding_of,
    least_k_cut,
    partitions,
    random_graph,
    torus,
)

import cutbound as cb
from cutbound.cuts.minor import Minor
from cutbound.cuts.partitions import floors, global_cut, sparsifier
from cutbound.cuts.partitions.connectivity import light_cuts

FINITE = WEIGHTS[:-1]


@pytest.mark.parametrize(
    ("edges", "value", "labels"),
    [
        ("0-1:3 1-2:2 3-4:5", 0, [0, 0, 0, 1, 1]),
        ("0-1:0.9 1-2:0.15 2-3:0.8 3-0:0.2", 0.35, [0, 0, 1, 1]),
    ],
)
def test_known_cuts(edges, value, labels):
    cut = cb.global_min_cut(graph_of(edges))
    assert (cut.value, cut.lower_bound, cut.labels.tolist()) == (value, value, labels)


def test_one_vertex_has_no_cut():
    with pytest.raises(ValueError, match="needs two vertices"):
        cb.global_min_cut([[0]])


@settings(max_examples=400)
@given(edge_lists(7), st.integers(2, 5))
def test_against_enumeration(edge_list, k):
    graph = graph_of(edge_list[1], edge_list[0])
    k = min(k, graph.n)
    best = least_k_cut(graph, k)
    if best == math.inf:
        with pytest.raises(ValueError, match="No finite cut"):
            cb.min_k_cut(graph, k)
        return
    cut = cb.min_k_cut(graph, k) if k > 2 else cb.global_min_cut(graph)
    assert tuple(cut.labels) in partitions(graph.n, k)
    assert all_cuts(graph, [cut.labels]) == [best]
    assert is_rounding_of(cut.value, best)
    assert cut.lower_bound == cut.value
    hasty = cb.min_k_cut(graph, k, time_limit=0)
    assert hasty.lower_bound <= cut.value <= hasty.value


@pytest.mark.parametrize("seed", range(30))
def test_dense_graphs_against_enumeration(seed):
    rng = np.random.default_rng(seed)
    graph, k = (
        random_graph(8, 30, rng, rng.integers(1, 4, 30) * (0.1 if seed % 2 else 1)),
        3 + seed % 3,
    )
    best = least_k_cut(graph, k)
    assert all_cuts(graph, [cb.min_k_cut(graph, k).labels]) == [best]
    assert cb.karger_stein(graph, k, rng=0).value == pytest.approx(float(best), rel=1e-12)


@given(edge_lists(7, FINITE), st.integers(2, 5))
def test_floors_never_pass_the_optimum(edge_list, k):
    graph = graph_of(edge_list[1], edge_list[0])
    if graph.n_components < k <= graph.n:
        minor, best = Minor.of(graph)[0], least_k_cut(graph, k)
        assert 0 < floors.quick_floor(minor, k) <= best
        assert floors.packing_floor(minor, k, lambda _: None) <= best


@given(edge_lists(8, [st.integers(1, 4)]), st.integers(1, 20))
def test_each_light_cut_is_listed_once(edge_list, threshold):
    graph = graph_of(edge_list[1], edge_list[0])
    if graph.n_components == 1:
        listed = light_cuts(Minor.of(graph)[0].rounded(0)[0], threshold, lambda n_arcs: None)
        found = [tuple(sides ^ sides[0]) for sides in listed]
        splits = partitions(graph.n, 2)
        assert sorted(found) == [
            s for s, c in zip(splits, all_cuts(graph, splits), strict=True) if c < threshold
        ]


@pytest.mark.parametrize("always_stalled", [False, True])
@pytest.mark.parametrize("seed", range(40))
def test_against_igraph(seed, always_stalled, monkeypatch):
    if always_stalled:
        monkeypatch.setattr(global_cut, "is_stalled", lambda *_: True)
    rng = np.random.default_rng(seed)
    graph, _ = cb.datasets.planted_partition(200, 1 + seed % 4, degree=24, mixing=0.004, rng=rng)
    weights = [None, rng.integers(1, 1000, graph.n_edges), rng.lognormal(0, 2, graph.n_edges)][
        seed % 3
    ]
    graph = cb.Graph.from_edges(graph.tails, graph.heads, weights, n=200)
    peer = igraph.Graph(200, np.c_[graph.tails, graph.heads].tolist()).mincut_value(
        capacity=graph.weights.tolist()
    )
    assert cb.global_min_cut(graph).value == pytest.approx(peer, rel=1e-12)


@pytest.mark.parametrize(("shape", "value"), [((300, 300), 4), ((3, 30_000), 4), ((1, 100_000), 2)])
def test_graphs_on_which_contraction_stalls(shape, value):
    assert cb.global_min_cut(torus(*shape)).value == value


def test_a_k_cut_that_the_floors_cannot_prove():
    assert repr(cb.min_k_cut(torus(5, 5), 4)) == "Cut(value 10 on 10 edges, optimal)"


def test_the_time_limit_leaves_a_proved_floor():
    cut = cb.min_k_cut(torus(30, 30), 40, time_limit=0.3)
    assert 39 < cut.lower_bound < cut.value
    assert len(set(cut.labels)) == 40


@settings(max_examples=80)
@given(edge_lists(7, FINITE), st.sampled_from([1, 1.2, 2, 50]))
def test_near_min_cuts_against_enumeration(edge_list, ratio):
    graph = graph_of(edge_list[1], edge_list[0])
    if graph.n_components > 1:
        with pytest.raises(ValueError, match="disconnected"):
            cb.near_min_cuts(graph, ratio)
        return
    splits = partitions(graph.n, 2)
    cuts = all_cuts(graph, splits)
    expected = {
        s for s, c in zip(splits, cuts, strict=True) if c <= Fraction(str(ratio)) * min(cuts)
    }
    result = cb.near_min_cuts(graph, ratio, rng=0)
    assert sorted(tuple(cut.labels) for cut in result) == sorted(expected)


def test_all_minimum_cuts_of_a_cycle_are_found():
    one, two = (cb.near_min_cuts(torus(1, 40), 1, rng=0, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert len({tuple(cut.labels) for cut in one}) == len(one) == math.comb(40, 2)
    assert 0 < one.miss_probability <= 1e-3
    assert [cut.edges.tolist() for cut in one] == [cut.edges.tolist() for cut in two]
    with pytest.raises(ValueError, match="Pass ratio= with a lower value"):
        cb.near_min_cuts(torus(1, 2000), 3)


@pytest.mark.parametrize("k", [2, 3])
def test_karger_stein_finds_planted_cuts(k):
    graph, _ = cb.datasets.planted_partition(45, k, degree=30, mixing=0.01, rng=1)
    cut = cb.karger_stein(graph, k, rng=0)
    assert cut.lower_bound <= cut.value == cb.min_k_cut(graph, k).value
    assert cut.miss_probability <= 1e-3


@pytest.mark.parametrize("seed", range(10))
def test_strength_floors_hold_over_a_wide_range_of_weights(seed):
    rng = np.random.default_rng(seed)
    graph = random_graph(7, 25, rng, rng.uniform(1, 4, 25) * rng.choice([1e-300, 1, 1e300], 25))
    matrix, strengths = graph.to_scipy().toarray(), np.zeros((7, 7))
    for chosen in (c for size in range(2, 8) for c in itertools.combinations(range(7), size)):
        block = np.ix_(chosen, chosen)
        strengths[block] = np.maximum(strengths[block], cb.global_min_cut(matrix[block]).value)
    strengths, found = strengths[graph.tails, graph.heads], sparsifier.strength_floors(graph, 1)
    assert (found <= strengths).all()
    assert (found > strengths / 10).all()


def test_a_wide_range_of_weights_costs_a_sparsifier_few_passes(monkeypatch):
    rng, sizes, inseparable = np.random.default_rng(0), [], sparsifier.inseparable

    def counted(adjacency, threshold):
        sizes.append(len(adjacency.starts) + len(adjacency.neighbors))
        return inseparable(adjacency, threshold)

    monkeypatch.setattr(sparsifier, "inseparable", counted)
    graph = random_graph(1000, 3000, rng, 10 ** rng.uniform(-300, 300, 3000))
    assert cb.sparsify(graph, 0.9, rng=0).n_edges < graph.n_edges / 2
    assert sum(sizes) < 200 * (graph.n + 2 * graph.n_edges)
