"""One expansion move at a time, solved only around the vertices that have an excess.

A region grows around those vertices until it seems to hold enough deficits for them. The caller
finds its minimum cut. If no residual arc leads from the source side out of the region, that is the
smallest source side of the whole move. Otherwise the next region grows from where they do.

Invariant: after a label's move no vertex has an excess for it, until one of its edges changes.

Source: Boykov, Veksler and Zabih (2001).
"""

import numpy as np

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t

from ..interrupt cimport tick
from ..memory cimport allocate
from ..typedefs cimport LOOKAHEAD, prefetch, vertex_t
from .label_flows cimport LabelFlows, Range
from .terms cimport SOURCE

cdef enum:
    OUTSIDE = -1        # the place of a vertex that is not in the region
    SORTED_REGION = 16  # from one in this many vertices on, a region keeps the graph's order


@cython.final
cdef class Move:
    """`starts`, `neighbor` and `edge` list the edges at each vertex. A tail is below its head."""

    cdef LabelFlows flows
    cdef const int64_t[::1] starts, edge
    cdef const vertex_t[::1] neighbor
    cdef Py_ssize_t n, width
    cdef Py_ssize_t new      # the label that expands
    cdef double* excess      # its column of the excesses, with `width` entries between vertices
    cdef double* flow        # and its column of the flows
    cdef vertex_t* region    # the source side so far, and then the vertices around it
    cdef Py_ssize_t n_region
    cdef int32_t* place      # of each vertex in the region
    cdef double* supply      # what each vertex of the source side may send out of it
    cdef int32_t* listed     # the edges within the region
    cdef int64_t work
    cdef list memory

    def __cinit__(self, LabelFlows flows, starts, neighbor, edge):
        self.flows, self.starts, self.neighbor, self.edge = flows, starts, neighbor, edge
        self.n, self.width, self.memory = flows.label.shape[0], flows.width, []
        # One more than they keep, as loops write an entry before they know whether to keep it.
        self.region = <vertex_t*>allocate(self.memory, (self.n + 1) * sizeof(vertex_t))
        self.listed = <int32_t*>allocate(self.memory, (flows.tail.shape[0] + 1) * sizeof(int32_t))
        self.place = <int32_t*>allocate(self.memory, self.n * sizeof(int32_t))
        self.supply = <double*>allocate(self.memory, self.n * sizeof(double))
        cdef Py_ssize_t v
        for v in range(self.n):
            self.place[v] = OUTSIDE

    cdef inline void admit(self, vertex_t v) noexcept nogil:
        self.region[self.n_region], self.place[v] = v, <int32_t>self.n_region
        self.n_region += 1

    cdef inline double room(self, vertex_t v, Py_ssize_t a) noexcept nogil:
        """The residual capacity of one of v's arcs. It is at most 0 if there is none."""
        cdef Range allowed = self.flows.range_of(self.edge[a], self.new)
        cdef double flow = self.flow[self.edge[a] * self.width]
        return allowed.high - flow if v < self.neighbor[a] else flow - allowed.low

    def begin(self, Py_ssize_t new):
        """Start a label's move with the vertices that have an excess. Returns how many they are."""
        cdef Py_ssize_t i, count = 0, column = new - self.flows.first_label
        self.new, self.n_region = new, 0
        self.excess, self.flow = self.flows.excess + column, self.flows.flow + column
        cdef uint64_t* pending = &self.flows.pending[column >> 6, 0]
        cdef uint64_t bit = <uint64_t>1 << (column & 63)
        cdef vertex_t* region = self.region
        cdef Py_ssize_t n = self.n, n_seeds = 0
        with nogil:
            for i in range(n):
                region[count] = <vertex_t>i
                count += pending[i] & bit != 0
            for i in range(count):
                pending[region[i]] &= ~bit
                region[n_seeds] = region[i]
                n_seeds += self.excess[region[i] * self.width] > 0
            for i in range(n_seeds):
                self.supply[i] = self.excess[region[i] * self.width]
                self.admit(region[i])
            tick(&self.work, n)
        return n_seeds

    def widen(self, double factor):
        """From each vertex with a supply, search until the deficits met are `factor` times that."""
        cdef Py_ssize_t i
        cdef vertex_t v
        cdef bint takes_all
        with nogil:
            for i in range(self.n_region):
                if self.supply[i] > 0:
                    self.search(self.region[i], factor * self.supply[i])
            if SORTED_REGION * self.n_region > self.n:
                # Past half of the graph, the rest costs less than a leak would.
                takes_all, self.n_region = 2 * self.n_region > self.n, 0
                for v in range(self.n):
                    if takes_all or self.place[v] != OUTSIDE:
                        self.admit(v)

    cdef int search(self, vertex_t v, double wanted) except -1 nogil:
        cdef Py_ssize_t a, upcoming = self.n_region
        cdef vertex_t w
        cdef double room
        while True:
            for a in range(self.starts[v], self.starts[v + 1]):
                w = self.neighbor[a]
                if self.place[w] == OUTSIDE:
                    room = self.room(v, a)
                    if room > 0:
                        wanted -= min(-self.excess[w * self.width], room)
                        self.admit(w)
            tick(&self.work, 4 * (self.starts[v + 1] - self.starts[v]))
            if wanted <= 0 or upcoming == self.n_region:
                return 0
            v, upcoming = self.region[upcoming], upcoming + 1

    def region_problem(self):
        """The excesses and the edges of the region."""
        cdef Py_ssize_t i, a, e, count = 0, width = self.width
        cdef const int32_t* place = self.place
        cdef int32_t* listed = self.listed
        cdef vertex_t v, w
        cdef Range allowed
        excesses = np.empty(self.n_region, np.int64)
        cdef int64_t[::1] excess = excesses
        with nogil:
            for i in range(self.n_region):
                v = self.region[i]
                excess[i] = <int64_t>self.excess[v * width]
                for a in range(self.starts[v], self.starts[v + 1]):
                    w, listed[count] = self.neighbor[a], <int32_t>self.edge[a]
                    count += (w > v) & (place[w] != OUTSIDE)
                tick(&self.work, 4 + self.starts[v + 1] - self.starts[v])
        ends, capacities = np.empty((2, count), np.int32), np.empty((2, count), np.int64)
        cdef vertex_t[:, ::1] end = ends
        cdef int64_t[:, ::1] capacity = capacities
        with nogil:
            for i in range(count):
                if i + LOOKAHEAD < count:
                    prefetch(self.flow + listed[i + LOOKAHEAD] * width)
                e = listed[i]
                allowed = self.flows.range_of(e, self.new)
                end[0, i], end[1, i] = place[self.flows.tail[e]], place[self.flows.head[e]]
                capacity[0, i] = max(<int64_t>(allowed.high - self.flow[e * width]), 0)
                capacity[1, i] = max(<int64_t>(self.flow[e * width] - allowed.low), 0)
                tick(&self.work, 4)
        return excesses, (ends[0], ends[1], capacities[0], capacities[1])

    def take_flow(self, const int8_t[::1] side, const int64_t[::1] excess, const int64_t[::1] sent):
        """Shrink the region to its source side. Returns whether a residual arc leaves it."""
        cdef Py_ssize_t i, count = 0, n_region = self.n_region
        cdef bint leaks = False
        cdef vertex_t v
        with nogil:
            for i in range(sent.shape[0]):
                if sent[i]:
                    self.flow[self.listed[i] * self.width] += sent[i]
                tick(&self.work, 2)
            for i in range(n_region):
                if side[i] == SOURCE:
                    self.supply[count] = self.widest_exit(self.region[i])
                    leaks |= self.supply[count] > 0
                    count += 1
                    tick(&self.work, 16)
            self.n_region = 0
            for i in range(n_region):
                v = self.region[i]
                self.excess[v * self.width], self.place[v] = excess[i], OUTSIDE
                if side[i] == SOURCE:
                    self.admit(v)
        return leaks

    cdef inline double widest_exit(self, vertex_t v) noexcept nogil:
        cdef Py_ssize_t a
        cdef double widest = 0
        for a in range(self.starts[v], self.starts[v + 1]):
            if self.place[self.neighbor[a]] == OUTSIDE:
                widest = max(widest, self.room(v, a))
        return widest

    def finish(self):
        """Give the label to the source side. Returns its size."""
        cdef Py_ssize_t i, a, j
        cdef vertex_t v, w
        cdef double* excesses
        cdef double gain
        cdef bint follows
        with nogil:
            # What a vertex gains by any label now counts from the new one.
            for i in range(self.n_region):
                v = self.region[i]
                excesses, gain = self.flows.excess + v * self.width, self.excess[v * self.width]
                for j in range(self.width):
                    excesses[j] -= gain
                tick(&self.work, self.width)
            for i in range(self.n_region):
                v = self.region[i]
                for a in range(self.starts[v], self.starts[v + 1]):
                    w = self.neighbor[a]
                    follows = self.place[w] != OUTSIDE
                    if w > v:
                        self.flows.refit(self.edge[a], self.new, True, follows)
                    elif not follows:
                        self.flows.refit(self.edge[a], self.new, False, True)
                    tick(&self.work, self.width)
            for i in range(self.n_region):
                v = self.region[i]
                self.flows.label[v], self.place[v] = <int32_t>self.new, OUTSIDE
        return self.n_region
