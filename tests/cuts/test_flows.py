import math

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from oracles import (
    edge_lists,
    edges_of,
    exact_cut,
    graph_of,
    is_rounding_of,
    path,
    smallest_minimum_cut,
    triples,
)
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

import cutbound as cb
from cutbound.cuts.flow import solver
from cutbound.cuts.flow.interface import needs_no_sorting
from cutbound.graph.foreign import edge_list

PLANS = {
    "own choice": solver.plan_for,
    "push-relabel": lambda shape: solver.Plan(0),
    "search trees": lambda shape: solver.Plan(2**60),
    # A small network must hand over sooner, or it never would.
    "each in turn": lambda shape: solver.Plan(9 if shape.size < 100 else 3000, True),
}


@pytest.fixture(autouse=True, scope="module", params=PLANS)
def each_engine(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "plan_for", PLANS[request.param])
        yield


GENERATORS = [
    lambda rng: cb.datasets.planted_partition(200, degree=6, mixing=0.2, rng=rng),
    lambda rng: cb.datasets.power_law(300, degree=8, rng=rng),
    lambda rng: cb.datasets.point_clouds(200, n_neighbors=4, rng=rng),
    lambda rng: cb.datasets.pixel_grid(15, 20, rng=rng),
]


def matrix_of(n, arcs):
    rows, columns, values = zip(*arcs, strict=True)
    return sp.coo_array((values, (rows, columns)), shape=(n, n))


def assert_feasible(result, capacities, source, sink):
    flow = result.flow.toarray()
    assert (flow == -flow.T).all()
    assert (flow <= capacities.toarray()).all()
    balance = flow.sum(axis=1)
    balance[[source, sink]] -= [result.value, -result.value]
    assert np.abs(balance).max() <= (1e-13 * result.value if flow.dtype.kind == "f" else 0)


@pytest.mark.parametrize(
    ("edges", "sources", "sinks", "value", "source_side"),
    [
        ("0-1:0.3 0-2:0.9 0-3:0.2 1-2:0.7 1-3:0.9 2-3:0.2", 0, 3, 1.3, [0, 1, 2]),
        ("0-1:2.5 0-2:0.5 1-2:0.25 1-3:0.75 2-3:3.5", 0, 3, 1.5, [0, 1]),
        ("0-1:3 1-2:1 2-3:1 3-4:1", 0, 4, 1, [0, 1]),
        ("0-1:2 0-1:3 1-2:4", 0, 2, 4, [0, 1]),
        ("0-2:inf 1-2:1 1-3:4 2-3:1 2-4:2 3-5:1.5 4-5:1e18", {0, 1}, {4, 5}, 3.5, [0, 1, 2, 3]),
        ("0-1:0.0003 1-2:0.0001", 0, 2, 0.0001, [0, 1]),
        ("0-1:1e300 0-2:3e-300 2-1:2e-300", 0, 1, 1e300, [0, 2]),
        (f"0-1:{2**61 + 1} 1-2:{2**61 - 1}", 0, 2, 2**61 - 1, [0, 1]),
    ],
)
def test_known_cuts(edges, sources, sinks, value, source_side):
    cut = cb.min_cut(graph_of(edges), sources, sinks)
    assert cut.value == cut.lower_bound == value
    assert np.flatnonzero(cut.labels == 0).tolist() == source_side


def test_cut_edges_are_named_by_id():
    graph = cb.Graph.from_edges(list("aabbc"), list("bccdd"), [2.5, 0.5, 0.25, 0.75, 3.5])
    assert cb.min_cut(graph, "a", "d").edges.tolist() == [["a", "c"], ["b", "c"], ["b", "d"]]


@given(edge_lists(), st.data())
def test_min_cut_against_enumeration(edge_list, data):
    n, edges = edge_list
    graph = graph_of(edges, n)
    extra = data.draw(st.dictionaries(st.integers(0, n - 1), st.integers(0, 1), max_size=2))
    terminals = extra | {0: 0, n - 1: 1}
    sources, sinks = ([v for v in terminals if terminals[v] == side] for side in (0, 1))
    edges = edges_of(graph)
    value, sides = smallest_minimum_cut(n, edges + [(v, u, w) for u, v, w in edges], terminals)
    if value == math.inf:
        with pytest.raises(ValueError, match="No finite cut"):
            cb.min_cut(graph, sources, sinks)
        return
    cut = cb.min_cut(graph, sources, sinks)
    assert cut.labels.tolist() == sides
    assert is_rounding_of(cut.value, value)
    assert cb.cut_size(graph, cut.labels) == cut.value


