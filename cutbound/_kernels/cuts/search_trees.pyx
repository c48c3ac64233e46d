"""Augmenting paths between two breadth-first forests, one from the excesses, one from the deficits.

This beats push-relabel where the cut runs between clusters, so that most flow never has to move. It
gives up after a set amount of work, and leaves a pseudoflow for push-relabel to finish.

A vertex's level is its depth from 1, positive in the SOURCE forest, negative in the SINK forest and
0 in neither. Invariant: the roots are the vertices with excess or deficit, every tree arc is
residual, and a vertex below its forest's top level has no residual arc that leaves the forest.
So once the SOURCE forest has no top level, it is the smallest source side of a minimum cut.

Sources: Boykov and Kolmogorov (2004); Goldberg, Hed, Kaplan, Tarjan and Werneck (2011).
"""

cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memmove, memset

from ..branchless cimport select
from ..interrupt cimport tick
from ..memory cimport allocate
from .network cimport (
    BATCH, CHECKED, IN, OUT, WIDEST, Layout, ResidualNetwork, Scan, carry, gather, head_of,
    leads_on, sign_of,
)
from .terms cimport FREE, SINK, SOURCE
from ..typedefs cimport ARC_BITS, MANY_VERTICES, prefetch, vertex_t

cdef enum:
    NONE = -1  # a root's parent, and the arc from it
    SEVERED = 1 << ARC_BITS  # marks an arc that has left its tree
    # A terminal's level. Seen from either forest it is neither a way up nor a way out.
    BARRED = 1 << 14
    # Up to here, scanning all of an orphan's arcs without a branch beats stopping early.
    FEW_ARCS = 16


