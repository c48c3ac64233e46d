"""Move the decision between classes: as the user asks, or to undo a bias in the training labels."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError, WrongType
from ..labels.labels import Labels, merged_classes
from .prediction import Labeling


def check_class_weight(class_weight: Any) -> None:
    if class_weight is None or (isinstance(class_weight, str) and class_weight == "balanced"):
        return
    if not isinstance(class_weight, Mapping):
        raise (InputError if isinstance(class_weight, str) else WrongType)(
            f'class_weight must be "balanced" or a mapping from class to weight, not '
            f"{class_weight!r}."
        )
    for name, weight in class_weight.items():
        if not (isinstance(weight, Real) and 0 < float(weight) < math.inf):
            raise InputError(f"The weight of class {name!r} must be above 0, not {weight!r}.")


def weighted(labeling: Labeling, class_weight: Any, random: Labels) -> Labeling:
    """Each class's scores times its weight. "balanced" divides by its share of the vertices."""
    if labeling.table is None:
        raise InputError("class_weight needs a learner with scores. Leave it out, or use another.")
    if isinstance(class_weight, Mapping):
        weights = np.array([class_weight.get(name, 1) for name in labeling.classes.tolist()], float)
    else:
        codes = codes_among(labeling.classes, random)
        # One label more, shared as the scores are, gives a share to classes that were not drawn.
        expected = labeling.table.sum(axis=0, dtype=float)
        counts = np.bincount(codes[codes >= 0], minlength=len(expected))
        weights = 1 / np.maximum(counts + expected / expected.sum(), 1e-9)
    return labeling.rescored(labeling.table * (weights / weights.max()))


def codes_among(classes: Array, labels: Labels) -> Array:
    """The place of each label's class among `classes`, or -1."""
    both, own, other = merged_classes(classes, labels.classes)
    place = np.full(len(both), -1, np.int32)
    place[own] = np.arange(len(classes))
    return place[other[labels.codes]]


def log_shares(scores: Array) -> Array:
    """With a floor, as many learners give scores of 0."""
    shares = scores / scores.sum(axis=1, keepdims=True)
    return np.log(shares + 0.01 / scores.shape[1], dtype=np.float32)
