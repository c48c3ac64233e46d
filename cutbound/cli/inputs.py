"""Read the graph and the tables that a command's options name."""

from argparse import Namespace
from typing import Any

from .. import Graph, read_graph, read_labels
from .terminal import tell

_READINGS = {
    "sum": "edges count as listed, and any repeats add up",
    "max": "an edge and its mirror count once",
}


def table_options(options: Namespace, prefix: str = "") -> dict[str, Any]:
    return {name: getattr(options, prefix + name) for name in ("sep", "header", "columns")}


def graph_of(options: Namespace) -> Graph:
    graph = read_graph(options.edges, symmetrize=options.symmetrize, **table_options(options))
    tell(
        f"Read {graph.n:,} vertices and {graph.n_edges:,} edges; {_READINGS[graph.symmetrize]} "
        f"(--symmetrize {graph.symmetrize})."
    )
    return graph


def labels_of(options: Namespace, path: str | None, graph: Graph) -> dict[Any, Any] | None:
    return None if path is None else read_labels(path, graph, **table_options(options, "labels_"))
