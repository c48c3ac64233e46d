"""The edges of every kind of graph object. None of their packages is imported here."""

import sys
from typing import Any

import numpy as np

from .._typing import GraphLike
from ..errors import InputError
from .attributes import Weight, by_attribute, listed_weights
from .edge_list import EdgeList
from .pyg import is_pyg, pyg_edges
from .sparse import matrix_entries
from .structure import Structure
from .values import as_column, is_missing


def edge_list(data: GraphLike, *, weight: Weight = None) -> EdgeList:
    """The edges of any graph object or adjacency matrix, as it lists them."""
    if isinstance(data, Structure):
        data = data.to_edge_list()
    if isinstance(data, EdgeList):
        return reweighted(data, weight)
    if _is_instance(data, "networkx", "Graph"):
        return _networkx_edges(data, weight)
    if _is_instance(data, "igraph", "Graph"):
        return _igraph_edges(data, weight)
    if _is_instance(data, "pandas", "DataFrame"):
        return reweighted(_frame_edges(data), weight)
    if is_pyg(data):
        return pyg_edges(data, weight)
    return reweighted(_matrix_edges(data), weight)


def reweighted(edges: EdgeList, weight: Weight) -> EdgeList:
    """The `weight` option, for an input whose weights have no name."""
    if weight is None:
        return edges
    if weight is not False:
        raise InputError(
            "These edges have no attributes to choose from.",
            option="weight",
            candidates=[(None, "")],
        )
    if edges.weights is None:
        return edges
    weights = as_column(edges.weights, "weights")
    if is_missing(weights).any():
        raise InputError("Some entries are missing, such as NaN. Write 0 where there is no edge.")
    is_edge = weights != 0
    return edges._replace(
        sources=edges.sources[is_edge], targets=edges.targets[is_edge], weights=None
    )


def _is_instance(data: Any, package: str, name: str) -> bool:
    # Whoever holds such an object has imported its package.
    return isinstance(data, getattr(sys.modules.get(package), name, ()))


def _matrix_edges(matrix: Any) -> EdgeList:
    n, rows, columns, values = matrix_entries(matrix)
    return EdgeList(rows, columns, values, n)


def _networkx_edges(graph: Any, weight: Weight) -> EdgeList:
    position = {node: place for place, node in enumerate(graph)}
    sources, targets, records = [], [], []
    for source, target, record in graph.edges(data=True):
        sources.append(position[source])
        targets.append(position[target])
        records.append(record)
    return EdgeList(
        np.array(sources, np.int64),
        np.array(targets, np.int64),
        listed_weights(by_attribute(records), weight) if records else None,
        len(position),
        as_column(list(position), "ids"),
        graph.is_directed(),
    )


def _igraph_edges(graph: Any, weight: Weight) -> EdgeList:
    sources, targets = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2).T
    weights = listed_weights({name: graph.es[name] for name in graph.es.attributes()}, weight)
    names = graph.vs["name"] if "name" in graph.vs.attributes() else None
    if names is not None and (None in names or len(set(names)) < len(names)):
        raise InputError(
            'Each igraph vertex needs a "name" of its own. Delete the attribute to use positions.'
        )
    ids = None if names is None else as_column(names, "ids")
    return EdgeList(sources, targets, weights, graph.vcount(), ids, graph.is_directed())


def _frame_edges(frame: Any) -> EdgeList:
    """Rows and columns are matched by name, unless one of the two is merely numbered."""
    ids, names = frame.index.tolist(), frame.columns.tolist()
    if set(map(type, ids)) != set(map(type, names)):
        # pandas reads the index of a CSV file as numbers, and its header as text.
        id_of = {str(vertex): vertex for vertex in ids}
        names = [id_of.get(str(name), name) for name in names]
    if set(ids) != set(names):
        is_numbered = any(map(_is_default_axis, frame.axes))
        is_disjoint, is_square = set(ids).isdisjoint(names), len(ids) == len(names)
        if (is_numbered or is_disjoint) and not is_square:
            return _matrix_edges(frame)  # which says that it must be
        if is_disjoint and list(range(len(ids))) in (ids, names):
            return _matrix_edges(frame)
        if is_numbered or is_disjoint:
            raise InputError(
                f"The frame's rows ({ids[0]!r}, ...) and columns ({names[0]!r}, ...) are named "
                "differently. If they are the same vertices in the same order, give them the same "
                "names. If they are two kinds of vertex, list the edges for Graph.from_edges."
            )
    if len(set(ids)) < len(ids) or len(set(names)) < len(names):
        raise InputError("The frame names a row or a column twice. Give each its own name.")
    position = {vertex: place for place, vertex in enumerate(dict.fromkeys(ids + names))}
    places = np.array([position[name] for name in names], np.intp)
    matrix = frame.to_numpy()
    rows, columns = np.nonzero(matrix != 0)
    all_ids = as_column(list(position), "ids")
    return EdgeList(rows, places[columns], matrix[rows, columns], len(all_ids), all_ids)


def _is_default_axis(axis: Any) -> bool:
    return _is_instance(axis, "pandas", "RangeIndex") and axis.name is None and axis.start == 0
