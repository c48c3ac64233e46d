"""The residual arcs of all edges of a solved network, laid out only where somebody asks for them.

The vertices form pages, and the edges blocks. Opening a page reads the blocks that reach into it,
which on a grid are few. Pages are as wide as the mean block reaches, so that opening all of them
meets each edge in at most three on average. Scattered edges thus make a single page.
"""

import numpy as np

cimport cython
from libc.stdint cimport INT32_MAX, int64_t, uint32_t

from ..branchless cimport select
from ..interrupt cimport tick
from ..memory cimport allocate
from ..typedefs cimport vertex_t
from ..vectors cimport cloned
from .network cimport Arc, ResidualNetwork, folded_flow, has_bit
from .terms cimport Terms, capacity_at


@cython.final
cdef class PagedArcs:
    """The capacities of an edge must stay as they were solved, until one of its ends is open."""

    def __cinit__(self, ResidualNetwork network):
        cdef Py_ssize_t n = network.terms.n, m = network.terms.m
        cdef int64_t reach
        self.network, self.memory = network, []
        self.residual = <int64_t*>allocate(self.memory, 2 * m * sizeof(int64_t))
        self.step = <Step*>allocate(self.memory, 2 * m * sizeof(Step))
        self.row = <Row*>allocate(self.memory, n * sizeof(Row))
        self.block_size = max(m // MOST_PARTS + 1, 64)
        self.n_blocks = (m + self.block_size - 1) // self.block_size
        with nogil:
            survey_blocks(self, &reach)
        self.page_bits = int(max(reach // max(self.n_blocks, 1), n // MOST_PARTS)).bit_length()

    cdef int open_page(self, Py_ssize_t page) except -1 nogil:
        cdef Terms terms = self.network.terms
        cdef Row* row = self.row
        cdef Py_ssize_t low = page << self.page_bits
        cdef Py_ssize_t high = min((page + 1) << self.page_bits, terms.n)
        cdef Py_ssize_t block, e, v, turn, size = self.block_size
        cdef int64_t work = 0
        cdef bint has_tail, has_head
        for v in range(low, high):
            row[v] = Row(0, 0, self.network.layout.first[v])
        # The first turn counts each row's arcs, and the second fills the rows.
        for turn in range(2):
            for block in range(self.n_blocks):
                if self.highest[block] < low or self.lowest[block] >= high:
                    continue
                for e in range(block * size, min((block + 1) * size, terms.m)):
                    has_tail, has_head = low <= terms.tail[e] < high, low <= terms.head[e] < high
                    if turn == 0:
                        row[select(has_tail, terms.tail[e], low)].stop += has_tail
                        row[select(has_head, terms.head[e], low)].stop += has_head
                    elif has_tail | has_head:
                        add_edge(self, &terms, e, has_tail, has_head)
                tick(&work, 4 * size)
            if turn == 0:
                for v in range(low, high):
                    row[v].start, self.n_steps = self.n_steps, self.n_steps + row[v].stop
                    row[v].stop = row[v].start
        self.is_open[page] = True
        return 0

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


cdef inline void add_edge(
    PagedArcs self, const Terms* terms, Py_ssize_t e, bint has_tail, bint has_head
) noexcept nogil:
    """List an edge at those of its ends that lie in the page. A new edge also gets its flow."""
    cdef vertex_t u = terms.tail[e], v = terms.head[e]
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
