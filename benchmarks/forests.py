"""Contraction and online prediction, beside SciPy's minimum spanning tree on random keys."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy.sparse as sp
from harness import Result, race
from inputs import Input, everything
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

import cutbound as cb

SAMPLES, TREES_ALLOWED = 8, 8


def random_trees(graph: Input, count: int) -> Iterator[sp.csr_matrix]:
    rng = np.random.default_rng(0)
    weights = sp.csr_matrix((graph.float_weights(), (graph.sources, graph.targets)), (graph.n,) * 2)
    for _ in range(count):
        keys = weights.copy()
        keys.data = rng.standard_exponential(keys.nnz) / weights.data
        yield minimum_spanning_tree(keys, overwrite=True)


def scipy_parts(graph: Input, n_parts: int) -> list[np.ndarray]:
    samples = []
    for tree in random_trees(graph, SAMPLES):
        tree.data[np.argpartition(tree.data, graph.n - n_parts)[graph.n - n_parts :]] = 0
        tree.eliminate_zeros()
        samples.append(connected_components(tree, directed=False)[1])
    return samples


def our_parts(graph: Input, n_parts: int) -> np.ndarray:
    return cb.contract(graph.graph(), n_parts, size=SAMPLES, rng=0, n_jobs=1)


def contraction(options: Namespace) -> Iterator[Result]:
    for graph in everything(options):
        n_parts = graph.graph().n_components + 3
        contenders = {"cutbound": our_parts, "SciPy": scipy_parts}
        times, parts = race(
            {name: partial(run, graph, n_parts) for name, run in contenders.items()}
        )
        assert all(sample.max() + 1 == n_parts for rows in parts.values() for sample in rows)
        yield Result(graph.name, len(graph.sources), times)


def online_pass(graph: Input, order: np.ndarray) -> cb.OnlinePredictor:
    predictor = cb.OnlinePredictor(graph.graph(), rng=0, n_jobs=1)
    predictor.run(order, graph.truth)
    return predictor


def online(options: Namespace) -> Iterator[Result]:
    """Set-up and a full pass, beside eight trees."""
    for graph in everything(options):
        order = np.random.default_rng([options.seed, 2]).permutation(graph.n)
        contenders = {
            "cutbound": partial(online_pass, graph, order),
            "SciPy": lambda graph=graph: list(random_trees(graph, TREES_ALLOWED)),
        }
        times, answers = race(contenders)
        rate = answers["cutbound"].mistakes / answers["cutbound"].n_answered
        yield Result(graph.name, len(graph.sources), times, f"{rate:.2%} wrong")


def one_by_one(predictor: cb.OnlinePredictor, order: np.ndarray, truth: np.ndarray) -> None:
    for vertex, label in zip(order.tolist(), truth[order].tolist(), strict=True):
        predictor.predict(vertex)
        predictor.reveal(vertex, label)


def online_steps(options: Namespace) -> Iterator[Result]:
    """`predict` and `reveal` from Python, beside a batch `run` of our own."""
    for graph in everything(options):
        order = np.random.default_rng([options.seed, 2]).permutation(graph.n)
        turns = 3 if graph.n <= 10**5 else 1
        fresh = [cb.OnlinePredictor(graph.graph(), rng=0) for _ in range(2 * turns)]
        contenders = {
            "steps": lambda f=fresh, o=order, g=graph: one_by_one(f.pop(), o, g.truth),
            "run": lambda f=fresh, o=order, g=graph: f.pop().run(o, g.truth),
        }
        yield Result(graph.name, len(graph.sources), race(contenders, turns)[0])
