"""Eight int32 as one value where the compiler has such a type, and else one int32."""

from libc.stdint cimport int32_t

cdef extern from *:
    """
    #if defined(__GNUC__)
    #define CUTBOUND_LANES 8
    typedef int32_t cutbound_lanes __attribute__((vector_size(32), aligned(4), may_alias));
    typedef float cutbound_reals __attribute__((vector_size(32)));
    static inline void cutbound_lower_to(cutbound_lanes* x, const cutbound_lanes* y) {
        cutbound_lanes a = *x, b = *y;
        for (int i = 0; i < 8; i++) a[i] = a[i] < b[i] ? a[i] : b[i];
        *x = a;
    }
    static inline int32_t cutbound_least_of(const cutbound_lanes* x) {
        cutbound_lanes a = *x;
        int32_t least = a[0];
        for (int i = 0; i < 8; i++) least = a[i] < least ? a[i] : least;
        return least;
    }
    #define cutbound_scale(x, factor) (*(x) = __builtin_convertvector( \
        __builtin_convertvector(*(x), cutbound_reals) * (factor), cutbound_lanes))
    #else
    #define CUTBOUND_LANES 1
    typedef int32_t cutbound_lanes;
    #define cutbound_lower_to(x, y) (*(x) = *(x) < *(y) ? *(x) : *(y))
    #define cutbound_least_of(x) (*(x))
    #define cutbound_scale(x, factor) (*(x) = (int32_t)((float)*(x) * (factor)))
    #endif
    """
    const Py_ssize_t LANES "CUTBOUND_LANES"
    ctypedef int32_t lanes "cutbound_lanes"
    int32_t least_of "cutbound_least_of"(const lanes* values) noexcept nogil
    # These two work in place.
    void lower_to "cutbound_lower_to"(lanes* values, const lanes* ceilings) noexcept nogil
    void scale "cutbound_scale"(lanes* values, float factor) noexcept nogil
