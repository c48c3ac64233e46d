"""Certified precision, recall and counts. docs/proofs.md has the proofs."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._shares import at_least
from .._typing import Array
from ..labels.labels import Labels, merged_classes
from .check import Check
from .tail import count, log_risk

# The figures of a class rest on four bounds, which share delta: one each on the members found and
# overlooked, and two more on all its members.
_MAIN_SHARE, _MINOR_SHARE = 0.4, 0.1


@dataclass(frozen=True, repr=False)
class ClassFigures:
    """What a certificate says of one class, among the unlabelled vertices.

    Attributes
    ----------
    n_predicted
        How many are predicted as this class.
    precision
        At least this share of those belongs to it.
    recall
        At least this share of its members is predicted as it.
    count_low, count_high
        The number of its members lies in this range.

    Examples
    --------
    >>> from cutbound import audit
    >>> result = audit(["a"] * 1000, {vertex: "a" for vertex in range(50)})
    >>> figures = result.per_class()["a"]
    >>> figures.n_predicted, round(figures.precision, 2)
    (950, 0.92)
    """

    n_predicted: int
    precision: float
    recall: float
    count_low: int
    count_high: int

    def __repr__(self) -> str:
        return (
            f"ClassFigures({self.n_predicted:,} predicted, precision at least "
            f"{at_least(self.precision)}, recall at least {at_least(self.recall)}, "
            f"{self.count_low:,} to {self.count_high:,} members)"
        )


def class_figures(
    check: Check, codes: Array, classes: Array, delta: float, joint: bool
) -> dict[Any, ClassFigures]:
    """The figures for the labels that were returned, which are `codes` into `classes`."""
    counts = _Counts(check, codes, classes)
    nats = math.log(len(check.labeling.classes)) if joint else 0.0
    main, minor = (log_risk(delta, nats - math.log(share)) for share in (_MAIN_SHARE, _MINOR_SHARE))

    n_predicted = np.bincount(codes[check.is_unlabeled], minlength=counts.k)
    found, overlooked = counts.least_found(check, main), counts.most_overlooked(main)
    if check.focus_code is not None:
        focus = counts.code_of[check.focus_code]
        found[focus] = counts.least_found(check.focused(), main)[focus]
    low, high = counts.members(minor)
    # A class that only the check revealed is listed because the check met it, which biases a lower
    # bound. Nor has it a share of a joint delta.
    is_new = ~np.isin(np.arange(counts.k), counts.code_of)
    low[is_new] = 0
    if joint:
        high[is_new] = overlooked[is_new] = count(check.is_unlabeled)
    # The four hold together, so each may sharpen the others, and no two figures can disagree.
    high = np.minimum(high, n_predicted + overlooked)
    found = np.clip(low - overlooked, found, n_predicted)
    low, high = np.minimum(np.maximum(low, found), high), np.maximum(high, found)
    precision = found / np.maximum(n_predicted, 1)
    recall = found / np.maximum(np.minimum(found + overlooked, high), 1)
    columns = (column.tolist() for column in (n_predicted, precision, recall, low, high))
    return dict(zip(classes.tolist(), map(ClassFigures, *columns), strict=True))


def confusion(guesses: Array, answers: Labels, classes: Array) -> list[tuple[int, int, int]]:
    """Each true and predicted code that occur together among the answers, and how often."""
    cells = codes_among(classes, answers) * len(classes) + guesses[answers.vertices]
    cells, sizes = np.unique(cells, return_counts=True)
    truth, predicted = np.divmod(cells, len(classes))
    return list(zip(truth.tolist(), predicted.tolist(), sizes.tolist(), strict=True))


def codes_among(classes: Array, labels: Any) -> Array:
    """The codes of some labels or of a labeling, in `classes`, which has all of theirs."""
    return places_among(classes, labels.classes)[labels.codes]


def places_among(classes: Array, some: Array) -> Array:
    _, own, others = merged_classes(classes, some)
    return np.argsort(own)[others]


class _Counts:
    """Bounds on counts of unlabelled vertices, for every class at once."""

    def __init__(self, check: Check, codes: Array, classes: Array) -> None:
        self.check, self.classes, self.k = check, classes, len(classes)
        self.code_of = places_among(classes, check.labeling.classes)
        self.guesses = self.code_of[check.labeling.codes]
        self.n_guessed = self.guessed(check.is_unlabeled)
        # Where the labels returned differ from those checked, any member may be lost.
        self.n_moved = self.guessed(check.is_unlabeled & (codes != self.guesses))

    def guessed(self, positions: Array) -> Array:
        return np.bincount(self.guesses[positions], minlength=self.k)

    def true(self, labels: Labels) -> Array:
        return np.bincount(codes_among(self.classes, labels), minlength=self.k)

    def least_found(self, check: Check, risk: float) -> Array:
        wrong = check.most(self.guessed, lambda labels: self.guessed(check.missed(labels)), risk)
        return np.maximum(self.n_guessed - wrong - self.n_moved, 0)

    def most_overlooked(self, risk: float) -> Array:
        def elsewhere(positions: Array) -> Array:
            return len(positions) - self.guessed(positions)

        def overlooked(labels: Labels) -> Array:
            return self.true(labels.subset(self.check.labeling.mistakes(labels)))

        return self.check.most(elsewhere, overlooked, risk) + self.n_moved

    def members(self, risk: float) -> tuple[Array, Array]:
        others = self.check.most(len, lambda labels: len(labels) - self.true(labels), risk)
        return count(self.check.is_unlabeled) - others, self.check.most(len, self.true, risk)
