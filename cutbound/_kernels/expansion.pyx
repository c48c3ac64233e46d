"""The s-t cut problem of one expansion move (Boykov, Veksler and Zabih, 2001).

The source side takes the expanding class. Invariant: each cut costs what the labeling that it
stands for does, less a constant.
"""

import numpy as np

from libc.stdint cimport int32_t

from .typedefs cimport vertex_t, weight_t


def move_edges(
    const vertex_t[::1] tail,
    const vertex_t[::1] head,
    const weight_t[:] weight,
    const int32_t[::1] label,
    vertex_t n_free,
    int32_t expanding,
):
    """Tails, heads, forward and backward capacities. Vertex n_free + c stands for class c."""
    cdef Py_ssize_t e, count = 0, m = tail.shape[0]
    ends = np.empty((2, 2 * m + 1), np.int32)
    capacities = np.empty((2, 2 * m + 1), np.float64 if weight_t is double else np.int64)
    cdef vertex_t[:, ::1] end = ends
    cdef weight_t[:, ::1] capacity = capacities
    cdef vertex_t u, v
    cdef bint is_plain, is_free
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
    return ends[0, :count], ends[1, :count], capacities[0, :count], capacities[1, :count]
