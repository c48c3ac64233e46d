import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import (
    completions,
    edge_lists,
    edges_of,
    exact_cut,
    graph_of,
    is_rounding_of,
    smallest_minimum_cut,
    torus,
)

import cutbound as cb
from cutbound.cuts.energies import programs


@st.composite
def problems(draw):
    n, edges = draw(edge_lists(7))
    k = draw(st.integers(1, min(n, 5)))
    extra = draw(st.dictionaries(st.integers(0, n - 1), st.integers(0, k - 1), max_size=1))
    return graph_of(edges, n), extra | {v: v for v in range(k)}, k


@given(problems(), st.sampled_from(["isolating", "expansion"]))
def test_against_enumeration(problem, method):
    graph, labels, k = problem
    edges = edges_of(graph)
    best = min(exact_cut(edges, h) for h in completions(graph.n, labels, range(k)))
    if best == math.inf:
        with pytest.raises(ValueError, match="No finite cut"):
            cb.multiway_cut(graph, labels, method=method)
        return
    cut = cb.multiway_cut(graph, labels, method=method)
    found = exact_cut(edges, cut.labels)
    assert all(cut.labels[v] == label for v, label in labels.items())
    assert is_rounding_of(cut.value, found)
    assert cut.lower_bound <= type(cut.value)(best)
    assert found <= (2 - Fraction(2, k) + Fraction(1, 10**12)) * best

    arcs = edges + [(v, u, w) for u, v, w in edges]
    isolating = [
        smallest_minimum_cut(graph.n, arcs, {v: int(c != own) for v, c in labels.items()})[0]
        for own in range(k)
    ]
    half = sum(isolating) / Fraction(2)
    assert cut.lower_bound == (math.ceil(half) if isinstance(cut.value, int) else float(half))


@pytest.mark.parametrize("seed", range(40))
def test_no_expansion_move_is_left(seed):
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.integers(1, 9, (12, 12)) * (rng.random((12, 12)) < 0.5), 1)
    weights[:4] *= 2
    graph = cb.Graph(weights * (0.1 if seed % 2 else 1))
    cut = cb.multiway_cut(graph, {v: v for v in range(4)})
    edges = edges_of(graph)
    value = exact_cut(edges, cut.labels)
    for expanding in range(4):
        choices = [{c} if v < 4 else {c, expanding} for v, c in enumerate(cut.labels.tolist())]
        least = min(exact_cut(edges, h) for h in itertools.product(*choices))
        assert least >= value * (1 - Fraction(1, 10**14))


@pytest.mark.parametrize("seed", range(12))
def test_many_isolating_cuts_are_those_found_one_by_one(seed):
    rng, k = np.random.default_rng(seed), 5 + seed
    weights = rng.integers(1, 4, 200) * [1, 0.25][seed % 2]
    graph = cb.Graph.from_edges(*rng.integers(120, size=(2, 200)), weights, n=120)
    labels = np.full(graph.n, -1)
    labels[: k + 20] = [*range(k), *np.minimum(rng.geometric(0.5 / (1 + seed % 3), 20), k) - 1]
    cuts = [
        cb.min_cut(
            graph, np.flatnonzero(labels == c), np.flatnonzero((labels >= 0) & (labels != c))
        )
        for c in range(k)
    ]
    found = cb.multiway_cut(graph, labels, method="isolating")
    half = sum(cut.value for cut in cuts) / 2
    assert found.lower_bound == (half if seed % 2 else math.ceil(half))
    assert all((found.labels[cut.labels == 0] == c).all() for c, cut in enumerate(cuts))


def test_expansion_improves_on_isolating_cuts_for_any_thread_count():
    graph, truth = cb.datasets.point_clouds(5000, 6, rng=0)
    labels = cb.datasets.hide_labels(truth, 0.1, rng=0)
    one, three = (cb.multiway_cut(graph, labels, n_jobs=jobs) for jobs in (1, 3))
    assert (one.labels == three.labels).all()
    assert one.lower_bound < one.value < cb.multiway_cut(graph, labels, method="isolating").value


def test_a_component_without_labels_is_not_cut():
    cut = cb.multiway_cut(graph_of("0-1:1 1-2:1 3-4:1 4-5:1"), {0: "a", 1: "b", 2: "c"})
    assert cut.value == 2


def test_scaling_keeps_the_labels():
    for scale in (1, 1e-4, 1e200):
        graph = cb.Graph.from_edges([0, 1], [1, 2], [3 * scale, scale])
        assert cb.multiway_cut(graph, ["a", None, "b"]).labels.tolist() == ["a", "a", "b"]


def test_unknown_method():
    with pytest.raises(ValueError, match="method must be one of"):
        cb.multiway_cut([[0, 1], [1, 0]], [0, 1], method="best")


FRACTIONAL = "0-3:2 1-3:2 1-4:2 2-4:2 0-5:2 2-5:2 3-4:1 4-5:1 3-5:1"


