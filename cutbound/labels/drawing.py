"""Uniform draws of the vertices to label."""

from typing import Any

import numpy as np

from .._checks import whole_number
from .._random import Streams
from .._typing import Array, GraphLike, Seed
from ..errors import InputError
from ..graph.container import Graph, as_graph
from .labels import is_mapping, mapping_columns, unframed
from .sheet import Sheet


def sample_vertices(
    graph: GraphLike, count: int, *, exclude: Any = None, rng: Seed = None
) -> Array:
    """Draw `count` vertices uniformly, without replacement, and return their ids in drawn order.

    Every prefix of the result is a uniform sample too. Under one seed, calls that differ in
    `count` or `exclude` are independent.

    Parameters
    ----------
    count
        How many to draw.
    exclude
        The vertices to leave out: a list of them, the labelled ones of a mapping, or every row
        of a `Sheet` or a data frame.

    Returns
    -------
    ndarray
        The ids of the vertices drawn.

    Examples
    --------
    >>> sample_vertices([[0, 1], [1, 0]], 1, exclude=[0]).tolist()
    [1]
    """
    graph = as_graph(graph)
    is_open = _is_open(graph, unframed(graph, exclude, "exclude"))
    return graph.ids_at(uniform_draw(is_open, whole_number("count", count), Streams(rng)))


def draw_sheet(graph: GraphLike, count: int, *, exclude: Any = None, rng: Seed = None) -> Sheet:
    """`sample_vertices` as a blank `Sheet`, for `write_sheet`.

    If `exclude` is a sheet, the new rows form its next batch. Excluded vertices that were not
    drawn at random must be passed as `known` to `certify` or `audit`, which check their number.

    Parameters
    ----------
    count, exclude
        As for `sample_vertices`.

    Returns
    -------
    Sheet
        The rows drawn, with blank labels. `write_sheet` stores it for reviewers.

    Examples
    --------
    >>> from cutbound import datasets
    >>> graph, _ = datasets.planted_partition(100, rng=0)
    >>> second = draw_sheet(graph, 3, exclude=draw_sheet(graph, 10))
    >>> second.draws.tolist(), second.batches.tolist()
    ([1, 2, 3], [2, 2, 2])
    """
    graph = as_graph(graph)
    exclude = unframed(graph, exclude, "exclude")
    nodes, ranks = sample_vertices(graph, count, exclude=exclude, rng=rng), np.arange(1, count + 1)
    if not isinstance(exclude, Sheet):
        return Sheet.of_batch(nodes, ranks, 1, pool=int(_is_open(graph, exclude).sum()))
    # Leaving out an earlier draw keeps this one uniform, over whatever that one stood for.
    is_open = _is_open(graph, exclude.rows(exclude.draws <= 0))
    pool = min(int(is_open.sum()), exclude.pool(graph.n))
    return Sheet.of_batch(nodes, ranks, exclude.batches.max(initial=0) + 1, pool=pool)


def uniform_draw(is_open: Array, count: int, streams: Streams) -> Array:
    """Positions under the mask. Two draws from one stream would land beside each other."""
    candidates = np.flatnonzero(is_open)
    if count > len(candidates):
        raise InputError(f"count is {count:,}, but only {len(candidates):,} vertices are left.")
    generator = streams.of(f"sample/{len(is_open)}", count, salt=np.flatnonzero(~is_open))
    return generator.choice(candidates, count, replace=False)


def _is_open(graph: Graph, exclude: Any) -> Array:
    is_open = np.ones(graph.n, bool)
    if isinstance(exclude, Sheet):
        exclude = exclude.nodes
    elif is_mapping(exclude):
        exclude = mapping_columns(exclude, "exclude")[0]
    if exclude is not None:
        is_open[graph.positions(exclude)] = False
    return is_open
