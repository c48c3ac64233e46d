"""cutbound evaluate"""

import logging
from argparse import Namespace
from importlib import import_module
from pathlib import Path

from .. import evaluate
from .files import check_outputs
from .terminal import report, tell


def run(options: Namespace) -> None:
    check_outputs(options)
    if options.plot and Path(options.plot).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"{options.plot} cannot hold a plot: end it in .png, .svg or .pdf.")
    # Imported first, so that a missing Matplotlib is reported before the work is done.
    plot = import_module("..plot", __package__) if options.plot else None
    if options.scheduler:
        # Dask logs a traceback for a lost connection, which also ends the run with one line.
        logging.disable(logging.ERROR)
    evaluation = evaluate(
        options.graphs,
        trials=options.trials,
        learners=options.learners,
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
    if plot is not None:
        plot.save(plot.suite(evaluation), options.plot)
