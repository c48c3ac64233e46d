from libc.stdint cimport int64_t


cdef int check_interrupt() except -1 nogil


cdef inline int tick(int64_t* work, int64_t steps) except -1 nogil:
    """Count `steps` of a few nanoseconds each, and look for Ctrl-C every million."""
    work[0] += steps
    if work[0] < 1 << 20:
        return 0
    work[0] = 0
    return check_interrupt()
