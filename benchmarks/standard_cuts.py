"""The seven standard families and tiny grids beside bkgco and thinhpf, from arrays to labels.

Every contender gets its arrays in the types and layout that suit it, off the clock. Reading
thinhpf's labels takes a Python call for each vertex, so it is only asked for its value.
"""

import ctypes
from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Any

import bkgco
import numpy as np
import scipy.sparse as sp
import thinhpf
from harness import Result, race
from standard_networks import Instance, instances, small_grid

import cutbound as cb
from cutbound import _capi

# The share of each family's usual size, and how hard it is made.
VARIANTS = [(1.0, 1.0), (0.3, 0.4), (0.3, 2.0)]
# On these bkgco takes from five to over fifty times as long as thinhpf.
WITHOUT_BKGCO = ("surface", "volume")
TINY_SIZES = (16, 64, 100, 400, 900, 1600)
TINY_REPEATS = 50

# Returns the labels, or else the value.
Contender = Callable[[], Any]


def terminal_arcs(instance: Instance) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The costs as arcs from a source n and to a sink n + 1, less each vertex's lower cost."""
    excess, n = instance.costs[:, 1] - instance.costs[:, 0], instance.n
    vertices = np.flatnonzero(excess).astype(np.int32)
    is_fed = excess[vertices] > 0
    return np.where(is_fed, n, vertices), np.where(is_fed, vertices, n + 1), abs(excess[vertices])


def all_arcs(instance: Instance, both_ways: bool = True) -> list[np.ndarray]:
    returns = (instance.backward > 0) & both_ways
    there = instance.tails, instance.heads, instance.forward
    back = instance.heads[returns], instance.tails[returns], instance.backward[returns]
    return list(map(np.concatenate, zip(terminal_arcs(instance), there, back, strict=True)))


def by_network(instance: Instance) -> Contender:
    vertices = np.arange(instance.n)

    def solve() -> np.ndarray:
        network = cb.Network.from_edges(
            instance.tails, instance.heads, instance.forward, instance.backward, n=len(vertices)
        )
        network.set_costs(vertices, instance.costs)
        return network.solve().labels

    return solve


def by_energy(instance: Instance) -> Contender:
    def solve() -> np.ndarray:
        graph = cb.Graph.from_edges(instance.tails, instance.heads, instance.forward, n=instance.n)
        return cb.minimize_energy(graph, instance.costs, n_jobs=1).labels

    return solve


def by_min_cut(instance: Instance) -> Contender:
    n, (tails, heads, weights) = instance.n, all_arcs(instance, not instance.is_undirected)

    def solve() -> np.ndarray:
        if instance.is_undirected:
            graph = cb.Graph.from_edges(tails, heads, weights, n=n + 2)
        else:
            graph = sp.coo_array((weights, (tails, heads)), shape=(n + 2, n + 2))
        return cb.min_cut(graph, n, n + 1, n_jobs=1).labels

    return solve


def by_c(instance: Instance) -> Contender:
    """Through the pointer that a compiled caller imports. ctypes adds about a microsecond."""
    capsule, python = _capi.__pyx_capi__["directed_min_cut"], ctypes.pythonapi
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", python))
    pointer_type = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = pointer_type(("PyCapsule_GetPointer", python))(capsule, name_of(capsule))
    sides = np.empty(instance.n, np.int8)
    arrays = instance.tails, instance.heads, instance.forward, instance.backward, instance.costs
    arguments = [ctypes.c_int64(instance.n), ctypes.c_int64(len(instance.tails))]
    arguments += [ctypes.c_void_p(array.ctypes.data) for array in (*arrays, sides)]
    directed_min_cut = ctypes.PYFUNCTYPE(ctypes.c_int64)(address)

    def solve() -> np.ndarray:
        directed_min_cut(*arguments)
        return sides

    return solve


def by_bkgco(instance: Instance) -> Contender:
    ends = np.column_stack([instance.tails, instance.heads])
    capacities = np.column_stack([instance.forward, instance.backward]).astype(np.int32)
    costs = instance.costs[:, ::-1].astype(np.int32)

    def solve() -> np.ndarray:
        graph = bkgco.BKGraph(len(ends))
        graph.add_tweights(costs)
        graph.add_edges(ends, capacities)
        graph.maxflow()
        return graph.get_segments()

    return solve


def by_thinhpf(instance: Instance) -> Contender:
    n, (tails, heads, weights) = instance.n, all_arcs(instance)
    arcs = tails.astype(np.uint32), heads.astype(np.uint32), weights.astype(np.int32)
    unavoidable = int(instance.costs.min(axis=1).sum())

    def solve() -> int:
        network = thinhpf.hpf(n + 2, len(tails))
        network.add_node(n + 2)
        network.set_source(n)
        network.set_sink(n + 1)
        network.add_edges(*arcs)
        network.mincut()
        return network.compute_maxflow() + unavoidable

    return solve


def raced(
    instance: Instance,
    name: str,
    ours: dict[str, Contender],
    peers: dict[str, Contender],
    **how: Any,
) -> Iterator[Result]:
    """A result for each of our calls, beside the same times of the peers."""
    times, answers = race(ours | peers, **how)
    values = {a if isinstance(a, int) else instance.value(a) for a in answers.values()}
    assert len(values) == 1, name
    of_peers = {peer: times[peer] for peer in peers}
    for call in ours:
        yield Result(f"{name}, {call}", len(instance.tails), {"cutbound": times[call]} | of_peers)


def families(options: Namespace) -> Iterator[Result]:
    for turn, (scale, hardness) in enumerate(VARIANTS):
        for instance in instances(scale, hardness, options.seed + turn, options.only):
            calls = {"Network": by_network, "C": by_c, "min_cut": by_min_cut}
            if instance.is_undirected:
                calls["minimize_energy"] = by_energy
            peers = {"thinhpf": by_thinhpf(instance)}
            if instance.name not in WITHOUT_BKGCO:
                peers["bkgco"] = by_bkgco(instance)
            ours = {call: make(instance) for call, make in calls.items()}
            name = f"{instance.name}, hardness {hardness}"
            yield from raced(instance, name, ours, peers, turns=3, seconds=0.3)


def batch(make: Callable[[Instance], Contender], grids: list[Instance]) -> Contender:
    solvers = [make(grid) for grid in grids]
    return lambda: [solve() for solve in solvers][-1]


def tiny_grids(options: Namespace) -> Iterator[Result]:
    """Times are for a batch of different grids, as a processor would learn one by heart."""
    rng = np.random.default_rng(options.seed)
    for n in TINY_SIZES:
        for hardness in 1, 3:
            grids = [small_grid(n, hardness, rng) for _ in range(TINY_REPEATS)]
            ours = {"Network": batch(by_network, grids), "C": batch(by_c, grids)}
            peers = {"bkgco": batch(by_bkgco, grids)}
            yield from raced(grids[-1], f"{n:,} pixels, hardness {hardness}", ours, peers)
