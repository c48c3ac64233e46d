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

from ..branchless cimport only_if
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
    GROUP = 16         # vertices that push side by side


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
    cdef int64_t budget     # the arcs that may still be scanned before the next search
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
        Without that, a long path would take quadratic time. Once half of the budget is spent, none
        waits any longer, or excess that is held up above would keep the roots below from moving.
        """
        cdef vertex_t* waiting = self.network.roots[side]
        cdef vertex_t* active = self.spare
        cdef vertex_t* upcoming = self.queue
        cdef Py_ssize_t i, n_active = 0, n_waiting = 0, n_free = self.network.n_free
        cdef vertex_t v
        self.budget = self.n_live * (self.net.first[self.net.n] + n_free) // (2 * n_free)
        self.budget += self.net.n // 16
        cdef int64_t half = self.budget // 2
        for i in range(self.n_live):
            waiting[n_waiting] = v = self.queue[i]
            n_waiting += sign_of(side) * self.net.excess[v] > 0
        cdef int32_t tide = self.height[waiting[n_waiting - 1]]
        while (n_active or n_waiting) and self.budget >= 0:
            while n_waiting and self.height[waiting[n_waiting - 1]] >= tide:
                n_waiting -= 1
                active[n_active], n_active = waiting[n_waiting], n_active + 1
            self.budget -= n_active
            n_active = self.discharge_each(side, active, n_active, upcoming)
            active, upcoming = upcoming, active
            tide = tide - 1 if self.budget > half else 0
        memcpy(waiting + n_waiting, active, n_active * sizeof(vertex_t))
        self.network.n_roots[side] = n_waiting + n_active
        return 0

    cdef inline Py_ssize_t discharge_each(
        self, int side, const vertex_t* active, Py_ssize_t n_active, vertex_t* upcoming
    ) except -1 nogil:
        """Empty these vertices, and list in `upcoming` those that fill. Returns how many do.

        A group of vertices choose an arc each, and then push once each. So no step waits for the
        memory of another, and no branch has to guess whether a vertex will need a second arc.
        """
        cdef Layout net = self.net
        cdef const int32_t* height = self.height
        cdef vertex_t[GROUP] group
        cdef uint32_t[GROUP] arcs
        cdef Py_ssize_t j, n_pushes, i = 0, size = 0, n_upcoming = 0
        cdef int64_t amount, before, left, sign = sign_of(side)
        cdef uint32_t a, b
        cdef vertex_t v, w
        while size or i < n_active:
            while size < GROUP and i < n_active:
                if i + 2 * GROUP < n_active:
                    v = active[i + GROUP]
                    prefetch(net.first + active[i + 2 * GROUP])
                    prefetch(net.link + net.first[v])
                    prefetch(net.link + net.first[v + 1])
                    prefetch(net.excess + v)
                    prefetch(height + v)
                group[size], size, i = active[i], size + 1, i + 1
            n_pushes, size = self.choose_arcs(side, group, size, arcs), 0
            for j in range(n_pushes):
                prefetch(net.arc + net.arc[arcs[j]].mate)
                prefetch(net.link + net.arc[arcs[j]].mate)
            for j in range(n_pushes):
                v, a = group[j], arcs[j]
                w, b, left = head_of(net.link[a]), net.arc[a].mate, sign * net.excess[v]
                # The head may have risen since the choice, if it is in the group too.
                if height[w] < height[v]:
                    amount = min(left, net.arc[b if side else a].residual)
                    before, left = sign * net.excess[w], left - amount
                    if side:
                        carry(&net, w, v, b, a, amount)
                    else:
                        carry(&net, v, w, a, b, amount)
                    net.excess[v], net.excess[w] = sign * left, sign * (before + amount)
                    upcoming[n_upcoming] = w
                    n_upcoming += (before <= 0) & (before + amount > 0)
                group[size], size = v, size + (left > 0)
        return n_upcoming

    cdef inline Py_ssize_t choose_arcs(
        self, int side, vertex_t* group, Py_ssize_t size, uint32_t* arcs
    ) except -1 nogil:
        """Give each vertex an arc that leads down, by relabelling it if need be.

        One that can reach no target leaves the group. Returns how many stay.
        """
        cdef Layout net = self.net
        cdef int32_t* height = self.height
        cdef uint32_t a, first, last, flag = IN if side else OUT
        cdef Py_ssize_t j, count = 0
        cdef int64_t lowest, spent = 0
        cdef vertex_t v
        for j in range(size):
            v = group[j]
            first, last, a = net.first[v], net.first[v + 1], net.first[v + 1]
            if last - first > FEW_ARCS:
                a = first_admissible(net.link, height, self.current[v], last, flag, height[v])
            if a == last:
                lowest = lowest_neighbor(net.link, height, first, last, flag)
                spent += only_if(lowest >> 32 >= height[v], last - first + RELABEL_COST)
                if (lowest >> 32) + 1 >= self.n_live:
                    height[v] = UNSEEN
                    continue
                height[v], a = <int32_t>(lowest >> 32) + 1, <uint32_t>lowest
            if last - first > FEW_ARCS:
                self.current[v] = a
            group[count], arcs[count], count = v, a, count + 1
            prefetch(net.arc + a)
            prefetch(net.excess + head_of(net.link[a]))
        self.budget -= spent
        tick(&self.work, spent + 16 * size)
        return count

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


cdef double total_at_roots(ResidualNetwork network, int side) noexcept nogil:
    cdef Py_ssize_t i
    cdef double total = 0
    for i in range(network.n_roots[side]):
        total += network.layout.excess[network.roots[side][i]]
    return total


def solve(ResidualNetwork network):
    """Find the minimum cut with the smallest source side."""
    cdef Solver solver = Solver(network)
    cdef int8_t* side = network.start_sides()
    with nogil:
        solver.restrict_to(side, FREE)
        if total_at_roots(network, SOURCE) + total_at_roots(network, SINK) <= 0:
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
