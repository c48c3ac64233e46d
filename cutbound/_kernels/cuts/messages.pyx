"""Sequential tree-reweighted message passing (TRW-S), on whole numbers.

Each edge holds one message, with an entry for each label. It is addressed to the end that the next
pass meets first. A vertex's belief is its costs plus its messages. It hands a share of that to each
neighbour still to come, and the least of what it keeps adds to a lower bound on the energy. That
bound is true for any shares and any messages, so rounding them does no harm.

Overflow: costs are from 0 to 2^29, and the weights at a vertex, times the largest pair cost, add up
to at most 2^28.

Source: Kolmogorov (2006).
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from ..interrupt cimport tick
from ..memory cimport allocate
from ..typedefs cimport vertex_t, weight_t
from ..vectors cimport cloned
from .lanes cimport LANES, lanes, least_of, lower_to, scale
from .units cimport Scale, Units, whole

cdef enum:
    MOST_COST = 1 << 29
    BEYOND = 1 << 30  # above every belief
    PADDING = 8       # a multiple of LANES, and the same for all compilers, as the results are

# A row has an entry for each label, and is padded with costly labels to a multiple of PADDING.
cdef struct Field:
    Py_ssize_t n, n_blocks, n_diagonals, n_jumps
    const int64_t* starts
    const vertex_t* neighbor
    const int64_t* edge
    const int32_t* weight
    lanes* cost
    lanes* pair_cost
    # Diagonals of `pair_cost`: first the jumps, and then the bands.
    lanes* diagonal
    Py_ssize_t* offset
    int32_t largest
    lanes* message
    lanes* share
    lanes* offer   # a share less one edge's own message, between two rows of BEYOND
    lanes* beyond


@cython.final
cdef class Messages:
    """`starts`, `neighbor` and `edge` list the edges at each vertex, the lower neighbours first.

    `jumps` and `bands` are the offsets of diagonals of `table`. Each entry below the largest must
    be the cheapest way between its labels by some of the jumps, in their order, and then one band.
    """

    cdef Field field
    cdef list memory

    def __cinit__(
        self,
        const int64_t[::1] starts,
        const vertex_t[::1] neighbor,
        const int64_t[::1] edge,
        const int32_t[::1] weight,
        table,
        list jumps,
        list bands,
    ):
        k, largest = len(table), table.max()
        cdef Py_ssize_t e, n = starts.shape[0] - 1, width = (k + PADDING - 1) // PADDING * PADDING
        cdef Py_ssize_t n_blocks = width // LANES, size = width * sizeof(int32_t)
        pair_costs = np.full((k, width), largest, np.int32)
        pair_costs[:, :k] = table
        diagonals = np.full((len(jumps + bands), width), largest, np.int32)
        for line, d in zip(diagonals, jumps + bands):
            line[max(-d, 0) : k - max(d, 0)] = table.diagonal(d)
        cdef int32_t[:, ::1] pair_cost = pair_costs, diagonal = diagonals
        cdef int32_t[:, ::1] scratch = np.full((4, width), BEYOND, np.int32)
        cdef Py_ssize_t[::1] offset = np.array(jumps + bands, np.intp)
        self.memory = [starts, neighbor, edge, weight, pair_cost, diagonal, offset, scratch]
        self.field = Field(
            n=n,
            n_blocks=n_blocks,
            n_diagonals=len(diagonals),
            n_jumps=len(jumps),
            starts=&starts[0],
            neighbor=&neighbor[0],
            edge=&edge[0],
            weight=&weight[0],
            cost=<lanes*>allocate(self.memory, n * size),
            pair_cost=<lanes*>&pair_cost[0, 0],
            diagonal=<lanes*>&diagonal[0, 0],
            offset=&offset[0],
            largest=largest,
            message=<lanes*>allocate(self.memory, weight.shape[0] * size),
            share=<lanes*>&scratch[0, 0],
            beyond=<lanes*>&scratch[1, 0],
            offer=<lanes*>&scratch[2, 0],
        )
        cdef int64_t work = 0
        with nogil:
            for e in range(0, weight.shape[0], 256):
                memset(self.field.message + e * n_blocks, 0, min(256, weight.shape[0] - e) * size)
                tick(&work, 64 * width)

    def load(self, const weight_t[:, ::1] cost, const weight_t[::1] least, Units units):
        """Take what each cost is above its vertex's least, rounded down."""
        cdef Py_ssize_t v, j, k = cost.shape[1], width = self.field.n_blocks * LANES
        cdef int32_t* row = <int32_t*>self.field.cost
        cdef Scale in_units = units.scale
        cdef int64_t work = 0
        with nogil:
            for v in range(self.field.n):
                for j in range(k):
                    row[j] = <int32_t>min(whole(in_units, cost[v, j] - least[v]), MOST_COST)
                for j in range(k, width):
                    row[j] = MOST_COST
                row += width
                tick(&work, width)

    def sweep(self, bint is_forward):
        """One pass, which must run against the last. Returns a lower bound on the energy."""
        cdef int64_t bound
        with nogil:
            sweep(self.field, is_forward, &bound)
        return bound

    def labels(self, bint is_forward):
        """In place of a pass, each vertex takes its best label beside those already chosen."""
        labels = np.empty(self.field.n, np.int32)
        cdef int32_t[::1] label = labels
        with nogil:
            decode(self.field, is_forward, &label[0])
        return labels


