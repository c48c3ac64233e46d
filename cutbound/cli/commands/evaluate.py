"""cutbound evaluate"""

import logging
from argparse import Namespace
from typing import Any

from ... import evaluate
from ..common_options import (
    LEARNERS,
    METHODS,
    ONLINE_METHODS,
    Extended,
    add_delta,
    add_jobs,
    add_plot,
    add_seed,
    new_command,
    rate,
)
from ..outputs import draw
from ..terminal import report, tell


def add_to(commands: Any) -> None:
    summary = "run learners and certificates on fully labelled graphs, many times over"
    example = "cora.npz edges.csv,labels.csv power_law:n=10000 --trials 20 -o results.csv --jobs 2"
    command = new_command(commands, "evaluate", summary, example)
    command.add_argument(
        "graphs",
        nargs="*",
        metavar="GRAPH",
        help="FILE.npz, EDGES,LABELS or GENERATOR:NAME=VALUE,...; with none, summarise OUT",
    )
    command.add_argument("--trials", type=int, default=10, metavar="N", help="default: 10")
    command.add_argument(
        "-o", "--output", type=Extended, metavar="OUT", help="a CSV file to fill, or carry on with"
    )
    command.add_argument(
        "--learners", nargs="+", choices=LEARNERS, help="default: each method's own"
    )
    command.add_argument(
        "--methods",
        nargs="*",
        choices=[*METHODS, "campaign"],
        default=["holdout"],
        help="default: holdout",
    )
    command.add_argument(
        "--shares", nargs="+", type=rate, default=[0.1], help="labelled (default: 0.1)"
    )
    command.add_argument("--online", nargs="+", choices=ONLINE_METHODS, default=[])
    command.add_argument(
        "--features",
        nargs="?",
        const=True,
        metavar="FILE",
        help="a .npy or .npz file for the one graph; with no FILE, those in each graph's .npz",
    )
    command.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler to run on")
    add_plot(command, "the mean bound and error")
    add_delta(command)
    add_seed(command)
    add_jobs(command)


def run(options: Namespace) -> None:
    if options.scheduler:
        # Dask logs a traceback for a lost connection, which also ends the run with one line.
        logging.disable(logging.ERROR)
    evaluation = evaluate(
        options.graphs or None,
        trials=options.trials,
        learners=options.learners,
        features=options.features,
        methods=options.methods,
        shares=options.shares,
        online=options.online,
        delta=options.delta,
        output=options.output,
        rng=options.seed,
        n_jobs=options.jobs,
        scheduler=options.scheduler,
    )
    if crashes := [row["crash"] for row in evaluation.rows if row["crash"]]:
        tell(
            f"{len(crashes):,} of {len(evaluation.rows):,} trials crashed. The first: {crashes[0]}"
        )
    report(options, str(evaluation), {"summary": evaluation.summary, "rows": evaluation.rows})
    draw(options, "suite", evaluation)
