cimport cython
from libc.stdint cimport int64_t

cdef extern from *:
    """
    #define CUTBOUND_MOST_UNITS 1152921504606846976.0
    """
    const double MOST_UNITS "CUTBOUND_MOST_UNITS"  # 2^60

cdef struct Scale:
    # In two factors, because the inverse of the unit may be no double.
    double first, second


@cython.final
cdef class Units:
    cdef readonly int exponent
    cdef Scale scale


cdef inline double scaled(Scale scale, double value) noexcept nogil:
    return min(max(value * scale.first * scale.second, -MOST_UNITS), MOST_UNITS)


cdef inline int64_t whole(Scale scale, double value) noexcept nogil:
    return <int64_t>scaled(scale, value)


cdef inline bint is_whole(Scale scale, double value) noexcept nogil:
    """Whether rounding drops nothing, apart from what lies beyond the most units."""
    cdef int64_t count = whole(scale, value)
    return (count == scaled(scale, value)) & ((count != 0) | (value == 0))
