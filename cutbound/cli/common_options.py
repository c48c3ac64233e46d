"""The options that several commands share."""

import argparse
import csv
import textwrap
from typing import Any

from .table_options import add_table_options

LEARNERS = ["diffusion", "harmonic", "mincut", "randomized_mincut", "spectral"]
METHODS = ["holdout", "tree", "cut"]
ONLINE_METHODS = ["committee", "router", "wta", "perceptron", "pounce", "neighbors"]


class Output(str):
    """A path that the command writes."""


class Extended(Output):
    """The path of a file that the command adds to, once it has checked what that holds."""


def rate(text: str) -> float:
    """A share, typed as 3% or as 0.03."""
    number, is_percentage = text.strip().removesuffix("%"), text.strip().endswith("%")
    # Moving the point gives the very float that 0.07 does, which dividing 7 by 100 may not.
    return float(f"{number.strip()}e-2" if is_percentage else number)


def new_command(commands: Any, name: str, summary: str, *examples: str) -> argparse.ArgumentParser:
    """A command whose help opens with its job and an example."""
    job = textwrap.fill(f"{summary[0].upper()}{summary[1:]}.", 79)
    lines = [job, "", "example:", *(f"  cutbound {name} {example}" for example in examples)]
    command: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        usage=argparse.SUPPRESS,
        description="\n".join(lines),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.add_argument("--json", action="store_true", help="print the result as JSON")
    return command


def add_output(command: argparse.ArgumentParser, columns: str) -> None:
    help = f"write {columns}, as CSV, Parquet or a workbook"
    command.add_argument("-o", "--output", type=Output, metavar="OUT", help=help)


def add_plot(command: argparse.ArgumentParser, subject: str) -> None:
    help = f"draw {subject}, as PNG, SVG or PDF"
    command.add_argument("--plot", type=Output, metavar="FILE", help=help)


def add_delta(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--delta", type=rate, default=0.05, help="the chance that the bound fails (default: 0.05)"
    )


def add_seed(command: argparse.ArgumentParser, default: int | None = 0) -> None:
    help = f"the random seed (default: {'a fresh one' if default is None else default})"
    command.add_argument("--seed", type=int, default=default, help=help)


def add_jobs(command: argparse.ArgumentParser) -> None:
    command.add_argument("--jobs", type=int, metavar="J", help="the cores to use (default: all)")


def add_results(command: argparse.ArgumentParser) -> None:
    add_output(command, "node, label, confidence and given")
    add_report(command)
    add_delta(command)
    for flag, help in (
        ("--trusted", "also mark the confident labels of which at most this share is wrong"),
        ("--sets", "also give each row a set of classes, which misses at most this often"),
    ):
        command.add_argument(flag, type=rate, metavar="RATE", help=help)
    add_plot(command, "the error against the trusted share")


def add_report(command: argparse.ArgumentParser) -> None:
    command.add_argument("--report", type=Output, metavar="FILE", help="write an HTML report")


def add_classes(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--classes",
        type=class_names,
        action="extend",
        metavar="A,B",
        help="the classes to choose among; answers then match whatever their case or spacing",
    )


def class_names(text: str) -> list[str]:
    """Names between commas. One that holds a comma stands in double quotes."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [""])]


def add_machine_labels(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--machine-labels",
        metavar="LABEL,CONFIDENCE",
        help="a model's labels, as columns of the table or as a file; sheets leave them out",
    )
    add_table_options(command, "machine-labels")


def add_max_error(command: argparse.ArgumentParser, lead: str) -> None:
    help = f"{lead} at most this share of the whole table is wrong"
    command.add_argument("--max-error", type=rate, metavar="RATE", help=help)


def add_predates_draw(command: argparse.ArgumentParser, subject: str) -> None:
    help = f"vouch that {subject} were fixed before the sample was drawn"
    command.add_argument("--predates-draw", action="store_true", help=help)


def add_method(command: argparse.ArgumentParser) -> None:
    help = "how the bound is proved (default: holdout, which is the tightest)"
    command.add_argument("--method", choices=METHODS, default="holdout", help=help)
    command.add_argument(
        "--as-published", action="store_true", help="for --method cut: exactly the paper's bound"
    )
    add_learner(command)


def add_learner(command: argparse.ArgumentParser, seed: int | None = 0) -> None:
    help = "what predicts the labels; the default is usually best"
    command.add_argument("--learner", choices=LEARNERS, help=help)
    add_seed(command, seed)
    add_jobs(command)


def add_learning(command: argparse.ArgumentParser) -> None:
    add_classes(command)
    add_machine_labels(command)
    command.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler to learn on")
    command.add_argument(
        "--known",
        action="append",
        metavar="FILE",
        help="labels that are not random; they only train",
    )
    command.add_argument(
        "--features",
        action="append",
        metavar="A,B",
        help="columns of the table or of --nodes to learn from, or a .npy or .npz file",
    )
    command.add_argument(
        "--class-weight",
        action="append",
        nargs="?",
        const="balanced",
        metavar="W",
        help="favour rare classes: balanced, or CLASS=WEIGHT,...",
    )
    add_table_options(command, "known")
