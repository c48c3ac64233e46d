"""`minimize_energy` and `grid_graph`, against enumeration and against the s-t solver."""

import itertools
import math
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import COSTS, edge_lists, edges_of, exact_total, graph_of, is_rounding_of, path

import cutbound as cb
from cutbound.cuts.energies import expansion


def energy(edges, costs, labels, table=None):
    """Exact, but for the rounding of each weight times its pair cost."""
    terms = [costs[v][label] for v, label in enumerate(labels)]
    for u, v, w in edges:
        a, b = labels[u], labels[v]
        if w == math.inf or table is None:
            terms.append(w if a != b else 0)
        else:
            terms.append(w * table[a][b])
    return exact_total(terms)


def least_of(edges, costs, choices, table):
    """The least energy with each vertex's label among its choices."""
    return min(energy(edges, costs, labels, table) for labels in itertools.product(*choices))


def check_many_labels(graph, costs, table, initial=None):
    """Hold a result to all that is promised of it."""
    edges, k = edges_of(graph), len(costs[0])
    least = least_of(edges, costs, [range(k)] * graph.n, table)
    try:
        cut = cb.minimize_energy(graph, costs, pair_costs=table, initial=initial)
    except cb.InputError as error:
        is_huge = graph.total_weight > 2**40 and isinstance(graph.total_weight, int)
        if "No finite" in str(error) if least == math.inf else is_huge:
            return
        raise
    labels = cut.labels.tolist()
    found = energy(edges, costs, labels, table)
    assert is_rounding_of(cut.value, found)
    assert cut.lower_bound <= type(cut.value)(least)
    assert initial is None or found <= energy(edges, costs, initial, table)

    pairs = 1 - np.eye(k, dtype=int) if table is None else np.array(table)
    distances = 2 * pairs - pairs.diagonal() - pairs.diagonal()[:, None]
    if distances.min() < 0:
        return
    above = found - exact_total(map(min, costs))
    limit = found if isinstance(cut.value, int) else found - above / Fraction(10**9)
    for a, b in itertools.combinations(range(k), 2):
        swaps = [{a, b} if own in (a, b) else {own} for own in labels]
        assert least_of(edges, costs, swaps, table) >= limit
    if (distances[:, None] <= distances[:, :, None] + distances).all():
        for new in range(k):
            assert least_of(edges, costs, [{own, new} for own in labels], table) >= limit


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


TABLES = [
    None,
    [[0, 1, 2], [1, 0, 1], [2, 1, 0]],
    [[0, 0, 1], [0, 0, 1], [1, 1, 0]],
    [[0, 1, 4], [1, 0, 1], [4, 1, 0]],
]


@given(problems(3, 5), st.sampled_from(TABLES), st.data())
def test_many_labels_against_enumeration(problem, table, data):
    graph, costs = problem
    labelings = st.lists(st.integers(0, 2), min_size=graph.n, max_size=graph.n)
    if graph.total_weight == math.inf and table is not None and table[0][1] == 0:
        with pytest.raises(cb.InputError, match="above 0 between different labels"):
            cb.minimize_energy(graph, costs, pair_costs=table)
        return
    check_many_labels(graph, costs, table, data.draw(st.none() | labelings))


def random_problem(seed, k, n):
    """With any symmetric table. Its diagonal is 0 for every other seed."""
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.integers(0, 4, (n, n)), 1)
    table = np.triu(rng.integers(0, 4, (k, k)) ** 2, 1)
    table += table.T + np.diag(rng.integers(0, 3, k) * (seed % 2))
    return weights, rng.integers(-15, 15, (n, k)), table, rng.integers(k, size=n).tolist()


@pytest.mark.parametrize("most_bytes", [0, 2**31])
@settings(max_examples=40)
@given(seed=st.integers(0, 10**6), k=st.integers(2, 5), is_started=st.booleans())
def test_any_symmetric_table(most_bytes, seed, k, is_started):
    weights, costs, table, initial = random_problem(seed, k, 8 - k)
    with patch.object(expansion, "MOST_BYTES", most_bytes):
        check_many_labels(
            cb.Graph(weights), costs.tolist(), table.tolist(), initial if is_started else None
        )


@pytest.mark.parametrize("seed", range(1, 40, 2))
def test_two_labels_with_a_diagonal_are_optimal(seed):
    weights, costs, table, _ = random_problem(seed, 2, 7)
    table[0, 1] = table[1, 0] = table[0, 1] + 2
    graph = cb.Graph(weights)
    cut = cb.minimize_energy(graph, costs, pair_costs=table)
    least = least_of(edges_of(graph), costs.tolist(), [(0, 1)] * 7, table.tolist())
    assert cut.value == cut.lower_bound == least


def test_neighbors_that_prefer_to_differ():
    for initial, most in (None, 0), (np.zeros((4, 4)), 4):
        costs = np.zeros((4, 4, 3), int)
        cut = cb.minimize_energy(
            cb.grid_graph((4, 4)), costs, pair_costs=np.eye(3), initial=initial
        )
        assert 0 == cut.lower_bound <= cut.value <= most


@pytest.mark.parametrize("seed", range(0, 16, 2))
@pytest.mark.parametrize(
    ("offset", "cost_unit", "weight_unit"),
    [(2**55, 1, 1), (0, 2**52, 1), (2**55, 1, 2**51), (0, 5e-324, 5e-324), (0, 1e-310, 1e300)],
)
def test_huge_integers_and_subnormal_floats(seed, offset, cost_unit, weight_unit):
    weights, costs, table, _ = random_problem(seed, 3, 5)
    costs = (offset + costs * cost_unit).tolist()
    check_many_labels(cb.Graph(weights * weight_unit), costs, table.tolist() if seed % 4 else None)


