"""Light cuts by recursive random contraction, each with its proved chance of a miss.

With r parts left, a step keeps a cut of `ratio` times the lightest k-cut with a chance of at least
1 - hazard / r, where hazard = 2 (k - 1) ratio. A run branches whenever half of that chance is gone.
"""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ... import _core
from ..._checks import probability, whole_number
from ..._kernels.cuts.recursive_contraction import Recursion
from ..._progress import reporting, stage
from ..._random import Streams
from ..._threads import each_result, thread_count
from ..._typing import Array, GraphLike, Seed
from ...errors import InputError
from ...graph.container import Graph
from ...graph.weights import Exact
from ..arguments import undirected_graph
from ..cut import Cut
from ..minor import Minor
from .connectivity import in_units, inseparable
from .contraction import contract
from .floors import quick_floor
from .global_cut import Split, lightest_split, split_as_cut, splittable
from .k_cut import lightest_vertices

_MOST_STEPS = 1e10  # in all runs together, which is about ten seconds
_MOST_RUNS = 1000
_MOST_DENSE = 2000  # the vertices of a graph that is kept as a full matrix
_MOST_AT_LEAF = 16  # the vertices of a graph whose cuts are all tried
_MOST_CUTS = 100_000
# Sums of floats may exceed a limit by this factor, and still be within it when taken exactly.
_ROUNDING = 1 + 1e-9


@dataclass(frozen=True, repr=False, eq=False)
class SampledCut(Cut):
    """A cut that is most likely optimal.

    Attributes
    ----------
    miss_probability
        The chance that a lighter cut exists is at most this.

    Examples
    --------
    >>> karger_stein([[0, 3, 1], [3, 0, 1], [1, 1, 0]], rng=0).miss_probability <= 1e-3
    True
    """

    miss_probability: float


@dataclass(frozen=True, repr=False, eq=False)
class NearMinCuts(Sequence[Cut]):
    """A sequence of cuts that is most likely complete.

    Attributes
    ----------
    cuts
        The cuts, starting with the lightest.
    miss_probability
        The chance that any is missing is at most this.

    Examples
    --------
    >>> [cut.value for cut in near_min_cuts([[0, 3, 1], [3, 0, 1], [1, 1, 0]], 2, rng=0)]
    [2, 4, 4]
    """

    cuts: tuple[Cut, ...]
    miss_probability: float

    def __getitem__(self, index: Any) -> Any:
        return self.cuts[index]

    def __len__(self) -> int:
        return len(self.cuts)

    def __repr__(self) -> str:
        return f"NearMinCuts({len(self):,} cuts, miss probability {self.miss_probability:.2g})"


class _Plan(NamedTuple):
    """The shape of a run's recursion, from its top, and how often to run it."""

    sizes: list[int]  # the vertices at each depth
    branches: list[int]  # the contractions that are made of each graph at that depth
    n_runs: int
    log_miss: float  # for any one cut, over all runs


