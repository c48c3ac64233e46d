"""Passes over a table of costs, which NumPy would take far longer for, as its rows are short."""

import numpy as np

from libc.stdint cimport int32_t, int64_t

from ..interrupt cimport tick
from ..typedefs cimport weight_t


def least_costs(const weight_t[:, ::1] cost):
    """The least of each row."""
    minima = np.empty(cost.shape[0], np.float64 if weight_t is double else np.int64)
    cdef weight_t[::1] minimum = minima
    cdef weight_t least
    cdef Py_ssize_t v, j
    cdef int64_t work = 0
    with nogil:
        for v in range(cost.shape[0]):
            least = cost[v, 0]
            for j in range(1, cost.shape[1]):
                least = min(least, cost[v, j])
            minimum[v] = least
            tick(&work, cost.shape[1])
    return minima


def chosen_costs(const weight_t[:, ::1] cost, const int32_t[::1] label):
    """What each vertex pays for its label."""
    chosen = np.empty(label.shape[0], np.float64 if weight_t is double else np.int64)
    cdef weight_t[::1] paid = chosen
    cdef Py_ssize_t v
    with nogil:
        for v in range(label.shape[0]):
            paid[v] = cost[v, label[v]]
    return chosen
