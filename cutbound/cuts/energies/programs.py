"""Multiway cuts by linear and integer programs, on SciPy's HiGHS.

Each free vertex gets a point of the simplex, and an edge costs half the L1 distance between its
ends (Călinescu, Karloff and Rabani, 2000). Vertex n_free + c is the corner of class c.
"""

import math
import time
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._processes import killably
from ..._random import Streams
from ..._typing import Array
from ...errors import InputError
from ...graph.container import Graph
from ..minor import Minor

Solution = tuple[Array | None, float]  # a point for each free vertex, if any; a lower bound

MOST_VARIABLES = {"lp": 100_000, "exact": 20_000}

# HiGHS cannot be interrupted, so it gets this long before it starts again in a child process.
# On a larger program it would look at the clock too seldom.
_BRIEF_SECONDS, _BRIEF_VARIABLES = 0.4, 10_000
_ROUNDINGS = 60
# HiGHS works to about 1e-7 of these units, in which the best cut so far is measured.
_SCALE = 1e6


class Program(NamedTuple):
    """Minimise offset + costs @ (x, z), where z >= x_tail - x_head for each edge and class."""

    costs: Array
    offset: float
    differences: Any  # x_tail - x_head - z
    sums: Any  # of each point
    shape: tuple[int, int]  # of x


def program_of(graph: Graph, k: int) -> Program:
    """The program for a graph whose last k vertices are the classes."""
    import scipy.sparse as sp

    n_free, weights = graph.n - k, graph.weights
    is_inner = graph.heads < n_free
    tails, heads = graph.tails[is_inner], graph.heads[is_inner]
    m = len(tails)
    # An edge to a corner costs 1 less the coordinate there.
    pulls = np.zeros((n_free, k))
    pulls[graph.tails[~is_inner], graph.heads[~is_inner] - n_free] = weights[~is_inner]
    signs = np.repeat([1.0, -1.0], m), (np.tile(np.arange(m), 2), np.concatenate([tails, heads]))
    incidence = sp.kron(sp.coo_array(signs, shape=(m, n_free)), sp.eye_array(k))
    sums = sp.kron(sp.eye_array(n_free), np.ones((1, k)))
    return Program(
        np.concatenate([-pulls.ravel(), np.repeat(weights[is_inner], k)]),
        float(pulls.sum()),
        sp.hstack([incidence, -sp.eye_array(m * k)], format="csr"),
        sp.hstack([sums, sp.coo_array((n_free, m * k))], format="csr"),
        (n_free, k),
    )


def best_of_program(
    reduced: Minor, codes: Array, k: int, method: str, seconds: float, streams: Streams
) -> tuple[Array, Fraction]:
    """Codes that cut no more than `codes` do, and a lower bound."""
    ceiling = float(reduced.cut(codes))
    if not ceiling:
        return codes, Fraction(0)
    # Lowering a weight keeps the bound true, and no good cut pays this much.
    weights = np.minimum(reduced.weights, 2 * ceiling) / ceiling * _SCALE
    graph = Graph.from_edges(reduced.tails, reduced.heads, weights, n=reduced.n, symmetrize="sum")
    size = k * (graph.n - k + int(np.count_nonzero(graph.heads < graph.n - k)))
    if size > MOST_VARIABLES[method]:
        other = "lp" if size <= MOST_VARIABLES["lp"] else "expansion"
        raise InputError(
            f"Once reduced, this problem has {size:,} variables, but this method takes "
            f"{MOST_VARIABLES[method]:,}.",
            option="method",
            candidates=[(other, "")],
        )
    program = program_of(graph, k)
    points, bound = _solved(
        partial(_relaxed if method == "lp" else _integral, program), size, seconds
    )
    candidates = [] if points is None else [points.argmax(axis=1)]
    if points is not None and method == "lp":
        schemes = [shared_threshold, ball_or_corner if k == 3 else independent_or_shared]
        rng = streams.of("rounding")
        candidates += [sweep(points, scheme, rng) for scheme in schemes * _ROUNDINGS]

    def weight(codes: Array) -> float:
        return graph.weights[codes[graph.tails] != codes[graph.heads]].sum()

    best = min([codes, *(np.append(free, codes[-k:]) for free in candidates)], key=weight)
    return best.astype(np.int32), Fraction(max(bound, 0)) * Fraction(ceiling) / Fraction(_SCALE)


