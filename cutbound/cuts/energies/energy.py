"""Labelings that pay little, with a cost at every vertex and a cost on every edge."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from ..._kernels.cuts.energy import chosen_costs
from ..._kernels.graph.edges import crossing, ends_of
from ..._progress import reporting
from ..._threads import thread_count
from ..._typing import Array, GraphLike
from ...errors import InputError
from ...graph.container import Graph
from ...graph.values import shown
from ...graph.weights import Exact, exact
from ..arguments import (
    as_numbers,
    checked_costs,
    magnitude,
    signed_total,
    undirected_graph,
    within_limit,
)
from ..cut import Cut, finite_cut_edges
from ..flow.pipeline import minimum_cut
from ..minor import Minor
from .expansion import expand, potts

# A table of floats may break the rules of a metric by this share, as rounding makes it do.
_METRIC_TOLERANCE = 1e-6


def minimize_energy(
    graph: GraphLike,
    costs: Any,
    *,
    pair_costs: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Cut:
    """Give each vertex a label h(v) in 0..k-1, so that the energy is low.

    The energy is ``sum_v costs[v, h(v)] + sum_uv weight(u, v) * pair_costs[h(u), h(v)]``.
    For two labels the result is exactly optimal, and a tie goes to label 1. For more, it is a
    labeling that no expansion move improves (Boykov, Veksler and Zabih, 2001).

    Parameters
    ----------
    graph
        An undirected graph, such as a `grid_graph`. An infinite edge is never cut.
    costs
        A row for each vertex, in the order of `graph.ids`, and a column for each label. A picture
        may keep its own axes before the labels' axis. Costs may be negative, or inf to forbid.
    pair_costs
        A metric on the labels: symmetric, 0 on its diagonal, and with no entry above the sum of a
        detour. By default every change of label costs 1, which is the Potts model.
    n_jobs
        The most threads to use, by default one for each core. They serve two labels on a large
        grid, and the result is the same for any number.
    progress
        Whether to show a bar during long work. By default, only on a terminal.

    Returns
    -------
    Cut
        Its `value` is the energy of its `labels`, and no labeling has less than `lower_bound`.

    Examples
    --------
    >>> path = Graph.from_edges([0, 1], [1, 2], [2, 2])
    >>> cut = minimize_energy(path, [[0, 9], [3, 2], [0, 1]])
    >>> cut.value, cut.labels.tolist()
    (3, [0, 0, 0])
    """
    graph, n_threads = undirected_graph(graph), thread_count(n_jobs)
    costs = _cost_rows(graph, costs)
    k, total = costs.shape[1], checked_costs(costs, graph)
    table = potts(k) if pair_costs is None else _metric(pair_costs, k)
    farthest = 1 if pair_costs is None else table.max().item()
    weight = magnitude(graph.weights) if graph.total_weight == math.inf else graph.total_weight
    is_whole = costs.dtype.kind != "f" and isinstance(weight * farthest, int)
    is_whole &= graph.weights.dtype.kind != "f"
    within_limit(total + weight * farthest if is_whole else float(total + weight * farthest))
    dtype = np.int64 if is_whole else np.float64
    costs, weights = costs.astype(dtype, copy=False), graph.weights.astype(dtype, copy=False)

    floor = None
    if k == 1 or not graph.n:
        labels = np.zeros(graph.n, np.int32)
    elif k == 2:
        scaled = _scaled(weights, farthest)
        both = graph.tails, graph.heads, scaled, scaled
        labels = minimum_cut(both, costs=costs, n_threads=n_threads)
    else:
        with reporting("Expanding", progress):
            labels, floor = _many_labels(graph, costs, table)

    edges, paid = finite_cut_edges(graph, labels), chosen_costs(costs, labels)
    ends, cut_weights = ends_of(graph.tails, graph.heads, edges), weights.take(edges)
    if pair_costs is not None:
        cut_weights = cut_weights * table[labels[ends[:, 0]], labels[ends[:, 1]]]
    if not is_whole and paid.max(initial=0) == math.inf:
        raise _no_finite_energy(graph, paid.argmax())
    energy = signed_total(paid) + exact(cut_weights)
    value = int(energy) if is_whole else float(energy)
    lower_bound = value
    if floor is not None:
        lower_bound = min(value, math.ceil(floor) if is_whole else float(floor))
    return Cut(
        value, labels.astype(np.int32, copy=False), graph.ids_at(ends), lower_bound, graph.ids
    )


def _cost_rows(graph: Graph, given: Any) -> Array:
    if hasattr(given, "columns") and hasattr(given, "loc"):
        positions = graph.positions(given.index)
        if len(np.unique(positions)) == len(positions):
            given = given.to_numpy()[np.argsort(positions)]
        else:
            raise InputError("The index of costs names a vertex twice.")
    costs = as_numbers(given, "costs")
    if costs.ndim < 2 or math.prod(costs.shape[:-1]) != graph.n or not costs.shape[-1]:
        raise InputError(
            f"costs needs a row for each of the {graph.n:,} vertices, with the labels along its "
            f"last axis, but its shape is {costs.shape}."
        )
    return costs.reshape(graph.n, costs.shape[-1])


def _metric(given: Any, k: int) -> Array:
    table = as_numbers(given, "pair_costs")
    if table.shape != (k, k):
        raise InputError(
            f"costs has {k:,} labels, so pair_costs must be {k:,} by {k:,}, not {table.shape}."
        )
    faults = {
        "be finite and at least 0": ~((table >= 0) & (table < math.inf)),
        "be 0 between a label and itself": np.diag(table.diagonal() != 0),
        "be symmetric": table != table.T,
    }
    for rule, is_bad in faults.items():
        if is_bad.any():
            a, b = np.argwhere(is_bad)[0]
            raise InputError(
                f"pair_costs is no metric: it must {rule}, but labels {a} and {b} have "
                f"{table[a, b]}."
            )
    within_limit(2 * table.max().item())
    direct = table * (1 - _METRIC_TOLERANCE) if table.dtype.kind == "f" else table
    for via in range(k):
        if (is_bad := direct > table[:, via, None] + table[via]).any():
            a, b = np.argwhere(is_bad)[0]
            raise InputError(
                f"pair_costs is no metric: labels {a} and {b} have {table[a, b]}, but the way "
                f"through label {via} costs only {table[a, via]} + {table[via, b]}. Use a "
                "distance, such as min(abs(a - b), limit), and not its square."
            )
    return table


def _scaled(weights: Array, factor: int | float) -> Array:
    """An infinite edge stays so, even if labels are no distance apart."""
    if factor == 1:
        return weights
    with np.errstate(under="ignore"):
        return np.multiply(weights, factor, out=weights.copy(), where=weights < math.inf)


def _many_labels(graph: Graph, costs: Array, table: Array) -> tuple[Array, Exact]:
    """A local minimum, and a lower bound on the least energy."""
    labels = costs.argmin(axis=1).astype(np.int32)
    least = chosen_costs(costs, labels)
    surplus = np.subtract(costs, least[:, None], out=np.empty(costs.shape), casting="unsafe")
    minor, images = Minor.of(graph)
    if not isinstance(images, slice):
        merged = np.zeros((minor.n, costs.shape[1]))
        np.add.at(merged, images, surplus)
        if (is_stuck := merged.min(axis=1) == math.inf).any():
            raise _no_finite_energy(graph, is_stuck[images].argmax())
        surplus, labels = merged, merged.argmin(axis=1).astype(np.int32)
    table = table.astype(np.float64, copy=False)
    unit = expand(minor, surplus, table, labels, minor.n)
    labels = labels[images]

    # Above the vertices' least costs, a local minimum is within 2c of the optimum, where c is the
    # ratio of the farthest two labels to the nearest (Boykov, Veksler and Zabih, Theorem 6.1).
    cut = crossing(graph.tails, graph.heads, labels)
    above = (chosen_costs(costs, labels) - least).sum(dtype=np.float64)
    above += graph.weights[cut] @ table[labels[graph.tails[cut]], labels[graph.heads[cut]]]
    nearest = min(np.partition(row, 1)[1] for row in table)
    share = nearest / table.max() / 2 if nearest else 0
    rounding = 4 * (graph.n + 2 * graph.n_edges) * unit + 10 * _METRIC_TOLERANCE * above
    return labels, signed_total(least) + Fraction(max(above * share - rounding, 0))


def _no_finite_energy(graph: Graph, vertex: Any) -> InputError:
    return InputError(
        f"No finite energy exists: infinite edges join vertex {shown(graph.ids, vertex)} to others "
        "with which it has no allowed label in common."
    )
