"""Goals for a whole table, and the rule that says when a review has met one.

A *fault* is a row that counts against the goal while nobody has reviewed it: a wrong label, or a
member of the class that is sought. A row that a reviewer would skip is a fault too. The open rows
are reviewed in a fixed order, and a uniform check among them bounds the faults that lie ahead.
docs/proofs.md shows that stopping as soon as that bound allows costs no confidence.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._checks import probability
from .._kernels.orders import stable_order
from .._random import Streams
from .._shares import at_least, at_most, confidence_level, counted
from .._typing import Array
from ..bounds.tails import most_hidden_errors
from ..errors import InputError
from .check import Check
from .tail import count, log_risk

_OMIT = [(None, "")]  # the advice to leave an option out


@dataclass(frozen=True)
class Target:
    """What the user asked for: `max_error`, or else `min_recall` of the class `focus`."""

    max_error: float | None = None
    focus: Any = None
    min_recall: float | None = None
    delta: float = 0.05

    def __post_init__(self) -> None:
        probability("delta", self.delta)
        if self.min_recall is None:
            probability("max_error", self.max_error, closed=True)
        elif self.max_error is not None:
            fault = "is a second goal, and a campaign has only one."
            raise InputError(fault, argument="min_recall", option="max_error", candidates=_OMIT)
        elif self.focus is None:
            raise InputError("needs the class to find.", argument="min_recall", option="focus")
        elif not probability("min_recall", self.min_recall, closed=True):
            raise InputError("must be above 0, such as 0.8.", argument="min_recall")

    @property
    def is_recall(self) -> bool:
        """Whether the goal is to find the members of a class."""
        return self.min_recall is not None

    def allowed(self, n_rows: int, n_found: int) -> int:
        """The most faults that the delivered table may hold."""
        if self.min_recall is None:
            return math.floor(_exact(self.max_error) * n_rows)
        return math.floor(n_found * (1 / _exact(self.min_recall) - 1))

    @property
    def wanted(self) -> str:
        """The goal in a few words, such as "at most 3% wrong"."""
        if self.min_recall is None:
            return f"at most {_percentage(self.max_error)} wrong"
        return f"at least {_percentage(self.min_recall)} of {self._focus_name} found"

    @property
    def _focus_name(self) -> str:
        return repr(self.focus) if isinstance(self.focus, str) else f"class {self.focus}"


@dataclass(frozen=True, eq=False)
class Review:
    """The rows that were open at the freeze. The masks follow the order of their review.

    That order, the size of the check and all the numbers here must be fixed before the check is
    drawn. `reserve` is the part of the goal that is set aside for skipped rows.
    """

    target: Target
    n_rows: int  # of the whole table
    n_found_before: int
    reserve: int
    is_checked: Array
    is_seen: Array  # checked, or reviewed since
    is_fault: Array  # False wherever not seen
    # Checked rows that may be no part of the uniform draw. Only their faults count.
    n_contested: int = 0

    @cached_property
    def frontier(self) -> int:
        """The length of the start of the order that has been seen without a gap."""
        return int(np.append(self.is_seen, False).argmin())

    @cached_property
    def bounds(self) -> Array:
        """At each place, and at the end: the most unchecked faults from there on, by the check."""
        n_checked, n_hidden = count(self.is_checked) - self.n_contested, count(~self.is_checked)
        ahead = np.append(np.cumsum((self.is_checked & self.is_fault)[::-1])[::-1], 0)
        misses = np.minimum(np.arange(ahead[0] + 1), n_checked)
        most: Array = most_hidden_errors(misses, n_checked, n_hidden, log_risk(self.target.delta))
        return most[ahead]

    def first_stop(self, faults: Array) -> int | None:
        """The first place at which the bound allows a stop, if those were the rows' faults.

        They may be expected numbers, for planning.
        """
        n_checked_faults = count(self.is_checked & self.is_fault)
        seen = n_checked_faults + np.append(0, np.cumsum(faults * ~self.is_checked, dtype=float))
        counts, which = np.unique(seen.astype(int), return_inverse=True)
        allowances = np.array([self._allowance(each) for each in counts.tolist()])
        can_stop = self.bounds <= allowances[which]
        return int(can_stop.argmax()) if can_stop.any() else None

    @cached_property
    def stop(self) -> int | None:
        """The place at which the rule stopped, or None if the review has not come so far."""
        place = self.first_stop(self.is_fault)
        return place if place is not None and place <= self.frontier else None

    def most_hidden(self) -> int:
        """The most faults among the rows that nobody has seen, wherever the review stands."""
        if self.stop is None:
            return count(~self.is_seen)
        if not self.target.is_recall:
            return self.most_hidden_at(self.stop)
        # The allowance grows with the finds, so only the allowance itself is proved at the stop.
        n_seen = count(self.is_fault) - self._n_faults_from(self.stop)
        return self._less_later_faults(self._allowance(n_seen), self.stop)

    def most_hidden_at(self, place: int) -> int:
        """The most unseen faults, by the check's bound at a fixed place up to the frontier."""
        return self._less_later_faults(int(self.bounds[place]), place)

    def _allowance(self, n_faults_seen: int) -> int:
        return self.target.allowed(self.n_rows, self.n_found_before + n_faults_seen) - self.reserve

    def _n_faults_from(self, place: int) -> int:
        return count((self.is_fault & ~self.is_checked)[place:])

    def _less_later_faults(self, bound: int, place: int) -> int:
        return max(min(bound - self._n_faults_from(place), count(~self.is_seen)), 0)


