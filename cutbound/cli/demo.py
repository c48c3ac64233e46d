"""cutbound demo"""

from argparse import Namespace

from .. import certify, datasets
from .outputs import draw
from .settings import certificate_options
from .terminal import report


def run(options: Namespace) -> None:
    settings = certificate_options(options)
    graph, truth = datasets.power_law(
        options.vertices, options.classes, mixing=0.2, rng=options.seed
    )
    labels = datasets.hide_labels(truth, options.labeled, rng=options.seed)
    result = certify(graph, labels, n_classes=options.classes, **settings)
    true_error = float((result.labels != truth)[~result.given].mean())
    text = (
        f"A generated graph: {graph.n:,} vertices, {graph.n_edges:,} edges, {options.classes} "
        f"classes, {len(labels):,} labels revealed.\n{result}\n"
        f"True error, from the hidden labels: {true_error:.1%}."
    )
    report(options, text, result.to_dict() | {"true_error": true_error})
    draw(options, "trusted", result)
