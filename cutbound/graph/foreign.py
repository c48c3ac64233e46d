"""Graphs as other packages hold them. None of those packages is imported here."""

import sys
from typing import Any, NamedTuple

import numpy as np

from .values import as_column


class EdgeList(NamedTuple):
    """The arguments of `Graph.from_edges`, with the ends as positions."""

    sources: Any
    targets: Any
    weights: Any
    n: int | None
    ids: Any


def foreign_edges(data: Any) -> EdgeList | None:
    """The edges of a NetworkX, igraph or PyG graph or of a labelled matrix, or else None."""
    if _is_instance(data, "networkx", "Graph"):
        return _networkx_edges(data)
    if _is_instance(data, "igraph", "Graph"):
        return _igraph_edges(data)
    if _is_instance(data, "pandas", "DataFrame"):
        return _frame_edges(data)
    return _pyg_edges(data) if hasattr(data, "edge_index") else None


def _is_instance(data: Any, package: str, name: str) -> bool:
    # Whoever holds such an object has imported its package.
    return isinstance(data, getattr(sys.modules.get(package), name, ()))


def _networkx_edges(graph: Any) -> EdgeList:
    position = {node: place for place, node in enumerate(graph)}
    sources, targets, weights = [], [], []
    for source, target, weight in graph.edges(data="weight", default=1):
        sources.append(position[source])
        targets.append(position[target])
        weights.append(weight)
    return EdgeList(sources, targets, _unless_unit(weights), len(position), list(position))


def _igraph_edges(graph: Any) -> EdgeList:
    sources, targets = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2).T
    weights = graph.es["weight"] if "weight" in graph.es.attributes() else []
    # igraph holds None where an attribute was never set.
    weights = [1 if weight is None else weight for weight in weights]
    ids = graph.vs["name"] if "name" in graph.vs.attributes() else None
    if ids is not None and (None in ids or len(set(ids)) < len(ids)):
        raise ValueError(
            'Each igraph vertex needs a "name" of its own. Delete the attribute to use positions.'
        )
    return EdgeList(sources, targets, _unless_unit(weights), graph.vcount(), ids)


def _unless_unit(weights: list[Any]) -> list[Any] | None:
    """Unit weights take no memory if they are left out."""
    return None if all(type(weight) is int and weight == 1 for weight in weights) else weights


def _frame_edges(frame: Any) -> EdgeList | None:
    """A frame whose rows and columns name the same vertices. Any other is a plain matrix."""
    if frame.shape[0] != frame.shape[1] or set(frame.index) != set(frame.columns):
        return None
    matrix = frame[frame.index].to_numpy()
    rows, columns = np.nonzero(matrix != 0)
    return EdgeList(rows, columns, matrix[rows, columns], len(frame), frame.index)


def _pyg_edges(data: Any) -> EdgeList:
    shape = tuple(np.shape(data.edge_index))
    if len(shape) != 2 or shape[0] != 2:
        raise ValueError(f"edge_index must have two rows, but its shape is {shape}.")
    sources, targets = (as_column(row, "edge_index") for row in data.edge_index)
    n = getattr(data, "num_nodes", None)
    if n is None:
        n = int(max(sources.max(), targets.max())) + 1 if len(sources) else 0
    return EdgeList(sources, targets, getattr(data, "edge_weight", None), n, None)
