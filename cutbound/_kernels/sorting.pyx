"""Stable sorts of 64-bit keys, in linear time. NumPy's take five times as long, and ignore Ctrl-C.

A long array is split by its leading digit until the pieces fit the cache; each piece is then sorted
digit by digit from the other end (Knuth, volume 3, section 5.2.5).
"""

import numpy as np

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .interrupt cimport tick
from .typedefs cimport prefetch

cdef enum:
    DIGIT = 11          # bits, at most
    CACHED = 1 << 16    # keys
    FEW = 48            # keys, for which insertion is faster


cdef inline Run after(Run run, Py_ssize_t count) noexcept nogil:
    run.key += count
    if run.value != NULL:
        run.value += count
    return run


cdef inline void move(Run source, Py_ssize_t i, Run target, Py_ssize_t j) noexcept nogil:
    target.key[j] = source.key[i]
    if source.value != NULL:
        target.value[j] = source.value[i]


cdef void copy(Run source, Run target, Py_ssize_t count) noexcept nogil:
    memcpy(target.key, source.key, count * sizeof(uint64_t))
    if source.value != NULL:
        memcpy(target.value, source.value, count * sizeof(uint64_t))


cdef inline void to_starts(uint32_t* sizes, int bits) noexcept nogil:
    cdef uint32_t total = 0
    cdef Py_ssize_t digit
    for digit in range(1 << bits):
        sizes[digit], total = total, total + sizes[digit]


cdef int sort(Run data, Run spare, Py_ssize_t count, int low, int high) except -1 nogil:
    """Sort by the bits from `low` up, of which those from `high` up are the same in all keys.

    Returns whether the result is in `spare`.
    """
    if count <= FEW:
        return insert_each(data, spare, count, low)
    if count <= 2 * CACHED or high == low:
        return sort_digits(data, spare, count, low, high)
    cdef int bits = 1
    while bits < min(<int>DIGIT, high - low) and count >> bits > CACHED // 8:
        bits += 1
    cdef uint32_t[1 << DIGIT] cursor
    cdef uint64_t digit, mask = (1 << bits) - 1
    cdef Py_ssize_t i, place, start = 0
    cdef int64_t work = 0
    high -= bits
    memset(cursor, 0, sizeof(uint32_t) << bits)
    for i in range(count):
        cursor[data.key[i] >> high & mask] += 1
        tick(&work, 1)
    to_starts(cursor, bits)
    for i in range(count):
        digit = data.key[i] >> high & mask
        place, cursor[digit] = cursor[digit], cursor[digit] + 1
        move(data, i, spare, place)
        prefetch(spare.key + place + 8)
        if data.value != NULL:
            prefetch(spare.value + place + 8)
        tick(&work, 1)
    for digit in range(mask + 1):
        i = cursor[digit] - start
        if not sort(after(spare, start), after(data, start), i, low, high):
            copy(after(spare, start), after(data, start), i)
        start += i
        tick(&work, 2 * i)
    return False


cdef bint sort_digits(Run data, Run spare, Py_ssize_t count, int low, int high) noexcept nogil:
    """Returns whether the result is in `spare`."""
    cdef int widest = DIGIT if count > 1 << (DIGIT + 1) else 10 if count > 1024 else 8
    cdef int turn, n_digits = (high - low + widest - 1) // widest
    if n_digits == 0:
        return False
    cdef int bits = (high - low + n_digits - 1) // n_digits
    cdef uint32_t[1 << DIGIT] cursor, upcoming
    cdef uint64_t key, mask = (1 << bits) - 1
    cdef Py_ssize_t i, place
    memset(upcoming, 0, sizeof(uint32_t) << bits)
    for i in range(count):
        upcoming[data.key[i] >> low & mask] += 1
    for turn in range(n_digits):
        memcpy(cursor, upcoming, sizeof(uint32_t) << bits)
        memset(upcoming, 0, sizeof(uint32_t) << bits)
        to_starts(cursor, bits)
        if turn + 1 < n_digits:
            for i in range(count):
                key = data.key[i] >> low
                place, cursor[key & mask] = cursor[key & mask], cursor[key & mask] + 1
                upcoming[key >> bits & mask] += 1
                move(data, i, spare, place)
        else:
            for i in range(count):
                key = data.key[i] >> low
                place, cursor[key & mask] = cursor[key & mask], cursor[key & mask] + 1
                move(data, i, spare, place)
        data, spare, low = spare, data, low + bits
    return n_digits % 2


cdef bint insert_each(Run data, Run spare, Py_ssize_t count, int low) noexcept nogil:
    """Returns True: the result is in `spare`."""
    cdef Py_ssize_t i, j
    for i in range(count):
        j = i
        while j and spare.key[j - 1] >> low > data.key[i] >> low:
            move(spare, j - 1, spare, j)
            j -= 1
        move(data, i, spare, j)
    return True


cdef int merge_runs(Run data, Run spare, Py_ssize_t count, int low) except -1 nogil:
    """As `sort`, but faster for a few sorted stretches, such as a grid's edges across and down."""
    cdef Py_ssize_t left, middle, right, end, i, n_merges = 2
    cdef bint is_in_spare = False, takes_right
    cdef int64_t work = 0
    while n_merges > 1:
        end = n_merges = 0
        while end < count:
            left, n_merges = end, n_merges + 1
            right = middle = run_end(data.key, left, count, low)
            end = run_end(data.key, middle, count, low)
            for i in range(left, end):
                takes_right = right < end and (
                    left == middle or data.key[right] >> low < data.key[left] >> low
                )
                move(data, right if takes_right else left, spare, i)
                left, right = left + (not takes_right), right + takes_right
                tick(&work, 1)
        data, spare, is_in_spare = spare, data, not is_in_spare
    return is_in_spare


cdef inline Py_ssize_t run_end(
    const uint64_t* key, Py_ssize_t i, Py_ssize_t count, int low
) noexcept nogil:
    i = min(i + 1, count)
    while i < count and key[i - 1] >> low <= key[i] >> low:
        i += 1
    return i


def descending(const double[::1] value):
    """An order by the leading 34 bits of positive floats. Of equals the last comes first.

    A negative number comes after them all.
    """
    cdef Py_ssize_t i, count = value.shape[0]
    arrays = [np.empty(count + 1, np.uint64) for _ in range(2)]
    cdef uint64_t[::1] keys = arrays[0], spare = arrays[1]
    cdef uint64_t bits, differing = 0, index_mask = (1 << 29) - 1
    cdef int high = 29, is_in_spare
    with nogil:
        for i in range(count):
            bits = (<const uint64_t*>&value[i])[0]
            keys[count - 1 - i] = bits = (bits ^ ~(<uint64_t>1 << 63)) & ~index_mask | i
            differing |= bits ^ keys[count - 1]
        while high < 64 and differing >> high:
            high += 1
        is_in_spare = sort(Run(&keys[0], NULL), Run(&spare[0], NULL), count, 29, high)
    order = arrays[is_in_spare][:count]
    order &= index_mask
    return order.view(np.int64)
