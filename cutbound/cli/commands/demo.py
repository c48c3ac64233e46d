"""cutbound demo"""

from argparse import ArgumentParser, Namespace
from typing import Any

import cutbound as cb

from ..common_options import (
    add_delta,
    add_max_error,
    add_method,
    add_plot,
    add_report,
    new_command,
    rate,
)
from ..outputs import write_plot, writing
from ..results import method_options
from ..terminal import report


def add_to(commands: Any) -> ArgumentParser:
    summary = "reach a goal on a generated graph, and show the true error beside each bound"
    command = new_command(commands, "demo", summary, "--vertices 100000 --max-error 2%")
    command.add_argument("--vertices", type=int, default=20_000, help="how many (default: 20000)")
    command.add_argument("--classes", type=int, default=4, help="how many (default: 4)")
    add_max_error(command, "the goal:")
    command.set_defaults(max_error=0.03)
    command.add_argument(
        "--labeled",
        type=rate,
        default=0.05,
        help="the share in the random sample that follows the goal (default: %(default)s)",
    )
    add_method(command)
    add_delta(command)
    add_report(command)
    add_plot(command, "the error against the trusted share")
    return command


def run(options: Namespace) -> None:
    method = method_options(options)
    settings = {"delta": options.delta, "learner": options.learner}
    settings |= {"rng": options.seed, "n_jobs": options.jobs}
    graph, truth = cb.datasets.power_law(
        options.vertices, options.classes, mixing=0.2, rng=options.seed
    )
    labels = cb.datasets.hide_labels(truth, options.labeled, rng=options.seed)
    sampled = cb.certify(graph, labels, n_classes=options.classes, **method, **settings)
    sampled_error = float((sampled.labels != truth)[~sampled.given].mean())
    campaign = cb.Campaign(graph, max_error=options.max_error, **settings)
    while len(batch := campaign.next_batch()):
        campaign.record(dict(zip(batch.tolist(), truth[batch].tolist(), strict=True)))
    reached = campaign.certify()
    error = float((reached.labels != truth).mean())
    lines = [
        f"A generated graph: {graph.n:,} vertices, {graph.n_edges:,} edges, {options.classes} "
        "classes.",
        "",
        "A campaign, in which the generator stands in for reviewers:",
        str(reached.goal),
        f"True error, from the hidden labels: {error:.1%}.",
        "",
        f"Without a goal, from {len(labels):,} random labels:",
        str(sampled),
        f"True error, from the hidden labels: {sampled_error:.1%}.",
    ]
    if options.report:
        with writing(options.report) as path:
            (reached if options.method == "holdout" else sampled).report(path)
    figures = {}
    if options.json:
        figures = sampled.to_dict() | {"true_error": sampled_error}
        figures["campaign"] = reached.to_dict() | {"true_error": error}
    report(options, "\n".join(lines), figures)
    if options.plot:
        write_plot(options.plot, cb.plot.trusted(sampled))
