"""Bounds for one labeling that was fixed before the sample was drawn."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from . import arguments


def log_binomial(x: ArrayLike, y: ArrayLike) -> Any:
    """ln C(x, y) for real ``0 <= y <= x``, with no loss of digits when x is large.

    Parameters
    ----------
    x, y
        The size of the whole, and of the part.

    Returns
    -------
    float or ndarray
        The natural logarithm of the binomial coefficient.

    Examples
    --------
    >>> print(f"{log_binomial(5, 2):.6f}")
    2.302585
    """
    whole, part = arguments.amount("x", x), arguments.amount("y", y)
    arguments.require(part <= whole, "y", "({}) must be at most x ({}).", part, whole)
    return _core.log_binomial(whole, part)


def hypergeom_logcdf(
    errors: ArrayLike, *, n: ArrayLike, n_labeled: ArrayLike, total_errors: ArrayLike
) -> Any:
    """ln of the chance that the sample shows at most `errors` of the `total_errors` mistakes.

    Parameters
    ----------
    errors, total_errors
        The mistakes in the sample, and those among all vertices.
    n, n_labeled
        The numbers of all vertices and of those in the sample.

    Returns
    -------
    float or ndarray
        The natural logarithm of the chance.

    Examples
    --------
    >>> print(f"{hypergeom_logcdf(5, n=10**6, n_labeled=4000, total_errors=300_000):.6f}")
    -1397.663359
    """
    _, size, drawn = arguments.sample(0, n, n_labeled)
    total = arguments.count("total_errors", total_errors)
    arguments.require(total <= size, "total_errors", "({}) must be at most n ({}).", total, size)
    return _core.hypergeom_logcdf(arguments.count("errors", errors), size, drawn, total)


def max_total_errors(
    errors: ArrayLike,
    *,
    n: ArrayLike,
    n_labeled: ArrayLike,
    log_delta: ArrayLike | None = None,
    delta: ArrayLike | None = None,
) -> Any:
    """The most mistakes overall that would show at most `errors` with a chance of at least delta.

    Where rounding could decide between two answers, this is the larger.

    Parameters
    ----------
    errors
        The mistakes in the sample.
    n, n_labeled
        The numbers of all vertices and of those in the sample.
    delta, log_delta
        The chance that the bound may fail, or its logarithm. Give one of the two.

    Returns
    -------
    int or ndarray
        The count, which includes the sample's own mistakes.

    Examples
    --------
    >>> int(max_total_errors(0, n=1000, n_labeled=50, delta=0.05))
    56
    """
    sample = arguments.sample(errors, n, n_labeled)
    return _core.max_total_errors(*sample, arguments.log_of_delta(delta, log_delta))


def r_max(
    errors: ArrayLike,
    *,
    n: ArrayLike,
    n_labeled: ArrayLike,
    delta: ArrayLike | None = None,
    log_delta: ArrayLike | None = None,
) -> Any:
    """The exact bound on the unlabelled vertices' error rate, wrong with a chance below delta.

    With ``log_delta = ln q(h) + ln delta`` this is Lemma 1, which holds for all labelings h at
    once if the prior q sums to at most 1 and was fixed before the sample was drawn.

    Parameters
    ----------
    errors
        The mistakes in the sample.
    n, n_labeled
        The numbers of all vertices and of those in the sample.
    delta, log_delta
        The chance that the bound may fail, or its logarithm. Give one of the two.

    Returns
    -------
    float or ndarray
        The bound on the share of the unlabelled vertices that is wrong.

    Examples
    --------
    >>> r_max([0, 5], n=1000, n_labeled=50, delta=0.05).round(4).tolist()
    [0.0589, 0.2011]
    """
    sample = arguments.proper_sample(errors, n, n_labeled)
    return exact_rate(*sample, arguments.log_of_delta(delta, log_delta))


def serfling_bound(
    errors: ArrayLike,
    *,
    n: ArrayLike,
    n_labeled: ArrayLike,
    delta: ArrayLike | None = None,
    log_delta: ArrayLike | None = None,
    clip: bool = True,
) -> Any:
    """Lemma 3: a closed form that is never below `r_max`.

    Parameters
    ----------
    errors
        The mistakes in the sample.
    n, n_labeled
        The numbers of all vertices and of those in the sample.
    delta, log_delta
        The chance that the bound may fail, or its logarithm. Give one of the two.
    clip
        Whether to stop at 1.

    Returns
    -------
    float or ndarray
        The bound on the share of the unlabelled vertices that is wrong.

    Examples
    --------
    >>> print(f"{serfling_bound(5, n=1000, n_labeled=50, delta=0.05):.4f}")
    0.2777
    """
    sample = arguments.proper_sample(errors, n, n_labeled)
    return serfling_rate(*sample, arguments.log_of_delta(delta, log_delta), clip)


# The rest serves the package, and takes its arguments as checked.


def most_hidden_errors(errors: Any, n_checked: Any, n_hidden: Any, log_delta: Any) -> Any:
    """Lemma 1, as a count: the most errors among the hidden vertices that the check allows."""
    return _core.max_total_errors(errors, n_checked + n_hidden, n_checked, log_delta) - errors


def most_hidden_errors_ever(errors: Any, n_checked: Any, n_hidden: Any, log_delta: Any) -> Any:
    """The most errors among the hidden vertices, valid at every length of the check at once."""
    draws = np.maximum(n_checked, 1)
    risk = log_delta - np.log1p(draws) * (1 + 1e-12)
    most = _core.max_likely_errors(errors, draws + n_hidden, draws, risk) - errors
    return np.where(n_checked, most, n_hidden)


def log_smaller_tail(seen: Any, n: Any, n_drawn: Any, total: Any) -> Any:
    """ln of the chance that a sample shows as few of the `total`, or as many if that is rarer."""
    return np.minimum(
        _core.hypergeom_logcdf(seen, n, n_drawn, total),
        _core.hypergeom_logcdf(n_drawn - seen, n, n_drawn, n - total),
    )


def exact_rate(errors: Any, n: Any, n_labeled: Any, log_delta: Any) -> Any:
    return most_hidden_errors(errors, n_labeled, n - n_labeled, log_delta) / (n - n_labeled)


def serfling_rate(errors: Any, n: Any, n_labeled: Any, log_delta: Any, clip: bool) -> Any:
    arguments.require(n_labeled > 0, "n_labeled", "must be at least 1 for this bound.")
    rest = n - n_labeled
    rate = errors / n_labeled + np.sqrt(n / rest * (rest + 1) / rest * -log_delta / (2 * n_labeled))
    return np.minimum(rate, 1.0) if clip else rate
