"""Floats as whole numbers of one small unit, since every flow runs on integers."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, frexp, ldexp
from libc.stdint cimport int64_t

from ..interrupt cimport tick


@cython.final
cdef class Units:
    """The finest power of two in which `count` times `largest` stays below 2^62.

    Floats are rounded toward 0, and one of more than 2^60 units counts as that many.
    """

    def __cinit__(self, double largest, double count):
        cdef int of_largest, of_count
        frexp(largest, &of_largest)
        frexp(count, &of_count)
        # Every double is a whole number of 2^-1074.
        self.exponent = max(of_largest + of_count - 62, -1074) if largest else -1074
        cdef int half = -self.exponent // 2
        self.scale = Scale(ldexp(1, half), ldexp(1, -self.exponent - half))

    def whole(self, values, double ceiling=INFINITY):
        """An array of floats, each at most `ceiling`, as int64 of the same shape."""
        counts = np.empty(values.shape, np.int64)
        cdef const double[:] value = values.reshape(-1)
        cdef int64_t[::1] count = counts.reshape(-1)
        cdef Scale scale = self.scale
        cdef Py_ssize_t i
        cdef int64_t work = 0
        with nogil:
            for i in range(value.shape[0]):
                count[i] = whole(scale, min(value[i], ceiling))
                tick(&work, 1)
        return counts

    def floats(self, counts):
        """What these numbers of units are worth."""
        with np.errstate(under="ignore"):
            return np.ldexp(counts, self.exponent)

    def remainders(self, values):
        """Exactly what `whole` drops from each value."""
        return values - self.floats(self.whole(values))
