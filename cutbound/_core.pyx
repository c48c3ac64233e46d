"""Log-space arithmetic: binomials, Hanneke's count, the hypergeometric tail and its inverse.

Of `n` vertices, `total` are wrong; a uniform sample of `drawn` shows `seen` of them. Counts are
whole numbers held in doubles, so they are exact. Nothing here subtracts two large log-gammas,
which would lose 1e-16 n ln n: every large term is cancelled on paper first.

Sources: S. Hanneke, "An analysis of graph cut size for transductive learning" (2006);
C. Loader, "Fast and accurate computation of binomial probabilities" (2000).
"""

cimport cython
from libc.math cimport (
    INFINITY, M_PI, exp, fabs, floor, fma, fmax, fmin, lgamma, log, log1p, sqrt,
)
from libc.stdint cimport int64_t

cdef enum:
    # From here on, six terms of Stirling's series reach double precision.
    SERIES_START = 16
    # A tail sum restarts from a fresh point mass this often, so rounding cannot build up.
    TERMS_PER_ANCHOR = 512

# Relative allowance for rounding in a log-probability: five times the largest error measured.
cdef double TIE_SLACK = 1e-13

cdef double[SERIES_START] SMALL_REMAINDERS


cdef void tabulate_small_remainders() noexcept:
    cdef int x
    cdef double ratio = 1  # x! / x^x
    SMALL_REMAINDERS[0] = 0
    for x in range(1, SERIES_START):
        ratio *= (x - 1.0) ** (x - 1) / (<double>x) ** (x - 1)
        SMALL_REMAINDERS[x] = log(ratio * exp(x))


tabulate_small_remainders()


cdef inline double stirling_series(double x) noexcept nogil:
    """ln x! - (x + 1/2) ln x + x - ln(2 pi) / 2, for x >= SERIES_START."""
    cdef double r = 1 / (x * x)
    return (
        1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (
            1.0 / 1680 - r * (1.0 / 1188 - r * (691.0 / 360360)))))
    ) / x


cdef inline double remainder(double x) noexcept nogil:
    """ln x! - x ln x + x, for whole x."""
    if x < SERIES_START:
        return SMALL_REMAINDERS[<int>x]
    return 0.5 * log(2 * M_PI * x) + stirling_series(x)


cdef double log_falling(double x, double steps) noexcept nogil:
    """ln(x! / (x - steps)!), for real arguments."""
    cdef double rest = x - steps
    if rest < SERIES_START:
        return lgamma(x + 1) - lgamma(rest + 1)
    return (
        steps * (log(x) - 1) - (rest + 0.5) * log1p(-steps / x)
        + (stirling_series(x) - stirling_series(rest))
    )


cdef double log_choose(double x, double y) noexcept nogil:
    y = fmin(y, x - y)
    return log_falling(x, y) - lgamma(y + 1)


cdef double log_labelings(double cut, double n, double k, double min_k_cut) noexcept nogil:
    """ln B(cut) of Definition 5."""
    cdef double rho = cut / min_k_cut
    cdef double steps = 2 * (k - 1) * rho
    cdef double parts = fmax(floor(2 * k * rho), k - 1)
    if parts >= n:
        return n * log(k)
    return parts * log(k) + (log_falling(n, steps) - log_falling(parts, steps))


cdef inline double deviance(double x, double mean, double surplus) noexcept nogil:
    """x ln(x / mean) - surplus, where surplus = x - mean is known to full precision."""
    if x == 0:
        return mean
    cdef double v = surplus / (x + mean)
    if fabs(v) >= 0.3:
        return x * log(x / mean) - surplus
    cdef double result = surplus * v, power = 2 * x * v, odd = 1, before = -1
    while result != before:
        before = result
        power *= v * v
        odd += 2
        result += power / odd
    return result


cdef double log_mass(double seen, double n, double drawn, double total) noexcept nogil:
    """ln P[exactly `seen`], from the four cells of the two-by-two table."""
    cdef double hidden = n - drawn, right = n - total
    if seen < 0 or seen > total or seen > drawn or total - seen > hidden:
        return -INFINITY
    if total == 0 or right == 0 or drawn == 0 or hidden == 0:
        return 0
    # seen n - total drawn can cancel 80 bits. Each fma rounds once, which keeps the result whole.
    cdef double product = total * drawn
    cdef double surplus = (fma(seen, n, -product) + fma(-total, drawn, product)) / n
    cdef double missed = total - seen
    return (
        (remainder(total) - remainder(missed)) + (remainder(drawn) - remainder(drawn - seen))
        + (remainder(right) - remainder(n)) + (remainder(hidden) - remainder(hidden - missed))
        - remainder(seen)
    ) - (
        deviance(seen, product / n, surplus)
        + deviance(missed, total * hidden / n, -surplus)
        + deviance(drawn - seen, right * drawn / n, -surplus)
        + deviance(hidden - missed, right * hidden / n, surplus)
    )


