"""Plain passes over a list of edges, or over the rows that it gives."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from ..bits cimport low_bit
from ..interrupt cimport tick
from ..memory cimport touch
from ..typedefs cimport LOOKAHEAD, prefetch, vertex_t, weight_t

ctypedef fused label_t:
    signed char
    int32_t


cdef int count_ends(
    const vertex_t[::1] tail, const vertex_t[::1] head, offset_t* start, Py_ssize_t n
) except -1 nogil:
    """Lay out a row for each vertex, in n + 2 places, with `start[v + 1]` at v's first arc.

    Filling each row through that cursor leaves it at the next row's start.
    """
    cdef Py_ssize_t e, v, lane, m = tail.shape[0], quarter = m // 4
    cdef offset_t* degree = start + 2
    cdef int64_t work = 0
    memset(start, 0, (n + 2) * sizeof(offset_t))
    # Neighbouring edges share their tail, and so would wait for each other.
    for e in range(quarter):
        for lane in range(4):
            degree[tail[e + lane * quarter]] += 1
            degree[head[e + lane * quarter]] += 1
        tick(&work, 4)
    for e in range(4 * quarter, m):
        degree[tail[e]] += 1
        degree[head[e]] += 1
    for v in range(n):
        degree[v] += degree[v - 1]
    return 0


def crossing(const vertex_t[::1] tail, const vertex_t[::1] head, const label_t[::1] label):
    """The edges whose ends have different labels."""
    cdef Py_ssize_t e, block, count = 0, m = tail.shape[0]
    edges = np.empty(m, np.intp)
    cdef Py_ssize_t[::1] edge = edges
    cdef uint64_t marks
    cdef int64_t work = 0
    with nogil:
        for block in range(0, m, 64):
            # Marking 64 edges in a word takes neither a branch nor a store for each.
            marks = 0
            for e in reversed(range(block, min(block + 64, m))):
                marks += marks + (label[tail[e]] != label[head[e]])
            while marks:
                edge[count] = block + low_bit(marks)
                count, marks = count + 1, marks & (marks - 1)
            tick(&work, 64)
    return edges[:count]


def touching(const vertex_t[::1] tail, const vertex_t[::1] head, const uint8_t[::1] is_marked):
    """The edges that have a marked end, which should be few."""
    cdef Py_ssize_t e, count = 0
    edges = np.empty(tail.shape[0], np.intp)
    cdef Py_ssize_t[::1] edge = edges
    cdef int64_t work = 0
    with nogil:
        for e in range(tail.shape[0]):
            if is_marked[tail[e]] | is_marked[head[e]]:
                edge[count], count = e, count + 1
            tick(&work, 1)
    return edges[:count]


def ends_of(const vertex_t[::1] tail, const vertex_t[::1] head, const Py_ssize_t[::1] edge):
    """A row for each of these edges."""
    ends = np.empty((edge.shape[0], 2), np.intp)
    cdef Py_ssize_t[:, ::1] end = ends
    cdef Py_ssize_t i
    with nogil:
        for i in range(edge.shape[0]):
            end[i, 0], end[i, 1] = tail[edge[i]], head[edge[i]]
    return ends


def both_ways(
    const vertex_t[::1] tail,
    const vertex_t[::1] head,
    const weight_t[:] weight,
    Py_ssize_t n,
    bint with_values,
):
    """The symmetric matrix, as CSR arrays."""
    cdef Py_ssize_t e, m = tail.shape[0]
    starts, neighbors = np.empty(n + 2, np.int64), np.empty(2 * m, np.int32)
    weights = np.empty(2 * m * with_values, np.float64 if weight_t is double else np.int64)
    cdef int64_t[::1] start = starts
    cdef int64_t* cursor = &start[1]
    cdef vertex_t[::1] neighbor = neighbors
    cdef weight_t[::1] value = weights
    cdef int64_t there, back, work = 0
    with nogil:
        count_ends(tail, head, &start[0], n)
        if m:
            touch(&neighbor[0], 2 * m * sizeof(vertex_t))
        if m and with_values:
            touch(&value[0], 2 * m * sizeof(weight_t))
        for e in range(m):
            if e + 4 * LOOKAHEAD < m:
                prefetch(cursor + head[e + 4 * LOOKAHEAD])
                prefetch(&neighbor[cursor[head[e + 2 * LOOKAHEAD]]])
                if with_values:
                    prefetch(&value[cursor[head[e + 2 * LOOKAHEAD]]])
            there, back = cursor[tail[e]], cursor[head[e]]
            cursor[tail[e]], cursor[head[e]] = there + 1, back + 1
            neighbor[there], neighbor[back] = head[e], tail[e]
            if with_values:
                value[there], value[back] = weight[e], weight[e]
            tick(&work, 1)
    return starts[:n + 1], neighbors, weights


def add_agreement(
    const vertex_t[::1] tail,
    const vertex_t[::1] head,
    const weight_t[:] weight,
    const int32_t[::1] label,
    double[:, ::1] total,
):
    """Add to each vertex's row the weight to its own label, and that to the others."""
    cdef Py_ssize_t e
    cdef bint differs
    cdef int64_t work = 0
    with nogil:
        for e in range(tail.shape[0]):
            differs = label[tail[e]] != label[head[e]]
            total[tail[e], differs] += weight[e]
            total[head[e], differs] += weight[e]
            tick(&work, 1)


def row_sums(const int64_t[::1] start, const weight_t[:] weight):
    cdef Py_ssize_t v, a, n = start.shape[0] - 1
    totals = np.zeros(n, np.float64 if weight_t is double else np.int64)
    cdef weight_t[::1] total = totals
    cdef int64_t work = 0
    with nogil:
        for v in range(n):
            for a in range(start[v], start[v + 1]):
                total[v] += weight[a]
            tick(&work, 1 + start[v + 1] - start[v])
    return totals


def as_floats(const weight_t[:] weight):
    """Contiguous, and copied only if need be. NumPy's cast would hold up Ctrl-C."""
    if weight_t is double and weight.strides[0] == sizeof(double):
        return weight.base
    floats = np.empty(weight.shape[0])
    cdef double[::1] value = floats
    cdef Py_ssize_t e
    cdef int64_t work = 0
    with nogil:
        for e in range(weight.shape[0]):
            value[e] = weight[e]
            tick(&work, 1)
    return floats
