"""Find the cuts lighter than a limit, by fixing one vertex after another on a side.

Vertices before a given turn are fixed. Invariant: the flow between the two fixed sets is a
maximum one, and `side` is a minimum cut that agrees with them. To try the next vertex on its
other side is then to augment from it alone, which mostly stays local. After a failure the flow
may stay, since it only circulates within one fixed set.

Sources: Vazirani and Yannakakis (1992); Hao and Orlin (1994) for keeping the flow.
"""

import numpy as np

cimport cython
from libc.stdint cimport int8_t, int64_t, uint32_t

from .interrupt cimport tick
from .network cimport HEAD_SHIFT, Layout, Network
from .typedefs cimport vertex_t


@cython.final
cdef class Search:
    """The vertices must be numbered in the order of their turns."""

    cdef Layout net
    cdef int8_t[::1] side, is_seen
    cdef vertex_t[::1] queue
    cdef uint32_t[::1] way_back  # the arc from each vertex seen to the one that it was seen from
    cdef int64_t[:, ::1] trail   # arcs, and the flow put on them
    cdef int64_t work
    cdef Py_ssize_t n_seen
    cdef bint keeps_trail
    cdef Network network
    cdef readonly object sides
    cdef Py_ssize_t trail_length
    cdef readonly int64_t effort  # arcs looked at

    def __cinit__(self, Network network):
        self.network, self.net = network, network.layout
        self.side = self.sides = np.zeros(self.net.n, np.int8)
        self.is_seen = np.zeros(self.net.n, np.int8)
        self.queue, self.way_back = np.empty(self.net.n, np.int32), np.empty(self.net.n, np.uint32)
        self.trail = np.empty((64, 2), np.int64)

    cdef inline void shift(self, uint32_t a, int64_t amount) noexcept nogil:
        self.net.arc[a].residual -= amount
        self.net.arc[self.net.arc[a].mate].residual += amount

    cdef int64_t augment(self, vertex_t origin, uint32_t last, int64_t amount) except -1 nogil:
        """Send what fits, up to `amount`, along `last` and the way back from there."""
        cdef Layout net = self.net
        cdef uint32_t a, used
        cdef int is_sending
        for is_sending in range(2):
            a = last
            while amount:
                used = a if self.side[origin] == 0 else net.arc[a].mate
                if not is_sending:
                    amount = min(amount, net.arc[used].residual)
                else:
                    self.shift(used, amount)
                    if self.keeps_trail:
                        self.record(used, amount)
                self.effort += 1
                if net.link[a] >> HEAD_SHIFT == <uint32_t>origin:
                    break
                a = self.way_back[net.link[a] >> HEAD_SHIFT]
        return amount

    cdef int record(self, uint32_t a, int64_t amount) except -1 nogil:
        if self.trail_length == self.trail.shape[0]:
            with gil:
                self.trail = np.concatenate([self.trail, self.trail])
        self.trail[self.trail_length, 0], self.trail[self.trail_length, 1] = a, amount
        self.trail_length += 1
        return 0

    cdef int64_t search(self, vertex_t origin, int64_t wanted) except -1 nogil:
        """One breadth-first search, with the flow that it adds. 0 if it found the whole closure."""
        cdef Layout net = self.net
        cdef int8_t own = self.side[origin]
        cdef Py_ssize_t i = 0, end = 1
        cdef int64_t found = 0, sent, before = self.effort, deadline = 0
        cdef uint32_t a, mate
        cdef vertex_t v, w
        self.queue[0], self.is_seen[origin] = origin, 1
        # Once its paths are full, a search tree only wastes time.
        while i < end and found < wanted and (found == 0 or self.effort < deadline):
            v = self.queue[i]
            i += 1
            for a in range(net.first[v], net.first[v + 1]):
                w, mate = net.link[a] >> HEAD_SHIFT, net.arc[a].mate
                self.effort += 1
                if self.is_seen[w] or self.side[w] != own:
                    continue
                if net.arc[a if own else mate].residual == 0:
                    continue
                if w > origin:
                    self.is_seen[w], self.way_back[w], self.queue[end] = 1, mate, w
                    end += 1
                    continue
                sent = self.augment(origin, mate, wanted - found)
                if sent == 0:
                    break
                found, deadline = found + sent, 2 * self.effort - before + 32
                if found == wanted:
                    break
        for i in range(end):
            self.is_seen[self.queue[i]] = 0
        self.n_seen = end
        tick(&self.work, 4 * (self.effort - before + 1))
        return found

    def advance(self, vertex_t turn, int64_t limit, bint keeps_trail, int64_t most_effort):
        """Find the first vertex from `turn` on that costs less than `limit` to put across.

        Returns it, that cost, the vertices that must go with it, and the trail's length before
        it. Without such a vertex, or once past `most_effort`, returns the next turn, and None
        for the vertices.
        """
        cdef int64_t cost = limit, sent
        cdef Py_ssize_t mark = 0
        self.keeps_trail = keeps_trail
        with nogil:
            while turn < self.net.n and cost >= limit and self.effort <= most_effort:
                cost, sent, mark, turn = 0, 1, self.trail_length, turn + 1
                while sent and cost < limit:
                    sent = self.search(turn - 1, limit - cost)
                    cost += sent
        if cost >= limit:
            return turn, 0, None, 0
        return turn - 1, cost, np.array(self.queue[:self.n_seen]), mark

    def undo(self, Py_ssize_t mark):
        """Take back the flow that is on the trail from `mark` on."""
        cdef Py_ssize_t i
        for i in reversed(range(mark, self.trail_length)):
            self.shift(<uint32_t>self.trail[i, 0], -self.trail[i, 1])
        self.trail_length = mark
