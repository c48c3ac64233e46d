"""`grid_graph`, against its definition and against SciPy's structuring elements."""

import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import edges_of
from scipy.ndimage import generate_binary_structure

import cutbound as cb


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(0, 99))
def test_grids_against_their_definition(shape, seed):
    rng, pixels = np.random.default_rng(seed), np.arange(math.prod(shape)).reshape(shape)
    weights, expected = [], []
    for axis in range(len(shape)):
        tails, heads = np.delete(pixels, -1, axis), np.delete(pixels, 0, axis)
        weights.append([rng.integers(3, size=tails.shape), 0.5, 1][rng.integers(3)])
        spread = np.broadcast_to(weights[-1], tails.shape)
        expected += [
            edge for edge in zip(tails.flat, heads.flat, spread.flat, strict=True) if edge[2]
        ]
    graph = cb.grid_graph(shape, weights)
    assert (graph.n, edges_of(graph)) == (pixels.size, sorted(expected))
    assert graph.total_weight == sum(edge[2] for edge in expected)
    assert cb.grid_graph(shape).n_edges == nx.grid_graph(shape).number_of_edges()


@pytest.mark.parametrize(
    ("shape", "weights", "message"),
    [
        ((2, 0), 1, "at least 1"),
        ((10**5, 10**5), 1, "may have"),
        ((2, 3), [1], "each of the 2 axes"),
        ((2, 3), [np.ones((2, 2)), np.ones((1, 3))], r"axis 0 .* \(1, 3\), not \(2, 2\)"),
        ((2, 2), [1, [[1], [-1]]], r"Edge \(1, 0\)-\(1, 1\) has the weight -1"),
        ((2, 2), math.nan, "not a number"),
    ],
)
def test_bad_grids(shape, weights, message):
    with pytest.raises(ValueError, match=message):
        cb.grid_graph(shape, weights)


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(1, 4))
def test_neighbors_are_those_of_ndimage(shape, connectivity):
    connectivity = min(connectivity, len(shape))
    structure, n = generate_binary_structure(len(shape), connectivity), math.prod(shape)
    places, pixels = np.argwhere(np.ones(shape)), np.arange(n).reshape(shape)
    expected = [
        (u, v, n * u + v)
        for u in range(n)
        for v in u + 1 + np.flatnonzero(abs(places[u + 1 :] - places[u]).max(axis=1) == 1)
        if structure[tuple(places[v] - places[u] + 1)]
    ]
    graph = cb.grid_graph(shape, lambda a, b: n * pixels[a] + pixels[b], connectivity=connectivity)
    assert edges_of(graph) == expected


def test_a_list_has_the_axes_and_then_the_diagonals():
    graph = cb.grid_graph((2, 2), [1, 2, [[3]], 4], connectivity=2)
    assert edges_of(graph) == [(0, 1, 2), (0, 2, 1), (0, 3, 3), (1, 2, 4), (1, 3, 1), (2, 3, 2)]


@pytest.mark.parametrize(
    ("shape", "weights", "connectivity", "message"),
    [
        ((3, 3), 1, 4, "connectivity=1 for 4 neighbours, or connectivity=2 for 8"),
        (3, 1, 2, "Leave out connectivity"),
        ((3, 3), 1, 0, "at least 1"),
        ((1,) * 30, 1, 30, "the limit"),
        ((3, 3), [1, 1], 2, r"4 directions .*\(1, 1\), \(1, -1\)"),
        ((3, 3), [1, 1, 1, np.ones((3, 3))], 2, r"along \(1, -1\) .* \(2, 2\), not \(3, 3\)"),
    ],
)
def test_bad_connectivity(shape, weights, connectivity, message):
    with pytest.raises(cb.InputError, match=message):
        cb.grid_graph(shape, weights, connectivity=connectivity)


def test_pixels_are_not_mistaken_for_vertex_numbers():
    graph, mask = cb.grid_graph((4, 5)), np.eye(4, 5, dtype=bool)
    network = cb.Network(graph)
    for pixels, remedy in [
        ((1, 2), "ravel_multi_index"),
        (mask.nonzero(), "ravel_multi_index"),
        (mask, "flatnonzero"),
        (mask.astype(int), "flatnonzero"),
    ]:
        with pytest.raises(cb.InputError, match=remedy):
            cb.min_cut(graph, pixels, 19)
        with pytest.raises(cb.InputError, match=remedy):
            network.set_costs(pixels, [0, 1])
    for numbers in np.ravel_multi_index(mask.nonzero(), (4, 5)), np.flatnonzero(mask):
        assert graph.positions(numbers).tolist() == [0, 6, 12, 18]
    assert cb.min_cut(graph, [1, 2], (17, 18, 19)).value == 4
    with pytest.raises(cb.InputError, match=r"picture\.shape"):
        cb.grid_graph(mask)
