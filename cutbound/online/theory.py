"""The published bounds for a known labeling, and the adversary that meets them on paths.

A spine lists a spanning tree's vertices so that either side of each tree edge is one stretch,
bounded by at most two links. Mark K links of a line of length N. The requests cut the line into
stretches, and a request that passes a mark either closes a marked stretch at both ends or halves
one. So at most K log2(2N / K) requests pass a mark.

Marking the two links of a tree edge bounds the paths that use it, which is Theorem 2 of
Fakcharoenphol and Kijsirikul. A wrong answer's path holds a cut edge, so any router errs at most
its congestion times the number of cut edges (Theorem 1). The committee errs only if a revealed
neighbour has another class, which charges that edge once, or if half of the spines err.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from .._processes import BRIEF_ROWS, killably
from .._typing import Array, GraphLike, LabelsLike
from ..errors import InputError
from ..graph.container import Graph, as_finite_graph
from ..graph.values import as_column
from ..labels.forms import full_labels
from .baselines import grounded_laplacian, has_narrow_weights

_MOST_VERTICES_FOR_RESISTANCES = 4000


def most_congestion(n: int) -> int:
    """Theorem 2: the most paths that a `TreeRouter` puts on an edge of a tree of n vertices."""
    return max(n - 1, 0) if n < 3 else ((n - 1) ** 2).bit_length() - 1


def published_bounds(graph: GraphLike, labels: LabelsLike) -> dict[str, float | None]:
    """Each method's worst case over all orders, for a labeling of every vertex.

    With Phi edges of total weight Phi_w between classes, and N vertices that get an answer:

    - "router": alpha Phi, where alpha is the congestion of Theorem 2;
    - "router_sharp": 2 Phi log2(N / Phi), or N once Phi passes N / 4;
    - "wta": 2 Phi log2(2 N / Phi), or N once Phi passes N / 8;
    - "committee": (2 alpha + 1) Phi;
    - "perceptron": 4 Phi_w R + 2, where R is the largest effective resistance;
    - "pounce": cover(rho) + 4 Phi_w rho + 1, for the best rho under a greedy cover;
    - "neighbors": 4 Phi. On unweighted graphs this bounds twice the number of edges among the
      mistakes, and not the mistakes.

    The two that need resistances are None above 4,000 vertices, or if weights differ by a factor
    of over 10^9.

    Parameters
    ----------
    labels
        The class of every vertex, as a mapping or in the order of ``graph.ids``.

    Returns
    -------
    dict
        From each name above to its bound.

    Examples
    --------
    >>> published_bounds(Graph.from_edges(range(8), range(1, 9)), list("aaaabbbbb"))["router"]
    6
    """
    graph = as_finite_graph(graph)
    codes = full_labels(graph, labels).codes
    is_cut = codes[graph.tails] != codes[graph.heads]
    cut, n_links = int(np.count_nonzero(is_cut)), graph.n - graph.n_components
    congestion = most_congestion(int(np.bincount(graph.components).max(initial=0)))

    def along_spine(stretch: int) -> float:
        if 4 * stretch * cut > n_links:
            return n_links
        return 2 * cut * math.log2(stretch * n_links / cut) if cut else 0

    perceptron = pounce = None
    if 0 < graph.n <= _MOST_VERTICES_FOR_RESISTANCES and has_narrow_weights(graph):
        laplacian, unit = grounded_laplacian(graph)
        weight = float((graph.weights[is_cut] / unit).sum())
        diameter, radii = _resistance_radii(graph, laplacian)
        perceptron = 4 * weight * diameter + 2
        covers = graph.n_components + np.arange(len(radii))
        pounce = float((covers + 4 * weight * np.minimum(2 * radii, diameter) + 1).min())
    return {
        "router": congestion * cut,
        "router_sharp": along_spine(1),
        "wta": along_spine(2),
        "committee": (2 * congestion + 1) * cut,
        "perceptron": perceptron,
        "pounce": pounce,
        "neighbors": 4 * cut,
    }


def _resistance_radii(graph: Graph, laplacian: Any) -> tuple[float, Array]:
    """The largest resistance within a component, and the radius of each farthest-first cover."""
    invert = partial(np.linalg.inv, laplacian.toarray())
    inverse = killably(invert, is_brief=graph.n <= BRIEF_ROWS)
    resistances = inverse.diagonal()[:, None] + inverse.diagonal() - 2 * inverse
    is_apart = graph.components[:, None] != graph.components
    diameter = float(resistances.max(where=~is_apart, initial=0))
    resistances[is_apart] = np.inf
    distances, radii = np.full(graph.n, np.inf), []
    for _ in range(graph.n):
        distances = np.minimum(distances, resistances[distances.argmax()])
        radii.append(distances.max())
    return diameter, np.array(radii[graph.n_components - 1 :])


def path_adversary(predictor: Any, path: Any) -> dict[Any, str]:
    """Force floor(log2(n - 1)) mistakes on a path of n vertices, by labels that cut one edge.

    Parameters
    ----------
    predictor
        Anything with `predict` and `reveal` that has seen none of the path.
    path
        The ids, in order.

    Returns
    -------
    dict
        That labeling, in the classes "A" and "B".

    Examples
    --------
    >>> from cutbound import OnlinePredictor
    >>> predictor = OnlinePredictor(Graph.from_edges(range(64), range(1, 65)), rng=0)
    >>> labels = path_adversary(predictor, range(65))
    >>> predictor.mistakes
    7
    """
    vertices = as_column(path, "path").tolist()
    if len(vertices) < 2:
        raise InputError("A path needs at least two vertices.")
    low, high = 0, len(vertices) - 1
    for end, label in (low, "A"), (high, "B"):
        predictor.predict(vertices[end])
        predictor.reveal(vertices[end], label)
    while high - low > 1:
        middle = (low + high) // 2
        if predictor.predict(vertices[middle]) == "A":
            high = middle
        else:
            low = middle
        predictor.reveal(vertices[middle], "A" if low == middle else "B")
    return {vertex: "A" if place <= low else "B" for place, vertex in enumerate(vertices)}
