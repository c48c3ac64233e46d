"""Time, peak memory and the longest wait of a signal, as a planted partition grows.

Each job runs in a fresh process, from int32 edge arrays in random order. The peak includes those
arrays and the interpreter. Linux only.
"""

import argparse
import multiprocessing
import resource
import signal
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from harness import header, publish, row

import cutbound as cb

CLASSES = 4


def halves(labels: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero((labels >= 0) & (labels % 2 == side)) for side in (0, 1)]


def online_pass(graph: cb.Graph, _: np.ndarray) -> None:
    order = np.random.default_rng(0).permutation(graph.n)
    cb.OnlinePredictor(graph, rng=0).run(order, np.arange(graph.n) % CLASSES)


JOBS = {
    "certify": cb.certify,
    "tree": lambda graph, labels: cb.certify(graph, labels, method="tree"),
    "cut": lambda graph, labels: cb.certify(graph, labels, method="cut"),
    "min_cut": lambda graph, labels: cb.min_cut(graph, *halves(labels)),
    "global_min_cut": lambda graph, _: cb.global_min_cut(graph),
    "online": online_pass,
    "harmonic": partial(cb.predict, learner="harmonic"),
    "mincut": partial(cb.predict, learner="mincut"),
}
# The others stop at this power of ten, beyond which they take minutes and over 10 GB.
LARGEST_JOBS, MOST_POWER = ("certify", "min_cut"), 7


def generate(path: Path, n_edges: int, reach: int | None = None) -> None:
    """Ten edges to a vertex. Vertex v has the class v mod 4, which a tenth of the edges ignore."""
    rng, n = np.random.default_rng(0), n_edges // 10
    sources, targets = ends = rng.integers(n, size=(2, n_edges), dtype=np.int32)
    if reach:
        targets[:] = (sources + targets % reach) % n
    targets += (sources % CLASSES - targets % CLASSES) * (rng.random(n_edges, np.float32) > 0.1)
    np.save(path, ends)


def measure(path: Path, job: str) -> tuple[float, int, float]:
    ends = np.load(path)
    n = ends.shape[1] // 10
    labels = np.where(np.random.default_rng(1).random(n) < 0.1, np.arange(n) % CLASSES, -1)
    # A small run first, so that no import is timed.
    JOBS[job](cb.Graph(np.ones((8, 8))), np.array([0, 1, 0, 1, 0, 1, -1, -1]))
    # A handler runs just when Ctrl-C's would.
    moments = [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: moments.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    JOBS[job](cb.Graph.from_edges(*ends, n=n), labels)
    signal.setitimer(signal.ITIMER_REAL, 0)
    waits = np.diff([*moments, time.perf_counter()])
    return waits.sum(), 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, waits.max()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--powers", type=int, nargs="+", default=[6, 7, 8], help="of ten, in edges")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--reach", type=int, help="join only vertices this near in number")
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    context = multiprocessing.get_context("spawn")
    lines = [header("Job", *(f"10^{power} edges" for power in options.powers), "Longest wait")]
    print(lines[0])
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        paths = {power: Path(folder, f"{power}.npy") for power in options.powers}
        for power, path in paths.items():
            pool.submit(generate, path, 10**power, options.reach).result()
        for job in options.jobs:
            cells, longest = dict.fromkeys(paths, ""), 0.0
            for power, path in paths.items():
                if power <= MOST_POWER or job in LARGEST_JOBS:
                    seconds, peak, wait = pool.submit(measure, path, job).result()
                    cells[power] = f"{seconds:,.2f} s, {peak / 1e9:.2f} GB"
                    longest = max(longest, wait)
            lines.append(row(f"`{job}`", *cells.values(), f"{longest:.1f} s"))
            print(lines[-1], flush=True)
    if options.publish:
        publish("docs/benchmarks.md", "large", "\n".join(lines))


if __name__ == "__main__":
    main()
