"""The s-t cut problems that a multiway cut is made of.

Invariant: each cut of a problem costs what the labeling that it stands for does, less a constant.

Sources: Li and Panigrahi (2020) for the regions; Boykov, Veksler and Zabih (2001) for the moves.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t

from .interrupt cimport tick
from .typedefs cimport LOOKAHEAD, prefetch, vertex_t, weight_t


def region_edges(
    const vertex_t[::1] tail,
    const vertex_t[::1] head,
    const weight_t[:] weight,
    const int32_t[::1] region,
):
    """Tails, heads and capacities within regions. An edge that leaves one goes to vertex n instead.

    A vertex whose region is -1 is left out.
    """
    cdef Py_ssize_t e, count = 0, m = tail.shape[0]
    # Of this room, only what is written takes memory.
    tails, heads = np.empty(2 * m + 1, np.int32), np.empty(2 * m + 1, np.int32)
    capacities = np.empty(2 * m + 1, np.float64 if weight_t is double else np.int64)
    cdef vertex_t[::1] new_tail = tails, new_head = heads
    cdef weight_t[::1] capacity = capacities
    cdef vertex_t u, v, leaves, outside = <vertex_t>region.shape[0]
    cdef int64_t work = 0
    with nogil:
        for e in range(m):
            if e + 2 * LOOKAHEAD < m:
                prefetch(&region[head[e + 2 * LOOKAHEAD]])
            u, v = tail[e], head[e]
            leaves = region[u] != region[v]
            new_tail[count], new_head[count] = u, v + ((outside - v) & -leaves)
            capacity[count] = weight[e]
            count += region[u] >= 0
            new_tail[count], new_head[count], capacity[count] = v, outside, weight[e]
            count += leaves & (region[v] >= 0)
            tick(&work, 2)
    return tails[:count], heads[:count], capacities[:count]


def move_edges(
    const vertex_t[::1] tail,
    const vertex_t[::1] head,
    const weight_t[:] weight,
    const int32_t[::1] label,
    vertex_t n_free,
    int32_t expanding,
):
    """Tails, heads, forward and backward capacities of one expansion move.

    The source side takes the expanding class. Vertex n_free + c stands for class c.
    """
    cdef Py_ssize_t e, count = 0, m = tail.shape[0]
    ends = np.empty((2, 2 * m + 1), np.int32)
    capacities = np.empty((2, 2 * m + 1), np.float64 if weight_t is double else np.int64)
    cdef vertex_t[:, ::1] end = ends
    cdef weight_t[:, ::1] capacity = capacities
    cdef vertex_t u, v
    cdef bint is_plain, is_free
    cdef int64_t work = 0
    with nogil:
        for e in range(m):
            u, v = tail[e], head[e]
            is_plain = (label[u] == label[v]) | (label[u] == expanding) | (label[v] == expanding)
            is_free = (u < n_free) & (v < n_free)
            # An edge between two other classes is mended only if both ends move: it costs
            # when u stays, and when u moves alone. With a fixed end it stays cut.
            end[0, count], end[1, count] = u, v
            capacity[0, count], capacity[1, count] = weight[e], weight[e] if is_plain else 0
            count += is_plain | is_free
            end[0, count], end[1, count] = n_free + expanding, u
            capacity[0, count], capacity[1, count] = weight[e], 0
            count += (not is_plain) & is_free
            tick(&work, 2)
    return ends[0, :count], ends[1, :count], capacities[0, :count], capacities[1, :count]
