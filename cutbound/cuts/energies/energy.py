"""Labelings that pay little, with a cost at every vertex and a cost on every edge."""

import math
from fractions import Fraction
from typing import Any, TypeGuard

import numpy as np

from ..._kernels.cuts.label_costs import chosen_costs, least_costs
from ..._progress import reporting
from ..._threads import thread_count
from ..._typing import Array, GraphLike
from ...errors import InputError
from ...graph.container import Graph
from ...graph.edges import Pairs
from ...graph.values import shown
from ...graph.weights import Exact, exact
from ..arguments import (
    as_type,
    checked_costs,
    magnitude,
    signed_total,
    undirected_graph,
    within_limit,
)
from ..cut import Cut, deferred_cut, finite_cut_edges
from ..flow.arcs import priced
from ..flow.pipeline import minimum_cut
from ..minor import Minor
from .checks import cost_rows, initial_labels, pair_table
from .expansion import expand, guaranteed_floor
from .messages import pass_messages
from .problem import Energy


def minimize_energy(
    graph: GraphLike,
    costs: Any,
    *,
    pair_costs: Any = None,
    initial: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Cut:
    """Give each vertex a label h(v) in 0..k-1, so that the energy is low.

    The energy is ``sum_v costs[v, h(v)] + sum_uv weight(u, v) * pair_costs[h(u), h(v)]``.
    For two labels the result is exactly optimal, and a tie goes to label 1. For more, it is a
    labeling that no swap move improves, nor any expansion move if `pair_costs` is a metric (Boykov,
    Veksler and Zabih, 2001). All this needs neighbours to prefer equal labels: for every a and b,
    ``pair_costs[a, a] + pair_costs[b, b] <= 2 * pair_costs[a, b]``. Otherwise only the lower bound
    tells how good the result is.

    Parameters
    ----------
    graph
        An undirected graph, such as a `grid_graph`. An infinite edge is never cut.
    costs
        A row for each vertex, in the order of `graph.ids`, and a column for each label. A picture
        may keep its own axes before the labels' axis. Costs may be negative, or inf to forbid.
    pair_costs
        A symmetric table of numbers from 0, with a row and a column for each label. By default
        every change of label costs 1, which is the Potts model.
    initial
        A label for each vertex to start from, such as the `labels` for the last frame of a video.
        The result's energy is no higher. It plays no part where the result is exactly optimal.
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
    >>> squares = [[0, 1, 4], [1, 0, 1], [4, 1, 0]]
    >>> minimize_energy(path, [[0, 9, 9], [0, 1, 0], [9, 9, 0]], pair_costs=squares).labels.tolist()
    [0, 1, 2]
    """
    graph, n_threads = undirected_graph(graph), thread_count(n_jobs)
    costs = cost_rows(graph, costs)
    k = costs.shape[1]
    table = None if pair_costs is None else pair_table(pair_costs, k)
    start = None if initial is None else initial_labels(graph, initial, k)
    costs = _of_common_type(graph, costs, table)

    if k == 1 or not graph.n:
        return _priced_cut(graph, costs, table, np.zeros(graph.n, np.int32))
    if k == 2 and table is None:
        return _two_labels(graph, costs, graph.weights, n_threads)
    if k == 2 and table is not None and table.trace() <= 2 * table[0, 1]:
        shifted, distances = _without_diagonal(graph, costs, table)
        weights = _scaled(as_type(graph.weights, costs.dtype), distances[0, 1])
        labels = _two_labels(graph, shifted, weights, n_threads).labels
        return _priced_cut(graph, costs, table, labels)
    with reporting("Expanding", progress):
        labels, floor = _many_labels(graph, costs, table, start)
    return _priced_cut(graph, costs, table, labels, floor)


def _of_common_type(graph: Graph, costs: Array, table: Array | None) -> Array:
    """The costs, as floats if any number is one. Refuses what could overflow."""
    total, factor = checked_costs(costs, graph), 1 if table is None else table.max().item()
    has_infinite = graph.total_weight == math.inf
    total += factor * (magnitude(graph.weights) if has_infinite else graph.total_weight)
    is_whole = isinstance(total, int) and "f" not in (costs.dtype.kind, graph.weights.dtype.kind)
    within_limit(total if is_whole else float(total))
    if table is not None:
        within_limit(2 * factor)
    if has_infinite and table is not None and (table == 0).sum() > (table.diagonal() == 0).sum():
        raise InputError(
            "must be above 0 between different labels, as the graph has infinite edges.",
            argument="pair_costs",
        )
    if _has_diagonal(table):
        within_limit(4 * total)  # for `_without_diagonal`
        if has_infinite:
            raise InputError(
                "must be 0 on its diagonal, as the graph has infinite edges.", argument="pair_costs"
            )
    return costs if is_whole else as_type(costs, np.float64)


def _has_diagonal(table: Array | None) -> TypeGuard[Array]:
    """Whether an edge pays even between equal labels."""
    return table is not None and bool(table.diagonal().any())


def _without_diagonal(graph: Graph, costs: Array, table: Array) -> tuple[Array, Array]:
    """Costs and a table with the same best labels, in which equal labels have no pair cost.

    Each end of an edge takes over half of what its label costs beside itself. Everything is then
    doubled, so that integers stay whole.
    """
    diagonal = table.diagonal()
    if (diagonal == diagonal[0]).all():
        return costs, table - diagonal[0] if diagonal[0] else table
    with np.errstate(under="ignore"):
        costs = 2 * costs + graph.strengths.astype(costs.dtype)[:, None] * diagonal
    return costs, 2 * table - (diagonal[:, None] + diagonal)


def _scaled(weights: Array, factor: float) -> Array:
    """The weights times a factor, in which an infinite weight stays infinite."""
    with np.errstate(under="ignore"):
        return np.multiply(weights, factor, out=weights.copy(), where=weights < math.inf)


def _two_labels(graph: Graph, costs: Array, weights: Array, n_threads: int) -> Cut:
    weights = as_type(weights, costs.dtype)
    edges = Pairs(graph.tails, graph.heads, weights, weights)
    sides = minimum_cut(edges, costs=costs, n_threads=n_threads)
    value, _, cut_edges = priced(edges, sides, costs)
    labels = sides.astype(np.int32)
    if value == math.inf:
        return _priced_cut(graph, costs, None, labels)  # which says why there is none
    return deferred_cut(graph, value, labels, cut_edges, value)


def _many_labels(
    graph: Graph, costs: Array, table: Array | None, initial: Array | None
) -> tuple[Array, Exact]:
    """A local minimum, and a lower bound on the least energy."""
    if graph.total_weight == math.inf:
        return _with_infinite_edges(graph, costs, table, initial)
    whole = Minor(graph.n, graph.tails, graph.heads, graph.weights)
    energy = Energy(whole, costs, table)
    labels, above_least = pass_messages(energy)
    least = signed_total(energy.least)
    if initial is not None:
        is_forbidden = energy.paid(initial) == math.inf
        initial[is_forbidden] = costs[is_forbidden].argmin(axis=1)
        labels = initial.copy()
    if _has_diagonal(table):
        energy = Energy(whole, *_without_diagonal(graph, costs, table))
    if labels is None or not energy.swing:
        labels = energy.costs.argmin(axis=1).astype(np.int32)
    unit = expand(energy, labels)
    if unit > 1 and costs.dtype.kind != "f":
        raise InputError(
            "With more than two labels, the integer weights at one vertex, times the largest pair "
            f"cost, may add up to 2^46, but these reach {energy.swing:.3g}. Divide all costs and "
            "weights by one number, or pass them as floats."
        )
    if not _has_diagonal(table):
        above_least = max(above_least, guaranteed_floor(energy, labels, unit))
    if initial is not None:
        # Floats are rounded for the moves, which could leave them a hair above their start.
        labels = min(
            (initial, labels),
            key=lambda h: _energy_of(graph, costs, table, h, finite_cut_edges(graph, h)),
        )
    return labels, least + above_least


def _with_infinite_edges(
    graph: Graph, costs: Array, table: Array | None, initial: Array | None
) -> tuple[Array, Exact]:
    """Solve with the vertices merged that infinite edges join."""
    (n, tails, heads, weights), images = Minor.of(graph)
    least, merged = least_costs(costs), np.zeros((n, costs.shape[1]))
    np.add.at(merged, images, costs - least[:, None])
    if (is_stuck := merged.min(axis=1) == math.inf).any():
        raise _no_finite_energy(graph, is_stuck[images].argmax())
    if initial is not None:
        members = np.empty(n, np.intp)
        members[images] = np.arange(graph.n)
        initial = initial[members]
    smaller = Graph.from_edges(tails, heads, weights, n=n, symmetrize="sum")
    labels, above_least = _many_labels(smaller, merged, table, initial)
    # The sums above were rounded, each by less than this share.
    return labels[images], signed_total(least) + above_least * (1 - Fraction(1, 2**22))


def _priced_cut(
    graph: Graph, costs: Array, table: Array | None, labels: Array, floor: Exact | None = None
) -> Cut:
    """The result for these labels, which are optimal unless there is a `floor`."""
    cut_edges, is_float = finite_cut_edges(graph, labels), costs.dtype.kind == "f"
    energy = _energy_of(graph, costs, table, labels, cut_edges)
    value = lower_bound = float(energy) if is_float else int(energy)
    if floor is not None:
        lower_bound = min(value, float(floor) if is_float else math.ceil(floor))
    return deferred_cut(graph, value, labels, cut_edges, lower_bound)


def _energy_of(graph: Graph, costs: Array, table: Array | None, labels: Array, cut: Array) -> Exact:
    """The exact sum of the terms, where `cut` holds the edges between different labels."""
    paid = chosen_costs(costs, labels)
    if costs.dtype.kind == "f" and paid.max(initial=0) == math.inf:
        raise _no_finite_energy(graph, paid.argmax())
    edges = slice(None) if _has_diagonal(table) else cut
    terms = as_type(graph.weights[edges], costs.dtype)
    if table is not None:
        with np.errstate(under="ignore"):
            terms = terms * table[labels[graph.tails[edges]], labels[graph.heads[edges]]]
    return signed_total(paid) + exact(terms)


def _no_finite_energy(graph: Graph, vertex: Any) -> InputError:
    return InputError(
        f"No finite energy exists: infinite edges join vertex {shown(graph.ids, vertex)} to others "
        "with which it has no allowed label in common."
    )
