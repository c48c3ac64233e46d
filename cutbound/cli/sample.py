"""cutbound sample"""

from argparse import Namespace

import numpy as np

from .. import sample_vertices
from ..files.writers import print_table, write_table
from .files import graph_of, labels_of
from .terminal import report


def run(options: Namespace) -> None:
    graph = graph_of(options)
    exclude = labels_of(options, options.exclude, graph)
    nodes = sample_vertices(graph, options.count, exclude=exclude, rng=options.seed)
    columns = {"node": nodes, "label": np.full(len(nodes), "")}
    if options.output:
        write_table(options.output, columns)
    if options.output or options.json:
        text = f"Drew {len(nodes):,} vertices. Label them from the top, skipping none."
        report(options, text, {"nodes": nodes.tolist()})
    else:
        print_table(columns)
