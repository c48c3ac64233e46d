"""One wave of pushes through the part of a directed network that no cycle feeds.

Each vertex waits for all its arcs in, and then passes on what it can, as in Karzanov (1974). So
excess travels in bulk along any number of levels, where push-relabel may move it unit by unit.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t

from ..interrupt cimport tick
from ..memory cimport allocate
from .network cimport IN, OUT, Layout, ResidualNetwork, carry, head_of
from .terms cimport FREE
from ..typedefs cimport vertex_t


def push_downstream(ResidualNetwork network):
    """Returns how many vertices had their turn."""
    cdef Layout net = network.layout
    cdef list memory = []
    cdef int32_t* n_due = <int32_t*>allocate(memory, net.n * sizeof(int32_t))
    cdef vertex_t* queue = <vertex_t*>allocate(memory, (net.n + 1) * sizeof(vertex_t))
    cdef Py_ssize_t start = 0, end = 0
    cdef int64_t amount, work = 0
    cdef uint32_t a
    cdef vertex_t v, w
    with nogil:
        for v in range(net.n):
            queue[end], n_due[v] = v, count_arcs_in(&net, v)
            end += n_due[v] == 0
            tick(&work, 4)
        while start < end:
            v, start = queue[start], start + 1
            for a in range(net.first[v], net.first[v + 1]):
                w = head_of(net.link[a])
                if not net.link[a] & OUT or n_due[w] <= 0:
                    continue
                amount = min(net.excess[v], net.arc[a].residual)
                if amount > 0:
                    carry(&net, v, w, a, net.arc[a].mate, amount)
                    net.excess[v] -= amount
                    net.excess[w] += amount
                queue[end], n_due[w] = w, n_due[w] - 1
                end += n_due[w] == 0
            tick(&work, 4 + net.first[v + 1] - net.first[v])
        network.list_roots()
    return end


cdef inline int32_t count_arcs_in(const Layout* net, vertex_t v) noexcept nogil:
    """From free vertices. -1 at a terminal or on a cycle of two, where no turn ever comes."""
    cdef int32_t count = 0
    cdef uint32_t a
    if net.terminal[v] != FREE:
        return -1
    for a in range(net.first[v], net.first[v + 1]):
        if net.link[a] & IN and net.terminal[head_of(net.link[a])] == FREE:
            if net.link[a] & OUT:
                return -1
            count += 1
    return count
