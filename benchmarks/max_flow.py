"""Whole flows beside OR-Tools and SciPy, the peers that return one."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy.sparse as sp
from harness import Result, race
from inputs import everything
from min_cut import problem_of
from ortools.graph.python.max_flow import SimpleMaxFlow
from scipy.sparse.csgraph import maximum_flow

import cutbound as cb


def ours(n: int, tails: np.ndarray, heads: np.ndarray, capacities: np.ndarray) -> int:
    matrix = sp.coo_array((capacities, (tails, heads)), shape=(n + 2, n + 2))
    return cb.max_flow(matrix, n, n + 1).value


def scipy(n: int, tails: np.ndarray, heads: np.ndarray, capacities: np.ndarray) -> int:
    matrix = sp.csr_array((capacities.astype(np.int32), (tails, heads)), shape=(n + 2, n + 2))
    return maximum_flow(matrix, n, n + 1).flow_value


def ortools(n: int, tails: np.ndarray, heads: np.ndarray, capacities: np.ndarray) -> int:
    network = SimpleMaxFlow()
    arcs = network.add_arcs_with_capacity(tails, heads, capacities)
    network.solve(n, n + 1)
    network.flows(arcs)
    return network.optimal_flow()


def results(options: Namespace) -> Iterator[Result]:
    for graph in everything(options, options.largest_flow):
        arcs = problem_of(graph, 0.1, options.seed).arcs()
        contenders = {"cutbound": ours, "OR-Tools": ortools, "SciPy": scipy}
        times, values = race(
            {name: partial(run, graph.n, *arcs) for name, run in contenders.items()}
        )
        assert len(set(values.values())) == 1
        yield Result(graph.name, len(graph.sources), times)
