cimport cython
from libc.stdint cimport int8_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from .typedefs cimport LOOKAHEAD, prefetch, vertex_t

cdef enum:
    # Where a vertex lies. Terminals start at SOURCE or SINK.
    # Shifted right by one, FREE is a mask of all ones and the other two are 0.
    FREE = -1
    SOURCE = 0
    SINK = 1

cdef enum:
    # A link is an arc's head, shifted to make room for two flags.
    OUT = 1  # the arc has residual capacity
    IN = 2   # its mate has
    HEAD_SHIFT = 2

cdef enum:
    BATCH = 512  # arcs that `gather` lists at a time
    WIDEST = 16  # arcs that it copies at a time, and so may read or write past an end

cdef packed struct Arc:
    int64_t residual
    uint32_t mate  # the opposite arc

cdef struct Layout:
    Py_ssize_t n
    const int8_t* terminal  # FREE, SOURCE or SINK
    int64_t* excess         # negative for a deficit; 0 at a terminal
    uint32_t* first         # a vertex's arcs run up to the next one's first
    Arc* arc
    uint32_t* link          # apart from `arc`, so that a search reads four bytes an arc

cdef struct Scan:
    const vertex_t* next  # the vertices still to come, up to `end`
    const vertex_t* end
    vertex_t tail         # the vertex in hand, and its arcs still to come
    uint32_t arc, last


@cython.final
cdef class Network:
    cdef Layout layout
    cdef vertex_t* roots[2]     # the vertices with an excess, and those with a deficit
    cdef Py_ssize_t n_roots[2]
    cdef double total[2]        # of the excesses, and of the deficits
    cdef uint32_t most_arcs     # at one free vertex
    cdef readonly int exponent  # floats count in whole units of this power of two
    cdef readonly object terminals
    cdef list memory

    cdef void list_roots(self) noexcept nogil


cdef inline void carry(
    const Layout* net, vertex_t tail, vertex_t head, uint32_t a, uint32_t mate, int64_t amount
) noexcept nogil:
    """Send a positive `amount` along arc `a`. The caller keeps the excesses."""
    cdef int64_t left = net.arc[a].residual - amount
    net.arc[a].residual = left
    net.arc[mate].residual += amount
    net.link[a] = <uint32_t>head << HEAD_SHIFT | IN | (left > 0) * OUT
    net.link[mate] = <uint32_t>tail << HEAD_SHIFT | OUT | (left > 0) * IN


cdef inline Py_ssize_t gather(
    const Layout* net, Scan* scan, uint32_t width, uint32_t* link, uint64_t* origin
) noexcept nogil:
    """List the next links of a scan, and unless `origin` is NULL their tails and arcs.

    A loop over each vertex's arcs would mispredict its end. Copying a fixed `width` does not,
    and leaves one flat loop to the caller. Returns the count, which is 0 at the end.
    """
    cdef Scan at = scan[0]
    cdef Py_ssize_t count = 0
    cdef uint32_t j
    while count < BATCH:
        if at.arc >= at.last:
            if at.next == at.end:
                break
            if at.end - at.next > 2 * LOOKAHEAD:
                prefetch(net.first + at.next[2 * LOOKAHEAD])
                prefetch(net.link + net.first[at.next[LOOKAHEAD]])
                prefetch(net.link + net.first[at.next[LOOKAHEAD]] + width - 1)
            at.tail, at.next = at.next[0], at.next + 1
            at.arc, at.last = net.first[at.tail], net.first[at.tail + 1]
        memcpy(link + count, net.link + at.arc, width * sizeof(uint32_t))
        if origin != NULL:
            for j in range(width):
                origin[count + j] = (<uint64_t>at.tail << 32 | at.arc) + j
        count += min(at.last - at.arc, width)
        at.arc += width
    scan[0] = at
    return count
