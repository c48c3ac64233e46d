"""Push-relabel on a pseudoflow, from a guessed cut.

Every arc across the guess is saturated. Then excess on its sink side is pushed to deficits
there; what cannot reach one joins the source side, whose deficits are then pulled toward its
excess. Afterwards no excess can reach a deficit, so the vertices that excess reaches are the
smallest source side of a minimum cut, whatever the guess. A good guess keeps all flow local.

Both phases are one first-in first-out loop with global relabelling. With `sign` = -1 it sees
every arc reversed and every excess negated.

Invariant: along a residual arc between live vertices the height falls by at most 1, and the
targets (negative `sign` * excess) have height 0.

Sources: Goldberg and Tarjan (1988); Cherkassky and Goldberg (1997) for global relabelling;
Beamer, Asanovic and Patterson (2012) for searching from the unseen side.
"""

import numpy as np

cimport cython
from libc.string cimport memset
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t

from .interrupt cimport tick
from .network cimport (
    FREE, HEAD_SHIFT, IN, OUT, SINK, SOURCE, Layout, Network, Node, fetch_ahead, push,
)
from .typedefs cimport vertex_t

cdef enum:
    UNSEEN = 1 << 30     # the height of a live vertex with no known way to a target
    ABSENT = UNSEEN + 1  # the height of a vertex that is not live
    RELABEL_COST = 6     # in arcs scanned, besides the vertex's own
    FEW_ARCS = 8         # up to here, scanning all arcs without a branch beats keeping a place

# A guess pays while it weighs up to about this many times the lighter trivial cut.
cdef double GUESS_ALLOWANCE = 1.7


