"""Checks on the arguments of `minimize_energy`."""

import math
from typing import Any

import numpy as np

from ..._typing import Array
from ...errors import InputError
from ...graph.container import Graph
from ...graph.values import shown
from ..arguments import as_numbers

# Two floats of a table that differ by this share are equal but for rounding.
_SYMMETRY_TOLERANCE = 1e-12


def cost_rows(graph: Graph, given: Any) -> Array:
    """A row for each vertex, and a column for each label."""
    costs = as_numbers(_in_order(graph, given, "costs"), "costs")
    if costs.ndim < 2 or not costs.shape[-1] or not _fits(graph, costs.shape[:-1]):
        raise InputError(
            f"needs a row for each of the {graph.n:,} vertices, with the labels along its last "
            f"axis, but its shape is {costs.shape}.{_about_grid(graph)}",
            argument="costs",
        )
    return costs.reshape(graph.n, costs.shape[-1])


def initial_labels(graph: Graph, given: Any, k: int) -> Array:
    """A fresh array with a label for each vertex."""
    labels = as_numbers(_in_order(graph, given, "initial"), "initial")
    if not labels.ndim or not _fits(graph, labels.shape):
        raise InputError(
            f"needs a label for each of the {graph.n:,} vertices, but its shape is "
            f"{labels.shape}.{_about_grid(graph)}",
            argument="initial",
        )
    labels = labels.ravel()
    if (is_bad := ~((labels >= 0) & (labels < k) & (labels == labels.round()))).any():
        vertex = is_bad.argmax()
        raise InputError(
            f"gives vertex {shown(graph.ids, vertex)} the label {labels[vertex]}, but a label is "
            f"the number of a column of costs, from 0 to {k - 1:,}.",
            argument="initial",
        )
    return labels.astype(np.int32)


def pair_table(given: Any, k: int) -> Array:
    """A symmetric table of finite numbers from 0."""
    table = as_numbers(given, "pair_costs")
    if table.shape != (k, k):
        raise InputError(
            f"must be {k:,} by {k:,}, as costs has {k:,} labels, but its shape is {table.shape}.",
            argument="pair_costs",
        )
    if not np.isfinite(table).all():
        a, b = np.argwhere(~np.isfinite(table))[0]
        raise InputError(
            f"must be finite, but labels {a} and {b} have {table[a, b]}. To keep two labels "
            "apart, give them a large number.",
            argument="pair_costs",
        )
    if (least := table.min().item()) < 0:
        a, b = np.unravel_index(table.argmin(), table.shape)
        raise InputError(
            f"must be at least 0, but labels {a} and {b} have {least}. Add {-least} to every "
            "entry: that raises all energies alike, so the best labels stay the same.",
            argument="pair_costs",
        )
    tolerance = _SYMMETRY_TOLERANCE * table if table.dtype.kind == "f" else 0
    if (differs := abs(table - table.T) > tolerance).any():
        a, b = np.argwhere(differs)[0]
        raise InputError(
            f"must be symmetric, but labels {a} and {b} have {table[a, b]} one way and "
            f"{table[b, a]} the other. An edge has no direction.",
            argument="pair_costs",
        )
    return np.ascontiguousarray(np.minimum(table, table.T))


def _in_order(graph: Graph, given: Any, name: str) -> Any:
    """A data frame or a series is matched to the vertices by its index."""
    if not hasattr(given, "loc"):
        return given
    positions = graph.positions(given.index)
    if len(np.unique(positions)) < len(positions):
        raise InputError("has an index that names a vertex twice.", argument=name)
    return given.to_numpy()[np.argsort(positions)]


def _fits(graph: Graph, shape: tuple[int, ...]) -> bool:
    """Whether an array of this shape has an entry for each vertex, and no grid's axes mixed up."""
    if math.prod(shape) != graph.n:
        return False
    if graph.shape is None or shape == graph.shape:
        return True
    own, given = ([length for length in axes if length > 1] for axes in (graph.shape, shape))
    return given in (own, [graph.n])


def _about_grid(graph: Graph) -> str:
    if graph.shape is None:
        return ""
    return f" The grid has the shape {graph.shape}, and the axes must come in that order."
