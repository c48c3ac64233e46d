"""cutbound next"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import cutbound as cb

from ..common_options import (
    add_learner,
    add_learning,
    add_max_error,
    add_results,
    new_command,
    rate,
)
from ..inputs import graph_of
from ..label_inputs import learning_of
from ..results import check_rates, deliver
from ..table_options import add_edges
from ..terminal import IF_IN_DOUBT, report, tell

_SETTINGS = ("budget", "max_error", "focus", "min_recall", "batches", "classes")
_IDS_SHOWN = 10


def add_to(commands: Any) -> ArgumentParser:
    summary = "label a table or a graph until a goal is proved, one batch at a time"
    examples = (
        "items.csv work --table --features text --classes ok,bad --max-error 3% -o out.csv",
        "edges.csv work --focus bad --min-recall 80% --report report.html",
        "edges.csv work --budget 1000",
    )
    command = new_command(commands, "next", summary, *examples)
    add_edges(command)
    command.add_argument("folder", help="the campaign's folder; the first run makes it")
    add_max_error(command, "the goal: after the review,")
    command.add_argument("--focus", metavar="CLASS", help="the class that --min-recall finds")
    command.add_argument(
        "--min-recall", type=rate, metavar="RATE", help="the goal: find this share of that class"
    )
    command.add_argument("--budget", type=int, metavar="B", help="the most rows to label in all")
    command.add_argument(
        "--batches", type=int, metavar="N", help="how many: 6, or for a goal at most 15"
    )
    command.add_argument("--format", choices=["xlsx", "csv"], help="of batch files (default: xlsx)")
    command.add_argument(
        "--skip-blanks", action="store_true", help="count the batch's blank rows as can't tell"
    )
    add_results(command)
    command.set_defaults(delta=None)  # a campaign keeps its own
    add_learning(command)
    add_learner(command, seed=None)
    return command


def run(options: Namespace) -> int:
    check_rates(options)
    plan = cb.Campaign.plan_in(options.folder)
    if plan is not None and not plan.has_edges and options.nodes is None:
        options.table = True
    graph = graph_of(options)
    campaign, folder = _campaign(options, graph, is_begun=plan is not None)
    blanks = campaign.pending().tolist()
    # A batch that nobody has begun is never skipped.
    if options.skip_blanks and len(blanks) < (campaign.sheet.batches == campaign.batch).sum():
        campaign.record(dict.fromkeys(blanks))
    nodes = campaign.next_batch().tolist()
    new_file = campaign.save(folder, format=options.format)
    if len(skipped := campaign.skipped()):
        tell(f"Skipped, and open to another answer in their files: {_listed(skipped.tolist())}.")
    if not nodes:
        if not options.output:
            tell("The campaign is at its end. To write its labels, run this again with -o FILE.")
        return deliver(options, campaign.certify(), {"symmetrize": graph.symmetrize})

    advice = f"Fill in the column label of {new_file}, and run this again. {IF_IN_DOUBT}"
    if new_file is None:
        file = folder / f"batch-{campaign.batch:02}.{campaign.plan.format}"
        advice = (
            f"Neither {file} nor any part of it has an answer for {_listed(nodes)}. {IF_IN_DOUBT} "
            "To say that of all the blank rows, pass --skip-blanks."
        )
    figures = {
        "batch": campaign.batch,
        "batches": campaign.plan.batches,
        "seed": campaign.plan.seed,
        "file": None if new_file is None else str(new_file),
        "nodes": nodes,
        "estimate": campaign.estimate(),
        "labels_to_come": campaign.labels_to_come(),
    }
    report(options, f"{campaign}\n{advice}", figures)
    return 0


def _campaign(options: Namespace, graph: "cb.Graph", is_begun: bool) -> tuple["cb.Campaign", Path]:
    # A campaign that has begun remembers the names of its features.
    arguments = learning_of(options, graph, has_features=bool(options.features) or not is_begun)
    arguments |= {name: getattr(options, name) for name in _SETTINGS}
    arguments = {name: value for name, value in arguments.items() if value is not None}
    path = Path(options.folder)
    reading: dict[str, Any] = {"missing": options.missing or None, "encoding": options.encoding}
    if is_begun:
        return cb.Campaign.load(graph, path, **reading, **arguments), path
    if not path.is_file():
        return cb.Campaign(graph, **arguments), path
    # Release 0.2 kept a campaign in one sheet. Reviewers may still be at work on it.
    folder = path.with_name(f"{path.stem}-campaign")
    if cb.Campaign.plan_in(folder) is not None:
        campaign = cb.Campaign.load(graph, folder, **reading, **arguments)
        campaign.record(cb.read_sheet(path, graph, **reading))
    else:
        campaign = cb.Campaign.load(graph, path, **reading, **arguments)
    tell(f"This campaign goes on in the folder {folder}, and {path.name} stays as it is.")
    return campaign, folder


def _listed(nodes: list[Any]) -> str:
    rest = f" and {len(nodes) - _IDS_SHOWN:,} more" if len(nodes) > _IDS_SHOWN else ""
    return ", ".join(map(str, nodes[:_IDS_SHOWN])) + rest
