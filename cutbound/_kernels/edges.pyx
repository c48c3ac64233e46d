"""Edge lists in canonical form: each pair once, as tail < head, sorted by tail and then head.

Sorting is two stable counting sorts, so it is linear whatever the degrees.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from .interrupt cimport tick
from .typedefs cimport LOOKAHEAD, prefetch, vertex_t, weight_t

ctypedef fused position_t:
    int32_t
    int64_t

# Unsigned, because an edge of 2^62 and its mirror may be added before they are refused.
ctypedef fused summand_t:
    uint64_t
    double

cdef struct Entry:
    vertex_t end    # the end that the entry's bucket does not name
    int32_t origin  # the edge's place in the input


def order_ends(const position_t[:] sources, const position_t[:] targets, int64_t n):
    """Each edge's lower and higher end; whether all lie in 0..n-1; whether they are canonical."""
    cdef Py_ssize_t e, m = sources.shape[0]
    tails, heads = np.empty(m, np.int32), np.empty(m, np.int32)
    cdef vertex_t[::1] tail = tails, head = heads
    cdef uint64_t u, v, low, high, key, previous = 0, largest = 0
    cdef bint canonical = True
    with nogil:
        for e in range(m):
            u, v = <uint64_t><int64_t>sources[e], <uint64_t><int64_t>targets[e]
            low, high = min(u, v), max(u, v)
            largest = max(largest, high)
            key = low << 32 | high
            canonical &= (key > previous) & (low != high)
            previous = key
            tail[e], head[e] = <vertex_t>low, <vertex_t>high
    return tails, heads, m == 0 or largest < <uint64_t>n, canonical


def sort_pairs(vertex_t[::1] tail, vertex_t[::1] head, Py_ssize_t n):
    """Sort in place, dropping loops. Returns each kept edge's origin, and whether any repeats."""
    cdef Py_ssize_t e, i, v, kept, m = tail.shape[0]
    cdef int32_t[::1] next_by_head = np.zeros(n + 1, np.int32)
    cdef int32_t[::1] next_by_tail = np.zeros(n + 1, np.int32)
    cdef int64_t[:, ::1] storage = np.empty((2, m + 1), np.int64)
    cdef Entry* by_head = <Entry*>&storage[0, 0]
    cdef Entry* by_tail = <Entry*>&storage[1, 0]
    origins = np.empty(m, np.int32)
    cdef int32_t[::1] origin = origins
    cdef vertex_t u, previous
    cdef bint repeats = False
    cdef int64_t work = 0
    with nogil:
        for e in range(m):
            next_by_head[head[e] + 1] += 1
            next_by_tail[tail[e] + 1] += 1
        for v in range(n):
            next_by_head[v + 1] += next_by_head[v]
            next_by_tail[v + 1] += next_by_tail[v]

        for e in range(m):
            if e + LOOKAHEAD < m:
                prefetch(by_head + next_by_head[head[e + LOOKAHEAD]])
            v = head[e]
            by_head[next_by_head[v]] = Entry(tail[e], <int32_t>e)
            next_by_head[v] += 1
            tick(&work, 1)
        spread(next_by_head, head)

        for i in range(m):
            if i + LOOKAHEAD < m:
                prefetch(by_tail + next_by_tail[by_head[i + LOOKAHEAD].end])
            u = by_head[i].end
            by_tail[next_by_tail[u]] = Entry(head[i], by_head[i].origin)
            next_by_tail[u] += 1
            tick(&work, 1)
        spread(next_by_tail, tail)

        kept, previous, v = 0, -1, -1
        for i in range(m):
            u = tail[i]
            repeats |= (u == previous) & (by_tail[i].end == v)
            previous, v = u, by_tail[i].end
            tail[kept], head[kept], origin[kept] = u, <vertex_t>v, by_tail[i].origin
            kept += u != v
    return origins[:kept], repeats


cdef void spread(const int32_t[::1] bucket_end, vertex_t[::1] bucket_of) noexcept nogil:
    """Write each entry's bucket. A running sum of marks avoids a hard branch per bucket."""
    cdef Py_ssize_t i, v, m = bucket_of.shape[0]
    cdef vertex_t bucket = 0
    for i in range(m):
        bucket_of[i] = 0
    for v in range(bucket_end.shape[0]):
        if bucket_end[v] < m:
            bucket_of[bucket_end[v]] += 1
    for i in range(m):
        bucket += bucket_of[i]
        bucket_of[i] = bucket


