"""The spectral graph transducer (Joachims, 2003), one class against the rest in each component."""

import numpy as np

from .._progress import stage
from .._typing import Array
from ..graph.container import Graph
from ..labels.labels import Labels
from .eigenvectors import smoothest

_EIGENVECTORS, _COST = 80, 3200.0
# How sharply margins, which are near 1/2 on the labels, turn into scores.
_SHARPNESS = 6.0


def spectral_scores(
    graph: Graph, training: Labels, rng: np.random.Generator, n_threads: int
) -> Array:
    stage("Finding eigenvectors")
    component = graph.components
    has_class = np.zeros((component.max() + 1, len(training.classes)), np.float32)
    has_class[component[training.vertices], training.codes] = 1
    scores = has_class[component]

    contested = np.flatnonzero(has_class.sum(axis=1) > 1)
    order = np.argsort(component, kind="stable")
    starts = np.searchsorted(component[order], np.arange(len(has_class) + 1))
    adjacency = graph.to_scipy().astype(np.float64)[order][:, order]
    code_of = training.per_vertex(graph.n)[order]
    for part in (slice(starts[c], starts[c + 1]) for c in contested):
        basis = smoothest(adjacency[part, part], _EIGENVECTORS, rng, n_threads)
        labeled = np.flatnonzero(code_of[part] >= 0)
        codes = code_of[part][labeled]
        for code in np.unique(codes):
            margins = transduce(basis, labeled, codes == code)
            scores[order[part], code] = np.exp(np.clip(_SHARPNESS * margins, -60, 60))
    return scores


def transduce(basis: Array, labeled: Array, is_positive: Array) -> Array:
    """Each vertex's distance above the threshold, in units of the gap between the two targets."""
    positive, negative = np.count_nonzero(is_positive), np.count_nonzero(~is_positive)
    high, low = np.sqrt(negative / positive), -np.sqrt(positive / negative)
    costs = _COST * len(labeled) / np.where(is_positive, 2 * positive, 2 * negative)
    weighted = basis[labeled].T * costs
    curvature = np.diag(np.arange(1.0, basis.shape[1] + 1) ** 2) + weighted @ basis[labeled]
    point = least_on_sphere(curvature, weighted @ np.where(is_positive, high, low), len(basis))
    return (basis @ point - (high + low) / 2) / (high - low)


def least_on_sphere(curvature: Array, pull: Array, squared_radius: float) -> Array:
    """The u of that squared length with the least u' curvature u - 2 pull' u."""
    from scipy.optimize import brentq

    values, vectors = np.linalg.eigh(curvature)
    pull, gaps = vectors.T @ pull, values - values[0]

    def surplus(log_shift: float) -> float:
        return ((pull / (gaps + np.exp(log_shift))) ** 2).sum() - squared_radius

    most = np.log(2 * np.linalg.norm(pull) / np.sqrt(squared_radius) + 1)
    least = most - 60
    log_shift = brentq(surplus, least, most) if surplus(least) > 0 else least
    point = pull / (gaps + np.exp(log_shift))
    # If the pull misses the lowest eigenvector, that one fills up the length.
    point[0] = np.copysign(np.sqrt(max(squared_radius - point[1:] @ point[1:], 0)), point[0])
    return vectors @ point
