"""Every reduction and every plan of engines gives the one cut that exact arithmetic does."""

import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cutbound as cb
from cutbound._kernels.cuts.network import ResidualNetwork
from cutbound._kernels.cuts.rounding import loses_nothing
from cutbound._kernels.cuts.shape import Shape
from cutbound._kernels.cuts.units import Units
from cutbound._kernels.cuts.wave import chain_step
from cutbound.cuts.flow import solver, strips
from cutbound.cuts.flow.pipeline import minimum_cut, solved
from cutbound.cuts.flow.reduction import reduced

NUMBERS = {
    "ties": lambda rng, shape: rng.integers(0, 4, shape),
    "large": lambda rng, shape: rng.integers(0, 2**50, shape),
    "tenths": lambda rng, shape: rng.integers(0, 4, shape) / 10,
    "wide": lambda rng, shape: 10 ** rng.uniform(-40, 40, shape),
    "subnormal": lambda rng, shape: rng.integers(0, 9, shape) * 5e-324,
}
PLANS = [solver.Plan(0), solver.Plan(2**60), solver.Plan(50, uses_pseudoflow=True)]


@st.composite
def problems(draw):
    """Bands with sorted tails, loops and repeats: undirected, directed, or closures."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    numbers = NUMBERS[draw(st.sampled_from(list(NUMBERS)))]
    n = draw(st.integers(2, 40))
    tails = np.sort(rng.integers(n, size=draw(st.integers(0, 3)) * n)).astype(np.int32)
    heads = np.clip(tails + rng.integers(-2, 3, len(tails)), 0, n - 1).astype(np.int32)
    forward = backward = numbers(rng, len(tails))
    kind = draw(st.sampled_from(["undirected", "directed", "closure"]))
    if kind == "directed":
        backward = numbers(rng, len(tails))
    elif kind == "closure":
        backward = np.zeros_like(forward)
        forward = forward + (math.inf if forward.dtype.kind == "f" else 2**52)
    costs = (numbers(rng, (n, 2)) - numbers(rng, (n, 1))) * draw(st.sampled_from([1, 5]))
    return (tails, heads, forward, backward), costs


def exact_sides(edges, costs):
    """With the roles swapped, NetworkX's largest source side leaves our smallest."""
    n, graph = len(costs), nx.DiGraph()
    graph.add_nodes_from(range(n + 2))

    def add(u, v, capacity):
        capacity = 2**2200 if capacity == math.inf else int(Fraction(capacity) * 2**1074)
        before = graph.get_edge_data(v, u, {"capacity": 0})["capacity"]
        graph.add_edge(v, u, capacity=before + capacity)

    for u, v, forward, backward in zip(*(column.tolist() for column in edges), strict=True):
        add(u, v, forward)
        add(v, u, backward)
    for v, (on_source, on_sink) in enumerate(costs.tolist()):
        excess = Fraction(on_sink) - Fraction(on_source)
        add(n, v, max(excess, 0))
        add(v, n + 1, max(-excess, 0))
    flow_func = nx.flow.edmonds_karp
    _, (sink_side, _) = nx.minimum_cut(graph, n + 1, n, flow_func=flow_func)
    return [int(v in sink_side) for v in range(n)]


@settings(max_examples=2 * settings().max_examples)
@given(problems(), st.integers(2, 3))
def test_every_way_gives_the_exact_cut(problem, n_threads):
    edges, costs = problem
    expected = exact_sides(edges, costs)
    network = cb.Network.from_edges(*edges, n=len(costs))
    network.set_costs(np.arange(len(costs)), costs)
    first, second = network.solve(), network.solve()
    assert first.labels.tolist() == second.labels.tolist() == expected
    assert (first.value, first.edges.tolist()) == (second.value, second.edges.tolist())
    with pytest.MonkeyPatch.context() as patch:
        for plan in PLANS:
            patch.setattr(solver, "plan_for", lambda shape, plan=plan: plan)
            assert minimum_cut(edges, costs=costs).tolist() == expected
        patch.setattr(strips, "_FEWEST_EDGES", 1)
        patch.setattr(strips, "_FEWEST_SPANS", 1)
        assert minimum_cut(edges, costs=costs, n_threads=n_threads).tolist() == expected