class Step(NamedTuple):
    """Where a campaign stood once a batch was back. The counts include the earlier batches.

    `kind` is "random", "guided", "check" or "review". `n_left` estimates the wrong labels
    or the hidden members that were left, and is None where there was nothing to go by.
    """

    batch: int
    kind: str
    n_labels: int
    n_fixed: int
    n_found: int
    n_left: float | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Goal(Target):
    """A goal for the whole table, in which the reviewed rows are right, and what was proved of it.

    Attributes
    ----------
    met
        Whether the goal is proved. It is False while there are rows to review.
    max_error, focus, min_recall, delta
        The goal: `max_error`, or else `focus` and `min_recall`; and the chance of a false proof.
    n_rows
        The rows of the whole table.
    most_left
        The most wrong labels, or the most members that nobody has found, once the rows to review
        are done. It includes every skipped row.
    n_labels
        The cost: the rows that were put to reviewers. Known labels are not among them.
    n_fixed, n_found
        The predicted labels that reviewers corrected, and the members that they confirmed.
    n_skipped
        The rows that reviewers left without a class.
    n_to_review
        The rows that are still to be reviewed, after an ordinary certificate.
    n_later
        The vertices that came after the freeze, of which nothing is said.
    history
        A tuple for each batch of a campaign, with the fields batch, kind, n_labels, n_fixed,
        n_found and n_left. The last of these is an estimate, or None.

    Examples
    --------
    >>> from cutbound import Campaign, datasets
    >>> graph, truth = datasets.point_clouds(2000, separation=4, rng=0)
    >>> campaign = Campaign(graph, max_error=0.03, rng=0)
    >>> while len(batch := campaign.next_batch()):
    ...     campaign.record({vertex: truth[vertex] for vertex in batch})
    >>> goal = campaign.certify().goal
    >>> goal.met, goal.bound <= 0.03
    (True, True)
    """

    met: bool
    n_rows: int
    most_left: int
    n_labels: int
    n_fixed: int
    n_found: int
    n_skipped: int
    n_to_review: int = 0
    n_later: int = 0
    history: tuple[Step, ...] = ()

    @property
    def bound(self) -> float:
        """The most that the share of wrong labels can be, or the least that the recall can."""
        if self.min_recall is None:
            return self.most_left / self.n_rows
        return self.n_found / (self.n_found + self.most_left) if self.most_left else 1.0

    @property
    def statement(self) -> str:
        """What is proved, in one sentence. It holds whether or not the goal is met."""
        level = f"with {confidence_level(self.delta)} confidence"
        if self.min_recall is None:
            claim = f"at most {at_most(self.bound)} of all {self.n_rows:,} labels are wrong"
        elif self.n_found:
            claim = (
                f"the {counted(self.n_found, 'member')} of {self._focus_name} that reviewers found "
                f"{'is' if self.n_found == 1 else 'are'} at least {at_least(self.bound)} of all "
                "its members"
            )
        else:
            claim = (
                f"{self._focus_name} has at most {counted(self.most_left, 'member')} among the "
                f"{self.n_rows:,} rows, and reviewers found none"
            )
        if self.n_to_review:
            rows_are = counted(self.n_to_review, "more row is", "more rows are")
            return f"Once {rows_are} reviewed, {level}, {claim}."
        return f"{level.capitalize()}, {claim}."

    @property
    def cost(self) -> str:
        """What reviewers did, in one sentence."""
        whose = "cutbound's labels" if self.history else "the predictions"
        outcome = f"corrected {self.n_fixed:,} of {whose}"
        if self.min_recall is not None:
            outcome = f"{counted(self.n_found, 'member is', 'members are')} confirmed"
        return (
            f"Reviewers looked at {counted(self.n_labels, 'row')}, "
            f"{self.n_labels / self.n_rows:.0%} of the table, and {outcome}."
        )

    @property
    def next_step(self) -> str:
        """What to do now, in a sentence or two."""
        if self.n_skipped > self.allowed(self.n_rows, self.n_found):
            return (
                f"The skipped rows, {self.n_skipped:,} in all, count against the goal, and are "
                "more than it allows. Have them answered."
            )
        if self.n_to_review:
            return (
                f"Have the {counted(self.n_to_review, 'row that is', 'rows that are')} marked for "
                "review labelled, with the predictions hidden, and put the answers in the table. "
                "It then meets the goal at that confidence, with no further run."
            )
        if not self.met:
            return "The budget ran out. Raise it, and the campaign goes on from here."
        if self.n_later:
            return f"Deliver these rows. Later ones, {self.n_later:,} in all, are not covered."
        if self.min_recall is not None:
            return "The goal needs no more review. Members that are only predicted do not count."
        if self.n_skipped:
            return "The goal needs no more review. Each skipped row counts as wrong in it."
        return "Nothing is left to review."

    def __str__(self) -> str:
        return "\n".join(goal_lines(self))

    def __repr__(self) -> str:
        return f"Goal({self.wanted}, {'met' if self.met else 'not met'}, {self.n_labels:,} labels)"


