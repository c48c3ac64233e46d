"""What a cut is, and what it weighs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from .._kernels.graph.edges import crossing, ends_of
from .._typing import Array, GraphLike, LabelsLike
from ..errors import InputError
from ..graph.container import Graph, edge_name
from ..graph.weights import are_unit, rounded_sum
from ..labels.forms import full_labels
from .arguments import undirected_graph


@dataclass(frozen=True, repr=False, eq=False)
class Cut:
    """A partition of the vertices.

    Attributes
    ----------
    value
        The weight of `edges`, plus the vertices' costs if there are any. It is exact for
        integers, and rounded once for floats.
    labels
        Each vertex's part. In an s-t cut, 0 is the source side and 1 the sink side.
    edges
        The ids at both ends of each cut edge, one edge a row. An arc has its tail first.
    lower_bound
        No cut that solves the same problem weighs less. Equals `value` once that is proved best.
    ids
        The vertices, in the order of `labels`.

    Examples
    --------
    >>> from cutbound import min_cut
    >>> min_cut([[0, 3], [3, 0]], 0, 1)
    Cut(value 3 on 1 edge, optimal)
    """

    value: int | float
    labels: Array
    edges: Array
    lower_bound: int | float
    ids: Array

    def __repr__(self) -> str:
        status = "optimal" if self.lower_bound == self.value else f"at least {self.lower_bound:,}"
        edges = "1 edge" if len(self.edges) == 1 else f"{len(self.edges):,} edges"
        return f"Cut(value {self.value:,} on {edges}, {status})"


class DeferredCut(Cut):
    """A cut that lists its edges and ids only when they are read, as most callers never do.

    It also takes a function for the edges, and None for ids that are the positions.
    """

    _edges: Array | Callable[[], Array]
    _ids: Array | None

    def __init__(
        self,
        value: int | float,
        labels: Array,
        edges: Array | Callable[[], Array],
        lower_bound: int | float,
        ids: Array | None,
    ) -> None:
        # A frozen dataclass refuses assignments.
        fields = self.__dict__
        fields["value"], fields["labels"], fields["lower_bound"] = value, labels, lower_bound
        fields["_edges"], fields["_ids"] = edges, ids

    @cached_property
    def edges(self) -> Array:
        return self._edges() if callable(self._edges) else self._edges

    @cached_property
    def ids(self) -> Array:
        return np.arange(len(self.labels)) if self._ids is None else self._ids

    def __reduce__(self) -> tuple[type[Cut], tuple[object, ...]]:
        """A pickle holds the cut's own edges, and not the whole graph's."""
        return Cut, (self.value, self.labels, self.edges, self.lower_bound, self.ids)


def cut_size(graph: GraphLike, labels: LabelsLike) -> int | float:
    """The total weight of the edges whose ends have different labels.

    Parameters
    ----------
    labels
        A class for every vertex, as an array or a mapping.

    Returns
    -------
    int or float
        Exact for whole weights, and rounded once for floats.

    Examples
    --------
    >>> cut_size([[0, 3], [3, 0]], ["a", "b"])
    3
    """
    graph = undirected_graph(graph)
    codes = full_labels(graph, labels).codes
    return rounded_sum(graph.weights[crossing(graph.tails, graph.heads, codes)])


def finite_cut_edges(graph: Graph, parts: Array) -> Array:
    """The edges between `parts`, which a solver chose so as to cut no infinite one if it could."""
    edges = crossing(graph.tails, graph.heads, parts)
    if graph.total_weight == np.inf and (infinite := np.isinf(graph.weights[edges])).any():
        raise InputError(
            "No finite cut exists: a path of infinite edges, among them "
            f"{edge_name(graph, edges[infinite.argmax()])}, joins vertices that must be apart."
        )
    return edges


def cut_of(
    graph: Graph, parts: Array, labels: Array, lower_bound: int | float | None = None
) -> Cut:
    """The cut between `parts`, which is optimal unless a `lower_bound` is given."""
    edges = finite_cut_edges(graph, parts)
    value = len(edges) if are_unit(graph.weights) else rounded_sum(graph.weights.take(edges))
    return deferred_cut(graph, value, labels, edges, value if lower_bound is None else lower_bound)


def deferred_cut(
    graph: Graph, value: int | float, labels: Array, edges: Array, lower_bound: int | float
) -> Cut:
    """The result for a cut of the edges with these numbers."""
    listing = partial(_ids_at_ends, graph._ids, graph.tails, graph.heads, edges)
    return DeferredCut(value, labels, listing, lower_bound, graph._ids)


def _ids_at_ends(ids: Array | None, tails: Array, heads: Array, edges: Array) -> Array:
    ends = ends_of(tails, heads, edges)
    return ends if ids is None else ids[ends]
