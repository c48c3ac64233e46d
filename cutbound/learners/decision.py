"""Class weights, which move the decision between classes and leave their chances as they are."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from .._kernels.learners.softmax import leaders
from .._typing import Array
from ..errors import InputError, WrongType
from ..labels.labels import Labels, merged_classes
from .prediction import Labeling


def check_class_weight(class_weight: Any) -> None:
    """Refuse what is neither None, "balanced", nor a mapping to positive numbers."""
    if class_weight is None or (isinstance(class_weight, str) and class_weight == "balanced"):
        return
    if not isinstance(class_weight, Mapping):
        fault = f'must be "balanced" or a mapping from class to weight, not {class_weight!r}.'
        kind = InputError if isinstance(class_weight, str) else WrongType
        raise kind(fault, argument="class_weight")
    for name, weight in class_weight.items():
        if not (isinstance(weight, Real) and 0 < float(weight) < math.inf):
            fault = f"gives class {name!r} the weight {weight!r}, but weights must be above 0."
            raise InputError(fault, argument="class_weight")


def check_weighted_classes(class_weight: Any, classes: Array) -> None:
    """Refuse a weight for a class that is not among `classes`."""
    names = classes.tolist()
    for name in class_weight if isinstance(class_weight, Mapping) else ():
        if name not in names:
            listed = ", ".join(map(repr, names[:12]))
            raise InputError(
                f"names {name!r}, but the classes are {listed}.", argument="class_weight"
            )


def weighted(labeling: Labeling, class_weight: Any, random: Labels) -> Labeling:
    """Choose the class with the largest chance times weight. The confidence stays its chance.

    "balanced" weighs a class by the inverse of its share of the vertices.
    """
    if (table := labeling.table) is None:
        fault = "This learner has no scores to weigh."
        raise InputError(fault, option="class_weight", candidates=[(None, "")])
    if isinstance(class_weight, Mapping):
        weights = np.array([class_weight.get(name, 1) for name in labeling.classes.tolist()], float)
    else:
        codes = _places_among(labeling.classes, random.classes)[random.codes]
        # One label more, shared as the scores are, gives a share to classes that were not drawn.
        expected = table.sum(axis=0, dtype=float)
        counts = np.bincount(codes[codes >= 0], minlength=len(expected))
        weights = 1 / np.maximum(counts + expected / expected.sum(), 1e-9)
    codes = leaders(table * (weights / weights.max()))[0]
    confidence = table[np.arange(len(table)), codes] / table.sum(axis=1, dtype=float)
    return labeling._replace(codes=codes, confidence=confidence)


def stakes(labels: Labels, class_weight: Any) -> Array:
    """What a mistake on each label costs."""
    if class_weight == "balanced":
        return 1 / np.bincount(labels.codes)[labels.codes]
    return np.array([(class_weight or {}).get(name, 1) for name in labels.values.tolist()])


def _places_among(classes: Array, others: Array) -> Array:
    """The place of each of the `others` among `classes`, or -1."""
    both, own, other = merged_classes(classes, others)
    place = np.full(len(both), -1, np.int32)
    place[own] = np.arange(len(classes))
    return place[other]


def log_shares(labeling: Labeling, classes: Array, vertices: Array | slice) -> Array:
    """A column for each of `classes`. There is a floor, as many learners give scores of 0."""
    assert labeling.table is not None
    scores, columns = labeling.table[vertices], _places_among(labeling.classes, classes)
    shares = np.where(columns >= 0, scores[:, columns] / scores.sum(axis=1, keepdims=True), 0)
    return np.log(shares + 0.01 / len(classes), dtype=np.float32)
