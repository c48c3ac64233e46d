"""The C interface. The tails never take the GIL; the cuts take it only between their kernels."""

cimport numpy as cnp
from cpython.buffer cimport PyBUF_READ, PyBUF_WRITE
from cpython.ref cimport Py_INCREF, Py_XDECREF, PyObject
from libc.math cimport INFINITY, NAN
from libc.stdint cimport int8_t, int32_t, int64_t
from numpy cimport NPY_FLOAT64, NPY_INT8, NPY_INT32, NPY_INT64

from ._core cimport largest_total, log_choose, log_labelings, log_tail

from ._checks import whole_number
from .cuts.arguments import checked_costs, within_limit
from .cuts.energies import energy
from .cuts.partitions import global_cut
from .cuts.flow.arcs import finite_price
from .cuts.flow.capacities import checked_edges
from .cuts.flow.network import Network
from .cuts.flow.pipeline import minimum_cut
from .errors import InputError, WrongType
from .graph.container import Graph
from .graph.vertices import Vertices

cnp.import_array()

cdef int64_t MAX_COUNT = 2**40
cdef int64_t MAX_POPULATION = 1_000_000_000_000


cdef double log_binomial(double x, double y) noexcept nogil:
    return log_choose(x, y) if 0 <= y <= x < INFINITY else NAN


cdef double log_count(double cut, int64_t n, int64_t k, double min_k_cut) noexcept nogil:
    if 0 <= cut < INFINITY and 2 <= k <= n <= MAX_POPULATION and 0 < min_k_cut < INFINITY:
        return log_labelings(cut, n, k, min_k_cut)
    return NAN


cdef double hypergeom_logcdf(
    int64_t errors, int64_t n, int64_t n_labeled, int64_t total_errors
) noexcept nogil:
    if errors >= 0 and 0 <= n_labeled <= n <= MAX_POPULATION and 0 <= total_errors <= n:
        return log_tail(errors, n, n_labeled, total_errors)
    return NAN


cdef int64_t max_total_errors(
    int64_t errors, int64_t n, int64_t n_labeled, double log_delta
) noexcept nogil:
    if 0 <= errors <= n_labeled <= n <= MAX_POPULATION and log_delta < 0:
        return <int64_t>largest_total(errors, n, n_labeled, log_delta)
    return -1


cdef double r_max(int64_t errors, int64_t n, int64_t n_labeled, double log_delta) noexcept nogil:
    cdef int64_t total = max_total_errors(errors, n, n_labeled, log_delta)
    return <double>(total - errors) / (n - n_labeled) if total >= 0 and n_labeled < n else NAN


cdef int check_count(name, int64_t count) except -1:
    if not 0 <= count <= MAX_COUNT:
        whole_number(name, count, most=MAX_COUNT)
    return 0


cdef array_at(const void* address, cnp.npy_intp count, int dtype, int access=PyBUF_READ):
    """NumPy's Python functions would take longer than a tiny cut does."""
    if count == 0:
        return cnp.PyArray_EMPTY(1, &count, dtype, 0)
    if address == NULL:
        raise InputError("An array is NULL.")
    cdef cnp.ndarray array = cnp.PyArray_SimpleNewFromData(1, &count, dtype, <void*>address)
    if access == PyBUF_READ:
        cnp.PyArray_CLEARFLAGS(array, cnp.NPY_ARRAY_WRITEABLE)
    return array


cdef optional_array_at(const void* address, cnp.npy_intp count, int dtype):
    return None if address == NULL else array_at(address, count, dtype)


cdef tuple ends_at(int64_t m, const int32_t* tails, const int32_t* heads):
    check_count("m", m)
    return array_at(tails, m, NPY_INT32), array_at(heads, m, NPY_INT32)


cdef solve(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const void* weights,
    int dtype, int8_t* sides, bint is_global,
):
    ends = ends_at(m, tails, heads)
    both_ways = array_at(weights, m, dtype)
    check_count("n", n)
    labels = array_at(sides, n, NPY_INT8, PyBUF_WRITE)
    if is_global:
        graph = Graph.from_edges(*ends, both_ways, n=n, symmetrize="sum")
        cut = global_cut.global_min_cut(graph, progress=False)
    else:
        network = Network.from_edges(*ends, both_ways, both_ways, n=n)
        cut = network.min_cut((labels == 0).nonzero()[0], (labels == 1).nonzero()[0], n_jobs=1)
    labels[:] = cut.labels
    return cut.value