def karger_stein(
    graph: GraphLike,
    k: int = 2,
    *,
    miss_probability: float = 1e-3,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> SampledCut:
    """A cut into k parts that is the lightest with high probability (Karger and Stein, 1996).

    The work grows as n^(2k - 2) in the vertices that no safe merge removes. It stops at about ten
    seconds, and the result's `miss_probability` is then larger than the one asked for. The value
    is an upper bound on the optimum: `min_k_cut` proves a lower one, and is mostly faster. Cuts
    that agree to about 15 digits count as equal.

    Parameters
    ----------
    k
        The number of parts.
    miss_probability
        The chance that you accept of a cut that is not the lightest.

    Returns
    -------
    SampledCut

    Examples
    --------
    >>> karger_stein([[0, 3, 1], [3, 0, 1], [1, 1, 0]], rng=0).value
    2
    """
    graph, streams, n_threads = undirected_graph(graph), Streams(rng), thread_count(n_jobs)
    log_wanted = math.log(probability("miss_probability", miss_probability))
    minor, images = splittable(graph, whole_number("k", k, least=2, most=_MOST_DENSE))
    components, miss = minor.components(), 0.0
    if components.max() + 1 >= k:
        split = Split(np.minimum(components, k - 1), 0, 0)
    else:
        parts = lightest_vertices(minor, k)
        split = Split(parts, minor.cut(parts), quick_floor(minor, k))
    if split.floor < split.value:
        reduced, groups = _reduced(minor, split.value)
        if reduced.n >= k:
            plan = _plan(reduced, k, 2 * (k - 1), log_wanted)
            with reporting("Contracting", progress):
                found = _search(reduced, k, plan, float(split.value), True, streams, n_threads)
            for parts in found:
                if (value := reduced.cut(parts)) < split.value:
                    split = Split(parts[groups], value, split.floor)
            if split.floor < split.value:
                miss = math.exp(plan.log_miss)
        else:
            split = split._replace(floor=split.value)
    cut = split_as_cut(graph, split, images)
    return SampledCut(cut.value, cut.labels, cut.edges, cut.lower_bound, cut.ids, miss)


def near_min_cuts(
    graph: GraphLike,
    ratio: float,
    *,
    miss_probability: float = 1e-3,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> NearMinCuts:
    """Every cut of a connected graph into two sides that weighs at most `ratio` times the least.

    There can be about n^(2 ratio) of them. This raises if finding them would pass a fixed budget
    of work, or once it has found 100,000.

    Parameters
    ----------
    ratio
        A number from 1.
    miss_probability
        The chance that you accept of missing any such cut.

    Returns
    -------
    NearMinCuts

    Examples
    --------
    >>> near_min_cuts([[0, 3, 1], [3, 0, 1], [1, 1, 0]], 2, rng=0)[1]
    Cut(value 4 on 2 edges, at least 2)
    """
    graph, streams, n_threads = undirected_graph(graph), Streams(rng), thread_count(n_jobs)
    if not (isinstance(ratio, numbers.Real) and 1 <= ratio < math.inf):
        raise InputError(f"must be a number from 1, not {ratio!r}.", argument="ratio")
    log_wanted = math.log(probability("miss_probability", miss_probability))
    minor, images = splittable(graph, 2)
    _, least, floor = lightest_split(minor)
    if not least:
        raise InputError("The graph is disconnected, so its least cut is 0. Pass one component.")
    # The ratio counts as the decimal that was typed: 1.2 times 5 is 6.
    limit = min(Fraction(str(ratio)) * least, minor.cut(np.arange(minor.n, dtype=np.int32)))
    reduced, groups = _reduced(minor, limit * Fraction(_ROUNDING))
    log_cuts = float(_core.log_count(float(limit / floor), reduced.n, 2, 1)) - math.log(2)
    plan = _plan(reduced, 2, 2 * float(limit / floor), log_wanted - log_cuts)
    if plan.log_miss + log_cuts > log_wanted + 1e-9:
        raise InputError(
            f"After safe merges {reduced.n:,} vertices remain, too many to list every cut within "
            f"{ratio} times the least.",
            option="ratio",
            candidates=[(..., "with a lower value")],
        )
    with reporting("Contracting", progress):
        found = _search(reduced, 2, plan, float(limit), False, streams, n_threads)
    splits = [Split(parts[groups], reduced.cut(parts), floor) for parts in found]
    splits.sort(key=lambda split: (split.value, split.parts.tobytes()))
    cuts = (split_as_cut(graph, split, images) for split in splits if split.value <= limit)
    return NearMinCuts(tuple(cuts), math.exp(plan.log_miss + log_cuts))


def _reduced(minor: Minor, limit: Exact) -> tuple[Minor, Array]:
    """Merge the vertices that no cut lighter than `limit` separates. Also returns their groups."""
    adjacency, unit = minor.rounded(limit)
    groups, _ = inseparable(adjacency, in_units(limit, unit))
    return minor.merged(groups), groups


def _plan(minor: Minor, k: int, hazard: float, log_wanted: float) -> _Plan:
    """The cheapest plan that misses a cut with a chance of exp(`log_wanted`), or else the surest.

    A step from r parts loses the cut with a chance of at most `hazard` / r. Each turn of the loop
    puts one more level on top of the recursion.
    """

    def survival(before: int, after: int) -> float:
        """The chance that a cut outlasts the contraction from one size to another."""
        if before == after or after + 1 <= hazard:
            return float(before == after)
        kept = _core.log_binomial(after + 1, hazard) - _core.log_binomial(before, hazard)
        return (1 - hazard / (after + 1)) * math.exp(kept)

    leaf = min(minor.n, max(k, min(max(math.floor(hazard) + 2, 8), _MOST_AT_LEAF - k // 2)))
    sizes, branches, success = [leaf], [0], 1.0
    steps = 20.0 * leaf * leaf * k + leaf * 2 ** min(leaf, _MOST_AT_LEAF)
    best = None
    while True:
        run_steps = steps + 20_000 + 100 * len(minor.tails)
        chance = success * survival(minor.n, sizes[0])
        log_miss = math.log1p(-chance) if chance < 1 else -math.inf
        n_runs = int(max(1, min(_MOST_STEPS / run_steps, _MOST_RUNS)))
        if n_runs * log_miss <= log_wanted:
            n_runs = max(1, math.ceil(log_wanted / log_miss))
        # Plans are ranked by their chance of a miss, and then by their work.
        merit = max(n_runs * log_miss, log_wanted), n_runs * run_steps if chance else -n_runs
        if best is None or merit < best[0]:
            best = merit, _Plan(sizes, branches, n_runs, n_runs * log_miss)
        size = min(max(sizes[0] + 1, int(sizes[0] * 2 ** (1 / hazard))), minor.n, _MOST_DENSE)
        if size <= sizes[0] or not (kept := survival(size, sizes[0])):
            return best[1]
        count = max(2, round(1 / kept))
        steps = count * (steps + 4 * size * size + 100)
        if steps > _MOST_STEPS:
            return best[1]
        success = 1 - (1 - kept * success) ** count
        sizes, branches = [size, *sizes], [count, *branches]


def _search(
    minor: Minor,
    k: int,
    plan: _Plan,
    limit: float,
    minimising: bool,
    streams: Streams,
    n_threads: int,
) -> list[Array]:
    """The parts of the cuts up to `limit` that the runs find: each run's best, or all of them once.

    A cut is known again by the exclusive or of the random tags of one side's vertices.
    """
    graph = Graph.from_edges(minor.tails, minor.heads, minor.weights, n=minor.n, symmetrize="sum")
    size = plan.sizes[0]
    tags = streams.of("tags").integers(2**64, size=minor.n, dtype=np.uint64)

    def run(index: int) -> dict[int, Array]:
        rng = streams.of("run", index)
        top = contract(graph, size, rng=rng, n_jobs=1).astype(np.intp)
        cells = top[graph.tails] * size + top[graph.heads]
        weights = np.bincount(cells, graph.weights, size * size).reshape(size, size)
        np.fill_diagonal(weights, 0)
        top_tags = np.zeros(size, np.uint64)
        np.bitwise_xor.at(top_tags, top, tags)
        ceiling = math.nextafter(limit * _ROUNDING, math.inf)
        recursion = Recursion(
            weights + weights.T, top_tags, plan.sizes, plan.branches, k, ceiling, minimising
        )
        recursion.run(rng)
        return {index if minimising else tag: parts[top] for tag, parts in recursion.found.items()}

    stage("Contracting", plan.n_runs)
    found: dict[int, Array] = {}
    for cuts in each_result(run, range(plan.n_runs), n_threads, plan.n_runs * size**3):
        found |= cuts
        if len(found) > _MOST_CUTS:
            raise InputError(
                f"Over {_MOST_CUTS:,} cuts are within the ratio.",
                option="ratio",
                candidates=[(..., "with a lower value")],
            )
    return list(found.values())
