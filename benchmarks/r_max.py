"""`bounds.r_max` beside bisection on SciPy's hypergeometric tail. Times are microseconds a value."""

import math
from functools import partial

import numpy as np
from harness import print_header, print_row, print_summary, race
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


def main() -> None:
    for kind, call, size in (
        ("Arrays", lambda f, errors: f(errors), 200),
        ("Scalars", one_by_one, 20),
    ):
        print_header(f"{kind}: n, labelled", "cutbound", "SciPy", "Ratio")
        ratios = {}
        for n, n_labeled in (10**3, 100), (10**4, 500), (10**5, 10**4), (10**6, 10**5):
            errors = np.random.default_rng(0).integers(0, n_labeled // 3, size)
            times, rates = race(
                {
                    name: partial(call, partial(bound, n=n, n_labeled=n_labeled), errors)
                    for name, bound in (("cutbound", ours), ("SciPy", bisection))
                }
            )
            assert np.array_equal(rates["cutbound"], rates["SciPy"])
            name = f"{n:,}, {n_labeled:,}"
            ratios[name] = times["SciPy"] / times["cutbound"]
            each = (f"{seconds / size * 1e6:,.1f}" for seconds in times.values())
            print_row(name, *each, f"{ratios[name]:,.0f}")
        print_summary(ratios)


if __name__ == "__main__":
    main()
