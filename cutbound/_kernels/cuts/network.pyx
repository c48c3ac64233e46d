"""The residual network of a pseudoflow, with costs and terminals folded into signed excesses.

A network starts as the excesses of a problem. `reduction` may then fix vertices on their sides,
which fills their edges for good, and `load` lays out arcs for the edges that are left. A fixed
vertex is called a terminal, and no solver enters one.

Invariant: a cut costs a constant, plus the residual capacity that leaves its source side, plus the
excess outside that side and the deficit inside it.

Overflow: no sum can pass 2^63 if the excess and the capacities at each free vertex add up to at
most 2^62, with an undirected edge counted once.
"""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY
from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..bits cimport low_bit
from ..branchless cimport only_if, positive_part
from ..interrupt cimport tick
from ..memory cimport allocate, touch
from ..typedefs cimport ARC_BITS, LOOKAHEAD, prefetch, vertex_t
from .terms cimport FREE, SINK, SOURCE, Terms, capacity_at, data_of, excess_at, new_array, terms_of
from .units cimport Units

cnp.import_array()

IS_CHECKED = bool(CHECKED)
MAX_EDGES = (1 << ARC_BITS) // 2 - 1


@cython.final
cdef class ResidualNetwork:
    """Takes `edges` and `costs` as `terms` describes them. Floats need `units`.

    Attributes
    ----------
    terminals
        The side of each vertex that is fixed, and FREE for the others.
    sides
        The minimum cut that the last solver found.
    settled
        The sides that rounding cannot change, and FREE for the others, once `refined` knows them.
    """

    def __cinit__(self, Py_ssize_t n, edges, costs=None, Units units=None, double ceiling=INFINITY):
        self.edges, self.costs, self.units, self.memory = edges, costs, units, []
        self.terms, self.terminals = terms_of(n, edges, costs), new_array(n, cnp.NPY_INT8)
        if 2 * self.terms.m >= 1 << ARC_BITS:
            raise ValueError(f"A flow network may have {MAX_EDGES:,} edges, not {self.terms.m:,}.")
        if self.terms.is_float != (units is not None):
            raise TypeError("Floats need units, and integers take none.")
        if self.terms.is_float:
            self.terms.scale, self.terms.ceiling = units.scale, ceiling
        cdef Terms terms = self.terms
        cdef Py_ssize_t v, words = n_words(&terms)
        cdef int64_t* excess = <int64_t*>allocate(self.memory, n * sizeof(int64_t))
        cdef int8_t* terminal = <int8_t*>data_of(self.terminals, cnp.NPY_INT8)
        self.layout, self.n_free = Layout(n, terminal, excess, NULL, NULL, NULL), n
        self.listed, self.n_listed = NULL, n
        self.rank = <int8_t*>allocate(self.memory, n)
        self.is_kept = <uint64_t*>allocate(self.memory, words * sizeof(uint64_t))
        with nogil:
            memset(terminal, FREE, n)
            memset(self.rank, 0, n)
            memset(self.is_kept, -1, words * sizeof(uint64_t))
            if terms.m & 63:
                self.is_kept[words - 1] >>= 64 - (terms.m & 63)
            for v in range(n):
                excess[v] = excess_at(&terms, v)

    def load(self, Start start=NOTHING, flows=None):
        """Lay out the arcs, once. If their flow is GIVEN, it is as much of `flows` as fits."""
        cdef Layout* net = &self.layout
        cdef const int64_t* flow = NULL
        if start == GIVEN:
            flow = <const int64_t*>data_of(flows, cnp.NPY_INT64)
        self.count_arcs()
        cdef Py_ssize_t n_arcs = net.first[net.n + 1]
        net.arc = <Arc*>allocate(self.memory, n_arcs * sizeof(Arc))
        net.link = <uint32_t*>allocate(self.memory, (n_arcs + WIDEST) * sizeof(uint32_t))
        # One more than n, as loops write an entry before they know whether to keep it.
        self.roots[SOURCE] = <vertex_t*>allocate(self.memory, (net.n + 1) * sizeof(vertex_t))
        self.roots[SINK] = <vertex_t*>allocate(self.memory, (net.n + 1) * sizeof(vertex_t))
        with nogil:
            touch(net.arc, n_arcs * sizeof(Arc))
            touch(net.link, n_arcs * sizeof(uint32_t))
            # Each call is compiled for its own constant.
            if start == NOTHING:
                fill_arcs(net[0], self.terms, self.is_kept, NOTHING, NULL)
            elif start == SWEEPING:
                fill_arcs(net[0], self.terms, self.is_kept, SWEEPING, NULL)
            elif start == CANCELLING:
                fill_arcs(net[0], self.terms, self.is_kept, CANCELLING, NULL)
            else:
                fill_arcs(net[0], self.terms, self.is_kept, GIVEN, flow)
            self.list_roots()

    cdef int count_arcs(self) except -1:
        """Put `first[v + 1]` at v's first arc, as the cursor that fills its row, unless it is."""
        if self.layout.first == NULL:
            size = (self.layout.n + 2) * sizeof(uint32_t)
            self.layout.first = <uint32_t*>allocate(self.memory, size)
            with nogil:
                self.most_arcs = lay_out_rows(self.terms, self.is_kept, self.layout.first)
        return 0

    cdef void list_roots(self) noexcept nogil:
        cdef const int64_t* excess = self.layout.excess
        cdef const int8_t* terminal = self.layout.terminal
        cdef vertex_t* sources = self.roots[SOURCE]
        cdef vertex_t* sinks = self.roots[SINK]
        cdef const vertex_t* listed = self.listed
        cdef Py_ssize_t i, n_listed = self.n_listed, n_sources = 0, n_sinks = 0
        cdef int64_t own
        cdef vertex_t v
        for i in range(n_listed):
            sources[n_sources] = sinks[n_sinks] = v = listed_vertex(listed, i)
            own = only_if(terminal[v] == FREE, excess[v])
            n_sources, n_sinks = n_sources + (own > 0), n_sinks + (own < 0)
        self.n_roots[SOURCE], self.n_roots[SINK] = n_sources, n_sinks

    cdef int8_t* start_sides(self) except NULL:
        """Make `sides` a new copy of `terminals`, for a solver to fill in."""
        self.sides = copied(self.layout.terminal, self.layout.n, cnp.NPY_INT8)
        return <int8_t*>data_of(self.sides, cnp.NPY_INT8)

    def resume(self, terminals, const int64_t[::1] excess):
        """Keep the flow, under other excesses, and with more terminals that no solver may enter."""
        self.layout.terminal = <const int8_t*>data_of(terminals, cnp.NPY_INT8)
        self.terminals = terminals
        with nogil:
            memcpy(self.layout.excess, &excess[0], self.layout.n * sizeof(int64_t))
            self.list_roots()

    def outweighing(self, const Py_ssize_t[::1] vertex):
        """For each of these vertices, more than its arcs can carry in or out, as uint64."""
        cdef Layout net = self.layout
        totals = np.ones(vertex.shape[0], np.uint64)
        cdef uint64_t[::1] total = totals
        cdef Py_ssize_t i
        cdef uint32_t a
        with nogil:
            for i in range(vertex.shape[0]):
                for a in range(net.first[vertex[i]], net.first[vertex[i] + 1]):
                    total[i] += net.arc[a].residual
                    total[i] += net.arc[net.arc[a].mate].residual
        return totals

    @property
    def ceiling(self):
        """The most that a float capacity counts as."""
        return self.terms.ceiling

    @property
    def excess(self):
        """A copy, in whole units. It means nothing at the terminals that the problem gave."""
        return copied(self.layout.excess, self.layout.n, cnp.NPY_INT64)

    def flows(self):
        """The net flow on each edge from its tail to its head, in whole units."""
        cdef Layout net = self.layout
        cdef Terms terms = self.terms
        flows, cursors = new_array(terms.m, cnp.NPY_INT64), copied(net.first, net.n, cnp.NPY_UINT32)
        cdef int64_t* flow = <int64_t*>data_of(flows, cnp.NPY_INT64)
        cdef uint32_t* cursor = <uint32_t*>data_of(cursors, cnp.NPY_UINT32)
        cdef Py_ssize_t e
        cdef int64_t left, work = 0
        with nogil:
            for e in range(terms.m):
                if has_bit(self.is_kept, e):
                    left = net.arc[cursor[terms.tail[e]]].residual
                    flow[e] = capacity_at(&terms, terms.forward, e) - left
                    cursor[terms.tail[e]] += 1
                    cursor[terms.head[e]] += 1
                else:
                    flow[e] = folded_flow(&terms, self.rank, e)
                tick(&work, 4)
        return flows

    def arcs(self):
        """Copies of the rows' starts, and of each arc's residual capacity, mate and link."""
        cdef Layout net = self.layout
        cdef Py_ssize_t n_arcs = net.first[net.n]
        arcs = copied(net.arc, n_arcs * sizeof(Arc), cnp.NPY_UINT8)
        arcs = arcs.view([("residual", np.int64), ("mate", np.uint32)])
        starts = copied(net.first, net.n + 1, cnp.NPY_UINT32)
        return starts, arcs["residual"], arcs["mate"], copied(net.link, n_arcs, cnp.NPY_UINT32)

    def close_arcs(self, int64_t slack):
        """Hide from every later search the arcs with a residual capacity of at most `slack`."""
        cdef Layout net = self.layout
        cdef uint32_t a, n_arcs = net.first[net.n]
        with nogil:
            for a in range(n_arcs):
                if is_from_one_to(net.arc[a].residual, slack):
                    net.link[a] &= ~<uint32_t>OUT
                    net.link[net.arc[a].mate] &= ~<uint32_t>IN


