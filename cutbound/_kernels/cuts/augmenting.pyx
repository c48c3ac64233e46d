"""Augmenting paths from one vertex, for flows that mostly stay close to it.

Nothing here takes time in proportion to the whole network, as a call of the general solvers does.
An origin on the SINK side sends flow, and one on the SOURCE side draws it.
"""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.stdint cimport UINT32_MAX, int8_t, int32_t, int64_t, uint32_t
from libc.string cimport memset

from ..interrupt cimport tick
from ..memory cimport allocate
from .network cimport Layout, ResidualNetwork, carry, copied, head_of, leads_on
from ..typedefs cimport vertex_t

cdef uint32_t ORIGIN = UINT32_MAX  # in place of a way back


@cython.final
cdef class PathSearch:
    def __cinit__(self, ResidualNetwork network, int8_t[::1] sides, Targets targets):
        self.network, self.net, self.targets, self.memory = network, network.layout, targets, []
        self.sides, self.side = sides.base, &sides[0]
        self.is_seen = <int8_t*>allocate(self.memory, self.net.n)
        self.queue = <vertex_t*>allocate(self.memory, self.net.n * sizeof(vertex_t))
        self.way_back = <uint32_t*>allocate(self.memory, self.net.n * sizeof(uint32_t))
        self.trail = np.empty((64, 2), np.int64)
        memset(self.is_seen, 0, self.net.n)

    cdef int64_t search(self, vertex_t origin, int64_t wanted) except -1 nogil:
        """One breadth-first search within the side of `origin`.

        Returns the flow that it adds, which is 0 only if it has reached all that it can.
        """
        cdef Layout net = self.net
        cdef int8_t* is_seen = self.is_seen
        cdef const int8_t* side = self.side
        cdef vertex_t* queue = self.queue
        cdef int8_t own = side[origin]
        cdef int32_t group = self.target_group
        cdef Py_ssize_t i = 0, end = 1
        cdef int64_t sent, found = 0, before = self.effort, deadline = 0
        cdef uint32_t a
        cdef vertex_t v, w
        queue[0], is_seen[origin], self.way_back[origin] = origin, 1, ORIGIN
        # Once its paths are full, a search tree only wastes time.
        while i < end and found < wanted and (found == 0 or self.effort < deadline):
            v, i = queue[i], i + 1
            for a in range(net.first[v], net.first[v + 1]):
                w = head_of(net.link[a])
                self.effort += 1
                if is_seen[w] | (side[w] != own) | (~leads_on(net.link[a], 1 - own) & 1):
                    continue
                if not (w < origin if self.targets == EARLIER else self.group[w] == group):
                    is_seen[w], self.way_back[w], queue[end] = 1, net.arc[a].mate, w
                    end += 1
                    continue
                sent = self.augment(w, net.arc[a].mate, wanted - found)
                if sent:
                    found, deadline = found + sent, 2 * self.effort - before + 32
                if sent == 0 or found == wanted:
                    break
        for i in range(end):
            is_seen[queue[i]] = 0
        self.n_seen = end
        tick(&self.work, 4 * (self.effort - before + 1))
        return found

    cdef int64_t augment(self, vertex_t target, uint32_t last, int64_t amount) except -1 nogil:
        """Send what fits, up to `amount`, along the target's arc `last` and the way back."""
        cdef Layout net = self.net
        cdef int8_t own = self.side[target]
        cdef uint32_t used, a = last
        while a != ORIGIN and amount:
            amount = min(amount, net.arc[net.arc[a].mate if own else a].residual)
            a, self.effort = self.way_back[head_of(net.link[a])], self.effort + 1
        a = last
        while a != ORIGIN and amount:
            used = net.arc[a].mate if own else a
            shift(&net, used, amount)
            if self.keeps_trail:
                if self.trail_length == self.trail.shape[0]:
                    with gil:
                        self.trail = np.concatenate([self.trail, self.trail])
                self.trail[self.trail_length, 0], self.trail[self.trail_length, 1] = used, amount
                self.trail_length += 1
            a, self.effort = self.way_back[head_of(net.link[a])], self.effort + 1
        return amount

    cdef void undo(self, Py_ssize_t mark) noexcept nogil:
        """Take back the flow that is on the trail from `mark` on."""
        cdef Py_ssize_t i
        for i in reversed(range(mark, self.trail_length)):
            shift(&self.net, self.net.arc[self.trail[i, 0]].mate, self.trail[i, 1])
        self.trail_length = mark

    cdef object reached(self):
        return copied(self.queue, self.n_seen, cnp.NPY_INT32)


cdef inline void shift(const Layout* net, uint32_t a, int64_t amount) noexcept nogil:
    cdef uint32_t mate = net.arc[a].mate
    carry(net, head_of(net.link[mate]), head_of(net.link[a]), a, mate, amount)