cdef int64_t min_cut(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const int64_t* weights,
    int8_t* sides,
) except -1 nogil:
    with gil:
        return solve(n, m, tails, heads, weights, NPY_INT64, sides, is_global=False)


cdef double min_cut_double(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const double* weights,
    int8_t* sides,
) except -1 nogil:
    with gil:
        return solve(n, m, tails, heads, weights, NPY_FLOAT64, sides, is_global=False)


cdef solve_directed(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const void* capacities,
    const void* reverse_capacities, const void* costs, int dtype, int8_t* sides,
):
    check_count("n", n)
    tail_array, head_array = ends_at(m, tails, heads)
    there = back = array_at(capacities, m, dtype)
    if reverse_capacities != capacities:
        back = 0 if reverse_capacities == NULL else array_at(reverse_capacities, m, dtype)
    rows = array_at(costs, 2 * n, dtype).reshape(n, 2)
    labels = array_at(sides, n, NPY_INT8, PyBUF_WRITE)
    edges, total = checked_edges(n, None, tail_array, head_array, there, back)
    within_limit(total + checked_costs(rows, Vertices(n, None)))
    found = minimum_cut(edges, costs=rows)
    value = finite_price(None, edges, found, rows)[0]
    cnp.PyArray_CopyInto(labels, found)
    return value


cdef int64_t directed_min_cut(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const int64_t* capacities,
    const int64_t* reverse_capacities, const int64_t* costs, int8_t* sides,
) except? -1 nogil:
    with gil:
        return solve_directed(
            n, m, tails, heads, capacities, reverse_capacities, costs, NPY_INT64, sides
        )


cdef double directed_min_cut_double(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const double* capacities,
    const double* reverse_capacities, const double* costs, int8_t* sides,
) except? -1 nogil:
    with gil:
        return solve_directed(
            n, m, tails, heads, capacities, reverse_capacities, costs, NPY_FLOAT64, sides
        )


cdef int64_t global_min_cut(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const int64_t* weights,
    int8_t* sides,
) except -1 nogil:
    with gil:
        return solve(n, m, tails, heads, weights, NPY_INT64, sides, is_global=True)


cdef double global_min_cut_double(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const double* weights,
    int8_t* sides,
) except -1 nogil:
    with gil:
        return solve(n, m, tails, heads, weights, NPY_FLOAT64, sides, is_global=True)


cdef solve_energy(
    n, m, const int32_t* tails, const int32_t* heads, const void* weights, k, const void* costs,
    const void* pair_costs, const int32_t* initial, int32_t* labels, void* lower_bound,
    int dtype,
):
    whole_number("k", k, least=1, most=2**31 - 1)
    ends = ends_at(m, tails, heads)
    graph = Graph.from_edges(*ends, array_at(weights, m, dtype), n=n, symmetrize="sum")
    written = array_at(labels, n, NPY_INT32, PyBUF_WRITE)
    table = optional_array_at(pair_costs, k * k, dtype)
    cut = energy.minimize_energy(
        graph,
        array_at(costs, n * k, dtype).reshape(n, k),
        pair_costs=None if table is None else table.reshape(k, k),
        initial=optional_array_at(initial, n, NPY_INT32),
        n_jobs=1,
        progress=False,
    )
    written[:] = cut.labels
    if lower_bound != NULL:
        array_at(lower_bound, 1, dtype, PyBUF_WRITE)[0] = cut.lower_bound
    return cut.value


cdef int64_t minimize_energy(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const int64_t* weights,
    int64_t k, const int64_t* costs, const int64_t* pair_costs, const int32_t* initial,
    int32_t* labels, int64_t* lower_bound,
) except? -1 nogil:
    with gil:
        return solve_energy(
            n, m, tails, heads, weights, k, costs, pair_costs, initial, labels, lower_bound,
            NPY_INT64,
        )


