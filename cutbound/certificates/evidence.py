"""What each method is given, and what it hands to a `Certificate`."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from ..labels.labels import Rows
from ..labels.sample import Sample
from ..learners.prediction import Labeling
from ..learners.training import Trainer
from .check import Check


@dataclass(frozen=True)
class Inputs:
    trainer: Trainer  # which has the graph, the streams and the threads
    sample: Sample
    returned: Labeling | None  # a labeling to certify that may have seen every label
    delta: float
    n_classes: int | None
    as_published: bool


@dataclass(frozen=True)
class Evidence:
    """A labeling, its `errors` on the `checked` rows, and the most that it may make elsewhere.

    Both counts take every skipped vertex for an error.
    """

    labeling: Labeling
    checked: Rows
    errors: int
    max_errors: int
    details: dict[str, Any] = field(default_factory=dict)
    reason: str | None = None  # why `max_errors` says nothing, if there is more to tell
    check: Check | None = None  # if the labeling was frozen before it was checked

    @classmethod
    def of_check(cls, check: Check, delta: float, details: dict[str, Any]) -> Self:
        most = check.most_errors(delta)
        return cls(check.labeling, check.rows, check.errors, most, details, check=check)

    def withheld(self, sample: Sample, reason: str | None) -> Self:
        """The same evidence with no bound left, or unchanged if `reason` is None."""
        if reason is None:
            return self
        check = None if self.check is None else self.check.voided()
        return replace(self, max_errors=sample.n_unlabeled, reason=reason, check=check)
