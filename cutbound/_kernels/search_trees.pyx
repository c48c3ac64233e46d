"""Augmenting paths between two breadth-first forests, one from the excesses, one from the deficits.

This beats push-relabel where flow travels only a few steps. It gives up after a set amount of work,
and leaves a pseudoflow for push-relabel to finish.

A vertex's level is its depth from 1, positive in the SOURCE forest, negative in the SINK forest and
0 in neither. Invariant: the roots are the vertices with excess or deficit, every tree arc is
residual, and a vertex below its forest's top level has no residual arc that leaves the forest.
So once the SOURCE forest has no top level, it is the smallest source side of a minimum cut.

Sources: Boykov and Kolmogorov (2004); Goldberg, Hed, Kaplan, Tarjan and Werneck (2011).
"""

import numpy as np

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t

from .interrupt cimport tick
from .network cimport FREE, HEAD_SHIFT, IN, OUT, SINK, SOURCE, Layout, Network, fetch_ahead, push
from .typedefs cimport vertex_t

cdef enum:
    # Values of `parent`. The arc to a real parent is the node's `current`.
    NONE = -1
    ROOT = -2


@cython.final
cdef class Forests:
    """Scratch space for one pass over a network, which must outlive it."""

    cdef Layout net
    cdef int32_t* level
    cdef vertex_t* parent
    cdef uint8_t* listed         # a bit for each side whose `frontier` holds the vertex
    cdef vertex_t* frontier[2]   # each forest's top level, and vertices that have left it
    cdef vertex_t* spare
    cdef vertex_t* orphans       # a ring of n + 1 places
    cdef Py_ssize_t n_frontier[2]
    cdef Py_ssize_t first_orphan, last_orphan
    cdef int32_t top[2]
    cdef int64_t budget, work
    cdef object scratch

    def __cinit__(self, Network network, int64_t budget):
        self.net, self.budget = network.layout, budget
        self.scratch = np.empty((7, self.net.n + 1), np.int32)
        cdef int32_t[:, ::1] rows = self.scratch
        self.level, self.parent, self.listed = &rows[0, 0], &rows[1, 0], <uint8_t*>&rows[2, 0]
        self.frontier[SOURCE], self.frontier[SINK] = &rows[3, 0], &rows[4, 0]
        self.spare, self.orphans = &rows[5, 0], &rows[6, 0]

    cdef void plant(self) noexcept nogil:
        cdef Py_ssize_t v, sources = 0, sinks = 0
        cdef int32_t has_excess, has_deficit
        for v in range(self.net.n):
            has_excess, has_deficit = self.net.node[v].excess > 0, self.net.node[v].excess < 0
            self.level[v], self.listed[v] = has_excess - has_deficit, has_excess | has_deficit << 1
            self.parent[v] = NONE + (ROOT - NONE) * (has_excess | has_deficit)
            self.frontier[SOURCE][sources] = self.frontier[SINK][sinks] = <vertex_t>v
            sources, sinks = sources + has_excess, sinks + has_deficit
        self.n_frontier[SOURCE], self.n_frontier[SINK] = sources, sinks
        self.top[SOURCE] = self.top[SINK] = 1

    cdef inline void enlist(self, int side, vertex_t v) noexcept nogil:
        self.level[v] = self.top[side] * (1 - 2 * side)
        self.frontier[side][self.n_frontier[side]] = v
        self.n_frontier[side] += not (self.listed[v] >> side & 1)
        self.listed[v] |= 1 << side

    cdef inline void orphan(self, vertex_t v) noexcept nogil:
        self.parent[v], self.orphans[self.last_orphan] = NONE, v
        self.last_orphan = self.last_orphan + 1 if self.last_orphan < self.net.n else 0

    cdef inline void adopt(self, int side, vertex_t v) noexcept nogil:
        """Hang an orphan from its shallowest neighbour, or let it go if all are at the top."""
        cdef Layout net = self.net
        cdef int32_t sign = 1 - 2 * side
        cdef uint32_t a, first = net.node[v].first, last = net.node[v + 1].first
        cdef uint32_t depth, flag = OUT if side else IN
        cdef uint64_t best = <uint64_t>-1
        for a in range(first, last):
            # From 0; huge for a vertex outside the forest, or behind a full arc.
            depth = <uint32_t>(sign * self.level[net.link[a] >> HEAD_SHIFT] - 1)
            depth |= <uint32_t>(net.link[a] & flag == 0) << 31
            best = min(best, <uint64_t>depth << 32 | a)
        depth, self.budget = best >> 32, self.budget - (4 + last - first)
        if depth >= <uint32_t>(sign * self.level[v] - 1):
            for a in range(first, last):
                if self.parent[net.link[a] >> HEAD_SHIFT] == v:
                    self.orphan(net.link[a] >> HEAD_SHIFT)
            if depth >= <uint32_t>(self.top[side] - 1):
                self.level[v] = 0
                return
            self.level[v] = sign * <int32_t>(depth + 2)
            if <int32_t>depth + 2 == self.top[side]:
                self.enlist(side, v)
        net.node[v].current, self.parent[v] = <uint32_t>best, net.link[<uint32_t>best] >> HEAD_SHIFT

    cdef inline int64_t bottleneck(self, int side, vertex_t v, int64_t amount) noexcept nogil:
        cdef uint32_t a
        while self.parent[v] >= 0:
            a = self.net.node[v].current
            amount = min(amount, self.net.arc[a if side else self.net.arc[a].mate].residual)
            v, self.budget = self.parent[v], self.budget - 2
        return min(amount, (1 - 2 * side) * self.net.node[v].excess)

    cdef inline void settle(self, int side, vertex_t v, int64_t amount) noexcept nogil:
        """Carry `amount` between v and its root, and mend the forest."""
        cdef Layout net = self.net
        cdef uint32_t up, down
        cdef vertex_t above
        while self.parent[v] >= 0:
            above, up = self.parent[v], net.node[v].current
            down = net.arc[up].mate
            if net.arc[up if side else down].residual == amount:
                self.orphan(v)
            if side:
                push(&net, v, above, up, down, amount)
            else:
                push(&net, above, v, down, up, amount)
            v = above
        if net.node[v].excess == 0:
            self.orphan(v)
        # Giving up in mid-repair is safe, as the flow is whole.
        while self.first_orphan != self.last_orphan and self.budget >= 0:
            v = self.orphans[self.first_orphan]
            self.first_orphan = self.first_orphan + 1 if self.first_orphan < net.n else 0
            self.adopt(side, v)
        self.first_orphan = self.last_orphan = 0

    cdef inline int grow(self, int side) except -1 nogil:
        """Scan a forest's top level, and augment wherever it meets the other forest."""
        cdef Layout net = self.net
        cdef int32_t* level = self.level
        cdef int32_t sign = 1 - 2 * side, scanned = sign * self.top[side]
        cdef Py_ssize_t i, count = self.n_frontier[side]
        cdef vertex_t* vertices = self.frontier[side]
        cdef uint32_t a, b, last, flag = IN if side else OUT
        cdef vertex_t v, w
        cdef int64_t amount, before
        self.frontier[side], self.spare, self.n_frontier[side] = self.spare, vertices, 0
        self.top[side] += 1
        for i in range(count):
            self.listed[vertices[i]] &= ~(1 << side)
        for i in range(count):
            fetch_ahead(&net, vertices, i, count, True)
            v, before = vertices[i], self.budget
            a, last = net.node[v].first, net.node[v + 1].first
            self.budget -= last - a
            while a < last and level[v] == scanned and self.budget >= 0:
                w = net.link[a] >> HEAD_SHIFT
                if (sign * level[w] > 0) | (net.link[a] & flag == 0):
                    a += 1
                    continue
                b = net.arc[a].mate
                if level[w] == 0:
                    self.parent[w], net.node[w].current = v, b
                    self.enlist(side, w)
                    a += 1
                    continue
                amount = self.bottleneck(side, v, net.arc[b if side else a].residual)
                amount = self.bottleneck(1 - side, w, amount)
                if side:
                    push(&net, w, v, b, a, amount)
                else:
                    push(&net, v, w, a, b, amount)
                self.settle(side, v, amount)
                self.settle(1 - side, w, amount)
            tick(&self.work, before - self.budget)
        return 0


