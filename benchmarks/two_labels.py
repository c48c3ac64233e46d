"""Energies with two labels beside PyMaxflow's grid calls: from arrays to labels, and re-solves."""

import math
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import maxflow
import numpy as np
from harness import Result, race
from pictures import Picture, pictures

import cutbound as cb

STROKES = 20

# Some pixels, and their new costs on both sides.
Stroke = tuple[np.ndarray, np.ndarray]


def ours(picture: Picture) -> np.ndarray:
    return cb.minimize_energy(picture.graph(), picture.costs, n_jobs=1).labels


def padded_weights(picture: Picture) -> list[np.ndarray]:
    """As PyMaxflow takes them: in the picture's own shape. This is off the clock."""
    axes = range(len(picture.shape))
    return [np.pad(picture.weights[axis], [(0, axis == a) for a in axes]) for axis in axes]


def peer_network(picture: Picture, padded: list[np.ndarray]) -> tuple[Any, np.ndarray]:
    number = float if picture.costs.dtype.kind == "f" else int
    network = maxflow.Graph[number](math.prod(picture.shape), picture.n_edges)
    nodes = network.add_grid_nodes(picture.shape)
    for axis, weights in enumerate(padded):
        structure = np.zeros((3,) * nodes.ndim)
        structure[tuple(1 + (a == axis) for a in range(nodes.ndim))] = 1
        network.add_grid_edges(nodes, weights, structure, symmetric=True)
    network.add_grid_tedges(nodes, picture.costs[..., 1], picture.costs[..., 0])
    network.maxflow()
    return network, nodes


def pymaxflow(picture: Picture, padded: list[np.ndarray]) -> np.ndarray:
    network, nodes = peer_network(picture, padded)
    return network.get_grid_segments(nodes)


def contenders_for(picture: Picture) -> dict[str, Callable[[], np.ndarray]]:
    peer = partial(pymaxflow, picture, padded_weights(picture))
    return {"cutbound": partial(ours, picture), "PyMaxflow": peer}


def results(options: Namespace) -> Iterator[Result]:
    for picture in pictures(options, options.largest_flow, (2,), (int, float)):
        times, found = race(contenders_for(picture))
        assert math.isclose(*map(picture.energy, found.values()), rel_tol=1e-9), picture.name
        yield Result(picture.name, picture.n_edges, times)


def strokes_on(picture: Picture, rng: np.random.Generator, count: int) -> list[Stroke]:
    """Dabs of about 400 pixels, each of which makes one label dear."""
    pixels = np.arange(math.prod(picture.shape)).reshape(picture.shape)
    width = round(400 ** (1 / pixels.ndim))
    strokes = []
    for stroke in range(count):
        corner = rng.integers(np.maximum(np.array(picture.shape) - width, 1))
        dab = pixels[tuple(slice(start, start + width) for start in corner)].ravel()
        strokes.append((dab, np.roll([1000, 0], stroke).astype(picture.costs.dtype)))
    return strokes


def painters_for(
    picture: Picture, seed: int, n_strokes: int, prepared: bool
) -> dict[str, Callable[[], np.ndarray]]:
    """Each call paints further strokes on a solved picture, and reads all labels after each."""
    graph, costs = picture.graph(), picture.costs.reshape(-1, 2).copy()
    network = cb.Network(graph)
    network.set_costs(graph.ids, costs)
    network.solve()
    if prepared:
        network.prepare()
    peer, nodes = peer_network(picture, padded_weights(picture))
    own_rng, peer_rng = np.random.default_rng(seed), np.random.default_rng(seed)

    def paint() -> np.ndarray:
        for dab, row in strokes_on(picture, own_rng, n_strokes):
            network.set_costs(dab, row)
            labels = network.solve().labels
        return labels

    def paint_peer() -> np.ndarray:
        for dab, row in strokes_on(picture, peer_rng, n_strokes):
            change, costs[dab] = row - costs[dab], row
            peer.add_grid_tedges(dab, change[:, 1], change[:, 0])
            peer.mark_grid_nodes(dab)
            peer.maxflow(reuse_trees=True)
            labels = peer.get_grid_segments(nodes)
        return labels

    return {"cutbound": paint, "PyMaxflow": paint_peer}


def resolves(
    options: Namespace, n_strokes: int = STROKES, prepared: bool = False
) -> Iterator[Result]:
    for picture in pictures(options, options.largest_flow, (2,), (int, float)):
        # One turn, as a second would find the flows changed.
        times, found = race(painters_for(picture, options.seed, n_strokes, prepared), turns=1)
        painted = Picture(picture.name, picture.costs.copy(), picture.weights)
        for dab, row in strokes_on(picture, np.random.default_rng(options.seed), n_strokes):
            painted.costs.reshape(-1, 2)[dab] = row
        assert math.isclose(*map(painted.energy, found.values()), rel_tol=1e-9), picture.name
        means = {name: seconds / n_strokes for name, seconds in times.items()}
        yield Result(picture.name, picture.n_edges, means)
