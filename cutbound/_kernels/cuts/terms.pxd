from libc.stdint cimport int64_t

from ..typedefs cimport vertex_t
from .units cimport Scale, whole

cdef enum:
    # Where a vertex lies.
    FREE = -1
    SOURCE = 0
    SINK = 1

cdef struct Column:
    const char* start
    Py_ssize_t stride

cdef struct Terms:
    Py_ssize_t n, m
    const vertex_t* tail
    const vertex_t* head
    Column forward, backward
    Column cost[2]   # on each side; 0 throughout if there are no costs
    bint has_costs, is_undirected, is_float
    # For floats: how they are rounded, and the most that a capacity counts as.
    Scale scale
    double ceiling


cdef Terms terms_of(Py_ssize_t n, edges, costs) except *
cdef bint holds(array, int typenum) noexcept
cdef int number_type(array) except -1
cdef Column column_of(array, int typenum, Py_ssize_t count) except *
cdef object new_array(Py_ssize_t count, int typenum)
cdef void* data_of(array, int typenum) except NULL


cdef inline int64_t integer_at(Column column, Py_ssize_t i) noexcept nogil:
    return (<const int64_t*>(column.start + i * column.stride))[0]


cdef inline double float_at(Column column, Py_ssize_t i) noexcept nogil:
    return (<const double*>(column.start + i * column.stride))[0]


cdef inline int64_t capacity_at(const Terms* terms, Column column, Py_ssize_t e) noexcept nogil:
    """In whole units."""
    if terms.is_float:
        return whole(terms.scale, min(float_at(column, e), terms.ceiling))
    return integer_at(column, e)


cdef inline int64_t larger_capacity(const Terms* terms, Py_ssize_t e) noexcept nogil:
    if terms.is_undirected:
        return capacity_at(terms, terms.forward, e)
    return max(capacity_at(terms, terms.forward, e), capacity_at(terms, terms.backward, e))


cdef inline int64_t excess_at(const Terms* terms, Py_ssize_t v) noexcept nogil:
    """What a vertex's own costs save on the source side, in whole units."""
    if terms.is_float:
        return whole(terms.scale, float_at(terms.cost[SINK], v) - float_at(terms.cost[SOURCE], v))
    return integer_at(terms.cost[SINK], v) - integer_at(terms.cost[SOURCE], v)
