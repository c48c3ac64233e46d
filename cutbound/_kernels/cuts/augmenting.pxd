cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t

from .network cimport Layout, ResidualNetwork
from ..typedefs cimport vertex_t

cdef enum Targets:
    EARLIER  # any vertex with a lower number than the origin takes all that comes
    GROUP    # so does any vertex of `target_group`


@cython.final
cdef class PathSearch:
    cdef ResidualNetwork network
    cdef Layout net
    cdef Targets targets
    cdef int8_t* side            # a search keeps to the side of its origin
    cdef const int32_t* group
    cdef int32_t target_group
    cdef int8_t* is_seen
    cdef vertex_t* queue         # after a search that sent nothing, all `n_seen` that it reached
    cdef Py_ssize_t n_seen
    cdef uint32_t* way_back      # the arc from each vertex seen to the one that it was seen from
    cdef bint keeps_trail
    cdef int64_t[:, ::1] trail   # arcs, and the flow put on them
    cdef Py_ssize_t trail_length
    cdef int64_t effort          # arcs looked at
    cdef int64_t work
    cdef object sides
    cdef list memory

    cdef int64_t search(self, vertex_t origin, int64_t wanted) except -1 nogil
    cdef int64_t augment(self, vertex_t target, uint32_t last, int64_t amount) except -1 nogil
    cdef void undo(self, Py_ssize_t mark) noexcept nogil
    cdef object reached(self)
