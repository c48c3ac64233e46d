"""One side of a cut as a graph of its own, with one more vertex for all that lies outside it."""

import numpy as np

from libc.stdint cimport int8_t, int64_t, uint64_t

from ..bits cimport low_bit
from ..branchless cimport select
from ..interrupt cimport tick
from ..typedefs cimport vertex_t, weight_t


def edges_on_side(
    const Py_ssize_t[::1] vertex,
    const vertex_t[::1] tail,
    const vertex_t[::1] head,
    const weight_t[:] weight,
    const int8_t[::1] sides,
    int side,
):
    """The entries of `vertex` on that side; their edges, renumbered; and how many of those leave.

    The edges that leave come first, and their head is the number after the last vertex's. The
    edges that come in may have such a head too.
    """
    cdef Py_ssize_t e, v, block, n = sides.shape[0], m = tail.shape[0], first = m, stop = m
    # The edges grow from the middle both ways. Of this room, only what is written takes memory.
    tails, heads = np.empty(2 * m, np.int32), np.empty(2 * m, np.int32)
    weights = np.empty(2 * m, np.float64 if weight_t is double else np.int64)
    vertices = np.empty(n + 1, np.intp)
    cdef Py_ssize_t[::1] new_vertex = vertices
    cdef vertex_t[::1] new_tail = tails, new_head = heads, place = np.empty(n + 1, np.int32)
    cdef weight_t[::1] new_weight = weights
    cdef vertex_t count = 0, outside = 0
    cdef uint64_t inner, leaving, has_tail, has_head
    cdef int64_t work = 0
    with nogil:
        for v in range(n):
            outside += sides[v] == side
        for v in range(n):
            place[v], new_vertex[count] = select(sides[v] == side, count, outside), vertex[v]
            count += sides[v] == side
        place[n] = outside
        for block in range(0, m, 64):
            inner = leaving = 0
            for e in reversed(range(block, min(block + 64, m))):
                has_tail, has_head = place[tail[e]] < outside, place[head[e]] < outside
                inner += inner + (has_tail & has_head)
                leaving += leaving + (has_tail ^ has_head)
            while inner:
                e, inner = block + low_bit(inner), inner & (inner - 1)
                new_tail[stop], new_head[stop] = place[tail[e]], place[head[e]]
                new_weight[stop], stop = weight[e], stop + 1
            while leaving:
                e, leaving, first = block + low_bit(leaving), leaving & (leaving - 1), first - 1
                new_tail[first], new_head[first] = min(place[tail[e]], place[head[e]]), outside
                new_weight[first] = weight[e]
            tick(&work, 128)
    return vertices[:count], (tails[first:stop], heads[first:stop], weights[first:stop]), m - first
