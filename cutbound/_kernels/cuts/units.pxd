cimport cython
from libc.math cimport fabs
from libc.stdint cimport int64_t

cdef extern from *:
    """
    #define CUTBOUND_MOST_UNITS 1152921504606846976.0
    #define CUTBOUND_ALL_WHOLE 4503599627370496.0
    """
    const double MOST_UNITS "CUTBOUND_MOST_UNITS"  # 2^60
    const double ALL_WHOLE "CUTBOUND_ALL_WHOLE"    # 2^52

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
    cdef double size = fabs(value * scale.first * scale.second)
    # From 2^52 on every double is whole, so adding it rounds. Unlike a cast, this vectorises.
    cdef double rounded = size + ALL_WHOLE - ALL_WHOLE
    return ((size >= ALL_WHOLE) | (rounded == size)) & ((size != 0) | (value == 0))
