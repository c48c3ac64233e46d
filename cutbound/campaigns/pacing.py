"""How large each batch of a goal should be, going by the learner's probabilities.

Nothing here bears on validity. A poor forecast costs labels, and never confidence.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from .._typing import Array
from ..bounds.tails import most_hidden_errors
from ..certificates.goals import Review, Target
from ..certificates.tail import count, expected_hidden_errors, log_risk

LEAST_BATCH = 10
MOST_REVIEWS = 3  # batches after the check, of which the last counts on no further find
# A review that is below this share of the whole cost has too little to teach for one more batch.
_WORTH_LEARNING = 0.05
# The faults among the confident rows may be more or fewer than the learner says, by this factor.
_DOUBT_OF_RISKS, _DOUBT_OF_UNTESTED_RISKS = 1.5, 4
# A search improves its ranking with every find, so it ends after this share of its forecast.
_LEFT_OF_A_SEARCH = 0.75
_PRIOR_FAULTS = 3  # so that a batch with few faults corrects the learner little
_NORMAL_QUANTILES = np.array([NormalDist().inv_cdf((step + 0.5) / 7) for step in range(7)])


class Forecast(NamedTuple):
    """The labels that the goal would still take if the labeling were frozen now."""

    n_checked: int
    n_reviewed: int  # on average, which counts the chance of a long review in full
    n_likely: int  # the review's median

    @property
    def n_labels(self) -> int:
        return self.n_checked + self.n_reviewed


def opening_size(n_open: int) -> int:
    return min(n_open, max(round(2 * math.sqrt(n_open)), 3 * LEAST_BATCH))


def correction(n_faults: int, n_expected: float) -> float:
    """The factor on a learner's risks, given the faults that it expected of a batch and that came.

    The learner has changed since, so a surprise counts only as far as it passes the usual doubt.
    """
    surprise = (n_faults + _PRIOR_FAULTS) / (n_expected + _PRIOR_FAULTS)
    return surprise / min(max(surprise, 1 / _DOUBT_OF_RISKS), _DOUBT_OF_RISKS)


def reserve_for_skips(n_skipped: int, n_asked: int, n_to_come: int, n_allowed: int) -> int:
    """The skips so far, and those to expect, though these get at most half of what is left."""
    expected = n_skipped / max(n_asked, 1) * n_to_come
    return n_skipped + min(math.ceil(expected), max(n_allowed - n_skipped, 0) // 2)


def cheapest_proof(
    target: Target, risks: Array, n_rows: int, n_found: int, reserve: int, is_tested: bool
) -> Forecast:
    """The check that promises the fewest labels in all. `risks` are in the order of review.

    `is_tested` says whether any reviewer's label has had a part in them.
    """
    n_open, behind = len(risks), np.cumsum(risks[::-1], dtype=float)
    n_due = max(n_open - max(target.allowed(n_rows, n_found) - reserve, 0), 0)
    unchecked = Forecast(0, n_due, n_due)
    best = unchecked
    # The faults that the review will still find raise a recall's allowance. Half are counted on.
    allowance = target.allowed(n_rows, n_found + int(risks.sum() / 2)) - reserve
    if not unchecked.n_reviewed or allowance <= 0:
        return unchecked
    misses = np.unique(np.geomspace(1, allowance + 1, 40).astype(int)) - 1
    scales = (_DOUBT_OF_RISKS if is_tested else _DOUBT_OF_UNTESTED_RISKS) ** _NORMAL_QUANTILES
    sizes = _least_checks(misses, n_open, allowance, target.delta)
    for n_misses, size in zip(misses.tolist(), sizes.tolist(), strict=True):
        # From the safe end, the check's next miss comes after a gamma-distributed sum of risks.
        reach = np.outer(_gamma_quantiles(n_misses + 1) * n_open / size, scales)
        reviews = (n_open - np.searchsorted(behind, reach)) * (1 - size / n_open)
        forecast = Forecast(size, round(reviews.mean()), round(np.median(reviews)))
        if forecast.n_labels < best.n_labels:
            best = forecast
    return best


def _gamma_quantiles(shape: int) -> Array:
    """Seven evenly spaced quantiles of a gamma distribution, by Wilson and Hilferty's formula."""
    return shape * (1 - 1 / (9 * shape) + _NORMAL_QUANTILES / (3 * math.sqrt(shape))) ** 3


