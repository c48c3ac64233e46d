"""Several facts about an array from one pass, where NumPy would need a pass for each."""

import numpy as np

from libc.math cimport INFINITY, NAN
from libc.stdint cimport INT64_MAX, int8_t, int64_t, uint64_t

from .network cimport FREE, SINK, SOURCE


def survey_integers(const int64_t[:] weight):
    """The least weight, and the exact sum of all, read as unsigned."""
    cdef Py_ssize_t e
    cdef int64_t least = INT64_MAX
    cdef uint64_t high = 0, low = 0
    with nogil:
        for e in range(weight.shape[0]):
            least = min(least, weight[e])
            high += <uint64_t>weight[e] >> 32
            low += <uint64_t>weight[e] & 0xFFFFFFFFU
    return least, (<object>high << 32) + low


def survey_floats(const double[:] weight):
    """The least weight, or NaN if there is one; the largest; and the sum of the finite ones."""
    cdef Py_ssize_t e
    cdef double least = INFINITY, largest = 0, total = 0
    with nogil:
        for e in range(weight.shape[0]):
            least, largest = min(weight[e], least), max(weight[e], largest)
            if weight[e] != INFINITY:
                total += weight[e]
    return least if total == total else NAN, largest, total


def mark_terminals(Py_ssize_t n, const Py_ssize_t[:] sources, const Py_ssize_t[:] sinks):
    """Each vertex's role, and a vertex that is both source and sink, or -1."""
    cdef Py_ssize_t i, on_both = -1
    terminals = np.empty(n, np.int8)
    cdef int8_t[::1] terminal = terminals
    terminal[:] = FREE
    for i in range(sources.shape[0]):
        terminal[sources[i]] = SOURCE
    for i in range(sinks.shape[0]):
        if terminal[sinks[i]] == SOURCE:
            on_both = sinks[i]
        terminal[sinks[i]] = SINK
    return terminals, on_both
