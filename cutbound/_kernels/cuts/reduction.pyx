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
from libc.string cimport memcpy, memset

from ..bits cimport low_bit
from ..branchless cimport only_if
from ..interrupt cimport tick
from ..memory cimport allocate
from ..typedefs cimport vertex_t
from .network cimport ResidualNetwork, has_bit, n_words, sampled
from .terms cimport FREE, SINK, SOURCE, Terms, capacity_at, data_of, larger_capacity

cnp.import_array()

cdef enum:
    TERMINAL_RANK = 127
    # The edges, and the vertices, from which a round's success is foretold.
    SAMPLE = 128

# A round costs less than the flow that it saves if it fixes this share of the free vertices.
cdef double LEAST_SHARE = 0.3


def fold_terminals(ResidualNetwork network, terminals, strengths=None):
    """Fix each vertex whose entry in the int8 array `terminals` is SOURCE or SINK.

    Any `strengths`, as for `fix_dominated`, lose the edges that leave the network.
    """
    cdef const int8_t* given = <const int8_t*>data_of(terminals, cnp.NPY_INT8)
    cdef int64_t* strength = NULL
    cdef int8_t* rank = network.rank
    cdef Py_ssize_t v, n = network.layout.n, n_free = 0
    if strengths is not None:
        strength = <int64_t*>data_of(strengths, cnp.NPY_INT64)
    with nogil:
        memcpy(<int8_t*>network.layout.terminal, given, n)
        for v in range(n):
            rank[v] = TERMINAL_RANK * ((given[v] == SOURCE) - (given[v] == SINK))
            n_free += given[v] == FREE
        network.n_free = n_free
        drop_edges(network, strength)


def fix_dominated(ResidualNetwork network, int64_t margin, spared=None, strengths=None):
    """Fix the vertices whose excess passes their edges by more than `margin`, while that pays.

    Those at the positions `spared` stay free. A caller who has `strengths` saves a pass over the
    edges: they are at least the sum of the larger capacities at each vertex, and are used up.
    """
    if not may_pay(network):
        return
    cdef Py_ssize_t i, count = 0, n = network.layout.n
    cdef list memory = []
    cdef int64_t* strength
    if strengths is None:
        strength = <int64_t*>allocate(memory, n * sizeof(int64_t))
        with nogil:
            add_strengths(network, strength)
    else:
        strength = <int64_t*>data_of(strengths, cnp.NPY_INT64)
    for i in spared if spared is not None else ():
        strength[i] = <int64_t>1 << 62
    cdef vertex_t* free = <vertex_t*>allocate(network.memory, (n + 1) * sizeof(vertex_t))
    cdef int8_t* terminal = <int8_t*>network.layout.terminal
    cdef const int64_t* excess = network.layout.excess
    cdef int8_t* rank = network.rank
    cdef int level
    with nogil:
        for i in range(n):
            free[count] = <vertex_t>i
            count += rank[i] == 0
        for level in range(TERMINAL_RANK - 1, 0, -1):
            if dominated_share(free, count, excess, strength, margin) < LEAST_SHARE:
                break
            count = fix_round(free, count, excess, strength, margin, rank, level)
            drop_edges(network, strength)
        network.n_dominated, network.n_free = network.n_free - count, count
        network.listed, network.n_listed = free, count
        for i in range(n):
            terminal[i] = (rank[i] < 0) - (rank[i] == 0)


cdef inline int pull_of(int64_t excess, int64_t strength) noexcept nogil:
    """1 if the excess outweighs the strength, -1 if the deficit does, and else 0."""
    return (excess > strength) - (excess < -strength)


cdef double dominated_share(
    const vertex_t* free, Py_ssize_t n_free, const int64_t* excess, const int64_t* strength,
    int64_t margin,
) noexcept nogil:
    cdef Py_ssize_t i, count = 0, size = min(n_free, <Py_ssize_t>SAMPLE)
    cdef vertex_t v
    for i in range(size):
        v = free[sampled(i, n_free)]
        count += pull_of(excess[v], strength[v] + margin) != 0
    return <double>count / max(size, 1)


cdef Py_ssize_t fix_round(
    vertex_t* free, Py_ssize_t n_free, const int64_t* excess, const int64_t* strength,
    int64_t margin, int8_t* rank, int level,
) noexcept nogil:
    """Give the dominated vertices their rank, and keep the others in `free`. Returns how many."""
    cdef Py_ssize_t i, count = 0
    cdef vertex_t v
    cdef int pull
    for i in range(n_free):
        free[count] = v = free[i]
        pull = pull_of(excess[v], strength[v] + margin)
        rank[v], count = pull * level, count + (pull == 0)
    return count


