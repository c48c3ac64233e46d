import itertools
import math
from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import WEIGHTS, all_cuts, edge_lists, edges_of, graph_of, least_k_cut, random_graph
from scipy.stats import chisquare

import cutbound as cb
from cutbound._kernels.graph.traversal import fill_tour
from cutbound.cuts.partitions.sparsifier import strength_floors
from cutbound.trees.forests import KINDS, forest_edges, one_per_component

GRAPHS = [
    "0-1:1 1-2:1 2-3:1 3-4:1 4-0:1 0-2:1",
    "0-1:5 1-2:1 2-3:2 3-4:7 4-0:1 0-2:3 1-4:2",
    "0-1:1e9 1-2:1e9 0-2:1e9 2-3:1e-9 3-4:2e-9 4-0:3e-9",
]


def contraction_law(graph, n_parts):
    law = {tuple(range(graph.n)): Fraction(1)}
    for _ in range(graph.n - n_parts):
        after = Counter()
        for parts, chance in law.items():
            edges = [
                (parts[u], parts[v], Fraction(w))
                for u, v, w in edges_of(graph)
                if parts[u] != parts[v]
            ]
            for a, b, weight in edges:
                merged = [a if part == b else part for part in parts]
                names = list(dict.fromkeys(merged))
                after[tuple(map(names.index, merged))] += chance * weight / sum(e[2] for e in edges)
        law = after
    return law


def assert_follows(samples, law):
    counts = Counter(map(tuple, samples))
    likely = [outcome for outcome in law if law[outcome] > 1e-9]
    assert counts.keys() <= set(likely)
    expected = np.array([float(law[outcome]) for outcome in likely])
    assert (
        chisquare([counts[o] for o in likely], expected / expected.sum() * len(samples)).pvalue
        > 1e-3
    )


@pytest.mark.parametrize("edges", GRAPHS)
def test_contraction_follows_the_exact_law(edges):
    graph = graph_of(edges)
    assert_follows(cb.contract(graph, 2, size=200_000, rng=0).tolist(), contraction_law(graph, 2))


@pytest.mark.parametrize(
    "edges",
    [
        list(itertools.combinations(range(6), 2)),
        [*itertools.combinations(range(4), 2), (3, 4), (4, 5), (5, 6), (6, 0)],
    ],
    ids=["dense", "sparse"],
)
def test_the_law_holds_without_weights(edges):
    graph = cb.Graph.from_edges(*zip(*edges, strict=True))
    assert_follows(cb.contract(graph, 2, size=60_000, rng=0).tolist(), contraction_law(graph, 2))


@pytest.mark.parametrize("edges", GRAPHS[:2])
def test_labelings_follow_the_exact_law_and_are_as_likely_as_lemma_2_needs(edges):
    graph, law = graph_of(edges), Counter()
    for (parts, chance), classes in itertools.product(
        contraction_law(graph, 4).items(), itertools.product((0, 1), repeat=4)
    ):
        law[tuple(classes[part] for part in parts)] += chance / 16
    assert_follows(cb.sample_labelings(graph, 2, 4, size=60_000, rng=0).tolist(), law)
    least = least_k_cut(graph, 2)
    log_count = cb.bounds.log_count(int(least), n=5, k=2, min_k_cut=int(least))
    light = [h for h, cut in zip(law, all_cuts(graph, law), strict=True) if cut <= least]
    assert min(law[h] for h in light) >= math.exp(-log_count) * (1 - 1e-12)


