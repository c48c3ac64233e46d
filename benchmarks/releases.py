"""Time this cutbound beside another release, which is installed for another Python.

Both need the `bench` extra. Each release has one process, and they take turns.
A ratio over 1 means that this one is faster.
"""

import math
import os
import pickle
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from harness import Result, arguments, figures, header, publish, race, row, show
from inputs import Input, everything
from min_cut import problem_of
from pictures import Picture, pictures

import cutbound as cb

SHARE = 0.1  # of the vertices, which are labelled or are terminals
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def certify(graph: Input, labels: np.ndarray) -> None:
    cb.certify(graph.graph(), labels, n_jobs=1)


def multiway_cut(graph: Input, labels: np.ndarray) -> None:
    cb.multiway_cut(graph.graph(), labels, n_jobs=1)


def min_cut(graph: Input, sources: np.ndarray, sinks: np.ndarray) -> float:
    return cb.min_cut(graph.graph(), sources, sinks, n_jobs=1).value


def max_flow(matrix: sp.csr_array, source: int, sink: int) -> float:
    return cb.max_flow(matrix, source, sink).value


def two_labels(picture: Picture) -> float:
    return cb.minimize_energy(picture.graph(), picture.costs, n_jobs=1).value


def solve_twice(picture: Picture) -> float:
    """Build a network, solve it, change the costs of 400 pixels, and solve it again."""
    network, costs = cb.Network(picture.graph()), picture.costs.reshape(-1, 2)
    network.set_costs(np.arange(len(costs)), costs)
    network.solve()
    network.set_costs(np.arange(400), costs[:400, ::-1])
    return network.solve().value


def read_graph(edges: Path) -> int:
    return cb.read_graph(edges).n_edges


def command(edges: Path, labels: Path) -> None:
    """`cutbound certify`, from the start of Python."""
    words = [sys.executable, "-m", "cutbound", "certify", edges, labels]
    subprocess.run(words, check=True, capture_output=True, cwd=edges.parent)


# The input's name and edges, a call, and its arguments.
Task = tuple[str, int, Callable[..., float | None], tuple[Any, ...]]


def tasks(options: Namespace, folder: Path) -> Iterator[Task]:
    for graph in everything(options):
        title, labels = (graph.name, len(graph.sources)), graph.labels(SHARE, options.seed)
        problem = problem_of(graph, SHARE, options.seed)
        yield *title, certify, (graph, labels)
        yield *title, min_cut, (graph, problem.sources, problem.sinks)
        yield *title, max_flow, (problem.matrix(), graph.n, graph.n + 1)
        if labels.max() >= 2:
            yield *title, multiway_cut, (graph, labels)
        files = folder / f"{graph.name}.csv", folder / f"{graph.name} labels.csv"
        cb.write_table(files[0], {"source": graph.sources, "target": graph.targets})
        listed = np.intersect1d(np.flatnonzero(labels >= 0), [graph.sources, graph.targets])
        cb.write_table(files[1], {"node": listed, "label": labels[listed]})
        yield *title, read_graph, files[:1]
        yield *title, command, files
    for picture in pictures(options, options.largest, (2,), (int, float)):
        for call in two_labels, solve_twice:
            yield picture.name, picture.n_edges, call, (picture,)


@lru_cache(1)
def loaded(path: str) -> Callable[[], float | None]:
    return pickle.loads(Path(path).read_bytes())


def serve() -> None:
    """Make each call whose file is named on the standard input, and print its answer."""
    for line in sys.stdin:
        print(loaded(line.strip())() or 0, flush=True)


def ask(server: subprocess.Popen, path: Path) -> float:
    print(path, file=server.stdin, flush=True)
    return float(server.stdout.readline())


def results(options: Namespace) -> Iterator[Result]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers = {
            name: stack.enter_context(
                subprocess.Popen([python, __file__, "serve"], env=os.environ | ONE_THREAD, **pipes)
            )
            for name, python in {"this": sys.executable, "other": options.python}.items()
        }
        for number, (name, size, call, given) in enumerate(tasks(options, folder)):
            if options.calls and call.__name__ not in options.calls:
                continue
            (path := folder / f"{number}.pickle").write_bytes(pickle.dumps(partial(call, *given)))
            contenders = {who: partial(ask, server, path) for who, server in servers.items()}
            # This first turn loads the input, and so is not timed.
            assert math.isclose(*(run() for run in contenders.values())), (name, call)
            yield Result(f"{call.__name__}: {name}", size, race(contenders, seconds=0.2)[0])
            path.unlink()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("python", help="the interpreter that has the other release")
    parser.add_argument("--calls", nargs="*", help="such as min_cut (default: all)")
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    by_call: dict[str, list[Result]] = {}
    for result in show(results(options)):
        by_call.setdefault(result.name.partition(":")[0], []).append(result)
    lines = [row(f"`{call}`", figures(rows)) for call, rows in by_call.items()]
    print(table := "\n".join([header("Call", "Times as fast"), *lines]))
    if options.publish:
        publish("docs/benchmarks.md", "releases", table)


if __name__ == "__main__":
    if sys.argv[1:] == ["serve"]:
        serve()
    else:
        main()
