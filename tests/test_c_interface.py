"""Another package compiles against the installed cutbound, and calls it without the GIL."""

import importlib.util
import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cutbound as cb

MANUAL = Path(__file__).parent.parent / "docs" / "c-interface.md"
SOURCE = """
from libc.stdint cimport int8_t, int32_t, int64_t
from cutbound cimport (
    directed_min_cut, directed_min_cut_double,
    global_min_cut, global_min_cut_double, hypergeom_logcdf, log_binomial, log_count,
    max_total_errors, min_cut, min_cut_double, r_max, minimize_energy, minimize_energy_double,
    network_free, network_new, network_new_double, network_set_capacities,
    network_set_capacities_double, network_set_costs, network_set_costs_double, network_solve,
    network_solve_double,
)

def tails(int64_t errors, int64_t n, int64_t drawn, double log_delta):
    cdef double[5] values
    with nogil:
        values[0] = r_max(errors, n, drawn, log_delta)
        values[1] = max_total_errors(errors, n, drawn, log_delta)
        values[2] = hypergeom_logcdf(errors, n, drawn, n // 3)
        values[3] = log_binomial(n, drawn)
        values[4] = log_count(errors, n, 2, 3)
    return values

ctypedef fused weight_t:
    int64_t
    double

def any_cut(int32_t[::1] u, int32_t[::1] v, weight_t[::1] w, int8_t[::1] s, bint is_global):
    cdef weight_t value
    with nogil:
        if weight_t is double:
            solve_double = global_min_cut_double if is_global else min_cut_double
            value = solve_double(s.shape[0], u.shape[0], &u[0], &v[0], &w[0], &s[0])
        else:
            solve = global_min_cut if is_global else min_cut
            value = solve(s.shape[0], u.shape[0], &u[0], &v[0], &w[0], &s[0])
    return value

def directed(int32_t[::1] u, int32_t[::1] v, weight_t[:, ::1] w, weight_t[:, ::1] c, int8_t[::1] s):
    cdef weight_t value
    cdef weight_t* back = &w[1, 0] if w.shape[0] > 1 else NULL
    cdef int64_t n = s.shape[0], m = u.shape[0]
    with nogil:
        if weight_t is double:
            value = directed_min_cut_double(n, m, &u[0], &v[0], &w[0, 0], back, &c[0, 0], &s[0])
        else:
            value = directed_min_cut(n, m, &u[0], &v[0], &w[0, 0], back, &c[0, 0], &s[0])
    return value

def energy(int32_t[::1] u, int32_t[::1] v, weight_t[::1] w, weight_t[:, ::1] c,
           weight_t[:, ::1] table, int32_t[::1] h, bint is_started):
    cdef weight_t value, bound = 0
    cdef weight_t* pairs = NULL if table is None else &table[0, 0]
    cdef weight_t* floor = NULL if table is None else &bound
    cdef int32_t* start = &h[0] if is_started else NULL
    cdef int64_t n = h.shape[0], m = u.shape[0], k = c.shape[1]
    with nogil:
        if weight_t is double:
            value = minimize_energy_double(
                n, m, &u[0], &v[0], &w[0], k, &c[0, 0], pairs, start, &h[0], floor)
        else:
            value = minimize_energy(
                n, m, &u[0], &v[0], &w[0], k, &c[0, 0], pairs, start, &h[0], floor)
    return value, bound

cdef class Handle:
    cdef void* net

    def __dealloc__(self):
        network_free(self.net)

    def build(self, int64_t n, int32_t[::1] u, int32_t[::1] v, weight_t[::1] w):
        with nogil:
            if weight_t is double:
                self.net = network_new_double(n, u.shape[0], &u[0], &v[0], &w[0], &w[0])
            else:
                self.net = network_new(n, u.shape[0], &u[0], &v[0], &w[0], &w[0])

    def change(self, int32_t[::1] at, weight_t[:, ::1] c, int32_t[::1] e, weight_t[::1] w):
        with nogil:
            if weight_t is double:
                network_set_costs_double(self.net, at.shape[0], &at[0], &c[0, 0])
                network_set_capacities_double(self.net, e.shape[0], &e[0], &w[0], NULL)
            else:
                network_set_costs(self.net, at.shape[0], &at[0], &c[0, 0])
                network_set_capacities(self.net, e.shape[0], &e[0], &w[0], NULL)

    def solve(self, int8_t[::1] s, bint is_double):
        if is_double:
            return network_solve_double(self.net, &s[0])
        return network_solve(self.net, &s[0])
"""
BUILD = """
import sys
from Cython.Build import cythonize
from setuptools import Extension, setup
extension = Extension("outside", ["outside.pyx"], extra_compile_args=["-O0"])
setup(ext_modules=cythonize(extension, include_path=[sys.argv[1]]), script_args=["build_ext", "-i"])
"""


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "outside.pyx").write_text(
        SOURCE + re.search("```cython(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    )
    command = [sys.executable, "-c", BUILD, Path(cb.__file__).parent.parent]
    build = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert build.returncode == 0, build.stderr
    library = next(path for path in folder.iterdir() if path.suffix in (".so", ".pyd"))
    return importlib.util.module_from_spec(
        importlib.util.spec_from_file_location("outside", library)
    )


@pytest.fixture(scope="module", autouse=True)
def _loaded(outside):
    outside.__loader__.exec_module(outside)


def test_the_tails_agree_with_python(outside):
    sample = {"n": 10**9, "n_labeled": 5000}
    assert outside.tails(40, 10**9, 5000, -3) == [
        cb.bounds.r_max(40, log_delta=-3, **sample),
        cb.bounds.max_total_errors(40, log_delta=-3, **sample),
        cb.bounds.hypergeom_logcdf(40, total_errors=10**9 // 3, **sample),
        cb.bounds.log_binomial(10**9, 5000),
        cb.bounds.log_count(40, n=10**9, k=2, min_k_cut=3),
    ]
    np.testing.assert_equal(
        outside.tails(-1, 5, 6, -3), [math.nan, -1, math.nan, math.nan, math.nan]
    )


@pytest.mark.parametrize("dtype", [np.int64, np.float64])
def test_cuts(outside, dtype):
    edges = np.int32([0, 1, 2, 3]), np.int32([1, 2, 3, 4]), np.array([5, 2, 4, 1], dtype)
    sides = np.int8([0, -1, -1, 1, -1])
    assert (outside.any_cut(*edges, sides, False), sides.tolist()) == (2, [0, 0, 1, 1, 1])
    assert (outside.any_cut(*edges, sides, True), sides.tolist()) == (1, [0, 0, 0, 0, 1])
    with pytest.raises(ValueError, match="Edge 3-4 has an end outside"):
        outside.any_cut(*edges, sides[:4], False)


@pytest.mark.parametrize("dtype", [np.int64, np.float64])
def test_directed_cuts_with_costs(outside, dtype):
    ends, sides = (np.int32([0, 2]), np.int32([1, 1])), np.int8([9, 9, 9])
    capacities, costs = (
        np.array([[5, 7], [1, 3]], dtype),
        np.array([[-1, 9], [0, 0], [9, 0]], dtype),
    )
    assert (outside.directed(*ends, capacities, costs, sides), sides.tolist()) == (2, [0, 0, 1])
    assert outside.directed(*ends, capacities[:1], costs, sides) == -1
    with pytest.raises(ValueError, match="negative"):
        outside.directed(*ends, -capacities, costs, sides)


@pytest.mark.parametrize("dtype", [np.int64, np.float64])
def test_energies_with_many_labels(outside, dtype):
    edges = np.int32([1, 1]), np.int32([0, 2]), np.array([2, 2], dtype)
    costs, labels = np.array([[0, 9, 9], [0, 1, 0], [9, 9, 0]], dtype), np.int32([0, 0, 0])
    squares = np.array([[0, 1, 4], [1, 0, 1], [4, 1, 0]], dtype)
    value, bound = outside.energy(*edges, costs, squares, labels, False)
    assert (value, labels.tolist()) == (5, [0, 1, 2])
    assert 4.99 < bound <= 5
    for start in [0, 0, 2], [0, 2, 2]:
        labels[:] = start
        assert outside.energy(*edges, costs, None, labels, True) == (2, 0)
        assert labels.tolist() == start
    with pytest.raises(cb.InputError, match="symmetric"):
        outside.energy(*edges, costs, np.triu(squares), labels, False)


@pytest.mark.parametrize("dtype", [np.int64, np.float64])
def test_solving_again(outside, dtype):
    grid, rng = cb.grid_graph((6, 7)), np.random.default_rng(0)
    given = grid.tails.copy(), grid.heads.copy(), rng.integers(5, size=grid.n_edges).astype(dtype)
    forward, backward, costs = given[2].copy(), given[2].copy(), np.zeros((grid.n, 2), dtype)
    handle, sides = outside.Handle(), np.empty(grid.n, np.int8)
    handle.build(grid.n, *given)
    for _ in range(6):
        # The network must have kept copies.
        for array in given:
            array.fill(0)
        at, edges = (rng.permutation(count)[:9].astype(np.int32) for count in (42, grid.n_edges))
        costs[at], forward[edges] = rng.integers(-9, 9, (9, 2)), rng.integers(5, size=9)
        given = at, costs[at], edges, forward[edges]
        handle.change(*given)
        fresh = cb.Network.from_edges(grid.tails, grid.heads, forward, backward, n=grid.n)
        fresh.set_costs(grid.ids, costs)
        cut = fresh.solve()
        assert handle.solve(sides, dtype is np.float64) == cut.value
        assert sides.tolist() == cut.labels.tolist()


def test_a_misused_network(outside):
    handle, sides = outside.Handle(), np.empty(2, np.int8)
    with pytest.raises(cb.InputError, match="network is NULL"):
        handle.solve(sides, True)
    handle.build(2, np.int32([0]), np.int32([1]), np.array([0.5]))
    with pytest.raises(cb.InputError, match="network_solve_double"):
        handle.solve(sides, False)
    with pytest.raises(cb.InputError, match="no edge 1"):
        handle.change(np.int32([0]), np.zeros((1, 2)), np.int32([1]), np.ones(1))


def test_the_manuals_example(outside):
    edges = np.int32([0, 1]), np.int32([1, 2]), np.int64([3, 2])
    assert outside.values(*edges, np.int8([0, 0, 0])) == [2, 3]
