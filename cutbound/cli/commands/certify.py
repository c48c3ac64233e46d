"""cutbound certify"""

from argparse import ArgumentParser, Namespace
from typing import Any

import cutbound as cb

from ..common_options import (
    add_learning,
    add_max_error,
    add_method,
    add_predates_draw,
    add_results,
    new_command,
    rate,
)
from ..inputs import graph_of
from ..label_inputs import labeling_of, learning_of, sheet_of
from ..results import check_rates, deliver, method_options
from ..table_options import add_edges, add_table_options


def add_to(commands: Any) -> ArgumentParser:
    summary = "label every vertex, and bound the share of wrong labels"
    examples = (
        "edges.csv sheet.xlsx -o predictions.csv --report report.html",
        "items.csv sheet.xlsx --table --features text --max-error 3% -o predictions.csv",
    )
    command = new_command(commands, "certify", summary, *examples)
    add_edges(command)
    command.add_argument(
        "labels", nargs="+", help="sheets or tables of node and label, for a uniform random sample"
    )
    add_results(command)
    add_max_error(command, "add the column review, with the rows to correct so that")
    add_method(command)
    add_learning(command)
    add_predates_draw(command, "the features and the machine labels")
    command.add_argument(
        "--predictions", action="append", metavar="FILE", help="certify these labels, not our own"
    )
    command.add_argument("--refit", action="store_true", help="train again on all labels")
    command.add_argument(
        "--n-classes", type=int, metavar="K", help="the most classes that the whole graph can have"
    )
    command.add_argument(
        "--assume-random", action="store_true", help="vouch that the sample was drawn uniformly"
    )
    command.add_argument(
        "--target",
        type=rate,
        metavar="RATE",
        help="also estimate the labels needed for this bound; --plot then draws the learning curve",
    )
    for name in "labels", "predictions":
        add_table_options(command, name)
    return command


def run(options: Namespace) -> int:
    check_rates(options)
    method = method_options(options)
    if options.method != "holdout" and options.max_error is not None:
        raise cb.InputError("is for --method holdout.", argument="max_error")
    graph = graph_of(options)
    sheet, learning = sheet_of(options, "labels", graph), learning_of(options, graph)
    if sheet is not None and any(sheet.campaign.tolist()):
        raise cb.InputError(
            "This is the sheet of a campaign. Move it into a folder, and certify it there, with "
            f"cutbound next {options.edges} {options.labels[0]}."
        )
    result = cb.certify(
        graph,
        sheet,
        predictions=labeling_of(options, graph),
        refit=options.refit,
        n_classes=options.n_classes,
        assume_random=options.assume_random,
        predates_draw=options.predates_draw,
        **learning,
        **method,
    )
    needed = None
    if options.target is not None:
        needed = cb.labels_needed(graph, sheet, options.target, **learning)
    return deliver(options, result, {"symmetrize": graph.symmetrize}, needed)
