"""Passes over a problem with costs at the vertices."""

import numpy as np

from libc.stdint cimport int8_t, int32_t, int64_t

from ..interrupt cimport tick
from ..typedefs cimport vertex_t, weight_t

ctypedef fused label_t:
    int8_t
    int32_t


def strengths_of(
    Py_ssize_t n, const vertex_t[::1] tail, const vertex_t[::1] head, const weight_t[:] weight
):
    strengths = np.zeros(n, np.float64 if weight_t is double else np.int64)
    cdef weight_t[::1] strength = strengths
    cdef Py_ssize_t e
    cdef int64_t work = 0
    with nogil:
        for e in range(tail.shape[0]):
            strength[tail[e]] += weight[e]
            strength[head[e]] += weight[e]
            tick(&work, 1)
    return strengths


def chosen_costs(const weight_t[:, ::1] cost, const label_t[::1] label):
    """What each vertex pays for its label."""
    chosen = np.empty(label.shape[0], np.float64 if weight_t is double else np.int64)
    cdef weight_t[::1] paid = chosen
    cdef Py_ssize_t v
    with nogil:
        for v in range(label.shape[0]):
            paid[v] = cost[v, label[v]]
    return chosen