cdef double minimize_energy_double(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const double* weights,
    int64_t k, const double* costs, const double* pair_costs, const int32_t* initial,
    int32_t* labels, double* lower_bound,
) except? -1 nogil:
    with gil:
        return solve_energy(
            n, m, tails, heads, weights, k, costs, pair_costs, initial, labels, lower_bound,
            NPY_FLOAT64,
        )


cdef void* new_handle(
    n, m, const int32_t* tails, const int32_t* heads, const void* capacities,
    const void* reverse_capacities, int dtype,
) except NULL:
    """A handle is a reference to a `Network`, which `network_free` gives back."""
    ends = ends_at(m, tails, heads)
    both = array_at(capacities, m, dtype), optional_array_at(reverse_capacities, m, dtype)
    network = Network.from_edges(*ends, *both, n=n)
    Py_INCREF(network)
    return <void*>network


cdef network_at(void* handle):
    if handle == NULL:
        raise InputError("is NULL.", argument="network")
    return <object>handle


cdef void* network_new(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const int64_t* capacities,
    const int64_t* reverse_capacities,
) except NULL nogil:
    with gil:
        return new_handle(n, m, tails, heads, capacities, reverse_capacities, NPY_INT64)


cdef void* network_new_double(
    int64_t n, int64_t m, const int32_t* tails, const int32_t* heads, const double* capacities,
    const double* reverse_capacities,
) except NULL nogil:
    with gil:
        return new_handle(n, m, tails, heads, capacities, reverse_capacities, NPY_FLOAT64)


cdef int set_costs(
    void* handle, int64_t count, const int32_t* vertices, const void* costs, int dtype
) except -1:
    check_count("count", count)
    rows = array_at(costs, 2 * count, dtype).reshape(count, 2)
    network_at(handle).set_costs(array_at(vertices, count, NPY_INT32), rows)
    return 0


cdef int network_set_costs(
    void* network, int64_t count, const int32_t* vertices, const int64_t* costs
) except -1 nogil:
    with gil:
        return set_costs(network, count, vertices, costs, NPY_INT64)


cdef int network_set_costs_double(
    void* network, int64_t count, const int32_t* vertices, const double* costs
) except -1 nogil:
    with gil:
        return set_costs(network, count, vertices, costs, NPY_FLOAT64)


cdef int set_capacities(
    void* handle, int64_t count, const int32_t* edges, const void* capacities,
    const void* reverse_capacities, int dtype,
) except -1:
    check_count("count", count)
    network_at(handle).set_capacities(
        array_at(edges, count, NPY_INT32),
        optional_array_at(capacities, count, dtype),
        optional_array_at(reverse_capacities, count, dtype),
    )
    return 0


cdef int network_set_capacities(
    void* network, int64_t count, const int32_t* edges, const int64_t* capacities,
    const int64_t* reverse_capacities,
) except -1 nogil:
    with gil:
        return set_capacities(network, count, edges, capacities, reverse_capacities, NPY_INT64)


cdef int network_set_capacities_double(
    void* network, int64_t count, const int32_t* edges, const double* capacities,
    const double* reverse_capacities,
) except -1 nogil:
    with gil:
        return set_capacities(network, count, edges, capacities, reverse_capacities, NPY_FLOAT64)


cdef solve_again(void* handle, int8_t* sides):
    network = network_at(handle)
    written, cut = array_at(sides, network.n, NPY_INT8, PyBUF_WRITE), network.solve()
    written[:] = cut.labels
    return cut.value


cdef int64_t whole_value(value) except? -1:
    if isinstance(value, float):
        raise WrongType("holds doubles, so it needs network_solve_double.", argument="network")
    return value


cdef int64_t network_solve(void* network, int8_t* sides) except? -1 nogil:
    with gil:
        return whole_value(solve_again(network, sides))


cdef double network_solve_double(void* network, int8_t* sides) except? -1 nogil:
    with gil:
        return solve_again(network, sides)


cdef void network_free(void* network) noexcept nogil:
    with gil:
        Py_XDECREF(<PyObject*>network)
