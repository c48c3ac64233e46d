"""Upper bounds, from the graph alone, on the number of labelings whose cut is at most c.

Any such bound N(c) that rises with c gives a prior. Sorted by cut, the j-th labeling has N >= j, so
the sum of 1 / N over those with N <= C(n, n_labeled) is at most Z = 1 + ln C(n, n_labeled). Lemma 1
then applies with q = 1 / (Z N), and the other labelings get the bound 1.

The forest count holds because, for any beta > 0, the number is at most exp(beta c) times the sum of
exp(-beta c(h)) over all labelings h, and c(h) is at least the forests' mean cut under the weights
w / p. Hölder's inequality splits that sum by forest, and on a forest it factors edge by edge.
"""

import math
from fractions import Fraction
from typing import NewType

import numpy as np

from .._typing import Array
from ..bounds import integer_scale, log_count
from ..cuts.minor import Minor
from ..cuts.partitions.allowance import Allowance
from ..cuts.partitions.global_cut import lightest_split
from ..cuts.partitions.k_cut import lightest_k_split
from ..graph.values import factorize
from ..graph.weights import Exact, exact
from ..trees.forests import forest_packing

# What may stand in for c_k. Only `proved_floor` makes one.
Floor = NewType("Floor", Fraction)

# An effort and not a time, so that the floor is fixed before the labels are, on any machine.
_K_CUT_EFFORT = 3 * 10**7
_MOST_EDGES_TO_SEARCH = 3 * 10**6  # one step of the search would use up that effort
_DROPPED_BITS = 40


def proved_floor(minor: Minor, k: int, *, as_published: bool) -> Floor:
    """A proved stand-in for the lightest k-cut, in a graph of fewer than k components.

    With `as_published`, it is that cut's own weight wherever that is proved.
    """
    if (
        not as_published
        and len(minor.tails) > _MOST_EDGES_TO_SEARCH
        and not minor.components().any()
    ):
        return Floor(Fraction((k - 1) * lightest_split(minor).floor))
    split = lightest_k_split(minor, k, Allowance(effort=_K_CUT_EFFORT))
    floor = split.floor
    if k > 2 and not (as_published and floor == split.value):
        # Lemma 2 needs only that every merged vertex has this degree, so it may pass c_k.
        floor = max(floor, (k - 1) * lightest_split(minor).floor)
    return Floor(Fraction(floor))


def log_paper_count(n: int, k: int, cut: Exact, floor: Floor) -> float:
    """ln B of Definition 5."""
    if not floor:
        return n * math.log(k)
    return float(log_count(float(min(cut / floor, Fraction(n))), n=n, k=k, min_k_cut=1))


def log_forest_count(minor: Minor, n_components: int, k: int, cut: Exact) -> float:
    """The least over beta of N ln k + beta c + sum p ln(1 + (k - 1) exp(-beta w / p)).

    Here p is the share of some spanning forests that hold an edge of weight w.
    """
    from scipy.optimize import minimize_scalar

    if not cut:
        return n_components * math.log(k)
    uses, n_forests = forest_packing(*minor, n_components)
    used = np.flatnonzero(uses)
    shares = uses[used] / n_forests
    with np.errstate(over="ignore", under="ignore"):
        ratios = np.minimum(minor.weights[used] / float(cut) / shares, 1e4)
    # Rounding the ratios down only raises the count, and leaves few distinct ones.
    levels, places = factorize(ratios.view(np.int64) >> _DROPPED_BITS, "Ratios")
    ratios, totals = (levels << _DROPPED_BITS).view(np.float64), np.bincount(places, shares)

    def nats(log_price: float) -> float:
        price = math.exp(log_price)  # beta c
        return price + float((totals * np.log1p((k - 1) * np.exp(-price * ratios))).sum())

    with np.errstate(under="ignore"):
        best = minimize_scalar(
            nats, bounds=(-5, math.log(minor.n * math.log(k)) + 1), method="bounded"
        )
    return (n_components * math.log(k) + float(best.fun)) * (1 + 1e-10)


def whole_units(weights: Array) -> tuple[Fraction, int] | None:
    """Corollary 1's Q and Q W, or None if those pass 62 bits."""
    units, exponent = weights, 0
    if weights.dtype.kind == "f":
        exponent = max(math.frexp(weights.max())[1] - 62, -1074)
        with np.errstate(under="ignore"):
            units = np.ldexp(weights, -exponent).astype(np.int64)
        if not np.array_equal(np.ldexp(units.astype(np.float64), exponent), weights):
            return None
    scale = integer_scale(units) / Fraction(2) ** exponent
    total = exact(weights) * scale
    return (scale, int(total)) if total <= 2**62 else None