cdef object copied(const void* start, Py_ssize_t count, int typenum):
    cdef cnp.ndarray array = new_array(count, typenum)
    memcpy(cnp.PyArray_DATA(array), start, count * cnp.PyArray_ITEMSIZE(array))
    return array


cdef inline bint is_from_one_to(int64_t value, int64_t most) noexcept nogil:
    return <uint64_t>(value - 1) < <uint64_t>most


cdef int32_t lay_out_rows(Terms terms, uint64_t* is_kept, uint32_t* first) except -1 nogil:
    """Also drops the loops. Returns the most arcs at one vertex."""
    cdef uint32_t* degree = first + 2
    cdef Py_ssize_t e, v, word
    cdef uint64_t bits
    cdef uint32_t most = 0, total = 0
    cdef vertex_t u, w
    cdef int64_t work = 0
    memset(first, 0, (terms.n + 2) * sizeof(uint32_t))
    for word in range(n_words(&terms)):
        bits = is_kept[word]
        while bits:
            e, bits = 64 * word + low_bit(bits), bits & (bits - 1)
            u, w = terms.tail[e], terms.head[e]
            if u == w:
                is_kept[word] ^= <uint64_t>1 << (e & 63)
            else:
                degree[u] += 1
                degree[w] += 1
        tick(&work, 64)
    for v in range(terms.n):
        most, total = max(most, degree[v]), total + degree[v]
        degree[v] = total
    return most