@given(edge_lists())
def test_max_flow_against_enumeration(edge_list):
    n, arcs = edge_list
    capacities = matrix_of(n, arcs)
    value, sides = smallest_minimum_cut(n, arcs, {1: 0, 0: 1})
    if value == math.inf:
        with pytest.raises(ValueError, match="unbounded"):
            cb.max_flow(capacities, 1, 0)
        return
    result = cb.max_flow(capacities, 1, 0)
    assert result.labels.tolist() == sides
    assert is_rounding_of(result.value, value)
    assert_feasible(result, capacities, 1, 0)


def networkx_cut(arcs, source, sink):
    """The value and the smallest source side, which is NetworkX's sink side of the reverse."""
    network = nx.DiGraph()
    network.add_nodes_from([source, sink])
    network.add_weighted_edges_from(((v, u, w) for u, v, w in arcs), "capacity")
    value, (_, side) = nx.minimum_cut(network, sink, source)
    return value, side


@given(st.sampled_from(GENERATORS), st.integers(0, 2**32), st.sampled_from([0.03, 0.1, 0.4]))
def test_min_cut_against_networkx(generator, seed, share):
    graph, truth = generator(seed)
    if seed % 3 == 0:
        spread = np.exp(np.random.default_rng(seed).uniform(-60, 0, graph.n_edges))
        graph = cb.Graph.from_edges(graph.tails, graph.heads, spread, n=graph.n)
    labels = cb.datasets.hide_labels(truth, share, rng=seed) | {0: 0, 1: 1}
    sources, sinks = ([v for v in labels if labels[v] == side] for side in (0, 1))
    scale = 2**200  # makes every weight here an exact integer
    arcs = [(u, v, int(w * scale)) for u, v, w in edges_of(graph)]
    arcs += [(v, u, w) for u, v, w in arcs]
    arcs += [("s", v, scale**2) for v in sources] + [(v, "t", scale**2) for v in sinks]
    value, side = networkx_cut(arcs, "s", "t")
    cut = cb.min_cut(graph, sources, sinks)
    assert set(np.flatnonzero(cut.labels == 0).tolist()) == side - {"s"}
    assert exact_cut(edges_of(graph), cut.labels) * scale == value


@given(st.integers(0, 2**32), st.integers(10, 150), st.integers(1, 6), st.floats(0.05, 0.6))
def test_max_flow_against_networkx(seed, n, degree, terminal_share):
    rng = np.random.default_rng(seed)
    present = rng.random((n, n)) < degree / n
    present[0], present[:, 1] = rng.random((2, n)) < terminal_share
    capacities = sp.coo_array(present * rng.integers(1, 20, (n, n)))
    arcs = zip(*(a.tolist() for a in (*capacities.coords, capacities.data)), strict=True)
    value, side = networkx_cut(arcs, 0, 1)
    result = cb.max_flow(capacities, 0, 1)
    assert result.value == value
    assert set(np.flatnonzero(result.labels == 0).tolist()) == side
    assert_feasible(result, capacities, 0, 1)


def test_capacities_are_not_narrowed():
    result = cb.max_flow(matrix_of(3, triples("0>1:3000000000 1>2:5000000000")), 0, 2)
    assert (result.value, result.labels.tolist()) == (3_000_000_000, [0, 1, 1])


def test_a_total_past_the_limit_is_refused():
    assert cb.max_flow([[0, 2**62], [0, 0]], 0, 1).value == 2**62
    with pytest.raises(ValueError, match=r"2\^62"):
        cb.max_flow([[0, 2**62], [1, 0]], 0, 1)


def test_a_long_path():
    assert cb.min_cut(path(10**6), 0, 10**6 - 1).edges.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("sources", "sinks", "message"),
    [
        ([0, 1], [1, 2], "Vertex 1 is both a source and a sink"),
        (0, 3, "Vertex 3 does not exist"),
        (0, -1, "Vertex -1 does not exist"),
        ("a", 2, "Vertex 'a' does not exist"),
        ([], 2, "at least one source"),
    ],
)
def test_bad_terminals(sources, sinks, message):
    with pytest.raises(ValueError, match=message):
        cb.min_cut(path(3), sources, sinks)


def test_a_mask_is_not_taken_for_vertices():
    with pytest.raises(TypeError, match="mask"):
        cb.min_cut(path(3), np.array([True, False, False]), 2)


