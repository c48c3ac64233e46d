"""Facts about an array from one pass, for which NumPy would need several, or a dear call."""

import numpy as np

from libc.math cimport INFINITY, NAN
from libc.stdint cimport INT64_MAX, int8_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..interrupt cimport tick
from ..cuts.terms cimport FREE, SINK, SOURCE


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


def first_outside(const Py_ssize_t[:] position, size_t n):
    """The first entry that is not in 0..n-1, or -1."""
    cdef Py_ssize_t i
    for i in range(position.shape[0]):
        if <size_t>position[i] >= n:
            return i
    return -1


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


def sum_floats(const double[:] weight):
    """The exact sum, as a whole number and a power of two.

    The two halves of each mantissa add up, without rounding, in the bins of its exponent.
    """
    cdef int64_t[2048] high, low
    cdef int64_t sign, term
    cdef uint64_t bits, field, mantissa, least = 2047, largest = 1
    cdef Py_ssize_t e
    cdef int64_t work = 0
    with nogil:
        memset(high, 0, sizeof(high))
        memset(low, 0, sizeof(low))
        for e in range(weight.shape[0]):
            memcpy(&bits, &weight[e], sizeof(double))
            field = bits >> 52 & 2047
            mantissa = bits << 12 >> 12 | <uint64_t>(field > 0) << 52
            field = max(field, <uint64_t>1)
            sign = <int64_t>bits >> 63
            term = (<int64_t>mantissa ^ sign) - sign
            high[field] += term >> 32
            low[field] += <uint32_t>term
            least, largest = min(least, field), max(largest, field)
            tick(&work, 2)
    if largest == 2047:
        raise OverflowError("A weight is infinite.")
    total, least = <object>0, min(least, largest)
    for field in range(least, largest + 1):
        if high[field] | low[field]:
            total += ((<object>high[field] << 32) + low[field]) << (field - least)
    return total, <int>least - 1075
