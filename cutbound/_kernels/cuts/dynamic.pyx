"""Keep a flow maximal while costs and capacities change, in time that follows the change.

Invariant of `sides`, a minimum cut: no residual arc leaves the source side, no deficit lies in it
and no excess outside. A change first fills any arc that leaves; then each misplaced excess or
deficit cancels within its side, or else crosses with all that it reaches.

Invariant of `settled`: a vertex is on a side if and only if a path of arcs with more than `slack`
joins it to a root of that side with more than `slack`. Such paths form two forests, and only the
trees that a change has broken are grown again. With no slack, the source forest is the smallest
source side, and no other is kept.

Source: Kohli and Torr (2007).
"""

import numpy as np

cimport cython
from libc.stdint cimport INT64_MAX, UINT32_MAX, int8_t, int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from .augmenting cimport OPPOSITE, PathSearch
from ..interrupt cimport tick
from ..memory cimport allocate
from .network cimport Layout, ResidualNetwork, head_of, set_residuals, sign_of
from .terms cimport FREE, SINK, SOURCE
from ..typedefs cimport vertex_t

cdef uint32_t ROOT = UINT32_MAX


@cython.final
cdef class DynamicFlow:
    """Takes over a solved network that has no terminal.

    `supply` and `capacity` are its excesses before any flow and its forward capacities, in units.
    """

    cdef ResidualNetwork network
    cdef Layout net
    cdef PathSearch paths
    cdef readonly object sides, settled
    cdef int8_t[::1] side, forest
    cdef int64_t[::1] supply, capacity
    cdef int64_t slack, work
    cdef uint32_t* arc_of    # each edge's forward arc
    cdef int32_t* edge_of    # each arc's edge
    cdef uint32_t* up        # the arc from a settled vertex to its parent, or ROOT
    cdef vertex_t* touched   # the vertices whose excess, arcs or tree may have changed
    cdef uint8_t* is_touched
    cdef Py_ssize_t n_touched
    cdef vertex_t* queue
    cdef list memory

    def __cinit__(self, ResidualNetwork network, sides, supply, capacity, int64_t slack):
        self.network, self.net, self.slack, self.memory = network, network.layout, slack, []
        cdef Py_ssize_t e, n = self.net.n, m = network.terms.m
        self.side = self.sides = sides
        self.forest = self.settled = np.empty(n, np.int8)
        self.supply, self.capacity = supply, capacity
        self.paths = PathSearch(network, sides, OPPOSITE)
        self.paths.keeps_trail = True
        self.touched = <vertex_t*>allocate(self.memory, n * sizeof(vertex_t))
        self.is_touched = <uint8_t*>allocate(self.memory, n)
        self.arc_of = <uint32_t*>allocate(self.memory, m * sizeof(uint32_t))
        self.edge_of = <int32_t*>allocate(self.memory, 2 * m * sizeof(int32_t))
        self.up = <uint32_t*>allocate(self.memory, n * sizeof(uint32_t))
        self.queue = <vertex_t*>allocate(self.memory, n * sizeof(vertex_t))
        cdef uint32_t* cursor = self.up
        cdef vertex_t u, v
        with nogil:
            memcpy(cursor, self.net.first, n * sizeof(uint32_t))
            for e in range(m):
                u, v = network.terms.tail[e], network.terms.head[e]
                if u == v:
                    continue
                self.arc_of[e] = cursor[u]
                self.edge_of[cursor[u]] = self.edge_of[cursor[v]] = <int32_t>e
                cursor[u] += 1
                cursor[v] += 1
                tick(&self.work, 4)
        self.touch_all()

    def touch_all(self):
        """Forget the forests, after a solver has worked on the whole network."""
        cdef vertex_t v
        with nogil:
            memset(&self.forest[0], FREE, self.net.n)
            memset(self.is_touched, 1, self.net.n)
            for v in range(self.net.n):
                self.touched[v] = v
        self.n_touched = self.net.n

    cdef inline void touch(self, vertex_t v) noexcept nogil:
        if not self.is_touched[v]:
            self.is_touched[v], self.touched[self.n_touched] = 1, v
            self.n_touched += 1

    def set_supplies(self, const Py_ssize_t[::1] vertex, const int64_t[::1] supply):
        cdef Py_ssize_t i, v
        with nogil:
            for i in range(vertex.shape[0]):
                v = vertex[i]
                if supply[i] != self.supply[v]:
                    self.net.excess[v] += supply[i] - self.supply[v]
                    self.supply[v] = supply[i]
                    self.touch(<vertex_t>v)

    def set_capacities(
        self, const Py_ssize_t[::1] edge, const int64_t[::1] forward, const int64_t[::1] backward
    ):
        cdef Layout net = self.net
        cdef Py_ssize_t i, e
        cdef int64_t before, flow
        cdef uint32_t a
        cdef vertex_t u, v
        with nogil:
            for i in range(edge.shape[0]):
                e = edge[i]
                u, v = self.network.terms.tail[e], self.network.terms.head[e]
                if u == v:
                    continue
                a = self.arc_of[e]
                before = self.capacity[e] - net.arc[a].residual
                if self.side[u] == self.side[v]:
                    flow = min(max(before, -backward[i]), forward[i])
                else:
                    flow = forward[i] if self.side[u] == SOURCE else -backward[i]
                self.capacity[e] = forward[i]
                set_residuals(&net, u, v, a, net.arc[a].mate, forward[i] - flow, backward[i] + flow)
                net.excess[u] -= flow - before
                net.excess[v] += flow - before
                self.touch(u)
                self.touch(v)
                tick(&self.work, 8)

    def restore(self, int64_t budget):
        """Make the flow maximal again, or give up after `budget` arcs and return False."""
        cdef Py_ssize_t n_changed = self.n_touched
        cdef bint is_done
        self.paths.effort = 0
        with nogil:
            is_done = self.clear(SOURCE, n_changed, budget) and self.clear(SINK, n_changed, budget)
            if not is_done:
                self.network.list_roots()
        return is_done

    cdef int clear(self, int side, Py_ssize_t n_changed, int64_t budget) except -1 nogil:
        """Rid one side of the excess or deficit that belongs on the other."""
        cdef Layout net = self.net
        cdef vertex_t* queue = self.paths.queue
        cdef Py_ssize_t i, count, n_origins = n_changed
        cdef uint32_t a
        cdef vertex_t v
        memcpy(queue, self.touched, n_changed * sizeof(vertex_t))
        while self.paths.effort <= budget:
            count = 0
            for i in range(n_origins):
                queue[count] = v = queue[i]
                count += (self.side[v] == side) & (sign_of(side) * net.excess[v] < 0)
            n_origins = count
            if n_origins == 0:
                return True
            if not self.paths.search_from(n_origins, INT64_MAX):
                for i in range(self.paths.n_seen):
                    self.side[queue[i]] = 1 - side
            for i in range(self.paths.trail_length):
                a = <uint32_t>self.paths.trail[i, 0]
                self.touch(head_of(net.link[a]))
                self.touch(head_of(net.link[net.arc[a].mate]))
            self.paths.trail_length = 0
        return False

    cdef inline bint holds(self, uint32_t up, int side) noexcept nogil:
        """Whether the arc from a vertex to a parent may be part of the forest of `side`."""
        return self.net.arc[up if side == SINK else self.net.arc[up].mate].residual > self.slack

    cdef inline int root_side(self, vertex_t v) noexcept nogil:
        if self.net.excess[v] > self.slack:
            return SOURCE
        return SINK if self.slack and self.net.excess[v] < -self.slack else FREE

    cdef int release_orphans(self) except -1 nogil:
        """Free each touched vertex whose hold on its forest is gone, and all that hangs from it."""
        cdef Layout net = self.net
        cdef Py_ssize_t i, count, n_changed = self.n_touched
        cdef uint32_t a
        cdef vertex_t v, w
        for i in range(n_changed):
            v = self.touched[i]
            if self.forest[v] == FREE or self.root_side(v) == self.forest[v]:
                continue
            if self.up[v] != ROOT and self.holds(self.up[v], self.forest[v]):
                continue
            self.forest[v], self.queue[0], count = FREE, v, 1
            while count:
                count -= 1
                v = self.queue[count]
                self.touch(v)
                for a in range(net.first[v], net.first[v + 1]):
                    w = head_of(net.link[a])
                    if self.forest[w] != FREE and self.up[w] == net.arc[a].mate:
                        self.forest[w], self.queue[count], count = FREE, w, count + 1
                tick(&self.work, 8)
        return 0

    cdef int regrow(self) except -1 nogil:
        """Hang the touched vertices from roots or neighbours, and all that they reach from them."""
        cdef Layout net = self.net
        cdef Py_ssize_t i, count = 0
        cdef uint32_t a
        cdef int side
        cdef vertex_t v, w
        for i in range(self.n_touched):
            v = self.touched[i]
            side = self.root_side(v)
            if side != FREE:
                self.forest[v], self.up[v] = side, ROOT
        for i in range(self.n_touched):
            v = self.touched[i]
            a = net.first[v]
            while self.forest[v] == FREE and a < net.first[v + 1]:
                side = self.forest[head_of(net.link[a])]
                if side != FREE and self.holds(a, side):
                    self.forest[v], self.up[v] = side, a
                a += 1
            self.queue[count] = v
            count += self.forest[v] != FREE
            tick(&self.work, 8)
        i = 0
        while i < count:
            v, i = self.queue[i], i + 1
            side = self.forest[v]
            for a in range(net.first[v], net.first[v + 1]):
                w = head_of(net.link[a])
                if self.forest[w] == FREE and self.holds(net.arc[a].mate, side):
                    self.forest[w], self.up[w] = side, net.arc[a].mate
                    self.queue[count], count = w, count + 1
            tick(&self.work, 8)
        return 0

    def settle(self):
        """Bring `settled` up to date with a maximum flow."""
        cdef Py_ssize_t i
        with nogil:
            self.release_orphans()
            self.regrow()
            for i in range(self.n_touched):
                self.is_touched[self.touched[i]] = 0
        self.n_touched = 0

    def edges_at(self, const Py_ssize_t[::1] vertex):
        """The edges of these vertices. One between two of them comes twice."""
        cdef const uint32_t* first = self.net.first
        cdef Py_ssize_t i, count = 0
        cdef uint32_t a
        for i in range(vertex.shape[0]):
            count += first[vertex[i] + 1] - first[vertex[i]]
        edges = np.empty(count, np.intp)
        cdef Py_ssize_t[::1] edge = edges
        count = 0
        with nogil:
            for i in range(vertex.shape[0]):
                for a in range(first[vertex[i]], first[vertex[i] + 1]):
                    edge[count], count = self.edge_of[a], count + 1
        return edges
