"""A frozen labeling, and a uniform sample that checks it.

Any set of vertices that was fixed beforehand meets the check in a uniform sample of that set. The
overall bound, the trusted subsets and the figures for each class all come from `Check.most`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._typing import Array
from ..bounds.tails import most_hidden_errors, most_hidden_errors_ever
from ..labels.labels import Labels, Rows
from ..learners.prediction import Labeling
from .tail import count, log_risk


@dataclass(frozen=True, eq=False)
class Check:
    """A labeling, and `rows` that it has not seen, uniform among the vertices outside `before`."""

    labeling: Labeling
    before: Rows
    rows: Rows
    # Further rows, uniform among the other vertices that are predicted as the class `focus_code`.
    focus_rows: Rows = field(default_factory=Rows.none)
    focus_code: int | None = None
    is_anytime: bool = False
    # Some of `rows` that may be no part of the uniform sample, and so can only raise a bound.
    contested: Labels = field(default_factory=Labels.none)

    @cached_property
    def population(self) -> Array:
        """A mask of the vertices that the check was drawn from."""
        return ~self.before.mask(len(self.labeling.codes))

    @cached_property
    def is_unlabeled(self) -> Array:
        mask = np.ones(len(self.labeling.codes), bool)
        for rows in self.before, self.rows, self.focus_rows:
            mask[rows.answered.vertices] = False
        return mask

    def most(
        self, sizes: Callable[[Array], Any], hits: Callable[[Labels], Any], log_delta: float
    ) -> Any:
        """In each of some fixed sets, the most unlabelled vertices that have a property.

        `sizes` counts the given positions in each set, and `hits` the given labels that are in it
        and have the property. A skipped vertex is taken to have it.
        """
        rows, n_checked = self.rows, sizes(self.rows.vertices)
        n_hidden = sizes(np.flatnonzero(self.population)) - n_checked
        n_checked = n_checked - (sizes(self.contested.vertices) - hits(self.contested))
        tail = most_hidden_errors_ever if self.is_anytime else most_hidden_errors
        most = tail(hits(rows.answered) + sizes(rows.skipped), n_checked, n_hidden, log_delta)
        most = most + sizes(rows.skipped) + sizes(self.before.skipped)
        most = most - hits(self.focus_rows.answered)
        return np.clip(most, 0, sizes(np.flatnonzero(self.is_unlabeled)))

    def missed(self, labels: Labels) -> Array:
        """The positions among `labels` that the labeling gets wrong."""
        return labels.vertices[self.labeling.mistakes(labels)]

    def most_errors(self, delta: float) -> int:
        return int(self.most(len, lambda labels: len(self.missed(labels)), log_risk(delta)))

    @property
    def errors(self) -> int:
        return count(self.labeling.mistakes(self.rows.answered)) + len(self.rows.skipped)

    def focused(self) -> Self:
        """The check with the focus rows, which is uniform only among the predicted members."""
        return replace(self, rows=self.rows.joined(self.focus_rows), focus_rows=Rows.none())

    def voided(self) -> Self:
        """The check of a sample that proved not to be uniform: it rules nothing out."""
        before = self.before.joined(self.focused().rows)
        return type(self)(self.labeling, before, Rows.none())
