from libc.stdint cimport uint64_t

cdef struct Run:
    uint64_t* key
    uint64_t* value  # what travels with each key, or NULL

cdef int sort(Run data, Run spare, Py_ssize_t count, int low, int high) except -1 nogil
cdef int merge_runs(Run data, Run spare, Py_ssize_t count, int low) except -1 nogil
