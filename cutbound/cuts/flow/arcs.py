"""Directed graphs, as the s-t solvers take them."""

from typing import Any

import numpy as np

from ..._kernels.cuts.network import ResidualNetwork
from ..._kernels.graph.edges import crossing, ends_of
from ..._typing import Array
from ...errors import InputError
from ...graph.container import Graph
from ...graph.edge_list import EdgeList
from ...graph.edges import Pairs
from ...graph.values import shown
from ...graph.weights import rounded_sum
from ..arguments import sorted_arcs, terminals_of
from ..cut import Cut
from .solver import SOURCE, cut_capacities, minimum_cut_sides


class Arcs:
    """Named vertices, and edges without loops that have a capacity each way."""

    def __init__(self, vertices: Graph, edges: Pairs) -> None:
        self._vertices, self._edges = vertices, edges

    @staticmethod
    def of(listed: EdgeList) -> "Arcs":
        """Sorted, with each pair of vertices once."""
        if listed.is_directed is False:
            graph = Graph.of_edge_list(listed, "sum")
            return Arcs(graph, Pairs(graph.tails, graph.heads, graph.weights, graph.weights))
        return Arcs(vertices_of(listed), sorted_arcs(listed))


def vertices_of(listed: EdgeList) -> Graph:
    """A graph without edges, to look up ids in."""
    none = np.zeros(0, np.int32)
    return Graph.of_edge_list(listed._replace(sources=none, targets=none, weights=None))


def directed_cut(
    arcs: Arcs, sources: Any, sinks: Any, residual: ResidualNetwork | None = None
) -> Cut:
    vertices, edges = arcs._vertices, arcs._edges
    sides = minimum_cut_sides(terminals_of(vertices, sources, sinks), edges, residual)
    capacities = cut_capacities(edges, sides)
    across = crossing(edges.tails, edges.heads, sides)
    if (value := rounded_sum(capacities)) == np.inf:
        raise no_finite_cut(vertices, edges, sides, across[capacities.argmax()])
    return Cut(value, sides, cut_arcs(vertices, edges, sides, across[capacities > 0]), value)


def cut_arcs(vertices: Graph, edges: Pairs, sides: Array, chosen: Array) -> Array:
    """The ids at the ends of some edges across, with the source side first."""
    ends = ends_of(edges.tails, edges.heads, chosen)
    return vertices.ids_at(np.where(sides[ends[:, :1]] == SOURCE, ends, ends[:, ::-1]))


def no_finite_cut(vertices: Graph, edges: Pairs, sides: Array, infinite: Any) -> InputError:
    (ends,) = cut_arcs(vertices, edges, sides, np.array([infinite], np.intp))
    return InputError(
        f"No finite cut exists: a path of infinite arcs, among them {shown(ends, 0)} to "
        f"{shown(ends, 1)}, leads from the source side to the sink side."
    )
