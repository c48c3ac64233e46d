"""First-in first-out push-relabel with global relabelling, on a pseudoflow.

The lesser of the excesses and the deficits moves toward the other. With `sign` = -1 the loop sees
every arc reversed and every excess negated. Afterwards no excess can reach a deficit, so the
vertices that excess reaches are the smallest source side of a minimum cut.

Invariant: along a residual arc between live vertices the height falls by at most 1, and the
targets (negative `sign` * excess) have height 0.

Sources: Goldberg and Tarjan (1988); Cherkassky and Goldberg (1997) for global relabelling;
Beamer, Asanovic and Patterson (2012) for searching from the unseen side.
"""

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from ..interrupt cimport tick
from ..memory cimport allocate
from .network cimport (
    BATCH, CHECKED, IN, OUT, WIDEST, Layout, ResidualNetwork, Scan, carry, gather, head_of,
    leads_on, sign_of,
)
from .terms cimport FREE, SINK, SOURCE
from ..typedefs cimport LOOKAHEAD, MANY_VERTICES, prefetch, vertex_t

cdef enum:
    UNSEEN = 1 << 30   # the height of a vertex with no known way to a target
    RELABEL_COST = 6   # in arcs scanned, besides the vertex's own
    FEW_ARCS = 16      # up to here, scanning all arcs without a branch beats keeping a place


