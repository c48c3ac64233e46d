"""cutbound audit"""

from argparse import Namespace
from typing import Any

import cutbound as cb

from ..common_options import add_classes, add_max_error, add_predates_draw, add_results, new_command
from ..label_inputs import predictions_of, sheet_of
from ..results import check_rates, deliver
from ..table_options import add_table_options
from ..terminal import tell


def add_to(commands: Any) -> None:
    summary = "bound the errors of labels made elsewhere; needs no graph"
    command = new_command(
        commands, "audit", summary, "predictions.csv checked.csv --max-error 3% -o out.csv"
    )
    command.add_argument("predictions", help="a table of node and label, made without the sample")
    command.add_argument("labels", nargs="+", help="true labels, for a uniform random sample")
    add_results(command)
    add_max_error(command, "add the column review, with the rows to correct so that")
    add_classes(command)
    add_predates_draw(command, "the predictions")
    command.add_argument(
        "--known", action="append", metavar="FILE", help="labels that the model was trained on"
    )
    command.add_argument(
        "--anytime", action="store_true", help="stay valid if you label more and look again"
    )
    for name in "predictions", "labels", "known":
        add_table_options(command, name)


def run(options: Namespace) -> int:
    check_rates(options)
    table = predictions_of(options)
    labels, known = (sheet_of(options, name, table.vertices) for name in ("labels", "known"))
    settings = {name: getattr(options, name) for name in ("delta", "anytime", "predates_draw")}
    result = cb.audit(table, labels, known=known, **settings)
    if strangers := set(result.labels[result.checked].tolist()) - set(table["label"].tolist()):
        tell(
            f"The class {min(strangers)!r} is never predicted, so it always counts as an error. "
            "If the predictions spell it otherwise, name the classes with --classes."
        )
    return deliver(options, result, {})
