"""Which engine a network gets, and that the checked build's verifier can fail."""

import numpy as np
import pytest

import cutbound as cb
from cutbound._kernels.cuts.network import ResidualNetwork
from cutbound._kernels.cuts.reduction import fold_terminals
from cutbound._kernels.cuts.units import Units
from cutbound.cuts.flow.solver import FREE, Plan, load, solve
from cutbound.cuts.flow.verify import conserved, verify_cut


def folded(graph, sides):
    terminals = np.full(graph.n, FREE, np.int8)
    terminals[list(sides)] = list(sides.values())
    weights = graph.weights
    if weights.dtype.kind == "f":
        weights = Units(graph.total_weight, 4).whole(weights)
    network = ResidualNetwork(graph.n, (graph.tails, graph.heads, weights, weights))
    fold_terminals(network, terminals)
    return network


@pytest.mark.parametrize(
    ("make", "share", "gets_trees"),
    [
        (lambda: cb.datasets.pixel_grid(60, 60, rng=0), 0.1, True),
        (lambda: cb.datasets.pixel_grid(60, 60, rng=0), 0.002, False),
        (lambda: cb.datasets.planted_partition(2000, degree=30, mixing=0.001, rng=0), 0.1, True),
        (lambda: cb.datasets.planted_partition(2000, degree=30, mixing=0.4, rng=0), 0.1, False),
    ],
)
def test_the_chosen_engine_proves_its_cut(make, share, gets_trees):
    graph, truth = make()
    network = folded(graph, cb.datasets.hide_labels(truth % 2, share, rng=0))
    plan = load(network)
    assert (plan.tree_budget > 0) == gets_trees
    before = conserved(network)
    verify_cut(network, solve(network, plan), before)


def test_the_verifier_rejects_what_is_not_proved():
    network = folded(cb.grid_graph(5, [[4, 1, 2, 4]]), {0: 0, 4: 1})
    network.load()
    best, before = np.int8([0, 0, 1, 1, 1]), conserved(network)
    with pytest.raises(AssertionError, match="not full"):
        verify_cut(network, best, before)
    solve(network, Plan(0))
    verify_cut(network, best, before)
    for sides, kept, fault in [
        ([0, 1, 1, 1, 1], before, "wrong side"),
        ([0, 0, 0, 1, 1], before, "not full"),
        ([1, 0, 1, 1, 1], before, "terminal"),
        (best, before + 1, "lost or made"),
    ]:
        with pytest.raises(AssertionError, match=fault):
            verify_cut(network, np.int8(sides), kept)
