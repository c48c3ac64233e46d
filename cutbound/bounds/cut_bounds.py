"""Bounds for all labelings at once, by the size of their cut.

`k` is the number of classes. `min_k_cut` is a certified lower bound on the lightest cut into k
parts: any cut that was merely found is an upper bound, and would make the result false.
An unweighted graph is described by `n_edges`, and one with whole weights by `total_weight`.
With neither, the weights may be in any units.
"""

import math
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from ..errors import InputError, WrongType
from . import arguments
from .arguments import require
from .tails import exact_rate, serfling_rate


class CutPrior(NamedTuple):
    """q(h) = 1 / (Z B), where B counts the labelings that cut no more than h; 0 past a cut."""

    largest_cut: Any
    log_normaliser: Any  # ln Z

    @classmethod
    def for_whole_weights(
        cls, n: Any, n_labeled: Any, k: Any, min_k_cut: Any, total_weight: Any, log_delta: Any
    ) -> Self:
        """Theorem 1: each cut size up to c_hat gets an equal share."""
        largest = _core.c_hat(n, n_labeled, k, min_k_cut, total_weight, log_delta)
        return cls(largest, np.log1p(largest))

    @classmethod
    def for_any_weights(cls, n: Any, n_labeled: Any) -> Self:
        """Z = 1 + ln C(n, n_labeled) bounds the sum of 1 / B over the labelings that matter."""
        return cls(np.inf, np.log1p(_core.log_binomial(n, n_labeled)))

    def nats(self, cut: Any, log_count: Any) -> Any:
        """-ln q(h). Where it is infinite, Lemma 1 gives the bound 1."""
        return np.where(cut > self.largest_cut, np.inf, log_count + self.log_normaliser)[()]


def log_count(cut: ArrayLike, *, n: ArrayLike, k: ArrayLike, min_k_cut: ArrayLike) -> Any:
    """ln B(cut), where at most B labelings have a cut of that size or less (Lemma 2).

    Parameters
    ----------
    cut, n, k, min_k_cut
        As for `implicit_bound`.

    Returns
    -------
    float or ndarray
        The natural logarithm of the count.

    Examples
    --------
    >>> print(f"{log_count(1, n=10_000, k=2, min_k_cut=10):.6f}")
    2.464139
    """
    size = arguments.population(n)
    return _core.log_count(arguments.amount("cut", cut), size, *_classes(size, k, min_k_cut))


def c_hat(
    *,
    n: ArrayLike,
    n_labeled: ArrayLike,
    k: ArrayLike,
    min_k_cut: ArrayLike,
    n_edges: ArrayLike | None = None,
    total_weight: ArrayLike | None = None,
    delta: ArrayLike,
) -> Any:
    """The cut size past which Theorem 1 gives 1 (Definition 5).

    Parameters
    ----------
    n, n_labeled, k, min_k_cut, delta
        As for `implicit_bound`.
    n_edges, total_weight
        As for `implicit_bound`, but one of the two is needed.

    Returns
    -------
    int or ndarray
        The cut size, which is at most the total weight.

    Examples
    --------
    >>> int(c_hat(n=10_000, n_labeled=500, k=2, min_k_cut=10, n_edges=10**6, delta=0.01))
    2472
    """
    _, size, drawn = arguments.proper_sample(0, n, n_labeled)
    classes = _classes(size, k, min_k_cut)
    _, total = _cut_and_total(0, n_edges, total_weight)
    if total is None:
        raise WrongType("Pass n_edges or total_weight.")
    log_delta = arguments.log_of_delta(delta)
    return CutPrior.for_whole_weights(size, drawn, *classes, total, log_delta).largest_cut


