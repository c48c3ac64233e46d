"""Which units suit a problem in floats, and how much rounding to them can change a cut."""

cimport numpy as cnp
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int8_t, int64_t
from libc.string cimport memcpy, memset

from ..interrupt cimport tick
from ..vectors cimport cloned
from .network cimport ResidualNetwork
from .terms cimport FREE, SINK, SOURCE, Terms, data_of, float_at, new_array, terms_of
from .units cimport Scale, Units, is_whole, whole

cnp.import_array()

cdef enum:
    # The most units by which an excess is off, from the subtraction of its costs and the rounding.
    EXCESS_ERROR = 1 << 8
    BLOCK = 256  # numbers that are checked at a time


def suitable_units(Py_ssize_t n, edges, costs, terminals):
    """Units in which each free vertex's edges add up to under 2^59; a ceiling; and those sums.

    So an excess that is cut off at 2^60 still decides its vertex. The ceiling on capacities is inf,
    unless an infinite edge needs one: then it is more than any finite cut pays above the least
    costs. The sums are in whole units, and may be a little too high.
    """
    cdef Terms terms = terms_of(n, edges, costs)
    sums = new_array(n, cnp.NPY_INT64)
    cdef void* memory = data_of(sums, cnp.NPY_INT64)
    cdef double* strength = <double*>memory
    cdef const int8_t* terminal = NULL
    cdef Units units
    cdef double strongest, ceiling = INFINITY, measure = 1
    if terminals is not None:
        terminal = <const int8_t*>data_of(terminals, cnp.NPY_INT8)
    with nogil:
        strongest = strongest_free(terms, terminal, strength, INFINITY, 1)
        if strongest == INFINITY:
            # The second term keeps the inverse finite.
            measure = ceiling = 2 * finite_total(terms) + 1e-300
            strongest = strongest_free(terms, terminal, strength, ceiling, 1 / ceiling)
    # The factors leave room for the rounding of the sums.
    units = Units(strongest, 8) if ceiling == INFINITY else Units(ceiling, 16 * strongest)
    round_up(units.scale, measure, memory, n)
    return units, ceiling, sums


cdef void round_up(Scale scale, double measure, void* sums, Py_ssize_t n) noexcept nogil:
    """Turn floats that count in `measure` into whole units, in place.

    Adding up fewer than 2^30 capacities has lost under 2^-22 of a sum.
    """
    cdef Py_ssize_t v
    cdef int64_t count
    for v in range(n):
        count = whole(scale, (<double*>sums)[v] * measure)
        count += (count >> 20) + 2
        memcpy(<int64_t*>sums + v, &count, sizeof(count))


cdef double strongest_free(
    Terms terms, const int8_t* terminal, double* strength, double ceiling, double factor
) except -1 nogil:
    """The most that the larger capacities at a free vertex add up to, times `factor`."""
    cdef Py_ssize_t e, i, lane, v, quarter = (terms.m + 3) // 4
    cdef double capacity, strongest = 0
    cdef bint is_plain = terms.is_undirected and ceiling == INFINITY
    cdef int64_t work = 0
    memset(strength, 0, terms.n * sizeof(double))
    # Neighbouring edges share their tail, and so would wait for each other's sums.
    for i in range(quarter):
        for lane in range(4):
            e = i + lane * quarter
            if e < terms.m:
                capacity = float_at(terms.forward, e)
                if not is_plain:
                    capacity = min(max(capacity, float_at(terms.backward, e)), ceiling) * factor
                strength[terms.tail[e]] += capacity
                strength[terms.head[e]] += capacity
        tick(&work, 4)
    for v in range(terms.n):
        if terminal == NULL or terminal[v] == FREE:
            strongest = max(strongest, strength[v])
    return strongest


cdef double finite_total(Terms terms) noexcept nogil:
    """At least what any finite cut pays above each vertex's lesser cost."""
    cdef Py_ssize_t i
    cdef double total = 0
    for i in range(terms.m):
        total += max(finite(float_at(terms.forward, i)), finite(float_at(terms.backward, i)))
    for i in range(terms.n):
        total += finite(fabs(float_at(terms.cost[SINK], i) - float_at(terms.cost[SOURCE], i)))
    return total


cdef inline double finite(double value) noexcept nogil:
    return value if value < INFINITY else 0


def most_error(Py_ssize_t n, Py_ssize_t m):
    """In units, the most that rounding moves the difference between two cuts."""
    return 2 * m + EXCESS_ERROR * n


def loses_nothing(ResidualNetwork network):
    """Whether each finite capacity and each excess is a whole number of units."""
    cdef Terms terms = network.terms
    cdef Py_ssize_t start = 0
    cdef bint is_exact = True
    with nogil:
        while is_exact and start < max(terms.n * terms.has_costs, terms.m):
            is_exact = is_block_whole(terms, start)
            start += BLOCK
    return is_exact


cdef cloned is_block_whole(Terms terms, Py_ssize_t start) noexcept nogil:
    """`loses_nothing` for some vertices and edges. The loops have no exit, so they vectorise."""
    cdef const double* there = <const double*>terms.forward.start
    cdef const double* back = <const double*>terms.backward.start
    cdef Py_ssize_t there_step = terms.forward.stride // 8, back_step = terms.backward.stride // 8
    cdef Py_ssize_t i, n_faults = 0, stop = min(start + BLOCK, terms.m)
    cdef double gain, loss, excess
    for i in range(start, min(start + BLOCK, terms.n * terms.has_costs)):
        gain, loss = float_at(terms.cost[SINK], i), float_at(terms.cost[SOURCE], i)
        excess = gain - loss
        # Of these two differences, the one from the larger cost is free of rounding.
        n_faults += (fabs(excess) < INFINITY) & ((gain - excess != loss) | (excess + loss != gain))
        n_faults += not is_whole(terms.scale, excess)
    for i in range(start, stop):
        n_faults += not is_whole(terms.scale, there[i * there_step])
    for i in range(start, 0 if terms.is_undirected else stop):
        n_faults += not is_whole(terms.scale, back[i * back_step])
    return n_faults == 0
