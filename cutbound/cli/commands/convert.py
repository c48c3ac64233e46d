"""cutbound convert"""

from argparse import ArgumentParser, Namespace
from typing import Any

import cutbound as cb

from ..common_options import Output, new_command
from ..inputs import announced, reading_edges
from ..outputs import check_replaceable
from ..table_options import add_edge_options
from ..terminal import report


def add_to(commands: Any) -> ArgumentParser:
    summary = "join tables of edges, which need not fit in memory, into one saved graph"
    command = new_command(commands, "convert", summary, "edges/*.parquet -o graph.cbg")
    command.add_argument("edges", nargs="+", help="CSV or Parquet files, or folders of them")
    command.add_argument(
        "-o",
        "--output",
        dest="saved",
        type=Output,
        required=True,
        metavar="OUT",
        help="the saved graph to write, ending in .cbg",
    )
    command.add_argument(
        "--memory",
        type=float,
        default=1,
        metavar="GB",
        help="about how much memory to spend on sorting edges (default: 1)",
    )
    add_edge_options(command)
    command.set_defaults(nodes=None)
    return command


def run(options: Namespace) -> None:
    check_replaceable(options.saved)
    settings = {"symmetrize": options.symmetrize, "memory": options.memory}
    with reading_edges(options) as keywords:
        graph = announced(options, cb.convert(options.edges, options.saved, **settings, **keywords))
    figures = {"n_vertices": graph.n, "n_edges": graph.n_edges, "symmetrize": graph.symmetrize}
    report(options, f"Wrote {options.saved}.", figures)
