"""`certify` beside peers that only label or only cluster, and give no bound."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy.sparse as sp
from harness import Result, header, publish, race, row
from inputs import Input, everything
from sklearn.semi_supervised import LabelSpreading
from sknetwork.hierarchy import Paris

import cutbound as cb

DELTA = 1e-4
# Speed must not be bought with errors: ours may exceed the peer's by this share, on average.
SLACK = 0.02


def spread(matrix: sp.csr_matrix, labels: np.ndarray, alpha: float) -> np.ndarray:
    model = LabelSpreading(kernel=lambda *_: matrix, alpha=alpha, max_iter=10_000)
    return model.fit(np.zeros((len(labels), 1)), labels).transduction_


def ours(graph: Input, labels: np.ndarray, method: str) -> cb.Certificate:
    return cb.certify(graph.graph(), labels, method=method, delta=DELTA, n_jobs=1)


def check(certificate: cb.Certificate, graph: Input, labels: np.ndarray) -> float:
    """The error, which must keep its bound. At this delta, chance alone will hardly break one."""
    is_given = labels >= 0
    assert np.array_equal(certificate.labels[is_given], labels[is_given]), graph.name
    errors = np.count_nonzero(certificate.labels != graph.truth)
    assert errors <= certificate.max_errors, (graph.name, errors, certificate.max_errors)
    return errors / graph.n


def holdout(options: Namespace) -> Iterator[Result]:
    """We may err a little more, as we hold out some of the labels and the peer trains on all."""
    surpluses, shares = [], (0.01, 0.1)
    names = "times as fast", "wrong", "the peer's"
    lines = [header("Graph", *(f"{share:.0%}: {name}" for share in shares for name in names))]
    for graph in (graph for graph in everything(options) if len(graph.sources) > 100_000):
        cells = []
        for share in shares:
            labels = graph.labels(share, options.seed)
            contenders = {
                "cutbound": partial(ours, graph, labels, "holdout"),
                "LabelSpreading": lambda g=graph, y=labels: spread(g.matrix(), y, 0.9),
            }
            times, answers = race(contenders)
            own = check(answers["cutbound"], graph, labels)
            peer = np.mean(answers["LabelSpreading"] != graph.truth)
            assert max(own, peer) < 1 - np.bincount(graph.truth).max() / graph.n, graph.name
            surpluses.append(own - peer)
            note = f"wrong: {own:.3f}, {peer:.3f}"
            result = Result(f"{graph.name}, {share:.0%}", len(graph.sources), times, note)
            cells += [f"{result.ratio:.1f}", f"{own:.1%}", f"{peer:.1%}"]
            yield result
        lines.append(row(graph.name, *cells))
    assert sum(surpluses) <= SLACK * len(surpluses), surpluses
    if options.publish:
        publish("docs/learners.md", "speed", "\n".join(["", *lines, ""]))


def tree(options: Namespace) -> Iterator[Result]:
    for graph in (graph for graph in everything(options) if graph.n <= 10**5):
        labels = graph.labels(0.1, options.seed)
        contenders = {
            "cutbound": partial(ours, graph, labels, "tree"),
            "Paris": lambda graph=graph: Paris().fit_predict(graph.matrix()),
        }
        times, answers = race(contenders)
        check(answers["cutbound"], graph, labels)
        yield Result(graph.name, len(graph.sources), times)
