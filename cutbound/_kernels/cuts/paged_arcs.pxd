cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from ..typedefs cimport vertex_t
from .network cimport ResidualNetwork

cdef enum:
    MOST_BLOCKS = 1024
    MOST_PAGES = 8192

cdef struct Step:
    uint32_t arc  # edge e has the arcs 2e from its tail, and 2e + 1 back
    vertex_t vertex

cdef struct Row:
    uint32_t start, stop  # in `step`
    uint32_t cursor       # in the solved network's row, while the page is being opened


@cython.final
cdef class PagedArcs:
    cdef ResidualNetwork network
    cdef int64_t* residual  # of each arc
    cdef Row* row
    cdef Step* step
    cdef uint32_t n_steps
    cdef Py_ssize_t block_size, n_blocks
    cdef vertex_t lowest[MOST_BLOCKS]  # the range of the ends in each block
    cdef vertex_t highest[MOST_BLOCKS]
    cdef int page_bits
    cdef uint8_t is_open[MOST_PAGES]
    cdef int32_t* sifted  # the edges at the page that is being opened
    cdef list memory

    cdef int open_page(self, Py_ssize_t page) except -1 nogil

    cdef inline bint has_arcs(self, vertex_t v) noexcept nogil:
        return self.is_open[v >> self.page_bits]

    cdef inline Row* row_of(self, vertex_t v) except NULL nogil:
        """Only after this call may the residuals of a vertex's edges be read."""
        if not self.has_arcs(v):
            self.open_page(v >> self.page_bits)
        return self.row + v


cdef inline void* reserve(list owners, Py_ssize_t size) except NULL:
    """As `allocate`, for memory that is used only here and there, where huge pages are dear."""
    block = PyBytes_FromStringAndSize(NULL, size)
    owners.append(block)
    return PyBytes_AS_STRING(block)
