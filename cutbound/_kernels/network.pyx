"""The residual network of a pseudoflow, with the terminals folded into signed excesses.

Every arc out of a source or into a sink is saturated from the start, so neither needs a vertex.
Invariant: a cut costs a constant, plus the residual capacity that leaves its source side, plus
the excess outside that side and the deficit inside it.

Overflow: no sum can pass 2^62 if the capacities at each free vertex, and those of the whole
input before any edge was split in two, add up to at most that.
"""

import numpy as np

cimport cython
from libc.math cimport ldexp
from libc.stdint cimport int8_t, int64_t, uint32_t, uint64_t

from .interrupt cimport tick
from .typedefs cimport LOOKAHEAD, prefetch, vertex_t, weight_t


@cython.final
cdef class Network:
    def residuals(self, const vertex_t[::1] tail, const vertex_t[::1] head):
        """What each edge given to `build` can still carry forward and backward."""
        cdef Layout net = self.layout
        cdef Py_ssize_t e, v, m = tail.shape[0]
        result = np.zeros((2, m), np.int64)
        cdef int64_t[:, ::1] residual = result
        cdef uint32_t[::1] cursor = np.empty(net.n, np.uint32)
        with nogil:
            for v in range(net.n):
                cursor[v] = net.node[v].first
            for e in range(m):
                if are_free(net.terminal, tail[e], head[e]):
                    residual[0, e] = net.arc[cursor[tail[e]]].residual
                    residual[1, e] = net.arc[cursor[head[e]]].residual
                    cursor[tail[e]] += 1
                    cursor[head[e]] += 1
        return result

    def close_arcs(self, int64_t slack):
        """Hide from every later search the arcs with a residual capacity of at most `slack`."""
        cdef Layout net = self.layout
        cdef uint32_t a
        with nogil:
            for a in range(net.node[net.n].first):
                if <uint64_t>(net.arc[a].residual - 1) < <uint64_t>slack:
                    net.link[a] &= ~<uint32_t>OUT
                    net.link[net.arc[a].mate] &= ~<uint32_t>IN


cdef inline bint are_free(const int8_t* terminal, vertex_t u, vertex_t v) noexcept nogil:
    return (terminal[u] & terminal[v]) < 0


def build(
    const int8_t[::1] terminals,
    const vertex_t[::1] tail,
    const vertex_t[::1] head,
    const weight_t[:] forward,
    const weight_t[:] backward,
    int exponent=0,
):
    """The network of a list without loops. Floats count in whole units of 2^exponent."""
    cdef Py_ssize_t e, v, n = terminals.shape[0], m = tail.shape[0]
    cdef Network network = Network.__new__(Network)
    nodes = np.empty((n + 1, sizeof(Node) // 8), np.int64)
    cdef int64_t[:, ::1] node_words = nodes
    cdef Node* node = <Node*>&node_words[0, 0]
    cdef const int8_t* terminal = &terminals[0]
    cdef uint32_t[::1] cursor = np.zeros(n, np.uint32)
    cdef uint32_t a, b, n_arcs = 0
    cdef vertex_t u, w
    cdef int64_t there, back, work = 0
    # In two steps, because 2^-exponent may be no double.
    cdef double scale = ldexp(1, -exponent // 2), rescale = ldexp(1, -exponent - -exponent // 2)
    with nogil:
        for e in range(m):
            u, w = tail[e], head[e]
            a = are_free(terminal, u, w)
            cursor[u] += a
            cursor[w] += a
        for v in range(n):
            node[v] = Node(0, n_arcs, n_arcs)
            n_arcs += cursor[v]
            cursor[v] = node[v].first
        node[n] = Node(0, n_arcs, n_arcs)

    cdef int8_t[::1] arcs = np.empty((n_arcs + 1) * sizeof(Arc), np.int8)
    cdef uint32_t[::1] links = np.empty(n_arcs + 1, np.uint32)
    cdef Arc* arc = <Arc*>&arcs[0]
    cdef uint32_t* link = &links[0]
    network.layout = Layout(n, terminal, node, arc, link)
    network.terminals, network.excess = terminals.base, nodes[:n, 0]
    network.arcs, network.links = arcs.base, links.base
    with nogil:
        for e in range(m):
            if e + LOOKAHEAD < m:
                b = cursor[head[e + LOOKAHEAD]]
                prefetch(arc + b)
                prefetch(link + b)
            u, w = tail[e], head[e]
            if weight_t is double:
                there = <int64_t>(forward[e] * scale * rescale)
                back = <int64_t>(backward[e] * scale * rescale)
            else:
                there, back = forward[e], backward[e]
            if are_free(terminal, u, w):
                a, b = cursor[u], cursor[w]
                cursor[u], cursor[w] = a + 1, b + 1
                arc[a], arc[b] = Arc(there, b), Arc(back, a)
                link[a] = <uint32_t>w << HEAD_SHIFT | (there > 0) * OUT | (back > 0) * IN
                link[b] = <uint32_t>u << HEAD_SHIFT | (back > 0) * OUT | (there > 0) * IN
            else:
                node[w].excess += inflow(terminal[u], there, back) * (terminal[w] == FREE)
                node[u].excess += inflow(terminal[w], back, there) * (terminal[u] == FREE)
            tick(&work, 1)
    return network


cdef inline int64_t inflow(int8_t neighbor, int64_t inward, int64_t outward) noexcept nogil:
    return (neighbor == SOURCE) * inward - (neighbor == SINK) * outward
