"""Scratch memory, for a tenth of the cost of a memoryview. NumPy owns it, so nothing can leak."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from .interrupt cimport tick

cnp.import_array()

# glibc keeps twice the largest block that was ever freed, if that is under 32 MiB (mallopt(3)), and
# returns the rest to the system. This block is never touched, but spares each later call on a
# middling graph its page faults, which would double its time.
allocate([], 31 << 20)


cdef void* allocate(list owners, Py_ssize_t size) except NULL:
    """`size` bytes that are not cleared, and that last as long as `owners` does."""
    cdef cnp.npy_intp length = size
    cdef cnp.ndarray array = cnp.PyArray_EMPTY(1, &length, cnp.NPY_UINT8, 0)
    owners.append(array)
    return cnp.PyArray_DATA(array)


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
