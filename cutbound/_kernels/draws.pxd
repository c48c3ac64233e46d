"""Random numbers from a NumPy Generator, which the caller keeps alive and shares with no thread."""

from cpython.pycapsule cimport PyCapsule_GetPointer
from numpy.random cimport bitgen_t


cdef inline bitgen_t* bits_of(rng) except NULL:
    return <bitgen_t*>PyCapsule_GetPointer(rng.bit_generator.capsule, "BitGenerator")


cdef inline double uniform(bitgen_t* bits) noexcept nogil:
    """In [0, 1). Times a whole number below 2^53, it still rounds to less than that number."""
    return bits.next_double(bits.state)