@given(problems().filter(lambda problem: problem[1].dtype.kind == "i"))
def test_the_flow_proves_the_cut_on_the_edges_that_were_taken_out_too(problem):
    (tails, heads, forward, backward), costs = problem
    network = solved(problem[0], costs=costs)
    flows, sides, excess = network.flows(), network.sides, costs[:, 1] - costs[:, 0]
    np.subtract.at(excess, tails, flows)
    np.add.at(excess, heads, flows)
    assert excess.tolist() == network.excess.tolist()
    assert ((-backward <= flows) & (flows <= forward)).all()
    assert (flows == forward)[sides[tails] < sides[heads]].all()
    assert (flows == -backward)[sides[tails] > sides[heads]].all()
    assert np.where(sides, excess <= 0, excess >= 0).all()


def test_weak_smoothing_leaves_few_vertices_for_the_flow():
    graph, costs = cb.grid_graph((30, 30)), np.random.default_rng(0).integers(20, size=(900, 2))
    network = reduced((graph.tails, graph.heads, graph.weights, graph.weights), costs, None)
    assert network.n_dominated > 700


@pytest.mark.parametrize(("ore_share", "is_lopsided"), [(0.1, True), (0.5, False)])
def test_an_open_pit_gets_pseudoflow_and_the_cut_that_push_relabel_finds(ore_share, is_lopsided):
    rng, blocks = np.random.default_rng(1), np.arange(3000, dtype=np.int32).reshape(30, 100)
    tails = np.tile(blocks[1:, 1:-1].ravel(), 3)
    heads = tails - np.repeat(np.int32([99, 100, 101]), len(tails) // 3)
    edges = tails, heads, np.full(len(tails), 10**6), np.zeros(len(tails), np.int64)
    is_ore = rng.random(3000) < ore_share
    gains = np.where(is_ore, round(10 / ore_share) - 10, -10) + rng.integers(-3, 4, 3000)
    shape = Shape(reduced(edges, gains, None))
    assert shape.is_lopsided == is_lopsided
    assert solver.plan_for(shape).uses_pseudoflow
    sides = solved(edges, costs=gains).sides
    assert 0 < sides.sum() < 3000
    assert sides.tolist() == solved(edges, costs=gains, tree_budget=0).sides.tolist()


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("direction", [1, -1])
def test_a_surface_is_swept_along_its_columns_however_it_is_numbered(axis, direction):
    rng, shape = np.random.default_rng(axis), (6, 6, 6)
    voxels = np.arange(6**3, dtype=np.int32).reshape(shape)
    voxels = np.moveaxis(voxels, axis, 0)[::direction]
    above, below, rest, most = voxels[1:], voxels[:-1], slice(1, None), slice(-1)
    pairs = [(above[:, rest], below[:, most]), (above[:, most], below[:, rest]), (above, below)]
    pairs += [(above[..., rest], below[..., most]), (above[..., most], below[..., rest])]
    tails, heads = (np.concatenate(ends, axis=None) for ends in zip(*pairs, strict=True))
    edges = tails, heads, np.full(len(tails), 10**7), np.zeros(len(tails), np.int64)
    gains = np.empty(6**3, np.int64)
    gains[voxels] = np.diff(rng.integers(100, size=shape), axis=0, prepend=-(10**4))
    network = reduced(edges, gains, None)
    assert chain_step(network) == below.flat[0] - above.flat[0]
    plan = solver.load(network)
    # No excess is left above a deficit of its column.
    excess = network.excess[voxels]
    assert not (np.logical_or.accumulate(excess < 0) & (excess > 0)).any()
    sides = solver.solve(network, plan)
    assert sides.tolist() == exact_sides(edges, np.column_stack([0 * gains, gains]))


@given(st.floats(0, 1e307), st.floats(0, 1))
def test_units_drop_exactly_the_remainder(largest, share):
    units, values = Units(largest, 8), np.array([share * largest, -share * largest])
    unit = Fraction(2) ** units.exponent
    for value, count, left in zip(
        values, units.whole(values), units.remainders(values), strict=True
    ):
        assert int(count) * unit + Fraction(left) == Fraction(value)
        assert abs(Fraction(left)) < unit
        assert abs(count) <= 2**59


@given(st.floats(0, 1e307), st.floats(0, 1), st.integers(0, 599), st.integers(0, 2))
def test_one_number_that_is_no_whole_count_of_units_is_noticed(largest, share, place, column):
    units, ends, numbers = Units(largest, 8), np.zeros(600, np.int32), np.zeros((600, 4))
    numbers[place, column] = share * largest
    edges, costs = (ends, ends, numbers[:, 0], numbers[:, 1].copy()), numbers[:, 2:]
    is_whole = Fraction(share * largest) % Fraction(2) ** units.exponent == 0
    assert loses_nothing(ResidualNetwork(600, edges, costs, units)) == is_whole
