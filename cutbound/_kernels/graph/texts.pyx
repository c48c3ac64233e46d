"""Sort many texts several times faster than Python does, and into the same order."""

import numpy as np

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp

from ..orders import stable_order

cdef struct Text:
    const char* start
    Py_ssize_t length
    Py_ssize_t index


cdef inline Text text_at(list texts, Py_ssize_t index):
    cdef Py_ssize_t length
    cdef const char* start = PyUnicode_AsUTF8AndSize(texts[index], &length)
    return Text(start, length, index)


cdef int compare(const void* one, const void* other) noexcept nogil:
    cdef const Text* a = <const Text*>one
    cdef const Text* b = <const Text*>other
    cdef int sign = memcmp(a.start, b.start, min(a.length, b.length))
    return sign or (a.length > b.length) - (a.length < b.length)


def text_order(list texts not None):
    """The indices of one or more distinct texts, in sorted order, which UTF-8 keeps.

    Eight bytes of each, after those that all share, decide most of it by a radix sort. An item
    that is no text raises TypeError, and one that UTF-8 cannot hold raises UnicodeError.
    """
    cdef Py_ssize_t i, j, low = 0, n = len(texts)
    cdef Text first = text_at(texts, 0), own
    cdef Py_ssize_t n_shared = first.length
    for i in range(n):
        own, j = text_at(texts, i), 0
        while j < min(n_shared, own.length) and own.start[j] == first.start[j]:
            j += 1
        n_shared = j
    openings = np.zeros(n, np.uint64)
    cdef uint64_t[::1] opening = openings
    for i in range(n):
        own = text_at(texts, i)
        for j in range(n_shared, n_shared + 8):
            opening[i] = opening[i] << 8 | (<uint8_t>own.start[j] if j < own.length else 0)
    order = stable_order((openings ^ np.uint64(2**63)).view(np.int64))
    cdef Py_ssize_t[::1] index = order
    cdef int64_t[:, ::1] memory = np.empty((n, 3), np.int64)
    cdef Text* tied = <Text*>&memory[0, 0]
    for i in range(1, n + 1):
        if i < n and opening[index[i]] == opening[index[low]]:
            continue
        if i - low > 1:
            for j in range(i - low):
                tied[j] = text_at(texts, index[low + j])
            qsort(tied, i - low, sizeof(Text), compare)
            for j in range(i - low):
                index[low + j] = tied[j].index
        low = i
    return order
