"""cutbound evaluate"""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import cutbound as cb

from ..common_options import (
    LEARNERS,
    METHODS,
    ONLINE_METHODS,
    Extended,
    Output,
    add_delta,
    add_jobs,
    add_plot,
    add_seed,
    new_command,
    rate,
)
from ..outputs import write_plot, writing
from ..terminal import report, tell

_TABLE_OPTIONS = {".md": "markdown", ".tex": "latex"}


def add_to(commands: Any) -> ArgumentParser:
    command = new_command(
        commands,
        "evaluate",
        "compare methods on fully labelled graphs, for the table and figure of a paper",
        "cora.npz edges.csv,labels.csv --shares 1% 5% 20% -o results.csv --plot results.pdf",
        "-o results.csv --shares 5% --latex table.tex",
        "items.csv --truth label --features text --machine-labels llm,sureness --max-error 5%",
    )
    command.add_argument(
        "graphs",
        nargs="*",
        metavar="GRAPH",
        help="FILE.npz, EDGES,LABELS, GENERATOR:NAME=VALUE,... or a table with --truth; with none, "
        "summarise the rows of OUT that the other options choose",
    )
    _add_outputs(command)
    _add_trials(command)
    group = command.add_argument_group("what the learners get")
    group.add_argument("--truth", metavar="COLUMN", help="the true classes, in tables of items")
    group.add_argument(
        "--features",
        nargs="?",
        const=True,
        metavar="A,B",
        help="columns of the tables, or a .npy or .npz file; with no value, the features in "
        "each graph's archive",
    )
    group.add_argument(
        "--machine-labels", metavar="LABEL,CONFIDENCE", help="columns of the tables, or a file"
    )
    command.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler to run on")
    add_delta(command)
    add_seed(command)
    add_jobs(command)
    return command


def _add_outputs(command: Any) -> None:
    command.add_argument(
        "-o", "--output", type=Extended, metavar="OUT", help="a CSV file to fill, or carry on with"
    )
    for name, language in ("markdown", "Markdown"), ("latex", "LaTeX"):
        help = f"write tables with standard errors, as {language}"
        command.add_argument(f"--{name}", type=Output, metavar="FILE", help=help)
    add_plot(command, "a panel for each graph")


def _add_trials(command: Any) -> None:
    group = command.add_argument_group("what to run")
    group.add_argument(
        "--trials", type=int, metavar="N", help="the trials of each setting (default: 10)"
    )
    # Not `choices`, as a results file may hold learners that were run from Python.
    help = f"the learners, among {', '.join(LEARNERS)} (default: each method's own)"
    group.add_argument("--learners", nargs="+", metavar="NAME", help=help)
    group.add_argument(
        "--methods",
        nargs="*",
        choices=[*METHODS, "campaign"],
        metavar="NAME",
        help=f"the methods, among {', '.join(METHODS)} and campaign (default: holdout, unless "
        "there are goals)",
    )
    rates = {"nargs": "+", "type": rate, "metavar": "RATE"}
    group.add_argument("--shares", help="the shares to label (default: 10%%)", **rates)
    group.add_argument("--max-error", help="label until at most this share is wrong", **rates)
    group.add_argument("--min-recall", help="label until this share of --focus is found", **rates)
    group.add_argument("--focus", metavar="CLASS", help="the class to find")
    help = f"the online predictors, among {', '.join(ONLINE_METHODS)}"
    group.add_argument("--online", nargs="+", default=[], metavar="NAME", help=help)


def run(options: Namespace) -> None:
    if option := _TABLE_OPTIONS.get(Path(options.output or "").suffix.lower()):
        raise cb.InputError(
            "The results of the trials need a file that ends in .csv.",
            file=options.output,
            option=option,
            candidates=[(options.output, "for the table of a paper")],
        )
    if options.scheduler:
        # Dask logs a traceback for a lost connection, which also ends the run with one line.
        logging.disable(logging.ERROR)
    evaluation = cb.evaluate(
        options.graphs or None,
        trials=options.trials,
        learners=options.learners,
        features=options.features,
        machine_labels=options.machine_labels,
        truth=options.truth,
        methods=options.methods,
        shares=options.shares,
        max_error=options.max_error,
        focus=options.focus,
        min_recall=options.min_recall,
        online=options.online,
        delta=options.delta,
        output=options.output,
        rng=options.seed,
        n_jobs=options.jobs,
        client=options.scheduler,
    )
    if n_reused := evaluation.n_reused:
        n_run = len(evaluation.rows) - n_reused
        tell(f"Rows reused from {options.output}: {n_reused:,}. Trials run now: {n_run:,}.")
    elif options.graphs and options.output:
        tell(f"Wrote {options.output}.")
    if crashes := [row["crash"] for row in evaluation.rows if row["crash"]]:
        tell(
            f"{len(crashes):,} of {len(evaluation.rows):,} trials crashed. The first: {crashes[0]}"
        )
    report(options, str(evaluation), {"summary": evaluation.summary, "rows": evaluation.rows})
    if options.markdown:
        with writing(options.markdown) as path:
            evaluation.to_markdown(path)
    if options.latex:
        with writing(options.latex) as path:
            evaluation.to_latex(path)
    if options.plot:
        write_plot(options.plot, cb.plot.suite(evaluation))
