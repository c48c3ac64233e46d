cdef void* allocate(list owners, Py_ssize_t size) except NULL
cdef int touch(void* memory, Py_ssize_t size) except -1 nogil
