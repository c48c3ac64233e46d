"""cutbound next"""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cutbound as cb

from ..common_options import (
    LEARNERS,
    add_classes,
    add_jobs,
    add_learning,
    add_machine_labels,
    add_max_error,
    add_results,
    add_seed,
    new_command,
    rate,
)
from ..inputs import features_of, graph_of
from ..label_inputs import machine_labels_of, sheet_of
from ..results import check_rates, deliver
from ..settings import class_weight_of
from ..table_options import add_edges, add_table_options
from ..terminal import report, tell

if TYPE_CHECKING:
    from ... import Campaign, Graph

_SETTINGS = ("budget", "max_error", "focus", "min_recall", "delta", "batches", "classes", "learner")
_IDS_SHOWN = 10


def add_to(commands: Any) -> None:
    summary = "write the next batch of a campaign for reviewers, and after the last one certify it"
    examples = (
        "items.csv work --table --features text --max-error 3% -o labels.csv",
        "edges.csv work --focus bad --min-recall 80% --report report.html",
        "edges.csv work --budget 1000",
    )
    command = new_command(commands, "next", summary, *examples)
    add_edges(command)
    command.add_argument("folder", help="the campaign's folder; the first run makes it")
    add_max_error(command)
    command.add_argument("--focus", metavar="CLASS", help="the class that matters most")
    command.add_argument(
        "--min-recall", type=rate, metavar="RATE", help="the goal: find this share of that class"
    )
    command.add_argument("--budget", type=int, metavar="B", help="the most rows to label in all")
    command.add_argument(
        "--batches", type=int, metavar="N", help="default: 6, or for a goal at most 15"
    )
    add_classes(command)
    command.add_argument("--format", choices=["xlsx", "csv"], help="of the batches (default: xlsx)")
    command.add_argument(
        "--skip-blanks", action="store_true", help="take the batch's blank rows for can't tell"
    )
    add_results(command)
    command.set_defaults(delta=None, labels_columns=())  # a campaign keeps its own delta
    add_learning(command)
    add_machine_labels(command)
    command.add_argument("--learner", choices=LEARNERS, help="default: diffusion")
    command.add_argument("--scheduler", metavar="ADDRESS", help="learn on this Dask cluster")
    add_seed(command, None)
    add_jobs(command)
    for name in "known", "machine_labels":
        add_table_options(command, name)


def run(options: Namespace) -> int:
    check_rates(options)
    plan = cb.Campaign.plan_in(options.folder)
    if plan is not None and not plan.has_edges and options.nodes is None:
        options.table = True
    graph = graph_of(options)
    campaign, folder = _campaign(options, graph, is_begun=plan is not None)
    n_rows = int((campaign.sheet.batches == campaign.batch).sum()) if options.skip_blanks else 0
    if len(campaign.pending()) < n_rows:  # never of a batch that nobody has begun
        campaign.record(dict.fromkeys(campaign.pending().tolist()))
    nodes = campaign.next_batch().tolist()
    new_file = campaign.save(folder, format=options.format)
    if len(skipped := campaign.skipped()):
        tell(f"Skipped, and open to another answer in their files: {_listed(skipped.tolist())}.")
    if not nodes:
        return deliver(options, campaign.certify(), {"symmetrize": graph.symmetrize})

    advice = f"Fill in the column label of {new_file}, and run this again."
    if new_file is None:
        advice = (
            f"No file in {folder} has an answer for {_listed(nodes)}. Fill them in, with can't "
            "tell where a reviewer cannot, or pass --skip-blanks to say that of them all."
        )
    figures = {
        "batch": campaign.batch,
        "batches": campaign.plan.batches,
        "seed": campaign.plan.seed,
        "file": new_file and str(new_file),
        "nodes": nodes,
        "estimate": campaign.estimate(),
        "labels_to_come": campaign.labels_to_come(),
    }
    report(options, f"{campaign}\n{advice}", figures)
    return 0


def _campaign(options: Namespace, graph: "Graph", is_begun: bool) -> tuple["Campaign", Path]:
    arguments: dict[str, Any] = {name: getattr(options, name) for name in _SETTINGS} | {
        "features": features_of(options, graph) if options.features or not is_begun else None,
        "machine_labels": machine_labels_of(options, graph),
        "known": sheet_of(options, "known", graph),
        "class_weight": class_weight_of(options),
        "rng": options.seed,
        "n_jobs": options.jobs,
        "client": options.scheduler,
    }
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
