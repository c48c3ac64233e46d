cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from ..typedefs cimport vertex_t
from .units cimport Scale

cdef struct Rounding:
    Scale scale
    double cap  # the most that any term counts as, before it is scaled

cdef struct Range:
    double low, high


@cython.final
cdef class LabelFlows:
    cdef const vertex_t[::1] tail, head
    cdef const double[:] weight
    cdef const double[:, :] pair_cost
    cdef Rounding rounding
    cdef int32_t[::1] label
    # The flows are those of `width` labels in a row. Each is a column of the next two tables.
    cdef Py_ssize_t first_label, width
    cdef double* flow              # a row for each edge
    cdef double* excess            # a row for each vertex
    cdef uint64_t[:, ::1] pending  # for each 64 columns and each vertex: where it may have excess
    cdef list memory

    cdef inline double cost(self, Py_ssize_t e, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
        return in_units(self.rounding, self.weight[e] * self.pair_cost[a, b])

    cdef inline Range range_of(self, Py_ssize_t e, Py_ssize_t new) noexcept nogil:
        cdef Py_ssize_t a = self.label[self.tail[e]], b = self.label[self.head[e]]
        cdef double high = self.cost(e, new, b)
        if a == b:
            return Range(-high, high)
        return Range(self.cost(e, a, b) - self.cost(e, new, a), high)

    cdef void refit(
        self, Py_ssize_t e, Py_ssize_t new, bint tail_moves, bint head_moves
    ) noexcept nogil


cdef inline double nearest_whole(double value) noexcept nogil:
    """Near 1.5 * 2^52 no double has a fraction. Unlike a cast or `rint`, this vectorises."""
    return (value + 6755399441055744.0) - 6755399441055744.0


cdef inline double in_units(Rounding rounding, double term) noexcept nogil:
    return nearest_whole(min(term, rounding.cap) * rounding.scale.first * rounding.scale.second)
