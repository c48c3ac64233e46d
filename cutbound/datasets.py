"""Generators of labelled graphs. Each returns a `Graph` and the true class of every vertex.

Except in a pixel grid, the vertex numbers say nothing about the classes or the edges.
"""

import numpy as np

from ._checks import probability, whole_number
from ._random import Streams, generator
from ._typing import Array, Seed
from .errors import InputError
from .graph.container import Graph
from .graph.edges import MAX_EDGES, MAX_VERTICES

__all__ = ["hide_labels", "pixel_grid", "planted_partition", "point_clouds", "power_law"]


def planted_partition(
    n: int, n_classes: int = 2, *, degree: int = 10, mixing: float = 0.1, rng: Seed = None
) -> tuple[Graph, Array]:
    """A random graph of mean degree near `degree`, with a share `mixing` of edges across classes.

    Parameters
    ----------
    n, n_classes
        The numbers of vertices and of classes. The classes are equally large.
    degree, mixing
        The mean degree to aim at, and the share of the edges that join two classes.

    Returns
    -------
    graph : Graph
        Its ids are the positions from 0.
    truth : ndarray
        The class of each vertex, from 0.

    Examples
    --------
    >>> graph, truth = planted_partition(1000, 3, rng=0)
    >>> graph.n, int(truth.max())
    (1000, 2)
    """
    return _planted(np.ones(_vertex_count(n, degree)), n_classes, degree, mixing, rng)


def power_law(
    n: int,
    n_classes: int = 2,
    *,
    degree: int = 10,
    mixing: float = 0.15,
    exponent: float = 2.5,
    rng: Seed = None,
) -> tuple[Graph, Array]:
    """A planted partition whose degrees follow a power law, as in a social network.

    Parameters
    ----------
    n, n_classes
        The numbers of vertices and of classes. The classes are equally large.
    degree, mixing
        The mean degree to aim at, and the share of the edges that join two classes.
    exponent
        The power law's exponent, above 2. A smaller one gives larger hubs.

    Returns
    -------
    graph : Graph
        Its ids are the positions from 0.
    truth : ndarray
        The class of each vertex, from 0.

    Examples
    --------
    >>> power_law(1000, 4, rng=0)[0].n
    1000
    """
    if not exponent > 2:
        fault = f"must be above 2 for the mean degree to exist, not {exponent}."
        raise InputError(fault, argument="exponent")
    propensities = np.arange(1, _vertex_count(n, degree) + 1) ** (-1 / (exponent - 1))
    return _planted(propensities, n_classes, degree, mixing, rng)


def point_clouds(
    n: int,
    n_classes: int = 2,
    *,
    dimensions: int = 3,
    n_neighbors: int = 8,
    separation: float = 2.5,
    rng: Seed = None,
) -> tuple[Graph, Array]:
    """The nearest-neighbour graph of overlapping Gaussian clouds, one per class.

    The clouds have unit variance, and each centre lies `separation` from the next. An edge of
    length d weighs ``exp(-(d / r)^2)``, where r reaches the vertex's farthest chosen neighbour.

    Parameters
    ----------
    n, n_classes
        The numbers of vertices and of classes. The classes are equally large.
    dimensions, n_neighbors
        The coordinates of each point, and the nearest points that it is joined to.
    separation
        A larger one makes the classes easier to tell apart.

    Returns
    -------
    graph : Graph
        Its ids are the positions from 0.
    truth : ndarray
        The class of each vertex, from 0.

    Examples
    --------
    >>> int(point_clouds(100, n_neighbors=5, rng=0)[0].degrees.min())
    5
    """
    from scipy.spatial import KDTree

    n = _vertex_count(n, 2 * whole_number("n_neighbors", n_neighbors, least=1))
    whole_number("n_neighbors", n_neighbors, most=n - 1)
    rng = generator(rng)
    truth = _balanced_classes(n, n_classes, rng)
    steps = rng.standard_normal((n_classes, whole_number("dimensions", dimensions, least=1)))
    centres = np.cumsum(separation * steps / np.linalg.norm(steps, axis=1, keepdims=True), axis=0)
    points = centres[truth] + rng.standard_normal((n, dimensions))
    ranks = list(range(2, n_neighbors + 2))
    lengths, neighbors = map(np.asarray, KDTree(points).query(points, k=ranks))
    weights = np.exp(-((lengths / lengths[:, -1:]) ** 2))
    sources = np.repeat(np.arange(n), n_neighbors)
    graph = Graph.from_edges(sources, neighbors.ravel(), weights.ravel(), n=n, symmetrize="max")
    return graph, truth


