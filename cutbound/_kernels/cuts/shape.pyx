"""What a reduced network looks like before it is loaded, which decides how it is best solved."""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t, uint32_t

from ..branchless cimport only_if, positive_part
from ..typedefs cimport vertex_t
from .network cimport Layout, ResidualNetwork, has_bit, listed_vertex, sampled
from .terms cimport FREE, Terms, capacity_at

cdef enum:
    # The mean length of a run of vertices without excess, up to which the roots count as close.
    LONGEST_GAP = 64
    # The most vertices that are looked at for roots.
    ROOT_SAMPLE = 2048
    # The edges whose directions are looked at.
    DIRECTION_SAMPLE = 64
    # The edges between roots that a forecast looks for.
    FORECAST_SAMPLE = 1024


@cython.final
cdef class Shape:
    """The roots are the free vertices with an excess or a deficit.

    Attributes
    ----------
    size, degree, has_hubs
        The number of free vertices and arcs, the mean number of arcs at a vertex, and whether
        one has ten times that.
    has_close_roots
        Whether the gaps between the roots' numbers are short.
    root_share
        The share of the free vertices that are roots.
    is_lopsided
        Whether there are over twice as many excesses as deficits, or the reverse.
    is_one_way
        Whether most edges have no capacity in one direction.
    is_matching
        Whether nearly all edges lead one way, from an excess straight to a deficit.
    """

    cdef ResidualNetwork network
    cdef readonly int64_t size
    cdef readonly double degree, root_share
    cdef readonly bint has_hubs, has_close_roots, is_lopsided, is_one_way, is_matching

    def __cinit__(self, ResidualNetwork network):
        network.count_arcs()
        cdef int64_t n_arcs = network.layout.first[network.layout.n + 1]
        self.network, self.size = network, n_arcs + network.n_free
        self.degree = <double>n_arcs / max(network.n_free, 1)
        self.has_hubs = network.most_arcs > 10 * self.degree
        self.sample_roots()
        if not network.terms.is_undirected:
            self.sample_directions()

    cdef void sample_roots(self) noexcept:
        cdef Layout net = self.network.layout
        cdef const vertex_t* listed = self.network.listed
        cdef Py_ssize_t i, place, n_listed = self.network.n_listed
        cdef Py_ssize_t n_free = 0, count = 0, n_deficits = 0, n_runs = 0
        cdef int64_t own, before
        cdef vertex_t v
        for i in range(min(n_listed, 128 + n_listed // 32, <Py_ssize_t>ROOT_SAMPLE)):
            place = sampled(i, n_listed)
            v = listed_vertex(listed, place)
            own = free_excess(&net, v)
            before = free_excess(&net, listed_vertex(listed, place - 1)) if place else 0
            n_free, n_runs = n_free + (net.terminal[v] == FREE), n_runs + (own != 0) * (before == 0)
            count, n_deficits = count + (own != 0), n_deficits + (own < 0)
        self.has_close_roots = n_free - count <= max(LONGEST_GAP * n_runs, count)
        self.root_share = <double>count / max(n_free, 1)
        self.is_lopsided = 3 * min(n_deficits, count - n_deficits) < count

    cdef void sample_directions(self) noexcept:
        cdef const Terms* terms = &self.network.terms
        cdef const int64_t* excess = self.network.layout.excess
        cdef Py_ssize_t i, e, count = 0, n_one_way = 0, n_matching = 0
        cdef bint goes, returns
        cdef vertex_t u, w
        for i in range(min(terms.m, <Py_ssize_t>DIRECTION_SAMPLE)):
            e = sampled(i, terms.m)
            if not has_bit(self.network.is_kept, e):
                continue
            goes = capacity_at(terms, terms.forward, e) > 0
            returns = capacity_at(terms, terms.backward, e) > 0
            count += goes or returns
            if goes != returns:
                u, w = terms.tail[e], terms.head[e]
                if returns:
                    u, w = w, u
                n_one_way += 1
                n_matching += excess[u] > 0 > excess[w]
        self.is_one_way = 2 * n_one_way > count
        self.is_matching = 4 * n_matching > 3 * count

    def imbalance(self):
        """The difference between all excesses and all deficits, as a share of their sum."""
        cdef Py_ssize_t v
        cdef double excess, difference = 0, total = 0
        for v in range(self.network.layout.n):
            excess = free_excess(&self.network.layout, v)
            difference, total = difference + excess, total + fabs(excess)
        return fabs(difference) / max(total, 1)

    def forecast(self):
        """How many times heavier the cut between the clusters looks than that around the roots.

        The former is the capacity from excess roots to deficit roots, scaled up as if every vertex
        were a root. The latter is the lesser of all excesses and all deficits.
        """
        cdef Layout net = self.network.layout
        cdef Terms terms = self.network.terms
        cdef const uint32_t* start = net.first + 1
        cdef Py_ssize_t i, e, v, count
        cdef int64_t excess, of_tail, of_head, arcs_at_roots = 0
        cdef double supply = 0, demand = 0, across = 0
        for i in range(self.network.n_listed):
            v = listed_vertex(self.network.listed, i)
            excess = free_excess(&net, v)
            supply, demand = supply + positive_part(excess), demand + positive_part(-excess)
            arcs_at_roots += only_if(excess != 0, start[v + 1] - start[v])
        if not (arcs_at_roots and supply and demand):
            return INFINITY
        cdef double share = <double>arcs_at_roots / start[net.n]
        count = <Py_ssize_t>min(<double>terms.m, FORECAST_SAMPLE / (share * share))
        # On a small network the choice of an engine is worth less than a look at every edge.
        count = min(count, 512 + terms.m // 4)
        with nogil:
            for i in range(count):
                e = i if count == terms.m else sampled(i, terms.m)
                of_tail, of_head = net.excess[terms.tail[e]], net.excess[terms.head[e]]
                if (of_tail != 0) & (of_head != 0) & ((of_tail ^ of_head) < 0):
                    across += has_bit(self.network.is_kept, e) * capacity_at(
                        &terms, terms.forward if of_tail > 0 else terms.backward, e
                    )
        return across * terms.m / count / (share * share) / min(supply, demand)


cdef inline int64_t free_excess(const Layout* net, Py_ssize_t v) noexcept nogil:
    return only_if(net.terminal[v] == FREE, net.excess[v])
