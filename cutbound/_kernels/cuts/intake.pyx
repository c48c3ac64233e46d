"""Check and copy a caller's arrays, each in one pass and with little cost for the call itself."""

cimport numpy as cnp
from libc.math cimport INFINITY, NAN, fabs
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from ..typedefs cimport ARC_BITS, vertex_t
from ..vectors cimport cloned
from .terms cimport Column, column_of, data_of, float_at, holds, integer_at, new_array, number_type

cnp.import_array()

ctypedef fused index_t:
    int32_t
    int64_t


cdef inline bint is_column(values) noexcept:
    return cnp.PyArray_CheckExact(values) and cnp.PyArray_NDIM(<cnp.ndarray>values) == 1


cpdef tuple survey(values):
    """Of an array of int64 or float64: the least of 0 and its values, or NaN if one is; whether any
    is inf; and the sum of the finite ones without their signs, which is exact for integers.
    """
    cdef int typenum = number_type(values)
    cdef Py_ssize_t i, count = cnp.PyArray_SIZE(<cnp.ndarray>values)
    cdef Column column
    if cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>values):
        column = Column(<const char*>data_of(values, typenum), 8)
    else:
        values = values.reshape(-1)
        column = column_of(values, typenum, count)
    cdef int64_t signs, least_integer = 0
    cdef uint64_t[2] halves
    cdef double number, least = 0, most = 0, total = 0
    if typenum == cnp.NPY_FLOAT64:
        for i in range(count):
            number = float_at(column, i)
            least, most = min(least, number), max(most, number)
            total += 0 if number == INFINITY else fabs(number)
        return least if total == total else NAN, most == INFINITY, total
    add_magnitudes(column, count, halves, &signs)
    if signs < 0:
        for i in range(count):
            least_integer = min(least_integer, integer_at(column, i))
    return least_integer, False, (<object>halves[1] << 32) + halves[0] if halves[1] else halves[0]


cdef cloned add_magnitudes(
    Column column, Py_ssize_t count, uint64_t* halves, int64_t* signs
) noexcept nogil:
    """Sum the low and the high halves of the magnitudes apart, and collect the sign bits."""
    cdef const int64_t* value = <const int64_t*>column.start
    cdef Py_ssize_t i, step = column.stride // 8
    cdef uint64_t size, low = 0, high = 0
    cdef int64_t seen = 0
    for i in range(count):
        size = -<uint64_t>value[i * step] if value[i * step] < 0 else <uint64_t>value[i * step]
        low, high, seen = low + (size & 0xFFFFFFFFU), high + (size >> 32), seen | value[i * step]
    halves[0], halves[1], signs[0] = low, high, seen
    return 0


def is_plain(values):
    """Whether this is a contiguous array of int64 or float64."""
    if not (cnp.PyArray_CheckExact(values) and cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>values)):
        return False
    return holds(values, number_type(values))


def own_capacities(values, Py_ssize_t count):
    """A copy as int64 or float64, and the sum of the finite values.

    None unless `values` is a plain array of `count` numbers from 0, in int32, int64 or float64.
    """
    if not (is_column(values) and len(values) == count):
        return None
    cdef int typenum = number_type(values)
    cdef bint is_narrow = holds(values, cnp.NPY_INT32)
    if not (is_narrow or holds(values, typenum)):
        return None
    cdef Column column = column_of(values, cnp.NPY_INT32 if is_narrow else typenum, count)
    own = new_array(count, typenum)
    cdef int64_t* copy = <int64_t*>data_of(own, typenum)
    cdef Py_ssize_t i
    if is_narrow:
        for i in range(count):
            copy[i] = (<const int32_t*>(column.start + i * column.stride))[0]
    elif column.stride == sizeof(int64_t):
        memcpy(copy, column.start, count * sizeof(int64_t))
    else:
        for i in range(count):
            copy[i] = integer_at(column, i)
    least, _, total = survey(own)
    return (own, total) if least >= 0 else None


def own_positions(values, Py_ssize_t n):
    """A read-only copy as int32.

    None unless `values` is a plain array of numbers in 0..n-1, in int32 or int64, and has no more
    of them than a network may have edges.
    """
    cdef bint is_narrow = holds(values, cnp.NPY_INT32)
    if not (is_column(values) and (is_narrow or holds(values, cnp.NPY_INT64))):
        return None
    cdef Py_ssize_t count = len(values)
    if 2 * count >= 1 << ARC_BITS:
        return None
    cdef Column column = column_of(values, cnp.NPY_INT32 if is_narrow else cnp.NPY_INT64, count)
    cdef cnp.ndarray own = new_array(count, cnp.NPY_INT32)
    cdef vertex_t* vertex = <vertex_t*>cnp.PyArray_DATA(own)
    cdef bint are_inside
    if is_narrow:
        are_inside = copy_positions(<const int32_t*>column.start, column.stride, count, n, vertex)
    else:
        are_inside = copy_positions(<const int64_t*>column.start, column.stride, count, n, vertex)
    cnp.PyArray_CLEARFLAGS(own, cnp.NPY_ARRAY_WRITEABLE)
    return own if are_inside else None


cdef bint copy_positions(
    const index_t* position, Py_ssize_t stride, Py_ssize_t count, Py_ssize_t n, vertex_t* vertex
) noexcept:
    """Returns whether all are in 0..n-1, where n fits an int32."""
    cdef Py_ssize_t i, step = stride // <Py_ssize_t>sizeof(index_t)
    cdef index_t value, signs = 0, last = <index_t>(n - 1)
    for i in range(count):
        value = position[i * step]
        vertex[i] = <vertex_t>value
        # Unsigned, as the difference may wrap around where the value is negative.
        signs |= value | <index_t>(<uint64_t>last - <uint64_t>value)
    return signs >= 0


def put_rows(costs, positions, rows):
    """``costs[positions] = rows``, for one row of two numbers or one for each int32 position."""
    cdef int typenum = number_type(costs)
    cdef int64_t* cost = <int64_t*>data_of(costs, typenum)
    cdef const int64_t* row = <const int64_t*>data_of(rows, typenum)
    cdef const vertex_t* position = <const vertex_t*>data_of(positions, cnp.NPY_INT32)
    cdef Py_ssize_t i, step = 2 * (cnp.PyArray_NDIM(<cnp.ndarray>rows) == 2)
    for i in range(len(positions)):
        memcpy(cost + 2 * <Py_ssize_t>position[i], row + i * step, 2 * sizeof(int64_t))
