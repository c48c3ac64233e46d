cdef void* allocate(list owners, Py_ssize_t size) except NULL
