"""The place of the lowest and of the highest bit, in a word that is not 0."""

from libc.stdint cimport uint64_t

cdef extern from *:
    """
    #if defined(_MSC_VER)
    #include <intrin.h>
    static int cutbound_low_bit(uint64_t x) { unsigned long i; _BitScanForward64(&i, x); return i; }
    static int cutbound_top_bit(uint64_t x) { unsigned long i; _BitScanReverse64(&i, x); return i; }
    #else
    #define cutbound_low_bit(x) __builtin_ctzll(x)
    #define cutbound_top_bit(x) (63 - __builtin_clzll(x))
    #endif
    """
    int low_bit "cutbound_low_bit"(uint64_t word) noexcept nogil
    int top_bit "cutbound_top_bit"(uint64_t word) noexcept nogil