@cython.final
cdef class Solver:
    """Scratch space for one pass over a network, which must outlive it."""

    cdef Layout net
    cdef int8_t* side        # per vertex: SOURCE, SINK, or FREE while undecided
    cdef uint8_t* unseen     # 1 until a search queues the vertex; 0 between searches
    cdef int32_t* height
    cdef int32_t* depth      # the distance to any excess or deficit, as the guess found it
    cdef vertex_t* live      # the vertices that this phase still works on, in order
    cdef vertex_t* queue     # after a search, the live vertices by height
    cdef vertex_t* spare
    cdef Py_ssize_t n_live
    cdef int64_t live_arcs
    cdef int64_t work
    cdef object sides, scratch

    def __cinit__(self, Network network, sides):
        self.net, self.sides = network.layout, sides
        # One more than n, as loops write an entry before they know whether to keep it.
        self.scratch = np.empty((6, self.net.n + 1), np.int32)
        cdef int32_t[:, ::1] rows = self.scratch
        cdef int8_t[::1] side = sides
        self.side = &side[0]
        self.height, self.live = &rows[0, 0], &rows[1, 0]
        self.queue, self.spare = &rows[2, 0], &rows[3, 0]
        self.depth, self.unseen = &rows[4, 0], <uint8_t*>&rows[5, 0]
        memset(self.unseen, 0, self.net.n)

    cdef void enliven(self, int8_t side) noexcept nogil:
        """Make live the vertices on `side` that are not terminals."""
        cdef Layout net = self.net
        cdef const int8_t* sides = self.side
        cdef vertex_t* live = self.live
        cdef int32_t* height = self.height
        cdef Py_ssize_t v, count = 0
        cdef int64_t arcs = 0, chosen
        for v in range(net.n):
            chosen = (sides[v] == side) & (net.terminal[v] == FREE)
            height[v] = ABSENT
            live[count] = <vertex_t>v
            count += chosen
            arcs += chosen * (net.node[v + 1].first - net.node[v].first)
        self.n_live, self.live_arcs = count, arcs

    cdef int8_t guess(self) except -2 nogil:
        """Put each free vertex on a side, and saturate the arcs across. Returns FREE.

        Sides spread breadth-first from the excesses and deficits, by a weighted vote. If that
        cut turns out much heavier than cutting off all sources or all sinks, this takes the
        latter instead, and returns the side that all free vertices are on.
        """
        cdef Layout net = self.net
        cdef const Node* node = net.node
        cdef int8_t* leaning = <int8_t*>self.height  # +1 source, -1 sink, 0 not yet
        cdef int8_t* side = self.side
        cdef uint8_t* unseen = self.unseen
        cdef int32_t* depth = self.depth
        cdef vertex_t* queue = self.queue
        cdef vertex_t* border = self.spare
        cdef Py_ssize_t i = 0, v, end = 0, level_end, n_border = 0
        cdef double supply = 0, demand = 0, affordable
        cdef int64_t vote, turnout, pull
        cdef int32_t level = 0, balance, voters
        cdef uint32_t a
        cdef vertex_t w
        for v in range(net.n):
            unseen[v] = node[v].excess == 0
            queue[end] = <vertex_t>v
            end += node[v].excess != 0
        for v in range(end):
            supply += max(node[queue[v]].excess, 0)
            demand += max(-node[queue[v]].excess, 0)
        memset(leaning, 0, net.n)
        memset(depth, 0, net.n * sizeof(int32_t))
        affordable, level_end = GUESS_ALLOWANCE * min(supply, demand), end
        while i < end and affordable > 0:
            if i == level_end:
                level, level_end = level + 1, end
            fetch_ahead(&net, queue, i, end, True)
            v = queue[i]
            i += 1
            vote, balance, voters = node[v].excess, 0, 0
            turnout = max(vote, -vote)
            for a in range(node[v].first, node[v + 1].first):
                w = net.link[a] >> HEAD_SHIFT
                pull = leaning[w] * net.arc[a].residual
                vote, turnout = vote + pull, turnout + max(pull, -pull)
                voters |= 1 << (leaning[w] + 1)
                queue[end] = w
                end += unseen[w]
                unseen[w] = 0
            balance = 2 * (vote > 0) - 1
            leaning[v], depth[v] = balance, level
            affordable -= (turnout - max(vote, -vote)) >> 1
            border[n_border] = <vertex_t>v
            n_border += voters >> (1 - balance) & 1
            tick(&self.work, 1 + node[v + 1].first - node[v].first)
        memset(unseen, 0, net.n)

        cdef int8_t only_side = FREE if affordable > 0 else supply <= demand
        for v in range(net.n):
            w = leaning[v] <= 0 if only_side == FREE else only_side
            side[v] = w if side[v] == FREE else side[v]
        if only_side == FREE:
            for i in range(n_border):
                self.saturate_across(border[i])
        return only_side

    cdef void saturate_across(self, vertex_t v) noexcept nogil:
        cdef Layout net = self.net
        cdef uint32_t a, b
        cdef vertex_t w
        for a in range(net.node[v].first, net.node[v + 1].first):
            w = net.link[a] >> HEAD_SHIFT
            if self.side[w] != self.side[v]:
                b = net.arc[a].mate
                if self.side[v] == SOURCE and net.link[a] & OUT:
                    push(&net, v, w, a, b, net.arc[a].residual)
                elif self.side[v] == SINK and net.link[a] & IN:
                    push(&net, w, v, b, a, net.arc[b].residual)

    cdef int search(self, int64_t sign, int64_t slack) except -1 nogil:
        """Relabel globally: each height becomes the distance to a target deeper than `slack`.

        A vertex with no way to one stops being live, and goes to the side that this proves.
        """
        cdef Node* node = self.net.node
        cdef int32_t* height = self.height
        cdef Py_ssize_t i, start = 0, end = 0, stop, n_unseen = 0, kept = 0
        cdef vertex_t v
        cdef int32_t level = 0
        cdef bint is_target
        cdef uint8_t* unseen = self.unseen
        cdef vertex_t* queue = self.queue
        cdef vertex_t* spare = self.spare
        cdef vertex_t* live = self.live
        for i in range(self.n_live):
            v = live[i]
            is_target = sign * node[v].excess < -slack
            node[v].current = node[v].first
            height[v], unseen[v] = (not is_target) * UNSEEN, not is_target
            queue[end] = spare[n_unseen] = v
            end += is_target
            n_unseen += not is_target
        while start < end < self.n_live:
            stop = end
            level += 1
            if stop - start > self.n_live - end and 32 * (stop - start) > n_unseen:
                end = self.join_level(OUT if sign > 0 else IN, level, end, &n_unseen)
            else:
                end = self.expand_level(IN if sign > 0 else OUT, level, start, end)
            start = stop
        if end < self.n_live:
            for i in range(self.n_live):
                v = live[i]
                if unseen[v]:
                    height[v], unseen[v] = ABSENT, 0
                    self.side[v] = SOURCE if sign > 0 else SINK
                    self.live_arcs -= node[v + 1].first - node[v].first
                else:
                    live[kept] = v
                    kept += 1
            self.n_live = kept
        return 0

    cdef Py_ssize_t expand_level(
        self, uint32_t flag, int32_t level, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil:
        """Queue the unseen neighbours of the last level. Returns the queue's new end."""
        cdef Layout net = self.net
        cdef uint8_t* unseen = self.unseen
        cdef vertex_t* queue = self.queue
        cdef Py_ssize_t i, stop = end
        cdef uint32_t a, first, last, link, found, shift = flag == IN
        cdef int64_t work = self.work
        for i in range(start, stop):
            fetch_ahead(&net, queue, i, end, False)
            first, last = net.node[queue[i]].first, net.node[queue[i] + 1].first
            for a in range(first, last):
                link = net.link[a]
                found = unseen[link >> HEAD_SHIFT] & (link >> shift)
                unseen[link >> HEAD_SHIFT] ^= found
                queue[end] = link >> HEAD_SHIFT
                end += found
            tick(&work, 1 + last - first)
        for i in range(stop, end):
            self.height[queue[i]] = level
        self.work = work
        return end

    cdef Py_ssize_t join_level(
        self, uint32_t flag, int32_t level, Py_ssize_t end, Py_ssize_t* n_unseen
    ) except -1 nogil:
        """The same from the other side: each unseen vertex stops at its first way down."""
        cdef Node* node = self.net.node
        cdef const uint32_t* link = self.net.link
        cdef int32_t* height = self.height
        cdef vertex_t* unseen = self.spare
        cdef Py_ssize_t i, kept = 0
        cdef uint32_t a, last
        cdef vertex_t v
        for i in range(n_unseen[0]):
            v = unseen[i]
            if height[v] != UNSEEN:
                continue
            last = node[v + 1].first
            a = first_way_down(link, height, node[v].first, last, flag, level)
            if a < last:
                node[v].current, height[v], self.unseen[v], self.queue[end] = a, level, 0, v
                end += 1
            else:
                unseen[kept] = v
                kept += 1
            tick(&self.work, 1 + a - node[v].first)
        n_unseen[0] = kept
        return end

    cdef int discharge_all(self, int64_t sign, Py_ssize_t n_active) except -1 nogil:
        """Push and relabel, from the vertices in `spare`, for about the cost of one search.

        Returns whether any excess is left.
        """
        cdef Layout net = self.net
        cdef const Node* node = net.node
        cdef const uint32_t* link = net.link
        cdef int32_t* height = self.height
        cdef vertex_t* active = self.spare
        cdef vertex_t* upcoming = self.queue
        cdef uint32_t a, b, first, last, flag = OUT if sign > 0 else IN
        cdef Py_ssize_t i, n_upcoming
        cdef vertex_t v, w
        cdef int32_t h
        cdef int64_t amount, before, lowest
        cdef int64_t budget = (self.live_arcs + self.n_live) // 2
        cdef bint stuck = False
        while n_active and budget >= 0:
            n_upcoming = 0
            for i in range(n_active):
                fetch_ahead(&net, active, i, n_active, True)
                v = active[i]
                h, a, first, last = height[v], node[v].current, node[v].first, node[v + 1].first
                while node[v].excess:
                    if last - first <= FEW_ARCS:
                        a = last
                    a = first_way_down(link, height, a, last, flag, h)
                    if a == last:
                        lowest = lowest_neighbor(link, height, first, last, flag)
                        if lowest >> 32 >= h:
                            budget -= last - first + RELABEL_COST
                            tick(&self.work, last - first)
                        if (lowest >> 32) + 1 >= self.n_live:
                            h, stuck = UNSEEN, True
                            break
                        h, a = <int32_t>(lowest >> 32) + 1, <uint32_t>lowest
                    w, b = link[a] >> HEAD_SHIFT, net.arc[a].mate
                    before = sign * node[w].excess
                    if sign > 0:
                        amount = min(node[v].excess, net.arc[a].residual)
                        push(&net, v, w, a, b, amount)
                    else:
                        amount = min(-node[v].excess, net.arc[b].residual)
                        push(&net, w, v, b, a, amount)
                    upcoming[n_upcoming] = w
                    n_upcoming += (before <= 0) & (before + amount > 0)
                height[v], net.node[v].current = h, a
                tick(&self.work, 8)
            active, upcoming, n_active = upcoming, active, n_upcoming
        return stuck or n_active > 0

    cdef Py_ssize_t activate(self, const vertex_t* vertices, int64_t sign) noexcept nogil:
        """List in `spare` the live vertices with excess, in the reverse order of `vertices`."""
        cdef Py_ssize_t i, n_active = 0
        for i in reversed(range(self.n_live)):
            self.spare[n_active] = vertices[i]
            n_active += sign * self.net.node[vertices[i]].excess > 0
        return n_active

    cdef int drain(self, int8_t side, int64_t sign, bint warm, bint exact) except -1 nogil:
        """Leave no excess on `side` that can reach a target there.

        If `exact`, every vertex that can reach no target leaves the side; else enough of them
        to close it off. A `warm` start takes the guess's depths for the first heights.
        """
        cdef Py_ssize_t i, n_active
        self.enliven(side)
        if warm:
            for i in range(self.n_live):
                self.height[self.live[i]] = self.depth[self.live[i]]
            if not (self.discharge_all(sign, self.activate(self.live, sign)) or exact):
                return 0
        while True:
            self.search(sign, 0)
            # The highest first, so that excess gathers on its way down.
            n_active = self.activate(self.queue, sign)
            if n_active == 0 or not (self.discharge_all(sign, n_active) or exact):
                return 0


cdef inline uint32_t first_way_down(
    const uint32_t* link, const int32_t* height, uint32_t a, uint32_t last, uint32_t flag, int32_t h
) noexcept nogil:
    """The first arc from `a` on that has `flag` and leads below height `h`, or `last`."""
    while a < last and (height[link[a] >> HEAD_SHIFT] >= h) | (link[a] & flag == 0):
        a += 1
    return a


cdef inline int64_t lowest_neighbor(
    const uint32_t* link, const int32_t* height, uint32_t first, uint32_t last, uint32_t flag
) noexcept nogil:
    """The least height behind an arc with `flag`, and that arc, as the two halves of one key."""
    cdef int64_t h, lowest = <int64_t>UNSEEN << 32
    cdef uint32_t a
    for a in range(first, last):
        h = height[link[a] >> HEAD_SHIFT] | (link[a] & flag == 0) * UNSEEN
        lowest = min(lowest, h << 32 | a)
    return lowest


def solve(Network network):
    """Each vertex's side in the minimum cut with the smallest source side."""
    cdef Solver solver = Solver(network, network.terminals.copy())
    cdef int8_t only_side
    with nogil:
        only_side = solver.guess()
        if only_side != SOURCE:
            solver.drain(SINK, 1, warm=only_side == FREE, exact=False)
        solver.drain(SOURCE, -1, warm=only_side == FREE, exact=True)
    return solver.sides


def settled_sides(Network network, sides, int64_t slack):
    """The `sides` that all cuts within `slack` of the minimum share; FREE for the others."""
    cdef Solver solver = Solver(network, sides.copy())
    cdef int8_t side
    cdef Py_ssize_t i
    network.close_arcs(slack)
    settled = network.terminals.copy()
    cdef int8_t[::1] settled_side = settled
    with nogil:
        for side in range(SOURCE, SINK + 1):
            solver.enliven(side)
            solver.search(-1 if side == SOURCE else 1, slack)
            for i in range(solver.n_live):
                settled_side[solver.live[i]] = side
    return settled


def send_back(Network network, sides):
    """Drain each side of a solved network the other way, toward room that the caller has made."""
    cdef Solver solver = Solver(network, sides.copy())
    with nogil:
        solver.drain(SOURCE, 1, warm=False, exact=False)
    solver = Solver(network, sides.copy())
    with nogil:
        solver.drain(SINK, -1, warm=False, exact=False)
