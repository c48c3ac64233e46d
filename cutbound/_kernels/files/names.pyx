"""A 64-bit key for each id in a table, with no Python string for each cell.

A whole number as Python writes it, such as 7 but not 007, is its own key. The k-th other text, from
0, has the key ~k. Those texts are kept in a hash table that is probed linearly and is at most half
full. Its hash takes a secret seed, so no file can be made to collide.
"""

import numpy as np

cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from ..typedefs cimport LOOKAHEAD, prefetch

cdef extern from "Python.h":
    object PyUnicode_New(Py_ssize_t length, Py_UCS4 largest)
    void* PyUnicode_DATA(object string)

cdef enum:
    ZERO = 48
    MOST_DIGITS = 19

cdef struct Entry:
    int64_t start  # in `stored`, or 0 if the entry is empty
    uint32_t hash
    int32_t code


cdef inline int64_t number_in(const uint8_t* text, Py_ssize_t length) noexcept nogil:
    """A negative result means that the text is not its own key. Eight bytes must be readable."""
    cdef uint64_t number = 0
    cdef Py_ssize_t i
    if not 0 < length <= MOST_DIGITS or (text[0] == ZERO and length > 1):
        return -1
    if length <= 8:
        # All digits at once, the first in the lowest byte: as pairs, as fours, and as a whole.
        for i in range(8):
            number |= <uint64_t>text[i] << 8 * i
        number = (number ^ 0x3030303030303030ULL) << 8 * (8 - length)
        if (number | number + 0x7676767676767676ULL) & 0x8080808080808080ULL:
            return -1
        number = (10 * number + (number >> 8)) & 0x00FF00FF00FF00FFULL
        number = (100 * number + (number >> 16)) & 0x0000FFFF0000FFFFULL
        return (10000 * number + (number >> 32)) & 0xFFFFFFFFULL
    for i in range(length):
        if <uint8_t>(text[i] - ZERO) > 9:
            return -1
        number = 10 * number + text[i] - ZERO
    return <int64_t>number


cdef str spelt(uint64_t number):
    """The digits of a number, several times faster than `str` gives them."""
    cdef uint8_t digit[MOST_DIGITS]
    cdef int at = MOST_DIGITS
    while number or at == MOST_DIGITS:
        at -= 1
        digit[at] = ZERO + number % 10
        number //= 10
    text = PyUnicode_New(MOST_DIGITS - at, 127)
    memcpy(PyUnicode_DATA(text), digit + at, MOST_DIGITS - at)
    return text


cdef inline uint64_t scrambled(uint64_t word) noexcept nogil:
    word *= 0x9E3779B97F4A7C15ULL
    return word ^ word >> 32


@cython.final
cdef class Names:
    cdef uint64_t seed
    cdef int64_t[:, ::1] table
    cdef Entry* entry
    cdef int shift            # from a hash to its first entry
    cdef uint8_t[::1] stored  # the texts, each after four bytes with its length
    cdef int64_t[::1] start   # of each code's text
    cdef Py_ssize_t count, size

    def __cinit__(self, uint64_t seed):
        self.seed, self.shift = seed, 32
        self.table = np.zeros((1, 2), np.int64)
        self.entry = <Entry*>&self.table[0, 0]
        self.stored, self.start = np.empty(1, np.uint8), np.empty(1, np.int64)

    cdef int make_room(self, Py_ssize_t n_names, Py_ssize_t n_bytes) except -1:
        if self.size + n_bytes >= self.stored.shape[0]:
            self.stored = np.pad(self.stored.base, (0, self.size + n_bytes))
        if 2 * (self.count + n_names) <= self.table.shape[0]:
            return 0
        cdef int64_t[:, ::1] old = self.table
        cdef const Entry* entry = self.entry
        cdef int bits = int(2 * (self.count + n_names)).bit_length()
        cdef Py_ssize_t i
        cdef uint64_t at
        if bits > 31:
            raise MemoryError("There are too many ids.")
        self.start = np.pad(self.start.base, (0, <Py_ssize_t>1 << (bits - 1)))
        self.table, self.shift = np.zeros((<Py_ssize_t>1 << bits, 2), np.int64), 32 - bits
        self.entry = <Entry*>&self.table[0, 0]
        for i in range(old.shape[0]):
            if entry[i].start:
                at = entry[i].hash >> self.shift
                while self.entry[at].start:
                    at = (at + 1) & (self.table.shape[0] - 1)
                self.entry[at] = entry[i]
        return 0

    cdef inline uint32_t hash_of(self, const uint8_t* text, Py_ssize_t length) noexcept:
        """A word at a time. The last one overlaps the one before."""
        cdef uint64_t word = 0, state = self.seed + length
        cdef Py_ssize_t i
        for i in range(length if length < 8 else 0):
            word = word << 8 | text[i]
        for i in range((length + 7) // 8):
            if length >= 8:
                memcpy(&word, text + min(8 * i, length - 8), 8)
            state = scrambled(scrambled(state ^ word))
        return <uint32_t>state

    cdef inline int32_t length_at(self, int64_t start) noexcept:
        cdef int32_t length
        memcpy(&length, &self.stored[start - 4], 4)
        return length

    cdef inline int32_t code_of(self, const uint8_t* text, int32_t length, uint32_t hash) noexcept:
        cdef uint64_t at = hash >> self.shift
        cdef Entry* entry = self.entry + at
        while entry.start:
            if entry.hash == hash and self.length_at(entry.start) == length:
                if memcmp(&self.stored[entry.start], text, length) == 0:
                    return entry.code
            at = (at + 1) & (self.table.shape[0] - 1)
            entry = self.entry + at
        entry[0] = Entry(self.size + 4, hash, <int32_t>self.count)
        memcpy(&self.stored[self.size], &length, 4)
        memcpy(&self.stored[entry.start], text, length)
        self.start[self.count] = entry.start
        self.count, self.size = self.count + 1, entry.start + length
        return entry.code

    def keys(self, const int32_t[::1] offset, const uint8_t[::1] data):
        """Each text's key. Text i is `data[offset[i]:offset[i + 1]]`, before 8 spare bytes."""
        cdef const uint8_t* text = &data[0]
        cdef Py_ssize_t i, n = offset.shape[0] - 1, n_names = 0
        keys = np.empty(n, np.int64)
        cdef int64_t[::1] key = keys
        for i in range(n):
            key[i] = number_in(text + offset[i], offset[i + 1] - offset[i])
            n_names += key[i] < 0
        if not n_names:
            return keys
        self.make_room(n_names, data.shape[0] + 4 * n_names)
        cdef uint32_t[::1] hash = np.zeros(n + 2 * LOOKAHEAD, np.uint32)
        for i in range(n):
            hash[i] = self.hash_of(text + offset[i], offset[i + 1] - offset[i])
        for i in range(n):
            prefetch(self.entry + (hash[i + 2 * LOOKAHEAD] >> self.shift))
            prefetch(&self.stored[self.entry[hash[i + LOOKAHEAD] >> self.shift].start])
            if key[i] < 0:
                key[i] = ~self.code_of(text + offset[i], offset[i + 1] - offset[i], hash[i])
        return keys

    def texts(self, const int64_t[::1] key):
        """The inverse of `keys`, as an array of Python strings."""
        cdef Py_ssize_t i, start
        texts = np.empty(key.shape[0], object)
        cdef object[::1] text = texts
        for i in range(key.shape[0]):
            if key[i] >= 0:
                text[i] = spelt(key[i])
                continue
            start = self.start[~key[i]]
            text[i] = PyUnicode_DecodeUTF8(<char*>&self.stored[start], self.length_at(start), NULL)
        return texts
