"""The graphs that the benchmarks run on, as plain edge arrays."""

import argparse
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp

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

    def induced(self, is_kept: np.ndarray) -> "Input":
        number = np.cumsum(is_kept, dtype=np.int32) - 1
        edges = is_kept[self.sources] & is_kept[self.targets]
        ends = number[self.sources[edges]], number[self.targets[edges]]
        weights = None if self.weights is None else self.weights[edges]
        return Input(self.name, int(is_kept.sum()), *ends, weights, self.truth[is_kept])

    def matrix(self, weights: np.ndarray | None = None) -> sp.csr_matrix:
        """The symmetric adjacency matrix, as the peers take it."""
        weights = self.float_weights() if weights is None else weights
        half = sp.csr_matrix((weights, (self.sources, self.targets)), shape=(self.n, self.n))
        return half + half.T

    def float_weights(self) -> np.ndarray:
        return np.ones(len(self.sources)) if self.weights is None else self.weights.astype(float)

    def whole_weights(self) -> np.ndarray:
        """For peers that take only integers."""
        is_fractional = self.weights is not None and self.weights.dtype.kind == "f"
        return np.ceil(self.float_weights() * (1000 if is_fractional else 1)).astype(np.int64)

    def labels(self, share: float, seed: int) -> np.ndarray:
        labels, drawn = np.full(self.n, -1), self.sample(share, seed)
        labels[drawn] = self.truth[drawn]
        return labels

    def sample(self, share: float, seed: int) -> np.ndarray:
        count = round(share * self.n)
        return np.sort(np.random.default_rng([seed, 1]).choice(self.n, count, replace=False))

    def halves(self) -> np.ndarray:
        """The true classes, grouped into two of about equal size."""
        sizes = np.bincount(self.truth)
        half_of, totals = np.zeros(len(sizes), int), [0, 0]
        for label in np.argsort(-sizes):
            half_of[label] = half = int(totals[1] < totals[0])
            totals[half] += sizes[label]
        return half_of[self.truth]


Generator = Callable[..., tuple[cb.Graph, np.ndarray]]
_GENERATED: dict[str, Input] = {}


def stored(folder: Path | None, only: str = "") -> Iterator[Input]:
    for path in sorted(folder.glob("*.npz")) if folder else ():
        if only not in path.stem:
            continue
        with np.load(path) as archive:
            sources, targets = archive["edges"].T.copy()
            truth = archive["labels"].astype(int)
            yield Input(path.stem, len(truth), sources, targets, archive.get("weights"), truth)


def everything(options: argparse.Namespace, largest: int | None = None) -> Iterator[Input]:
    yield from stored(options.graphs, options.only)
    for name, generate in _generators(largest or options.largest):
        if options.only in name:
            if name not in _GENERATED:
                _GENERATED[name] = _generated(name, generate, np.random.default_rng(options.seed))
            yield _GENERATED[name]


def _generated(name: str, generate: Generator, rng: np.random.Generator) -> Input:
    graph, truth = generate(rng=rng)
    sources, targets, weights = _as_given(graph, rng, is_grid=name.startswith("grid"))
    is_weighted = graph.total_weight != graph.n_edges
    return Input(name, graph.n, sources, targets, weights if is_weighted else None, truth)


def _generators(largest: int) -> Iterator[tuple[str, Generator]]:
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
