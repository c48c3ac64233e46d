"""`bounds.r_max` beside bisection on SciPy's hypergeometric tail."""

import math
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Result, race
from scipy.stats import hypergeom

from cutbound import bounds

DELTA = 0.05


def ours(errors: np.ndarray | int, n: int, n_labeled: int) -> np.ndarray:
    return bounds.r_max(errors, n=n, n_labeled=n_labeled, delta=DELTA)


def bisection(errors: np.ndarray | int, n: int, n_labeled: int) -> np.ndarray:
    low, high = errors, errors + n - n_labeled + 1
    while np.any(high - low > 1):
        middle = (low + high) // 2
        is_plausible = hypergeom.logcdf(errors, n, middle, n_labeled) >= math.log(DELTA)
        low, high = np.where(is_plausible, middle, low), np.where(is_plausible, high, middle)
    return (low - errors) / (n - n_labeled)


def one_by_one(bound: partial, errors: np.ndarray) -> list[np.ndarray]:
    return [bound(count) for count in errors.tolist()]


def results(options: Namespace, as_scalars: bool = False) -> Iterator[Result]:
    for n, n_labeled in (10**3, 100), (10**4, 500), (10**5, 10**4), (10**6, 10**5):
        errors = np.random.default_rng(options.seed).integers(
            n_labeled // 3, size=10 if as_scalars else 100
        )
        contenders = {}
        for name, function in ("cutbound", ours), ("SciPy", bisection):
            bound = partial(function, n=n, n_labeled=n_labeled)
            contenders[name] = (
                partial(one_by_one, bound, errors) if as_scalars else partial(bound, errors)
            )
        times, rates = race(contenders)
        assert np.array_equal(rates["cutbound"], rates["SciPy"])
        yield Result(f"{n_labeled:,} of {n:,}", len(errors), times)