def test_the_relaxation_has_its_known_gap():
    graph, labels = graph_of(FRACTIONAL.replace(":1", ":1.0")), {0: 0, 1: 1, 2: 2}
    relaxed, exact = (cb.multiway_cut(graph, labels, method=m) for m in ("lp", "exact"))
    assert (relaxed.value, relaxed.lower_bound) == (8, pytest.approx(7.5))
    assert (exact.value, exact.lower_bound) == (8, pytest.approx(8))


@pytest.mark.parametrize("seed", range(30))
def test_programs_against_enumeration(seed):
    rng, k = np.random.default_rng(seed), 3 + seed % 3
    weights = np.triu(rng.integers(1, 9, (k + 5, k + 5)), 1)
    weights[:k] *= 2
    graph, labels = cb.Graph(weights * [1, 1e-200][seed % 2]), {v: v for v in range(k)}
    every = np.array(list(completions(graph.n, labels, range(k))))
    best = ((every[:, graph.tails] != every[:, graph.heads]) @ graph.weights).min()
    rough, relaxed, exact = (
        cb.multiway_cut(graph, labels, method=m) for m in ("isolating", "lp", "exact")
    )
    assert (
        rough.lower_bound
        <= relaxed.lower_bound
        <= best
        <= relaxed.value * (1 + 1e-12)
        <= 1.35 * best
    )
    assert exact.lower_bound <= best * (1 + 1e-12)
    assert [exact.value / best, exact.lower_bound / best] == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("scheme", "k", "ratio"),
    [
        (programs.shared_threshold, 4, 1.5 - 1 / 4),
        (programs.ball_or_corner, 3, 12 / 11),
        (programs.independent_or_shared, 6, 1.3438),
    ],
)
def test_each_rounding_cuts_an_edge_no_more_than_its_ratio(scheme, k, ratio):
    rng = np.random.default_rng(0)
    tails = 0.8 * rng.dirichlet(np.full(k, 0.5), 100)
    points = np.concatenate([tails + 0.2 * np.eye(k)[0], tails + 0.2 * np.eye(k)[1], np.eye(k)])
    codes = np.array([programs.sweep(points, scheme, rng) for _ in range(8000)])
    assert (codes[:, 200:] == np.arange(k)).all()
    density = (codes[:, :100] != codes[:, 100:200]).mean(axis=0) / 0.2
    assert ratio - 0.2 < density.max() < ratio + 0.08


@pytest.mark.parametrize("method", ["lp", "exact"])
def test_a_large_program_is_refused(method):
    graph, truth = cb.datasets.planted_partition(10_000, 5, mixing=0.4, rng=0)
    with pytest.raises(ValueError, match=r"has [\d,]+ variables.*Pass method=.expansion"):
        cb.multiway_cut(graph, cb.datasets.hide_labels(truth, 0.05, rng=0), method=method)


def test_threads_change_no_cut():
    graph, truth = cb.datasets.point_clouds(30_000, 5, rng=0)
    labels = cb.datasets.hide_labels(truth, 0.1, rng=0)
    assert graph.n_edges > 100_000  # fewer would stay on one thread
    one, *others = (
        cb.multiway_cut(graph, labels, method="isolating", n_jobs=j) for j in range(1, 6)
    )
    for other in others:
        assert np.array_equal(one.labels, other.labels)
        assert one.lower_bound == other.lower_bound


@pytest.mark.parametrize("method", ["lp", "exact"])
def test_a_child_process_solves_the_same_program(method, monkeypatch):
    graph, labels = torus(6, 6), {0: 0, 1: 0, 6: 0, 15: 1, 16: 1, 21: 1, 31: 2, 32: 2}
    here = cb.multiway_cut(graph, labels, method=method)
    monkeypatch.setattr("cutbound.cuts.energies.programs._BRIEF_SECONDS", 0)
    there = cb.multiway_cut(graph, labels, method=method)
    assert (here.value, here.lower_bound) == (there.value, there.lower_bound)
    assert here.lower_bound > cb.multiway_cut(graph, labels).lower_bound


def test_dense_clusters_are_not_left_to_one_class():
    graph, truth = cb.datasets.planted_partition(1000, 4, degree=100, rng=0)
    cut = cb.multiway_cut(graph, cb.datasets.hide_labels(truth, 0.1, rng=0))
    assert cut.value <= cb.cut_size(graph, truth)


def test_costs_and_flows_that_do_not_fit_in_memory(monkeypatch):
    graph, truth = cb.datasets.point_clouds(2000, 6, rng=0)
    labels = cb.datasets.hide_labels(truth, 0.2, rng=0)
    roomy = cb.multiway_cut(graph, labels)
    for module in "multiway", "expansion", "messages":
        monkeypatch.setattr(f"cutbound.cuts.energies.{module}.MOST_BYTES", 0)
    tight = cb.multiway_cut(graph, labels)
    assert tight.value < cb.multiway_cut(graph, labels, method="isolating").value
    assert tight.value == pytest.approx(roomy.value, rel=0.02)
