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
)

import cutbound as cb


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
        assert min(exact_cut(edges, h) for h in itertools.product(*choices)) == value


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
