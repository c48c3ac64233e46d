"""The one cross-validation, which weighs base models, calibrates, and chooses among learners."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from .._typing import Array
from ..labels.labels import Labels, merged_classes

_MOST_FOLDS = 50


class Effort(NamedTuple):
    """How much cross-validation to do. Each fold that is held out costs a run of the learner."""

    n_folds: int
    most_runs: int
    enough: int  # random examples, after which no further fold is held out


THOROUGH = Effort(n_folds=4, most_runs=4, enough=1200)


@dataclass(frozen=True, eq=False)
class Folds:
    """Training labels in stratified folds. The labels of the folds that are used are *examples*.

    Run r, for r below `count`, trains on all labels but those of fold r. Run `count` trains on all.
    """

    labels: Labels
    classes: Array  # those of the labels, and any others that a model may predict
    codes: Array  # of each label, into `classes`
    is_random: Array  # whether each label was drawn uniformly
    numbers: Array  # the fold of each label, or -1 if it is never held out
    n_random_singletons: int  # random labels that are the only sign of their class

    @classmethod
    def of(
        cls,
        random: Labels,
        chosen: Labels,
        rng: np.random.Generator,
        effort: Effort = THOROUGH,
        other_classes: Array | None = None,
    ) -> Self:
        """Many labels are split into more folds, of which only the first few are held out."""
        n_folds, most_runs, enough = effort
        labels = random.joined(chosen)
        others = labels.classes[:0] if other_classes is None else other_classes
        classes, own, other = merged_classes(labels.classes, others)
        codes, is_random = own[labels.codes], np.isin(labels.vertices, random.vertices)
        # Held out, the only sign of a class would teach that the class never occurs.
        signs = np.bincount(np.concatenate([codes, other]), minlength=len(classes))
        order = rng.permutation(np.flatnonzero(signs[codes] > 1))
        order = order[np.argsort(codes[order], kind="stable")]

        numbers = np.full(len(labels), -1)
        for group in order[is_random[order]], order[~is_random[order]]:
            n_parts = np.clip(len(group) // (2 * enough), n_folds, _MOST_FOLDS)
            numbers[group] = np.arange(len(group)) % n_parts
        held_so_far = np.bincount(numbers[is_random & (numbers >= 0)], minlength=n_folds).cumsum()
        n_used = min(np.searchsorted(held_so_far, enough) + 1, most_runs)
        singletons = int(np.count_nonzero(is_random & (numbers < 0)))
        numbers[numbers >= n_used] = -1
        return cls(labels, classes, codes, is_random, numbers, singletons)

    @property
    def k(self) -> int:
        """The number of classes."""
        return len(self.classes)

    @cached_property
    def count(self) -> int:
        """The number of folds that are used."""
        return int(self.numbers.max(initial=-1)) + 1

    @cached_property
    def examples(self) -> Array:
        """The places of the examples among the labels, fold after fold."""
        places = np.flatnonzero(self.numbers >= 0)
        return places[np.argsort(self.numbers[places], kind="stable")]

    @cached_property
    def vertices(self) -> Array:
        """The vertex of each example."""
        return self.labels.vertices[self.examples]

    @cached_property
    def truth(self) -> Array:
        """The class of each example."""
        return self.codes[self.examples]

    @cached_property
    def counts(self) -> Array:
        """The random labels of each class, and about one more."""
        # Chosen labels may be of any proportions, so they only decide how those others are shared.
        everyone = np.bincount(self.codes, minlength=self.k) + 1
        counts = np.bincount(self.codes[self.is_random], minlength=self.k)
        return (counts + self.k * everyone / everyone.sum()).astype(np.float32)

    @cached_property
    def frequencies(self) -> Array:
        """Each class's share of the vertices."""
        return self.counts / self.counts.sum()

    def training(self, run: int) -> tuple[Array, Array]:
        """The vertices and the classes that a run learns from."""
        is_seen = self.numbers != run
        return self.labels.vertices[is_seen], self.codes[is_seen]

    def held_out(self, run: int) -> Array:
        """The vertices of a fold."""
        return self.labels.vertices[self.numbers == run]
