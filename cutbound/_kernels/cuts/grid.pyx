"""The edges of a grid, written straight in the order that a `Graph` keeps.

The borders of the grid are bits: two for each axis, one for its first pixel and one for its last.
"""

cimport numpy as cnp
from libc.stdint cimport int8_t, int64_t, uint64_t

from ..interrupt cimport tick
from ..memory cimport allocate
from ..typedefs cimport vertex_t
from .terms cimport data_of, new_array

cnp.import_array()

ctypedef uint64_t Bits  # an int64 or a float64, which is only copied

cdef enum:
    FIRST = 1
    LAST = 2
    MOST_AXES = 32  # more would make too many vertices

cdef struct Direction:
    uint64_t stopped_by  # the borders at which a pixel has no neighbour this way
    vertex_t stride      # between the numbers of two neighbours
    const Bits* weight   # of its next edge
    Py_ssize_t step      # from there to the one after: 0 if all weigh the same


def grid_edges(lengths, offsets, list weights, ordered):
    """Tails and heads, with their weights left in `ordered`. Each axis is at least 2 long.

    `offsets` has a row for each direction, in rising order. `weights` has a contiguous array or a
    scalar array for each, of the same type as `ordered`.
    """
    cdef Py_ssize_t a, d, n_open, e = 0
    cdef Py_ssize_t m = len(ordered), n_axes = len(lengths), n_directions = len(weights)
    cdef int typenum = cnp.PyArray_TYPE(ordered)
    cdef const int64_t* shape = <int64_t*>data_of(lengths, cnp.NPY_INT64)
    cdef const int8_t* step = <int8_t*>data_of(offsets, cnp.NPY_INT8)
    cdef list memory = []
    cdef Direction* direction = <Direction*>allocate(memory, n_directions * sizeof(Direction))
    cdef Direction** leading = <Direction**>allocate(memory, n_directions * sizeof(Direction*))
    for d in range(n_directions):
        direction[d] = Direction(
            0, 0, <Bits*>data_of(weights[d], typenum), cnp.PyArray_NDIM(weights[d]) > 0
        )
        for a in range(n_axes):
            direction[d].stopped_by <<= 2
            direction[d].stopped_by |= FIRST * (step[a] < 0) | LAST * (step[a] > 0)
            direction[d].stride = <vertex_t>(direction[d].stride * shape[a] + step[a])
        step += n_axes
    tails, heads = new_array(m, cnp.NPY_INT32), new_array(m, cnp.NPY_INT32)
    cdef vertex_t* tail = <vertex_t*>data_of(tails, cnp.NPY_INT32)
    cdef vertex_t* head = <vertex_t*>data_of(heads, cnp.NPY_INT32)
    cdef Bits* weight = <Bits*>data_of(ordered, typenum)
    cdef int64_t[MOST_AXES] place
    for a in range(n_axes):
        place[a] = 0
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
    vertex_t* tail, vertex_t* head, Bits* weight,
) noexcept nogil:
    """Write the edges in one direction from `count` pixels in a row, `spacing` places apart."""
    cdef Direction at = direction[0]
    cdef Py_ssize_t e = 0
    cdef vertex_t v
    for v in range(first, first + count):
        tail[e], head[e], weight[e] = v, v + at.stride, at.weight[0]
        e, at.weight = e + spacing, at.weight + at.step
    direction.weight = at.weight
