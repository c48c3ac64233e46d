"""Single-precision log and exp, to a few units in the last place. Never for a bound.

Unlike the C library's, they vectorise, and give the same bits on every processor.
"""

from libc.stdint cimport int32_t

cdef union Word:
    float value
    int32_t bits


cdef inline float quick_log(float x) noexcept nogil:
    """For a positive normal x = m 2^e, with m near 1, by the series of 2 artanh((m-1) / (m+1))."""
    cdef Word word
    word.value = x
    cdef int32_t e = (word.bits - 0x3F3504F3) >> 23  # the bits of sqrt(1/2)
    word.bits -= e * (1 << 23)
    cdef float s = (word.value - <float>1) / (word.value + <float>1), q = s * s
    cdef float series = <float>2 + q * (<float>0.6666667 + q * (<float>0.4 + q * <float>0.2857143))
    return <float>e * <float>0.69314718 + s * series


cdef inline float quick_exp(float x) noexcept nogil:
    """For x = e ln 2 + r from -80 to 0, with r small, by the Taylor series at r."""
    cdef int32_t e = <int32_t>(x * <float>1.442695 - <float>0.5)
    # ln 2 in two parts, of which the first multiplies exactly.
    cdef float r = x - <float>e * <float>0.693359375 + <float>e * <float>2.1219444e-4
    cdef float high = <float>0.04166667 + r * (<float>0.008333333 + r * <float>0.001388889)
    cdef Word word
    word.value = <float>1 + r * (<float>1 + r * (<float>0.5 + r * (<float>0.1666667 + r * high)))
    word.bits += e * (1 << 23)
    return word.value
