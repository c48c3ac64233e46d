"""`Network`, and direction in the cut solvers."""

import copy
import itertools
import math
import pickle

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from oracles import (
    COSTS,
    WEIGHTS,
    edge_lists,
    exact_total,
    is_rounding_of,
    path,
    smallest_minimum_cut,
)

import cutbound as cb
from cutbound.cuts.flow import warm


class Changes(RuleBasedStateMachine):
    """After any changes, a solve gives what enumeration does."""

    @initialize(data=st.data(), n=st.integers(1, 6))
    def build(self, data, n):
        kinds = data.draw(
            st.sampled_from([([0], [0]), ([0, 1], [0, 1]), (range(2, 7), range(2, 7))])
        )
        self.capacity = WEIGHTS[data.draw(st.sampled_from(kinds[0]))]
        self.cost = COSTS[data.draw(st.sampled_from(kinds[1]))]
        self.vertex = st.integers(0, n - 1)
        edge = st.tuples(self.vertex, self.vertex, self.capacity, self.capacity)
        self.edges = data.draw(st.lists(edge, min_size=1, max_size=10))
        self.costs, self.last = [(0, 0)] * n, None
        self.network = cb.Network.from_edges(*zip(*self.edges, strict=True), n=n)

    @rule(data=st.data())
    def set_costs(self, data):
        row = st.tuples(self.cost, self.cost).filter(lambda row: min(row) < math.inf)
        changes = data.draw(st.lists(st.tuples(self.vertex, row), min_size=1, max_size=4))
        self.network.set_costs(*map(list, zip(*changes, strict=True)))
        for vertex, row in changes:
            self.costs[vertex] = row
        self.solve() if data.draw(st.booleans()) else None

    @rule(data=st.data())
    def set_capacities(self, data):
        change = st.tuples(st.integers(0, len(self.edges) - 1), self.capacity, self.capacity)
        changes = data.draw(st.lists(change, min_size=1, max_size=3))
        self.network.set_capacities(*zip(*changes, strict=True))
        for edge, *capacities in changes:
            self.edges[edge] = (*self.edges[edge][:2], *capacities)
        self.solve() if data.draw(st.booleans()) else None

    @rule()
    def solve(self):
        arcs = [(u, v, c) for u, v, c, _ in self.edges] + [(v, u, c) for u, v, _, c in self.edges]

        def total(sides):
            own = [row[side] for row, side in zip(self.costs, sides, strict=True)]
            return exact_total(own + [c for u, v, c in arcs if sides[u] < sides[v]])

        every = itertools.product((0, 1), repeat=len(self.costs))
        least, _, sides = min((total(sides), -sum(sides), sides) for sides in every)
        if least == math.inf:
            with pytest.raises(ValueError, match="No finite cut"):
                self.network.solve()
            return
        cut = self.network.solve()
        assert cut.labels.tolist() == list(sides)
        assert is_rounding_of(cut.value, least)
        # The edges of the cut before are read only now, after the network has moved on.
        if self.last:
            assert sorted(self.last[0].edges.tolist()) == self.last[1]
        self.last = cut, sorted([u, v] for u, v, c in arcs if c and sides[u] < sides[v])
        cut.labels[:] = 7