cdef bint may_pay(ResidualNetwork network) noexcept:
    """Whether many vertices have an excess of more than the mean strength."""
    cdef const Terms* terms = &network.terms
    cdef Py_ssize_t i, e, v, n_strong = 0
    cdef Py_ssize_t n_edges = min(terms.m, <Py_ssize_t>SAMPLE), n = min(terms.n, <Py_ssize_t>SAMPLE)
    cdef double excess, total = 0
    for i in range(n_edges):
        e = sampled(i, terms.m)
        total += only_if(has_bit(network.is_kept, e), larger_capacity(terms, e))
    cdef double mean_strength = 2 * total / max(n_edges, 1) * terms.m / max(network.n_free, 1)
    for i in range(n):
        v = sampled(i, terms.n)
        # As a double, since the sum at a terminal may have wrapped to the least integer.
        excess = fabs(<double>network.layout.excess[v])
        n_strong += (network.rank[v] == 0) & (excess > mean_strength)
    return n_strong > LEAST_SHARE * n


cdef int add_strengths(ResidualNetwork network, int64_t* strength) except -1 nogil:
    """The larger capacity of each of a vertex's edges that are kept."""
    cdef Terms terms = network.terms
    cdef Py_ssize_t e, word
    cdef uint64_t bits
    cdef int64_t work = 0
    memset(strength, 0, terms.n * sizeof(int64_t))
    for word in range(n_words(&terms)):
        bits = network.is_kept[word]
        if bits == ~<uint64_t>0:
            for e in range(64 * word, 64 * word + 64):
                add_strength(&terms, e, strength)
        else:
            while bits:
                e, bits = 64 * word + low_bit(bits), bits & (bits - 1)
                add_strength(&terms, e, strength)
        tick(&work, 64)
    return 0


cdef inline void add_strength(const Terms* terms, Py_ssize_t e, int64_t* strength) noexcept nogil:
    cdef vertex_t u = terms.tail[e], w = terms.head[e]
    cdef int64_t capacity = larger_capacity(terms, e)
    if u != w:
        strength[u] += capacity
        strength[w] += capacity


cdef int drop_edges(ResidualNetwork network, int64_t* strengths) except -1 nogil:
    """Fill and drop the kept edges that have a fixed end. `strengths` may be NULL."""
    cdef Terms terms = network.terms
    cdef const int8_t* rank = network.rank
    # Unsigned, as the sums at a terminal may overflow.
    cdef uint64_t* excess = <uint64_t*>network.layout.excess
    cdef uint64_t* strength = <uint64_t*>strengths
    cdef Py_ssize_t e, word
    cdef uint64_t bits, dropped, filled
    cdef int64_t there, back, flow, work = 0
    cdef vertex_t u, w
    for word in range(n_words(&terms)):
        bits, dropped, filled = network.is_kept[word], 0, 0
        if bits == ~<uint64_t>0:
            # A whole word, as in the first round, needs no search for its bits.
            for e in reversed(range(64 * word, 64 * word + 64)):
                u, w = terms.tail[e], terms.head[e]
                dropped += dropped + (rank[u] != 0)
                filled += filled + (rank[u] != rank[w])
        else:
            while bits:
                e, bits = 64 * word + low_bit(bits), bits & (bits - 1)
                u, w = terms.tail[e], terms.head[e]
                dropped |= <uint64_t>(rank[u] != 0) << (e & 63)
                filled |= <uint64_t>(rank[u] != rank[w]) << (e & 63)
        network.is_kept[word] &= ~(dropped | filled)
        while filled:
            e, filled = 64 * word + low_bit(filled), filled & (filled - 1)
            u, w, there = terms.tail[e], terms.head[e], capacity_at(&terms, terms.forward, e)
            back = there if terms.is_undirected else capacity_at(&terms, terms.backward, e)
            flow = only_if(rank[u] > rank[w], there) - only_if(rank[u] < rank[w], back)
            excess[u] -= flow
            excess[w] += flow
            if strength != NULL:
                strength[u] -= max(there, back)
                strength[w] -= max(there, back)
        tick(&work, 64)
    return 0
