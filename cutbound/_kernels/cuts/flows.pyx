"""From a solved network with one source, one sink and one edge per pair, to a flow that balances.

The network took every edge at a terminal as full. Each such edge that is not cut now gives its far
end room to return what it brought; whatever room is left over is that edge's flow.
"""

import numpy as np

from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t

from ..bits cimport low_bit
from ..interrupt cimport tick
from ..typedefs cimport vertex_t
from .network cimport ResidualNetwork, folded_flow, n_words
from .terms cimport Terms


def terminal_edges(ResidualNetwork network):
    """The edges that have left a network in which only the terminals were fixed."""
    cdef Py_ssize_t word, e, count = 0, m = network.terms.m
    edges = np.empty(m, np.intp)
    cdef Py_ssize_t[::1] edge = edges
    cdef uint64_t bits
    for word in range(n_words(&network.terms)):
        bits = ~network.is_kept[word]
        while bits:
            e, bits = 64 * word + low_bit(bits), bits & (bits - 1)
            if e < m:
                edge[count], count = e, count + 1
    return edges[:count]


def make_room(ResidualNetwork network, const int8_t[::1] side, const Py_ssize_t[::1] edge):
    """Empty those of the terminals' edges that are not cut."""
    cdef const Terms* terms = &network.terms
    cdef Py_ssize_t i, e
    for i in range(edge.shape[0]):
        e = edge[i]
        if side[terms.tail[e]] != side[terms.head[e]]:
            continue
        if network.rank[terms.tail[e]]:
            network.layout.excess[terms.head[e]] -= folded_flow(terms, network.rank, e)
        else:
            network.layout.excess[terms.tail[e]] += folded_flow(terms, network.rank, e)


def balance(
    ResidualNetwork network, const int8_t[::1] side, const Py_ssize_t[::1] edge, int64_t[::1] flow
):
    """Put on the same edges the flow that balances their far ends."""
    cdef const Terms* terms = &network.terms
    cdef const int64_t* excess = network.layout.excess
    cdef Py_ssize_t i
    cdef vertex_t u, w
    for i in range(edge.shape[0]):
        u, w = terms.tail[edge[i]], terms.head[edge[i]]
        if side[u] == side[w]:
            flow[edge[i]] = -excess[w] if network.rank[u] else excess[u]


def net_flows(
    Py_ssize_t n, const vertex_t[::1] tail, const vertex_t[::1] head, const int64_t[::1] flow
):
    """The flows that are not 0 and their negatives back, as CSR arrays."""
    cdef int32_t[::1] used = np.empty(flow.shape[0] + 1, np.int32)
    starts = np.zeros(n + 2, np.int32)
    cdef int32_t[::1] start = starts
    cdef int32_t* cursor = &start[1]
    cdef Py_ssize_t e, i, v, count = 0
    cdef int32_t a, b
    cdef int64_t work = 0
    with nogil:
        for e in range(flow.shape[0]):
            used[count] = <int32_t>e
            count += flow[e] != 0
        for i in range(count):
            start[tail[used[i]] + 2] += 1
            start[head[used[i]] + 2] += 1
            tick(&work, 2)
        for v in range(n):
            start[v + 2] += start[v + 1]
    amounts, columns = np.empty(2 * count, np.int64), np.empty(2 * count, np.int32)
    cdef int64_t[::1] amount = amounts
    cdef int32_t[::1] column = columns
    with nogil:
        for i in range(count):
            e = used[i]
            a, b = cursor[tail[e]], cursor[head[e]]
            cursor[tail[e]], cursor[head[e]] = a + 1, b + 1
            amount[a], column[a], amount[b], column[b] = flow[e], head[e], -flow[e], tail[e]
            tick(&work, 4)
    return amounts, columns, starts[:n + 1]
