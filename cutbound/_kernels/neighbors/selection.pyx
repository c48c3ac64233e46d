"""For each query, a sorted list of the nearest points that it has been offered so far.

Dot products are fast, but lose the distance between points that lie far from the origin. So they
only rule candidates out, and every distance in a list is summed from differences, in doubles.
A list therefore depends on which points were offered, and never on how BLAS rounds.
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from ..bits cimport low_bit
from ..interrupt cimport check_interrupt, tick
from ..typedefs cimport prefetch, vertex_t
from ..vectors cimport cloned

ctypedef fused real:
    float
    double

cdef enum:
    LANES = 8  # independent sums, which the compiler keeps in vectors
    STRETCH = 32  # products that are tested together, as the bits of one word
    LINE = 64  # bytes in a cache line
    AHEAD = 4  # candidates to prefetch

# A table, as the compiler would not shift a vector by a different count in each lane.
cdef uint32_t[STRETCH] BITS = (2 ** np.arange(STRETCH)).tolist()


@cython.final
cdef class Points:
    """The rows of a C-ordered array of float32 or float64, or of a sorted CSR matrix of float64."""

    cdef const unsigned char[:, ::1] dense
    cdef const int64_t[::1] start
    cdef const int64_t[::1] column
    cdef const double[::1] value
    cdef Py_ssize_t width
    cdef bint is_sparse, is_single

    def __init__(self, rows):
        self.is_sparse = not isinstance(rows, np.ndarray)
        self.is_single = rows.dtype == np.float32
        if self.is_sparse:
            self.start, self.column = rows.indptr.astype(np.int64), rows.indices.astype(np.int64)
            self.value = rows.data
            self.width = rows.nnz // rows.shape[0]
        else:
            self.dense = rows.view(np.uint8)
            self.width = rows.shape[1]


cdef inline double dense_square(const real* a, const real* b, Py_ssize_t width) noexcept nogil:
    cdef double[LANES] sums
    cdef double gap, rest = 0
    cdef Py_ssize_t turn, c
    for c in range(LANES):
        sums[c] = 0
    for turn in range(width // LANES):
        for c in range(LANES):
            gap = <double>a[turn * LANES + c] - <double>b[turn * LANES + c]
            sums[c] += gap * gap
    for c in range(width - width % LANES, width):
        gap = <double>a[c] - <double>b[c]
        rest += gap * gap
    for c in range(LANES // 2):
        sums[c] += sums[c + LANES // 2]
    return (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest


cdef inline double sparse_square(Points a, vertex_t u, Points b, vertex_t v) noexcept nogil:
    cdef int64_t i = a.start[u], j = b.start[v], a_end = a.start[u + 1], b_end = b.start[v + 1]
    cdef double gap, total = 0
    cdef bint in_a, in_b
    while i < a_end or j < b_end:
        in_a = j == b_end or (i < a_end and a.column[i] <= b.column[j])
        in_b = i == a_end or (j < b_end and b.column[j] <= a.column[i])
        gap = (a.value[i] if in_a else 0) - (b.value[j] if in_b else 0)
        total += gap * gap
        i += in_a
        j += in_b
    return total


@cython.final
cdef class Lists:
    """`squares` holds the squared distances to `neighbors`. An empty place has infinity and -1."""

    cdef Points queries, points
    cdef double[:, ::1] square
    cdef vertex_t[:, ::1] neighbor
    cdef readonly object squares, neighbors

    def __init__(self, queries, points, Py_ssize_t length):
        self.queries, self.points = Points(queries), Points(points)
        self.square = self.squares = np.full((queries.shape[0], length), np.inf)
        self.neighbor = self.neighbors = np.full((queries.shape[0], length), -1, np.int32)

    def offer_products(
        self,
        const int64_t[::1] queries,
        vertex_t first_point,
        const float[:, ::1] products,
        const float[::1] query_halves,
        const float[::1] point_halves,
    ):
        """Offer a run of points to each of `queries`, given their dot products.

        Half a squared distance must be at least the sum of the two `halves`, less the product.
        """
        cdef Py_ssize_t row, count = products.shape[1]
        cdef int64_t work = 0, n_offers
        with nogil:
            check_interrupt()  # One call is too brief for `tick`, but a thread makes many.
            for row in range(queries.shape[0]):
                n_offers = scan(
                    self, queries[row], first_point, count, &products[row, 0], query_halves[row],
                    &point_halves[0],
                )
                tick(&work, count // LANES + n_offers * (1 + self.points.width // LANES))

    def offer_second_neighbors(
        self, const int64_t[::1] start, const vertex_t[::1] adjacent, vertex_t first, vertex_t end
    ):
        """Offer each query in a range all that lie two steps away in a graph on the points."""
        cdef vertex_t[::1] seen_by = np.full(start.shape[0] - 1, -1, np.int32)
        cdef vertex_t[::1] candidates = np.empty(start.shape[0], np.int32)
        cdef vertex_t query, candidate
        cdef int64_t a, b, count, work = 0
        with nogil:
            for query in range(first, end):
                count = 0
                for a in range(self.neighbor.shape[1]):
                    seen_by[self.neighbor[query, a]] = query
                for a in range(start[query], start[query + 1]):
                    for b in range(start[adjacent[a]], start[adjacent[a] + 1]):
                        candidates[count] = candidate = adjacent[b]
                        count += seen_by[candidate] != query
                        seen_by[candidate] = query
                offer_all(self, query, &candidates[0], count)
                tick(&work, (1 + count) * (1 + self.points.width // LANES))

    cdef inline double squared_distance(self, vertex_t query, vertex_t point) noexcept nogil:
        if self.points.is_sparse:
            return sparse_square(self.queries, query, self.points, point)
        cdef const void* a = &self.queries.dense[query, 0]
        cdef const void* b = &self.points.dense[point, 0]
        if self.points.is_single:
            return dense_square(<const float*>a, <const float*>b, self.points.width)
        return dense_square(<const double*>a, <const double*>b, self.points.width)

    cdef inline void offer(self, vertex_t query, vertex_t point) noexcept nogil:
        """Of points at the same distance, the one that was offered first stays ahead."""
        cdef double square = self.squared_distance(query, point)
        cdef double* squares = &self.square[query, 0]
        cdef vertex_t* neighbors = &self.neighbor[query, 0]
        cdef Py_ssize_t place, last = self.square.shape[1] - 1
        cdef int32_t is_listed = 0
        if square >= squares[last]:
            return
        for place in range(last):
            is_listed |= neighbors[place] == point
        if is_listed:
            return
        place = last
        while place and squares[place - 1] > square:
            squares[place], neighbors[place] = squares[place - 1], neighbors[place - 1]
            place -= 1
        squares[place], neighbors[place] = square, point


cdef inline uint32_t within(
    const float* halves, const float* products, Py_ssize_t count, float limit
) noexcept nogil:
    """A bit for each place whose half, less its product, is at most the limit."""
    cdef uint32_t bits = 0
    cdef Py_ssize_t p
    for p in range(count):
        bits |= BITS[p] & -<uint32_t>(halves[p] - products[p] <= limit)
    return bits


cdef cloned scan(
    Lists lists,
    vertex_t query,
    vertex_t first_point,
    Py_ssize_t count,
    const float* products,
    float query_half,
    const float* point_halves,
) noexcept nogil:
    """Offer the points that their products cannot rule out, and count them."""
    cdef const double* farthest = &lists.square[query, lists.square.shape[1] - 1]
    cdef float limit = farthest[0] / 2 - query_half
    cdef Py_ssize_t turn, first, p
    cdef uint32_t near
    cdef int n_offers = 0
    for turn in range((count + STRETCH - 1) // STRETCH):
        first = turn * STRETCH
        if first + STRETCH <= count:
            near = within(point_halves + first, products + first, STRETCH, limit)
        else:
            near = within(point_halves + first, products + first, count - first, limit)
        while near and farthest[0] > 0:
            p = first + low_bit(near)
            near &= near - 1
            if point_halves[p] - products[p] <= limit:
                lists.offer(query, first_point + p)
                limit = farthest[0] / 2 - query_half
                n_offers += 1
    return n_offers


cdef cloned offer_all(
    Lists lists, vertex_t query, const vertex_t* candidates, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t c, line
    for c in range(count):
        if c + AHEAD < count:
            for line in range((lists.points.dense.shape[1] + LINE - 1) // LINE):
                prefetch(&lists.points.dense[candidates[c + AHEAD], line * LINE])
        lists.offer(query, candidates[c])
    return 0