def pixel_grid(
    rows: int, columns: int, n_classes: int = 2, *, noise: float = 0.3, rng: Seed = None
) -> tuple[Graph, Array]:
    """The four-neighbour grid of a noisy picture of blobs, in row order.

    Each class has its own grey level. The weights are integers from 1 to 100, larger where
    the two pixels are alike.

    Parameters
    ----------
    rows, columns, n_classes
        The picture's size, and its number of grey levels.
    noise
        The standard deviation of the noise, where grey levels are 1 apart.

    Returns
    -------
    graph : Graph
        Its ids are the positions from 0.
    truth : ndarray
        The class of each vertex, from 0.

    Examples
    --------
    >>> pixel_grid(10, 10, rng=0)[0].n_edges
    180
    """
    from scipy.ndimage import gaussian_filter

    n = _vertex_count(whole_number("rows", rows, 1) * whole_number("columns", columns, 1), 4)
    whole_number("n_classes", n_classes, least=1, most=n)
    rng = generator(rng)
    relief = gaussian_filter(rng.standard_normal((rows, columns)), min(rows, columns, 400) / 20)
    truth = np.argsort(np.argsort(relief, axis=None)) * n_classes // n
    grey = truth + noise * rng.standard_normal(n)
    pixels = np.arange(n).reshape(rows, columns)
    sources = np.concatenate([pixels[:, :-1].ravel(), pixels[:-1].ravel()])
    targets = np.concatenate([pixels[:, 1:].ravel(), pixels[1:].ravel()])
    weights = 1 + (99 * np.exp(-2 * (grey[sources] - grey[targets]) ** 2)).astype(np.int64)
    return Graph.from_edges(sources, targets, weights, n=n), truth


def hide_labels(truth: Array, labeled_share: float, *, rng: Seed = None) -> dict[int, int]:
    """The true classes of a uniformly random share of the positions, as a mapping.

    Parameters
    ----------
    truth
        The class of each vertex.
    labeled_share
        The share of them to keep, from 0 to 1.

    Returns
    -------
    dict
        From position to class, as `certify` takes it.

    Examples
    --------
    >>> len(hide_labels(np.arange(100) % 2, 0.1, rng=0))
    10
    """
    count = round(probability("labeled_share", labeled_share, closed=True) * len(truth))
    # Its own stream: the seed that drew the classes may be given here too.
    kept = np.sort(Streams(rng).of("hide").choice(len(truth), count, replace=False))
    return dict(zip(kept.tolist(), np.asarray(truth)[kept].tolist(), strict=True))


def _vertex_count(n: int, degree: int) -> int:
    """`n`, if a graph of that size and mean degree can be held."""
    most = 2 * MAX_EDGES // whole_number("degree", degree, least=1)
    return whole_number("n", n, least=1, most=min(most, MAX_VERTICES))


def _balanced_classes(n: int, n_classes: int, rng: np.random.Generator) -> Array:
    return rng.permutation(n) % whole_number("n_classes", n_classes, least=1, most=n)


def _planted(
    propensities: Array, n_classes: int, degree: int, mixing: float, rng: Seed
) -> tuple[Graph, Array]:
    """Chung and Lu's model: both ends of each edge are drawn in proportion to their propensity."""
    rng = generator(rng)
    n = len(propensities)
    n_edges = n * degree // 2
    truth = _balanced_classes(n, n_classes, rng)
    by_class = np.argsort(truth, kind="stable")
    # The vertices lie along a line, class by class, each on a stretch as long as its propensity.
    starts = np.concatenate([[0], np.cumsum(rng.permutation(propensities))])
    class_starts = starts[np.concatenate([[0], np.cumsum(np.bincount(truth))])]

    def vertices_at(points: Array) -> Array:
        return by_class[np.searchsorted(starts[1:-1], points, side="right")]

    sources = vertices_at(np.sort(rng.uniform(0, starts[-1], n_edges)))
    is_across = rng.random(n_edges) < probability("mixing", mixing, closed=True)
    classes = (truth[sources] + is_across * rng.integers(1, max(n_classes, 2), n_edges)) % n_classes
    targets = vertices_at(rng.uniform(class_starts[classes], class_starts[classes + 1]))
    multigraph = Graph.from_edges(sources, targets, n=n)
    return Graph.from_edges(multigraph.tails, multigraph.heads, n=n), truth