cdef cloned sweep(Field field, bint is_forward, int64_t* bound) except -1 nogil:
    cdef Py_ssize_t i, v
    cdef int64_t total = 0, work = 0, per_edge = field.n_blocks * field.n_diagonals
    for i in range(field.n):
        v = i if is_forward else field.n - 1 - i
        # With a constant number of blocks, the compiler drops the loops over them.
        if field.n_blocks == 1:
            total += visit(&field, v, is_forward, 1)
        elif field.n_blocks == 2:
            total += visit(&field, v, is_forward, 2)
        else:
            total += visit(&field, v, is_forward, field.n_blocks)
        tick(&work, per_edge * (1 + field.starts[v + 1] - field.starts[v]))
    bound[0] = total
    return 0


cdef inline int64_t visit(
    const Field* field, Py_ssize_t v, bint is_forward, Py_ssize_t n_blocks
) noexcept nogil:
    """Send v's messages to the neighbours still to come. Returns what that adds to the bound."""
    cdef Py_ssize_t a, b, first = field.starts[v], last = field.starts[v + 1], middle = first
    for a in range(first, last):
        middle += field.neighbor[a] < v
    cdef int32_t n_ahead = <int32_t>(last - middle if is_forward else middle - first)
    cdef float fraction = <float>1 / <float>max(middle - first, last - middle, 1)
    cdef lanes belief, share, kept = field.beyond[0]
    for b in range(n_blocks):
        belief = field.cost[v * n_blocks + b]
        for a in range(first, last):
            belief += field.message[field.edge[a] * n_blocks + b]
        share = belief
        scale(&share, fraction)
        field.share[b], belief = share, belief - n_ahead * share
        lower_to(&kept, &belief)
    cdef int64_t bound = least_of(&kept)
    for a in range(middle if is_forward else first, last if is_forward else middle):
        bound += send(field, field.edge[a], n_blocks)
    return bound


cdef inline int32_t send(const Field* field, Py_ssize_t e, Py_ssize_t n_blocks) noexcept nogil:
    """Turn an edge's message around. Returns what is taken off it, so that it starts from 0."""
    cdef lanes* message = field.message + e * n_blocks
    cdef lanes best, offer, lowest = field.beyond[0]
    cdef int32_t weight = field.weight[e]
    cdef Py_ssize_t b, i
    for b in range(n_blocks):
        field.offer[b] = offer = field.share[b] - message[b]
        lower_to(&lowest, &offer)
    cdef int32_t least = least_of(&lowest), worst = least + weight * field.largest
    for i in range(field.n_jumps):
        for b in range(n_blocks):
            offer = shifted(field.offer + b, field.offset[i])[0]
            offer += weight * field.diagonal[i * n_blocks + b]
            lower_to(field.offer + b, &offer)
    for b in range(n_blocks):
        best = field.beyond[0] + (worst - BEYOND)  # `worst` in each lane
        for i in range(field.n_jumps, field.n_diagonals):
            offer = shifted(field.offer + b, field.offset[i])[0]
            offer += weight * field.diagonal[i * n_blocks + b]
            lower_to(&best, &offer)
        message[b] = best - least
    return least


cdef inline lanes* shifted(lanes* block, Py_ssize_t n_labels) noexcept nogil:
    return <lanes*>(<int32_t*>block + n_labels)


cdef cloned decode(Field field, bint is_forward, int32_t* label) except -1 nogil:
    cdef Py_ssize_t i, a, b, e, v, w, n_blocks = field.n_blocks
    cdef const int32_t* entry = <int32_t*>field.share
    cdef lanes belief, lowest
    cdef int32_t least, best
    cdef int64_t work = 0
    for i in range(field.n):
        v, lowest = i if is_forward else field.n - 1 - i, field.beyond[0]
        for b in range(n_blocks):
            belief = field.cost[v * n_blocks + b]
            for a in range(field.starts[v], field.starts[v + 1]):
                e, w = field.edge[a], field.neighbor[a]
                if (w > v) == is_forward:
                    belief += field.message[e * n_blocks + b]
                else:
                    belief += field.weight[e] * field.pair_cost[label[w] * n_blocks + b]
            field.share[b] = belief
            lower_to(&lowest, &belief)
        least, best = least_of(&lowest), 0
        while entry[best] != least:
            best += 1
        label[v] = best
        tick(&work, n_blocks * (1 + field.starts[v + 1] - field.starts[v]))
    return 0
