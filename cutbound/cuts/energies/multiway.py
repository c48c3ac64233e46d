"""Cuts that keep any number of classes apart."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from ..._checks import one_of, seconds
from ..._kernels.graph.edges import touching
from ..._progress import reporting
from ..._random import Streams
from ..._threads import thread_count
from ..._typing import Array, GraphLike, LabelsLike, Seed
from ...graph.container import Graph
from ...graph.edges import Pairs
from ...graph.weights import Exact, exact
from ...labels.forms import some_labels
from ...labels.labels import Labels
from ..arguments import undirected_graph
from ..cut import Cut, cut_of, finite_cut_edges
from ..flow.pipeline import minimum_cut
from ..flow.solver import FREE
from ..minor import Minor, as_weight
from .expansion import expand
from .isolation import isolating_regions
from .messages import pass_messages
from .problem import MOST_BYTES, Energy
from .programs import MOST_VARIABLES, best_of_program

METHODS = ("auto", "isolating", "expansion", "lp", "exact")
# With fewer classes, the moves that messages would save cost less than the messages.
_CLASSES_FOR_MESSAGES = 6


def multiway_cut(
    graph: GraphLike,
    labels: LabelsLike,
    *,
    method: str = "auto",
    time_limit: float | None = 60,
    rng: Seed = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Cut:
    """Extend `labels` to every vertex so that the edges between classes weigh little.

    For two classes this is one minimum cut, and optimal. For k classes it is NP-hard, and the
    cut's `lower_bound` shows how far from optimal it can be. A component with no label gets one
    class.

    Parameters
    ----------
    labels
        A mapping from vertex to class, or one value per vertex with -1, None or NaN for unknown.
    method
        "isolating" is within 2 - 2/k of the optimum (Dahlhaus and others, 1994). "expansion",
        which "auto" selects, goes on until no class can lower the weight by growing. "lp" rounds
        a linear program, to within 1.3438 in expectation, and has a far better lower bound.
        "exact" solves the integer program. The last two refuse a large problem at once.
    time_limit
        The seconds after which those two return the best that they have, or None.

    Returns
    -------
    Cut
        Its `labels` are the classes.

    Examples
    --------
    >>> star = Graph.from_edges([0, 0, 0], [1, 2, 3], [1, 1, 5])
    >>> cut = multiway_cut(star, {1: "a", 2: "b", 3: "c"})
    >>> cut.value, cut.labels.tolist()
    (2, ['c', 'a', 'b', 'c'])
    """
    graph, limit = undirected_graph(graph), seconds(time_limit)
    one_of("method", method, METHODS)
    given = some_labels(graph, labels)
    with reporting("Cutting", progress):
        codes, lower_bound = multiway_codes(graph, given, thread_count(n_jobs), method, limit, rng)
    return cut_of(graph, codes, given.classes[codes], lower_bound)


def multiway_codes(
    graph: Graph,
    given: Labels,
    n_threads: int,
    method: str = "auto",
    time_limit: float = math.inf,
    rng: Seed = 0,
) -> tuple[Array, int | float | None]:
    """Each vertex's class code, and a lower bound on the optimum, or None if this is one."""
    k, streams = len(given.classes), Streams(rng)
    if k == 1:
        return np.zeros(graph.n, np.int32), None
    if k == 2:
        return _two_classes(graph, given, n_threads), None
    isolated = isolating_regions(graph, given, n_threads)

    # Each edge out of a region counts once for each region that it leaves.
    edges = finite_cut_edges(graph, isolated)
    regions = np.concatenate([isolated[graph.tails[edges]], isolated[graph.heads[edges]]])
    weights = np.tile(graph.weights[edges], 2)[regions >= 0]
    floor = Fraction(exact(weights), 2)
    costliest = int(np.bincount(regions[regions >= 0], weights, k).argmax())
    is_free = isolated < 0
    codes = np.where(is_free, np.int32(costliest), isolated)
    if method == "isolating" or not is_free.any():
        return codes, as_weight(floor, graph.weights)

    # Some optimum keeps every isolating region whole, so only the other vertices are left.
    whole = Minor(graph.n, graph.tails, graph.heads, graph.weights)
    reduced = _with_regions_merged(whole, isolated, k)
    energy, classes = _as_energy(reduced, k), np.arange(k, dtype=np.int32)

    def weight(free_codes: Array) -> Exact:
        return reduced.cut(np.append(free_codes, classes))

    # Where the regions are small, one class takes nearly all, and messages travel too slowly.
    is_guided = k >= _CLASSES_FOR_MESSAGES and 2 * energy.graph.n < graph.n
    start = min(_starts(energy, costliest, is_guided), key=weight)
    if method in MOST_VARIABLES:
        current = np.append(start, classes)
        current, bound = best_of_program(reduced, current, k, method, time_limit, streams)
        between_regions = whole.cut(codes) - weight(codes[is_free])
        start, floor = current[:-k], max(floor, between_regions + bound)
    expanded = start.copy()
    expand(energy, expanded, is_near=is_guided)
    # Floats are rounded for the moves, which must not cost the start its guarantee.
    codes[is_free] = min(expanded, start, key=weight)
    return codes, as_weight(floor, graph.weights)


def _starts(energy: Energy, costliest: int, is_guided: bool) -> Iterator[Array]:
    """Classes for the free vertices. The first are those of the isolating cut."""
    yield np.full(energy.graph.n, costliest, np.int32)
    # In a dense graph, no single move leads away from one class for all the free vertices.
    nearest = np.ravel(energy.costs.argmin(axis=1))
    yield np.where(energy.least < 0, nearest, costliest).astype(np.int32)
    if is_guided and (guess := pass_messages(energy)[0]) is not None:
        yield guess


def _with_regions_merged(whole: Minor, isolated: Array, k: int) -> Minor:
    """The edges at the free vertices. Those come first, and then one vertex for each region."""
    is_free = isolated < 0
    n_free = int(np.count_nonzero(is_free))
    merged = np.where(is_free, np.cumsum(is_free, dtype=np.int32) - 1, n_free + isolated)
    _, tails, heads, weights = whole.with_only(touching(whole.tails, whole.heads, is_free))
    tails, heads = merged.take(tails), merged.take(heads)
    return Minor(n_free + k, np.minimum(tails, heads), np.maximum(tails, heads), weights)


def _as_energy(reduced: Minor, k: int) -> Energy:
    """The Potts energy of the free vertices, where an edge to a region is a gain for its class."""
    n_free = reduced.n - k
    is_inner = reduced.heads < n_free
    _, vertices, regions, weights = reduced.with_only(np.flatnonzero(~is_inner))
    costs: Any
    if 8 * n_free * k <= MOST_BYTES // 4:
        costs = np.zeros((n_free, k), weights.dtype)
        np.add.at(costs.ravel(), vertices * np.intp(k) + (regions - n_free), -weights)
    else:
        from scipy.sparse import csr_array

        costs = csr_array((-weights, (vertices, regions - n_free)), shape=(n_free, k))
    return Energy(reduced.with_only(np.flatnonzero(is_inner))._replace(n=n_free), costs)


def _two_classes(graph: Graph, given: Labels, n_threads: int) -> Array:
    terminals = np.full(graph.n, FREE, np.int8)
    terminals[given.vertices] = given.codes
    edges = Pairs(graph.tails, graph.heads, graph.weights, graph.weights)
    return minimum_cut(edges, terminals=terminals, n_threads=n_threads).astype(np.int32)
