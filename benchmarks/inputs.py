"""The graphs that the benchmarks run on, as plain edge arrays."""

import argparse
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

import cutbound as cb
from cutbound import datasets


@dataclass(frozen=True)
class Input:
    name: str
    n: int
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None
    truth: np.ndarray

    def graph(self) -> cb.Graph:
        return cb.Graph.from_edges(self.sources, self.targets, self.weights, n=self.n)

    def sample(self, share: float, seed: int) -> np.ndarray:
        count = round(share * self.n)
        return np.sort(np.random.default_rng(seed).choice(self.n, count, replace=False))

    def halves(self) -> np.ndarray:
        """The true classes, grouped into two of about equal size."""
        sizes = np.bincount(self.truth)
        half_of, totals = np.zeros(len(sizes), int), [0, 0]
        for label in np.argsort(-sizes):
            half_of[label] = half = int(totals[1] < totals[0])
            totals[half] += sizes[label]
        return half_of[self.truth]


def stored(folder: Path | None, only: str = "") -> Iterator[Input]:
    for path in sorted(folder.glob("*.npz")) if folder else ():
        if only not in path.stem:
            continue
        with np.load(path) as archive:
            sources, targets = archive["edges"].T.copy()
            truth = archive["labels"].astype(int)
            yield Input(path.stem, len(truth), sources, targets, archive.get("weights"), truth)


def everything(options: argparse.Namespace) -> Iterator[Input]:
    yield from stored(options.graphs, options.only)
    for name, generate in _generators(options.largest):
        if options.only in name:
            rng = np.random.default_rng(options.seed)
            graph, truth = generate(rng=rng)
            sources, targets, weights = _as_given(graph, rng, is_grid=name.startswith("grid"))
            is_weighted = graph.total_weight != graph.n_edges
            yield Input(name, graph.n, sources, targets, weights if is_weighted else None, truth)


def _generators(largest: int) -> Iterator[tuple[str, Callable[..., tuple[cb.Graph, np.ndarray]]]]:
    for power in range(3, 7):
        n, side = 10**power, math.isqrt(10**power)
        if n <= largest:
            yield f"clouds 1e{power}", partial(datasets.point_clouds, n, 4)
            yield f"power law 1e{power}", partial(datasets.power_law, n, 4)
            yield f"grid 1e{power}", partial(datasets.pixel_grid, side, side)
        if n <= min(largest, 10**4):
            yield f"dense 1e{power}", partial(datasets.planted_partition, n, 4, degree=100)


def _as_given(graph: cb.Graph, rng: np.random.Generator, is_grid: bool) -> list[np.ndarray]:
    """A grid's edges across and then down; any other's in random order and direction."""
    if is_grid:
        order = np.argsort(graph.heads - graph.tails, kind="stable")
        return [graph.tails[order], graph.heads[order], graph.weights[order]]
    order = rng.permutation(graph.n_edges)
    ends = rng.permuted([graph.tails[order], graph.heads[order]], axis=0)
    return [*ends, graph.weights[order]]
