"""Edge lists in canonical form: each pair once, as tail < head, sorted by tail and then head.

Until then an edge is one key: its tail, its head, and a last bit that is set if it came reversed.
"""

import numpy as np

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..interrupt cimport tick
from ..memory cimport allocate, touch
from ..sorting cimport Key, Pair, item_t, sort_pieces
from ..typedefs cimport LOOKAHEAD, MANY_VERTICES, prefetch, vertex_t
from ..vectors cimport cloned

ctypedef fused position_t:
    int32_t
    int64_t

# Unsigned, because an edge of 2^62 and its mirror may be added before they are refused.
ctypedef fused summand_t:
    uint64_t
    double

cdef enum:
    BLOCK = 1024  # edges
    # Scattered edges are split into pieces of about this many, which the cache holds.
    PIECE = 1 << 12
    MOST_PIECES = 1 << 11
    SAMPLE = 64  # edges

cdef struct Split:
    uint64_t n
    int bits           # of a head
    int shift          # from an edge's lower end to its piece
    uint32_t n_pieces  # and one more, for the edges that are dropped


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
    # Entry 0 comes before every edge, so the first needs no case of its own.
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


def mirrored_half(
    const position_t[:] sources, const position_t[:] targets, const uint64_t[:] weight, uint64_t n
):
    """The canonical list of a symmetric matrix's entries in row order. None for any other input.

    The entries below the diagonal name, row after row, those above it in each column.
    """
    cdef Py_ssize_t e, count = 0, n_mirrored = 0, m = sources.shape[0]
    cdef bint is_weighted = weight is not None
    if <uint64_t>m <= n // 4 or sources[m - 1] < targets[m - 1]:
        return None
    tails, heads = np.empty(m // 2 + 1, np.int32), np.empty(m // 2 + 1, np.int32)
    weights = np.empty(m // 2 * is_weighted + 1, np.uint64)
    cdef vertex_t[::1] tail = tails, head = heads
    cdef uint64_t[::1] kept = weights
    cdef int32_t[::1] unmirrored = np.empty(n, np.int32)  # the first such edge of each tail
    cdef uint64_t u, v, row = 0, least = 0
    cdef int32_t mirror
    cdef int64_t work = 0
    cdef bint is_sound = True
    with nogil:
        for e in range(m):
            u, v = <int64_t>sources[e], <int64_t>targets[e]
            is_sound = u < n and v < n and u << 32 | v >= least and count <= m // 2
            if not is_sound:
                break
            least = (u << 32 | v) + 1
            while row <= u:
                unmirrored[row], row = <int32_t>count, row + 1
            if e + 2 * LOOKAHEAD < m and n > MANY_VERTICES:
                # Whatever is not below the diagonal is clamped to a harmless row.
                prefetch(&unmirrored[min(<uint64_t>targets[e + 2 * LOOKAHEAD], u)])
                mirror = unmirrored[min(<uint64_t>targets[e + LOOKAHEAD], u)]
                prefetch(&head[0] + mirror)
                prefetch(&kept[0] + mirror * is_weighted)
            if u < v:
                tail[count], head[count] = <vertex_t>u, <vertex_t>v
                kept[count * is_weighted] = weight[e] if is_weighted else 0
                count += 1
            elif u > v:
                mirror, unmirrored[v], n_mirrored = unmirrored[v], unmirrored[v] + 1, n_mirrored + 1
                is_sound = mirror < count and head[mirror] == <vertex_t>u
                if not is_sound or is_weighted and kept[mirror] != weight[e]:
                    is_sound = False
                    break
            tick(&work, 2)
        # Each row must have stopped at the next one's first edge.
        for e in range(count * is_sound):
            is_sound &= e + 1 < count and tail[e + 1] == tail[e] or unmirrored[tail[e]] == e + 1
    if is_sound and 0 < count == n_mirrored:
        return tails[:count], heads[:count], weights[:count] if is_weighted else None


def sorted_items(
    const position_t[:] sources,
    const position_t[:] targets,
    const uint64_t[:] weight,
    uint64_t n,
    bint drops_zeros,
):
    """A row for each edge but the loops: its key, and unless `weight` is None that weight's bits.

    The edges go straight to pieces by their lower end, and then each piece is sorted.
    Returns None if an end is not in 0..n-1.
    """
    cdef Py_ssize_t i, block, start, count, m = sources.shape[0], width = 1 + (weight is not None)
    cdef Split split = Split(n, bits_of_head(n), bits_within_piece(sources, targets, n), 0)
    split.n_pieces = <uint32_t>(n >> split.shift) + 1
    cdef list memory = []
    cdef size_t size = (split.n_pieces + 2) * sizeof(uint32_t)
    cdef uint32_t* cursor = <uint32_t*>allocate(memory, size)
    cdef uint32_t[BLOCK] piece
    cdef uint64_t[BLOCK] key
    cdef uint32_t longest = 0
    cdef int64_t work = 0
    with nogil:
        memset(cursor, 0, size)
        for block in range((m + BLOCK - 1) // BLOCK):
            start = block * BLOCK
            count = read_block(split, sources, targets, weight, drops_zeros, start, key, piece)
            if count < 0:
                with gil:
                    return None
            for i in range(count):
                cursor[piece[i] + 1] += 1
            tick(&work, count)
        for i in range(split.n_pieces):
            longest = max(longest, cursor[i + 1])
            cursor[i + 1] += cursor[i]
    items = np.empty((m + 1, width), np.uint64)
    cdef uint64_t[:, ::1] rows = items
    cdef Key* keys = <Key*>&rows[0, 0]
    cdef Pair* pairs = <Pair*>keys
    cdef void* spare = allocate(memory, longest * width * sizeof(uint64_t))
    cdef int high = 1 + split.bits + split.shift
    with nogil:
        touch(keys, m * width * sizeof(uint64_t))
        for block in range((m + BLOCK - 1) // BLOCK):
            start = block * BLOCK
            count = read_block(split, sources, targets, weight, drops_zeros, start, key, piece)
            if width == 1:
                scatter(keys, cursor, key, piece, count, NULL, 0)
            else:
                scatter(pairs, cursor, key, piece, count, &weight[start], weight.strides[0] // 8)
            tick(&work, count)
        if width == 1:
            sort_pieces(keys, <Key*>spare, cursor, split.n_pieces, 1, high)
        else:
            sort_pieces(pairs, <Pair*>spare, cursor, split.n_pieces, 1, high)
    return items[:cursor[split.n_pieces - 1]]


cdef inline Py_ssize_t read_block(
    Split split, const position_t[:] sources, const position_t[:] targets, const uint64_t[:] weight,
    bint drops_zeros, Py_ssize_t start, uint64_t* key, uint32_t* piece,
) noexcept nogil:
    """The keys and pieces of the next edges. Returns their count, or -1 if an end is no vertex."""
    cdef Py_ssize_t i, count = min(sources.shape[0] - start, <Py_ssize_t>BLOCK)
    cdef Py_ssize_t source_step = sources.strides[0] // <Py_ssize_t>sizeof(position_t)
    cdef Py_ssize_t target_step = targets.strides[0] // <Py_ssize_t>sizeof(position_t)
    if not make_keys(
        split, &sources[start], source_step, &targets[start], target_step, count, key, piece
    ):
        return -1
    for i in range(count if drops_zeros else 0):
        # A float's zero may have a sign.
        if weight[start + i] << 1 == 0:
            piece[i] = split.n_pieces
    return count


cdef cloned make_keys(
    Split split, const position_t* source, Py_ssize_t source_step, const position_t* target,
    Py_ssize_t target_step, Py_ssize_t count, uint64_t* key, uint32_t* piece,
) noexcept nogil:
    """Returns whether all ends are in 0..n-1. The loop vectorises."""
    cdef position_t all_bits = 0
    cdef uint32_t u, v, low, high, highest = 0
    cdef Py_ssize_t i
    for i in range(count):
        all_bits |= source[i * source_step] | target[i * target_step]
        u, v = <uint32_t>source[i * source_step], <uint32_t>target[i * target_step]
        low, high = min(u, v), max(u, v)
        key[i], highest = <uint64_t>low << (split.bits + 1) | 2 * high + (u > v), max(highest, high)
        piece[i] = split.n_pieces if u == v else low >> split.shift
    return 0 <= all_bits <= INT32_MAX and highest < split.n


cdef inline void scatter(
    item_t* items, uint32_t* cursor, const uint64_t* key, const uint32_t* piece, Py_ssize_t count,
    const uint64_t* weight, Py_ssize_t weight_step,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef item_t* item
    for i in range(count):
        item = items + cursor[piece[i]]
        cursor[piece[i]] += 1
        item.key = key[i]
        if item_t is Pair:
            item.value = weight[i * weight_step]
        prefetch(item + 8)


cdef int bits_within_piece(
    const position_t[:] sources, const position_t[:] targets, int64_t n
) noexcept:
    """How many low bits of the lower end may differ in one piece.

    None do if each edge lies near the one before, as in a grid. Then a piece for each vertex is
    filled with few cache misses, and leaves next to nothing to sort.
    """
    cdef Py_ssize_t i, e, n_jumps = 0, m = sources.shape[0]
    cdef double step
    cdef int shift = 0
    if m > SAMPLE and 2 * m > n:
        for i in range(SAMPLE):
            e = i * (m - 1 - SAMPLE) // SAMPLE + i
            step = <double>min(sources[e + 1], targets[e + 1]) - min(sources[e], targets[e])
            n_jumps += 32 * abs(step) > n
        if 8 * n_jumps < SAMPLE:
            return 0
    while n >> shift > min(m // PIECE, <Py_ssize_t>MOST_PIECES):
        shift += 1
    return shift


def distinct_pairs(const uint64_t[:] key, int64_t n):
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
    return tails[:count], heads[:count]


cdef inline summand_t kept_if(summand_t weight, uint64_t is_kept) noexcept nogil:
    """The weight or else 0, without a branch."""
    cdef uint64_t bits
    memcpy(&bits, &weight, 8)
    bits &= -is_kept
    memcpy(&weight, &bits, 8)
    return weight


def sum_repeats(
    const uint64_t[:] key, const summand_t[:] weight, Py_ssize_t n_pairs, int n_directions
):
    """Each pair's total weight: forward and backward, or with one direction the sum of the two."""
    cdef Py_ssize_t e, pair = -1
    totals = np.empty((n_directions, n_pairs), np.float64 if summand_t is double else np.uint64)
    cdef summand_t[:, ::1] total = totals
    cdef summand_t forward = 0, backward = 0
    cdef uint64_t previous = 0
    cdef int64_t work = 0
    with nogil:
        for e in range(key.shape[0]):
            if key[e] >> 1 != previous:
                pair, previous, forward, backward = pair + 1, key[e] >> 1, 0, 0
            forward += kept_if(weight[e], ~key[e] & 1)
            backward += kept_if(weight[e], key[e] & 1)
            if n_directions == 1:
                total[0, pair] = forward + backward
            else:
                total[0, pair], total[1, pair] = forward, backward
            tick(&work, 1)
    return totals
