"""Two threads, or two workers of a suite, beside one."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from harness import Result, race

import cutbound as cb


def results(options: Namespace) -> Iterator[Result]:
    graph, truth = cb.datasets.point_clouds(500_000, 4, rng=options.seed)
    labels = cb.datasets.hide_labels(truth, 0.1, rng=options.seed)
    jobs = {
        "contract": partial(cb.contract, graph, 100, size=8),
        "isolating cuts": partial(cb.multiway_cut, graph, labels, method="isolating"),
        "default learner": partial(cb.predict, graph, labels),
        "suite": partial(cb.evaluate, "power_law:n=20000", trials=60),
    }
    for name, job in jobs.items():
        contenders = {"two": partial(job, n_jobs=2), "one": partial(job, n_jobs=1)}
        yield Result(name, graph.n_edges, race(contenders, seconds=3)[0])
