"""The lightest cut into k parts: bound it from both sides, reduce the graph, search the rest."""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from ..._checks import seconds, whole_number
from ..._kernels.orders import stable_order
from ..._progress import reporting, stage
from ..._typing import Array, GraphLike
from ...graph.weights import Exact
from ..arguments import undirected_graph
from ..cut import Cut
from ..minor import Minor
from .allowance import Allowance
from .connectivity import in_units, inseparable, light_cuts
from .floors import packing_floor, quick_floor
from .global_cut import Split, lightest_split, split_as_cut, splittable

# The search recurses once for each part.
_MOST_PARTS_TO_SEARCH = 100
# What a call from Python costs, in arcs looked at.
_CALL_EFFORT = 20_000


def min_k_cut(
    graph: GraphLike, k: int, *, time_limit: float | None = 60, progress: bool | None = None
) -> Cut:
    """The lightest set of edges whose removal leaves k parts, numbered by first vertex.

    The problem is NP-hard in k. Only the cut's `lower_bound`, which is always proved, may serve as
    the `min_k_cut` of a function in `bounds`.

    Parameters
    ----------
    k
        The number of parts.
    time_limit
        In seconds, or None. The best cut so far is returned then.

    Returns
    -------
    Cut
        It is proved optimal if its `lower_bound` equals its `value`.

    Examples
    --------
    >>> from cutbound import Graph
    >>> min_k_cut(Graph.from_edges([0, 1, 2], [1, 2, 3], [2, 5, 1]), 3).labels.tolist()
    [0, 1, 1, 2]
    """
    graph = undirected_graph(graph)
    minor, images = splittable(graph, whole_number("k", k, least=2))
    with reporting("Cutting", progress):
        split = lightest_k_split(minor, k, Allowance(seconds(time_limit)))
        return split_as_cut(graph, split, images)


def lightest_k_split(minor: Minor, k: int, allowance: Allowance) -> Split:
    """The lightest cut into k parts, or the best one found when the allowance runs out."""
    if k == 2:
        return lightest_split(minor)
    components = minor.components()
    if components.max() + 1 >= k:
        return Split(np.minimum(components, k - 1), 0, 0)
    parts = lightest_vertices(minor, k)
    value, floor = minor.cut(parts), quick_floor(minor, k)
    with suppress(TimeoutError):
        if floor < value:
            greedy = _split_greedily(minor, k, allowance)
            if (weight := minor.cut(greedy)) < value:
                parts, value = greedy, weight
        if floor < value:
            floor = max(floor, packing_floor(minor, k, allowance.spend))
        if floor < value and k <= _MOST_PARTS_TO_SEARCH:
            stage("Searching")
            for better in _improvements(minor, k, value, allowance):
                parts, value = better
                if value <= floor:
                    break
            floor = value
    return Split(parts, value, floor)


def lightest_vertices(minor: Minor, k: int) -> Array:
    """The parts that cut off the k - 1 vertices of least degree."""
    parts = np.zeros(minor.n, np.int32)
    parts[stable_order(minor.strengths())[: k - 1]] = np.arange(1, k)
    return parts


def _split_greedily(minor: Minor, k: int, allowance: Allowance) -> Array:
    """Always make the lightest cut of any part: within 2 - 2/k (Saran and Vazirani, 1995)."""
    parts = np.zeros(minor.n, np.int32)
    # A heap of each part's lightest cut: its weight, a tie-breaker, the part, and one side of it.
    splits: list[tuple[Exact, int, Array, Minor, Array]] = []
    pieces = [(np.arange(minor.n), minor)]
    for part in range(1, k):
        for vertices, piece in pieces:
            if piece.n > 1:
                allowance.spend(_CALL_EFFORT + 10 * len(piece.tails))
                sides, value, _ = lightest_split(piece)
                heapq.heappush(splits, (value, vertices[0], vertices, piece, sides == 1))
        _, _, vertices, piece, is_cut_off = heapq.heappop(splits)
        parts[vertices[is_cut_off]] = part
        pieces = [(vertices[side], piece.induced(side)) for side in (is_cut_off, ~is_cut_off)]
    return parts


def _improvements(
    minor: Minor, k: int, limit: Exact, allowance: Allowance
) -> Iterator[tuple[Array, Exact]]:
    """Ever lighter cuts into k parts, below `limit`. The last is optimal."""
    if minor.n < k or limit <= 0:
        return
    allowance.spend(_CALL_EFFORT + 20 * len(minor.tails))
    components = minor.components()
    if components.max() + 1 >= k:
        yield np.minimum(components, k - 1), 0
    elif components.any():
        # The first component gets some of the parts, and the others the rest.
        for share in range(1, k):
            for split in _completions(minor, components == 0, share, k - share, limit, allowance):
                yield split
                limit = split[1]
    elif quick_floor(minor, k) < limit:
        yield from _peelings(minor, k, limit, allowance)


def _peelings(
    minor: Minor, k: int, limit: Exact, allowance: Allowance
) -> Iterator[tuple[Array, Exact]]:
    """Ever lighter cuts of a connected graph into k parts, by taking off one part at a time.

    The parts' boundaries add up to twice the cut, so one of them is at most 2 / k of it.
    """
    lightest = lightest_split(minor)
    if k == 2 and lightest.floor == lightest.value:
        if lightest.value < limit:
            yield lightest.parts.astype(np.int32), lightest.value
        return
    # Two parts' boundaries are at least the connectivity between them, the others' the least cut.
    adjacency, unit = minor.rounded(limit)
    connectivity = limit - Fraction(k - 2, 2) * lightest.floor
    if connectivity <= lightest.floor:
        return
    groups, adjacency = inseparable(adjacency, in_units(connectivity, unit))
    reduced = minor.merged(groups)
    if reduced.n < k:
        return

    def spend(n_arcs: int) -> None:
        allowance.spend(n_arcs + _CALL_EFFORT // 10)

    for sides in light_cuts(adjacency, in_units(Fraction(2, k) * limit, unit), spend):
        if k * reduced.cut(sides) >= 2 * limit:
            continue
        for is_peeled in sides == 0, sides == 1:
            # Each part of an optimum is connected.
            if not reduced.induced(is_peeled).components().any():
                for parts, value in _completions(reduced, is_peeled, 1, k - 1, limit, allowance):
                    yield parts[groups], value
                    limit = value


def _completions(
    minor: Minor, is_first: Array, first_k: int, other_k: int, limit: Exact, allowance: Allowance
) -> Iterator[tuple[Array, Exact]]:
    """The best cut with `first_k` parts in `is_first` and `other_k` outside, if below `limit`."""
    parts, value = np.zeros(minor.n, np.int32), minor.cut(is_first.view(np.int8))
    for side, k, offset in (is_first, first_k, 0), (~is_first, other_k, first_k):
        if value >= limit:
            return
        parts[side] = offset
        if k > 1:
            found = list(_improvements(minor.induced(side), k, limit - value, allowance))
            if not found:
                return
            own_parts, own_value = found[-1]
            parts[side], value = own_parts + offset, value + own_value
    yield parts, value