def test_samples_are_the_same_on_any_number_of_threads():
    graph, _ = cb.datasets.point_clouds(2000, rng=0)
    one, three = (cb.contract(graph, 9, size=40, rng=5, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert np.array_equal(one, three)
    assert len({row.tobytes() for row in one}) == 40
    assert (one.max(axis=1) == 8).all()


@pytest.mark.parametrize(
    ("n_parts", "size", "message"),
    [(1, None, "2 components"), (5, None, "at most 4"), (2, 10**12, "size must be at most")],
)
def test_bad_requests(n_parts, size, message):
    with pytest.raises(ValueError, match=message):
        cb.contract(graph_of("0-1:1 2-3:1"), n_parts, size=size)


@given(edge_lists(weights=WEIGHTS[:-1]), st.sampled_from(KINDS[:-1]), st.integers(0, 9))
def test_forests_span(edge_list, kind, seed):
    graph = graph_of(edge_list[1], edge_list[0])
    forest = cb.spanning_forest(graph, kind, rng=seed)
    assert set(edges_of(forest)) <= set(edges_of(graph))
    assert np.array_equal(forest.components, graph.components)
    assert forest.n_edges == graph.n - graph.n_components
    peer = nx.Graph([(u, v, {"weight": w}) for u, v, w in edges_of(graph)])
    if kind == "maximum":
        assert sorted(forest.weights) == sorted(
            w for *_, w in nx.maximum_spanning_tree(peer).edges(data="weight")
        )
    if kind == "bfs" and graph.n_components == 1:
        tree = nx.Graph([edge[:2] for edge in edges_of(forest)])
        assert any(
            nx.shortest_path_length(tree, v) == nx.shortest_path_length(peer, v) for v in peer
        )


def test_wilsons_trees_come_in_proportion_to_their_weight():
    graph = graph_of("0-1:5 1-2:1 2-3:2 3-0:1 0-2:3")
    trees = [
        t
        for t in itertools.combinations(edges_of(graph), 3)
        if len({v for e in t for v in e[:2]}) == 4
    ]
    law = {tree: math.prod(edge[2] for edge in tree) for tree in trees}
    assert_follows(
        [edges_of(cb.spanning_forest(graph, "wilson", rng=seed)) for seed in range(3000)], law
    )


@pytest.mark.parametrize("seed", range(20))
def test_strength_floors_never_pass_the_strengths(seed):
    rng = np.random.default_rng(seed)
    graph = random_graph(7, 25, rng, rng.integers(1, 4, 25) * (0.3 if seed % 2 else 1))
    matrix, strengths = graph.to_scipy().toarray(), np.zeros((7, 7))
    for chosen in (c for size in range(2, 8) for c in itertools.combinations(range(7), size)):
        block = np.ix_(chosen, chosen)
        strengths[block] = np.maximum(strengths[block], cb.global_min_cut(matrix[block]).value)
    floors = strength_floors(graph, 1)
    assert (floors <= strengths[graph.tails, graph.heads]).all()
    assert (floors > graph.weights).any()


def test_a_sparsifier_keeps_the_cuts_of_a_dense_graph():
    rng = np.random.default_rng(0)
    halves = np.arange(1600) // 800
    matrix = np.triu(rng.random((1600, 1600)) < np.where(halves[:, None] == halves, 1, 1e-4), 1)
    graph = cb.Graph(matrix)
    sparse = cb.sparsify(graph, 0.7, rng=0)
    assert sparse.n_edges < graph.n_edges / 2
    for labels in halves, np.arange(1600) == 5, rng.random(1600) < 0.5:
        assert cb.cut_size(sparse, labels) == pytest.approx(cb.cut_size(graph, labels), rel=0.25)
    assert cb.approximate_min_cut(graph, 0, 1599, 0.7, rng=0).value == cb.cut_size(graph, halves)


@pytest.mark.parametrize("kind", ["random", "maximum"])
@pytest.mark.parametrize(("n", "n_edges"), [(300, 0), (300, 200), (70_000, 60_000)])
def test_a_tour_keeps_each_of_many_components_together(n, n_edges, kind):
    rng = np.random.default_rng(0)
    graph = random_graph(n, n_edges, rng)
    forest, places = forest_edges(graph, kind, rng), np.empty(n, np.int32)
    fill_tour(graph.tails, graph.heads, forest, one_per_component(graph, np.arange(n)), places)
    tour = np.argsort(places)
    assert np.array_equal(places[tour], np.arange(1, n + 1))
    assert np.array_equal(graph.components[tour], np.sort(graph.components))
    # Without one edge, its far side is still one unbroken stretch.
    rest = graph.with_edges(graph.tails[forest[1:]], graph.heads[forest[1:]], None)
    assert np.count_nonzero(np.diff(rest.components[tour])) <= graph.n_components + 1
