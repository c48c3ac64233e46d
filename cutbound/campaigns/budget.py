"""How a budget without a goal is divided between labels that train and labels that check."""

import math
from typing import NamedTuple, Self

import numpy as np

from .._typing import Array
from ..certificates.holdout import held_out_count
from ..certificates.tail import expected_hidden_errors, log_risk

_OPENING_SHARE, _FOCUS_SHARE = 0.18, 0.25
_LEAST_CHECK, _USUAL_CHECK, _MOST_CHECK = 0.25, 0.55, 0.75
# The error of a learner with perfect skill falls as this power of its guided labels.
_POWER = 0.7
_FEWEST_TO_JUDGE = 40
# The doubts of a learner with less skill are mostly noise, and labels chosen by them mislead it.
_LEAST_SKILL_TO_GUIDE = 0.25


class Standing(NamedTuple):
    """How the learner does on random labels that it was not shown."""

    error: float
    skill: float  # from 0, for no better than one class for everyone, to 1
    noise: float  # the standard error of the skill

    @classmethod
    def of(cls, misses: Array | None, codes: Array) -> Self | None:
        """The standing from the misses and the classes of the random labels, or None if too few."""
        if misses is None or len(misses) < _FEWEST_TO_JUDGE:
            return None
        error = (misses.sum() + 0.5) / (len(misses) + 1)
        error_of_one_class = 1 - np.bincount(codes).max() / (len(codes) + 1)
        noise = math.sqrt(error * (1 - error) / len(misses)) / error_of_one_class
        return cls(error, max(1 - error / error_of_one_class, 0), noise)


def can_guide(standing: Standing | None) -> bool:
    return standing is None or standing.skill - standing.noise >= _LEAST_SKILL_TO_GUIDE


def opening_size(budget: int, batches: int) -> int:
    return round(_OPENING_SHARE * budget) if batches > 2 else budget - held_out_count(budget)


def guided_size(budget: int, n_spent: int, batches_left: int, n_checking: int) -> int:
    """The next of the guided batches that are left, if `n_checking` rows are to follow them."""
    return max((budget - n_checking - n_spent) // batches_left, budget // 100, 1)


def checking_size(
    budget: int, n_spent: int, n_hidden: int, standing: Standing | None, delta: float
) -> int:
    """The size of the check that promises the least bound. It is largest if there is no skill."""
    if standing is None:
        return round(_USUAL_CHECK * budget)
    sizes = np.round(np.linspace(_LEAST_CHECK, _MOST_CHECK, 26) * budget).astype(int)
    growths = np.maximum((budget - sizes) / n_spent, 1)
    errors = standing.error * growths ** (-_POWER * standing.skill**2)
    bounds = expected_hidden_errors(errors * sizes, sizes, n_hidden, log_risk(delta))
    return int(sizes[bounds.argmin()])


def focus_size(n_checking: int, n_predicted: int) -> int:
    """The rows of the check that go to the focus class."""
    return min(round(_FOCUS_SHARE * n_checking), n_predicted // 2)
