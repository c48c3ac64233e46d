"""cutbound audit"""

from argparse import ArgumentParser, Namespace
from typing import Any

import cutbound as cb

from ..common_options import add_classes, add_max_error, add_predates_draw, add_results, new_command
from ..label_inputs import predictions_of, sheet_of
from ..results import check_rates, deliver
from ..table_options import add_table_options
from ..terminal import tell


def add_to(commands: Any) -> ArgumentParser:
    summary = "bound the errors of labels made elsewhere; needs no graph"
    command = new_command(
        commands, "audit", summary, "predictions.csv checked.csv --max-error 3% -o out.csv"
    )
    command.add_argument("predictions", help="a table of node and label, made without the sample")
    command.add_argument("labels", nargs="+", help="true labels, for a uniform random sample")
    add_results(command)
    add_max_error(command, "add the column review, with the rows to correct so that")
    add_classes(command)
    command.add_argument(
        "--machine-labels",
        metavar="LABEL,CONFIDENCE",
        help="the columns of the predictions, if they are not called label and confidence",
    )
    add_predates_draw(command, "the predictions")
    command.add_argument(
        "--known", action="append", metavar="FILE", help="labels that the model was trained on"
    )
    command.add_argument(
        "--anytime", action="store_true", help="stay valid if you label more and look again"
    )
    for name in "predictions", "labels", "known":
        add_table_options(command, name)
    return command


def run(options: Namespace) -> int:
    check_rates(options)
    table = _predictions(options)
    labels, known = (sheet_of(options, name, table.vertices) for name in ("labels", "known"))
    settings = {name: getattr(options, name) for name in ("delta", "anytime", "predates_draw")}
    result = cb.audit(table, labels, known=known, **settings)
    if strangers := set(result.labels[result.checked].tolist()) - set(table["label"].tolist()):
        tell(
            f"The class {min(strangers)!r} is never predicted, so it always counts as an error. "
            "If the predictions spell it otherwise, name the classes with --classes."
        )
    if options.max_error is not None and not result.has_trusted_subsets:
        tell(
            "These predictions have no confidences, so the list to review is long. If a column "
            "holds them, name it with --machine-labels LABEL,CONFIDENCE."
        )
    return deliver(options, result, {})


def _predictions(options: Namespace) -> "cb.PredictionTable":
    """The table of predictions, in the columns that --machine-labels names if it was given."""
    chosen = options.predictions_columns
    if options.machine_labels is not None:
        if len(names := options.machine_labels.split(",")) > 2:
            fault = "names at most two columns: the labels, and their confidences."
            raise cb.InputError(fault, argument="machine_labels")
        roles = chosen if isinstance(chosen, dict) else dict(zip(["node"], chosen, strict=False))
        options.predictions_columns = roles | dict(
            zip(["label", "confidence"], names, strict=False)
        )
    try:
        return predictions_of(options)
    except cb.InputError as error:
        # With no likely columns to suggest, advise the option that keeps the confidences.
        is_open = [value for value, _ in error.candidates] == [...]
        if error.option == "predictions_columns" and is_open and not options.predictions_columns:
            error.option = "machine_labels"
            error.candidates = [("LABEL,CONFIDENCE", "with the names of those two columns")]
        raise
