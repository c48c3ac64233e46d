"""Proved lower bounds on the lightest cut into k parts, of a graph with N < k components.

Such a cut takes at least k - N edges from every spanning forest.
"""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from ..._kernels.orders import stable_order
from ..._kernels.trees.kruskal import join_in_order
from ...graph.weights import Exact, exact
from ...trees.forests import forest_packing
from ..minor import Minor


def quick_floor(minor: Minor, k: int) -> Exact:
    """A lower bound: the weight of the k - N lightest edges of a maximum spanning forest."""
    n_components = int(minor.components().max()) + 1
    weights = minor.weights
    if weights.min() < weights.max():
        order = stable_order(weights, falling=True)
        weights = weights[
            join_in_order(minor.tails, minor.heads, order, minor.n, minor.n - n_components)
        ]
    return exact(weights[len(weights) - (k - n_components) :])


def packing_floor(minor: Minor, k: int, spend: Callable[[int], None]) -> Exact:
    """A lower bound from many spanning forests, each of which the cut must cross k - N times.

    Each forest counts with the weight y, and whatever that loads on an edge beyond its own weight
    is taken off.
    """
    n_components = int(minor.components().max()) + 1
    uses, n_forests = forest_packing(*minor, n_components, spend)
    used = np.flatnonzero(uses)
    uses, weights = uses[used], minor.weights[used].astype(np.float64)
    # The bound rises with y until the overloaded edges' uses outnumber the cut's.
    order = stable_order(weights / uses)
    needed = (k - n_components) * n_forests
    last = order[np.searchsorted(np.cumsum(uses[order]), needed)]
    y = float(weights[last] / uses[last])
    bound = float((np.minimum(y * uses, weights) - y * uses).sum()) + y * needed
    # The margin covers the rounding of both terms, of which the second is the larger.
    floor = max(
        Fraction(bound) - Fraction(y * needed) / 10**12 - Fraction(needed, 2**1070), Fraction(0)
    )
    return floor if minor.weights.dtype.kind == "f" else math.ceil(floor)
