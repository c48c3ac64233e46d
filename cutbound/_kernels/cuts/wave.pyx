"""Single waves of pushes along one-way arcs, which start a flow cheaply.

Excess travels in bulk along any number of levels, where push-relabel may move it unit by unit.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

from ..interrupt cimport tick
from ..memory cimport allocate
from .network cimport IN, OUT, Layout, ResidualNetwork, carry, head_of
from .terms cimport FREE, Terms, capacity_at
from ..typedefs cimport vertex_t


def chain_step(ResidualNetwork network):
    """The commonest difference between an arc's head and its tail, if most vertices have one.

    In a surface this is the step down a column, as every other step also leaves the volume at one
    of its sides. Returns 0 if there is no such step.
    """
    cdef Terms terms = network.terms
    cdef list memory = []
    cdef int32_t* count = <int32_t*>allocate(memory, (terms.n + 1) * sizeof(int32_t))
    cdef Py_ssize_t e, step, span, best = 0
    cdef int32_t run = 0
    with nogil:
        memset(count, 0, (terms.n + 1) * sizeof(int32_t))
        for e in range(terms.m):
            step, run = terms.head[e] - terms.tail[e], run + 1
            # Counting a run at once spares each edge the wait for the one before.
            if e + 1 == terms.m or terms.head[e + 1] - terms.tail[e + 1] != step:
                count[max(step, -step)] += run
                run = 0
        count[0] = <int32_t>(terms.n // 2)
        for span in range(terms.n):
            if count[span] > count[best]:
                best = span
    for e in range(terms.m if best else 0):
        step = terms.head[e] - terms.tail[e]
        if step == best or step == -best:
            return step if capacity_at(&terms, terms.forward, e) else -step
    return 0


def sweep_chains(ResidualNetwork network, Py_ssize_t step):
    """A wave along the arcs from each vertex v to v + `step`, and one that brings back the rest.

    So each chain of such arcs gets a maximum flow of its own. In the columns of a surface, whose
    excesses are differences of costs, that cancels nearly all of them.
    """
    with nogil:
        push_along(network.layout, step)
        push_along(network.layout, -step)
        network.list_roots()


cdef int push_along(Layout net, Py_ssize_t step) except -1 nogil:
    cdef Py_ssize_t i, v
    cdef int64_t amount, work = 0
    cdef uint32_t a
    for i in range(net.n):
        v = i if step > 0 else net.n - 1 - i
        for a in range(net.first[v], net.first[v + 1]):
            if head_of(net.link[a]) == v + step:
                amount = min(net.excess[v], net.arc[a].residual)
                if amount > 0:
                    carry(&net, v, v + step, a, net.arc[a].mate, amount)
                    net.excess[v] -= amount
                    net.excess[v + step] += amount
                break
        tick(&work, 4 + net.first[v + 1] - net.first[v])
    return 0


def push_downstream(ResidualNetwork network):
    """A wave through the part of the network that no cycle feeds, as in Karzanov (1974).

    Each vertex waits for all its arcs in, and then passes on what it can.
    Returns how many vertices had their turn.
    """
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
