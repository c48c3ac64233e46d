"""Edges as they were listed, before they become a graph or a network."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from .._typing import Array
from ..errors import InputError
from .values import as_column


class EdgeList(NamedTuple):
    """Edges as a file lists them, which `Graph` and `Network` both take, and check.

    Attributes
    ----------
    sources, targets, weights
        The ends of each edge, as positions in ``0..n-1``, and its weight, or None if all are 1.
    n, ids, columns
        The number of vertices; their distinct ids, or None if these are the positions; and what
        else is known about them.
    is_directed
        Whether the file says that these are arcs, or None if it does not say.
    source, sink
        The ids of the terminals, if the file names them.
    file_base, was_directed, shape
        As in `Graph`.

    Examples
    --------
    >>> from cutbound import Graph
    >>> Graph(EdgeList(np.array([0]), np.array([2]), [5], n=3))
    Graph(3 vertices, 1 edges, total weight 5)
    """

    sources: Array
    targets: Array
    weights: Any
    n: int
    ids: Array | None = None
    is_directed: bool | None = None
    columns: Mapping[str, Array] = MappingProxyType({})
    source: Any = None
    sink: Any = None
    file_base: int = 0
    was_directed: bool | None = False
    shape: tuple[int, ...] | None = None

    @property
    def lost_direction(self) -> bool:
        """Whether these are the edges of a `Graph` that was, or may have been, made from arcs."""
        return self.was_directed is not False


def reordered(edges: EdgeList, order: Array) -> EdgeList:
    """The same edges, with the vertex at `order[i]` moved to position i."""
    if edges.ids is None or (order[:-1] < order[1:]).all():
        return edges
    place = np.empty(edges.n, np.int32)
    place[order] = np.arange(edges.n)
    return edges._replace(
        sources=place[edges.sources],
        targets=place[edges.targets],
        ids=edges.ids[order],
        columns={name: column[order] for name, column in edges.columns.items()},
    )


def without(edges: EdgeList, is_absent: Array) -> EdgeList:
    """The edges between the other vertices. A vertex stays even if it loses all its edges."""
    place = np.cumsum(~is_absent, dtype=np.int32) - 1
    is_kept = ~(is_absent[edges.sources] | is_absent[edges.targets])
    weights = None if edges.weights is None else as_column(edges.weights, "weights")
    if weights is not None and len(weights) != len(is_kept):
        raise InputError(f"There are {len(is_kept):,} edges but {len(weights):,} weights.")
    return edges._replace(
        sources=place[edges.sources[is_kept]],
        targets=place[edges.targets[is_kept]],
        weights=None if weights is None else weights[is_kept],
        n=edges.n - int(np.count_nonzero(is_absent)),
        ids=None if edges.ids is None else edges.ids[~is_absent],
    )
