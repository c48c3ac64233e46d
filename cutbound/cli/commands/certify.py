"""cutbound certify"""

from argparse import Namespace
from typing import Any

from ... import Graph, Sheet, certify, labels_needed
from ...errors import InputError
from ..common_options import add_learning, add_method, add_results, new_command, rate
from ..inputs import graph_of, labels_of, sheet_of
from ..results import check_rates, deliver
from ..settings import certificate_options, class_weight_of, features_of
from ..table_options import add_edges, add_table_options

_FIXED_BY_A_CAMPAIGN = ("learner", "class_weight", "predictions", "refit", "n_classes", "target")


def add_to(commands: Any) -> None:
    summary = "label every vertex, and bound the share of wrong labels"
    example = "edges.csv sheet.csv -o predictions.csv --report report.html"
    command = new_command(commands, "certify", summary, example)
    add_edges(command)
    command.add_argument(
        "labels", nargs="+", help="sheets or tables of node and label, for a uniform random sample"
    )
    add_results(command)
    add_method(command)
    add_learning(command)
    command.add_argument(
        "--predictions", action="append", metavar="FILE", help="certify this labeling instead"
    )
    command.add_argument("--refit", action="store_true", help="train again on all labels")
    command.add_argument(
        "--n-classes", type=int, metavar="K", help="the most classes that the whole graph can have"
    )
    command.add_argument(
        "--assume-random", action="store_true", help="vouch that the sample was drawn uniformly"
    )
    command.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler to learn on")
    command.add_argument(
        "--target",
        type=rate,
        metavar="RATE",
        help="also estimate the labels needed for this bound; --plot then draws the learning curve",
    )
    for name in "labels", "known", "predictions":
        add_table_options(command, name)


def run(options: Namespace) -> int:
    check_rates(options)
    settings = certificate_options(options)
    graph = graph_of(options)
    sheet, figures = sheet_of(options, "labels", graph), {"symmetrize": graph.symmetrize}
    inputs = {"known": sheet_of(options, "known", graph), "features": features_of(options, graph)}
    if sheet is not None and any(sheet.campaign.tolist()):
        return deliver(options, _of_campaign(options, graph, sheet, inputs), figures)
    inputs["class_weight"] = class_weight_of(options)
    result = certify(
        graph,
        sheet,
        predictions=labels_of(options, "predictions", graph),
        refit=options.refit,
        n_classes=options.n_classes,
        assume_random=options.assume_random,
        client=options.scheduler,
        **inputs,
        **settings,
    )
    if options.target is None:
        return deliver(options, result, figures)
    del settings["method"], settings["count"]
    needed = labels_needed(graph, sheet, options.target, **inputs, **settings)
    return deliver(options, result, figures, needed)


def _of_campaign(options: Namespace, graph: Graph, sheet: Sheet, inputs: dict[str, Any]) -> Any:
    from ... import Campaign

    given = [name for name in _FIXED_BY_A_CAMPAIGN if getattr(options, name)]
    if options.scheduler:
        raise InputError("A campaign runs on one machine. Leave out --scheduler.")
    if given := given + ["method"] * (options.method != "holdout"):
        raise InputError(f"This is a campaign's sheet, which takes no {given[0]}=.")
    return Campaign.load(graph, sheet, n_jobs=options.jobs, **inputs).certify(delta=options.delta)
