"""Checks on what the solvers are given: direction, terminals, and costs at the vertices."""

import math
import numbers
from functools import partial
from typing import Any

import numpy as np

from .._kernels.cuts.intake import is_plain, survey
from .._kernels.graph.survey import mark_terminals
from .._typing import Array, GraphLike
from ..errors import InputError, WrongType
from ..graph.container import Graph
from ..graph.edge_list import EdgeList
from ..graph.edges import Pairs, directed, name_of_edge
from ..graph.foreign import edge_list
from ..graph.values import from_tensor, shown
from ..graph.vertices import Vertices
from ..graph.weights import (
    MAX_FLOAT_TOTAL,
    MAX_INTEGER_TOTAL,
    Exact,
    as_weights,
    checked_total,
    exact,
    exactly_as_floats,
    unit_weights,
    unrounded_array,
)


def undirected_graph(data: GraphLike) -> Graph:
    """The graph for a solver that has no directed meaning.

    Every solver reads the entries of a matrix as arcs, so this refuses one that is not symmetric.
    """
    if isinstance(data, Graph):
        return data
    if isinstance(data, Vertices):
        raise WrongType("A Network is directed, and this solver is not. Pass a cutbound.Graph.")
    edges = edge_list(data)
    graph = Graph(edges)
    may_have_direction = edges.is_directed is not False and graph.was_directed is not False
    if may_have_direction and (arc := one_way_arc(sorted_arcs(edges), edges.ids)):
        raise InputError(
            f"The graph is directed ({arc}), and only min_cut and max_flow take direction into "
            "account. To read its arcs as undirected edges, pass cutbound.Graph(graph)."
        )
    return graph


def sorted_arcs(edges: EdgeList) -> Pairs:
    """Each pair of vertices once, with what its arcs add up to each way."""
    count, name = len(edges.sources), partial(name_of_edge, edges.sources, edges.targets, edges.ids)
    weights = unit_weights(count)
    if edges.weights is not None:
        weights = as_weights(edges.weights, count, name)
    if not weights.min(initial=0) >= 0:
        checked_total(weights, name)  # which names the edge by its ids
    return directed(edges.n, edges.sources, edges.targets, weights)


def one_way_arc(arcs: Pairs, ids: Array | None) -> str | None:
    """One of the `sorted_arcs` that differs from its mirror by more than rounding, in words."""
    tails, heads, there, back = arcs
    differs = there != back
    if there.dtype.kind == "f" and differs.any():
        differs = ~np.isclose(there, back, 1e-6, atol=0)
    if not differs.any():
        return None
    pair = differs.argmax()
    u, v = (end if ids is None else shown(ids, end) for end in (tails[pair], heads[pair]))
    return f"{u} to {v} has {there[pair]:,}, and the way back has {back[pair]:,}"


def terminals_of(graph: Vertices, sources: Any, sinks: Any) -> Array:
    """Each vertex's role, from the ids of the sources and of the sinks."""
    sources, sinks = graph.positions(sources), graph.positions(sinks)
    if not len(sources) or not len(sinks):
        raise InputError("A cut needs at least one source and one sink.")
    terminals, on_both = mark_terminals(graph.n, sources, sinks)
    if on_both >= 0:
        vertex = shown(graph.ids, on_both)
        raise InputError(f"Vertex {vertex} is both a source and a sink. Remove it from one side.")
    return terminals


def as_numbers(values: Any, name: str) -> Array:
    """A contiguous array of int64 or float64, which may be `values` itself."""
    if is_plain(values):
        return values
    array = _as_array(values, name)
    kind = array.dtype.kind
    if kind == "O" and all(isinstance(value, numbers.Real) for value in array.flat):
        kind = "O" if all(isinstance(value, numbers.Integral) for value in array.flat) else "f"
    elif kind not in "biuf":
        raise WrongType(f"must hold real numbers, not {array.dtype}.", argument=name)
    if kind in "uO" and array.size:
        within_limit(int(np.max(abs(array))))
    if kind == "f" and array.dtype.kind == "O":
        array = exactly_as_floats(array)
    return array.astype(np.float64 if kind == "f" else np.int64, "C", copy=not array.flags.aligned)


def _as_array(values: Any, name: str) -> Array:
    if np.ma.is_masked(values):
        raise InputError("has masked entries. Fill them in, with .filled(value).", argument=name)
    try:
        return unrounded_array(from_tensor(values))
    except ValueError:
        raise InputError("has rows that differ in length.", argument=name) from None


def as_type(values: Array, dtype: Any) -> Array:
    """`values` itself if it has that type, which must otherwise be float64."""
    return values if values.dtype == dtype else exactly_as_floats(values)


def checked_costs(costs: Array, graph: Vertices, vertices: Array | None = None) -> int | float:
    """Refuse a row per vertex that has no least entry. Returns its `magnitude`."""
    least, has_infinity, total = survey(costs)
    if (has_infinity or not least > -math.inf) and (is_bad := ~np.isfinite(costs.min(1))).any():
        row = is_bad.argmax()
        vertex = shown(graph.ids, row if vertices is None else vertices[row])
        raise InputError(
            f"Vertex {vertex} has the costs {costs[row]}. A cost must be a number, or inf to "
            "forbid a label, and each vertex needs a label that it may take."
        )
    return total


def magnitude(values: Array) -> int | float:
    """The sum of the finite values, without their signs."""
    return survey(values)[2]


def is_within_limit(total: int | float) -> bool:
    return total <= (MAX_INTEGER_TOTAL if isinstance(total, int) else MAX_FLOAT_TOTAL)


def within_limit(total: int | float) -> None:
    if not is_within_limit(total):
        limit = "2^62" if isinstance(total, int) else MAX_FLOAT_TOTAL
        floats = ", or pass them as floats" if isinstance(total, int) else ""
        raise InputError(
            f"Without their signs, the costs and weights may add up to {limit}, but these reach "
            f"{total}. Divide them all by one number{floats}. To forbid a label, give it inf."
        )


def signed_total(values: Array) -> Exact:
    """The exact sum of finite values whose magnitude is within the limit."""
    return exact(values) if values.dtype.kind == "f" else int(values.sum())