@cython.final
cdef class Forests:
    cdef Layout net
    # In these three, entry n takes the writes that save a branch.
    cdef int16_t* level         # narrow, as it is read at random for every arc
    cdef vertex_t* parent
    cdef uint32_t* down         # the arc from each vertex's parent to it
    cdef uint8_t* listed        # a bit for each side whose `frontier` holds the vertex
    cdef vertex_t* frontier[2]  # each forest's top level, and vertices that have left it
    cdef vertex_t* spare
    cdef vertex_t* orphans
    cdef Py_ssize_t n_frontier[2]
    cdef int32_t top[2]
    cdef int64_t budget, work
    cdef list memory

    def __cinit__(self, ResidualNetwork network, int64_t budget):
        self.net, self.budget, self.memory = network.layout, budget, []
        cdef Py_ssize_t size = self.net.n + 1
        self.level = <int16_t*>allocate(self.memory, size * sizeof(int16_t))
        self.parent = <vertex_t*>allocate(self.memory, size * sizeof(vertex_t))
        self.down = <uint32_t*>allocate(self.memory, size * sizeof(uint32_t))
        self.listed = <uint8_t*>allocate(self.memory, size)
        self.frontier[SOURCE] = <vertex_t*>allocate(self.memory, size * sizeof(vertex_t))
        self.frontier[SINK] = <vertex_t*>allocate(self.memory, size * sizeof(vertex_t))
        self.spare = <vertex_t*>allocate(self.memory, size * sizeof(vertex_t))
        # Up to n that are done, and n that wait.
        self.orphans = <vertex_t*>allocate(self.memory, 2 * size * sizeof(vertex_t))

    cdef void plant(self, ResidualNetwork network) noexcept nogil:
        cdef int16_t* level = self.level
        cdef uint8_t* listed = self.listed
        cdef const int8_t* terminal = self.net.terminal
        cdef const vertex_t* root
        cdef Py_ssize_t i, n = self.net.n
        cdef int side
        cdef vertex_t v
        memset(listed, 0, n + 1)
        memset(self.parent, NONE, n * sizeof(vertex_t))
        memset(self.down, NONE, n * sizeof(uint32_t))
        for i in range(n):
            level[i] = (terminal[i] != FREE) * BARRED
        for side in range(2):
            root = network.roots[side]
            self.n_frontier[side], self.top[side] = network.n_roots[side], 1
            memcpy(self.frontier[side], root, network.n_roots[side] * sizeof(vertex_t))
            for i in range(network.n_roots[side]):
                v = root[i]
                level[v], listed[v] = sign_of(side), 1 << side

    cdef inline int adopt_orphans(self, int side, Py_ssize_t end) except -1 nogil:
        """Hang each orphan from its shallowest neighbour, or let it go if all are at the top.

        An orphan that sinks lists its children, which have their turn before it can have another.
        So no vertex waits twice at once.
        """
        cdef Layout net = self.net
        cdef int16_t* level = self.level
        cdef vertex_t* parent = self.parent
        cdef uint32_t* down = self.down
        cdef vertex_t* orphans = self.orphans
        cdef int32_t sign = sign_of(side)
        cdef uint32_t a, first, last, link, own, depth, flag = OUT if side else IN
        cdef int64_t deepest = self.top[side] - 2  # that a parent may lie
        cdef Py_ssize_t start = 0, listed
        cdef int64_t work = 0, allowed = self.budget
        cdef uint64_t best
        cdef vertex_t v, w
        # Giving up in mid-repair is safe, as the flow is whole.
        while start < end and work <= allowed:
            if start > net.n:
                memmove(orphans, orphans + start, (end - start) * sizeof(vertex_t))
                start, end = 0, end - start
            if net.n > MANY_VERTICES:
                prefetch(net.link + net.first[orphans[min(start + 4, end - 1)]])
            v, start = orphans[start], start + 1
            tick(&self.work, 16)
            first, last, own = net.first[v], net.first[v + 1], sign * level[v] - 1
            if last - first > FEW_ARCS and own:
                a = first = net.arc[down[v] & ~SEVERED].mate
                while a < last and depth_behind(level, net.link[a], sign, flag) >= own:
                    a += 1
                work += 1 + a - first
                if a < last:
                    down[v], parent[v] = net.arc[a].mate, head_of(net.link[a])
                    continue
                first = net.first[v]

            best, listed, work = <uint64_t>-1, end, work + 4 + last - first
            for a in range(first, last):
                link = net.link[a]
                best = min(best, <uint64_t>depth_behind(level, link, sign, flag) << 32 | a)
                orphans[listed] = w = head_of(link)
                listed += down[w] == a
            depth, a = best >> 32, <uint32_t>best
            end = select(depth >= own, listed, end)
            if (depth >= own) & (depth >= deepest):
                if depth > deepest:
                    level[v], down[v] = 0, SEVERED
                    continue
                self.frontier[side][self.n_frontier[side]] = v
                self.n_frontier[side] += ~self.listed[v] >> side & 1
                self.listed[v] |= 1 << side
            level[v] = sign * <int32_t>(depth + 2)
            down[v], parent[v] = net.arc[a].mate, head_of(net.link[a])
        self.budget -= work
        return 0

    cdef inline int64_t bottleneck(self, int side, vertex_t v, int64_t amount) noexcept nogil:
        cdef uint32_t a
        while self.parent[v] >= 0:
            a = self.down[v]
            amount = min(amount, self.net.arc[self.net.arc[a].mate if side else a].residual)
            v = self.parent[v]
        return min(amount, sign_of(side) * self.net.excess[v])

    cdef inline int push_to_root(self, int side, vertex_t v, int64_t amount) except -1 nogil:
        """Carry `amount` between v and its root, and adopt the orphans that this makes."""
        cdef Layout net = self.net
        cdef int16_t* level = self.level
        cdef vertex_t* parent = self.parent
        cdef vertex_t* orphans = self.orphans
        cdef Py_ssize_t end = 0
        cdef uint32_t up, down
        cdef vertex_t above, is_cut
        self.budget -= 2 * sign_of(side) * level[v]
        while parent[v] >= 0:
            above, down = parent[v], self.down[v]
            up = net.arc[down].mate
            is_cut = net.arc[up if side else down].residual == amount
            orphans[end], self.down[v], end = v, down | is_cut * SEVERED, end + is_cut
            if side:
                carry(&net, v, above, up, down, amount)
            else:
                carry(&net, above, v, down, up, amount)
            v = above
        net.excess[v] -= sign_of(side) * amount
        orphans[end] = v
        return self.adopt_orphans(side, end + (net.excess[v] == 0))

    cdef inline int augment(self, int side, vertex_t v, vertex_t w, uint32_t a) except -1 nogil:
        """Send flow along arc `a`, from v in this forest to w in the other, while it joins them."""
        cdef int32_t sign = sign_of(side), scanned = sign * (self.top[side] - 1)
        cdef uint32_t b = self.net.arc[a].mate
        cdef int64_t amount
        while (
            (sign * self.level[w] < 0)
            & (self.level[v] == scanned)
            & leads_on(self.net.link[a], side)
            & (self.budget >= 0)
        ):
            amount = self.net.arc[b if side else a].residual
            amount = self.bottleneck(1 - side, w, self.bottleneck(side, v, amount))
            if side:
                carry(&self.net, w, v, b, a, amount)
            else:
                carry(&self.net, v, w, a, b, amount)
            self.push_to_root(side, v, amount)
            self.push_to_root(1 - side, w, amount)
            tick(&self.work, 4 * self.top[side])
        return 0

    cdef void fetch_bridges(
        self, int32_t sign, const uint64_t* exits, Py_ssize_t n_exits, uint64_t* bridges
    ) noexcept nogil:
        """Ask for what augmenting will read. Each pass follows what the one before has fetched."""
        cdef Layout net = self.net
        cdef Py_ssize_t i, count = 0
        cdef uint32_t a, v, w
        for i in range(n_exits):
            bridges[count], w = exits[i], head_of(net.link[<uint32_t>exits[i]])
            count += sign * self.level[w] < 0
            prefetch(self.parent + w)
            prefetch(self.down + w)
        for i in range(count):
            v, a = bridges[i] >> 32, <uint32_t>bridges[i]
            w = head_of(net.link[a])
            prefetch(net.arc + a)
            prefetch(net.first + w)
            prefetch(net.excess + w)
            prefetch(net.excess + v)
            prefetch(self.parent + v)
            prefetch(self.down + v)
        for i in range(count):
            v, a = bridges[i] >> 32, <uint32_t>bridges[i]
            w = head_of(net.link[a])
            prefetch(net.arc + net.arc[a].mate)
            prefetch(net.link + net.arc[a].mate)
            prefetch(net.link + net.first[w])
            self.fetch_parent(v)
            self.fetch_parent(w)

    cdef inline void fetch_parent(self, uint32_t v) noexcept nogil:
        if self.parent[v] >= 0:
            prefetch(self.net.arc + self.down[v])
            prefetch(self.net.link + self.down[v])
            prefetch(self.net.excess + self.parent[v])
            prefetch(self.parent + self.parent[v])

    cdef inline int grow(self, int side) except -1 nogil:
        """Scan a forest's top level, and augment wherever it meets the other forest."""
        cdef Layout net = self.net
        cdef int16_t* level = self.level
        cdef vertex_t* parent = self.parent
        cdef uint8_t* listed = self.listed
        cdef vertex_t* vertices = self.frontier[side]
        cdef vertex_t* frontier = self.spare
        cdef int32_t sign = sign_of(side), scanned = sign * self.top[side], is_taken
        cdef Py_ssize_t i, count = 0, n_exits, end
        cdef uint32_t[BATCH + WIDEST] links
        cdef uint64_t[BATCH + WIDEST] origins, exits
        cdef vertex_t v, w, taken, n = <vertex_t>net.n
        cdef uint32_t a
        for i in range(self.n_frontier[side]):
            vertices[count] = v = vertices[i]
            count += level[v] == scanned
            listed[v] &= ~(1 << side)
        self.frontier[side], self.spare, self.n_frontier[side] = frontier, vertices, 0
        self.top[side] += 1
        # A level this deep would pass for a terminal's, so push-relabel takes over.
        if self.top[side] == BARRED:
            self.budget = -1

        cdef Scan scan = Scan(vertices, vertices + count, 0, 0, 0)
        while (scan.next < scan.end or scan.arc < scan.last) and self.budget >= 0:
            count, n_exits = gather(&net, &scan, 8, links, origins), 0
            for i in range(count):
                exits[n_exits] = origins[i]
                n_exits += is_outside(level[head_of(links[i])], sign) & leads_on(links[i], side)
            if net.n > MANY_VERTICES:
                self.fetch_bridges(sign, exits, n_exits, origins)
            end = self.n_frontier[side]
            for i in range(n_exits):
                v, a = exits[i] >> 32, <uint32_t>exits[i]
                w = head_of(net.link[a])
                if sign * level[w] < 0:
                    self.n_frontier[side] = end
                    self.augment(side, v, w, a)
                    end = self.n_frontier[side]
                is_taken = (level[w] == 0) & (level[v] == scanned) & leads_on(net.link[a], side)
                taken = select(is_taken, w, n)
                level[taken], parent[taken] = scanned + sign, v
                self.down[taken], frontier[end] = a, w
                end += is_taken & ~(listed[w] >> side)
                listed[w] |= is_taken << side
            self.n_frontier[side], self.budget = end, self.budget - count
            tick(&self.work, count)
        if CHECKED and self.budget >= 0:
            self.check_forests()
        return 0

    cdef int check_forests(self) except -1 nogil:
        cdef Layout net = self.net
        cdef Py_ssize_t v
        cdef uint32_t a
        cdef int side
        # A pass after every level would make a long path take quadratic time.
        if self.top[SOURCE] & (self.top[SOURCE] - 1):
            return 0
        for v in range(net.n):
            if self.level[v] == BARRED:
                continue
            if (net.excess[v] != 0) != (self.level[v] == 1 or self.level[v] == -1):
                raise AssertionError("The roots are not the vertices with an excess or a deficit.")
            if self.level[v] == 0:
                continue
            side = self.level[v] < 0
            if net.excess[v] == 0 and not leads_on(net.link[self.down[v]], side) & 1:
                raise AssertionError("A tree arc is full.")
            if sign_of(side) * self.level[v] == self.top[side]:
                continue
            for a in range(net.first[v], net.first[v + 1]):
                if leads_on(net.link[a], side) & is_outside(
                    self.level[head_of(net.link[a])], sign_of(side)
                ):
                    raise AssertionError("A residual arc leaves a forest from below its top level.")
        return 0


