"""Each edge of the tree must stand for a minimum cut between its ends."""

import itertools
import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from oracles import edge_lists, edges_of, exact_cut, graph_of, is_rounding_of, smallest_minimum_cut

import cutbound as cb
from cutbound.cuts.flow import gomory_hu


def splits(tree):
    """Each edge of a forest, with the sides that its removal leaves."""
    for place, (u, v, weight) in enumerate(edges_of(tree)):
        rest = (np.delete(column, place) for column in (tree.tails, tree.heads, tree.weights))
        parts = tree.with_edges(*rest).components
        assert parts[u] != parts[v]
        yield u, v, weight, parts == parts[u]


@given(edge_lists(7))
def test_against_enumeration(edge_list):
    n, edges = edge_list
    graph = graph_of(edges, n)
    tree, edges = cb.gomory_hu_tree(graph), edges_of(graph)
    assert np.array_equal(tree.components, graph.components)
    arcs = edges + [(v, u, w) for u, v, w in edges]
    for u, v, weight, sides in splits(tree):
        least, _ = smallest_minimum_cut(n, arcs, {u: 0, v: 1})
        assert is_rounding_of(weight, least)
        assert least == math.inf or exact_cut(edges, sides) == least


GRAPHS = [
    lambda: cb.datasets.point_clouds(150, n_neighbors=3, rng=0)[0],
    lambda: cb.datasets.power_law(150, degree=4, rng=0)[0],
    lambda: cb.datasets.pixel_grid(12, 12, rng=0)[0],
    lambda: cb.Graph(nx.ring_of_cliques(12, 6)),
]


@pytest.mark.parametrize("make", GRAPHS)
@pytest.mark.parametrize("spread", [0, 30])
def test_against_min_cut_by_any_route(make, spread, monkeypatch):
    graph = make()
    if spread:
        factors = np.exp(np.random.default_rng(0).uniform(-spread, 0, graph.n_edges))
        graph = graph.with_edges(graph.tails, graph.heads, graph.weights * factors)
    tree = cb.gomory_hu_tree(graph, n_jobs=1)
    for u, v, weight, sides in splits(tree):
        assert weight == cb.min_cut(graph, u, v).value == cb.cut_size(graph, sides.astype(int))
    monkeypatch.setattr("cutbound._threads._LEAST_SHARED_WORK", 0)
    monkeypatch.setattr(gomory_hu, "_LOCAL_PASSES", 0.1)
    assert edges_of(cb.gomory_hu_tree(graph, n_jobs=3)) == edges_of(tree)


def test_all_pairs_against_networkx():
    graph = nx.les_miserables_graph()
    tree, peer = cb.gomory_hu_tree(graph), nx.gomory_hu_tree(graph, "weight")
    for u, v in itertools.combinations(list(graph)[::9], 2):
        steps = itertools.pairwise(nx.shortest_path(peer, u, v))
        assert cb.min_cut(tree, u, v).value == min(peer.edges[step]["weight"] for step in steps)
