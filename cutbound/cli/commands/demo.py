"""cutbound demo"""

from argparse import Namespace
from typing import Any

from ... import Certificate, Graph, certify, datasets
from ..._shares import at_most
from ..._typing import Array
from ...campaigns.plan import LEAST_BUDGET
from ..common_options import add_delta, add_method, add_plot, add_report, new_command, rate
from ..outputs import draw
from ..settings import certificate_options
from ..terminal import report


def add_to(commands: Any) -> None:
    summary = "certify a generated graph, and show the true error beside the bound"
    command = new_command(commands, "demo", summary, "--vertices 100000 --labeled 0.02")
    command.add_argument("--vertices", type=int, default=20_000, help="default: %(default)s")
    command.add_argument("--classes", type=int, default=4, help="default: %(default)s")
    command.add_argument(
        "--labeled", type=rate, default=0.05, help="the share to reveal (default: %(default)s)"
    )
    add_method(command)
    add_delta(command)
    add_report(command)
    add_plot(command, "the error against the trusted share")


def run(options: Namespace) -> None:
    settings = certificate_options(options)
    graph, truth = datasets.power_law(
        options.vertices, options.classes, mixing=0.2, rng=options.seed
    )
    labels = datasets.hide_labels(truth, options.labeled, rng=options.seed)
    result = certify(graph, labels, n_classes=options.classes, **settings)
    figures = result.to_dict() | {"true_error": _true_error(result, truth)}
    text = (
        f"A generated graph: {graph.n:,} vertices, {graph.n_edges:,} edges, {options.classes} "
        f"classes, {len(labels):,} random labels.\n{result}\n"
        f"True error, from the hidden labels: {figures['true_error']:.1%}."
    )
    if options.method == "holdout" and len(labels) >= LEAST_BUDGET:
        guided = _guided(options, graph, truth, len(labels))
        figures["campaign"] = {"bound": guided.bound, "true_error": _true_error(guided, truth)}
        text += (
            f"\nA guided campaign with as many labels: at most {at_most(guided.bound)} wrong; "
            f"true error {_true_error(guided, truth):.1%}."
        )
    if options.report:
        result.report(options.report)
    report(options, text, figures)
    draw(options, "trusted", result)


def _guided(options: Namespace, graph: Graph, truth: Array, budget: int) -> Certificate:
    from ... import Campaign

    campaign = Campaign(
        graph, budget, learner=options.learner, rng=options.seed, n_jobs=options.jobs
    )
    while len(batch := campaign.next_batch()):
        campaign.record(dict(zip(batch.tolist(), truth[batch].tolist(), strict=True)))
    return campaign.certify(delta=options.delta)


def _true_error(result: Certificate, truth: Array) -> float:
    return float((result.labels != truth)[~result.given].mean())
