"""What the base models on features and on machine labels have in common."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from ..._kernels.learners import softmax
from ..._typing import Array
from ..folds import Folds

# Gives a table of float32, with a score for each class at the vertices asked for.
Scorer: TypeAlias = Callable[[Array | slice], Array]
EVERYWHERE = slice(None)


class BaseModel(NamedTuple):
    held_out: Array  # the scores of each example, from the run that did not see it
    scorer: Callable[[int], Scorer]  # of a run


def cross_validated(folds: Folds, fit: Callable[[int], Scorer]) -> BaseModel:
    """Fit each run that holds out a fold. The run on all labels waits until it is needed."""
    fit = cache(fit)
    parts = [fit(run)(folds.held_out(run)) for run in range(folds.count)]
    return BaseModel(np.vstack([np.zeros((0, folds.k), np.float32), *parts]), fit)


def one_hot(codes: Array, k: int) -> Array:
    """A row for each code, with a 1 in its column."""
    return (codes[:, None] == np.arange(k)).astype(np.float32)


def to_chances(logits: Array, sharpness: float = 1) -> Array:
    """The softmax of each row times the `sharpness`."""
    chances = np.multiply(logits, sharpness, dtype=np.float32, order="C")
    softmax.normalize(chances)
    return chances