def goal_lines(goal: Goal) -> tuple[str, str]:
    """A line on what is proved, and one on what that cost and what to do next."""
    verdict = f"The goal of {goal.wanted} is {'met' if goal.met else 'not met yet'}."
    return f"{verdict} {goal.statement}", f"{goal.cost} {goal.next_step}"


def review_order(risks: Array, is_open: Array, streams: Streams) -> Array:
    """The open positions, from the likeliest fault to the least likely. Ties fall at random."""
    shuffled = streams.of("ties").permutation(np.flatnonzero(is_open))
    return stable_order(np.asarray(risks, float), shuffled, falling=True)


def review_after(
    check: Check, changed: Array, target: Target, streams: Streams
) -> tuple[Goal, Array]:
    """An error goal after an ordinary check, and a mask of the rows to review for it.

    The labels that were returned differ from the checked ones at `changed`, so those rows are to
    be reviewed as well. So are the skipped rows, which leaves no skip to set a reserve for.
    """
    if check.is_anytime:
        fault = "needs a check whose size was fixed beforehand."
        raise InputError(fault, argument="max_error", option="anytime", candidates=_OMIT)
    n, n_contested = len(check.population), len(check.contested)
    order = review_order(-check.labeling.confidence, check.population, streams)
    missed = check.missed(check.rows.answered)
    is_checked, is_fault = check.rows.mask(n)[order], np.isin(order, [*missed, *check.rows.skipped])
    # As if all had been seen, since under this goal the stop depends on the check alone.
    review = Review(target, n, 0, 0, is_checked, np.ones(len(order), bool), is_fault, n_contested)
    unchecked, allowed = np.flatnonzero(~is_checked), target.allowed(n, 0)
    # However weak the check, as many rows as may be wrong need no review.
    accepted = unchecked[max(len(unchecked) - allowed, 0) :]
    most_left = len(accepted)
    if review.stop is not None and count(unchecked >= review.stop) > len(accepted):
        accepted = unchecked[unchecked >= review.stop]
        # With contested rows, the size of the check may depend on its answers, and only the
        # allowance was fixed beforehand.
        most_left = allowed if n_contested else int(review.bounds[review.stop])
    mask = check.is_unlabeled.copy()
    mask[np.setdiff1d(order[accepted], [*changed, *check.focus_rows.skipped])] = False
    goal = Goal(
        **vars(target),
        met=not mask.any(),
        n_rows=n,
        most_left=most_left,
        n_labels=len(check.before) + len(check.rows) + len(check.focus_rows),
        n_fixed=len(missed),
        n_found=0,
        n_skipped=sum(len(rows.skipped) for rows in (check.before, check.rows, check.focus_rows)),
        n_to_review=count(mask),
    )
    return goal, mask


def _exact(share: Any) -> Fraction:
    """The decimal that was typed, so that 29% of 100 rows is 29 and not a hair less."""
    return Fraction(repr(float(share)))


def _percentage(share: Any) -> str:
    return f"{float(100 * _exact(share)):g}%"
