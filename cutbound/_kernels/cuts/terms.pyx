"""The terms of a cut problem, read in place from the caller's arrays, and what a cut pays of them.

The edges are a tuple of tails, heads, and the capacities forward and backward. They may repeat,
come in any order and hold loops. The costs are None, a row of two for each vertex, or a single
excess for each, which is its cost on the sink side. All numbers are int64, or all are float64.

These functions use NumPy's C interface, as memoryviews would take longer than a tiny cut does.
"""

import numpy as np

cimport numpy as cnp
from libc.math cimport INFINITY
from libc.stdint cimport int8_t, int64_t, uint64_t
from libc.string cimport memcpy

from ..bits cimport low_bit
from ..interrupt cimport tick
from ..memory cimport allocate
from ..typedefs cimport vertex_t

cnp.import_array()

cdef int64_t ZERO = 0  # as a float too


cdef object new_array(Py_ssize_t count, int typenum):
    cdef cnp.npy_intp length = count
    return cnp.PyArray_EMPTY(1, &length, typenum, 0)


cdef bint holds(array, int typenum) noexcept:
    """Whether a kernel can read this object, as an array of that type."""
    if not (cnp.PyArray_Check(array) and cnp.PyArray_ISBEHAVED_RO(<cnp.ndarray>array)):
        return False
    cdef int own = cnp.PyArray_TYPE(<cnp.ndarray>array)
    return own == typenum or cnp.PyArray_EquivTypenums(own, typenum)


cdef inline cnp.ndarray of_type(array, int typenum):
    cdef cnp.ndarray typed = <cnp.ndarray?>array
    if not holds(typed, typenum):
        raise TypeError(f"A kernel cannot read this array of {array.dtype}.")
    return typed


cdef void* data_of(array, int typenum) except NULL:
    if not cnp.PyArray_IS_C_CONTIGUOUS(of_type(array, typenum)):
        raise TypeError("A kernel needs this array to be contiguous.")
    return cnp.PyArray_DATA(<cnp.ndarray>array)


cdef Column column_of(array, int typenum, Py_ssize_t count) except *:
    """The array itself, or the first column of a table."""
    cdef cnp.ndarray typed = of_type(array, typenum)
    if typed.ndim == 0 or typed.shape[0] != count:
        raise TypeError(f"A kernel needs {count} entries, but the shape is {array.shape}.")
    return Column(cnp.PyArray_BYTES(typed), typed.strides[0])


cdef int number_type(array) except -1:
    is_float = cnp.PyArray_TYPE(<cnp.ndarray?>array) == cnp.NPY_FLOAT64
    return cnp.NPY_FLOAT64 if is_float else cnp.NPY_INT64


cdef Terms terms_of(Py_ssize_t n, edges, costs) except *:
    tails, heads, forward, backward = edges
    cdef int typenum = number_type(forward)
    cdef Terms terms
    terms.n, terms.m = n, len(tails)
    terms.tail = <const vertex_t*>data_of(tails, cnp.NPY_INT32)
    terms.head = <const vertex_t*>data_of(heads, cnp.NPY_INT32)
    terms.forward = column_of(forward, typenum, terms.m)
    terms.backward = column_of(backward, typenum, terms.m)
    terms.is_float, terms.is_undirected = typenum == cnp.NPY_FLOAT64, forward is backward
    terms.scale, terms.ceiling, terms.has_costs = Scale(1, 1), INFINITY, costs is not None
    terms.cost[SOURCE] = terms.cost[SINK] = Column(<const char*>&ZERO, 0)
    if terms.has_costs:
        terms.cost[SINK] = column_of(costs, typenum, n)
        if (<cnp.ndarray>costs).ndim == 2:
            terms.cost[SOURCE] = terms.cost[SINK]
            terms.cost[SINK].start += (<cnp.ndarray>costs).strides[1]
    return terms


def strengths_of(
    Py_ssize_t n, const vertex_t[::1] tail, const vertex_t[::1] head, const int64_t[:] weight
):
    """The total weight of each vertex's undirected edges."""
    strengths = np.zeros(n, np.int64)
    cdef int64_t[::1] strength = strengths
    cdef Py_ssize_t e
    cdef int64_t work = 0
    with nogil:
        for e in range(tail.shape[0]):
            strength[tail[e]] += weight[e]
            strength[head[e]] += weight[e]
            tick(&work, 1)
    return strengths


def longest_span(const vertex_t[::1] tail, const vertex_t[::1] head):
    """The most that the two ends of an edge differ by, or 0 unless the tails are sorted."""
    cdef Py_ssize_t e
    cdef vertex_t longest = 0, fall = 0
    with nogil:
        for e in range(tail.shape[0]):
            longest = max(longest, head[e] - tail[e], tail[e] - head[e])
        for e in range(1, tail.shape[0]):
            fall = max(fall, tail[e - 1] - tail[e])
    return 0 if fall else longest


def cut_terms(edges, sides, costs=None):
    """The edges with a capacity from the source side to the sink side, and what the cut pays.

    That is the total for integers. For floats it is an array of the terms, still to be added up.
    """
    cdef Terms terms = terms_of(len(sides), edges, costs)
    cdef const int8_t* side = <const int8_t*>data_of(sides, cnp.NPY_INT8)
    cdef Py_ssize_t i, count, n_costs = terms.n * terms.has_costs
    cdef list memory = []
    cdef Py_ssize_t* edge = <Py_ssize_t*>allocate(memory, terms.m * sizeof(Py_ssize_t))
    cdef int64_t total = 0
    # By the side of a cut edge's tail, the capacities that leave the source side.
    cdef Column[2] leaving
    leaving[SOURCE], leaving[SINK] = terms.forward, terms.backward
    with nogil:
        count = list_cut_edges(terms, leaving, side, edge)
    across = new_array(count, cnp.NPY_INTP)
    memcpy(data_of(across, cnp.NPY_INTP), edge, count * sizeof(Py_ssize_t))
    if not terms.is_float:
        for i in range(count):
            total += integer_at(leaving[side[terms.tail[edge[i]]]], edge[i])
        for i in range(n_costs):
            total += integer_at(terms.cost[side[i]], i)
        return across, total
    paid = new_array(count + n_costs, cnp.NPY_FLOAT64)
    cdef double* term = <double*>data_of(paid, cnp.NPY_FLOAT64)
    for i in range(count):
        term[i] = float_at(leaving[side[terms.tail[edge[i]]]], edge[i])
    for i in range(n_costs):
        term[count + i] = float_at(terms.cost[side[i]], i)
    return across, paid


cdef Py_ssize_t list_cut_edges(
    Terms terms, const Column* leaving, const int8_t* side, Py_ssize_t* edge
) except -1 nogil:
    cdef Py_ssize_t e, block, count = 0
    cdef uint64_t marks
    cdef int64_t work = 0
    for block in range(0, terms.m, 64):
        marks = 0
        for e in reversed(range(block, min(block + 64, terms.m))):
            marks += marks + (side[terms.tail[e]] ^ side[terms.head[e]])
        while marks:
            edge[count] = e = block + low_bit(marks)
            # Without its sign bit, a float is 0 just when an integer with its bits is.
            count += <uint64_t>integer_at(leaving[side[terms.tail[e]]], e) << 1 != 0
            marks &= marks - 1
        tick(&work, 64)
    return count
