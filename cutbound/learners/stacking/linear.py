"""Linear base models on features: ridge and logistic regression, and self-training."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ..._typing import Array
from ...features.embedding import Embedding
from ...features.products import times, transposed_times
from ...features.scaling import row_length
from ..folds import Folds
from .base import EVERYWHERE, BaseModel, Scorer, cross_validated, one_hot, to_chances

_PENALTIES = 0.03, 0.3, 3, 30  # times the mean square of a row
_MOST_RIDGE_ROWS = 30_000
_STEPS, _RATE, _MOMENTUM = 12, 1.0, 0.8


def ridge(table: Array, folds: Folds) -> BaseModel:
    """Ridge regression onto the classes, with the penalty whose held-out scores fit them best."""
    is_used = folds.numbers >= 0
    is_used[:: 1 + len(is_used) // _MOST_RIDGE_ROWS] = True
    numbers, rows = folds.numbers[is_used], table[folds.labels.vertices[is_used]]
    targets, means = one_hot(folds.codes[is_used], folds.k), rows.mean(axis=0)
    rows -= means
    targets -= targets.mean(axis=0)
    gram, pull = rows.T @ rows, rows.T @ targets
    ridge_of_one = (gram.trace() / len(rows) + 1e-9) * np.eye(len(gram))

    @cache
    def sums(run: int) -> tuple[Array, Array]:
        fold = rows[numbers == run]
        return gram - fold.T @ fold, pull - fold.T @ targets[numbers == run]

    def with_penalty(penalty: float) -> BaseModel:
        def fit(run: int) -> Scorer:
            own_gram, own_pull = sums(run)
            weights = np.linalg.solve(own_gram + penalty * ridge_of_one, own_pull).astype("f4")
            return lambda vertices: table[vertices] @ weights - means @ weights

        return cross_validated(folds, fit)

    def agreement(model: BaseModel) -> float:
        right = model.held_out[np.arange(len(folds.truth)), folds.truth]
        return float(right.sum() / row_length(model.held_out))

    return max(map(with_penalty, _PENALTIES), key=agreement)


def logistic(wide: Any, folds: Folds) -> BaseModel:
    """Logistic regression on rows of about length 1. Stopping early serves as its penalty."""

    def fit(run: int) -> Scorer:
        vertices, codes = folds.training(run)
        rows, targets = wide[vertices], one_hot(codes, folds.k)
        intercepts = np.log(targets.sum(axis=0) + np.float32(0.5))
        # Gershgorin's bound on the curvature gives each column a step that is safe.
        sizes = abs(rows)
        curvature = transposed_times(sizes, times(sizes, np.ones((rows.shape[1], 1), np.float32)))
        rates = 1 / (1 / _RATE + curvature * np.float32(targets.mean(axis=0).max() / 2))
        weights, velocity = np.zeros((2, rows.shape[1], folds.k), np.float32)
        for _ in range(_STEPS):
            chances = to_chances(times(rows, weights) + intercepts)
            velocity *= _MOMENTUM
            velocity += rates * transposed_times(rows, targets - chances)
            weights += velocity
        return lambda own: times(wide if own is EVERYWHERE else wide[own], weights)

    return cross_validated(folds, fit)


def pseudo_labels(
    teachers: Sequence[BaseModel], weights: Array, folds: Folds
) -> Callable[[int], Array]:
    """For a run, the teachers' chances at every vertex, or the label if the run has it. Centred."""

    @cache
    def chances(run: int) -> Array:
        parts = zip(weights, teachers, strict=True)
        scores = sum(weight * teacher.scorer(run)(EVERYWHERE) for weight, teacher in parts)
        table = to_chances(scores + np.log(folds.frequencies))
        vertices, codes = folds.training(run)
        table[vertices] = one_hot(codes, folds.k)
        return _centred(table)

    return chances


def self_training(embedding: Embedding, chances: Callable[[int], Array], folds: Folds) -> BaseModel:
    """Learn from the pseudo-labels of all vertices, which gives a meaning to unlabelled words.

    It is a ridge regression on the compressed columns, and then one step on all columns for the
    rest. Each vertex's score leaves out the pull of its own pseudo-label.
    """
    own, wide = embedding.own, embedding.wide
    inverse, own_leverage, steps, wide_leverage = embedding.student_terms

    def fit(run: int) -> Scorer:
        targets = chances(run)
        scores = own @ (inverse @ (own.T @ targets)) - own_leverage * targets
        rest = targets - scores
        scores += times(wide, steps * transposed_times(wide, rest)) - wide_leverage * rest
        _centred(scores)
        return lambda vertices: scores[vertices]

    return cross_validated(folds, fit)


def _centred(table: Array) -> Array:
    """In place. On few columns, a product is several times as fast as NumPy's mean."""
    table -= np.full(len(table), 1 / len(table), np.float32) @ table
    return table