def suitable_budget(Network network):
    """The work worth trying here, or 0.

    Flow stays local on very sparse graphs, and on sparse ones without hubs if many vertices
    start with an excess or a deficit.
    """
    cdef Layout net = network.layout
    cdef Py_ssize_t v
    cdef int64_t degree, largest = 0, n_joined = 0, n_roots = 0, n_arcs = net.node[net.n].first
    with nogil:
        for v in range(net.n):
            degree = net.node[v + 1].first - net.node[v].first
            largest, n_joined = max(largest, degree), n_joined + (degree > 0)
            n_roots += net.node[v].excess != 0
    if n_arcs <= 4.25 * n_joined and 100 * n_roots >= n_joined:
        return 30 * (n_arcs + n_joined)
    if n_arcs <= 16 * n_joined and largest * n_joined <= 10 * n_arcs and 4 * n_roots >= n_joined:
        return 16 * (n_arcs + n_joined)
    return 0


def solve(Network network, int64_t budget):
    """As `push_relabel.solve`, or None once about `budget` arcs have been looked at."""
    cdef Forests forests = Forests(network, budget)
    sides = network.terminals.copy()
    cdef int8_t[::1] side = sides
    cdef Py_ssize_t v
    with nogil:
        forests.plant()
        while forests.n_frontier[SOURCE] and forests.budget >= 0:
            forests.grow(SOURCE)
            if forests.n_frontier[SOURCE]:
                forests.grow(SINK)
        for v in range(forests.net.n):
            side[v] = (forests.level[v] <= 0) if side[v] == FREE else side[v]
            # Push-relabel expects each vertex to start at its first arc.
            forests.net.node[v].current = forests.net.node[v].first
    return sides if forests.budget >= 0 else None