@pytest.mark.parametrize(
    ("capacities", "sink", "message"),
    [
        ([[0, -2], [0, 0]], 1, "Edge 0-1 has the weight -2"),
        ([[0, 1], [math.nan, 0]], 1, "Edge 1-0 has the weight nan"),
        ([[0, 1], [0, 0]], 0, "both the source and the sink"),
        ([[0, 1], [0, 0]], 2, "Vertex 2 does not exist"),
    ],
)
def test_bad_networks(capacities, sink, message):
    with pytest.raises(ValueError, match=message):
        cb.max_flow(capacities, 0, sink)


def scipy_sides(capacities, source, sink):
    """The value of a maximum flow, and the sides of the cut with the smallest source side."""
    result = maximum_flow(capacities, source, sink)
    sides = np.ones(capacities.shape[0], int)
    sides[breadth_first_order(capacities > result.flow, source, return_predecessors=False)] = 0
    return int(result.flow_value), sides


def test_a_network_that_outgrows_the_cache_with_hubs_and_the_largest_total():
    n, rng = 70_000, np.random.default_rng(0)
    tails, heads = rng.integers(2, n, size=(2, 3 * n), dtype=np.int32)
    tails[: n // 2], heads[n // 2 : n], tails[-2000:], heads[-4000:-2000] = 0, 1, 2, 3
    capacities = sp.csr_array((rng.integers(1, 5, 3 * n, np.int32), (tails, heads)), shape=(n, n))
    value, sides = scipy_sides(capacities, 0, 1)
    scale = 2**62 // int(capacities.sum())
    capacities = capacities.astype(np.int64) * scale
    result = cb.max_flow(capacities, 0, 1)
    assert result.value == value * scale
    assert np.array_equal(result.labels, sides)
    assert (capacities - result.flow).min() == 0
    assert not result.flow.sum(axis=1)[2:].any()


@pytest.mark.parametrize("lightest", [16_382, 16_383, 16_384, 16_385, 33_000])
def test_a_cut_at_the_search_trees_greatest_depth(lightest):
    tails = np.arange(34_000)
    graph = cb.Graph.from_edges(tails, tails + 1, 2 - (tails == lightest))
    assert cb.min_cut(graph, 0, 34_000).edges.tolist() == [[lightest, lightest + 1]]


@pytest.mark.parametrize(("heavy", "light"), [(2**62 - 5, 1), (3e307, 5e-324), (math.inf, 0.1)])
def test_a_heavy_edge_between_terminals_hides_no_light_one(heavy, light):
    graph = graph_of([(0, 1, heavy), (1, 2, 2 * light), (2, 3, light)], 4)
    for sources, sinks, sides in ([0, 1], 3, [0, 0, 0, 1]), ([0, 1], [2, 3], [0, 0, 1, 1]):
        assert cb.min_cut(graph, sources, sinks).labels.tolist() == sides


@pytest.mark.parametrize("seed", range(5))
def test_acyclic_networks_against_scipy(seed):
    rng = np.random.default_rng(seed)
    tails = rng.integers(299, size=1500)
    heads = np.minimum(tails + rng.integers(1, 30, 1500), 299)
    name = rng.permutation(300).astype(np.int32)  # the only width that older SciPy takes
    arcs = rng.integers(1, 20, 1500, np.int32), (name[tails], name[heads])
    capacities, ends = sp.csr_array(arcs, shape=(300, 300)), (name[0], name[-1])
    result = cb.max_flow(capacities, *ends)
    assert result.value == maximum_flow(capacities, *ends).flow_value > 0
    assert_feasible(result, capacities, *ends)
    assert cb.min_cut(capacities, *ends, directed=True).value == result.value


@pytest.mark.parametrize("seed", range(10))
def test_one_way_arcs_in_any_order_give_the_cut_of_their_sums(seed):
    rng, n = np.random.default_rng(seed), 200
    tails, heads = np.tile(rng.integers(n, size=(2, 1500)), 2)
    arcs = sp.coo_array((rng.integers(4, size=3000), (tails, heads)), shape=(n, n))
    assert needs_no_sorting(edge_list(arcs))
    assert not needs_no_sorting(edge_list(arcs + arcs.T))
    # Floats are always sorted first.
    cut, expected = (cb.min_cut(a, range(20), range(20, 40)) for a in (arcs, arcs.toarray() * 1.0))
    assert cut.value == expected.value
    assert cut.labels.tolist() == expected.labels.tolist()
    assert cut.edges.tolist() == expected.edges.tolist()