@cython.final
cdef class Solver:
    """Works on the network's lists of roots, and leaves in them only those that are still live."""

    cdef ResidualNetwork network
    cdef Layout net
    cdef uint8_t* live      # 1 for the vertices that may still reach a target
    cdef uint8_t* unseen    # 1 for the live ones that a search has yet to queue
    cdef int32_t* height
    cdef uint32_t* current  # no earlier arc of the vertex leads down
    cdef vertex_t* queue
    cdef vertex_t* spare
    cdef Py_ssize_t n_live
    cdef int64_t work
    cdef list memory

    def __cinit__(self, ResidualNetwork network):
        self.network, self.net, self.memory = network, network.layout, []
        # One more than n, as loops write an entry before they know whether to keep it.
        cdef Py_ssize_t size = self.net.n + 1
        self.live = <uint8_t*>allocate(self.memory, size)
        self.unseen = <uint8_t*>allocate(self.memory, size)
        self.height = <int32_t*>allocate(self.memory, size * sizeof(int32_t))
        self.current = <uint32_t*>allocate(self.memory, size * sizeof(uint32_t))
        self.queue = <vertex_t*>allocate(self.memory, size * sizeof(vertex_t))
        self.spare = <vertex_t*>allocate(self.memory, size * sizeof(vertex_t))

    cdef void restrict_to(self, const int8_t* sides, int8_t side) noexcept nogil:
        """Make live the vertices on `side` that are not terminals."""
        cdef const int8_t* terminal = self.net.terminal
        cdef uint8_t* live = self.live
        cdef vertex_t v, n = <vertex_t>self.net.n, count = 0
        cdef uint8_t chosen
        for v in range(n):
            live[v] = chosen = (sides[v] == side) & (terminal[v] == FREE)
            count += chosen
        self.n_live = count

    cdef void mark_live(self, int8_t* sides, int8_t side, int8_t others) noexcept nogil:
        """Put the live vertices on `side`, and the free ones that are on no side with `others`."""
        cdef const uint8_t* live = self.live
        cdef Py_ssize_t v, n = self.net.n
        cdef int8_t fallback
        for v in range(n):
            fallback = others if sides[v] == FREE else sides[v]
            sides[v] = side if live[v] else fallback

    cdef Py_ssize_t keep_live_roots(self, int side, int64_t slack) noexcept nogil:
        """Keep the roots of one side that are live and have more than `slack`. Returns how many."""
        cdef vertex_t* root = self.network.roots[side]
        cdef const int64_t* excess = self.net.excess
        cdef const uint8_t* live = self.live
        cdef Py_ssize_t i, count = 0, sign = sign_of(side)
        cdef vertex_t v
        for i in range(self.network.n_roots[side]):
            root[count] = v = root[i]
            count += live[v] & (sign * excess[v] > slack)
        self.network.n_roots[side] = count
        return count

    cdef int global_relabel(self, int side, int64_t slack, bint needs_heights) except -1 nogil:
        """Search back from the roots of `side`, the targets. Whatever reaches none dies."""
        cdef Py_ssize_t i, n = self.net.n, start = 0, stop, n_unseen = -1
        cdef Py_ssize_t end = self.keep_live_roots(side, slack)
        cdef int32_t* height = self.height
        cdef uint8_t* unseen = self.unseen
        cdef uint8_t* live = self.live
        cdef vertex_t* queue = self.queue
        cdef int32_t level = 0
        memcpy(queue, self.network.roots[side], end * sizeof(vertex_t))
        memcpy(self.current, self.net.first, n * needs_heights * sizeof(uint32_t))
        memcpy(unseen, live, n)
        for i in range(n):
            height[i] = UNSEEN
        for i in range(end):
            height[queue[i]] = unseen[queue[i]] = 0
        while start < end < self.n_live:
            stop, level = end, level + 1
            # Going over the unseen pays once they are few, and listing them is no great cost.
            if (
                stop - start > (1 + needs_heights) * (self.n_live - end)
                and 32 * (stop - start) > (n if n_unseen < 0 else n_unseen)
            ):
                end = self.bottom_up_step(side, level, needs_heights, end, &n_unseen)
            else:
                end = self.top_down_step(side, level, start, end)
            start = stop
        for i in range(n):
            live[i] ^= unseen[i]
        self.n_live = end
        return tick(&self.work, n)

    cdef Py_ssize_t top_down_step(
        self, int side, int32_t level, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil:
        """Queue the unseen neighbours of the last level. Returns the queue's new end."""
        cdef Layout net = self.net
        cdef uint8_t* unseen = self.unseen
        cdef vertex_t* queue = self.queue
        cdef int32_t* height = self.height
        cdef Scan scan = Scan(queue + start, queue + end, 0, 0, 0)
        cdef uint32_t[BATCH + WIDEST] links, heads
        cdef Py_ssize_t i, count, n_heads
        cdef uint32_t w
        while scan.next < scan.end or scan.arc < scan.last:
            count, n_heads = gather(&net, &scan, WIDEST, links, NULL), 0
            for i in range(count):
                heads[n_heads] = w = head_of(links[i])
                n_heads += unseen[w] & leads_on(links[i], side)
            for i in range(n_heads):
                queue[end] = w = heads[i]
                end += unseen[w]
                unseen[w], height[w] = 0, level
            tick(&self.work, count)
        return end

    cdef Py_ssize_t bottom_up_step(
        self, int side, int32_t level, bint needs_heights, Py_ssize_t end, Py_ssize_t* n_unseen
    ) except -1 nogil:
        """The same from the other side: each unseen vertex stops at its first way down."""
        cdef Layout net = self.net
        cdef int32_t* height = self.height
        cdef uint8_t* unseen = self.unseen
        cdef vertex_t* waiting = self.spare
        cdef vertex_t* queue = self.queue
        cdef Py_ssize_t i, count = 0, kept = 0
        cdef uint32_t a, last, flag = OUT if side == SINK else IN
        cdef int32_t ceiling = level if needs_heights else UNSEEN
        cdef int64_t work = self.work
        cdef vertex_t v
        for i in range(net.n if n_unseen[0] < 0 else n_unseen[0]):
            waiting[count] = v = <vertex_t>i if n_unseen[0] < 0 else waiting[i]
            count += unseen[v]
        for i in range(count):
            if net.n > MANY_VERTICES and i + LOOKAHEAD < count:
                prefetch(net.link + net.first[waiting[i + LOOKAHEAD]])
                fetch_heights(&net, height, net.first[waiting[i + LOOKAHEAD // 2]], 4)
            v = waiting[i]
            last = net.first[v + 1]
            a = first_admissible(net.link, height, net.first[v], last, flag, ceiling)
            if a < last:
                self.current[v], height[v], unseen[v], queue[end] = a, level, 0, v
                end += 1
            else:
                waiting[kept] = v
                kept += 1
            tick(&work, 4 + a - net.first[v])
        n_unseen[0], self.work = kept, work
        return end

    cdef inline int discharge_all(self, int side) except -1 nogil:
        """After a search, push and relabel from the roots of `side`, until another is due.

        Each root waits until the excess from above has come down to it, and the two go on as one.
        """
        cdef Layout net = self.net
        cdef int32_t* height = self.height
        cdef uint32_t* current = self.current
        cdef vertex_t* waiting = self.network.roots[side]
        cdef vertex_t* active = self.spare
        cdef vertex_t* upcoming = self.queue
        cdef uint32_t a, b, first, last, flag = IN if side else OUT
        cdef Py_ssize_t i, n_upcoming, n_active = 0, n_waiting = 0, n_live = self.n_live
        cdef Py_ssize_t n_free = self.network.n_free
        cdef vertex_t v, w
        cdef int64_t amount, before, lowest, sign = sign_of(side), work = self.work
        cdef int64_t budget = n_live * (net.first[net.n] + n_free) // (2 * n_free) + net.n // 16
        for i in range(n_live):
            waiting[n_waiting] = v = self.queue[i]
            n_waiting += sign * net.excess[v] > 0
        cdef int32_t h, tide = height[waiting[n_waiting - 1]]
        while (n_active or n_waiting) and budget >= 0:
            while n_waiting and height[waiting[n_waiting - 1]] >= tide:
                n_waiting -= 1
                active[n_active], n_active = waiting[n_waiting], n_active + 1
            tide, budget = tide - 1, budget - n_active
            n_upcoming = 0
            for i in range(n_active):
                if i + 2 * LOOKAHEAD < n_active:
                    self.fetch_ahead(active + i)
                v = active[i]
                h, a, first, last = height[v], current[v], net.first[v], net.first[v + 1]
                while net.excess[v]:
                    if last - first <= FEW_ARCS:
                        a = last
                    a = first_admissible(net.link, height, a, last, flag, h)
                    if a == last:
                        lowest = lowest_neighbor(net.link, height, first, last, flag)
                        if lowest >> 32 >= h:
                            budget -= last - first + RELABEL_COST
                            work += last - first
                        if (lowest >> 32) + 1 >= n_live:
                            h = UNSEEN
                            break
                        h, a = <int32_t>(lowest >> 32) + 1, <uint32_t>lowest
                    w, b = head_of(net.link[a]), net.arc[a].mate
                    before = sign * net.excess[w]
                    if side == SOURCE:
                        amount = min(net.excess[v], net.arc[a].residual)
                        carry(&net, v, w, a, b, amount)
                    else:
                        amount = min(-net.excess[v], net.arc[b].residual)
                        carry(&net, w, v, b, a, amount)
                    net.excess[v] -= sign * amount
                    net.excess[w] += sign * amount
                    upcoming[n_upcoming] = w
                    n_upcoming += (before <= 0) & (before + amount > 0)
                height[v], current[v] = h, a
                tick(&work, 16)
            active, upcoming, n_active = upcoming, active, n_upcoming
        memcpy(waiting + n_waiting, active, n_active * sizeof(vertex_t))
        self.network.n_roots[side], self.work = n_waiting + n_active, work
        return 0

    cdef inline void fetch_ahead(self, const vertex_t* active) noexcept nogil:
        """Each stage asks for what the one before has made known."""
        cdef vertex_t v = active[2 * LOOKAHEAD]
        cdef uint32_t count, a = self.current[active[LOOKAHEAD]]
        prefetch(self.current + v)
        prefetch(self.net.link + a)
        prefetch(self.net.arc + a)
        if self.net.n > MANY_VERTICES:
            prefetch(self.net.first + v)
            prefetch(self.net.excess + v)
            prefetch(self.height + v)
            prefetch(self.net.link + a + 15)
            prefetch(self.net.arc + a + 5)
            v = active[LOOKAHEAD // 2]
            a = self.net.first[v]
            count = min(self.net.first[v + 1] - a, <uint32_t>FEW_ARCS)
            fetch_heights(&self.net, self.height, a, count)

    cdef int push_and_relabel(self, int side) except -1 nogil:
        """Move the roots of `side` until none can reach a root of the other, among live vertices.

        Returns whether a search came last, so that only vertices that reach one are still live.
        """
        while self.keep_live_roots(side, 0):
            self.global_relabel(1 - side, 0, True)
            if not self.keep_live_roots(side, 0):
                return True
            if side == SOURCE:
                self.discharge_all(SOURCE)
            else:
                self.discharge_all(SINK)
            if CHECKED:
                self.check_heights(side)
        return False

    cdef int check_heights(self, int side) except -1 nogil:
        """Verify the invariant, but for arcs out of a vertex that was found to reach no target."""
        cdef Py_ssize_t v
        cdef uint32_t a, w
        for v in range(self.net.n):
            if not self.live[v] or self.height[v] == UNSEEN:
                continue
            if sign_of(side) * self.net.excess[v] < 0 and self.height[v]:
                raise AssertionError("A target has a height.")
            for a in range(self.net.first[v], self.net.first[v + 1]):
                w = head_of(self.net.link[a])
                if leads_on(self.net.link[a], side) & (self.height[w] < self.height[v] - 1):
                    raise AssertionError("A residual arc falls by more than one level.")
        return 0


cdef inline void fetch_heights(
    const Layout* net, const int32_t* height, uint32_t first, uint32_t count
) noexcept nogil:
    cdef uint32_t a
    for a in range(first, min(first + count, net.first[net.n])):
        prefetch(height + head_of(net.link[a]))


cdef inline uint32_t first_admissible(
    const uint32_t* link, const int32_t* height, uint32_t a, uint32_t last, uint32_t flag, int32_t h
) noexcept nogil:
    """The first arc from `a` on that has `flag` and leads below height `h`, or `last`."""
    while a < last and (height[head_of(link[a])] >= h) | (link[a] & flag == 0):
        a += 1
    return a


cdef inline int64_t lowest_neighbor(
    const uint32_t* link, const int32_t* height, uint32_t first, uint32_t last, uint32_t flag
) noexcept nogil:
    """The least height behind an arc with `flag`, and that arc, as the two halves of one key."""
    cdef int64_t h, lowest = <int64_t>UNSEEN << 32
    cdef uint32_t a
    for a in range(first, last):
        h = height[head_of(link[a])] | (link[a] & flag == 0) * UNSEEN
        lowest = min(lowest, h << 32 | a)
    return lowest


def solve(ResidualNetwork network):
    """Find the minimum cut with the smallest source side."""
    cdef Solver solver = Solver(network)
    cdef int8_t* side = network.start_sides()
    with nogil:
        solver.restrict_to(side, FREE)
        if network.total[SOURCE] <= network.total[SINK]:
            solver.push_and_relabel(SOURCE)
            network.list_roots()
            solver.restrict_to(side, FREE)
            solver.global_relabel(SOURCE, 0, False)
        elif not solver.push_and_relabel(SINK):
            solver.global_relabel(SOURCE, 0, False)
        solver.mark_live(side, SOURCE, SINK)


def settled_sides(ResidualNetwork network, const int8_t[::1] sides, int64_t slack):
    """The `sides` that all cuts within `slack` of the minimum share; FREE for the others."""
    cdef Solver solver = Solver(network)
    cdef int8_t side
    network.close_arcs(slack)
    settled = network.terminals.copy()
    cdef int8_t[::1] settled_side = settled
    with nogil:
        network.list_roots()
        for side in range(SOURCE, SINK + 1):
            solver.restrict_to(&sides[0], side)
            solver.global_relabel(side, slack, False)
            solver.mark_live(&settled_side[0], side, FREE)
    return settled


def return_excess(ResidualNetwork network, const int8_t[::1] sides):
    """Drain each side of a solved network, toward room that the caller has made there."""
    cdef Solver solver = Solver(network)
    cdef int8_t side
    with nogil:
        for side in range(SOURCE, SINK + 1):
            network.list_roots()
            solver.restrict_to(&sides[0], side)
            solver.push_and_relabel(side)
