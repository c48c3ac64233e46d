"""`minimize_energy` and `grid_graph`, against enumeration and against the s-t solver."""

import itertools
import math
import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import COSTS, edge_lists, edges_of, exact_total, graph_of, is_rounding_of, path

import cutbound as cb
from cutbound.cuts.energies import expansion


def energy(edges, costs, labels, table=None):
    own = [costs[v][label] for v, label in enumerate(labels)]
    cut = [(w, labels[u], labels[v]) for u, v, w in edges if labels[u] != labels[v]]
    return exact_total(
        own + [w if table is None or w == math.inf else w * table[a][b] for w, a, b in cut]
    )


@st.composite
def problems(draw, k, max_vertices):
    n, edges = draw(edge_lists(max_vertices))
    cost = draw(st.sampled_from(COSTS))
    row = st.lists(cost, min_size=k, max_size=k).filter(lambda row: min(row) < math.inf)
    graph, costs = graph_of(edges, n), np.array(draw(st.lists(row, min_size=n, max_size=n)))
    # One float among the numbers makes floats of them all.
    dtype = np.result_type(graph.weights, costs)
    graph = graph.with_edges(graph.tails, graph.heads, graph.weights.astype(dtype))
    return graph, costs.astype(dtype).tolist()


@given(problems(2, 7))
def test_two_labels_against_enumeration(problem):
    graph, costs = problem
    edges = edges_of(graph)
    every = itertools.product((0, 1), repeat=graph.n)
    least, _, labels = min((energy(edges, costs, h), -sum(h), h) for h in every)
    if least == math.inf:
        with pytest.raises(ValueError, match="No finite"):
            cb.minimize_energy(graph, costs)
        return
    cut = cb.minimize_energy(graph, costs)
    assert cut.labels.tolist() == list(labels)
    assert is_rounding_of(cut.value, least)
    assert cut.lower_bound == cut.value


TABLES = [None, [[0, 1, 2], [1, 0, 1], [2, 1, 0]], [[0, 0, 1], [0, 0, 1], [1, 1, 0]]]


@given(problems(3, 5), st.sampled_from(TABLES))
def test_many_labels_against_enumeration(problem, table):
    graph, costs = problem
    edges = edges_of(graph)
    least = min(energy(edges, costs, h, table) for h in itertools.product(range(3), repeat=graph.n))
    if least == math.inf:
        with pytest.raises(ValueError, match="No finite"):
            cb.minimize_energy(graph, costs, pair_costs=table)
        return
    cut = cb.minimize_energy(graph, costs, pair_costs=table)
    found = energy(edges, costs, cut.labels.tolist(), table)
    assert is_rounding_of(cut.value, found)
    assert cut.lower_bound <= type(cut.value)(least)
    tolerance = (found - exact_total(map(min, costs))) / Fraction(10**9)
    for label in range(3):
        moves = itertools.product(*({own, label} for own in cut.labels.tolist()))
        assert min(energy(edges, costs, h, table) for h in moves) >= found - tolerance


def noisy_picture(rng, shape, k, smoothing):
    truth = np.indices(shape).sum(axis=0) * k // sum(shape)
    costs = np.rint(10 * np.abs(truth[..., None] + rng.normal(0, 1, (*shape, 1)) - np.arange(k)))
    weights = [rng.integers(0, smoothing, np.diff(truth, axis=a).shape) for a in range(len(shape))]
    return cb.grid_graph(shape, weights), costs.astype(int).reshape(-1, k)


def sides_by_min_cut(n, tails, heads, forward, backward, gains):
    """Where `gains` is what the source side saves each vertex."""
    own = np.arange(n)
    network = cb.Network.from_edges(
        np.r_[tails, np.full(n, n), own],
        np.r_[heads, own, np.full(n, n + 1)],
        np.r_[forward, np.maximum(gains, 0), np.maximum(-gains, 0)],
        np.r_[backward, np.zeros(2 * n, int)],
        n=n + 2,
    )
    return network.min_cut(n, n + 1).labels[:n]


@pytest.mark.parametrize("shape", [(70, 90), (14, 15, 16)])
@pytest.mark.parametrize("smoothing", [2, 5, 12, 80])
@pytest.mark.parametrize("scale", [1, 0.1])
def test_two_labels_on_pictures(shape, smoothing, scale):
    graph, costs = noisy_picture(np.random.default_rng(smoothing), shape, 2, smoothing)
    graph = graph.with_edges(graph.tails, graph.heads, graph.weights * scale)
    costs = np.column_stack([np.zeros(graph.n, int), (costs[:, 1] - costs[:, 0]) * scale])
    edges = graph.tails, graph.heads, graph.weights, graph.weights
    expected = sides_by_min_cut(graph.n, *edges, costs[:, 1])
    assert np.array_equal(cb.minimize_energy(graph, costs.reshape(*shape, 2)).labels, expected)


