"""The harmonic function (Zhu, Ghahramani and Lafferty, 2003).

A vertex's score for a class is the chance that a random walk from it meets that class first.
"""

from functools import partial
from typing import Any

import numpy as np

from .._kernels.learners.dirichlet import MOST_COLUMNS, relax
from .._processes import BRIEF_ROWS, killably
from .._progress import stage
from .._threads import each_result
from .._typing import Array
from ..graph.container import Graph
from ..labels.labels import Labels
from .aligned import aligned_table
from .prediction import reached_by

# The true scores sum to 1, which tests the error itself and not just the residual.
_TOLERANCE = 1e-6
# The error can be the residual times the length of a walk, so scarce labels need the second.
_RESIDUALS = (1e-8, 1e-13)
_MOST_ITERATIONS = 2000
# The trace of leakage keeps the system regular when rounding hides a way out.
_DIAGONAL = 1 + 1e-15


def harmonic_scores(
    graph: Graph, training: Labels, rng: np.random.Generator, n_threads: int
) -> Array:
    k = len(training.classes)
    scores = np.zeros((graph.n, k), np.float32)
    scores[training.vertices, training.codes] = 1
    is_free = reached_by(graph, training) & ~training.mask(graph.n)
    if not is_free.any():
        return scores
    starts, neighbors, weights = graph.adjacency
    strengths = graph.strengths.astype(np.float64)
    chances = weights / np.repeat(strengths, graph.degrees)
    # The floor prevents underflow. If it ever matters, the check below notices.
    mass = np.maximum(strengths / strengths.max(), 1e-200) * is_free

    width = next((width for width in (2, 4) if width * n_threads >= k), MOST_COLUMNS)
    groups = [scores[:, first : first + width] for first in range(0, k, width)]

    def solve(residual: float, group: Array) -> bool:
        tables = aligned_table(4 * graph.n, width, np.float64).reshape(4, graph.n, width)
        values = tables[0, :, : group.shape[1]]
        values[:] = group
        settings = _DIAGONAL, residual, _MOST_ITERATIONS
        has_converged = relax(starts, neighbors, chances, mass, tables, *settings)
        group[:] = values.clip(0, 1)
        return has_converged

    for residual in _RESIDUALS:
        stage("Solving", len(groups))
        if not all(each_result(partial(solve, residual), groups, n_threads, k * graph.n_edges)):
            break
        if np.abs(scores.sum(axis=1, dtype=float)[is_free] - 1).max() <= _TOLERANCE:
            return np.clip(scores, 1e-30, 1, out=scores)
    scores[is_free] = _exact_scores(graph, chances, training, np.flatnonzero(is_free))
    return np.clip(scores, 1e-30, 1, out=scores)


def _exact_scores(graph: Graph, chances: Array, training: Labels, free: Array) -> Array:
    """Conjugate gradients are slow on long, thin graphs, which are the cheap ones to factor."""
    import scipy.sparse as sp

    starts, neighbors, _ = graph.adjacency
    steps = sp.csr_array((chances, neighbors, starts), shape=(graph.n, graph.n))[free]
    one_hot = (np.ones(len(training)), (training.vertices, training.codes))
    arrivals = steps @ sp.csr_array(one_hot, shape=(graph.n, len(training.classes)))
    system = _DIAGONAL * sp.eye_array(len(free)) - steps[:, free]
    solve = partial(_by_factoring, system.tocsc(), arrivals.tocsc())
    return killably(solve, is_brief=len(free) <= BRIEF_ROWS)


def _by_factoring(system: Any, targets: Any) -> Array:
    from scipy.sparse.linalg import splu

    factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0)
    solutions = np.empty(targets.shape, np.float32)
    for column in range(targets.shape[1]):
        solutions[:, column] = factors.solve(targets[:, [column]].toarray().ravel())
    return solutions
