"""Expansion moves that keep each label's flow, and revisit only what has changed since.

In the move of one label, the source side takes it. An edge's cost in that move is split into a
gain at each end and an arc each way; the edge's flow says how. Any flow gives a true split, so the
last one is a warm start. A vertex whose costs rule the label out is no part of the move.

Invariant: after a label's move no vertex has an excess. So at its next move only the vertices
beside a change of label can have one. A region grows around them until what their excess reaches
stays inside, and that is the smallest source side of the whole move.

Every term is capped and rounded down to whole units as it is read.

Sources: Boykov, Veksler and Zabih (2001); Komodakis, Tziritas and Paragios (2007) and Alahari,
Kohli and Torr (2008) for keeping the flows.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t

from ..graph.edges cimport count_ends
from ..interrupt cimport tick
from ..memory cimport allocate
from .terms cimport SOURCE
from ..typedefs cimport LOOKAHEAD, prefetch, vertex_t

cdef enum:
    OUTSIDE = -1   # the place of a vertex that may move, but is not in the region
    STAYING = -2   # that of one that cannot gain by moving; one less, so that a test can add

cdef enum:
    # Each applies from one in so many of the vertices on.
    DENSE_SEEDS = 6
    LARGE_REGION = 3
    SORTED_REGION = 16

cdef struct Vertex:
    int64_t excess   # valid if `weighed` is this move
    double paid      # the cost of its label; -inf if it has to stay
    int32_t label
    int32_t place    # in the region; valid if `met` is this move
    int32_t met, weighed

cdef struct End:
    vertex_t other
    uint32_t edge    # twice the edge's number, plus 1 at its head
    double weight

cdef struct Split:
    # Seen from one end. The flow away from it may rise by `out` and fall by `back`.
    int64_t gain, flow, out, back


@cython.final
cdef class Moves:
    """`cost` and `pair_cost` times `weight` count in units. Vertices from `n_free` on stay."""

    cdef Py_ssize_t n_free, k, n_region
    cdef const double[:, :] cost
    cdef const double[:, :] pair_cost
    cdef const double[::1] strength
    cdef int32_t[::1] labels
    cdef int64_t[:, ::1] flows  # a row for each label; those past the last row share it
    cdef int32_t[::1] last_move
    cdef double cap
    cdef uint32_t* first
    cdef End* end
    cdef Vertex* vertex
    cdef int32_t* stirred       # the last move that changed the vertex's label or a neighbour's
    cdef vertex_t* region       # the source side so far, and then the vertices around it
    cdef uint32_t* listed       # the edges within the region
    cdef int64_t* flow          # this move's row
    cdef const double* to_new   # the pair costs of this move's label
    cdef const double* new_costs  # and its column of `cost`, with this step between vertices
    cdef Py_ssize_t cost_step
    cdef int32_t move, expanding
    cdef int64_t work
    cdef list memory

    def __cinit__(
        self,
        const vertex_t[::1] tail,
        const vertex_t[::1] head,
        const double[:] weight,
        const double[::1] strength,
        const double[:, :] cost,
        const double[:, :] pair_cost,
        double cap,
        int32_t[::1] labels,
        Py_ssize_t n_free,
        Py_ssize_t n_rows,
    ):
        cdef Py_ssize_t e, v, n = labels.shape[0], m = tail.shape[0]
        self.strength, self.cost, self.pair_cost = strength, cost, pair_cost
        self.cap, self.labels, self.n_free, self.k = cap, labels, n_free, pair_cost.shape[0]
        self.flows = np.zeros((n_rows, m + 1), np.int64)
        self.last_move, self.memory = np.zeros(self.k, np.int32), []
        self.first = <uint32_t*>allocate(self.memory, (n + 2) * sizeof(uint32_t))
        self.end = <End*>allocate(self.memory, 2 * m * sizeof(End))
        self.vertex = <Vertex*>allocate(self.memory, n * sizeof(Vertex))
        self.stirred = <int32_t*>allocate(self.memory, n * sizeof(int32_t))
        self.region = <vertex_t*>allocate(self.memory, n * sizeof(vertex_t))
        self.listed = <uint32_t*>allocate(self.memory, m * sizeof(uint32_t))
        cdef uint32_t* cursor = self.first + 1
        cdef double paid
        with nogil:
            count_ends(tail, head, self.first, n)
            for e in range(m):
                self.end[cursor[tail[e]]] = End(head[e], 2 * e, weight[e])
                self.end[cursor[head[e]]] = End(tail[e], 2 * e + 1, weight[e])
                cursor[tail[e]] += 1
                cursor[head[e]] += 1
                tick(&self.work, 4)
            for v in range(n):
                paid = cost[v, labels[v]] if v < n_free else -INFINITY
                self.vertex[v], self.stirred[v] = Vertex(0, paid, labels[v], STAYING, 0, 0), 1

    cdef inline int64_t units(self, double value) noexcept nogil:
        return <int64_t>min(value, self.cap)

    cdef inline double new_cost(self, Py_ssize_t v) noexcept nogil:
        return self.new_costs[v * self.cost_step]

    cdef inline bint may_move(self, vertex_t v) noexcept nogil:
        """By the triangle inequality, no edge gains more than the distance that v moves."""
        cdef Vertex* at = self.vertex + v
        if at.met != self.move:
            at.met = self.move
            at.place = STAYING + (
                self.new_cost(v) - at.paid < self.strength[v] * self.to_new[at.label]
            )
        return at.place != STAYING

    cdef inline Split split(self, int32_t own, End end) noexcept nogil:
        """An edge between two vertices that may move, seen from one whose label is `own`."""
        cdef int32_t other = self.vertex[end.other].label
        cdef double weight = end.weight
        cdef int64_t is_head = end.edge & 1, flow = self.flow[end.edge >> 1] * (1 - 2 * is_head)
        cdef int64_t now, alone, left
        if own == other:
            alone = self.units(weight * self.to_new[own])
            flow = min(max(flow, -alone), alone)
            return Split(-flow, flow, alone - flow, alone + flow)
        now = self.units(weight * self.pair_cost[own, other])
        alone = self.units(weight * self.to_new[other])
        left = self.units(weight * self.to_new[own])
        # Rounding can break the triangle inequality by a hair. Lowering the present cost instead
        # could make a move look like a gain that is none.
        if now > alone + left:
            if is_head:
                alone = now - left
            else:
                left = now - alone
        cdef int64_t half = (now + is_head) >> 1
        cdef int64_t gain = min(max(half - flow, now - alone), left)
        return Split(gain, half - gain, gain - (now - alone), left - gain)

    cdef inline int64_t excess_of(self, vertex_t v) noexcept nogil:
        if self.vertex[v].weighed != self.move:
            self.weigh(v)
        return self.vertex[v].excess

    cdef void weigh(self, vertex_t v) noexcept nogil:
        """Work out what v gains by moving, under this label's flow."""
        cdef const Vertex* vertex = self.vertex
        cdef const int64_t* flow = self.flow
        cdef const End* end = self.end + self.first[v]
        cdef const End* last = self.end + self.first[v + 1]
        cdef int32_t other, own = vertex[v].label
        cdef int64_t gain = self.units(vertex[v].paid) - self.units(self.new_cost(v))
        self.work += 4 * (last - end)
        while end < last:
            other = vertex[end.other].label
            if not self.may_move(end.other):
                gain += self.units(end.weight * self.pair_cost[own, other])
                gain -= self.units(end.weight * self.to_new[other])
            elif other != own or flow[end.edge >> 1]:
                gain += self.split(own, end[0]).gain
            end += 1
        self.vertex[v].excess, self.vertex[v].weighed = gain, self.move

    cdef inline void admit(self, vertex_t v) noexcept nogil:
        self.region[self.n_region], self.vertex[v].place = v, <int32_t>self.n_region
        self.n_region += 1

    def begin(self, int32_t expanding):
        """Start a move with the vertices that have an excess. Returns how many they are."""
        cdef Py_ssize_t row = min(expanding, self.flows.shape[0] - 1)
        cdef bint is_shared = row == self.flows.shape[0] - 1 and row < self.k - 1
        cdef int32_t since = 0 if is_shared else self.last_move[expanding]
        cdef vertex_t v
        self.move += 1
        self.expanding, self.last_move[expanding], self.n_region = expanding, self.move, 0
        self.flow, self.to_new = &self.flows[row, 0], &self.pair_cost[expanding, 0]
        self.new_costs = &self.cost[0, expanding]
        self.cost_step = self.cost.strides[0] // sizeof(double)
        with nogil:
            for v in range(self.n_free):
                if self.stirred[v] > since:
                    prefetch(self.new_costs + (v + LOOKAHEAD) * self.cost_step)
                    if self.may_move(v) and self.excess_of(v) > 0:
                        self.admit(v)
                    tick(&self.work, 2)
        return self.n_region

    cdef int widen(self, Py_ssize_t depth) except -1 nogil:
        """Admit all that lies within `depth` steps. A large region would leak, so it takes all."""
        cdef Py_ssize_t i = 0, stop
        cdef bint takes_all = DENSE_SEEDS * self.n_region > self.n_free
        cdef uint32_t a
        cdef vertex_t v, w
        while depth and i < self.n_region and not takes_all:
            depth, stop = depth - 1, self.n_region
            while i < stop:
                v, i = self.region[i], i + 1
                for a in range(self.first[v], self.first[v + 1]):
                    w = self.end[a].other
                    if self.vertex[w].place == OUTSIDE:
                        self.excess_of(w)
                        self.admit(w)
                tick(&self.work, 4)
            takes_all = LARGE_REGION * self.n_region > self.n_free
        if takes_all or SORTED_REGION * self.n_region > self.n_free:
            # In the graph's own order, loading the network already moves much of the flow.
            self.n_region = 0
            for v in range(self.n_free):
                if takes_all and self.may_move(v):
                    self.excess_of(v)
                    self.admit(v)
                elif self.vertex[v].met == self.move and self.vertex[v].place >= 0:
                    self.admit(v)
                tick(&self.work, 2)
        return 0

    def region_problem(self, Py_ssize_t depth):
        """The excesses and the edges of a region around the source side."""
        cdef Py_ssize_t i, most = 0, count = 0
        with nogil:
            self.widen(depth)
            for i in range(self.n_region):
                most += self.first[self.region[i] + 1] - self.first[self.region[i]]
        excesses, most = np.empty(self.n_region, np.int64), most // 2 + 1
        ends, capacities = np.empty((2, most), np.int32), np.empty((2, most), np.int64)
        cdef int64_t[::1] excess = excesses
        cdef vertex_t[:, ::1] end = ends
        cdef int64_t[:, ::1] capacity = capacities
        with nogil:
            for i in range(self.n_region):
                excess[i] = self.vertex[self.region[i]].excess
                count = self.list_edges(self.region[i], count, most, &end[0, 0], &capacity[0, 0])
                tick(&self.work, 16)
        return excesses, (*ends[:, :count], *capacities[:, :count])

    cdef inline Py_ssize_t list_edges(
        self, vertex_t v, Py_ssize_t count, Py_ssize_t row, vertex_t* ends, int64_t* capacities
    ) noexcept nogil:
        """Add the region's edges whose tail is v to two arrays, each of two rows."""
        cdef const Vertex* vertex = self.vertex
        cdef const End* end = self.end + self.first[v]
        cdef const End* last = self.end + self.first[v + 1]
        cdef int32_t place = vertex[v].place, own = vertex[v].label
        cdef Split split
        while end < last:
            if end.edge & 1 == 0 and vertex[end.other].place >= 0:
                split = self.split(own, end[0])
                # The flow that would fill the edge, from which `take_flow` goes back.
                self.flow[end.edge >> 1] = split.flow + split.out
                ends[count], ends[row + count] = place, vertex[end.other].place
                capacities[count], capacities[row + count] = split.out, split.back
                self.listed[count], count = end.edge >> 1, count + 1
            end += 1
        return count

    def take_flow(
        self, const int8_t[::1] side, const int64_t[::1] excess, const int64_t[::1] residual
    ):
        """Shrink the region to its source side. Returns whether a residual arc leaves it."""
        cdef Py_ssize_t i, n_region = self.n_region
        cdef bint leaks = False
        cdef uint32_t a
        cdef vertex_t v
        with nogil:
            for i in range(residual.shape[0]):
                self.flow[self.listed[i]] -= residual[i]
            for i in range(n_region):
                if side[i] != SOURCE:
                    continue
                v = self.region[i]
                for a in range(self.first[v], self.first[v + 1]):
                    if self.vertex[self.end[a].other].place == OUTSIDE:
                        leaks |= self.split(self.vertex[v].label, self.end[a]).out > 0
                if leaks:
                    break
            self.n_region = 0
            for i in range(n_region):
                v = self.region[i]
                self.vertex[v].excess, self.vertex[v].place = excess[i], OUTSIDE
                if side[i] == SOURCE:
                    self.admit(v)
            tick(&self.work, 4 * n_region)
        return leaks

    def finish(self):
        """Give the label to the source side. Returns its size."""
        cdef Py_ssize_t i
        cdef uint32_t a
        cdef vertex_t v
        with nogil:
            for i in range(self.n_region):
                v = self.region[i]
                self.vertex[v].label = self.labels[v] = self.expanding
                self.vertex[v].paid, self.stirred[v] = self.new_cost(v), self.move
                for a in range(self.first[v], self.first[v + 1]):
                    self.stirred[self.end[a].other] = self.move
                tick(&self.work, 4)
        return self.n_region