def implicit_bound(
    cut: ArrayLike,
    errors: ArrayLike,
    *,
    n: ArrayLike,
    n_labeled: ArrayLike,
    k: ArrayLike,
    min_k_cut: ArrayLike,
    n_edges: ArrayLike | None = None,
    total_weight: ArrayLike | None = None,
    delta: ArrayLike,
) -> Any:
    """Theorem 1, and Corollary 1 for weighted graphs: the tightest of the three.

    Parameters
    ----------
    cut, errors
        The weight of the edges that the labeling cuts, and its mistakes in the sample.
    n, n_labeled
        The numbers of all vertices and of those in the sample.
    k, min_k_cut
        The number of classes, and a proved lower bound on the lightest cut into k parts.
    n_edges, total_weight
        The number of edges of an unweighted graph, or else the sum of weights that are all whole
        (see `integer_scale`). For any other weights, give neither.
    delta
        The chance that the bound may fail.

    Returns
    -------
    float or ndarray
        The bound on the share of the unlabelled vertices that is wrong.

    Examples
    --------
    >>> graph = dict(n=10_000, n_labeled=500, min_k_cut=10, n_edges=10**6, delta=0.01)
    >>> implicit_bound([0, 100, 3000], 0, k=2, **graph).round(4).tolist()
    [0.0265, 0.2755, 1.0]
    """
    seen, size, drawn = arguments.proper_sample(errors, n, n_labeled)
    classes = _classes(size, k, min_k_cut)
    weight, total = _cut_and_total(cut, n_edges, total_weight)
    log_delta = arguments.log_of_delta(delta)
    if total is None:
        prior = CutPrior.for_any_weights(size, drawn)
    else:
        prior = CutPrior.for_whole_weights(size, drawn, *classes, total, log_delta)
    nats = prior.nats(weight, _core.log_count(weight, size, *classes))
    return exact_rate(seen, size, drawn, log_delta - nats)


def explicit_bound(
    cut: ArrayLike,
    errors: ArrayLike,
    *,
    n: ArrayLike,
    n_labeled: ArrayLike,
    k: ArrayLike,
    min_k_cut: ArrayLike,
    n_edges: ArrayLike | None = None,
    total_weight: ArrayLike | None = None,
    delta: ArrayLike,
    clip: bool = True,
) -> Any:
    """Theorem 2: a closed form that is never below Theorem 1.

    Parameters
    ----------
    cut, errors, n, n_labeled, k, min_k_cut, n_edges, total_weight, delta
        As for `implicit_bound`.
    clip
        Whether to stop at 1.

    Returns
    -------
    float or ndarray
        The bound on the share of the unlabelled vertices that is wrong.

    Examples
    --------
    >>> graph = dict(n=10_000, n_labeled=500, min_k_cut=10, n_edges=10**6, delta=0.01)
    >>> bool(implicit_bound(100, 0, k=2, **graph) < explicit_bound(100, 0, k=2, **graph))
    True
    """
    seen, size, drawn = arguments.proper_sample(errors, n, n_labeled)
    classes, lightest = _classes(size, k, min_k_cut)
    weight, total = _cut_and_total(cut, n_edges, total_weight)
    rho, log_share = weight / lightest, _log_share(size, drawn, total, delta)
    applies = 2 * classes * rho < size
    parts = np.where(applies, np.maximum(2 * rho, 1), 1) * (classes - 1)
    log_labelings = parts * (np.log(classes * size / (parts + 1)) + 1)
    rate = serfling_rate(seen, size, drawn, log_share - log_labelings, clip)
    return np.where(applies, rate, 1.0)[()]


