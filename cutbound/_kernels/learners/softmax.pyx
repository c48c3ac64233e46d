"""The default learner's passes over a table with a row per vertex and a column per class.

Sums run in a fixed order and use no BLAS, so the result does not depend on any thread count.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from ..elementary cimport quick_exp, quick_log
from ..interrupt cimport tick
from ..vectors cimport cloned

cdef enum:
    ROWS = 64  # at a time, so that the inner loops are long even for two classes
    TILE = 16  # classes: the widest row of the walk

cdef float LEAST_LOGIT = -40  # below a row's largest

ctypedef fused score_t:
    float
    double


cdef inline void exponentiate(float* logit, Py_ssize_t count) noexcept nogil:
    """In place, for logits of at most 0."""
    cdef Py_ssize_t i
    for i in range(count):
        logit[i] = max(logit[i], LEAST_LOGIT)
    for i in range(count):
        logit[i] = quick_exp(logit[i])


cdef cloned add_some_logs(
    float* logit, const float* term, Py_ssize_t count, float scale, float weight
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        logit[i] += weight * quick_log(<float>1 + scale * term[i])
    return 0


def add_logs(
    float[:, ::1] logits,
    const float[:, ::1] mass,
    float scale,
    float weight,
    Py_ssize_t first,
    Py_ssize_t last,
):
    """Add weight * log(1 + scale * mass) to the logits. `mass` may have spare columns."""
    cdef Py_ssize_t i, count, k = logits.shape[1]
    cdef float[(ROWS + 1) * TILE] packed
    cdef int64_t work = 0
    with nogil:
        while first < last:
            count = min(last - first, <Py_ssize_t>ROWS)
            for i in range(count):
                pack_row(&packed[i * k], &mass[first + i, 0], mass.shape[1])
            add_some_logs(&logits[first, 0], packed, count * k, scale, weight)
            first += count
            tick(&work, count * k)


cdef inline void pack_row(float* target, const float* row, Py_ssize_t width) noexcept nogil:
    """Copy a row of 4, 8 or 16 columns. The next row overwrites its spare ones."""
    cdef Py_ssize_t c
    for c in range(0, width, 4):
        memcpy(target + c, row + c, 4 * sizeof(float))


cdef inline void softmax_rows(float* score, Py_ssize_t count, Py_ssize_t k) noexcept nogil:
    cdef Py_ssize_t v, c
    cdef float top, total
    for v in range(count):
        top = score[v * k]
        for c in range(1, k):
            top = max(top, score[v * k + c])
        for c in range(k):
            score[v * k + c] -= top
    exponentiate(score, count * k)
    for v in range(count):
        total = 0
        for c in range(k):
            total += score[v * k + c]
        for c in range(k):
            score[v * k + c] /= total


cdef cloned softmax_some(float* score, Py_ssize_t count, Py_ssize_t k) noexcept nogil:
    """With so few classes, the loops vectorise only if the compiler knows their number."""
    if k == 2:
        softmax_rows(score, count, 2)
    elif k == 4:
        softmax_rows(score, count, 4)
    else:
        softmax_rows(score, count, k)
    return 0


def normalize(float[:, ::1] logits):
    """Replace each row by its softmax."""
    cdef Py_ssize_t count, first = 0, k = logits.shape[1]
    cdef int64_t work = 0
    with nogil:
        while first < logits.shape[0]:
            count = min(logits.shape[0] - first, <Py_ssize_t>ROWS)
            softmax_some(&logits[first, 0], count, k)
            first += count
            tick(&work, ROWS * k)


def add_votes(
    float[:, ::1] votes,
    const float[::1] expected,
    const float[:, ::1] logits,
    const float[::1] strength,
    const float[::1] offset,
    float scale,
    float weight,
    Py_ssize_t first,
    Py_ssize_t last,
):
    """Replace `votes` by softmax(scale logits + offset + weight strength (votes - expected))."""
    cdef Py_ssize_t i, c, count, k = offset.shape[0]
    # With an entry for each of ROWS * k places, the main loop is one long run.
    cdef const float[::1] offsets = np.tile(offset, ROWS), means = np.tile(expected, ROWS)
    cdef float[::1] weights = np.empty(ROWS * k, np.float32)
    cdef const float* logit
    cdef float* score
    cdef int64_t work = 0
    with nogil:
        while first < last:
            count = min(last - first, <Py_ssize_t>ROWS)
            for c in range(k):
                for i in range(count):
                    weights[i * k + c] = weight * strength[first + i]
            logit, score = &logits[first, 0], &votes[first, 0]
            for i in range(count * k):
                score[i] = scale * logit[i] + offsets[i] + weights[i] * (score[i] - means[i])
            softmax_some(score, count, k)
            first += count
            tick(&work, ROWS * k)


def column_means(const float[:, ::1] table):
    """Several times as fast as NumPy on few columns."""
    cdef Py_ssize_t i, k = table.shape[1], size = table.shape[0] * k, first = 0
    sums = np.zeros((ROWS, k))
    cdef double[::1] total = sums.ravel()
    cdef const float* value = &table[0, 0]
    with nogil:
        while first < size:
            for i in range(min(ROWS * k, size - first)):
                total[i] += value[first + i]
            first += ROWS * k
    return (sums.sum(axis=0) / table.shape[0]).astype(np.float32)


def keep_best(
    const float[:, ::1] logits,
    int32_t first_code,
    int32_t[:, ::1] code,
    float[:, ::1] kept,
    Py_ssize_t first,
    Py_ssize_t last,
):
    """Merge the classes from `first_code` on into each vertex's list, which falls by logit.

    `kept` has one more column than `code`: the logit of all that have dropped off the list.
    """
    cdef Py_ssize_t v, c, place, length = code.shape[1]
    cdef float[TILE + 1] dropped
    cdef float top, total
    cdef int64_t work = 0
    with nogil:
        for v in range(first, last):
            top = dropped[logits.shape[1]] = kept[v, length]
            for c in range(logits.shape[1]):
                dropped[c] = min(logits[v, c], kept[v, length - 1])
                top, place = max(top, dropped[c]), length
                while place and kept[v, place - 1] < logits[v, c]:
                    place -= 1
                    if place + 1 < length:
                        kept[v, place + 1], code[v, place + 1] = kept[v, place], code[v, place]
                if place < length:
                    kept[v, place], code[v, place] = logits[v, c], first_code + <int32_t>c
            total = 0
            for c in range(logits.shape[1] + 1):
                total += quick_exp(max(dropped[c] - top, LEAST_LOGIT))
            kept[v, length] = top + quick_log(total)
            tick(&work, TILE)


def leaders(const score_t[:, :] scores):
    """The first column with each row's largest score, and that score's share of the row."""
    cdef Py_ssize_t v, n = scores.shape[0]
    columns, shares = np.empty(n, np.int32), np.empty(n)
    cdef int32_t[::1] column = columns
    cdef double[::1] share = shares
    cdef int32_t c, best
    cdef double top, total
    cdef int64_t work = 0
    with nogil:
        for v in range(n):
            best, top, total = 0, scores[v, 0], 0
            for c in range(scores.shape[1]):
                best += (c - best) & -<int32_t>(scores[v, c] > top)
                top, total = max(<double>scores[v, c], top), total + scores[v, c]
            column[v], share[v] = best, top / total
            tick(&work, scores.shape[1])
    return columns, shares
