"""Steps of a random walk over a block of rows, applied to a few columns of float32 at once.

A row of 4, 8 or 16 columns fits a cache line, so each arc costs one memory access. Arcs are taken
in fours, which saves most branches: a row's last four run on into the next row, with shares of 0.
An arc's share is its weight over the mean in its row. Rows without weights store no shares, and
give the same bits as if they stored ones. So any split into blocks gives the same numbers.

Invariant: every result is at least BACKGROUND and every share 0 or at least LEAST_SHARE, so no
product is a subnormal number, which some processors take a hundred times longer over.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t

from ..interrupt cimport tick
from ..typedefs cimport prefetch, vertex_t, weight_t
from ..vectors cimport cloned, eight, four, raise_to_zero

ctypedef fused lanes:
    four
    eight

cdef enum:
    AHEAD = 64  # arcs to prefetch
    ROWS = 1024  # between two looks for a signal

cdef float[8] BACKGROUND = [1e-20] * 8
cdef float[8] NOTHING = [0] * 8
cdef float[8] LAST_SHARES = [1, 1, 1, 1, 0, 0, 0, 0]  # four of these, for a row without weights
cdef double LEAST_SHARE = 1e-15

cdef struct Step:
    const int32_t* degree
    const uint8_t* is_weighted
    const float* factor
    const vertex_t* head  # this and `share` are at the next row's first arc
    const float* share
    const vertex_t* end   # of all heads
    const float* before
    float* after
    float* band
    float momentum
    bint is_large  # for the nearest caches


cdef inline int64_t in_whole_fours(int64_t count) noexcept nogil:
    return (count + 3) // 4 * 4


def shares_of(const int32_t[::1] degree, const uint8_t[::1] is_weighted, const weight_t[:] weight):
    """For the weighted rows, each padded with zeros to whole fours."""
    cdef Py_ssize_t v
    cdef int64_t a, start = 0, size = 0, work = 0
    with nogil:
        for v in range(degree.shape[0] if weight.shape[0] else 0):
            size += is_weighted[v] * in_whole_fours(degree[v])
    shares = np.zeros(size + 1, np.float32)
    cdef float[::1] all_shares = shares
    cdef float* share = &all_shares[0]
    cdef double total, ratio
    with nogil:
        for v in range(degree.shape[0] if size else 0):
            if not is_weighted[v]:
                continue
            total = 0
            for a in range(degree[v]):
                total += weight[start + a]
            for a in range(degree[v]):
                ratio = weight[start + a] / total * degree[v]
                share[a] = ratio if ratio > LEAST_SHARE else 0
            start, share = start + degree[v], share + in_whole_fours(degree[v])
            tick(&work, 1 + degree[v])
    return shares


cdef inline void add_four(
    lanes* total, const lanes* before, const vertex_t* head, const float* share, Py_ssize_t stride
) noexcept nogil:
    cdef Py_ssize_t c
    for c in range(stride):
        total[c] += (
            share[0] * before[head[0] * stride + c] + share[1] * before[head[1] * stride + c]
        ) + (share[2] * before[head[2] * stride + c] + share[3] * before[head[3] * stride + c])


cdef inline void add_plain_four(
    lanes* total, const lanes* before, const vertex_t* head, Py_ssize_t stride
) noexcept nogil:
    cdef Py_ssize_t c
    for c in range(stride):
        total[c] += (before[head[0] * stride + c] + before[head[1] * stride + c]) + (
            before[head[2] * stride + c] + before[head[3] * stride + c]
        )


cdef inline void prefetch_four(
    const lanes* before, const vertex_t* head, Py_ssize_t stride
) noexcept nogil:
    cdef int j
    for j in range(4):
        prefetch(before + head[AHEAD + j] * stride)


cdef inline void step_row(
    Step* step, const lanes* before, Py_ssize_t v, Py_ssize_t stride, bint looks_ahead, bint is_last
) noexcept nogil:
    """The last rows of a block must not run on past its end."""
    cdef lanes[16] total
    cdef vertex_t[4] spare
    cdef const vertex_t* head = step.head
    cdef const vertex_t* stop = head + step.degree[v]
    cdef const float* share = step.share
    cdef Py_ssize_t c, j
    for c in range(stride):
        total[c] = (<const lanes*>NOTHING)[0]
    if step.is_weighted[v]:
        while head + 4 < stop:
            if looks_ahead:
                prefetch_four(before, head, stride)
            add_four(total, before, head, share, stride)
            head, share = head + 4, share + 4
        step.share = share + 4 * (head < stop)
        if head == stop:
            share = NOTHING
    else:
        while head + 4 < stop:
            if looks_ahead:
                prefetch_four(before, head, stride)
            add_plain_four(total, before, head, stride)
            head += 4
        share = &LAST_SHARES[4] - (stop - head)
    if looks_ahead:
        prefetch_four(before, head, stride)
    if is_last:
        for j in range(4):
            spare[j] = head[j] if head + j < stop else 0
        head = spare
    add_four(total, before, head, share, stride)
    cdef lanes* after = <lanes*>step.after + v * stride
    for c in range(stride):
        total[c] = step.factor[v] * total[c]
    if step.momentum:
        for c in range(stride):
            total[c] += step.momentum * (total[c] - after[c])
            raise_to_zero(total + c)
    for c in range(stride):
        after[c] = total[c] = total[c] + (<const lanes*>BACKGROUND)[0]
    if step.band != NULL:
        for c in range(stride):
            (<lanes*>step.band)[v * stride + c] += total[c]
    step.head = stop


cdef inline void step_rows(
    Step* shared, const lanes* before, Py_ssize_t first, Py_ssize_t last, int width
) noexcept nogil:
    # A copy and constant flags let the compiler keep everything in registers.
    cdef Step step = shared[0]
    cdef Py_ssize_t v, n_arcs = 0, stride = width // (sizeof(lanes) // sizeof(float))
    for v in range(first, last):
        n_arcs += step.degree[v]
    if n_arcs + AHEAD + 4 > step.end - step.head:
        for v in range(first, last):
            step_row(&step, before, v, stride, False, step.degree[v] + 4 > step.end - step.head)
    elif step.is_large:
        for v in range(first, last):
            step_row(&step, before, v, stride, True, False)
    else:
        for v in range(first, last):
            step_row(&step, before, v, stride, False, False)
    shared[0] = step


cdef cloned step_some(Step* step, Py_ssize_t first, Py_ssize_t last, int width) noexcept nogil:
    if width == 4:
        step_rows[four](step, <const four*>step.before, first, last, 4)
    elif width == 8:
        step_rows[eight](step, <const eight*>step.before, first, last, 8)
    else:
        step_rows[eight](step, <const eight*>step.before, first, last, 16)
    return 0


def step(
    const int32_t[::1] degree,
    const vertex_t[::1] neighbor,
    const uint8_t[::1] is_weighted,
    const float[::1] share,
    const float[::1] factor,
    const float[:, ::1] before,
    float[:, ::1] after,
    float[:, ::1] band,
    float momentum,
):
    """Set each row of `after` to its `factor` times the sum of `before` over its arcs, by share.

    With `momentum`, it overshoots that by this share of the way from its old value, but not below
    0. It is also added to any `band`. `before` has a row per vertex, the others the block's own.
    """
    cdef const vertex_t* heads = &neighbor[0] if neighbor.shape[0] else &degree[0]
    cdef Step data = Step(
        &degree[0], &is_weighted[0], &factor[0], heads, &share[0], heads + neighbor.shape[0],
        &before[0, 0], &after[0, 0], NULL, momentum, before.shape[0] * before.shape[1] > 1 << 18,
    )
    if band is not None:
        data.band = &band[0, 0]
    cdef Py_ssize_t stop, first = 0, n_rows = degree.shape[0]
    cdef int64_t work = 0
    with nogil:
        while first < n_rows:
            # Halving leaves only a few rows too near the end to look ahead.
            stop, heads = first + min((n_rows - first + 1) // 2, <Py_ssize_t>ROWS), data.head
            step_some(&data, first, stop, before.shape[1])
            tick(&work, ROWS + (data.head - heads))
            first = stop


def copy_rows(const float[:, :] source, float[:, :] target, Py_ssize_t first, Py_ssize_t last):
    """Several times as fast as NumPy on few columns. Rows must be contiguous."""
    cdef Py_ssize_t v, c, width = source.shape[1], n_lanes = sizeof(four) // sizeof(float)
    cdef Py_ssize_t n_fours = width // n_lanes
    cdef const float* before
    cdef float* after
    with nogil:
        for v in range(first, last):
            before, after = &source[v, 0], &target[v, 0]
            for c in range(n_fours):
                (<four*>after)[c] = (<const four*>before)[c]
            for c in range(n_fours * n_lanes, width):
                after[c] = before[c]
