"""`networkx_flow` in the functions of NetworkX, against their own default."""

import itertools
import math
from fractions import Fraction

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import edge_lists

import cutbound as cb

OURS = {"flow_func": cb.networkx_flow}
CAPACITIES = [
    st.integers(0, 4),
    st.sampled_from([1, 3, None, math.inf]),
    st.sampled_from([0.1, 0.2, 0.3, 0.7, 2, 1e-9]),
    st.floats(1e-3, 1e3),
]


def network_of(n, edges, kind, number=lambda capacity: capacity):
    """Its nodes are tuples, and an edge whose capacity is None has no such attribute."""
    graph = kind()
    graph.add_nodes_from(("node", v) for v in range(n))
    for u, v, capacity in edges:
        if capacity is None:
            graph.add_edge(("node", u), ("node", v))
        else:
            width = capacity if capacity == math.inf else number(capacity)
            graph.add_edge(("node", u), ("node", v), width=width)
    return graph


@given(edge_lists(7, CAPACITIES), st.sampled_from([nx.Graph, nx.DiGraph]))
def test_flows_and_cuts(problem, kind):
    graph, ends = network_of(*problem, kind), (("node", 0), ("node", 1), "width")
    try:
        value, partition = nx.minimum_cut(network_of(*problem, kind, Fraction), *ends)
    except nx.NetworkXUnbounded:
        with pytest.raises(nx.NetworkXUnbounded):
            nx.minimum_cut(graph, *ends, **OURS)
        return
    assert nx.minimum_cut(graph, *ends, **OURS) == (float(value), partition)
    found, flows = nx.maximum_flow(graph, *ends, **OURS)
    assert found == float(value)
    for v in graph:
        assert all(0 <= flows[v][w] <= graph[v][w].get("width", math.inf) for w in graph[v])
        leaving = sum(flows[v].values()) - sum(row.get(v, 0) for row in flows.values())
        expected = {ends[0]: found, ends[1]: -found}.get(v, 0)
        assert leaving == pytest.approx(expected, abs=1e-12 * found)


@pytest.mark.parametrize("seed", range(4))
def test_connectivity(seed):
    graph = nx.connected_watts_strogatz_graph(14, 4, 0.4, seed=seed)
    for measure in nx.node_connectivity, nx.edge_connectivity:
        assert measure(graph, **OURS) == measure(graph)
    for find in nx.minimum_node_cut, nx.minimum_edge_cut:
        assert find(graph, **OURS) == find(graph)
    found, expected = (sorted(map(sorted, nx.all_node_cuts(graph, **how))) for how in (OURS, {}))
    assert found == expected
    for find in nx.node_disjoint_paths, nx.edge_disjoint_paths:
        paths = list(find(graph, 0, 7, **OURS))
        assert len(paths) == len(list(find(graph, 0, 7)))
        assert all(nx.is_path(graph, path) and (path[0], path[-1]) == (0, 7) for path in paths)
        assert len(list(find(graph, 0, 7, cutoff=1, **OURS))) == 1


def test_gomory_hu_tree():
    graph = nx.les_miserables_graph().subgraph(list(nx.les_miserables_graph())[:25])
    tree = nx.gomory_hu_tree(graph, "weight", **OURS)
    assert nx.utils.graphs_equal(tree, nx.gomory_hu_tree(graph, "weight"))


@pytest.mark.parametrize(("cutoff", "value"), [(0, 0), (2, 2), (2.5, 3), (9, 5), (math.inf, 5)])
def test_a_cutoff_and_a_residual_network_used_again(cutoff, value):
    graph = nx.path_graph(3)
    nx.set_edge_attributes(graph, 5, "capacity")
    residual = nx.flow.edmonds_karp(graph, 2, 0)
    assert cb.networkx_flow(graph, 0, 2, residual=residual, cutoff=cutoff) is residual
    assert residual.graph["flow_value"] == value
    assert isinstance(residual.graph["flow_value"], int)
    for u, v in itertools.pairwise(range(3)):
        assert residual[u][v]["flow"] == -residual[v][u]["flow"] == value


@pytest.mark.parametrize(
    ("graph", "sink"), [(nx.path_graph(2), 0), (nx.path_graph(2), 2), (nx.MultiGraph([(0, 1)]), 1)]
)
def test_errors_are_those_of_networkx(graph, sink):
    with pytest.raises(nx.NetworkXError):
        nx.maximum_flow(graph, 0, sink, **OURS)
