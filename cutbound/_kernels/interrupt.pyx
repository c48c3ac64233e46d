"""Ctrl-C for loops that run without the GIL."""

import threading

from cpython.exc cimport PyErr_CheckSignals
from cpython.time cimport monotonic

cdef extern from *:
    """
    #if defined(_MSC_VER)
    static __declspec(thread) double cutbound_next_check;
    #else
    static __thread double cutbound_next_check;
    #endif
    """
    double next_check "cutbound_next_check"

# Beside a busy Python thread, each look waits 5 ms for the GIL.
cdef double SECONDS_BETWEEN_CHECKS = 0.05

# Signals reach only the main thread, so a worker holds an Event here, as `stop`.
worker = threading.local()


cdef int check_interrupt() except -1 nogil:
    global next_check
    if monotonic() < next_check:
        return 0
    next_check = monotonic() + SECONDS_BETWEEN_CHECKS
    with gil:
        PyErr_CheckSignals()
        stop = getattr(worker, "stop", None)
        if stop is not None and stop.is_set():
            raise KeyboardInterrupt
    return 0
