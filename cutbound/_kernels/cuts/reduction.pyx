"""Take out of a network the vertices whose side is known before any flow has run.

These are the terminals, and then in rounds the dominated vertices: one whose excess outweighs all
of its edges is on the source side of every minimum cut, and likewise for a deficit. The edges of a
fixed vertex are filled, which moves them into its neighbours' excesses and may fix those in turn.
Under weak smoothing this leaves few vertices for the flow.

A vertex's rank has the sign of its side, and is larger the earlier it was fixed. So an edge that
has left the network is full from the higher rank to the lower.
"""

cimport numpy as cnp
from libc.math cimport fabs
from libc.stdint cimport int8_t, int64_t, uint64_t
from libc.stdlib cimport llabs
from libc.string cimport memcpy

from ..bits cimport low_bit
from ..branchless cimport only_if
from ..interrupt cimport tick
from ..memory cimport allocate
from ..typedefs cimport vertex_t
from .network cimport ResidualNetwork, folded_flow, has_bit, n_words
from .terms cimport FREE, SINK, SOURCE, Terms, data_of, larger_capacity

cnp.import_array()

cdef enum:
    TERMINAL_RANK = 127
    # A round pays if it fixes one in this many of the free vertices. So there are under 100.
    LEAST_SHARE = 5
    # The edges, and the vertices, from which the first round's success is foretold.
    SAMPLE = 128


def fold_terminals(ResidualNetwork network, terminals):
    """Fix each vertex whose entry in the int8 array `terminals` is SOURCE or SINK."""
    cdef const int8_t* given = <const int8_t*>data_of(terminals, cnp.NPY_INT8)
    cdef int8_t* rank = network.rank
    cdef Py_ssize_t v, n = network.layout.n, n_free = 0
    with nogil:
        memcpy(<int8_t*>network.layout.terminal, given, n)
        for v in range(n):
            rank[v] = TERMINAL_RANK * ((given[v] == SOURCE) - (given[v] == SINK))
            n_free += given[v] == FREE
        network.n_free = n_free
        drop_edges(network, NULL)


def fix_dominated(ResidualNetwork network, int64_t margin, spared=None):
    """Fix the vertices whose excess passes their edges by more than `margin`, while that pays.

    Those at the positions `spared` stay free.
    """
    if not may_pay(network):
        return
    cdef Py_ssize_t v, count, n = network.layout.n
    cdef list memory = []
    cdef int64_t* strength = <int64_t*>allocate(memory, n * sizeof(int64_t))
    cdef const int64_t* excess = network.layout.excess
    cdef int8_t* terminal = <int8_t*>network.layout.terminal
    cdef int8_t* rank = network.rank
    cdef int8_t level = TERMINAL_RANK
    cdef bint is_fixed, pays = True
    with nogil:
        add_strengths(network, strength, margin)
    for v in spared if spared is not None else ():
        strength[v] = <int64_t>1 << 62
    with nogil:
        while pays:
            level, count = level - 1, 0
            for v in range(n):
                is_fixed = (rank[v] == 0) & (llabs(excess[v]) > strength[v])
                rank[v] |= only_if(is_fixed, level if excess[v] > 0 else -level)
                count += is_fixed
            pays = LEAST_SHARE * count > network.n_free
            network.n_free, network.n_dominated = network.n_free - count, network.n_dominated + count
            if count:
                drop_edges(network, strength)
        for v in range(n):
            terminal[v] = (rank[v] < 0) - (rank[v] == 0)


cdef bint may_pay(ResidualNetwork network) noexcept:
    """Whether many vertices have an excess of at least half the mean strength."""
    cdef const Terms* terms = &network.terms
    cdef Py_ssize_t i, e, v, n_strong = 0
    cdef Py_ssize_t n_edges = min(terms.m, <Py_ssize_t>SAMPLE), n = min(terms.n, <Py_ssize_t>SAMPLE)
    cdef double total = 0
    for i in range(n_edges):
        e = scattered(i, terms.m)
        total += only_if(has_bit(network.is_kept, e), larger_capacity(terms, e))
    cdef double half_strength = total / max(n_edges, 1) * terms.m / max(network.n_free, 1)
    for i in range(n):
        v = scattered(i, terms.n)
        n_strong += (network.rank[v] == 0) & (fabs(network.layout.excess[v]) > half_strength)
    return LEAST_SHARE * n_strong > n


cdef inline Py_ssize_t scattered(Py_ssize_t i, Py_ssize_t count) noexcept nogil:
    """Steps of the golden ratio through 0..count-1, which fall in with no grid's period."""
    return (i * 0x9E3779B9ULL & 0xFFFFFFFFULL) * count >> 32


cdef int add_strengths(ResidualNetwork network, int64_t* strength, int64_t margin) except -1 nogil:
    """`margin`, plus the larger capacity of each of a vertex's edges that are kept."""
    cdef Terms terms = network.terms
    cdef Py_ssize_t e, v, word
    cdef uint64_t bits
    cdef int64_t capacity, work = 0
    for v in range(terms.n):
        strength[v] = margin
    for word in range(n_words(&terms)):
        bits = network.is_kept[word]
        while bits:
            e, bits = 64 * word + low_bit(bits), bits & (bits - 1)
            capacity = only_if(terms.tail[e] != terms.head[e], larger_capacity(&terms, e))
            strength[terms.tail[e]] += capacity
            strength[terms.head[e]] += capacity
        tick(&work, 64)
    return 0


cdef int drop_edges(ResidualNetwork network, int64_t* strength) except -1 nogil:
    """Fill and drop the kept edges that have a fixed end. `strength` may be NULL."""
    cdef Terms terms = network.terms
    cdef const int8_t* rank = network.rank
    # Unsigned, as the sums at a terminal may overflow.
    cdef uint64_t* excess = <uint64_t*>network.layout.excess
    cdef Py_ssize_t e, word
    cdef uint64_t bits, bit, dropped, filled
    cdef int64_t flow, capacity, work = 0
    cdef vertex_t u, w
    for word in range(n_words(&terms)):
        bits, dropped, filled = network.is_kept[word], 0, 0
        while bits:
            e, bit, bits = 64 * word + low_bit(bits), bits & -bits, bits & (bits - 1)
            u, w = terms.tail[e], terms.head[e]
            dropped |= only_if(rank[u] != 0, bit)
            filled |= only_if(rank[u] != rank[w], bit)
        network.is_kept[word] &= ~(dropped | filled)
        while filled:
            e, filled = 64 * word + low_bit(filled), filled & (filled - 1)
            u, w, flow = terms.tail[e], terms.head[e], folded_flow(&terms, rank, e)
            excess[u] -= flow
            excess[w] += flow
            if strength != NULL:
                capacity = larger_capacity(&terms, e)
                strength[u] -= capacity
                strength[w] -= capacity
        tick(&work, 64)
    return 0