cdef inline bint is_outside(int16_t level, int32_t sign) noexcept nogil:
    """Whether a vertex is in neither forest or in the other one, and is no terminal."""
    return <uint32_t>(-sign * level) < BARRED


cdef inline uint32_t depth_behind(
    const int16_t* level, uint32_t link, int32_t sign, uint32_t flag
) noexcept nogil:
    """The depth of a link's head, from 0. Huge outside the forest, or behind a full arc."""
    cdef uint32_t depth = sign * level[head_of(link)] - 1
    return depth | <uint32_t>(link & flag == 0) << 31


def solve(ResidualNetwork network, int64_t budget):
    """As `push_relabel.solve`, but returns False once about `budget` arcs have been looked at."""
    cdef Forests forests = Forests(network, budget)
    cdef int8_t* side = network.start_sides()
    cdef const int16_t* level = forests.level
    cdef Py_ssize_t v, n = network.layout.n
    cdef int64_t before, lead = 0  # the work of the SOURCE forest, less that of the other
    with nogil:
        forests.plant(network)
        while forests.n_frontier[SOURCE] and forests.budget >= 0:
            # Deep trees are dear to repair, so the forest that has cost less grows.
            before = forests.budget
            if lead > 0 and forests.n_frontier[SINK]:
                forests.grow(SINK)
                lead -= before - forests.budget
            else:
                forests.grow(SOURCE)
                lead += before - forests.budget
        if forests.budget < 0:
            network.list_roots()
        for v in range(n):
            side[v] = (side[v] == SINK) | (level[v] <= 0)
    return forests.budget >= 0
