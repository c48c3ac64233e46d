"""Hanneke's (2006) bounds as functions of numbers. All broadcast like ufuncs, and raise on NaN.

Of `n` vertices, a uniformly random `n_labeled` show their class, and a labeling gets `errors`
of those wrong. Each bound is on the share of the other vertices that it gets wrong.
"""

from .cut_bounds import (
    binary_bound,
    c_hat,
    explicit_bound,
    implicit_bound,
    integer_scale,
    log_count,
)
from .tails import hypergeom_logcdf, log_binomial, max_total_errors, r_max, serfling_bound

__all__ = [
    "binary_bound",
    "c_hat",
    "explicit_bound",
    "hypergeom_logcdf",
    "implicit_bound",
    "integer_scale",
    "log_binomial",
    "log_count",
    "max_total_errors",
    "r_max",
    "serfling_bound",
]
