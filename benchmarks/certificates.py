"""`certify` beside peers that only label or only cluster, and give no bound."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy.sparse as sp
from harness import Result, race
from inputs import Input, everything
from sklearn.semi_supervised import LabelSpreading
from sknetwork.hierarchy import Paris

import cutbound as cb


def spread(matrix: sp.csr_matrix, labels: np.ndarray, alpha: float) -> np.ndarray:
    model = LabelSpreading(kernel=lambda *_: matrix, alpha=alpha, max_iter=10_000)
    return model.fit(np.zeros((len(labels), 1)), labels).transduction_


def ours(graph: Input, labels: np.ndarray, method: str) -> cb.Certificate:
    return cb.certify(graph.graph(), labels, method=method, n_jobs=1)


def holdout(options: Namespace) -> Iterator[Result]:
    for graph in (graph for graph in everything(options) if len(graph.sources) > 100_000):
        for share in 0.01, 0.1:
            labels = graph.labels(share, options.seed)
            contenders = {
                "cutbound": partial(ours, graph, labels, "holdout"),
                "LabelSpreading": lambda g=graph, y=labels: spread(g.matrix(), y, 0.9),
            }
            times, answers = race(contenders)
            own, peer = answers["cutbound"].labels, answers["LabelSpreading"]
            note = f"wrong: {np.mean(own != graph.truth):.3f}, {np.mean(peer != graph.truth):.3f}"
            yield Result(f"{graph.name}, {share:.0%}", len(graph.sources), times, note)


def tree(options: Namespace) -> Iterator[Result]:
    for graph in (graph for graph in everything(options) if graph.n <= 10**5):
        contenders = {
            "cutbound": partial(ours, graph, graph.labels(0.1, options.seed), "tree"),
            "Paris": lambda graph=graph: Paris().fit_predict(graph.matrix()),
        }
        yield Result(graph.name, len(graph.sources), race(contenders)[0])
