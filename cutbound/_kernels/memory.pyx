"""Scratch memory that Python objects own, so nothing can leak.

The system clears each fresh page as it is first touched, which can double the time of a call on a
middling graph. So the blocks that were freed last are kept, up to a limit, and lent again. They
come straight from the system: in the C heap, they would pin what the host has freed below them.

The GIL guards `spares`, as nothing that reads or changes it runs Python code.
"""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport int64_t
from libc.string cimport memmove

from .interrupt cimport tick

cdef extern from *:
    """
    #ifdef __SANITIZE_ADDRESS__
    #define CUTBOUND_IS_SANITIZED 1
    #else
    #define CUTBOUND_IS_SANITIZED 0
    #endif
    #ifdef __linux__
    #include <sys/mman.h>
    #define cutbound_prefer_huge_pages(start, size) ((void)madvise(start, size, MADV_HUGEPAGE))
    #else
    #define cutbound_prefer_huge_pages(start, size) ((void)0)
    #endif
    """
    const bint IS_SANITIZED "CUTBOUND_IS_SANITIZED"
    void prefer_huge_pages "cutbound_prefer_huge_pages"(void* start, size_t size)

cdef extern from "Python.h":
    # Python's portable form of mmap and munmap.
    ctypedef struct PyObjectArenaAllocator:
        void* ctx
        void* (*alloc)(void* ctx, size_t size) noexcept
        void (*free)(void* ctx, void* start, size_t size) noexcept
    void PyObject_GetArenaAllocator(PyObjectArenaAllocator* allocator)

cnp.import_array()

cdef enum:
    SMALLEST_KEPT = 64 << 10
    LARGEST_KEPT = 32 << 20
    MOST_KEPT_BYTES = 64 << 20
    MOST_SPARES = 64

cdef struct Block:
    void* start
    Py_ssize_t size

cdef PyObjectArenaAllocator system
PyObject_GetArenaAllocator(&system)

cdef Block spares[MOST_SPARES]  # oldest first
cdef Py_ssize_t n_spares = 0, kept_bytes = 0


cdef Block take_spare(Py_ssize_t place) noexcept:
    global n_spares, kept_bytes
    cdef Block block = spares[place]
    n_spares -= 1
    kept_bytes -= block.size
    memmove(spares + place, spares + place + 1, (n_spares - place) * sizeof(Block))
    return block


cdef void keep(Block block) noexcept:
    global n_spares, kept_bytes
    cdef Block oldest
    while n_spares == MOST_SPARES or kept_bytes + block.size > MOST_KEPT_BYTES:
        oldest = take_spare(0)
        system.free(system.ctx, oldest.start, oldest.size)
    spares[n_spares] = block
    n_spares += 1
    kept_bytes += block.size


cdef Block borrow(Py_ssize_t size) noexcept:
    """The smallest spare that fits and is at least half used, or else a fresh block or NULL."""
    cdef Py_ssize_t place, best = -1, best_size = 2 * size
    for place in range(n_spares):
        if size <= spares[place].size <= best_size:
            best, best_size = place, spares[place].size
    if best >= 0:
        return take_spare(best)
    cdef Block block = Block(system.alloc(system.ctx, size), size)
    if block.start != NULL:
        prefer_huge_pages(block.start, size)  # as NumPy does
    return block


@cython.final
@cython.internal
cdef class Loan:
    cdef Block block

    def __dealloc__(self):
        if self.block.start != NULL:
            keep(self.block)


cdef void* allocate(list owners, Py_ssize_t size) except NULL:
    """`size` bytes that are not cleared, and that last as long as `owners` does."""
    cdef cnp.npy_intp length = size
    cdef cnp.ndarray array
    cdef Loan loan
    if size < SMALLEST_KEPT and not IS_SANITIZED:
        # Far cheaper to make than an array, which counts in a tiny call.
        small = PyBytes_FromStringAndSize(NULL, size)
        owners.append(small)
        return PyBytes_AS_STRING(small)
    # The address sanitizer knows the ends and the lifetime only of what comes from malloc.
    if IS_SANITIZED or size > LARGEST_KEPT:
        array = cnp.PyArray_EMPTY(1, &length, cnp.NPY_UINT8, 0)
        owners.append(array)
        return cnp.PyArray_DATA(array)
    loan = Loan.__new__(Loan)
    loan.block = borrow(size)
    if loan.block.start == NULL:
        raise MemoryError(f"Unable to allocate {size:,} bytes of scratch memory.")
    owners.append(loan)
    return loan.block.start


cdef int touch(void* memory, Py_ssize_t size) except -1 nogil:
    """Have the system back fresh memory now, in order, by writing a 0 in each page.

    A scatter would meet every page within its first few steps, and hold up Ctrl-C for seconds.
    """
    cdef Py_ssize_t page
    cdef int64_t work = 0
    for page in range(size >> 12 if size > 1 << 27 else 0):
        (<char*>memory)[page << 12] = 0
        tick(&work, 1024)
    return 0
