"""Karger's random contraction, as a sampler."""

import numpy as np

from ..._checks import whole_number
from ..._kernels.trees.kruskal import Contractor
from ..._progress import reporting, stage
from ..._random import Streams
from ..._threads import each_result, thread_count
from ..._typing import Array, GraphLike, Seed
from ...errors import InputError
from ...graph.container import as_finite_graph
from ...trees.forests import urn_of
from ..arguments import undirected_graph

MAX_SAMPLED_ENTRIES = 2_000_000_000

# A block of samples shares one stream, and takes about this many steps.
_BLOCK_WORK = 200_000


def contract(
    graph: GraphLike,
    n_parts: int,
    *,
    size: int | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Array:
    """Merge the ends of random edges, drawn by weight, until `n_parts` parts remain.

    Parameters
    ----------
    n_parts
        At least the number of components.
    size
        The number of independent samples to draw, if more than one.

    Returns
    -------
    ndarray
        Each vertex's part, numbered by first vertex. With `size`, a row for each sample.

    Examples
    --------
    >>> contract([[0, 1, 0], [1, 0, 1], [0, 1, 0]], 2, size=4, rng=0).shape
    (4, 3)
    """
    return _samples(graph, n_parts, None, size, Streams(rng), thread_count(n_jobs), progress)


def sample_labelings(
    graph: GraphLike,
    k: int,
    n_parts: int,
    *,
    size: int | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Array:
    """Contract the graph at random, and give each part a uniform class (Hanneke, Appendix B).

    Let c_k be the weight of the lightest cut into k parts, and B(c) the bound of
    `bounds.log_count` on the number of labelings whose cut is at most c. With
    ``n_parts = max(floor(2 k c / c_k), k - 1)``, each of those comes up with a chance of at least
    1 / B(c). The law is not uniform, and heavier cuts come up too.

    Parameters
    ----------
    k
        The number of classes, which are 0..k-1.
    n_parts
        The number of parts to contract to, which is at least the number of components.
    size
        The number of independent samples to draw, if more than one.

    Returns
    -------
    ndarray
        Each vertex's class. With `size`, a row for each sample.

    Examples
    --------
    >>> sample_labelings([[0, 3, 1], [3, 0, 1], [1, 1, 0]], 2, 2, size=5, rng=0).shape
    (5, 3)
    """
    k = whole_number("k", k, least=1, most=2**31 - 1)
    return _samples(graph, n_parts, k, size, Streams(rng), thread_count(n_jobs), progress)


def _samples(
    data: GraphLike,
    n_parts: int,
    k: int | None,
    size: int | None,
    streams: Streams,
    n_threads: int,
    progress: bool | None,
) -> Array:
    """Each vertex's part in some contractions, or with `k` a random class for that part."""
    graph = as_finite_graph(undirected_graph(data))
    if whole_number("n_parts", n_parts, least=1, most=graph.n) < graph.n_components:
        raise InputError(
            f"must be at least the {graph.n_components:,} components, not {n_parts}.",
            argument="n_parts",
        )
    most = MAX_SAMPLED_ENTRIES // graph.n
    count = 1 if size is None else whole_number("size", size, most=most)
    samples = np.empty((count, graph.n), np.int32)
    urn, work = urn_of(graph), graph.n + graph.n_edges
    block = 1 + _BLOCK_WORK // work

    def fill(first: int) -> None:
        rows, rng = samples[first : first + block], streams.of("contraction", first)
        Contractor(urn, graph.n, graph.n - n_parts).fill_parts(rows, rng)
        if k is not None:
            rows[:] = np.take_along_axis(rng.integers(k, size=(len(rows), n_parts)), rows, axis=1)

    blocks = range(0, len(samples), block)
    with reporting("Contracting", progress):
        stage("Contracting", len(blocks))
        list(each_result(fill, blocks, n_threads, len(samples) * work))
    return samples[0] if size is None else samples