def test_integers_too_large_for_exact_moves_are_refused():
    graph = cb.grid_graph(3, 2**55 + 1)
    with pytest.raises(cb.InputError, match="pass them as floats"):
        cb.minimize_energy(graph, 2**56 * (1 - np.eye(3, dtype=int)))


def test_a_local_minimum_is_kept_as_initial():
    costs, graph = [[0, 1, 9], [1, 0, 9]], cb.grid_graph(2, 5)
    for label in 0, 1:
        initial = np.array([label, label], np.int32)
        cut = cb.minimize_energy(graph, costs, initial=initial)
        assert cut.labels.tolist() == initial.tolist() == [label, label]
        assert not np.shares_memory(cut.labels, initial)


@pytest.mark.parametrize(
    ("initial", "message"),
    [
        ([0, 1], r"each of the 6 vertices, but its shape is \(2,\)"),
        (np.zeros((3, 2), int), r"The grid has the shape \(2, 3\)"),
        ([0, 0, 0, 0, 3, 0], "vertex 4 the label 3"),
        ([-1] * 6, "from 0 to 2"),
        ([0.5] * 6, "the label 0.5"),
        ([math.nan] * 6, "the label nan"),
        (list("aabbcc"), "real numbers"),
    ],
)
def test_bad_initial_labels(initial, message):
    with pytest.raises(cb.InputError, match=message):
        cb.minimize_energy(cb.grid_graph((2, 3)), np.zeros((6, 3)), initial=initial)


def test_costs_must_have_the_axes_of_their_grid():
    graph = cb.grid_graph((6, 4))
    for shape in (24, 2), (6, 4, 2), (1, 6, 4, 2), (24, 1, 2):
        assert cb.minimize_energy(graph, np.ones(shape)).value == 24
    for shape in (4, 6, 2), (12, 2, 2), (4, 6, 3):
        with pytest.raises(cb.InputError, match=r"The grid has the shape \(6, 4\)"):
            cb.minimize_energy(graph, np.ones(shape))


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


@pytest.mark.parametrize("most_bytes", [300_000, 2**30])
@pytest.mark.parametrize("smoothing", [4, 15, 60])
@pytest.mark.parametrize("limit", [1, 3])
def test_no_move_improves_a_picture(monkeypatch, most_bytes, smoothing, limit):
    monkeypatch.setattr(expansion, "MOST_BYTES", most_bytes)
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


@pytest.mark.parametrize(("k", "limit"), [(6, 9), (11, 200), (70, 5)])
def test_no_swap_improves_a_picture(k, limit):
    graph, costs = noisy_picture(np.random.default_rng(k), (20, 30), k, 12)
    table = np.minimum((np.arange(k)[:, None] - np.arange(k)) ** 2, limit)
    cut = cb.minimize_energy(graph, costs, pair_costs=table)
    assert np.array_equal(
        cut.labels, cb.minimize_energy(graph, costs, pair_costs=table, n_jobs=3).labels
    )
    assert 0.9 * cut.value < cut.lower_bound <= cut.value
    u, v, w, h = graph.tails, graph.heads, graph.weights, cut.labels
    pairs = [(a, b) for a in range(k) for b in range(a + 1, min(a + 4, k))]
    for a, b in pairs:
        # Both choices of every other vertex are its own label, so only the swap is left.
        choices = np.where(np.isin(h, (a, b))[:, None], [a, b], h[:, None])
        is_inner = np.isin(h[u], (a, b)) & np.isin(h[v], (a, b))
        own = np.take_along_axis(costs, choices, 1)
        for here, there in (u, v), (v, u):
            terms = w[:, None] * table[choices[here], h[there][:, None]]
            np.add.at(own, here[~is_inner], terms[~is_inner])
        inner = graph.with_edges(u[is_inner], v[is_inner], w[is_inner] * table[a, b])
        now = own[np.arange(graph.n), (h == b).astype(int)].sum() + cb.cut_size(inner, h)
        assert cb.minimize_energy(inner, own).value == now


@given(st.integers(0, 10**6), st.integers(3, 40), st.none() | st.integers(1, 40))
def test_the_bound_is_the_optimum_on_a_path(seed, k, limit):
    _, costs, table, _ = random_problem(2 * seed, k, 30)
    if limit is not None:
        table = 2 * np.minimum(abs(np.arange(k)[:, None] - np.arange(k)), limit)
    least = costs[0]
    for row in costs[1:]:
        least = row + (least[:, None] + table).min(axis=0)
    cut = cb.minimize_energy(path(30), costs, pair_costs=table)
    assert cut.value == cut.lower_bound == least.min()


def test_the_bound_keeps_half_where_messages_fall_short():
    costs = np.zeros((120, 120, 3))
    costs[:20, :20, 1:] = costs[-20:, :20, ::2] = costs[50:70, -20:, :2] = math.inf
    cut = cb.minimize_energy(cb.grid_graph((120, 120)), costs)
    assert (cut.value, cut.lower_bound) == (80, pytest.approx(40, rel=1e-4))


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
        (np.zeros((2, 2)), [[0, math.nan], [math.nan, 0]], "finite, but labels 0 and 1"),
        (np.zeros((2, 3)), -10 * np.eye(3, dtype=int), "Add 10 to every entry"),
        (np.zeros((2, 3), int), 2**62 * (1 - np.eye(3, dtype=int)), r"2\^62"),
    ],
)
def test_bad_energies(costs, table, message):
    with pytest.raises(cb.InputError, match=message):
        cb.minimize_energy(path(2), costs, pair_costs=table)
