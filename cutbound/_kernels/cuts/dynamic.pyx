"""Keep a flow maximal while costs and capacities change, in time that follows the change.

Invariant of `side`, a minimum cut: no residual arc leaves the source side, no deficit lies in it
and no excess outside. A change first fills any arc that leaves; then each misplaced excess or
deficit cancels within its side, or else crosses with all that it reaches.

Invariant of `settled`: a vertex is on a side if and only if a path of arcs with more than `slack`
joins it to a root of that side with more than `slack`. Such a path is looked for only where a
change may have broken it, and is then kept as part of a forest. With no slack, the source side is
the smallest one, and all other vertices count as on the sink side.

Source: Kohli and Torr (2007).
"""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from ..interrupt cimport tick
from ..memory cimport allocate
from ..typedefs cimport prefetch, vertex_t
from .network cimport ResidualNetwork, copied, sign_of
from .paged_arcs cimport PagedArcs, Row, Step, reserve
from .terms cimport (
    FREE, SINK, SOURCE, Terms, capacity_at, data_of, excess_at, larger_capacity, terms_of,
)
from .units cimport MOST_UNITS

cnp.import_array()

cdef enum:
    # The marks of a vertex.
    SEEN = 1       # by the search in hand
    TOUCHED = 2    # its excess or its arcs have changed, or a neighbour has lost its side
    ROOTED = 4     # `up` leads from it to a root
    WITHDRAWN = 8  # its excess lacks its own costs

cdef enum:
    UNKNOWN = -1  # as the second residual of an edge: the first lacks the edge's capacity
    NO_ARC = 0x7FFFFFFF
    ARCS_PER_ORIGIN = 32  # at least, until its excess or deficit has found its place

cdef struct Way:
    uint32_t arc   # along which a search saw a vertex
    int32_t place  # of that arc's tail in the queue

cdef Way ORIGIN = Way(NO_ARC, 0)


