"""The edges of a grid, written straight in the order that a `Graph` keeps.

The borders of the grid are bits: two for each axis, one for its first pixel and one for its last.
"""

import numpy as np

from libc.stdint cimport int8_t, int64_t, uint64_t

from ..interrupt cimport tick
from ..memory cimport allocate
from ..typedefs cimport vertex_t, weight_t

cdef enum:
    FIRST = 1
    LAST = 2

cdef struct Direction:
    uint64_t stopped_by  # the borders at which a pixel has no neighbour this way
    vertex_t stride      # between the numbers of two neighbours
    const char* weight   # of its next edge
    Py_ssize_t step      # from there to the one after, in bytes


def grid_edges(
    const int64_t[::1] shape, const int8_t[:, ::1] offset, list weights, weight_t[::1] weight
):
    """Tails and heads, with their weights left in `weight`. Each axis is at least 2 long.

    `offset` has a row for each direction, in rising order. `weights` has a flat array for each,
    of the same type as `weight`.
    """
    cdef Py_ssize_t a, d, n_axes = shape.shape[0], n_directions = offset.shape[0]
    cdef Py_ssize_t n_open, e = 0, m = weight.shape[0]
    cdef list memory = []
    cdef Direction* direction = <Direction*>allocate(memory, n_directions * sizeof(Direction))
    cdef Direction** leading = <Direction**>allocate(memory, n_directions * sizeof(Direction*))
    cdef const weight_t[:] given
    for d in range(n_directions):
        given = weights[d]
        direction[d] = Direction(0, 0, <const char*>&given[0], given.strides[0])
        for a in range(n_axes):
            direction[d].stopped_by <<= 2
            direction[d].stopped_by |= FIRST * (offset[d, a] < 0) | LAST * (offset[d, a] > 0)
            direction[d].stride = <vertex_t>(direction[d].stride * shape[a] + offset[d, a])
    tails, heads = np.empty(m, np.int32), np.empty(m, np.int32)
    cdef vertex_t[::1] tail = tails, head = heads
    cdef int64_t[::1] place = np.zeros(n_axes, np.int64)
    cdef vertex_t run, v = 0
    cdef uint64_t borders
    cdef int64_t work = 0
    with nogil:
        while e < m:
            borders = 0
            for a in range(n_axes):
                borders = borders << 2 | FIRST * (place[a] == 0) | LAST * (place[a] == shape[a] - 1)
            n_open = 0
            for d in range(n_directions):
                leading[n_open] = direction + d
                n_open += direction[d].stopped_by & borders == 0
            # The pixels between the two ends of a row all have the same directions.
            run = 1 if borders & (FIRST | LAST) else <vertex_t>shape[n_axes - 1] - 2
            for d in range(n_open):
                fill_run(leading[d], v, run, n_open, &tail[e + d], &head[e + d], &weight[e + d])
            e, v = e + run * n_open, v + run
            tick(&work, run * n_open + n_directions)
            a = n_axes - 1
            place[a] += run
            while a and place[a] == shape[a]:
                place[a], a = 0, a - 1
                place[a] += 1
    return tails, heads


cdef inline void fill_run(
    Direction* direction, vertex_t first, vertex_t count, Py_ssize_t spacing,
    vertex_t* tail, vertex_t* head, weight_t* weight,
) noexcept nogil:
    """Write the edges in one direction from `count` pixels in a row, `spacing` places apart."""
    cdef Direction at = direction[0]
    cdef Py_ssize_t e = 0
    cdef vertex_t v
    for v in range(first, first + count):
        tail[e], head[e], weight[e] = v, v + at.stride, (<const weight_t*>at.weight)[0]
        e, at.weight = e + spacing, at.weight + at.step
    direction.weight = at.weight
