"""The one way from a problem to its minimum cut: reduce, load, solve, refine.

A problem is some edges, with costs at the vertices or terminals or both. The edges have int32 ends
and a capacity each way. They may repeat, come in any order and hold loops, and are undirected if
both capacities are the same array. The costs are a row for each vertex, with what it pays on the
source side and on the sink side. Integer costs may instead be one excess for each. All numbers are
int64 within the limit of `arguments`, or all are float64, in which case they may be inf. The
terminals are int8, with SOURCE, SINK or FREE for each vertex.
"""

import math

import numpy as np

from ..._kernels.cuts.network import ResidualNetwork, Start
from ..._kernels.cuts.push_relabel import settled_sides
from ..._kernels.cuts.rounding import loses_nothing, most_error
from ..._kernels.graph.edges import touching
from ..._typing import Array
from ...graph.edges import Pairs
from .reduction import reduced
from .refinement import finer_edges
from .solver import FREE, SINK, SOURCE, Plan, load, solve
from .strips import settled_in_strips

_BOTH_TERMINALS = np.array([SOURCE, SINK], np.int8)


def minimum_cut(
    edges: Pairs,
    *,
    costs: Array | None = None,
    terminals: Array | None = None,
    n_threads: int = 1,
) -> Array:
    """SOURCE or SINK for each vertex, with the smallest source side of all exact minimum cuts."""
    sides = settled_in_strips(edges, costs, terminals, n_threads) if n_threads > 1 else None
    if sides is None:
        return refined(solved(edges, costs=costs, terminals=terminals))
    if (is_open := sides == FREE).any():
        decide_open(sides, edges, touching(*edges[:2], is_open), costs)
    return sides


def solved(
    edges: Pairs,
    *,
    costs: Array | None = None,
    terminals: Array | None = None,
    flows: Array | None = None,
    tree_budget: int | None = None,
) -> ResidualNetwork:
    """A network with the minimum cut in whole units as its `sides`, and the flow that proves it.

    Any `flows` on the edges, in the type of the capacities, will do as a start. A caller who knows
    the network to suit search trees may instead give their budget, as in a `Plan`.
    """
    network = reduced(edges, costs, terminals)
    if flows is not None and network.units is not None:
        flows = network.units.whole(flows)
    if tree_budget is None:
        plan = load(network, flows)
    else:
        network.load(Start.SWEEPING)
        plan = Plan(tree_budget)
    solve(network, plan)
    return network


def refined(network: ResidualNetwork) -> Array:
    """The exact sides, from a solved network. It keeps its flow, but cannot be solved again."""
    if network.units is None:
        return network.sides
    # Either test may spare the other. One reads every edge, and one searches those that are left.
    n = len(network.sides)
    are_few_left = 2 * network.n_dominated > n
    if not are_few_left and loses_nothing(network):
        return network.sides
    slack = most_error(n, len(network.edges[0]))
    settled = network.settled = settled_sides(network, network.sides, slack)
    if FREE not in settled:
        return settled
    if are_few_left and loses_nothing(network):
        return network.sides
    finer = finer_edges(network, settled, slack)
    del network
    return minimum_cut(finer, terminals=np.append(settled, _BOTH_TERMINALS))[:-2]


def decide_open(
    sides: Array, edges: Pairs, chosen: Array, costs: Array | None, ceiling: float = math.inf
) -> None:
    """Give the few FREE vertices their sides, from their `chosen` edges alone.

    Float capacities count as at most `ceiling`.
    """
    vertices = np.flatnonzero(sides == FREE)
    count = len(vertices)

    def renumbered(ends: Array) -> Array:
        """The open vertices in order, and then one for each side."""
        side = sides[ends].astype(np.int32)
        places = np.where(side == FREE, np.searchsorted(vertices, ends), count + side)
        return places.astype(np.int32)

    tails, heads, forward, backward = (column[chosen] for column in edges)
    if ceiling < math.inf:
        forward, backward = np.minimum(forward, ceiling), np.minimum(backward, ceiling)
    if costs is not None:
        costs = np.concatenate([costs[vertices], np.zeros((2, 2), costs.dtype)])
    terminals = np.append(sides[vertices], _BOTH_TERMINALS)
    small = Pairs(renumbered(tails), renumbered(heads), forward, backward)
    sides[vertices] = minimum_cut(small, costs=costs, terminals=terminals)[:-2]
