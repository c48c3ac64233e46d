"""The residual arcs of all edges of a solved network, laid out only where somebody asks for them.

The vertices form pages, and the edges blocks. Opening a page sifts the blocks that reach into it,
which on a grid are few. The mean block reaches across a few pages, so opening all of them sifts
each edge a few times.
"""

import numpy as np

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t

from ..branchless cimport select
from ..interrupt cimport tick
from ..typedefs cimport vertex_t
from ..vectors cimport cloned
from .network cimport Arc, ResidualNetwork, folded_flow, has_bit
from .terms cimport Terms, capacity_at

cdef enum:
    # More would make a first small change cheaper, and one that spreads everywhere dearer.
    PAGES_IN_REACH = 32
    RUN = 128  # edges


@cython.final
cdef class PagedArcs:
    """The capacities of an edge must stay as they were solved, until one of its ends is open."""

    def __cinit__(self, ResidualNetwork network):
        cdef Py_ssize_t n = network.terms.n, m = network.terms.m
        cdef int64_t reach
        self.network, self.memory = network, []
        self.residual = <int64_t*>reserve(self.memory, 2 * m * sizeof(int64_t))
        self.step = <Step*>reserve(self.memory, 2 * m * sizeof(Step))
        self.row = <Row*>reserve(self.memory, n * sizeof(Row))
        self.sifted = <int32_t*>reserve(self.memory, (m + 1) * sizeof(int32_t))
        self.block_size = max(m // MOST_BLOCKS + 1, 64)
        self.n_blocks = (m + self.block_size - 1) // self.block_size
        with nogil:
            survey_blocks(self, &reach)
        width = reach // max(self.n_blocks, 1) // PAGES_IN_REACH
        self.page_bits = int(max(width, n // MOST_PAGES)).bit_length()

    cdef int open_page(self, Py_ssize_t page) except -1 nogil:
        cdef Terms terms = self.network.terms
        cdef Row* row = self.row
        cdef int32_t* edge = self.sifted
        cdef int bits = self.page_bits
        cdef Py_ssize_t low = page << bits, high = min((page + 1) << bits, terms.n)
        cdef Py_ssize_t block, e, i, u, v, count = 0, size = self.block_size
        cdef int64_t work = 0
        for block in range(self.n_blocks):
            if (self.highest[block] >= low) & (self.lowest[block] < high):
                e = block * size
                count += sift(&terms, e, min(e + size, terms.m), page, bits, edge + count)
                tick(&work, size)
        for v in range(low, high):
            row[v] = Row(0, 0, self.network.layout.first[v])
        for i in range(count):
            u, v = terms.tail[edge[i]], terms.head[edge[i]]
            row[select(u >> bits == page, u, low)].stop += u >> bits == page
            row[select(v >> bits == page, v, low)].stop += v >> bits == page
            tick(&work, 2)
        for v in range(low, high):
            row[v].start, self.n_steps = self.n_steps, self.n_steps + row[v].stop
            row[v].stop = row[v].start
        for i in range(count):
            add_edge(self, &terms, edge[i], page)
            tick(&work, 8)
        self.is_open[page] = True
        return 0

    def open_all(self):
        cdef Py_ssize_t v
        with nogil:
            for v in range(self.network.terms.n):
                self.row_of(<vertex_t>v)

    def edges_at(self, const vertex_t[::1] vertex):
        """The edges of these vertices. One between two of them comes twice."""
        cdef Py_ssize_t i, j, count = 0
        cdef const Row* row
        for i in range(vertex.shape[0]):
            row = self.row_of(vertex[i])
            count += row.stop - row.start
        edges = np.empty(count, np.int32)
        cdef vertex_t[::1] edge = edges
        count = 0
        for i in range(vertex.shape[0]):
            for j in range(self.row[vertex[i]].start, self.row[vertex[i]].stop):
                edge[count], count = self.step[j].arc >> 1, count + 1
        return edges


cdef cloned sift(
    const Terms* terms, Py_ssize_t first, Py_ssize_t last, vertex_t page, int bits, int32_t* found
) noexcept nogil:
    """List the edges from `first` to `last` that have an end in the page. Returns how many."""
    cdef const vertex_t* tail = terms.tail
    cdef const vertex_t* head = terms.head
    cdef Py_ssize_t e, stop
    cdef int32_t hits, count = 0
    while first < last:
        # Most runs have none, which a loop in vectors finds out.
        stop, hits = min(first + RUN, last), 0
        for e in range(first, stop):
            hits |= (tail[e] >> bits == page) | (head[e] >> bits == page)
        for e in range(first, stop if hits else first):
            found[count] = <int32_t>e
            count += (tail[e] >> bits == page) | (head[e] >> bits == page)
        first = stop
    return count


cdef inline void add_edge(
    PagedArcs self, const Terms* terms, Py_ssize_t e, Py_ssize_t page
) noexcept nogil:
    """List an edge at those of its ends that lie in the page. A new edge also gets its flow."""
    cdef vertex_t u = terms.tail[e], v = terms.head[e]
    cdef bint has_tail = u >> self.page_bits == page, has_head = v >> self.page_bits == page
    cdef bint is_kept = has_bit(self.network.is_kept, e)
    cdef const Arc* solved = self.network.layout.arc
    cdef int64_t there, back, flow
    if not (self.has_arcs(u) or self.has_arcs(v)):
        there, back = capacity_at(terms, terms.forward, e), capacity_at(terms, terms.backward, e)
        if not is_kept:
            flow = folded_flow(terms, self.network.rank, e)
        elif has_tail:
            flow = there - solved[self.row[u].cursor].residual
        else:
            flow = solved[self.row[v].cursor].residual - back
        self.residual[2 * e], self.residual[2 * e + 1] = there - flow, back + flow
    if has_tail:
        add_step(self.step, self.row + u, Step(<uint32_t>(2 * e), v), is_kept)
    if has_head:
        add_step(self.step, self.row + v, Step(<uint32_t>(2 * e + 1), u), is_kept)


cdef inline void add_step(Step* steps, Row* row, Step step, bint is_kept) noexcept nogil:
    steps[row.stop] = step
    row.stop, row.cursor = row.stop + 1, row.cursor + is_kept


cdef cloned survey_blocks(PagedArcs self, int64_t* reach) except -1 nogil:
    """Find the range of each block's ends, and the sum of those ranges."""
    cdef const vertex_t* tail = self.network.terms.tail
    cdef const vertex_t* head = self.network.terms.head
    cdef Py_ssize_t block, e, m = self.network.terms.m, size = self.block_size
    cdef vertex_t lowest, highest
    cdef int64_t work = 0
    reach[0] = 0
    for block in range(self.n_blocks):
        lowest, highest = INT32_MAX, 0
        for e in range(block * size, min((block + 1) * size, m)):
            lowest = min(lowest, min(tail[e], head[e]))
            highest = max(highest, max(tail[e], head[e]))
        self.lowest[block], self.highest[block] = lowest, highest
        reach[0] += highest - lowest
        tick(&work, size)
    return 0
