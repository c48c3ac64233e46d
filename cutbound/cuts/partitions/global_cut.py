"""The lightest cut of all."""

from typing import NamedTuple

import numpy as np

from ..._kernels.graph.edges import row_sums
from ..._progress import reporting
from ..._typing import Array, GraphLike
from ...errors import InputError
from ...graph.container import Graph
from ...graph.structure import Adjacency
from ...graph.weights import Exact, are_unit
from ..arguments import undirected_graph
from ..cut import Cut, cut_of
from ..minor import Minor, as_weight
from .allowance import Allowance
from .connectivity import Scan, flow_search, in_units, is_stalled, light_cuts

# The arcs to spend on telling apart float cuts that agree in their first 12 digits or so.
_TIE_EFFORT = 10**7


class Split(NamedTuple):
    """Parts, the exact weight between them, and a proved lower bound on the least such weight."""

    parts: Array
    value: Exact
    floor: Exact


def global_min_cut(graph: GraphLike, *, progress: bool | None = None) -> Cut:
    """The lightest set of edges whose removal splits the graph. The first vertex is on side 0.

    A disconnected graph has a cut of 0, around the first vertex's component. The method is
    Nagamochi and Ibaraki's contraction with Padberg and Rinaldi's reductions; where that stalls,
    as on a torus, local flows finish the job.

    The cut is exactly optimal. Only if a great many float cuts tie to about 12 digits is the
    choice among them left open, and `lower_bound` is then that far below `value`.

    Returns
    -------
    Cut
        Its `labels` are 0 and 1.

    Examples
    --------
    >>> global_min_cut([[0, 3, 1], [3, 0, 1], [1, 1, 0]])
    Cut(value 2 on 2 edges, optimal)
    """
    graph = undirected_graph(graph)
    minor, images = splittable(graph, 2)
    with reporting("Cutting", progress):
        return split_as_cut(graph, lightest_split(minor), images)


def splittable(graph: Graph, k: int) -> tuple[Minor, Array]:
    """The graph with its infinite edges contracted, if k vertices remain; and their images."""
    if graph.n < k:
        count = "two" if k == 2 else f"{k:,}"
        raise InputError(f"A cut into {count} parts needs {count} vertices, not {graph.n:,}.")
    minor, images = Minor.of(graph)
    if minor.n < k:
        raise InputError(f"No finite cut exists: infinite edges leave fewer than {k} parts.")
    return minor, images


def split_as_cut(graph: Graph, split: Split, images: Array) -> Cut:
    """A split of a minor as a cut of the graph, whose vertices have these `images` there."""
    parts = by_first_vertex(split.parts[images])
    floor = None if split.floor >= split.value else as_weight(split.floor, graph.weights)
    return cut_of(graph, parts, parts, floor)


def by_first_vertex(parts: Array) -> Array:
    """Number the parts in the order of their first vertices."""
    if parts.max() == 1:
        return (parts ^ parts[0]).astype(np.int32)
    first = np.unique(parts, return_index=True)[1]
    return np.argsort(np.argsort(first)).astype(np.int32)[parts]


def lightest_split(minor: Minor) -> Split:
    """The lightest cut into two parts."""
    components = minor.components()
    if components.any():
        return Split((components > 0).view(np.int8), 0, 0)
    if minor.weights.dtype.kind != "f":
        least, sides = _whole_minimum(minor.rounded(0)[0])
        return Split(sides, least, least)

    sides = (np.arange(minor.n) == minor.strengths().argmin()).view(np.int8)
    value = minor.cut(sides)
    while True:
        # The units suit the best cut so far, so a much lighter one calls for finer units.
        ceiling = value
        adjacency, unit = minor.rounded(ceiling)
        units, found = _whole_minimum(adjacency)
        if (weight := minor.cut(found)) < value:
            sides, value = found, weight
        if units * unit >= value:
            return Split(sides, value, value)
        if 16 * value > ceiling:
            break
    # Any lighter cut differs from this one only by what rounding hides, so list and weigh them.
    allowance = Allowance(effort=_TIE_EFFORT + 10 * len(minor.tails))
    try:
        for found in light_cuts(adjacency, in_units(value, unit), allowance.spend):
            allowance.spend(1000 + len(minor.tails))
            if (weight := minor.cut(found)) < value:
                sides, value = found, weight
    except TimeoutError:
        return Split(sides, value, units * unit)
    return Split(sides, value, value)


def _whole_minimum(adjacency: Adjacency) -> tuple[int, Array]:
    """The minimum cut of a connected graph with whole weights, some perhaps 0."""
    # No cut is lighter than the lightest edge, which settles any unweighted graph with a leaf.
    floor = 1 if are_unit(adjacency.weights) else int(adjacency.weights.min())
    # Each round maps its vertices to the next one's. The best `side` is of those of round `depth`.
    merges: list[Array] = []
    best, side, depth, stalled = 2**62 + 1, np.zeros(0, int), 0, False
    while len(adjacency.starts) > 2 and best > floor:
        degrees = row_sums(adjacency.starts, adjacency.weights)
        if degrees[lightest := degrees.argmin()] < best:
            best, side, depth = int(degrees[lightest]), np.array([lightest]), len(merges)
        if best <= floor:
            break
        if stalled:
            search, turns = flow_search(adjacency)
            merges.append(turns)
            turn = 0
            while turn < len(turns) and best:
                turn, cost, moved, _ = search.advance(turn + 1, best, False, 2**62)
                if moved is not None:
                    best, side, depth = cost, moved, len(merges)
            break
        found = Scan.of(adjacency, degrees, best, minimising=True)
        if found.n_inside:
            best, side, depth = found.threshold, found.order[: found.n_inside], len(merges)
        merges.append(found.groups)
        if found.n_groups == 1:
            break
        n_arcs, adjacency = len(adjacency.neighbors), found.contracted(adjacency)
        stalled = is_stalled(n_arcs, adjacency)

    sizes = [*map(len, merges), len(adjacency.starts) - 1]
    sides = np.zeros(sizes[depth], np.int8)
    sides[side] = 1
    for groups in reversed(merges[:depth]):
        sides = sides[groups]
    return best, sides
