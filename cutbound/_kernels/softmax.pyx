"""The small softmax model that turns the mass of each class near a vertex into its scores.

For each band of steps, a class's mass becomes its share of the total, smoothed toward the share
expected. The logit is linear in that share and in its logarithm, with weights that all classes
have in common, and may add a class-by-class matrix on the shares.

Sums run in a fixed order and use no BLAS, so the result does not depend on any thread count.
"""

import numpy as np

from libc.math cimport exp, log
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from .elementary cimport quick_exp, quick_log
from .interrupt cimport tick

cdef enum:
    ROWS = 64  # at a time, so that the inner loops are long even for two classes
    TILE = 16  # classes: the widest row of the walk

cdef float LOG_FLOOR = 0.05  # caps what the absence of a class counts against it
cdef float LEAST_LOGIT = -40  # below a row's largest

cdef struct Evidence:
    float surplus    # the share, less the expected one
    float log_ratio  # and over the expected one


cdef inline Evidence evidence(
    float mass, float inverse_total, float expected, float smoothing
) noexcept nogil:
    cdef float share = (mass + smoothing * expected) * inverse_total
    return Evidence(share - expected, quick_log(share * (<float>1 / expected) + LOG_FLOOR))


def features(const float[:, :, ::1] mass, const float[::1] expected, const float[::1] smoothing):
    """From mass[example, band, class] to the surpluses of all bands, then their log-ratios."""
    cdef Py_ssize_t i, b, c, n_bands = mass.shape[1], k = mass.shape[2]
    result = np.empty((mass.shape[0], 2 * n_bands, k), np.float32)
    cdef float[:, :, ::1] feature = result
    cdef float total
    cdef Evidence found
    with nogil:
        for i in range(mass.shape[0]):
            for b in range(n_bands):
                total = smoothing[b]
                for c in range(k):
                    total += mass[i, b, c]
                for c in range(k):
                    found = evidence(mass[i, b, c], 1 / total, expected[c], smoothing[b])
                    feature[i, b, c], feature[i, n_bands + b, c] = found.surplus, found.log_ratio
    return result


def add_band(
    float[:, :] logits,
    float[::1] arrived,
    const float[:, ::1] mass,
    const float[:] totals,
    const float[::1] expected,
    float smoothing,
    float surplus_weight,
    float log_weight,
    const float[:, ::1] matrix,
    Py_ssize_t first,
    Py_ssize_t last,
):
    """Add one band's part to the logits of up to TILE classes, and their mass to `arrived`.

    `totals` is the mass of all classes, or None if these are all.
    """
    cdef Py_ssize_t i, c, d, count, k = expected.shape[0]
    cdef float[ROWS] total
    cdef float[TILE][ROWS] column, added
    cdef float factor
    cdef Evidence found
    cdef bint has_totals = totals is not None, has_matrix = matrix is not None
    cdef int64_t work = 0
    with nogil:
        while first < last:
            count = min(last - first, <Py_ssize_t>ROWS)
            memset(total, 0, sizeof(total))
            for c in range(k):
                for i in range(count):
                    column[c][i], added[c][i] = mass[first + i, c], 0
                    total[i] += column[c][i]
            for i in range(count):
                arrived[first + i] += total[i]
                total[i] = <float>1 / (smoothing + (totals[first + i] if has_totals else total[i]))
            for c in range(k):
                factor = expected[c]
                for i in range(count):
                    found = evidence(column[c][i], total[i], factor, smoothing)
                    added[c][i] += surplus_weight * found.surplus + log_weight * found.log_ratio
                    column[c][i] = found.surplus
                for d in range(k * has_matrix):
                    factor = matrix[c, d]
                    for i in range(count):
                        added[d][i] += factor * column[c][i]
            for c in range(k):
                for i in range(count):
                    (&logits[first + i, 0])[c] += added[c][i]
            first += count
            tick(&work, count * k)


def probabilities(
    const float[:, ::1] logits,
    const float[:, ::1] votes,
    const float[::1] offset,
    float vote_weight,
    float[:, ::1] result,
    Py_ssize_t first,
    Py_ssize_t last,
):
    """The softmax of logits + offset + vote_weight * votes."""
    cdef Py_ssize_t v, c, stop, k = offset.shape[0]
    cdef float top, total
    cdef float* row
    cdef int64_t work = 0
    with nogil:
        while first < last:
            stop = min(first + ROWS, last)
            for v in range(first, stop):
                row, top = &result[v, 0], -1e30
                for c in range(k):
                    row[c] = logits[v, c] + offset[c] + vote_weight * votes[v, c]
                    top = max(top, row[c])
                for c in range(k):
                    row[c] -= top
            row = &result[first, 0]
            for c in range((stop - first) * k):
                row[c] = max(row[c], LEAST_LOGIT)
            for c in range((stop - first) * k):
                row[c] = quick_exp(row[c])
            for v in range(first, stop):
                row, total = &result[v, 0], 0
                for c in range(k):
                    total += row[c]
                for c in range(k):
                    row[c] /= total
            first = stop
            tick(&work, ROWS * k)


def column_means(const float[:, ::1] scores):
    """Several times as fast as NumPy on few columns."""
    cdef Py_ssize_t v, c
    totals = np.zeros(scores.shape[1])
    cdef double[::1] total = totals
    with nogil:
        for v in range(scores.shape[0]):
            for c in range(scores.shape[1]):
                total[c] += scores[v, c]
    return (totals / scores.shape[0]).astype(np.float32)


def loss_and_gradient(
    const float[:, :, ::1] feature,
    const float[:, ::1] extra,
    const int32_t[::1] truth,
    const double[::1] shared,
    const double[:, ::1] matrix,
):
    """The log-loss, its gradients by `shared` and `matrix`, and each example's probabilities.

    The logits of example i are shared @ feature[i] + extra[i] @ matrix.
    """
    cdef Py_ssize_t i, f, c, k = feature.shape[2]
    by_feature, by_matrix = np.zeros((shared.shape[0], k)), np.zeros((matrix.shape[0], k))
    chances = np.zeros((feature.shape[0], k))
    cdef double[:, ::1] feature_slope = by_feature, matrix_slope = by_matrix, chance = chances
    cdef double loss = 0, top, total
    cdef double* row
    with nogil:
        for i in range(feature.shape[0]):
            row, top, total = &chance[i, 0], -1e300, 0
            for f in range(shared.shape[0]):
                for c in range(k):
                    row[c] += shared[f] * feature[i, f, c]
            for f in range(matrix.shape[0]):
                for c in range(k):
                    row[c] += extra[i, f] * matrix[f, c]
            for c in range(k):
                top = max(top, row[c])
            loss -= row[truth[i]] - top
            for c in range(k):
                row[c] = exp(row[c] - top)
                total += row[c]
            loss += log(total)
            for c in range(k):
                row[c] /= total
            row[truth[i]] -= 1
            for f in range(shared.shape[0]):
                for c in range(k):
                    feature_slope[f, c] += row[c] * feature[i, f, c]
            for f in range(matrix.shape[0]):
                for c in range(k):
                    matrix_slope[f, c] += row[c] * extra[i, f]
            row[truth[i]] += 1
    return loss, by_feature.sum(axis=1), by_matrix, chances
