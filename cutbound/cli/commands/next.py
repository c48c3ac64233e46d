"""cutbound next"""

from argparse import Namespace
from pathlib import Path
from typing import Any

from ... import Campaign, Graph, write_sheet
from ...errors import InputError
from ..common_options import (
    LEARNERS,
    Extended,
    add_jobs,
    add_learning,
    add_results,
    add_seed,
    new_command,
)
from ..inputs import graph_of
from ..label_inputs import sheet_of
from ..results import check_rates, deliver
from ..settings import class_weight_of, features_of
from ..table_options import add_edges, add_table_options
from ..terminal import report, tell


def add_to(commands: Any) -> None:
    summary = "choose the next batch of a guided campaign, and after the last one certify it"
    examples = "edges.csv sheet.xlsx --budget 1000", "edges.csv sheet.xlsx -o predictions.csv"
    command = new_command(commands, "next", summary, *examples)
    add_edges(command)
    command.add_argument(
        "labels",
        type=Extended,
        metavar="sheet",
        help="the campaign's sheet; the first run makes it",
    )
    command.add_argument("--budget", type=int, metavar="B", help="the rows to label in all")
    command.add_argument("--batches", type=int, metavar="N", help="default: 6")
    command.add_argument("--focus", metavar="CLASS", help="sharpen this class's precision")
    add_results(command)
    add_learning(command)
    command.add_argument("--learner", choices=LEARNERS, help="default: diffusion")
    add_seed(command, None)
    add_jobs(command)
    for name in "labels", "known":
        add_table_options(command, name)


def run(options: Namespace) -> int:
    check_rates(options)
    graph = graph_of(options)
    campaign = _campaign(options, graph)
    plan, n_waiting = campaign.plan, len(campaign.pending())
    if campaign.batch == plan.batches and not n_waiting:
        result = campaign.certify(delta=options.delta)
        return deliver(options, result, {"symmetrize": graph.symmetrize})

    estimate, nodes = None if n_waiting else campaign.estimate(), campaign.next_batch()
    batch = f"Batch {campaign.batch} of {plan.batches}"
    if n_waiting:
        text = (
            f"{batch} still has {n_waiting:,} rows to label in {options.labels}. Write can't tell "
            "where a reviewer cannot."
        )
    else:
        encoding = options.labels_encoding or options.encoding
        write_sheet(options.labels, campaign.sheet, graph, encoding=encoding)
        text = (
            f"{batch}: label the {len(nodes):,} new rows in {options.labels}, and run this again."
        )
        if campaign.batch == 1:
            text += f" The seed is {plan.seed}."
        if campaign.batch == plan.batches:
            text += " These rows check the result, so leave the earlier ones as they are."
    if estimate is not None:
        text += f"\nEstimate, not a bound: roughly {estimate:.0%} of the labels are wrong so far."
    if options.output or options.report or options.plot:
        tell("The other outputs are written once the last batch is back.")
    figures = {"batch": campaign.batch, "batches": plan.batches, "seed": plan.seed}
    report(options, text, figures | {"nodes": nodes.tolist(), "estimate": estimate})
    return 0


def _campaign(options: Namespace, graph: Graph) -> Campaign:
    inputs: dict[str, Any] = {"features": features_of(options, graph), "n_jobs": options.jobs}
    inputs["known"] = sheet_of(options, "known", graph)
    settings = {name: getattr(options, name) for name in ("budget", "batches", "focus", "learner")}
    settings |= {"class_weight": class_weight_of(options), "seed": options.seed}
    settings = {name: value for name, value in settings.items() if value is not None}
    path = Path(options.labels)
    sheet = sheet_of(options, "labels", graph) if path.exists() and path.stat().st_size else None
    if sheet is None:
        if options.budget is None:
            raise InputError(f"{path} does not exist. To begin a campaign there, pass --budget.")
        return Campaign(graph, rng=settings.pop("seed", None), **settings, **inputs)
    if not any(sheet.campaign.tolist()) and not (sheet.draws < 0).any():
        raise InputError(
            f"{path} is no campaign's sheet: it has no column campaign. To build on its labels, "
            "pass it as --known and name a new sheet."
        )
    campaign = Campaign.load(graph, sheet, **inputs)
    for name, value in settings.items():
        if value != (fixed := getattr(campaign.plan, name)):
            raise InputError(f"This campaign began with the {name} {fixed}. Leave out {name}=.")
    return campaign
