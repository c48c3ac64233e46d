from libc.stdint cimport int8_t, int32_t, int64_t

# As in cutbound.bounds. Bad arguments give NaN, or -1 in place of a count.

cdef double log_binomial(double x, double y) noexcept nogil
cdef double log_count(double cut, int64_t n, int64_t k, double min_k_cut) noexcept nogil
cdef double hypergeom_logcdf(
    int64_t errors, int64_t n, int64_t n_labeled, int64_t total_errors
) noexcept nogil
cdef int64_t max_total_errors(
    int64_t errors, int64_t n, int64_t n_labeled, double log_delta
) noexcept nogil
cdef double r_max(int64_t errors, int64_t n, int64_t n_labeled, double log_delta) noexcept nogil

# Cuts of m undirected edges on the vertices 0..n-1. Repeated edges add up. Each returns the
# weight and leaves 0 or 1 in `sides`; bad arguments raise ValueError. For `min_cut`, `sides`
# comes in with 0 at each source, 1 at each sink and -1 elsewhere.

cdef int64_t min_cut(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const int64_t* weights,
    int8_t* sides,
) except -1 nogil
cdef double min_cut_double(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const double* weights,
    int8_t* sides,
) except -1 nogil

# The least cut of a directed network, with two costs for each vertex: on side 0, and on side 1.
# `reverse_capacities` may be NULL for none. `sides` is only written. The total may be negative.

cdef int64_t directed_min_cut(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const int64_t* capacities,
    const int64_t* reverse_capacities, const int64_t* costs, int8_t* sides,
) except? -1 nogil
cdef double directed_min_cut_double(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const double* capacities,
    const double* reverse_capacities, const double* costs, int8_t* sides,
) except? -1 nogil

# The lightest cut of all, of undirected edges as above. `sides` is only written.

cdef int64_t global_min_cut(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const int64_t* weights,
    int8_t* sides,
) except -1 nogil
cdef double global_min_cut_double(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const double* weights,
    int8_t* sides,
) except -1 nogil

# An energy on undirected edges, as in cutbound.minimize_energy: `costs` has k numbers for each
# vertex, and `pair_costs` k for each label. `pair_costs`, `initial` and `lower_bound` may be NULL,
# and `initial` may be `labels`. Each returns the energy of the labels that it writes.

cdef int64_t minimize_energy(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const int64_t* weights,
    int64_t k, const int64_t* costs, const int64_t* pair_costs, const int32_t* initial,
    int32_t* labels, int64_t* lower_bound,
) except? -1 nogil
cdef double minimize_energy_double(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const double* weights,
    int64_t k, const double* costs, const double* pair_costs, const int32_t* initial,
    int32_t* labels, double* lower_bound,
) except? -1 nogil

# A cutbound.Network behind a handle, which keeps its flow from one solve to the next. Every array
# is copied. In the setters, NULL keeps the old capacities in that direction.

cdef void* network_new(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const int64_t* capacities,
    const int64_t* reverse_capacities,
) except NULL nogil
cdef void* network_new_double(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const double* capacities,
    const double* reverse_capacities,
) except NULL nogil
cdef int network_set_costs(
    void* network, int64_t count, const int32_t* vertices, const int64_t* costs
) except -1 nogil
cdef int network_set_costs_double(
    void* network, int64_t count, const int32_t* vertices, const double* costs
) except -1 nogil
cdef int network_set_capacities(
    void* network, int64_t count, const int32_t* edges, const int64_t* capacities,
    const int64_t* reverse_capacities,
) except -1 nogil
cdef int network_set_capacities_double(
    void* network, int64_t count, const int32_t* edges, const double* capacities,
    const double* reverse_capacities,
) except -1 nogil
cdef int64_t network_solve(void* network, int8_t* sides) except? -1 nogil
cdef double network_solve_double(void* network, int8_t* sides) except? -1 nogil
cdef void network_free(void* network) noexcept nogil
