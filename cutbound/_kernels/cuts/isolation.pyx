"""Minimum cuts around one vertex, by flows that end at the nearest member of a group."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from .augmenting cimport GROUP, PathSearch
from .network cimport Layout, ResidualNetwork, head_of, set_residuals
from .terms cimport SINK
from ..typedefs cimport vertex_t


@cython.final
cdef class Isolator:
    """The network has no terminal and no flow, and is left so. The caller may change `groups`."""

    cdef PathSearch paths
    cdef const int32_t[::1] groups

    def __cinit__(self, ResidualNetwork network, const int32_t[::1] groups):
        self.paths = PathSearch(network, np.full(network.layout.n, SINK, np.int8), GROUP)
        self.groups, self.paths.group, self.paths.keeps_trail = groups, &groups[0], True

    cdef int64_t widen(self, vertex_t v, int64_t amount) noexcept nogil:
        """Add to the capacity of each arc out of v. Returns their new total."""
        cdef Layout net = self.paths.net
        cdef int64_t total = 0
        cdef uint32_t a, mate
        for a in range(net.first[v], net.first[v + 1]):
            mate = net.arc[a].mate
            set_residuals(
                &net, v, head_of(net.link[a]), a, mate,
                net.arc[a].residual + amount, net.arc[mate].residual,
            )
            total += net.arc[a].residual
        return total

    def isolate(self, vertex_t v, int32_t group, int64_t margin, int64_t budget):
        """The smallest side of a minimum cut between v and a group; None after `budget` arcs.

        Each of v's own edges counts as `margin` heavier than it is.
        """
        cdef PathSearch paths = self.paths
        cdef int64_t wanted, sent = 1
        paths.target_group, paths.effort = group, 0
        with nogil:
            wanted = self.widen(v, margin)
            while wanted and sent and paths.effort <= budget:
                sent = paths.search(v, wanted)
                wanted -= sent
            paths.undo(0)
            self.widen(v, -margin)
        if wanted == 0:
            return [v]
        return None if sent else paths.reached().tolist()
