"""cutbound bound"""

from argparse import ArgumentParser, Namespace
from typing import Any

import cutbound as cb

from ..._shares import rounded_up
from ...errors import InputError
from ..common_options import add_delta, add_plot, new_command
from ..outputs import write_plot
from ..terminal import report

_NAMES = {
    "r_max": "One labeling, fixed beforehand (exact)",
    "serfling_bound": "One labeling, fixed beforehand (Serfling)",
    "implicit_bound": "Every labeling with this cut (Theorem 1)",
    "explicit_bound": "Every labeling with this cut (Theorem 2)",
    "binary_bound": "Every labeling with this cut (Corollary 2)",
}


def add_to(commands: Any) -> ArgumentParser:
    example = "--n 10000 --n-labeled 500 --cut 50 --min-k-cut 10 --n-edges 1000000"
    summary = "compute the bounds from numbers alone"
    command = new_command(commands, "bound", summary, example, "--figure-1 --plot figure1.png")
    command.add_argument("--n", type=int, help="the number of vertices")
    command.add_argument("--n-labeled", type=int, metavar="N", help="how many have a label")
    command.add_argument(
        "--errors", type=int, default=0, help="the mistakes on those labels (default: 0)"
    )
    command.add_argument("--cut", type=float, help="the labeling's cut size")
    command.add_argument("-k", "--k", type=int, default=2, help="the classes (default: 2)")
    command.add_argument(
        "--min-k-cut", type=float, metavar="L", help="a proved lower bound on the lightest k-cut"
    )
    command.add_argument(
        "--n-edges",
        type=int,
        metavar="M",
        help="the number of edges, or the sum of their weights if those are whole numbers",
    )
    command.add_argument("--figure-1", action="store_true", help="redraw Hanneke's Figure 1")
    add_delta(command)
    add_plot(command, "the bounds against the cut size")
    return command


def run(options: Namespace) -> None:
    if options.figure_1:
        if not options.plot:
            raise InputError("--figure-1 needs --plot FILE.")
        write_plot(options.plot, cb.plot.figure_1())
        return
    if options.n is None or options.n_labeled is None:
        raise InputError("Pass --n and --n-labeled.")
    if (options.cut is not None or options.plot) and options.min_k_cut is None:
        raise InputError("A bound by cut size needs --min-k-cut, a lower bound from cutbound cut.")

    sample = {"n": options.n, "n_labeled": options.n_labeled, "delta": options.delta}
    graph = sample | {"min_k_cut": options.min_k_cut, "n_edges": options.n_edges}
    figures = {
        "r_max": cb.bounds.r_max(options.errors, **sample),
        "serfling_bound": cb.bounds.serfling_bound(options.errors, **sample),
    }
    if options.cut is not None:
        seen = options.cut, options.errors
        figures["implicit_bound"] = cb.bounds.implicit_bound(*seen, k=options.k, **graph)
        figures["explicit_bound"] = cb.bounds.explicit_bound(*seen, k=options.k, **graph)
        if options.k == 2:
            figures["binary_bound"] = cb.bounds.binary_bound(*seen, **graph)
    lines = (f"{_NAMES[name]}: {rounded_up(value, 4)}" for name, value in figures.items())
    report(options, "\n".join(lines), figures)
    if options.plot:
        figure = cb.plot.cut_bounds(k=options.k, errors=options.errors, cut=options.cut, **graph)
        write_plot(options.plot, figure)
