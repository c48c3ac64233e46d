"""Base models that count the labels of each class in each category of vertex (naive Bayes)."""

from collections.abc import Callable

import numpy as np

from ..._typing import Array
from ...graph.container import Graph
from ..folds import Folds
from .base import BaseModel, Scorer, cross_validated

_PSEUDO_COUNT = 3.0


def by_category(categories_of: Callable[[int], Array], count: int, folds: Folds) -> BaseModel:
    """A class scores the log of its labels in a vertex's category, over those that it is due.

    `categories_of` gives a run's category of each vertex, which is below `count`. A vertex that has
    none gets `count` itself, and scores 0.
    """

    def fit(run: int) -> Scorer:
        categories, (vertices, codes) = categories_of(run), folds.training(run)
        cells = categories[vertices] * np.intp(folds.k) + codes
        seen = np.bincount(cells, minlength=(count + 1) * folds.k).reshape(-1, folds.k)
        seen[count] = 0
        due = seen.sum(axis=1, keepdims=True) * (seen.sum(axis=0) / max(seen.sum(), 1))
        ratios = np.log((seen + _PSEUDO_COUNT) / (due + _PSEUDO_COUNT), dtype=np.float32)
        return lambda own: ratios.take(categories[own], axis=0)

    return cross_validated(folds, fit)


def by_degree(graph: Graph, folds: Folds) -> BaseModel:
    """For classes that are roles, such as hubs. Each doubling of the degree has two categories."""
    degrees = graph.blocks.degrees
    steps = np.log2(np.arange(1, degrees.max() + 2) ** 2).astype(np.uint8)
    categories = steps.take(degrees)
    return by_category(lambda _: categories, int(steps[-1]) + 1, folds)


def by_neighbor(graph: Graph, folds: Folds) -> BaseModel:
    """For classes that seek out certain others. The category is a labelled neighbour's class."""
    vertices = folds.labels.vertices
    neighbors, degrees = graph.neighbors_of(vertices), graph.blocks.degrees[vertices]
    numbers, codes = np.repeat(folds.numbers, degrees), np.repeat(folds.codes, degrees)

    def categories_of(run: int) -> Array:
        categories, is_seen = np.full(graph.n, folds.k, np.int16), numbers != run
        np.put(categories, neighbors[is_seen], codes[is_seen])
        return categories

    return by_category(categories_of, folds.k, folds)