def binary_bound(
    cut: ArrayLike,
    errors: ArrayLike,
    *,
    n: ArrayLike,
    n_labeled: ArrayLike,
    min_k_cut: ArrayLike,
    n_edges: ArrayLike | None = None,
    total_weight: ArrayLike | None = None,
    delta: ArrayLike,
    clip: bool = True,
) -> Any:
    """Corollary 2: a closed form for two classes on a connected graph.

    Parameters
    ----------
    cut, errors, n, n_labeled, min_k_cut, n_edges, total_weight, delta
        As for `implicit_bound`.
    clip
        Whether to stop at 1.

    Returns
    -------
    float or ndarray
        The bound on the share of the unlabelled vertices that is wrong.

    Examples
    --------
    >>> graph = dict(n=10_000, n_labeled=500, min_k_cut=10, n_edges=10**6, delta=0.01)
    >>> bool(implicit_bound(100, 0, k=2, **graph) < binary_bound(100, 0, **graph))
    True
    """
    seen, size, drawn = arguments.proper_sample(errors, n, n_labeled)
    _, lightest = _classes(size, 2, min_k_cut)
    weight, total = _cut_and_total(cut, n_edges, total_weight)
    rho, log_share = weight / lightest, _log_share(size, drawn, total, delta)
    return serfling_rate(seen, size, drawn, log_share - np.log(2) - 2 * rho * np.log(size), clip)


def integer_scale(weights: Any) -> Fraction:
    """Corollary 1's Q: the least factor that makes all weights whole.

    A float counts as the binary fraction that it is, so write a tenth as ``Fraction(1, 10)``.

    Parameters
    ----------
    weights
        Numbers from 0, of which at least one is above 0.

    Returns
    -------
    Fraction
        The factor. Multiply `cut`, `min_k_cut` and `total_weight` by it.

    Examples
    --------
    >>> integer_scale([0.5, 0.75, 2]), integer_scale([6, 10])
    (Fraction(4, 1), Fraction(1, 2))
    """
    values = np.ravel(weights if isinstance(weights, np.ndarray) else np.asarray(weights, object))
    with np.errstate(invalid="ignore"):
        are_valid = values.any() and ((values >= 0) & (values < math.inf)).all()
    if not are_valid:
        raise InputError(
            "must be finite and at least 0, and one of them above 0.", argument="weights"
        )
    if values.dtype.kind in "iu":
        return Fraction(1, int(np.gcd.reduce(values)))
    exact = [Fraction(w if isinstance(w, Rational) else float(w)) for w in set(values.tolist())]
    return Fraction(
        math.lcm(*(w.denominator for w in exact)), math.gcd(*(w.numerator for w in exact))
    )


def _classes(n: Any, k: ArrayLike, min_k_cut: ArrayLike) -> tuple[Any, Any]:
    classes, lightest = arguments.count("k", k), arguments.amount("min_k_cut", min_k_cut)
    require((classes >= 2) & (classes <= n), "k", "must lie in 2..{}, not {}.", n, classes)
    require(lightest > 0, "min_k_cut", "must be above 0: the graph needs fewer than k components.")
    return classes, lightest


def _cut_and_total(
    cut: ArrayLike, n_edges: ArrayLike | None, total_weight: ArrayLike | None
) -> tuple[Any, Any]:
    """The cut and the total weight, checked. The total is None for weights in any units."""
    if n_edges is not None and total_weight is not None:
        raise WrongType("Pass n_edges or total_weight, not both.")
    name, given = ("total_weight", total_weight) if n_edges is None else ("n_edges", n_edges)
    weight = arguments.amount("cut", cut)
    if given is None:
        return weight, None
    total = arguments.count(name, given)
    require(total <= 2**62, name, "must be left out if it is above 2^62, as {} is.", total)
    require(weight % 1 == 0, name, "must be left out for a fractional cut, such as {}.", weight)
    require(
        weight <= total, "cut", "({}) must be at most the weight of all edges ({}).", weight, total
    )
    return weight, np.asarray(total, np.int64)


def _log_share(n: Any, drawn: Any, total: Any, delta: ArrayLike) -> Any:
    """ln of the part of delta that each cut size gets in the closed forms."""
    if total is None:
        return arguments.log_of_delta(delta) - CutPrior.for_any_weights(n, drawn).log_normaliser
    return arguments.log_of_delta(delta) - np.log1p(total)
