"""What the user has asked of a campaign."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from .._checks import probability, whole_number
from ..certificates.goals import Target
from ..errors import InputError
from ..labels.classes import loose_form

LEAST_BUDGET = 10
_BATCHES_FOR_A_BUDGET, _BATCHES_FOR_A_GOAL = 6, 15
# A bound holds only for the goal and the confidence that were fixed before its check was drawn.
_FIXED_BY_THE_FREEZE = ("max_error", "focus", "min_recall", "delta")


@dataclass(frozen=True)
class Plan:
    """The arguments of `Campaign` that its record keeps.

    `inputs` has an entry for the features, the machine labels and the learner, if they were
    given: the names that they were given by, or None for what no record can keep. `hidden` lists
    every column that has ever held machine labels. The last two fields describe the graph.
    """

    seed: int
    budget: int | None = None
    batches: int = _BATCHES_FOR_A_BUDGET
    max_error: float | None = None
    focus: Any = None
    min_recall: float | None = None
    delta: float = 0.05
    classes: list[Any] | None = None
    class_weight: Any = None
    format: str = "xlsx"
    inputs: dict[str, Any] = field(default_factory=dict)
    hidden: list[str] = field(default_factory=list)
    has_edges: bool = True
    has_columns: bool = False

    @property
    def target(self) -> Target | None:
        if self.max_error is None and self.min_recall is None:
            return None
        return Target(self.max_error, self.focus, self.min_recall, self.delta)

    def changed(self, *, is_frozen: bool, **settings: Any) -> Self:
        """The plan with those settings that are not None, once they have been checked."""
        settings = {name: value for name, value in settings.items() if value is not None}
        if is_frozen:
            self.check_unchanged(**settings)
            settings.pop("focus", None)  # which may have come in another spelling
        elif "max_error" in settings or "min_recall" in settings:
            usual_batches = self.batches if self.target else _BATCHES_FOR_A_GOAL
            settings = {"max_error": None, "min_recall": None, "batches": usual_batches} | settings
        plan = replace(self, **settings)
        plan._check()
        return plan

    def _check(self) -> None:
        probability("delta", self.delta)
        if self.budget is not None:
            whole_number("budget", self.budget, least=LEAST_BUDGET)
        if self.target is not None:
            whole_number("batches", self.batches, least=3)
        elif self.budget is not None:
            whole_number("batches", self.batches, least=2, most=max(self.budget // 4, 6))
        else:
            raise InputError(
                "A campaign needs a goal or a budget.",
                option="max_error",
                candidates=[(0.03, "for a table that is at most 3% wrong, for example")],
            )

    def check_unchanged(self, **settings: Any) -> None:
        """Raise if any of the settings differs from what its freeze fixed."""
        names = [*_FIXED_BY_THE_FREEZE, "batches"]
        # Without a goal the check took the rest of the budget. With one, more can be reviewed.
        if self.target is None:
            names.append("budget")
        for name in names:
            fixed = getattr(self, name)
            if loose_form(settings.get(name, fixed)) != loose_form(fixed):
                state = "was not set" if fixed is None else f"was {fixed!r}"
                raise InputError(
                    f"{state} when the check was drawn, and can no longer change.",
                    argument=name,
                    option=name,
                    candidates=[(None, "to go on")],
                )
