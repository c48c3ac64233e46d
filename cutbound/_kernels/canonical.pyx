"""Edge lists in canonical form: each pair once, as tail < head, sorted by tail and then head.

Until then an edge is one key: its tail, its head, and a last bit that is set if it came reversed.
"""

import numpy as np

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t

from .interrupt cimport tick
from .sorting cimport Run, merge_runs, sort
from .typedefs cimport vertex_t

ctypedef fused position_t:
    int32_t
    int64_t

# Unsigned, because an edge of 2^62 and its mirror may be added before they are refused.
ctypedef fused summand_t:
    uint64_t
    double

cdef enum:
    BLOCK = 1024  # edges
    FEW_RUNS = 4


cdef inline int bits_of_head(int64_t n) noexcept nogil:
    cdef int bits = 1
    while n > <int64_t>1 << bits:
        bits += 1
    return bits


def canonical_ends(const position_t[:] sources, const position_t[:] targets, int64_t n):
    """Each edge's lower and higher end, if those are canonical and in 0..n-1. Else None."""
    cdef Py_ssize_t start = 0, count, m = sources.shape[0]
    cdef Py_ssize_t source_step = sources.strides[0] // <Py_ssize_t>sizeof(position_t)
    cdef Py_ssize_t target_step = targets.strides[0] // <Py_ssize_t>sizeof(position_t)
    # After an edge that comes before all others.
    tails, heads = np.empty(m + 1, np.int32), np.empty(m + 1, np.int32)
    cdef vertex_t[::1] tail = tails, head = heads
    cdef bint is_canonical = True
    cdef int64_t work = 0
    tail[0] = head[0] = 0
    with nogil:
        while start < m and is_canonical:
            count = min(m - start, <Py_ssize_t>BLOCK)
            is_canonical = order_ends(
                &sources[start], source_step, &targets[start], target_step,
                &tail[start + 1], &head[start + 1], count,
            ) and are_ascending(&tail[start], &head[start], count, <vertex_t>n)
            start += count
            tick(&work, count)
    return (tails[1:], heads[1:]) if is_canonical else None


cdef inline bint order_ends(
    const position_t* source,
    Py_ssize_t source_step,
    const position_t* target,
    Py_ssize_t target_step,
    vertex_t* tail,
    vertex_t* head,
    Py_ssize_t count,
) noexcept nogil:
    """Returns whether all ends fit a vertex. This loop and the next vectorise."""
    cdef position_t u, v, all_bits = 0
    cdef Py_ssize_t e
    for e in range(count):
        u, v = source[e * source_step], target[e * target_step]
        all_bits |= u | v
        tail[e], head[e] = min(<vertex_t>u, <vertex_t>v), max(<vertex_t>u, <vertex_t>v)
    return 0 <= all_bits <= INT32_MAX


cdef inline bint are_ascending(
    const vertex_t* tail, const vertex_t* head, Py_ssize_t count, vertex_t n
) noexcept nogil:
    """Whether each of edges 1..count comes after the one before, is no loop, and ends below n."""
    cdef int32_t faults = 0
    cdef Py_ssize_t e
    for e in range(1, count + 1):
        faults |= tail[e] - (head[e] <= head[e - 1]) < tail[e - 1]
        faults |= (tail[e] == head[e]) | (head[e] >= n)
    return not faults


def sorted_keys(
    const position_t[:] sources, const position_t[:] targets, const uint64_t[:] weight, uint64_t n
):
    """The keys of all edges but loops, and the bits of their weights unless `weight` is None.

    Returns None if an end is not in 0..n-1.
    """
    cdef Py_ssize_t e, count = 0, n_runs = 1, m = sources.shape[0]
    cdef bint is_weighted = weight is not None
    keys = [np.empty(m + 1, np.uint64) for _ in range(2)]
    values = [np.empty(m * is_weighted + 1, np.uint64) for _ in range(2)]
    cdef Run data = run_of(keys[0], values[0], is_weighted)
    cdef Run spare = run_of(keys[1], values[1], is_weighted)
    cdef uint64_t u, v, pair, previous = 0, largest = 0
    cdef int is_in_spare, bits = bits_of_head(n)
    cdef int64_t work = 0
    with nogil:
        for e in range(m):
            u, v = <int64_t>sources[e], <int64_t>targets[e]
            pair, largest = min(u, v) << bits | max(u, v), max(largest, max(u, v))
            data.key[count] = 2 * pair + (u > v)
            if is_weighted:
                data.value[count] = weight[e]
            count, n_runs, previous = count + (u != v), n_runs + (pair < previous), pair
            tick(&work, 1)
    if m and largest >= n:
        return None
    with nogil:
        if n_runs <= FEW_RUNS:
            is_in_spare = merge_runs(data, spare, count, 1)
        else:
            is_in_spare = sort(data, spare, count, 1, 2 * bits + 1)
    return keys[is_in_spare][:count], values[is_in_spare][:count] if is_weighted else None


cdef Run run_of(uint64_t[::1] keys, uint64_t[::1] values, bint is_weighted):
    cdef Run run = Run(&keys[0], &values[0])
    if not is_weighted:
        run.value = NULL
    return run


def distinct_pairs(const uint64_t[::1] key, int64_t n):
    """The tails and heads of sorted keys, each pair once."""
    cdef Py_ssize_t e, count = 0, m = key.shape[0]
    cdef int bits = bits_of_head(n)
    cdef uint64_t pair, previous = 0, mask = (<uint64_t>1 << bits) - 1
    cdef int64_t work = 0
    tails, heads = np.empty(m + 1, np.int32), np.empty(m + 1, np.int32)
    cdef vertex_t[::1] tail = tails, head = heads
    with nogil:
        for e in range(m):
            pair = key[e] >> 1
            tail[count], head[count] = <vertex_t>(pair >> bits), <vertex_t>(pair & mask)
            count, previous = count + (pair != previous), pair
            tick(&work, 1)
    if 4 * count < 3 * m:
        return tails[:count].copy(), heads[:count].copy()
    return tails[:count], heads[:count]


def sum_repeats(const uint64_t[::1] key, const summand_t[:] weight, Py_ssize_t n_pairs):
    """Each pair's total weight forward, and backward."""
    cdef Py_ssize_t e, pair = -1
    totals = np.zeros((2, n_pairs), np.float64 if summand_t is double else np.uint64)
    cdef summand_t[:, ::1] total = totals
    cdef uint64_t previous = 0
    cdef int64_t work = 0
    with nogil:
        for e in range(key.shape[0]):
            pair, previous = pair + (key[e] >> 1 != previous), key[e] >> 1
            total[key[e] & 1, pair] += weight[e]
            tick(&work, 1)
    return totals
