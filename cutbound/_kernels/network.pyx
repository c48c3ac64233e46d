"""The residual network of a pseudoflow, with the terminals folded into signed excesses.

Every arc out of a source or into a sink counts as full from the start. Such arcs keep their
capacities, and no solver enters a terminal.
Invariant: a cut costs a constant, plus the residual capacity between free vertices that leaves its
source side, plus the excess outside that side and the deficit inside it.

Overflow: no sum can pass 2^62 if the capacities at each free vertex add up to at most that, with an
undirected edge counted once.
"""

import numpy as np

cimport cython
from libc.math cimport frexp, ldexp
from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .edges cimport count_ends
from .interrupt cimport tick
from .memory cimport allocate, touch
from .typedefs cimport LOOKAHEAD, prefetch, vertex_t, weight_t


@cython.final
cdef class Network:
    def __cinit__(self, const int8_t[::1] terminals, Py_ssize_t n_arcs):
        cdef Py_ssize_t n = terminals.shape[0]
        self.terminals, self.memory = terminals.base, []
        self.layout = Layout(
            n,
            &terminals[0],
            <int64_t*>allocate(self.memory, n * sizeof(int64_t)),
            <uint32_t*>allocate(self.memory, (n + 2) * sizeof(uint32_t)),
            <Arc*>allocate(self.memory, n_arcs * sizeof(Arc)),
            <uint32_t*>allocate(self.memory, (n_arcs + WIDEST) * sizeof(uint32_t)),
        )
        # One more than n, as loops write an entry before they know whether to keep it.
        self.roots[SOURCE] = <vertex_t*>allocate(self.memory, (n + 1) * sizeof(vertex_t))
        self.roots[SINK] = <vertex_t*>allocate(self.memory, (n + 1) * sizeof(vertex_t))

    cdef void list_roots(self) noexcept nogil:
        cdef const int64_t* excess = self.layout.excess
        cdef vertex_t* sources = self.roots[SOURCE]
        cdef vertex_t* sinks = self.roots[SINK]
        cdef Py_ssize_t i, n = self.layout.n, count = 0, n_sources = 0, n_sinks = 0
        cdef double supply = 0, demand = 0
        cdef vertex_t v
        for i in range(n):
            sources[count] = <vertex_t>i
            count += excess[i] != 0
        for i in range(count):
            sources[n_sources] = sinks[n_sinks] = v = sources[i]
            n_sources, n_sinks = n_sources + (excess[v] > 0), n_sinks + (excess[v] < 0)
            supply += excess[v] & ~(excess[v] >> 63)
            demand -= excess[v] & (excess[v] >> 63)
        self.n_roots[SOURCE], self.n_roots[SINK] = n_sources, n_sinks
        self.total[SOURCE], self.total[SINK] = supply, demand

    @property
    def excess(self):
        return self.memory[0].view(np.int64)

    def residuals(self, const vertex_t[::1] tail, const vertex_t[::1] head):
        """What each edge between free vertices can still carry forward and backward; else 0."""
        cdef Layout net = self.layout
        cdef Py_ssize_t e, m = tail.shape[0]
        result = np.zeros((2, m), np.int64)
        cdef int64_t[:, ::1] residual = result
        cdef uint32_t[::1] cursor = np.empty(net.n, np.uint32)
        cdef uint32_t a
        cdef int64_t work = 0
        with nogil:
            memcpy(&cursor[0], net.first, net.n * sizeof(uint32_t))
            for e in range(m):
                a = cursor[tail[e]]
                cursor[tail[e]] += 1
                cursor[head[e]] += 1
                if (net.terminal[tail[e]] & net.terminal[head[e]]) == FREE:
                    residual[0, e] = net.arc[a].residual
                    residual[1, e] = net.arc[net.arc[a].mate].residual
                tick(&work, 4)
        return result

    def close_arcs(self, int64_t slack):
        """Hide from every later search the arcs with a residual capacity of at most `slack`."""
        cdef Layout net = self.layout
        cdef uint32_t a, n_arcs = net.first[net.n]
        with nogil:
            for a in range(n_arcs):
                if <uint64_t>(net.arc[a].residual - 1) < <uint64_t>slack:
                    net.link[a] &= ~<uint32_t>OUT
                    net.link[net.arc[a].mate] &= ~<uint32_t>IN


