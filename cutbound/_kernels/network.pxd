cimport cython
from libc.stdint cimport int8_t, int64_t, uint32_t

from .typedefs cimport LOOKAHEAD, prefetch, vertex_t

cdef enum:
    # Where a vertex lies. Terminals start at SOURCE or SINK.
    FREE = -1
    SOURCE = 0
    SINK = 1

cdef enum:
    # A link is an arc's head, shifted to make room for two flags.
    OUT = 1  # the arc has residual capacity
    IN = 2   # its mate has
    HEAD_SHIFT = 2

cdef packed struct Arc:
    int64_t residual
    uint32_t mate  # the opposite arc

cdef struct Node:
    int64_t excess    # negative for a deficit
    uint32_t first    # its arcs run up to the next node's first
    uint32_t current  # the solver's place among them

cdef struct Layout:
    Py_ssize_t n
    const int8_t* terminal  # FREE, SOURCE or SINK
    Node* node              # n + 1 of them; a terminal has no arcs
    Arc* arc
    uint32_t* link          # apart from `arc`, so that a search reads four bytes an arc


@cython.final
cdef class Network:
    cdef Layout layout
    cdef readonly object terminals, excess
    cdef object arcs, links  # these four own the memory of `layout`


cdef inline void push(
    Layout* net, vertex_t tail, vertex_t head, uint32_t a, uint32_t mate, int64_t amount
) noexcept nogil:
    """Send a positive `amount` along arc `a`."""
    cdef int64_t left = net.arc[a].residual - amount
    net.arc[a].residual = left
    net.arc[mate].residual += amount
    net.link[a] = <uint32_t>head << HEAD_SHIFT | IN | (left > 0) * OUT
    net.link[mate] = <uint32_t>tail << HEAD_SHIFT | OUT | (left > 0) * IN
    net.node[tail].excess -= amount
    net.node[head].excess += amount


cdef inline void fetch_ahead(
    const Layout* net, const vertex_t* queue, Py_ssize_t i, Py_ssize_t end, bint with_arcs
) noexcept nogil:
    cdef uint32_t a
    if i + LOOKAHEAD < end:
        prefetch(net.node + queue[i + LOOKAHEAD])
        a = net.node[queue[i + LOOKAHEAD // 2]].current
        prefetch(net.link + a)
        if with_arcs:
            prefetch(net.arc + a)