TestChanges = Changes.TestCase
TestChanges.settings = settings(max_examples=settings().max_examples // 2, stateful_step_count=12)


@pytest.mark.parametrize("scale", [1, 0.1])
@pytest.mark.parametrize(("smoothing", "seeded"), [(4, 1), (40, 1), (9, 0.01)])
def test_strokes_on_a_picture_give_what_a_fresh_solve_does(scale, smoothing, seeded):
    rng, pixels = np.random.default_rng(smoothing), np.arange(2000).reshape(40, 50)
    grid = cb.grid_graph(pixels.shape)
    weights = rng.integers(1, smoothing, grid.n_edges) * scale
    costs = rng.integers(-9, 9, (grid.n, 2)) * (rng.random((grid.n, 1)) < seeded) * scale / seeded
    costs = costs.astype(weights.dtype)
    network = cb.Network.from_edges(grid.tails, grid.heads, weights, weights, n=grid.n)
    network.set_costs(pixels.ravel(), costs)
    for step in range(40):
        row, column, size = rng.integers(40), rng.integers(50), 30 if step % 9 == 8 else 4
        stroke = pixels[row : row + size, column : column + size].ravel()
        if step % 2:
            costs[stroke] = rng.integers(-50, 50, 2) * scale
            network.set_costs(stroke, costs[stroke])
        else:
            edges = np.flatnonzero(np.isin(grid.tails, stroke))
            weights[edges] = rng.integers(0, 2 * smoothing, len(edges)) * scale
            network.set_capacities(edges, weights[edges], weights[edges])
        cut = network.solve()
        fresh = cb.minimize_energy(grid.with_edges(grid.tails, grid.heads, weights), costs)
        assert (cut.value, len(cut.edges)) == (fresh.value, len(fresh.edges))
        assert np.array_equal(cut.labels, fresh.labels)


@pytest.mark.parametrize("seed", range(12))
def test_changes_to_a_directed_network_give_what_a_fresh_solve_does(seed):
    rng, n, m = np.random.default_rng(seed), 600, 1500
    tails = np.sort(rng.integers(n, size=m))
    heads = (tails + rng.integers(-8, 9, m)) % n if seed % 4 else rng.integers(n, size=m)
    scale, seeded = [1, 1.0, 0.1][seed % 3], [0.03, 1][seed % 2]
    capacities = rng.integers(4, size=(2, m)) * scale
    costs = rng.integers(-9, 9, (n, 2)) * (rng.random((n, 1)) < seeded) * scale

    def built():
        network = cb.Network.from_edges(tails, heads, *capacities, n=n)
        network.set_costs(np.arange(n), costs)
        return network

    network = built()
    for count in rng.choice([1, 3, 10, 500], 20):
        if count == 10 and seed % 5 == 0:
            network.prepare()
        cut, fresh = network.solve(), built().solve()
        assert (cut.value, cut.edges.tolist()) == (fresh.value, fresh.edges.tolist())
        assert np.array_equal(cut.labels, fresh.labels)
        vertices, edges = rng.integers(n, size=count), rng.integers(m, size=count)
        costs[vertices] = rng.integers(-9, 9, (count, 2)) * scale
        capacities[:, edges] = rng.choice([0, 1, 3, 50], (2, count)) * scale
        network.set_costs(vertices, costs[vertices])
        network.set_capacities(edges, *capacities[:, edges])


@pytest.mark.parametrize("scale", [1, 0.1])
def test_the_first_small_change_needs_no_solve_of_the_whole_network(monkeypatch, scale):
    network = cb.Network(cb.grid_graph((60, 60), 3 * scale))
    network.set_costs(network.ids, np.random.default_rng(0).integers(9, size=(3600, 2)) * scale)
    side = network.solve().labels[100]
    monkeypatch.setattr("cutbound.cuts.flow.network.solved", None)
    network.set_costs(100, np.roll([99, 0], side))
    assert network.solve().labels[100] == 1 - side


def chain():
    network = cb.Network.from_edges(list("sab"), list("abt"), [3, 2, 4])
    network.set_costs(["s", "t"], [[0, 9], [9, 0]])
    assert network.solve().value == 2
    return network


def test_an_interrupted_solve_leaves_right_answers(monkeypatch):
    network = chain()
    network.set_capacities(1, 8)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(warm, "signed_total", interrupt)
        with pytest.raises(KeyboardInterrupt):
            network.solve()
    assert network.solve().edges.tolist() == [["s", "a"]]


@pytest.mark.parametrize("n", [0, 2])
def test_a_network_without_edges_is_solved_again(n):
    network = cb.Network.from_edges([], [], 1, n=n)
    assert network.solve().value == 0
    network.set_costs(range(n), [-1, 0])
    cut = network.solve()
    assert (cut.value, cut.labels.tolist(), cut.edges.shape) == (-n, [0] * n, (0, 2))


def test_integers_give_way_to_floats():
    network = chain()
    network.set_capacities([("b", "t")], 0.5)
    assert network.solve().value == 0.5
    network.set_costs("t", [0, math.inf])
    assert network.solve().value == 0


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_goes_its_own_way(duplicate):
    network = chain()
    other = duplicate(network)
    other.set_capacities(1, 1)
    assert (other.solve().value, network.solve().value, network.min_cut("s", "t").value) == (
        1,
        2,
        2,
    )
    assert duplicate(network.solve()).edges.tolist() == [["a", "b"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda network: network.set_costs("x", [0, 1]), "'x' does not exist"),
        (lambda network: network.set_costs(["a", "b"], [[0, 1]]), "two numbers for each"),
        (lambda network: network.set_costs(["a", "b"], [[0, 1], [0, math.nan]]), "Vertex 'b'"),
        (lambda network: network.set_costs("a", [2**62, 0]), r"2\^62"),
        (lambda network: network.set_capacities([0, 3], 1), "no edge 3"),
        (lambda network: network.set_capacities([-1], 1), "no edge -1"),
        (lambda network: network.set_capacities([0, 1], [1]), "2 edges but 1"),
        (lambda network: network.set_capacities([1], 1, -1), "Edge 'a'-'b' has the weight -1"),
        (lambda network: network.set_capacities([0, 1], 2**61), r"2\^62"),
        (lambda network: network.set_capacities([("t", "a")], 1), "0 edges join 't' to 'a'"),
    ],
)
def test_a_refused_change_changes_nothing(change, message):
    network = chain()
    with pytest.raises(ValueError, match=message):
        change(network)
    assert network.solve().edges.tolist() == [["a", "b"]]


