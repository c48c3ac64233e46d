"""What the trials under one line of a suite's summary share, and how such lines are grouped."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self, TypeAlias

# A trial or a line of the summary, by the names of its columns.
Row: TypeAlias = dict[str, Any]

# The methods of campaigns that run until a goal is proved. Each is named after its argument.
GOALS = ("max_error", "min_recall")


class Setting(NamedTuple):
    graph: str
    method: str
    learner: str
    share: float | None = None  # of the vertices to label, unless online or under a goal
    goal: float | None = None
    focus: str | None = None  # the class of a recall goal, as text

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(*(row[name] for name in cls._fields))

    @property
    def kind(self) -> str:
        """Settings of one kind can be compared: "share", "online", "max_error" or "min_recall"."""
        return "share" if self.share is not None else self.method

    @property
    def level(self) -> float | None:
        """The share or the goal, along which a curve runs."""
        return self.goal if self.share is None else self.share


def by_kind(settings: Iterable[Setting]) -> dict[str, list[Setting]]:
    groups: dict[str, list[Setting]] = {}
    for setting in settings:
        groups.setdefault(setting.kind, []).append(setting)
    return groups


def series_names(settings: list[Setting]) -> dict[Setting, str]:
    """What the column or the curve of each setting is called. The usual method goes unsaid."""
    if {setting.method for setting in settings} <= {"holdout", "online", *GOALS}:
        return {setting: setting.learner for setting in settings}
    return {
        each: each.method if each.method == each.learner else f"{each.method} ({each.learner})"
        for each in settings
    }


def percentage(level: float) -> str:
    return f"{100 * level:g}%"