def _solved(solve: Callable[[float], Solution], size: int, seconds: float) -> Solution:
    """Solve a small program here, and any that takes longer in a process that can be stopped."""
    if size <= _BRIEF_VARIABLES:
        import scipy.optimize  # noqa: F401 (before the clock starts)

        start = time.monotonic()
        solution = solve(min(seconds, _BRIEF_SECONDS))
        spent = time.monotonic() - start
        if spent < _BRIEF_SECONDS or seconds <= spent:
            return solution
        seconds -= spent
    return killably(partial(solve, seconds), is_brief=False)


def _relaxed(program: Program, seconds: float) -> Solution:
    from scipy.optimize import linprog

    costs, offset, differences, sums, shape = program
    options: Any = {"time_limit": seconds}
    limits: dict[str, Any] = {"b_ub": np.zeros(differences.shape[0]), "b_eq": np.ones(shape[0])}
    result = linprog(costs, A_ub=differences, A_eq=sums, options=options, **limits)
    if not result.success or result.x is None:
        return None, 0
    # Any prices between 0 and the weights give a true bound, whatever the solver's tolerances.
    n_x = math.prod(shape)
    prices = np.clip(-result.ineqlin.marginals, 0, costs[n_x:])
    reduced_costs = (costs + differences.T @ prices)[:n_x].reshape(shape)
    bound = offset + reduced_costs.min(axis=1).sum() - 1e-12 * np.abs(costs).sum()
    return result.x[:n_x].reshape(shape), float(bound)


def _integral(program: Program, seconds: float) -> Solution:
    from scipy.optimize import LinearConstraint, milp

    costs, offset, differences, sums, shape = program
    options: Any = {"time_limit": seconds, "mip_rel_gap": 0}
    result = milp(
        costs,
        integrality=(np.arange(len(costs)) < math.prod(shape)).astype(int),
        constraints=[LinearConstraint(differences, ub=0), LinearConstraint(sums, 1, 1)],
        options=options,
    )
    if result.x is None or result.mip_dual_bound is None:
        return None, 0
    # This bound rests on the solver, so it gives away far more than the solver's tolerance.
    bound = offset + result.mip_dual_bound - 1e-10 * _SCALE - 1e-12 * np.abs(costs).sum()
    return result.x[: math.prod(shape)].reshape(shape), float(bound)


Scheme = Callable[[int, np.random.Generator], Array]


def sweep(points: Array, scheme: Scheme, rng: np.random.Generator) -> Array:
    """In random order, each class takes the points at or past its threshold; the last, the rest."""
    k = points.shape[1]
    order = rng.permutation(k)
    is_taken = (points >= scheme(k, rng))[:, order]
    is_taken[:, -1] = True
    return order[is_taken.argmax(axis=1)]


def shared_threshold(k: int, rng: np.random.Generator) -> Array:
    """One threshold for all classes, which cuts within 3/2 - 1/k of the program in expectation."""
    return np.full(k, 1 - rng.random())


def ball_or_corner(k: int, rng: np.random.Generator) -> Array:
    """Three thresholds that cut within 12/11 (Karger, Klein, Stein, Thorup and Young, 2004)."""
    t = 1 - rng.random()
    if rng.random() >= 8 / 11:
        return np.full(k, (2 + t) / 3)
    return np.array([2 * t, 2 - t, 1 - t] if rng.random() < 0.5 else [2 * t, 1 - t, 2 - t]) / 3


def independent_or_shared(k: int, rng: np.random.Generator) -> Array:
    """Thresholds that cut within 1.3438 (Karger, Klein, Stein, Thorup and Young, 2004)."""
    if rng.random() < 0.667186:
        return 6 / 11 * (1 - rng.random(k))
    return np.full(k, rng.uniform(6 / 11, 1))