def test_large_numbers_may_come_and_go():
    network = chain()
    for _ in range(9):
        network.set_costs("a", [2**61, 0])
        assert network.solve().value == 3


@given(edge_lists(6), st.integers(0, 5))
def test_directed_cuts_and_flows_against_enumeration(edge_list, cutoff):
    n, arcs = edge_list
    network = cb.Network.from_edges(*zip(*arcs, strict=True), n=n)
    for source, sink in (0, 1), (1, 0):
        value, sides = smallest_minimum_cut(n, arcs, {source: 0, sink: 1})
        limited = network.max_flow(source, sink, cutoff=cutoff)
        assert is_rounding_of(limited.value, min(value, cutoff))
        assert limited.flow.sum(axis=1)[source] == pytest.approx(limited.value)
        assert limited.labels.tolist() == (sides if value < cutoff else [1] * n)
        if value == math.inf:
            with pytest.raises(ValueError, match="No finite cut"):
                network.min_cut(source, sink)
            continue
        cut = network.min_cut(source, sink)
        assert cut.labels.tolist() == sides
        assert is_rounding_of(cut.value, value)
        assert cut.edges.tolist() == [[u, v] for u, v, c in arcs if c and sides[u] < sides[v]]


PIPES = [("s", "a", 3), ("a", "t", 2), ("t", "s", 10)]


def pipes(kind=nx.DiGraph):
    graph = kind()
    graph.add_weighted_edges_from(PIPES, "capacity")
    return graph


@pytest.mark.parametrize("make", [pipes, lambda: igraph.Graph.TupleList(PIPES, True, weights=True)])
def test_directed_objects_get_the_directed_answer(make):
    for graph in make(), cb.Network(make()):
        assert cb.min_cut(graph, "s", "t").edges.tolist() == [["a", "t"]]
        flow = cb.max_flow(graph, "s", "t")
        assert (flow.value, flow.ids[flow.labels == 1].tolist()) == (2, ["t"])
    assert cb.min_cut(make(), "s", "t", directed=False).value == 12


def test_arcs_without_weights_count_as_one():
    graph = nx.MultiDiGraph([(0, 1), (0, 1), (1, 2), (1, 2), (1, 2), (2, 0)])
    assert cb.min_cut(graph, 0, 2).value == cb.max_flow(graph, 0, 2).value == 2
    assert cb.Network(graph).min_cut(0, 2).value == 2
    assert cb.global_min_cut(nx.cycle_graph(4).to_directed()).value == 2


def test_a_bad_arc_is_named_by_its_ids():
    with pytest.raises(ValueError, match="Edge 'a'-'b' has the weight -1"):
        cb.min_cut(nx.DiGraph([("a", "b", {"weight": -1})]), "a", "b")


def test_a_pair_of_ids_names_the_arc_in_its_own_direction():
    network = chain()
    network.set_capacities([("b", "a")], 7)
    assert network.solve().value == 2
    network.set_capacities(network.solve().edges[:, ::-1], None, 1)
    assert (network.solve().value, network.min_cut("b", "a").value) == (1, 7)


def test_an_undirected_edge_carries_flow_both_ways():
    for graph in pipes(nx.Graph), cb.Graph(pipes(nx.Graph)), cb.Network(pipes(nx.Graph)):
        assert cb.max_flow(graph, "s", "t").value == cb.min_cut(graph, "t", "s").value == 12


def test_an_asymmetric_matrix_holds_arcs():
    matrix = nx.to_numpy_array(pipes(), weight="capacity")
    assert [cb.min_cut(matrix, 0, 2, directed=way).value for way in (None, True, False)] == [
        2,
        2,
        12,
    ]
    assert cb.max_flow(matrix, 0, 2).value == cb.Network(matrix).min_cut(0, 2).value == 2


def test_a_graph_that_has_lost_its_direction_gives_no_directed_answer(tmp_path):
    graph = cb.Graph(pipes())
    graph.save(tmp_path / "pipes.cbg")
    for solve in (
        lambda: cb.max_flow(graph, "s", "t"),
        lambda: cb.min_cut(graph, "s", "t"),
        lambda: cb.min_cut(graph, "s", "t", directed=True),
        lambda: cb.Network(graph),
        lambda: cb.read_network(tmp_path / "pipes.cbg"),
    ):
        with pytest.raises(cb.InputError, match="direction"):
            solve()
    assert cb.min_cut(graph, "s", "t", directed=False).value == 12
    assert cb.max_flow(cb.Graph(pipes(), symmetrize="sum"), "s", "t").value == 12


