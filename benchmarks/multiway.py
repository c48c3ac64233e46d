"""Multiway cuts beside gco's expansion, run to convergence on integer weights."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import gco
import numpy as np
from harness import Result, race
from inputs import Input, everything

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


def results(options: Namespace) -> Iterator[Result]:
    for graph in everything(options):
        if graph.truth.max() < 2 or graph.n > 10**5:
            continue
        graph = graph if graph.weights is None else replace(graph, weights=graph.whole_weights())
        labels = graph.labels(0.1, options.seed)
        contenders = {"cutbound": ours, "gco": expansion}
        times, found = race({name: partial(run, graph, labels) for name, run in contenders.items()})
        assert all((codes == labels)[labels >= 0].all() for codes in found.values())
        own, peer = (cb.cut_size(graph.graph(), codes) for codes in found.values())
        yield Result(graph.name, len(graph.sources), times, f"cut {own / peer - 1:+.3%}")