cdef double tail_over_mass(double seen, double n, double drawn, double total) noexcept nogil:
    """P[at most `seen`] / P[exactly `seen`], at or below the mode, where the terms shrink."""
    cdef double spare = n - drawn - total
    cdef double t = seen, term = 1, result = 1, block
    cdef int _
    while True:
        block = 0
        for _ in range(TERMS_PER_ANCHOR):
            term *= t * (spare + t) / ((total - t + 1) * (drawn - t + 1))
            block += term
            t -= 1
            # The terms fall faster and faster, so the rest is below this product.
            if term * (seen - t) < 1e-17 * result:
                return result + block
        result += block
        term = exp(log_mass(t, n, drawn, total) - log_mass(seen, n, drawn, total))


cdef double log_tail(double seen, double n, double drawn, double total) noexcept nogil:
    """ln F_total(seen) of Definition 4."""
    if seen < 0 or seen < total - (n - drawn):
        return -INFINITY
    if seen >= total or seen >= drawn:
        return 0
    if (seen + 1) * (n + 2) <= (total + 1) * (drawn + 1):
        return log_mass(seen, n, drawn, total) + log(tail_over_mass(seen, n, drawn, total))
    # Above the mode, count the right vertices instead.
    seen, total = drawn - seen - 1, n - total
    return log1p(-exp(log_mass(seen, n, drawn, total)) * tail_over_mass(seen, n, drawn, total))


cdef inline double lowered(double log_delta) noexcept nogil:
    """A threshold so much lower that rounding can only make a bound larger."""
    return log_delta - TIE_SLACK * fmax(1, -log_delta)


cdef inline double score_estimate(
    double seen, double n, double drawn, double log_delta
) noexcept nogil:
    """Wilson's upper limit on `total`: where the search starts."""
    cdef double z2 = fmax(0, -2 * log_delta - log(1 - 4 * M_PI * log_delta)) * (n - drawn) / n
    cdef double x = seen + 0.5
    return n * (x + z2 / 2 + sqrt(z2 * (x * (1 - x / drawn) + z2 / 4))) / (drawn + z2)


cdef double largest_total(double seen, double n, double drawn, double log_delta) noexcept nogil:
    """T* of Definition 4, by Newton steps on ln F, which is concave in `total`."""
    # Invariant: F(low) >= delta > F(high).
    cdef double low = seen, high = seen + (n - drawn)
    cdef double total, height, drop, slope
    log_delta = lowered(log_delta)
    if log_tail(seen, n, drawn, high) >= log_delta:
        return high
    total = floor(score_estimate(seen, n, drawn, log_delta))
    while high - low > 1:
        total = fmax(low + 1, fmin(total, high - 1))
        height = log_tail(seen, n, drawn, total)
        # F(total + 1) = F(total) (1 - drop)
        drop = exp(log_mass(seen, n, drawn, total) - height) * (drawn - seen) / (n - total)
        slope = log1p(-drop)
        if height < log_delta:
            high = total
        elif drop < 0.5 and height + slope < log_delta:
            return total
        else:
            low = total
        total = floor(total + (log_delta - height) / slope)
        if not low <= total <= high:
            total = floor((low + high) / 2)
    return low


@cython.ufunc
cdef double log_binomial(double x, double y) noexcept nogil:
    return log_choose(x, y)


@cython.ufunc
cdef double log_count(double cut, double n, double k, double min_k_cut) noexcept nogil:
    return log_labelings(cut, n, k, min_k_cut)


@cython.ufunc
cdef double hypergeom_logcdf(double seen, double n, double drawn, double total) noexcept nogil:
    return log_tail(seen, n, drawn, total)


@cython.ufunc
cdef int64_t max_total_errors(double seen, double n, double drawn, double log_delta) noexcept nogil:
    return <int64_t>largest_total(seen, n, drawn, log_delta)


@cython.ufunc
cdef int64_t max_likely_errors(
    double seen, double n, double drawn, double log_least
) noexcept nogil:
    # The largest total whose point mass at `seen` reaches the threshold. The mass peaks at
    # `low`, where it is at least 1 / (drawn + 1), and falls from there on.
    cdef double high = seen + (n - drawn) + 1, middle
    cdef double low = fmin(floor(seen * (n + 1) / drawn), high - 1)
    while high - low > 1:
        middle = floor((low + high) / 2)
        if log_mass(seen, n, drawn, middle) >= lowered(log_least):
            low = middle
        else:
            high = middle
    return <int64_t>low


@cython.ufunc
cdef int64_t c_hat(
    double n, double drawn, double k, double min_k_cut, int64_t n_edges, double log_delta
) noexcept nogil:
    cdef double needed = log_choose(n, drawn) + log_delta
    cdef int64_t low = 0, high = n_edges, middle
    while low < high:
        middle = low + (high - low) // 2
        if log(middle + 1.0) + log_labelings(middle + 1.0, n, k, min_k_cut) >= needed:
            high = middle
        else:
            low = middle + 1
    return low