def test_a_new_capacity_of_an_undirected_edge_holds_both_ways():
    network = cb.Network(pipes(nx.Graph))
    network.set_capacities([("s", "t")], 1)
    assert network.min_cut("s", "t").value == network.min_cut("t", "s").value == 3
    network.set_capacities([("s", "t")], 4, 5)
    assert (network.min_cut("s", "t").value, network.min_cut("t", "s").value) == (6, 7)


def test_a_cut_names_its_vertices():
    for cut in (
        chain().solve(),
        cb.min_cut(pipes(), "s", "t"),
        cb.min_cut(pipes(nx.Graph), "s", "t"),
    ):
        assert "t" in cut.ids[cut.labels == 1].tolist()
        assert "s" in cut.ids[cut.labels == 0].tolist()


def test_a_network_keeps_none_of_its_caller_s_arrays():
    tails, heads, capacities = np.array([0, 1], np.int32), np.array([1, 2]), np.array([3, 2])
    network = cb.Network.from_edges(tails, heads, capacities, capacities, n=3)
    tails[:] = heads[:] = capacities[:] = 0
    network.set_capacities(0, 1)
    assert (network.min_cut(0, 2).value, network.min_cut(2, 0).value) == (1, 2)
    assert not capacities.any()


@pytest.mark.parametrize(
    "solve",
    [
        cb.global_min_cut,
        cb.gomory_hu_tree,
        cb.karger_stein,
        lambda graph: cb.near_min_cuts(graph, 1),
        lambda graph: cb.min_k_cut(graph, 2),
        lambda graph: cb.multiway_cut(graph, [0, 1, 2]),
        lambda graph: cb.minimize_energy(graph, np.eye(3)),
        lambda graph: cb.cut_size(graph, [0, 1, 2]),
        lambda graph: cb.contract(graph, 2),
        lambda graph: cb.sparsify(graph, 0.5),
        lambda graph: cb.approximate_min_cut(graph, *cb.Graph(graph).ids[:2], 0.5),
    ],
)
def test_solvers_without_a_directed_meaning_ask(solve):
    with pytest.raises(ValueError, match=r"directed .* cutbound\.Graph\(graph\)"):
        solve(pipes())
    with pytest.raises(ValueError, match=r"directed .* cutbound\.Graph\(graph\)"):
        solve(nx.to_numpy_array(pipes(), weight="capacity"))
    solve(pipes(nx.Graph).to_directed())


@pytest.mark.parametrize("cutoff", [-1, math.nan, "3"])
def test_bad_cutoffs(cutoff):
    with pytest.raises(ValueError, match="cutoff must be"):
        cb.max_flow(path(2), 0, 1, cutoff=cutoff)


def test_cutoffs_of_another_type():
    values = [cb.max_flow(path(3), 0, 2, cutoff=most).value for most in (0.5, 1e30, math.inf)]
    assert values == [0.5, 1, 1]


ODD = 2**53 + 1


def with_costs(capacity, costs):
    network = cb.Network.from_edges([0], [1], capacity)
    network.set_costs([0, 1], costs)
    return network


@pytest.mark.parametrize(
    "call",
    [
        lambda: with_costs(math.inf, [[-ODD, 0], [ODD - 1, 0]]),
        lambda: with_costs(1, [[ODD, math.inf], [0, 0]]),
        lambda: with_costs(ODD, [[0.5, 0], [0, 0]]),
        lambda: with_costs(1, [[ODD, 0], [0, 0]]).set_capacities(0, 0.5),
        lambda: with_costs(0.5, [0, 0]).set_capacities(0, ODD),
        lambda: cb.Network.from_edges([0], [1], ODD, 0.5),
        lambda: cb.Graph.from_edges([0, 1], [1, 2], [ODD, 0.5]),
        lambda: cb.min_cut([[0, ODD], [0.5, 0]], 0, 1),
        lambda: cb.max_flow([[0, ODD], [0, 0]], 0, 1, cutoff=0.5),
        lambda: cb.minimize_energy([[0, 0.5], [0.5, 0]], [[ODD, 0], [0, 0]]),
        lambda: cb.minimize_energy([[0, ODD], [ODD, 0]], [[0.5, 0], [0, 0]]),
    ],
)
def test_an_integer_that_no_float_equals_is_never_rounded(call):
    with pytest.raises(cb.InputError, match="no float equals"):
        call()


def test_large_integers_that_floats_hold_are_taken():
    assert with_costs(math.inf, [[-(2**54), 0], [2**53, 0]]).solve().value == -(2**53)
    with pytest.raises(cb.InputError, match=r"2\^62"):
        cb.min_cut([[0, 2**63 + 1], [1, 0]], 0, 1)
