"""Uniform draws of the vertices to label."""

from typing import Any

import numpy as np

from .._checks import whole_number
from .._random import Streams
from .._typing import Array, GraphLike, Seed
from ..errors import InputError
from ..graph.container import Graph, as_graph
from .coverage import left_out
from .forms import as_sheet, is_mapping, rows_of
from .proofs import Draw, Scope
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
        The vertices to leave out: a list of them, those that a mapping labels or marks as
        skipped, or every row of a `Sheet` or a data frame.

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
    is_open = _is_open(graph, as_sheet(graph, exclude, "exclude"))
    return graph.ids_at(uniform_draw(is_open, whole_number("count", count), Streams(rng)))


def draw_sheet(graph: GraphLike, count: int, *, exclude: Any = None, rng: Seed = None) -> Sheet:
    """`sample_vertices` as a blank `Sheet`, for `write_sheet`.

    If `exclude` is a sheet, the new rows form its next batch. Excluded vertices that were not
    drawn at random must be passed as `known` to `certify` or `audit`, which check that they
    are the same.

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
    exclude = as_sheet(graph, exclude, "exclude")
    nodes = sample_vertices(graph, count, exclude=exclude, rng=rng)
    whole, is_open = Scope.of(graph.ids), _is_open(graph, exclude)
    scope = pool = whole.without(graph.ids[~is_open])
    n_pooled, batch = pool.size, 1
    if isinstance(exclude, Sheet):
        others = _not_drawn(graph, exclude)
        pool = scope if others is None else whole.without(graph.ids_at(others))
        n_pooled = min(
            graph.n - len(set(exclude.nodes[exclude.draws <= 0].tolist())), exclude.pool(graph.n)
        )
        batch += int(exclude.batches.max(initial=0))
    ranks = np.arange(1, len(nodes) + 1)
    columns = {"node": nodes, "draw": ranks, "batch": np.full(len(nodes), batch)}
    proofs = Draw(Scope.of(nodes), scope, pool).cells(nodes, ranks)
    pools = np.full(len(nodes), n_pooled)
    return Sheet.of(columns | {"pool": pools, "draw_proof": proofs}, graph.n)


def _not_drawn(graph: Graph, exclude: Sheet) -> Array | None:
    """The excluded vertices that are no earlier uniform batch among all the others.

    Leaving out such a batch keeps the next one uniform, so that one may stand without it. This is
    None if the earlier rows cannot be shown to be such batches.
    """
    earlier, listed = (
        exclude.rows(exclude.draws > 0),
        graph.positions(exclude.nodes[exclude.draws <= 0]),
    )
    try:
        earlier.check_random()
        is_left_out = left_out(graph, earlier, listed)
    except InputError:
        return None
    # A list that has only gained the earlier batches' own finds leaves out nothing new.
    is_same = is_left_out[np.setdiff1d(listed, graph.positions(earlier.nodes))].all()
    return np.flatnonzero(is_left_out) if is_same else np.unique(listed)


def uniform_draw(is_open: Array, count: int, streams: Streams) -> Array:
    """Positions under the mask. Two draws from one stream would land beside each other."""
    candidates = np.flatnonzero(is_open)
    if count > len(candidates):
        fault = f"is {count:,}, but only {len(candidates):,} vertices are left."
        raise InputError(fault, argument="count")
    generator = streams.of(f"sample/{len(is_open)}", count, salt=np.flatnonzero(~is_open))
    return generator.choice(candidates, count, replace=False)


def _is_open(graph: Graph, exclude: Any) -> Array:
    is_open = np.ones(graph.n, bool)
    if isinstance(exclude, Sheet):
        exclude = exclude.nodes
    elif is_mapping(exclude):
        exclude = graph.ids_at(rows_of(graph, exclude, "exclude").vertices)
    if exclude is not None:
        is_open[graph.positions(exclude)] = False
    return is_open