def build(
    terminals,
    const vertex_t[::1] tail,
    const vertex_t[::1] head,
    const weight_t[:] forward,
    const weight_t[:] backward,
    double largest=0,
):
    """The network of a list without loops. Floats up to `largest` get the finest units that fit."""
    cdef Py_ssize_t m = tail.shape[0]
    cdef Network network = Network(terminals, 2 * m)
    cdef Layout net = network.layout
    cdef bint is_undirected = forward.base is backward.base
    with nogil:
        count_ends(tail, head, net.first, net.n)
        network.most_arcs = most_arcs(net)
        if weight_t is double:
            network.exponent = unit_exponent(largest, 2.0 * network.most_arcs)
        if is_undirected:
            fill_arcs(net, tail, head, forward, forward, network.exponent, True)
        else:
            fill_arcs(net, tail, head, forward, backward, network.exponent, False)
        fold_terminals(net, is_undirected)
        network.list_roots()
    return network


cdef uint32_t most_arcs(Layout net) noexcept nogil:
    """The largest degree of a free vertex, or 1. `first` is still one place to the right."""
    cdef int32_t most = 1
    cdef Py_ssize_t v
    for v in range(net.n):
        most = max(most, <int32_t>(net.first[v + 2] - net.first[v + 1]) & net.terminal[v] >> 1)
    return most


cdef int unit_exponent(double largest, double count) noexcept nogil:
    cdef int of_largest, of_count
    frexp(largest, &of_largest)
    frexp(count, &of_count)
    return max(of_largest + of_count - 62, -1074)  # every double is a whole number of the latter


cdef inline int fill_arcs(
    Layout net,
    const vertex_t[::1] tail,
    const vertex_t[::1] head,
    const weight_t[:] forward,
    const weight_t[:] backward,
    int exponent,
    bint is_undirected,
) except -1 nogil:
    cdef uint32_t* cursor = net.first + 1
    cdef Py_ssize_t e, m = tail.shape[0]
    cdef uint32_t a, b, u, w, there_flag, back_flag
    cdef int64_t there, back, work = 0
    # In two steps, because 2^-exponent may be no double.
    cdef double scale = ldexp(1, -exponent // 2), rescale = ldexp(1, -exponent - -exponent // 2)
    touch(net.arc, 2 * m * sizeof(Arc))
    touch(net.link, 2 * m * sizeof(uint32_t))
    for e in range(m):
        if e + 4 * LOOKAHEAD < m:
            prefetch(cursor + head[e + 4 * LOOKAHEAD])
            b = cursor[head[e + 2 * LOOKAHEAD]]
            prefetch(net.arc + b)
            prefetch(net.link + b)
        u, w = tail[e], head[e]
        if weight_t is double:
            there = <int64_t>(forward[e] * scale * rescale)
            back = there if is_undirected else <int64_t>(backward[e] * scale * rescale)
        else:
            there = forward[e]
            back = there if is_undirected else backward[e]
        a, b = cursor[u], cursor[w]
        cursor[u], cursor[w] = a + 1, b + 1
        there_flag, back_flag = there > 0, back > 0
        net.arc[a].residual, net.arc[a].mate = there, b
        net.arc[b].residual, net.arc[b].mate = back, a
        net.link[a] = (w << HEAD_SHIFT) + there_flag * OUT + back_flag * IN
        net.link[b] = (u << HEAD_SHIFT) + back_flag * OUT + there_flag * IN
        tick(&work, 1)
    return 0


cdef int fold_terminals(Layout net, bint is_undirected) except -1 nogil:
    # Unsigned, as the sums at terminals may overflow before they are cleared.
    cdef uint64_t* excess = <uint64_t*>net.excess
    cdef uint64_t sign
    cdef uint32_t a
    cdef Py_ssize_t v
    cdef int64_t work = 0
    memset(excess, 0, net.n * sizeof(int64_t))
    for v in range(net.n):
        if net.terminal[v] == FREE:
            continue
        sign = 1 - 2 * net.terminal[v]
        if is_undirected or net.terminal[v] == SOURCE:
            for a in range(net.first[v], net.first[v + 1]):
                excess[net.link[a] >> HEAD_SHIFT] += sign * net.arc[a].residual
        else:
            for a in range(net.first[v], net.first[v + 1]):
                excess[net.link[a] >> HEAD_SHIFT] -= net.arc[net.arc[a].mate].residual
        tick(&work, 1 + net.first[v + 1] - net.first[v])
    for v in range(net.n):
        net.excess[v] &= net.terminal[v] >> 1
    return 0
