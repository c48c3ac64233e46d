"""What is left to decide of a problem in floats, once it has been solved in whole units.

Rounding moves the difference between two cuts by at most a slack. So a vertex is settled if all
cuts within the slack of the least agree on it, which holds for nearly all. The others form a new
problem whose numbers are no larger than the slack, and so have much finer units.
"""

import numpy as np

from ..._kernels.cuts.network import ResidualNetwork
from ..._kernels.cuts.rounding import loses_nothing, most_error
from ..._kernels.graph.edges import touching
from ..._typing import Array
from ...graph.edges import Pairs
from .solver import FREE


def slack_of(network: ResidualNetwork) -> int:
    """In units. It is 0 if the network's numbers are the problem's own."""
    if network.units is None or loses_nothing(network):
        return 0
    return most_error(len(network.terminals), len(network.edges[0]))


def finer_edges(network: ResidualNetwork, settled: Array, slack: int) -> Pairs:
    """What the open vertices have left to pay, exactly. Vertex n is a source and n + 1 a sink."""
    units, n, is_open = network.units, len(settled), settled == FREE
    assert units is not None

    def as_floats(left: Array) -> Array:
        # No minimum cut pays more than the slack, and numbers this small are exact as floats.
        return units.floats(np.clip(left, -slack - 1, slack + 1))

    vertices, chosen = np.flatnonzero(is_open), touching(*network.edges[:2], is_open)
    tails, heads, *given = (column[chosen] for column in network.edges)
    forward, backward = (np.minimum(capacities, network.ceiling) for capacities in given)
    flows = network.flows()[chosen] if len(chosen) else chosen
    residuals = units.whole(forward) - flows, units.whole(backward) + flows
    parts = [
        (tails, heads, *map(as_floats, residuals)),
        (tails, heads, units.remainders(forward), units.remainders(backward)),
    ]
    excesses = [as_floats(network.excess[vertices])]
    if network.costs is not None:
        rounded, error = _difference(network.costs[vertices, 1], network.costs[vertices, 0])
        excesses += [units.remainders(rounded), error]
    source, sink, nothing = np.full_like(vertices, n), np.full_like(vertices, n + 1), 0.0 * vertices
    for excess in excesses:
        parts.append((source, vertices, np.maximum(excess, 0), nothing))
        parts.append((vertices, sink, np.maximum(-excess, 0), nothing))
    tails, heads, forward, backward = map(np.concatenate, zip(*parts, strict=True))
    kept = (forward > 0) | (backward > 0)
    ends = tails[kept].astype(np.int32), heads[kept].astype(np.int32)
    return Pairs(*ends, forward[kept], backward[kept])


def _difference(a: Array, b: Array) -> tuple[Array, Array]:
    """``a - b`` as a rounded float and the exact error of that, by Knuth's two-sum."""
    rounded = a - b
    of_b = rounded - a
    return rounded, (a - (rounded - of_b)) - (b + of_b)