@pytest.mark.parametrize("flow_bytes", [0, 2**30])
@pytest.mark.parametrize("smoothing", [4, 15, 60])
@pytest.mark.parametrize("limit", [1, 3])
def test_no_move_improves_a_picture(monkeypatch, flow_bytes, smoothing, limit):
    monkeypatch.setattr(expansion, "_FLOW_BYTES", flow_bytes)
    graph, costs = noisy_picture(np.random.default_rng(smoothing), (50, 60), 6, smoothing)
    table = np.minimum(abs(np.arange(6)[:, None] - np.arange(6)), limit)
    cut = cb.minimize_energy(graph, costs, pair_costs=table)
    u, v, w, h = graph.tails, graph.heads, graph.weights, cut.labels
    own = costs[np.arange(graph.n), h]
    assert (
        costs.min(axis=1).sum() < cut.lower_bound <= cut.value == own.sum() + w @ table[h[u], h[v]]
    )
    for label in range(6):
        now, u_alone, v_alone = (
            w * table[h[u], h[v]],
            w * table[label, h[v]],
            w * table[h[u], label],
        )
        gains = own - costs[:, label]
        np.add.at(gains, u, v_alone)
        np.add.at(gains, v, now - v_alone)
        assert sides_by_min_cut(graph.n, u, v, u_alone + v_alone - now, 0 * w, gains).all()


def test_a_table_of_rounded_distances_is_a_metric():
    levels = np.linspace(0, 1, 11)
    table = abs(levels[:, None] - levels)
    cut = cb.minimize_energy(path(3), 9 * table[[0, 10, 10]], pair_costs=table)
    assert (cut.labels.tolist(), cut.value) == ([0, 10, 10], 1)


def test_two_labels_a_distance_apart():
    costs = [[0, 5], [5, 0]]
    assert cb.minimize_energy(path(2), costs, pair_costs=[[0, 4], [4, 0]]).value == 4
    assert cb.minimize_energy(path(2), costs, pair_costs=[[0, 5.5], [5.5, 0]]).value == 5


def test_one_label_and_no_edges():
    assert cb.minimize_energy(path(2), [[3], [-4]]).value == -1
    assert cb.minimize_energy(cb.grid_graph(1), [[3, 1, 2]]).labels.tolist() == [1]


def test_costs_are_matched_by_their_index_and_left_unchanged():
    graph = cb.Graph.from_edges(["a"], ["b"])
    costs = pd.DataFrame([[0.0, 5, 5], [5, 5, 0]], index=["b", "a"])
    cut = cb.minimize_energy(graph, costs)
    assert (cut.labels.tolist(), cut.edges.tolist()) == ([2, 0], [["a", "b"]])
    assert costs.to_numpy().tolist() == [[0, 5, 5], [5, 5, 0]]


@pytest.mark.parametrize(
    ("costs", "table", "message"),
    [
        ([0, 1], None, "a row for each of the 2 vertices"),
        (np.zeros((3, 2)), None, r"shape is \(3, 2\)"),
        ([[0, 1], [0]], None, "differ in length"),
        ([[0, 1], [math.nan, 0]], None, "Vertex 1 has the costs"),
        ([[-math.inf, 1], [0, 0]], None, "Vertex 0 has the costs"),
        ([[0, 1], [math.inf, math.inf]], None, "a label that it may take"),
        ([[0, 2**62], [0, 0]], None, r"2\^62"),
        ([[0, -(2**63)], [0, 0]], None, r"2\^62"),
        ([[0, 2**70], [0, 0]], None, r"2\^62"),
        ([[0, 1e308], [-1e308, 0]], None, "Divide them"),
        (np.zeros((2, 3)), np.eye(2), "3 by 3"),
        (np.zeros((2, 2)), [[0, 1], [2, 0]], "symmetric, but labels 0 and 1"),
        (np.zeros((2, 2)), [[0, 1], [1, 1]], "labels 1 and 1"),
        (np.zeros((2, 2)), [[0, -1], [-1, 0]], "at least 0"),
        (np.zeros((2, 3)), [[0, 1, 4], [1, 0, 1], [4, 1, 0]], "labels 0 and 2 .* through label 1"),
    ],
)
def test_bad_energies(costs, table, message):
    with pytest.raises(ValueError, match=message):
        cb.minimize_energy(path(2), costs, pair_costs=table)


def test_the_example_finds_its_shape_and_the_stroke_helps():
    names = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "segment_picture.py"))
    first, second = ((names[cut].labels != names["truth"].ravel()) for cut in ("cut", "corrected"))
    assert second.mean() < 0.01 < first.mean() < 0.05
