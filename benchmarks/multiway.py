"""Multiway cuts beside gco's expansion, run to convergence on integer weights."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import gco
import numpy as np
from harness import Result, race
from inputs import Input, everything, stored

import cutbound as cb


def ours(graph: Input, labels: np.ndarray) -> np.ndarray:
    return cb.multiway_cut(graph.graph(), labels, n_jobs=1).labels


def expansion(graph: Input, labels: np.ndarray) -> np.ndarray:
    k, weights = labels.max() + 1, graph.whole_weights().astype(np.int32)
    degrees = np.bincount(np.append(graph.sources, graph.targets), np.tile(weights, 2), graph.n)
    is_forbidden = (labels[:, None] >= 0) & (labels[:, None] != np.arange(k))
    costs = (is_forbidden * (degrees[:, None] + 1)).astype(np.int32)
    edges = np.sort(np.column_stack([graph.sources, graph.targets]), axis=1).astype(np.int32)
    potts = 1 - np.eye(k, dtype=np.int32)
    return gco.cut_general_graph(edges, weights, costs, potts, down_weight_factor=1)


def raced(graph: Input, share: float, seed: int) -> Result:
    graph = graph if graph.weights is None else replace(graph, weights=graph.whole_weights())
    labels, contenders = graph.labels(share, seed), {"cutbound": ours, "gco": expansion}
    times, found = race({name: partial(run, graph, labels) for name, run in contenders.items()})
    assert all((codes == labels)[labels >= 0].all() for codes in found.values())
    own, peer = (cb.cut_size(graph.graph(), codes) for codes in found.values())
    note = f"cut {own:,} against {peer:,}: {own / peer - 1:+.3%}"
    return Result(f"{graph.name} at {share:.0%}", len(graph.sources), times, note, own / peer - 1)


def results(options: Namespace) -> Iterator[Result]:
    for graph in everything(options):
        if graph.truth.max() >= 2 and graph.n <= 10**5:
            yield raced(graph, 0.1, options.seed)


def on_real_graphs(options: Namespace) -> Iterator[Result]:
    """Those of 30,000 edges or more, at two shares of labelled vertices."""
    for graph in stored(options.graphs, options.only):
        if graph.truth.max() >= 2 and len(graph.sources) >= 30_000:
            yield from (raced(graph, share, options.seed) for share in (0.03, 0.1))
