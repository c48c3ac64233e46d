"""The labels that the default learner judges its parts on, each while it is left out."""

from typing import NamedTuple, Self

import numpy as np

from .._typing import Array
from ..labels.labels import Labels

# Each fold costs a walk, so a large problem, in edges times classes, gets fewer.
_MOST_FOLDS, _FEWEST_FOLDS, _FOLD_BUDGET = 6, 4, 2_000_000
_ENOUGH_EXAMPLES = 1500


class Folds(NamedTuple):
    """Every fold has the classes in proportion. Of many labels, only some are examples."""

    training: Labels
    examples: Array  # places in `training`
    numbers: Array  # of each example's fold

    @classmethod
    def of(cls, training: Labels, cost: int, rng: np.random.Generator) -> Self:
        codes = training.codes
        order = rng.permutation(len(codes))
        order = order[np.argsort(codes[order], kind="stable")]
        # Left out, the only label of a class would teach that the class never occurs.
        order = order[np.bincount(codes)[codes[order]] > 1]
        affordable = min(_FOLD_BUDGET // cost, _MOST_FOLDS)
        n_folds = max(affordable, _FEWEST_FOLDS, len(order) // (3 * _ENOUGH_EXAMPLES))
        numbers = np.arange(len(order)) % n_folds
        is_used = numbers * len(order) < _ENOUGH_EXAMPLES * n_folds
        return cls(training, order[is_used], numbers[is_used])

    def among(self, is_eligible: Array) -> Self:
        """With only those examples that a mask over the vertices keeps."""
        is_kept = is_eligible[self.vertices]
        return self._replace(examples=self.examples[is_kept], numbers=self.numbers[is_kept])

    def all_in_one(self) -> Self:
        """Every label as an example, in a single fold."""
        everyone = np.arange(len(self.training))
        return self._replace(examples=everyone, numbers=0 * everyone)

    @property
    def n_folds(self) -> int:
        return int(self.numbers.max(initial=-1)) + 1

    @property
    def vertices(self) -> Array:
        return self.training.vertices[self.examples]

    @property
    def truth(self) -> Array:
        return self.training.codes[self.examples]

    def per_label(self) -> Array:
        """The fold of each training label, or -1."""
        numbers = np.full(len(self.training), -1)
        numbers[self.examples] = self.numbers
        return numbers
