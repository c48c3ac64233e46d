"""Sets of classes that hold the true one on all but a certified share of the vertices.

Order the vertices by the score of their true class, with a fixed rule for ties. Put first those
that would be skipped, and those of a class that the learner does not know. With T*(e) as in
docs/proofs.md, let e be the largest number for which T*(e), plus the skips outside the check, is
within `max_miss`. Keep each class whose score is at least that of the (e + 1)-th checked vertex.

More than T*(e) vertices come before that one only if the first T*(e) + 1, a fixed set, hold at most
e checked vertices, which has a chance below delta. If u > e checked vertices were put first, every
class is kept, and the bound is that for u. Both ways of failing need a check with too few of one
fixed set, so the risk is still delta.
"""

from dataclasses import dataclass

import numpy as np

from .._shares import at_most
from .._typing import Array
from ..bounds.tails import most_hidden_errors
from ..learners.prediction import Labeling
from .check import Check
from .per_class import codes_among, places_among
from .tail import count, log_risk


@dataclass(frozen=True, repr=False, eq=False)
class LabelSets:
    """A set of classes for every vertex.

    Attributes
    ----------
    mask
        A row per vertex and a column per class. A set always holds the vertex's label, and that
        of a given vertex nothing else.
    bound
        At most this share of the unlabelled vertices has its true class outside its set.
    mean_size
        The mean number of classes in their sets.

    Examples
    --------
    >>> from cutbound import certify, datasets
    >>> graph, truth = datasets.planted_partition(1000, rng=0)
    >>> result = certify(graph, datasets.hide_labels(truth, 0.3, rng=0))
    >>> sets = result.label_sets(0.1)
    >>> sets.mask.shape, sets.bound <= 0.1
    ((1000, 2), True)
    """

    mask: Array
    bound: float
    mean_size: float

    def names(self, classes: Array) -> Array:
        """Each vertex's set as text, such as "a | b", given the certificate's `classes`."""
        packed = np.packbits(self.mask, axis=1)
        rows = packed.view(f"V{packed.shape[1]}").ravel()
        _, first, which = np.unique(rows, return_index=True, return_inverse=True)
        names = (" | ".join(map(str, classes[row].tolist())) for row in self.mask[first])
        return np.fromiter(names, object)[which]

    def __repr__(self) -> str:
        return f"LabelSets({self.mean_size:.2f} classes on average, bound {at_most(self.bound)})"


def label_sets(
    check: Check, codes: Array, classes: Array, max_miss: float, delta: float
) -> LabelSets:
    """The sets around the labels that were returned, which are `codes` into `classes`."""
    rows, risk = check.rows, log_risk(delta)
    n_hidden, n_outside = count(check.population) - len(rows), len(check.before.skipped)
    # The misses allowed must be fixed before the check, so this leaves room for all to be skips.
    n_checked = len(rows) - len(check.contested)
    misses = np.arange(n_checked)
    worst = most_hidden_errors(misses, n_checked, n_hidden, risk) + misses + n_outside
    allowed = count(worst <= max_miss * (n_hidden + n_outside)) - 1

    scores = _scores(check.labeling, classes)
    of_truth = scores[rows.answered.vertices, codes_among(classes, rows.answered)]
    of_truth = np.sort(np.concatenate([np.full(len(rows.skipped), -np.inf), of_truth]))
    # No threshold covers a skipped row, or a class that the learner has never seen.
    uncovered = count(np.isneginf(of_truth))
    mask = scores >= (of_truth[allowed] if allowed >= uncovered else -np.inf)
    mask[~check.is_unlabeled] = False
    mask[np.arange(len(codes)), codes] = True

    most = most_hidden_errors(min(max(allowed, uncovered), n_checked), n_checked, n_hidden, risk)
    n_unlabeled = max(count(check.is_unlabeled), 1)
    bound = min(int(most) + len(rows.skipped) + n_outside, n_unlabeled) / n_unlabeled
    return LabelSets(mask, bound, count(mask[check.is_unlabeled]) / n_unlabeled)


def _scores(labeling: Labeling, classes: Array) -> Array:
    """The learner's shares, and minus infinity for a class that it does not know."""
    n, k = len(labeling.codes), len(labeling.classes)
    if labeling.table is None:
        own = np.repeat(((1 - labeling.confidence) / max(k - 1, 1))[:, None], k, axis=1)
        own[np.arange(n), labeling.codes] = labeling.confidence
    else:
        own = labeling.table / labeling.table.sum(axis=1, keepdims=True)
    scores = np.full((n, len(classes)), -np.inf, np.float32)
    scores[:, places_among(classes, labeling.classes)] = own
    return scores
