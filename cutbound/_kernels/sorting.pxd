from libc.stdint cimport uint32_t, uint64_t

cdef struct Key:
    uint64_t key

cdef struct Pair:
    uint64_t key
    uint64_t value

ctypedef fused item_t:
    Key
    Pair

cdef int sort(item_t* data, item_t* spare, Py_ssize_t count, int low, int high) except -1 nogil
cdef int sort_pieces(
    item_t* data, item_t* spare, const uint32_t* end, Py_ssize_t n_pieces, int low, int high
) except -1 nogil