@cython.final
cdef class DynamicFlow:
    """Takes over a solved network that has no terminal, and `settled`, which it keeps up to date.

    The owner calls `withdraw` before it changes a number of the problem, and `restore` after.
    """

    cdef readonly PagedArcs arcs
    cdef readonly object settled
    cdef object edges
    cdef Terms terms
    cdef int64_t* residual
    cdef Step* step
    cdef int64_t* excess
    cdef int8_t* side
    cdef int8_t* settled_side
    cdef int8_t unsettled
    cdef uint8_t* marks
    cdef uint32_t* up  # the arc from a vertex to its parent in the forest, or NO_ARC
    cdef vertex_t* queue
    cdef Way* way_back  # for each place in the queue
    cdef vertex_t* touched
    cdef int32_t* withdrawn  # the edges whose second residual is UNKNOWN
    cdef Py_ssize_t n_touched, n_seen, n_withdrawn
    cdef int64_t slack, budget, work
    cdef list memory

    def __cinit__(self, ResidualNetwork network, settled, int64_t slack):
        cdef Py_ssize_t n = network.terms.n
        self.arcs, self.terms, self.memory = PagedArcs(network), network.terms, []
        self.residual, self.step = self.arcs.residual, self.arcs.step
        self.excess = network.layout.excess
        self.settled, self.settled_side = settled, <int8_t*>data_of(settled, cnp.NPY_INT8)
        self.slack, self.unsettled = slack, FREE if slack else SINK
        self.side = <int8_t*>allocate(self.memory, n)
        self.marks = <uint8_t*>allocate(self.memory, n)
        self.up = <uint32_t*>reserve(self.memory, n * sizeof(uint32_t))
        self.way_back = <Way*>reserve(self.memory, n * sizeof(Way))
        self.queue = <vertex_t*>reserve(self.memory, n * sizeof(vertex_t))
        self.touched = <vertex_t*>reserve(self.memory, n * sizeof(vertex_t))
        self.withdrawn = <int32_t*>reserve(self.memory, self.terms.m * sizeof(int32_t))
        memcpy(self.side, data_of(network.sides, cnp.NPY_INT8), n)
        memset(self.marks, 0, n)

    cdef inline void touch(self, vertex_t v) noexcept nogil:
        if not self.marks[v] & TOUCHED:
            self.marks[v] |= TOUCHED
            self.touched[self.n_touched], self.n_touched = v, self.n_touched + 1

    cdef inline int64_t room(self, uint32_t a, int side) noexcept nogil:
        """The residual capacity for a step along `a` toward the roots of `side`."""
        return self.residual[a ^ (side == SOURCE)]

    cdef inline void see(self, vertex_t v, Way way_back) noexcept nogil:
        self.marks[v] |= SEEN
        self.queue[self.n_seen], self.way_back[self.n_seen] = v, way_back
        self.n_seen += 1

    cdef inline const Row* visit(self, Py_ssize_t i) except NULL nogil:
        """The row at a place in `queue`, which is paid for from the budget."""
        cdef const Row* row
        cdef Py_ssize_t j
        # Each stage asks for what the one before has made known.
        if i + 8 < self.n_seen:
            prefetch(self.arcs.row + self.queue[i + 8])
            prefetch(self.step + self.arcs.row_of(self.queue[i + 4]).start)
            row = self.arcs.row_of(self.queue[i + 2])
            for j in range(row.start, row.stop):
                prefetch(self.residual + self.step[j].arc)
        row = self.arcs.row_of(self.queue[i])
        self.budget -= 1 + row.stop - row.start
        tick(&self.work, 4 + 4 * (row.stop - row.start))
        return row

    cdef int end_search(self) noexcept nogil:
        """Leaves what the search saw in `queue`, and returns how many that is."""
        cdef Py_ssize_t i, count = self.n_seen
        for i in range(count):
            self.marks[self.queue[i]] &= ~SEEN
        self.n_seen, self.budget = 0, self.budget - count
        return <int>count

    def withdraw(self, edges, const vertex_t[::1] vertex, const vertex_t[::1] edge):
        """Take these vertices' costs and edges' capacities out. `edges` may be new arrays."""
        cdef Terms terms = terms_of(self.terms.n, edges, self.arcs.network.costs)
        terms.scale, terms.ceiling = self.terms.scale, self.terms.ceiling
        self.edges, self.terms = edges, terms
        cdef Py_ssize_t i, e
        cdef vertex_t v
        for i in range(vertex.shape[0]):
            v = vertex[i]
            if not self.marks[v] & WITHDRAWN:
                self.marks[v] |= WITHDRAWN
                self.excess[v] -= excess_at(&terms, v)
                self.touch(v)
        for i in range(edge.shape[0]):
            e = edge[i]
            self.arcs.row_of(terms.tail[e])
            if self.residual[2 * e + 1] != UNKNOWN:
                self.residual[2 * e + 1] = UNKNOWN
                self.residual[2 * e] -= capacity_at(&terms, terms.forward, e)
                self.touch(terms.tail[e])
                self.touch(terms.head[e])
                self.withdrawn[self.n_withdrawn], self.n_withdrawn = edge[i], self.n_withdrawn + 1

    def withdrawn_edges(self):
        return copied(self.withdrawn, self.n_withdrawn, cnp.NPY_INT32)

    def restore(self, int64_t budget):
        """Put back what was withdrawn, and bring `settled` up to date.

        Returns False after about `budget` arcs, or if the units are too fine for new capacities.
        Only `flows` may be called after that.
        """
        cdef Py_ssize_t i
        cdef vertex_t v
        cdef bint is_done
        self.budget = budget
        with nogil:
            for i in range(self.n_touched):
                v = self.touched[i]
                if self.marks[v] & WITHDRAWN:
                    self.marks[v] ^= WITHDRAWN
                    self.excess[v] += excess_at(&self.terms, v)
            is_done = not (self.terms.is_float and self.n_withdrawn) or self.fits_units()
            while is_done and self.n_withdrawn:
                self.n_withdrawn -= 1
                self.refit(self.withdrawn[self.n_withdrawn])
            is_done = is_done and self.clear() and self.settle()
        return is_done

    cdef int fits_units(self) except -1 nogil:
        """Whether an excess that is cut off at the most units still decides its vertex."""
        cdef Py_ssize_t i, j
        cdef int64_t strength
        cdef vertex_t v
        for i in range(self.n_touched):
            v, strength = self.touched[i], 2 * self.slack
            row = self.arcs.row_of(v)
            for j in range(row.start, row.stop):
                strength += larger_capacity(&self.terms, self.step[j].arc >> 1)
                if strength >= <int64_t>MOST_UNITS:
                    return False
        return True

    cdef void refit(self, Py_ssize_t e) noexcept nogil:
        """Give a withdrawn edge its new capacities, and as much of its flow as the sides allow."""
        cdef vertex_t u = self.terms.tail[e], v = self.terms.head[e]
        cdef int64_t there = capacity_at(&self.terms, self.terms.forward, e)
        cdef int64_t back = capacity_at(&self.terms, self.terms.backward, e)
        cdef int64_t before = -self.residual[2 * e], flow = min(max(before, -back), there)
        if self.side[u] != self.side[v]:
            flow = there if self.side[u] == SOURCE else -back
        self.residual[2 * e], self.residual[2 * e + 1] = there - flow, back + flow
        self.excess[u] -= flow - before
        self.excess[v] += flow - before

    cdef int clear(self) except -1 nogil:
        """Rid each side of the excess or deficit that belongs on the other, within the budget."""
        cdef Py_ssize_t i, n_origins, n_seen, n_changed = self.n_touched
        cdef int side
        cdef bint has_sent
        cdef vertex_t v
        for side in range(SOURCE, SINK + 1):
            memcpy(self.queue, self.touched, n_changed * sizeof(vertex_t))
            n_origins = n_changed
            while n_origins:
                for i in range(n_origins):
                    v = self.queue[i]
                    if self.side[v] == side and sign_of(side) * self.excess[v] < 0:
                        self.see(v, ORIGIN)
                n_origins = self.n_seen
                if ARCS_PER_ORIGIN * n_origins > self.budget:
                    return False
                has_sent = self.search(side)
                if self.budget < 0:
                    return False
                n_seen = self.end_search()
                if not has_sent:
                    for i in range(n_seen):
                        self.side[self.queue[i]] = 1 - side
        return True

    cdef int search(self, int side) except -1 nogil:
        """One breadth-first search from the vertices seen, with flow to each root that it meets.

        Returns whether it sent any. If not, it has seen all that it can reach, or spent the budget.
        """
        cdef Py_ssize_t i = 0, j
        cdef int64_t wanted, before = self.budget, deadline = 0
        cdef bint has_sent = False
        cdef Step step
        cdef Way way
        cdef vertex_t w
        while i < self.n_seen and self.budget >= deadline:
            row, i = self.visit(i), i + 1
            for j in range(row.start, row.stop):
                step, w = self.step[j], self.step[j].vertex
                if self.marks[w] & SEEN or self.side[w] != side or self.room(step.arc, side) == 0:
                    continue
                wanted, way = sign_of(side) * self.excess[w], Way(step.arc, <int32_t>(i - 1))
                if wanted > 0:
                    if not self.augment(side, w, way, wanted):
                        break
                    # Once its paths are full, a search tree only wastes time.
                    has_sent, deadline = True, max(2 * self.budget - before - 32, 0)
                if sign_of(side) * self.excess[w] <= 0:
                    self.see(w, way)
        return has_sent

    cdef bint augment(self, int side, vertex_t root, Way last, int64_t amount) noexcept nogil:
        """Send up to `amount` along the search's path to a root. Returns whether any fits."""
        cdef vertex_t origin = root
        cdef Way way = last
        while way.arc != NO_ARC and amount:
            amount, origin = min(amount, self.room(way.arc, side)), self.queue[way.place]
            way, self.budget = self.way_back[way.place], self.budget - 1
        amount = min(amount, -sign_of(side) * self.excess[origin])
        if amount <= 0:
            return False
        self.excess[root] -= sign_of(side) * amount
        self.excess[origin] += sign_of(side) * amount
        self.touch(root)
        way = last
        while way.arc != NO_ARC:
            self.residual[way.arc] += sign_of(side) * amount
            self.residual[way.arc ^ 1] -= sign_of(side) * amount
            self.touch(self.queue[way.place])
            way, self.budget = self.way_back[way.place], self.budget - 1
        return True

    cdef inline int root_side(self, vertex_t v) noexcept nogil:
        if self.excess[v] > self.slack:
            return SOURCE
        return SINK if self.excess[v] < -self.slack else self.unsettled

    cdef int settle(self) except -1 nogil:
        """Bring `settled` up to date with a maximum flow, within the budget."""
        cdef Py_ssize_t i
        cdef vertex_t v
        for i in range(self.n_touched):
            v = self.touched[i]
            if self.marks[v] & ROOTED and not self.holds(v):
                self.uproot(v)
        i = 0
        while i < self.n_touched:
            v, i = self.touched[i], i + 1
            if self.settled_side[v] != self.unsettled and not self.find_root(v):
                self.unsettle(self.end_search())
            if self.budget < 0:
                return False
        for i in range(self.n_touched):
            v = self.touched[i]
            self.marks[v] ^= TOUCHED
            if self.settled_side[v] == self.unsettled and self.side[v] != self.unsettled:
                self.resettle(v)
        self.n_touched = 0
        return True

    cdef inline bint holds(self, vertex_t v) noexcept nogil:
        """Whether a vertex of the forest still has its own link in it."""
        if self.up[v] == NO_ARC:
            return self.root_side(v) == self.settled_side[v]
        return self.room(self.up[v], self.settled_side[v]) > self.slack

    cdef int uproot(self, vertex_t v) except -1 nogil:
        """Take a vertex out of the forest, with all that hangs from it."""
        cdef Py_ssize_t i = 0, j
        cdef vertex_t w
        self.see(v, ORIGIN)
        while i < self.n_seen:
            self.marks[self.queue[i]] ^= ROOTED
            row, i = self.visit(i), i + 1
            for j in range(row.start, row.stop):
                w = self.step[j].vertex
                if self.marks[w] & ROOTED and self.up[w] == self.step[j].arc ^ 1:
                    self.see(w, ORIGIN)
        return self.end_search()

    cdef int find_root(self, vertex_t v) except -1 nogil:
        """Hang a settled vertex into the forest. If that fails, the search is left to be ended."""
        cdef int side = self.settled_side[v]
        cdef Py_ssize_t i = 0, j
        cdef Step step
        self.see(v, ORIGIN)
        while not self.marks[v] & ROOTED and self.root_side(v) != side:
            row, i = self.visit(i), i + 1
            for j in range(row.start, row.stop):
                step = self.step[j]
                if not self.marks[step.vertex] & SEEN and self.settled_side[step.vertex] == side:
                    if self.room(step.arc, side) > self.slack:
                        self.see(step.vertex, Way(step.arc, <int32_t>(i - 1)))
            if i == self.n_seen:
                return False
            v = self.queue[i]
        if not self.marks[v] & ROOTED:
            self.marks[v], self.up[v] = self.marks[v] | ROOTED, NO_ARC
        cdef Way way = self.way_back[i]
        while way.arc != NO_ARC:
            v = self.queue[way.place]
            self.marks[v], self.up[v] = self.marks[v] | ROOTED, way.arc
            way = self.way_back[way.place]
        self.end_search()
        return True

    cdef int unsettle(self, Py_ssize_t count) except -1 nogil:
        """The start of `queue` leads to no root, which casts doubt on its neighbours."""
        cdef int side = self.settled_side[self.queue[0]]
        cdef Py_ssize_t i, j
        for i in range(count):
            self.settled_side[self.queue[i]] = self.unsettled
            self.touch(self.queue[i])
        for i in range(count):
            row = self.arcs.row_of(self.queue[i])
            for j in range(row.start, row.stop):
                if self.settled_side[self.step[j].vertex] == side:
                    self.touch(self.step[j].vertex)
        return 0

    cdef int resettle(self, vertex_t v) except -1 nogil:
        """Settle a vertex if it is a root or may step to a settled one, and all that it reaches."""
        cdef int side = self.side[v]
        cdef bint is_held = self.root_side(v) == side
        cdef Py_ssize_t i = 0, j
        cdef Step step
        cdef const Row* row = self.arcs.row_of(v)
        for j in range(row.start, row.stop):
            if self.settled_side[self.step[j].vertex] == side:
                is_held |= self.room(self.step[j].arc, side) > self.slack
        if not is_held:
            return 0
        self.settled_side[v] = side
        self.see(v, ORIGIN)
        while i < self.n_seen:
            row, i = self.visit(i), i + 1
            for j in range(row.start, row.stop):
                step = self.step[j]
                if self.settled_side[step.vertex] != self.unsettled:
                    continue
                if self.room(step.arc ^ 1, side) > self.slack:
                    self.settled_side[step.vertex] = side
                    self.see(step.vertex, ORIGIN)
        return self.end_search()

    def flows(self):
        """As `ResidualNetwork.flows`. A withdrawn edge has its last flow."""
        flows = self.arcs.network.flows()
        cdef int64_t[::1] flow = flows
        cdef Terms terms = self.terms
        cdef Py_ssize_t e
        with nogil:
            for e in range(terms.m):
                if self.arcs.has_arcs(terms.tail[e]) or self.arcs.has_arcs(terms.head[e]):
                    flow[e] = -self.residual[2 * e]
                    if self.residual[2 * e + 1] != UNKNOWN:
                        flow[e] += capacity_at(&terms, terms.forward, e)
                tick(&self.work, 2)
        return flows
