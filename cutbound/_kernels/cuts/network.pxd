cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..branchless cimport only_if
from ..typedefs cimport LOOKAHEAD, prefetch, vertex_t
from .terms cimport Terms, capacity_at
from .units cimport Units

cdef extern from *:
    """
    #ifndef CUTBOUND_CHECKED
    #define CUTBOUND_CHECKED 0
    #endif
    """
    const bint CHECKED "CUTBOUND_CHECKED"  # whether the solvers verify their invariants

cdef enum:
    # A link is an arc's head, shifted to make room for two flags.
    OUT = 1  # the arc has residual capacity
    IN = 2   # its mate has
    HEAD_SHIFT = 2

cdef enum:
    BATCH = 512  # arcs that `gather` lists at a time
    WIDEST = 16  # arcs that it copies at a time, and so may read or write past an end

cpdef enum Start:
    # The flow that each edge gets as it is loaded.
    NOTHING
    GIVEN
    CANCELLING  # what the excess at one end and the deficit at the other have in common
    SWEEPING    # as much of its tail's excess or deficit as fits

cdef packed struct Arc:
    int64_t residual
    uint32_t mate  # the opposite arc

cdef struct Layout:
    Py_ssize_t n
    const int8_t* terminal  # FREE, SOURCE or SINK
    int64_t* excess         # negative for a deficit
    uint32_t* first         # a vertex's arcs run up to the next one's first
    Arc* arc
    uint32_t* link          # apart from `arc`, so that a search reads four bytes an arc

cdef struct Scan:
    const vertex_t* next  # the vertices still to come, up to `end`
    const vertex_t* end
    vertex_t tail         # the vertex in hand, and its arcs still to come
    uint32_t arc, last


@cython.final
cdef class ResidualNetwork:
    cdef Terms terms
    cdef Layout layout
    cdef int8_t* rank           # 0 if free, and else above or below 0 for its side; see `reduction`
    cdef uint64_t* is_kept      # a bit for each edge between two free vertices
    cdef vertex_t* roots[2]     # the free vertices with an excess, and those with a deficit
    cdef Py_ssize_t n_roots[2]
    cdef uint32_t most_arcs     # at one vertex
    cdef Py_ssize_t n_free
    cdef const vertex_t* listed  # these hold every free vertex; see `listed_vertex`
    cdef Py_ssize_t n_listed
    cdef readonly Py_ssize_t n_dominated
    cdef readonly Units units   # None for integers
    cdef readonly object edges, costs, terminals, sides
    cdef public object settled
    cdef list memory

    cdef int count_arcs(self) except -1
    cdef void list_roots(self) noexcept nogil
    cdef int8_t* start_sides(self) except NULL


cdef object copied(const void* start, Py_ssize_t count, int typenum)


cdef inline int32_t sign_of(int side) noexcept nogil:
    """1 for SOURCE and -1 for SINK. Times this, the excess of a side's roots is positive."""
    return 1 - 2 * side


cdef inline Py_ssize_t n_words(const Terms* terms) noexcept nogil:
    """The length of `is_kept`."""
    return (terms.m + 63) >> 6


cdef inline Py_ssize_t sampled(Py_ssize_t i, Py_ssize_t count) noexcept nogil:
    """Steps of the golden ratio through 0..count-1, which fall in with no grid's period."""
    return (i * 0x9E3779B9ULL & 0xFFFFFFFFULL) * count >> 32


cdef inline vertex_t listed_vertex(const vertex_t* listed, Py_ssize_t i) noexcept nogil:
    """Without a list, every vertex is listed."""
    return <vertex_t>i if listed == NULL else listed[i]


cdef inline bint has_bit(const uint64_t* words, Py_ssize_t e) noexcept nogil:
    return words[e >> 6] >> (e & 63) & 1


cdef inline int64_t folded_flow(
    const Terms* terms, const int8_t* rank, Py_ssize_t e
) noexcept nogil:
    """An edge that is not kept is full toward the lower rank, and empty between equals."""
    cdef int fall = rank[terms.tail[e]] - rank[terms.head[e]]
    cdef int64_t there = capacity_at(terms, terms.forward, e)
    cdef int64_t back = there if terms.is_undirected else capacity_at(terms, terms.backward, e)
    return only_if(fall > 0, there) - only_if(fall < 0, back)


cdef inline uint32_t head_of(uint32_t link) noexcept nogil:
    return link >> HEAD_SHIFT


cdef inline uint32_t link_to(uint32_t head, bint has_room, bint mate_has_room) noexcept nogil:
    return (head << HEAD_SHIFT) + has_room * OUT + mate_has_room * IN


cdef inline uint32_t leads_on(uint32_t link, int side) noexcept nogil:
    """Whether a search from the roots of `side` may follow a link. Only the lowest bit counts."""
    return link >> side


cdef inline void set_residuals(
    const Layout* net, vertex_t tail, vertex_t head, uint32_t a, uint32_t mate,
    int64_t there, int64_t back,
) noexcept nogil:
    net.arc[a].residual, net.arc[mate].residual = there, back
    net.link[a] = link_to(head, there > 0, back > 0)
    net.link[mate] = link_to(tail, back > 0, there > 0)


cdef inline void carry(
    const Layout* net, vertex_t tail, vertex_t head, uint32_t a, uint32_t mate, int64_t amount
) noexcept nogil:
    """Send a positive `amount` along arc `a`. The caller keeps the excesses."""
    cdef int64_t left = net.arc[a].residual - amount
    net.arc[a].residual = left
    net.arc[mate].residual += amount
    net.link[a] = link_to(head, left > 0, True)
    net.link[mate] = link_to(tail, True, left > 0)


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
