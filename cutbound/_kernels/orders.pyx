"""Orders of an array's entries: by value, or at random. Unlike NumPy's, all heed Ctrl-C."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy
from numpy.random cimport bitgen_t

from .bits cimport low_bit, top_bit
from .draws cimport bits_of, uniform
from .interrupt cimport tick
from .memory cimport allocate
from .sorting cimport Key, Pair, sort
from .typedefs cimport ARC_BITS

ctypedef fused number_t:
    int32_t
    int64_t
    float
    double

ctypedef fused integer_t:
    int32_t
    int64_t

cdef uint64_t SIGN = <uint64_t>1 << 63
cdef int INDEX_BITS = ARC_BITS - 1  # enough to number the edges


cdef inline uint64_t key_of(number_t value) noexcept nogil:
    """Keys rise as the values do."""
    cdef double real
    cdef uint64_t bits
    if number_t is float or number_t is double:
        real = value + 0.0  # which turns -0 into 0
        memcpy(&bits, &real, sizeof(double))
        return bits ^ (SIGN | -(bits >> 63))
    else:
        return <uint64_t><int64_t>value ^ SIGN


cdef Pair* sorted_pairs(
    list memory, const number_t[:] value, const Py_ssize_t[:] among, Py_ssize_t count, uint64_t flip
) except NULL:
    """The keys and indices of the entries `among`, or of all if that is None."""
    cdef Pair* data = <Pair*>allocate(memory, count * sizeof(Pair))
    cdef Pair* spare = <Pair*>allocate(memory, count * sizeof(Pair))
    cdef bint takes_all = among is None
    cdef uint64_t differing = 0
    cdef Py_ssize_t i, index
    cdef int64_t work = 0
    with nogil:
        for i in range(count):
            index = i if takes_all else among[i]
            data[i].key, data[i].value = key_of(value[index]) ^ flip, index
            differing |= data[i].key ^ data[0].key
            tick(&work, 1)
        if differing and sort(data, spare, count, low_bit(differing), top_bit(differing) + 1):
            data = spare
    return data


def stable_order(const number_t[:] value, const Py_ssize_t[:] among=None, bint falling=False):
    """The indices `among`, or all, by rising or `falling` value. Equals keep their order."""
    cdef Py_ssize_t i, count = value.shape[0] if among is None else among.shape[0]
    cdef list memory = []
    cdef const Pair* pair = sorted_pairs(memory, value, among, count, -<uint64_t>falling)
    order = np.empty(count, np.intp)
    cdef Py_ssize_t[::1] index = order
    cdef int64_t work = 0
    with nogil:
        for i in range(count):
            index[i] = pair[i].value
            tick(&work, 1)
    return order


def ranks(const integer_t[:] value):
    """The distinct values in rising order, as int64; and each entry's place among them."""
    cdef Py_ssize_t i, n_distinct = 0, count = value.shape[0]
    cdef integer_t least = value[0] if count else 0, most = least
    with nogil:
        for i in range(count):
            least, most = min(least, value[i]), max(most, value[i])
    cdef uint64_t span = <uint64_t><int64_t>most - <uint64_t><int64_t>least
    cdef bint is_dense = span < <uint64_t>(4 * count + 1024)
    distinct, places = np.empty(count + 1, np.int64), np.empty(count, np.int32)
    cdef int64_t[::1] found = distinct
    cdef int32_t[::1] place = places, table = np.empty(span + 1 if is_dense else 0, np.int32)
    cdef uint8_t[::1] is_used = np.zeros(table.shape[0], np.uint8)  # small, to stay in the cache
    cdef list memory = []
    cdef const Pair* pair
    cdef int64_t work = 0
    if is_dense:
        with nogil:
            for i in range(count):
                is_used[<int64_t>value[i] - least] = True
                tick(&work, 1)
            for i in range(table.shape[0]):
                found[n_distinct] = least + i
                table[i], n_distinct = <int32_t>n_distinct, n_distinct + is_used[i]
            for i in range(count):
                place[i] = table[<int64_t>value[i] - least]
                tick(&work, 1)
    else:
        pair = sorted_pairs[integer_t](memory, value, None, count, 0)
        with nogil:
            for i in range(count):
                found[n_distinct] = <int64_t>(pair[i].key ^ SIGN)
                n_distinct += i == 0 or pair[i].key != pair[i - 1].key
                place[pair[i].value] = <int32_t>n_distinct - 1
                tick(&work, 4)
    return distinct[:n_distinct], places


def first_occurrences(const integer_t[:] value, Py_ssize_t limit):
    """Where each value first occurs, ascending. The values lie in 0..limit-1."""
    cdef Py_ssize_t i, count = 0
    cdef uint8_t[::1] seen = np.zeros(limit, np.uint8)
    firsts = np.empty(min(value.shape[0], limit + 1), np.intp)
    cdef Py_ssize_t[::1] first = firsts
    cdef int64_t work = 0
    with nogil:
        for i in range(value.shape[0]):
            first[count] = i
            count += not seen[value[i]]
            seen[value[i]] = True
            tick(&work, 1)
    return firsts[:count]


def roughly_falling(const double[::1] value):
    """An order by the leading 35 bits, in half the time. Of equals the last comes first."""
    cdef Py_ssize_t i, count = value.shape[0]
    order = np.empty(count + 1, np.int64)
    cdef int64_t[::1] index = order
    cdef list memory = []
    cdef uint64_t* data = <uint64_t*>&index[0]
    cdef Key* spare = <Key*>allocate(memory, count * sizeof(Key))
    cdef uint64_t differing = 1, index_mask = (1 << INDEX_BITS) - 1
    cdef int64_t work = 0
    with nogil:
        for i in range(count):
            data[count - 1 - i] = ~key_of(value[i]) & ~index_mask | i
            differing |= data[count - 1 - i] ^ data[count - 1]
            tick(&work, 1)
        if sort(<Key*>data, spare, count, INDEX_BITS, top_bit(differing) + 1):
            data = <uint64_t*>spare
        for i in range(count):
            index[i] = data[i] & index_mask
    return order[:count]


def shuffled(Py_ssize_t count, rng):
    """A uniform permutation, by Fisher and Yates's shuffle from the inside out."""
    order = np.empty(count, np.intp)
    cdef Py_ssize_t[::1] index = order
    cdef bitgen_t* bits = bits_of(rng)
    cdef Py_ssize_t i, other
    cdef int64_t work = 0
    with nogil:
        for i in range(count):
            other = <Py_ssize_t>(uniform(bits) * (i + 1))
            index[i] = i
            index[i], index[other] = index[other], i
            tick(&work, 8)
    return order
