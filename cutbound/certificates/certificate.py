"""Labels with a bound on their errors."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np

import cutbound

from .._checks import probability
from .._shares import at_most
from .._typing import Array, PathLike
from ..errors import InputError
from ..labels.labels import mask_of, merged_classes
from ..labels.sample import Sample
from ..learners.prediction import Labeling, Prediction, written_back
from . import wording
from .check import Check
from .doubt import doubt_by_cluster
from .evidence import Evidence
from .goals import Goal, Target, review_after
from .label_sets import LabelSets, label_sets
from .per_class import ClassFigures, class_figures, codes_among, confusion
from .run import Run, plain
from .tail import count
from .trusted import Trusted, trusted_subsets

_FIGURES = (
    "bound delta method reason max_errors n_unlabeled n_labeled n_skipped n_known n_checked errors "
    "disagreements"
)


@dataclass(frozen=True, repr=False, eq=False)
class Certificate(Prediction):
    """A `Prediction` that, with probability 1 - `delta`, is wrong on few unlabelled vertices.

    Attributes
    ----------
    bound, max_errors, n_unlabeled
        At most the share `bound` of the `n_unlabeled` vertices is wrong: `max_errors` of them.
    delta
        The chance that this is false.
    method
        "holdout", "tree", "cut", "audit" or "campaign".
    reason
        Why the bound is 1, or else None.
    n_labeled, n_known
        The random labels, and the others.
    skipped, n_skipped
        A mask of the vertices that a reviewer left without a class, and their number. They are
        among the unlabelled, and count as errors.
    checked, n_checked, errors
        A mask of the vertices that the certified labeling was checked on, their number, and how
        many of them were missed or skipped.
    disagreements
        The unlabelled vertices where `labels` differs from that labeling. All count as wrong.
    details
        The method's own figures.
    goal
        What is proved of the whole table, after a campaign with a goal or `with_goal`; else None.

    Examples
    --------
    >>> from cutbound import audit
    >>> result = audit(["a"] * 1000, {vertex: "a" for vertex in range(50)})
    >>> result
    Certificate(audit, bound 5.9% of 950 unlabelled vertices, delta 0.05)
    >>> result.errors, result.n_checked, result.max_errors
    (0, 50, 56)
    """

    bound: float
    delta: float
    method: str
    reason: str | None
    max_errors: int
    n_unlabeled: int
    n_labeled: int
    n_known: int
    skipped: Array
    n_skipped: int
    checked: Array
    n_checked: int
    errors: int
    disagreements: int
    details: dict[str, Any]
    goal: Goal | None = field(kw_only=True, default=None)
    _run: Run = field(kw_only=True)
    _evidence: Evidence = field(kw_only=True)
    _is_ranked: bool = field(kw_only=True)
    _changed: Array = field(kw_only=True)  # the positions of the disagreements
    _review: Array | None = field(kw_only=True, default=None)  # the mask of `with_goal`

    @classmethod
    def of(
        cls,
        run: Run,
        sample: Sample,
        evidence: Evidence,
        returned: Labeling | None = None,
        goal: Goal | None = None,
    ) -> Self:
        """The certificate for the evidence's labeling, or for `returned` by way of it.

        :meta private:
        """
        n, n_unlabeled, changed = sample.n, sample.n_unlabeled, np.zeros(0, np.intp)
        if returned is not None:
            changed = np.flatnonzero(
                returned.differences(evidence.labeling) & ~sample.given.mask(n)
            )
        max_errors = min(evidence.max_errors + len(changed), n_unlabeled)
        reason = None
        if max_errors == n_unlabeled > 0:
            reason = evidence.reason or wording.why_nothing_holds(
                evidence, len(changed), n_unlabeled
            )
        return cls(
            **written_back(run.graph, returned or evidence.labeling, sample.given),
            bound=max_errors / max(n_unlabeled, 1),
            delta=run.delta,
            method=run.method,
            reason=reason,
            max_errors=max_errors,
            n_unlabeled=n_unlabeled,
            n_labeled=len(sample.drawn.answered),
            n_known=len(sample.known.answered),
            skipped=mask_of(sample.skipped, n),
            n_skipped=len(sample.skipped),
            checked=evidence.checked.mask(n),
            n_checked=len(evidence.checked),
            errors=evidence.errors,
            disagreements=len(changed),
            details=evidence.details,
            goal=goal,
            _run=run,
            _evidence=evidence,
            _is_ranked=sample.is_ranked,
            _changed=changed,
        )

    def to_review(self, max_error: float) -> Array:
        """A mask of the vertices to review, after which at most `max_error` of all are wrong.

        It holds the least confident labels and the skipped rows. The statement holds at 1 - delta,
        for a `max_error` that was fixed before the sample was looked at.

        Examples
        --------
        >>> from cutbound import certify, datasets
        >>> graph, truth = datasets.point_clouds(5000, separation=3, rng=0)
        >>> result = certify(graph, datasets.hide_labels(truth, 0.2, rng=0))
        >>> is_wrong = (result.labels != truth) & ~result.to_review(0.03)
        >>> bool(is_wrong.mean() <= 0.03)
        True
        """
        return self._goal_and_review(max_error)[1]

    def with_goal(self, max_error: float) -> Self:
        """The same certificate with the `goal` of `to_review`, for its text, table and report."""
        goal, mask = self._goal_and_review(max_error)
        return replace(self, goal=goal, _review=mask)

    def _goal_and_review(self, max_error: float) -> tuple[Goal, Array]:
        if self.is_reviewed:
            fault = "would be a second goal. This campaign has used its check for its own."
            raise InputError(fault, argument="max_error")
        check, target = self._check("a list to review"), Target(max_error, delta=self.delta)
        return review_after(check, self._changed, target, self._run.streams)

    @property
    def is_reviewed(self) -> bool:
        """Whether a campaign has reviewed rows for its `goal`, which is then the main statement."""
        return self.goal is not None and self._review is None

    @property
    def caveats(self) -> list[str]:
        """What a reader of the bound should also know, in a sentence or two each."""
        return wording.caveats(self, self._rival_class(), self._is_ranked)

    def trusted(self, max_error: float) -> Trusted:
        """The largest set of confident labels whose error is certified at `max_error` or less.

        This is a second statement at 1 - delta, so it and `bound` hold together at 1 - 2 delta.
        It holds for every `max_error` at once. The mask is empty if no set qualifies.
        """
        limit = probability("max_error", max_error, closed=True)
        nothing = Trusted(np.zeros(len(self.ids), bool), 0.0, 0.0)
        qualified = [subset for subset in self.trusted_subsets() if subset.bound <= limit]
        return qualified[-1] if qualified else nothing

    def trusted_subsets(self) -> list[Trusted]:
        """The nested sets that `trusted` chooses among, from the smallest."""
        check = self._check("trusted subsets")
        if not self.has_trusted_subsets:
            raise InputError("Trusted subsets need predictions with a confidence for each label.")
        if not len(check.rows) or not self.n_unlabeled:
            return []
        return list(trusted_subsets(check, self._changed, self.delta, self._run.streams))

    @property
    def has_class_figures(self) -> bool:
        """Whether `per_class` applies, as it does under every method but "tree" and "cut"."""
        return self._evidence.check is not None

    @property
    def has_trusted_subsets(self) -> bool:
        """Whether `trusted` applies. It needs class figures and, in an audit, confidences."""
        return self.has_class_figures and self.details.get("confidences", True)

    def per_class(self, *, joint: bool = False) -> dict[Any, ClassFigures]:
        """Each class's certified precision, recall and count, among the unlabelled vertices.

        The figures of one class hold together at 1 - delta. With `joint`, they are wider, and
        those of all classes do.

        Examples
        --------
        >>> from cutbound import audit
        >>> checked = {vertex: "spam" if vertex < 24 else "ham" for vertex in range(0, 1000, 2)}
        >>> figures = audit(["spam"] * 20 + ["ham"] * 980, checked).per_class()["spam"]
        >>> figures.n_predicted, figures.precision
        (10, 0.6)
        """
        check = self._check("figures for each class")
        classes, codes = self._all_classes(check.labeling)
        figures = class_figures(check, codes, classes, self.delta, joint)
        return {name: figures[name] for name in self.classes.tolist()}

    def label_sets(self, max_miss: float) -> LabelSets:
        """Sets of classes that miss the true one on at most `max_miss` of the unlabelled vertices.

        This is a statement of its own at 1 - delta, for a `max_miss` that was fixed beforehand.
        If the check cannot support that rate, every set holds every class, and the result's
        `bound` is above it.
        """
        limit, check = probability("max_miss", max_miss), self._check("label sets")
        if check.is_anytime or not self.has_trusted_subsets:
            raise InputError("An audit has label sets only with confidences, and a single look.")
        classes, codes = self._all_classes(check.labeling)
        if len(classes) > len(self.classes):
            raise InputError("Label sets need predictions that use every class of the learner.")
        return label_sets(check, codes, classes, limit, self.delta)

    def report(
        self,
        path: PathLike,
        *,
        inputs: Mapping[str, str] | None = None,
        max_error: float | None = None,
    ) -> None:
        """Write one HTML file that needs no network. It needs the extra ``report``.

        `inputs` adds lines, such as the names of files, to what the report says of the run.
        `max_error` marks that rate on its curve of trusted labels.
        """
        cutbound.report.write_report(self, path, inputs=inputs, max_error=max_error)

    def to_columns(self, **extra: Array) -> dict[str, Array]:
        """The columns of a `Prediction`; `skipped` if any row was; `review` after `with_goal`.

        The confidences are blank in an audit of predictions that had none.
        """
        masks = {"skipped": self.skipped if self.n_skipped else None, "review": self._review}
        own = {name: mask for name, mask in masks.items() if mask is not None}
        columns = super().to_columns(**own, **extra)
        if not self.details.get("confidences", True):
            columns["confidence"] = np.full(len(self.ids), np.nan)
        return columns

    def to_dict(self, *, clusters: bool = False) -> dict[str, Any]:
        """The bound, the figures behind it and what would repeat the run, ready for JSON.

        `clusters` adds the report's estimates of where the doubt lies, which take longer.
        """
        subsets = self.trusted_subsets() if self.has_trusted_subsets and not self.reason else []
        classes, codes = self._all_classes(self._evidence.labeling)
        names = [plain(name) for name in classes.tolist()]
        guesses = codes_among(classes, self._evidence.labeling)
        facts = {
            **{name: getattr(self, name) for name in _FIGURES.split()},
            **self.details,
            "goal": None if self.goal is None else _goal_facts(self.goal),
            "per_class": [
                {"class": plain(name), **row} for name, row in self._class_rows().items()
            ],
            "confusion": [
                {"true": names[true], "predicted": names[predicted], "count": size}
                for true, predicted, size in confusion(
                    guesses, self._evidence.checked.answered, classes
                )
            ],
            "one_class_as_good": plain(self._rival_class()),
            "n_unreached": count(~self.reached),
            "trusted": [
                {"size": count(subset.mask), "share": subset.share, "bound": subset.bound}
                for subset in subsets
            ],
            **self._run.facts(self, self._codes),
        }
        if clusters:
            found = doubt_by_cluster(self._run.graph, self._evidence, self, classes, codes)
            facts["clusters"] = list(map(asdict, found))
        return facts

    def __repr__(self) -> str:
        if self.is_reviewed:
            return f"Certificate({self.method}, {self.goal!r}, delta {self.delta:g})"
        return (
            f"Certificate({self.method}, bound {at_most(self.bound)} of {self.n_unlabeled:,} "
            f"unlabelled vertices, delta {self.delta:g})"
        )

    def __str__(self) -> str:
        return wording.as_text(self, self._class_rows())

    def _repr_html_(self) -> str:
        return wording.as_html(self, self._class_rows())

    def _check(self, wanted: str) -> Check:
        if self._evidence.check is None:
            raise InputError(
                f"Only the holdout method, audits and campaigns have {wanted}, not {self.method}."
            )
        return self._evidence.check

    def _all_classes(self, labeling: Labeling) -> tuple[Array, Array]:
        """These classes and those of `labeling`, and each vertex's code among them."""
        classes, own, _ = merged_classes(self.classes, labeling.classes)
        return classes, own[self._codes]

    def _class_rows(self) -> dict[Any, dict[str, Any]]:
        """For each class, the counts of given and predicted labels, and any certified figures."""
        given, predicted = (
            np.bincount(self._codes[mask], minlength=len(self.classes)).tolist()
            for mask in (self.given, ~self.given)
        )
        rows = {
            name: {"n_given": given[code], "n_predicted": predicted[code]}
            for code, name in enumerate(self.classes.tolist())
        }
        if self.has_class_figures and self.reason is None and not self.is_reviewed:
            return {name: rows[name] | asdict(own) for name, own in self.per_class().items()}
        return rows

    def _rival_class(self) -> Any:
        """A class that, given to everyone, would have done as well on the check; or None."""
        answers = self._evidence.checked.answered
        sizes = np.bincount(answers.codes)
        n_right = len(answers) - count(self._evidence.labeling.mistakes(answers))
        is_rival = len(self.classes) > 1 and len(answers) and sizes.max() >= n_right
        return answers.classes.item(sizes.argmax()) if is_rival else None


def _goal_facts(goal: Goal) -> dict[str, Any]:
    figures = {name: plain(value) for name, value in vars(goal).items()}
    words = {name: getattr(goal, name) for name in ("bound", "statement", "next_step")}
    return figures | words | {"history": [plain(step._asdict()) for step in goal.history]}