def sum_repeats(
    vertex_t[::1] tail,
    vertex_t[::1] head,
    const summand_t[:] weight,
    const uint8_t[::1] reversed_,
):
    """Keep each sorted pair once, in place. Returns its total weight forward and backward."""
    cdef Py_ssize_t e, pair = -1, m = tail.shape[0]
    totals = np.zeros((2, m), np.float64 if summand_t is double else np.uint64)
    cdef summand_t[:, ::1] total = totals
    cdef vertex_t u = -1, v = -1
    with nogil:
        for e in range(m):
            pair += (tail[e] != u) | (head[e] != v)
            u, v = tail[e], head[e]
            tail[pair], head[pair] = u, v
            total[reversed_[e], pair] += weight[e]
    return totals[0, :pair + 1], totals[1, :pair + 1]


ctypedef fused label_t:
    signed char
    int32_t


def crossing(const vertex_t[::1] tail, const vertex_t[::1] head, const label_t[::1] label):
    """The edges whose ends have different labels."""
    cdef Py_ssize_t e, count = 0, m = tail.shape[0]
    edges = np.empty(m + 1, np.intp)
    cdef Py_ssize_t[::1] edge = edges
    with nogil:
        for e in range(m):
            edge[count] = e
            count += label[tail[e]] != label[head[e]]
    return edges[:count]


def both_ways(
    const vertex_t[::1] tail,
    const vertex_t[::1] head,
    const weight_t[:] forward,
    const weight_t[:] backward,
    Py_ssize_t n,
    bint with_values=True,
):
    """The matrix of a canonical list, as CSR arrays with sorted rows."""
    cdef Py_ssize_t e, v, m = tail.shape[0]
    starts, neighbors = np.zeros(n + 2, np.int64), np.empty(2 * m, np.int32)
    weights = np.empty(2 * m * with_values, np.float64 if weight_t is double else np.int64)
    # Shifted by one, so that each row's cursor ends up as the next row's start.
    cdef int64_t[::1] cursor = starts[1:]
    cdef vertex_t[::1] neighbor = neighbors
    cdef weight_t[::1] value = weights
    cdef int64_t there, back, work = 0
    with nogil:
        for e in range(m):
            cursor[tail[e] + 1] += 1
            cursor[head[e] + 1] += 1
        for v in range(n):
            cursor[v + 1] += cursor[v]
        for e in range(m):
            if e + LOOKAHEAD < m:
                prefetch(&neighbor[cursor[head[e + LOOKAHEAD]]])
                if with_values:
                    prefetch(&value[cursor[head[e + LOOKAHEAD]]])
            there, back = cursor[tail[e]], cursor[head[e]]
            cursor[tail[e]], cursor[head[e]] = there + 1, back + 1
            neighbor[there], neighbor[back] = head[e], tail[e]
            if with_values:
                value[there], value[back] = forward[e], backward[e]
            tick(&work, 1)
    return starts[:n + 1], neighbors, weights


def agreement(
    const vertex_t[::1] tail,
    const vertex_t[::1] head,
    const weight_t[:] weight,
    const int32_t[::1] label,
):
    """The weight from each vertex to its own label, and to the others."""
    cdef Py_ssize_t e
    totals = np.zeros((label.shape[0], 2))
    cdef double[:, ::1] total = totals
    cdef bint differs
    cdef int64_t work = 0
    with nogil:
        for e in range(tail.shape[0]):
            differs = label[tail[e]] != label[head[e]]
            total[tail[e], differs] += weight[e]
            total[head[e], differs] += weight[e]
            tick(&work, 1)
    return totals.T


def row_sums(const int64_t[::1] start, const weight_t[:] weight):
    cdef Py_ssize_t v, a, n = start.shape[0] - 1
    totals = np.zeros(n, np.float64 if weight_t is double else np.int64)
    cdef weight_t[::1] total = totals
    with nogil:
        for v in range(n):
            for a in range(start[v], start[v + 1]):
                total[v] += weight[a]
    return totals
