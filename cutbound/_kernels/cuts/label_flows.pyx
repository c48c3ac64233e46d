"""The state of the expansion moves of many labels at once: a flow for each, and its excesses.

In the move of a label, the source side takes it. An edge that costs `now` gives its head a gain
of `flow` for moving, and its tail a gain of `now - flow`. Two arcs take back what is too much:

    the tail alone moves:  high - flow,  where high is the edge's cost after that
    the head alone moves:  flow - low,   where low is `now` less the edge's cost after that

A vertex's excess is all that it gains. Any flow from `low` to `high` states the move exactly, so
flows may be shifted freely, for all labels in one loop, and they outlast changes of label.

Where three labels break the triangle inequality, `low` is above `high`. A flow between the two
then has no arcs and understates the gains, so a move still never raises the energy. At `high` it
is exact for the tail, and at `low` for the head.

All numbers are whole, and held in doubles so that the loops vectorise. The caller keeps their sums
at a vertex below 2^51. The pair costs are symmetric, and 0 between a label and itself.

Sources: Komodakis, Tziritas and Paragios (2007); Rother, Kumar, Kolmogorov and Blake (2005) for
tables that are no metric.
"""

import numpy as np

cimport cython
from libc.stdint cimport UINT64_MAX, int64_t, uint64_t

from ..interrupt cimport tick
from ..memory cimport allocate
from ..typedefs cimport weight_t
from ..vectors cimport cloned
from .units cimport Units

cdef extern from *:
    """
    typedef double* __restrict cutbound_row;
    """
    # An entry for each label. No other argument overlaps it, so loops over it vectorise freely.
    ctypedef double* row "cutbound_row"

# The share of the difference between two excesses that crosses their edge. A half would level
# them, and more carries an excess farther in each pass (successive over-relaxation).
cdef double OVERSHOOT = 0.9

cdef struct Edge:
    Rounding rounding
    double weight, now
    const double* from_tail  # the pair costs from the tail's label to each column's
    const double* from_head


