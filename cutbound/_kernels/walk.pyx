"""Steps of a random walk, applied to a few columns of float32 at once.

A row of 4, 8 or 16 columns fits a cache line, so each arc costs one memory access. Rows are
independent: any split of them between threads gives the same numbers.

Invariant: every mass is at least BACKGROUND and every chance 0 or at least LEAST_CHANCE, so no
product is a subnormal number, which some processors take a hundred times longer over.
"""

from libc.stdint cimport int64_t

from .interrupt cimport tick
from .typedefs cimport LOOKAHEAD, prefetch, vertex_t, weight_t

cdef extern from *:
    """
    #if defined(__GNUC__)
    typedef float cutbound_lanes __attribute__((vector_size(16), aligned(4)));
    #else
    typedef float cutbound_lanes;
    #endif
    static const cutbound_lanes cutbound_nothing;
    """
    # Four floats in one register, where the compiler has such a type.
    ctypedef float lanes "cutbound_lanes"
    const lanes NOTHING "cutbound_nothing"

cdef float BACKGROUND = 1e-20
cdef double LEAST_CHANCE = 1e-15

cdef struct Step:
    const int64_t* start
    const vertex_t* neighbor
    const float* chance
    const lanes* before
    lanes* after
    lanes* band
    int64_t n_arcs


def fill_chances(
    const int64_t[::1] start,
    const vertex_t[::1] neighbor,
    const weight_t[:] weight,
    const float[::1] appeal,
    const float[::1] survival,
    float[::1] chance,
    Py_ssize_t first,
    Py_ssize_t last,
):
    """Share each vertex's `survival` among its arcs, by weight times the head's `appeal`."""
    cdef Py_ssize_t v
    cdef int64_t a, work = 0
    cdef double total, share
    with nogil:
        for v in range(first, last):
            total = 0
            for a in range(start[v], start[v + 1]):
                chance[a] = appeal[neighbor[a]]
                total += <double>weight[a] * chance[a]
            for a in range(start[v], start[v + 1]):
                share = <double>weight[a] * chance[a] / total
                chance[a] = share * survival[v] if share > LEAST_CHANCE else 0
            tick(&work, 1 + start[v + 1] - start[v])


cdef inline void step_rows(Step step, Py_ssize_t first, Py_ssize_t last, int width) noexcept nogil:
    cdef lanes[16] total
    cdef const lanes* row
    cdef Py_ssize_t v
    cdef int64_t a, stop = step.n_arcs - 2 * LOOKAHEAD
    cdef int c
    width //= sizeof(lanes) // sizeof(float)
    for v in range(first, last):
        for c in range(width):
            total[c] = NOTHING + BACKGROUND
        for a in range(step.start[v], step.start[v + 1]):
            if a < stop:
                prefetch(step.before + <Py_ssize_t>step.neighbor[a + 2 * LOOKAHEAD] * width)
            row = step.before + <Py_ssize_t>step.neighbor[a] * width
            for c in range(width):
                total[c] += step.chance[a] * row[c]
        for c in range(width):
            step.after[v * width + c] = total[c]
            step.band[v * width + c] += total[c]


def step(
    const int64_t[::1] start,
    const vertex_t[::1] neighbor,
    const float[::1] chance,
    const float[:, ::1] before,
    float[:, ::1] after,
    float[:, ::1] band,
    Py_ssize_t first,
    Py_ssize_t last,
):
    """For these rows, set `after` to the mean of `before` one step away, and add it to `band`."""
    cdef Step data = Step(
        &start[0], &neighbor[0], &chance[0],
        <const lanes*>&before[0, 0], <lanes*>&after[0, 0], <lanes*>&band[0, 0], chance.shape[0],
    )
    cdef Py_ssize_t stop
    cdef int64_t work = 0
    with nogil:
        while first < last:
            stop = min(first + 1024, last)
            # A constant width lets the compiler keep a row in registers.
            if before.shape[1] == 4:
                step_rows(data, first, stop, 4)
            elif before.shape[1] == 8:
                step_rows(data, first, stop, 8)
            else:
                step_rows(data, first, stop, 16)
            tick(&work, 1024 + start[stop] - start[first])
            first = stop