def _least_checks(misses: Array, n_open: int, allowance: int, delta: float) -> Array:
    """For each number of misses, the smallest check that keeps the bound within the allowance."""
    low, high = np.minimum(misses, n_open - 1), np.full(len(misses), n_open)
    while (high - low > 1).any():
        middle = (low + high + 1) // 2
        bounds = most_hidden_errors(
            np.minimum(misses, middle), middle, n_open - middle, log_risk(delta)
        )
        is_enough = bounds <= allowance
        low, high = np.where(is_enough, low, middle), np.where(is_enough, middle, high)
    return high


def best_within(n_labels: int, most_checked: int, risks: Array, delta: float) -> Forecast:
    """The split of too few labels between check and review that promises the least bound."""
    n_open, ahead = len(risks), np.cumsum(risks[::-1], dtype=float)[::-1]
    sizes = np.unique(np.ceil(np.linspace(0.1, 1, 19) * min(n_labels, most_checked)).astype(int))
    misses = np.minimum(ahead[n_labels - sizes] / n_open, 1) * sizes
    bounds = expected_hidden_errors(misses, sizes, n_open - sizes, log_risk(delta))
    size = int(sizes[bounds.argmin()])
    return Forecast(size, n_labels - size, n_labels - size)


def guided_size(forecast: Forecast, n_spent: int, batches_left: int) -> int:
    """The rows of the next batch to learn from, or 0 if it is time to freeze.

    A row that would be reviewed anyway costs nothing more now, and it teaches. But each lesson
    shortens the review, so a batch takes at most a third of it, and at most doubles the labels.
    """
    is_worthwhile = forecast.n_likely > _WORTH_LEARNING * (n_spent + forecast.n_labels)
    if batches_left < 1 or not is_worthwhile or forecast.n_likely < 3 * LEAST_BATCH:
        return 0
    # With few batches left, they must grow faster to reach the end of the review.
    growth = max(2, (1 + forecast.n_likely / max(n_spent, 1)) ** (1 / batches_left))
    return max(min(forecast.n_likely // 3, round((growth - 1) * n_spent)), LEAST_BATCH)


def labels_to_come(target: Target, forecast: Forecast) -> int:
    """The labels that the goal will still take, if the learner goes on learning first."""
    return round(forecast.n_labels * (_LEFT_OF_A_SEARCH if target.is_recall else 1))


def least_hit_rate(forecast: Forecast, n_allowed: int) -> float:
    """The rate below which finding a member costs more labels than it can save in the proof.

    About half the allowance stays hidden, and those members account for the whole proof.
    """
    return n_allowed / 2 / forecast.n_labels


def review_size(review: Review, risks: Array, n_excess: int, n_earlier: int) -> int:
    """The unseen rows to review next, if the goal is short by `n_excess` faults.

    `n_earlier` batches of review have fallen short already, so this one counts on less.
    """
    n_unseen = count(~review.is_seen)
    if review.stop is not None:
        # Skips have used up the reserve. Each further fault that is found makes up for one.
        rows_per_fault = n_unseen / max(review.most_hidden(), 1)
        return min(max(math.ceil(n_excess * rows_per_fault * 2**n_earlier / 4), 1), n_unseen)
    hoped_for = risks * max(1 - (n_earlier + 1) / MOST_REVIEWS, 0)
    stop = review.first_stop(np.where(review.is_seen, review.is_fault, hoped_for))
    # Without a stop, each row that is reviewed still rules out one fault.
    return min(max(count(~review.is_seen[:stop]), LEAST_BATCH), n_excess, n_unseen)
