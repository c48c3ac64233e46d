"""Random numbers from a NumPy Generator, which the caller keeps alive and shares with no thread."""

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int64_t, uint64_t
from numpy.random cimport bitgen_t


cdef inline bitgen_t* bits_of(rng) except NULL:
    return <bitgen_t*>PyCapsule_GetPointer(rng.bit_generator.capsule, "BitGenerator")


cdef inline double uniform(bitgen_t* bits) noexcept nogil:
    """In [0, 1). Times a whole number below 2^53, it still rounds to less than that number."""
    return bits.next_double(bits.state)


cdef inline void fill_uniform(bitgen_t* bits, double* point, int count) noexcept nogil:
    """As `uniform`, but cheaper: SplitMix64 (Steele, Lea and Flood, 2014) from one draw."""
    cdef uint64_t mixed, state = bits.next_uint64(bits.state)
    cdef int i
    for i in range(count):
        state += 0x9E3779B97F4A7C15ULL
        mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9ULL
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBULL
        point[i] = <int64_t>((mixed ^ mixed >> 31) >> 11) / 9007199254740992.0