@cython.final
cdef class LabelFlows:
    """Call `load` first. `label` is changed in place, and each row of `pair_cost` is contiguous."""

    def __cinit__(self, tail, head, weight, pair_cost, label, Units units, double cap):
        self.tail, self.head, self.weight, self.pair_cost = tail, head, weight, pair_cost
        self.label, self.rounding, self.memory = label, Rounding(units.scale, cap), []

    def load(
        self,
        Py_ssize_t first_label,
        const weight_t[:, ::1] cost,
        const weight_t[::1] paid,
        const weight_t[::1] least,
    ):
        """`cost` has the columns from `first_label` on. `paid` and `least` are of whole rows."""
        cdef Py_ssize_t v, j, n = cost.shape[0], width = cost.shape[1]
        self.first_label, self.width = first_label, width
        self.flow = <double*>allocate(self.memory, self.tail.shape[0] * width * sizeof(double))
        self.excess = <double*>allocate(self.memory, n * width * sizeof(double))
        self.pending = np.full(((width + 63) // 64, n), UINT64_MAX, np.uint64)
        cdef Rounding rounding = self.rounding
        cdef double* excess = self.excess
        cdef double own
        cdef int64_t work = 0
        with nogil:
            for v in range(n):
                own = in_units(rounding, paid[v] - least[v])
                for j in range(width):
                    excess[v * width + j] = own - in_units(rounding, cost[v, j] - least[v])
                tick(&work, width)
            open_edges(self)

    def spread(self, bint is_forward):
        """One pass over the edges, in which most excesses cancel against deficits nearby."""
        with nogil:
            spread_edges(self, is_forward)

    def mark(self):
        """Note where the excesses are, as is due after `spread`. Returns how many they are."""
        cdef int64_t count
        with nogil:
            mark_excesses(self, &count)
        return count

    def strained(self, const Py_ssize_t[::1] edge, Py_ssize_t new):
        """Those of these edges whose labels break the triangle inequality with a third."""
        found = np.empty(edge.shape[0], np.intp)
        cdef Py_ssize_t[::1] kept = found
        cdef Py_ssize_t i, count = 0
        cdef Range allowed
        with nogil:
            for i in range(edge.shape[0]):
                allowed, kept[count] = self.range_of(edge[i], new), edge[i]
                count += allowed.low > allowed.high
        return found[:count]

    def favor(self, const Py_ssize_t[::1] edge, bint is_tail, Py_ssize_t new):
        """Make these edges exact for one of their ends, in the move of a label."""
        cdef Py_ssize_t i, e, u, v, column = new - self.first_label
        cdef Range allowed
        cdef double sent
        for i in range(edge.shape[0]):
            e = edge[i]
            u, v, allowed = self.tail[e], self.head[e], self.range_of(e, new)
            sent = (allowed.high if is_tail else allowed.low) - self.flow[e * self.width + column]
            self.flow[e * self.width + column] += sent
            self.excess[u * self.width + column] -= sent
            self.excess[v * self.width + column] += sent
            self.pending[column >> 6, u] |= <uint64_t>1 << (column & 63)
            self.pending[column >> 6, v] |= <uint64_t>1 << (column & 63)

    cdef void refit(
        self, Py_ssize_t e, Py_ssize_t new, bint tail_moves, bint head_moves
    ) noexcept nogil:
        """Restate an edge before the labels change. The ends' excesses follow."""
        cdef Py_ssize_t word
        refit_edge(self, e, new, tail_moves, head_moves)
        for word in range(self.pending.shape[0]):
            self.pending[word, self.tail[e]] = self.pending[word, self.head[e]] = UINT64_MAX


cdef inline Edge edge_under(
    LabelFlows self, Py_ssize_t e, Py_ssize_t a, Py_ssize_t b
) noexcept nogil:
    cdef const double* from_tail = &self.pair_cost[a, self.first_label]
    cdef const double* from_head = &self.pair_cost[b, self.first_label]
    return Edge(self.rounding, self.weight[e], self.cost(e, a, b), from_tail, from_head)


cdef inline double fitted(Edge edge, Py_ssize_t j, double flow) noexcept nogil:
    """The nearest flow that lies between `low` and `high`."""
    cdef double low = edge.now - in_units(edge.rounding, edge.weight * edge.from_tail[j])
    cdef double high = in_units(edge.rounding, edge.weight * edge.from_head[j])
    return min(max(flow, min(low, high)), max(low, high))


cdef cloned open_edges(LabelFlows self) except -1 nogil:
    cdef Py_ssize_t e, u, v, width = self.width
    cdef double* excess = self.excess
    cdef int64_t work = 0
    cdef Edge edge
    for e in range(self.tail.shape[0]):
        u, v = self.tail[e], self.head[e]
        edge = edge_under(self, e, self.label[u], self.label[v])
        open_row(edge, self.flow + e * width, excess + u * width, excess + v * width, width)
        tick(&work, width)
    return 0


cdef inline void open_row(Edge edge, row flow, row tail, row head, Py_ssize_t width) noexcept nogil:
    """Split what the edge costs now, and pass on what fits of the tail's excess."""
    cdef Py_ssize_t j
    cdef double half = nearest_whole(edge.now / 2)
    for j in range(width):
        flow[j] = fitted(edge, j, half + max(tail[j], 0))
        tail[j] += edge.now - flow[j]
        head[j] += flow[j]


cdef cloned spread_edges(LabelFlows self, bint is_forward) except -1 nogil:
    cdef Py_ssize_t i, e, u, v, m = self.tail.shape[0], width = self.width
    cdef double* excess = self.excess
    cdef int64_t work = 0
    cdef Edge edge
    for i in range(m):
        e = i if is_forward else m - 1 - i
        u, v = self.tail[e], self.head[e]
        edge = edge_under(self, e, self.label[u], self.label[v])
        spread_row(edge, self.flow + e * width, excess + u * width, excess + v * width, width)
        tick(&work, width)
    return 0


cdef inline void spread_row(
    Edge edge, row flow, row tail, row head, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t j
    cdef double sent
    for j in range(width):
        sent = fitted(edge, j, flow[j] + nearest_whole(OVERSHOOT * (tail[j] - head[j]))) - flow[j]
        flow[j] += sent
        tail[j] -= sent
        head[j] += sent


cdef cloned refit_edge(
    LabelFlows self, Py_ssize_t e, Py_ssize_t new, bint tail_moves, bint head_moves
) noexcept nogil:
    cdef Py_ssize_t u = self.tail[e], v = self.head[e], a = self.label[u], b = self.label[v]
    cdef Py_ssize_t width = self.width
    cdef double* flow = self.flow + e * width
    cdef double of_tail = self.cost(e, a, b), of_head = 0
    if tail_moves:
        a, of_tail = new, flow[new - self.first_label]
    if head_moves:
        b, of_head = new, flow[new - self.first_label]
    cdef Edge edge = edge_under(self, e, a, b)
    refit_row(edge, of_tail, of_head, flow, self.excess + u * width, self.excess + v * width, width)
    return 0


cdef inline void refit_row(
    Edge edge, double of_tail, double of_head, row flow, row tail, row head, Py_ssize_t width
) noexcept nogil:
    """`of_tail` and `of_head` are the old flows of the labels that the two ends will have.

    Counted from those labels, the old flow gave the ends `of_tail - flow` and `flow - of_head`.
    """
    cdef Py_ssize_t j
    cdef double old
    for j in range(width):
        old = flow[j]
        flow[j] = fitted(edge, j, old - of_head)
        tail[j] += (edge.now - flow[j]) - (of_tail - old)
        head[j] += flow[j] - (old - of_head)


cdef cloned mark_excesses(LabelFlows self, int64_t* count) except -1 nogil:
    cdef Py_ssize_t v, word, j
    cdef uint64_t marks, total = 0
    cdef const double* excess
    cdef int64_t work = 0
    for v in range(self.label.shape[0]):
        for word in range(self.pending.shape[0]):
            marks, excess = 0, self.excess + v * self.width + 64 * word
            for j in range(min(64, self.width - 64 * word)):
                marks |= <uint64_t>(excess[j] > 0) << j
                total += excess[j] > 0
            self.pending[word, v] = marks
        tick(&work, self.width)
    count[0] = total
    return 0
