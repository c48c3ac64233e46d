"""From a solved network with one arc per pair, to a flow that balances at every free vertex.

The network took every arc at a terminal as full. Each such arc that is not cut now gives its far
end room to return what it brought; whatever room is left over is that arc's flow.
"""

import numpy as np

from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t

from . import push_relabel
from .interrupt cimport tick
from .network cimport FREE, HEAD_SHIFT, SINK, SOURCE, Layout, Network
from .typedefs cimport vertex_t


def capacities(Network network):
    """Each arc's residual capacity."""
    cdef Layout net = network.layout
    result = np.empty(net.first[net.n], np.int64)
    cdef int64_t[::1] capacity = result
    cdef Py_ssize_t a
    with nogil:
        for a in range(capacity.shape[0]):
            capacity[a] = net.arc[a].residual
    return result


def balance(Network network, const int8_t[::1] sides, vertex_t source, vertex_t sink):
    """Leave a flow in the network's arcs."""
    cdef Layout net = network.layout
    cdef vertex_t[2] terminal = [source, sink]
    cdef int64_t amount
    cdef uint32_t a, b
    cdef vertex_t w
    cdef int side, is_settling
    for is_settling in range(2):
        if is_settling:
            push_relabel.send_back(network, sides)
        for side in range(SOURCE, SINK + 1):
            for a in range(net.first[terminal[side]], net.first[terminal[side] + 1]):
                w, b = net.link[a] >> HEAD_SHIFT, a if side == SOURCE else net.arc[a].mate
                amount = net.arc[b].residual
                if net.terminal[w] == FREE and sides[w] == side:
                    if not is_settling:
                        net.excess[w] -= (1 - 2 * side) * amount
                    amount = -(1 - 2 * side) * net.excess[w]
                if is_settling:
                    net.arc[b].residual -= amount
                    net.arc[net.arc[b].mate].residual += amount


def net_flows(Network network, int64_t[::1] capacity):
    """The flows that are not 0, as CSR arrays. They take the place of the arcs' capacities."""
    cdef Layout net = network.layout
    starts, heads = np.empty(net.n + 1, np.int32), np.empty(capacity.shape[0], np.int32)
    cdef int32_t[::1] start = starts, head = heads
    cdef int32_t[::1] kept_before = np.empty(capacity.shape[0] + 1, np.int32)
    cdef Py_ssize_t a, v, count = 0
    cdef int64_t flow, work = 0
    with nogil:
        for a in range(capacity.shape[0]):
            flow, kept_before[a] = capacity[a] - net.arc[a].residual, <int32_t>count
            capacity[count], head[count] = flow, net.link[a] >> HEAD_SHIFT
            count += flow != 0
            tick(&work, 1)
        kept_before[capacity.shape[0]] = <int32_t>count
        for v in range(net.n + 1):
            start[v] = kept_before[net.first[v]]
    return capacity.base[:count].copy(), heads[:count].copy(), starts
