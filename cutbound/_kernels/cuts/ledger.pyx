"""Which costs and capacities a cut pays, so that its value can follow a few changes exactly."""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.stdint cimport int8_t, int64_t, uint8_t

from ..typedefs cimport vertex_t
from .terms cimport Column, Terms, data_of, float_at, integer_at, new_array, number_type, terms_of

cnp.import_array()

cdef enum:
    STRUCK = 2


@cython.final
cdef class Ledger:
    """Starts with every vertex on its side, and with the edges `across` as those that are paid.

    Attributes
    ----------
    sides
        The side for which each vertex pays, plus 2 while it is struck out.
    paid_arcs
        Bit 2e is set if edge e pays from its tail, and bit 2e + 1 if it pays from its head.
    """

    cdef readonly object sides, paid_arcs
    cdef int8_t* side
    cdef uint8_t* bits

    def __cinit__(self, const vertex_t[::1] tail, sides, const Py_ssize_t[::1] across):
        self.sides, self.paid_arcs = sides.copy(), np.zeros(tail.shape[0] // 4 + 1, np.uint8)
        self.side = <int8_t*>data_of(self.sides, cnp.NPY_INT8)
        self.bits = <uint8_t*>data_of(self.paid_arcs, cnp.NPY_UINT8)
        cdef Py_ssize_t i
        for i in range(across.shape[0]):
            self.flip(across[i], self.side[tail[across[i]]])

    cdef inline void flip(self, Py_ssize_t e, int way) noexcept:
        self.bits[e >> 2] ^= 1 << (2 * (e & 3) + way)

    def strike(self, edges, costs, const vertex_t[::1] vertex, const vertex_t[::1] edge):
        """Stop paying for these vertices and edges. Returns what they paid, term by term."""
        cdef Terms terms = terms_of(len(costs), edges, costs)
        paid = new_array(vertex.shape[0] + edge.shape[0], number_type(costs))
        # Floats are moved as the integers that have their bits.
        cdef int64_t* term = <int64_t*>data_of(paid, number_type(costs))
        cdef Py_ssize_t i, e, v, count = 0
        cdef int ways
        for i in range(vertex.shape[0]):
            v = vertex[i]
            if self.side[v] < STRUCK:
                term[count], count = integer_at(terms.cost[self.side[v]], v), count + 1
                self.side[v] += STRUCK
        for i in range(edge.shape[0]):
            e = edge[i]
            ways = self.bits[e >> 2] >> 2 * (e & 3) & 3
            if ways:
                term[count] = integer_at(terms.backward if ways >> 1 else terms.forward, e)
                count += 1
                self.flip(e, ways >> 1)
        return paid[:count]

    def enter(
        self, edges, costs, const vertex_t[::1] vertex, const vertex_t[::1] edge,
        const int8_t[::1] side, double ceiling,
    ):
        """Pay under new sides for distinct vertices, and for edges that may repeat, all struck out.

        Returns the terms, or None if the cut has an edge of floats above the ceiling.
        """
        cdef Terms terms = terms_of(len(costs), edges, costs)
        paid = new_array(vertex.shape[0] + edge.shape[0], number_type(costs))
        cdef int64_t* term = <int64_t*>data_of(paid, number_type(costs))
        cdef Py_ssize_t i, e, v, count = vertex.shape[0]
        cdef Column capacities
        cdef int way
        for i in range(count):
            v = vertex[i]
            self.side[v], term[i] = side[v], integer_at(terms.cost[side[v]], v)
        for i in range(edge.shape[0]):
            e = edge[i]
            way = side[terms.tail[e]]
            if way == side[terms.head[e]] or self.bits[e >> 2] >> 2 * (e & 3) & 3:
                continue
            capacities = terms.backward if way else terms.forward
            if terms.is_float and float_at(capacities, e) > ceiling:
                return None
            term[count] = integer_at(capacities, e)
            # As an integer, the float -0.0 is negative.
            if term[count] > 0:
                self.flip(e, way)
                count += 1
        return paid[:count]