cdef bint is_scattered(const Terms* terms) noexcept nogil:
    """Whether a sample of the edges mostly joins vertices that are far apart, unlike a grid's."""
    cdef Py_ssize_t i, e, n_far = 0, far = max(terms.n // 16, 256)
    for i in range(16 if terms.m and terms.n > far else 0):
        e = sampled(i, terms.m)
        n_far += not -far < terms.head[e] - terms.tail[e] < far
    return n_far > 8


cdef inline int fill_arcs(
    Layout net, Terms terms, const uint64_t* is_kept, Start start, const int64_t* given
) except -1 nogil:
    cdef uint32_t* cursor = net.first + 1
    cdef Py_ssize_t e, word
    cdef Py_ssize_t last_fetch = terms.m - 4 * LOOKAHEAD if is_scattered(&terms) else 0
    cdef uint32_t a, b, u, w
    cdef uint64_t bits
    cdef int64_t there, back, flow, work = 0
    for word in range(n_words(&terms)):
        bits = is_kept[word]
        while bits:
            e, bits = 64 * word + low_bit(bits), bits & (bits - 1)
            if e < last_fetch:
                prefetch(cursor + terms.head[e + 4 * LOOKAHEAD])
                b = cursor[terms.head[e + 2 * LOOKAHEAD]]
                prefetch(net.arc + b)
                prefetch(net.link + b)
                if start != NOTHING:
                    prefetch(net.excess + terms.head[e + 2 * LOOKAHEAD])
            u, w = terms.tail[e], terms.head[e]
            there = capacity_at(&terms, terms.forward, e)
            back = there if terms.is_undirected else capacity_at(&terms, terms.backward, e)
            if start != NOTHING:
                flow = given[e] if start == GIVEN else net.excess[u]
                if start == CANCELLING:
                    flow = max(flow, -positive_part(net.excess[w]))
                    flow = min(flow, positive_part(-net.excess[w]))
                flow = min(max(flow, -back), there)
                there, back = there - flow, back + flow
                net.excess[u] -= flow
                net.excess[w] += flow
            a, b = cursor[u], cursor[w]
            cursor[u], cursor[w] = a + 1, b + 1
            net.arc[a].mate, net.arc[b].mate = b, a
            set_residuals(&net, u, w, a, b, there, back)
        tick(&work, 64)
    return 0
