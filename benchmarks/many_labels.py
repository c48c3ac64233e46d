"""Energies with 4 to 64 labels beside gco and bkgco, each run to convergence on integers."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import bkgco
import gco
import numpy as np
from harness import Result, race
from pictures import Picture, pictures, stereo_pairs

import cutbound as cb

Peer = Callable[[np.ndarray, list[np.ndarray], np.ndarray], np.ndarray]


def ours(picture: Picture, table: np.ndarray) -> np.ndarray:
    return cb.minimize_energy(picture.graph(), picture.costs, pair_costs=table, n_jobs=1).labels


def by_gco(costs: np.ndarray, edges: list[np.ndarray], table: np.ndarray) -> np.ndarray:
    problem = gco.GCO()
    problem.create_general_graph(*costs.shape, False)
    problem.set_data_cost(costs)
    problem.set_all_neighbors(*edges)
    problem.set_smooth_cost(table)
    problem.expansion(-1)
    labels = problem.get_labels()
    problem.destroy_graph()
    return labels


def by_bkgco(
    moves: str, costs: np.ndarray, edges: list[np.ndarray], table: np.ndarray
) -> np.ndarray:
    with bkgco.GCO(*costs.shape) as problem:
        problem.set_data_cost(costs)
        problem.set_smooth_cost(table)
        problem.set_neighbors((edges[0], edges[1]), edges[2])
        getattr(problem, moves)()
        return problem.get_labeling()


def raced(picture: Picture, model: str, name: str, peer: Peer) -> Result:
    """The peer gets its edge list, and its own type of integer, off the clock."""
    graph, table = picture.graph(), table_of(model, picture.costs.shape[-1])
    edges = [column.astype(np.int32) for column in (graph.tails, graph.heads, graph.weights)]
    costs = picture.costs.reshape(graph.n, -1).astype(np.int32)
    theirs = partial(peer, costs, edges, table.astype(np.int32))
    times, found = race({"cutbound": partial(ours, picture, table), name: theirs})
    own, other = (picture.energy(labels, table) for labels in found.values())
    note = f"energy {own:,} against {other:,}: {own / other - 1:+.3%}"
    return Result(f"{picture.name}, {model}", picture.n_edges, times, note, own / other - 1)


def table_of(model: str, k: int) -> np.ndarray:
    distances = abs(np.arange(k)[:, None] - np.arange(k))
    return {
        "Potts": np.minimum(distances, 1),
        "truncated linear": np.minimum(distances, 3),
        "truncated quadratic": np.minimum(distances**2, 7),
    }[model]


def noisy_pictures(options: Namespace) -> Iterator[Result]:
    for picture in pictures(options, options.largest * 3 // 5, (4, 12, 32), (int,)):
        yield raced(picture, "Potts", "gco", by_gco)


def stereo(options: Namespace) -> Iterator[Result]:
    for pair in stereo_pairs(options, (16, 32, 64)):
        peer = partial(by_bkgco, "expansion")
        yield raced(pair, "Potts", "bkgco", peer)
        yield raced(_weakened(pair, 2), "truncated linear", "bkgco", peer)


def stereo_swaps(options: Namespace) -> Iterator[Result]:
    for pair in stereo_pairs(options, (16, 32, 64)):
        yield raced(_weakened(pair, 3), "truncated quadratic", "bkgco", partial(by_bkgco, "swap"))


def _weakened(pair: Picture, divisor: int) -> Picture:
    """With lighter edges, to go with a table of larger pair costs."""
    return replace(pair, weights=[weights // divisor for weights in pair.weights])
