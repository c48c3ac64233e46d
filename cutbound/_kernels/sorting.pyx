"""Stable sorts by 64-bit keys, in linear time. NumPy's are slower, and ignore Ctrl-C.

A long array is split by its leading digit until the pieces fit the cache; each piece is then sorted
digit by digit from the other end (Knuth, volume 3, section 5.2.5).
"""

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .interrupt cimport tick
from .memory cimport touch
from .typedefs cimport prefetch

cdef enum:
    DIGIT = 11        # bits, at most
    CACHED = 1 << 17  # items that need no split
    PIECE = 1 << 13   # items that a split aims at
    FEW = 48          # items for which insertion is faster


cdef int sort(item_t* data, item_t* spare, Py_ssize_t count, int low, int high) except -1 nogil:
    """Sort by the bits from `low` up, of which those from `high` up are the same in all keys.

    The items move between `data` and `spare`. Returns whether they end in `spare`.
    """
    if high <= low:
        return False
    if count <= FEW:
        insert_each(data, count, low)
        return False
    if count <= CACHED:
        return sort_digits(data, spare, count, low, high)
    cdef int bits = 1
    while bits < min(<int>DIGIT, high - low) and count >> bits > PIECE:
        bits += 1
    cdef uint32_t[1 << DIGIT] cursor
    cdef uint64_t digit, mask = (1 << bits) - 1
    cdef Py_ssize_t i, place
    cdef int64_t work = 0
    high -= bits
    memset(cursor, 0, sizeof(uint32_t) << bits)
    for i in range(count):
        cursor[data[i].key >> high & mask] += 1
        tick(&work, 1)
    to_starts(cursor, bits)
    touch(spare, count * sizeof(item_t))
    for i in range(count):
        digit = data[i].key >> high & mask
        place, cursor[digit] = cursor[digit], cursor[digit] + 1
        spare[place] = data[i]
        prefetch(spare + place + 8)
        tick(&work, 1)
    sort_pieces(spare, data, cursor, mask + 1, low, high)
    return True


cdef int sort_pieces(
    item_t* data, item_t* spare, const uint32_t* end, Py_ssize_t n_pieces, int low, int high
) except -1 nogil:
    """`sort` in place each piece, which starts at the `end` of the last. `spare` holds any one."""
    cdef Py_ssize_t piece, size, start = 0
    cdef int64_t work = 0
    for piece in range(n_pieces):
        size = end[piece] - start
        if size <= FEW:
            insert_each(data + start, size, low)
        elif sort(data + start, spare, size, low, high):
            memcpy(data + start, spare, size * sizeof(item_t))
        start += size
        tick(&work, 1 + 4 * size)
    return 0


cdef inline void to_starts(uint32_t* sizes, int bits) noexcept nogil:
    cdef uint32_t total = 0
    cdef Py_ssize_t digit
    for digit in range(1 << bits):
        sizes[digit], total = total, total + sizes[digit]


cdef bint sort_digits(
    item_t* data, item_t* spare, Py_ssize_t count, int low, int high
) noexcept nogil:
    cdef int widest = DIGIT if count > 1 << (DIGIT + 1) else 10 if count > 1024 else 8
    cdef int turn, n_digits = (high - low + widest - 1) // widest
    cdef int bits = (high - low + n_digits - 1) // n_digits
    cdef uint32_t[1 << DIGIT] cursor, upcoming
    cdef uint64_t key, mask = (1 << bits) - 1
    cdef Py_ssize_t i, place
    cdef bint is_last
    memset(upcoming, 0, sizeof(uint32_t) << bits)
    for i in range(count):
        upcoming[data[i].key >> low & mask] += 1
    for turn in range(n_digits):
        memcpy(cursor, upcoming, sizeof(uint32_t) << bits)
        memset(upcoming, 0, sizeof(uint32_t) << bits)
        to_starts(cursor, bits)
        is_last = turn + 1 == n_digits
        for i in range(count):
            key = data[i].key >> low
            place, cursor[key & mask] = cursor[key & mask], cursor[key & mask] + 1
            if not is_last:
                upcoming[key >> bits & mask] += 1
            spare[place] = data[i]
        data, spare, low = spare, data, low + bits
    return n_digits % 2


cdef inline void insert_each(item_t* data, Py_ssize_t count, int low) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef item_t item
    for i in range(1, count):
        j, item = i, data[i]
        while j and data[j - 1].key >> low > item.key >> low:
            data[j] = data[j - 1]
            j -= 1
        data[j] = item
