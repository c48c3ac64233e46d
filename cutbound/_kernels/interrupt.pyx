"""Ctrl-C for loops that run without the GIL."""

import threading

from cpython.exc cimport PyErr_CheckSignals

# Signals reach only the main thread, so a worker holds an Event here, as `stop`.
worker = threading.local()


cdef int check_interrupt() except -1 nogil:
    with gil:
        PyErr_CheckSignals()
        stop = getattr(worker, "stop", None)
        if stop is not None and stop.is_set():
            raise KeyboardInterrupt
    return 0
