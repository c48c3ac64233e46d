"""What the trials under one line of a suite's summary share, and how such lines are grouped."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

from .._shares import counted

# A trial or a line of the summary, by the names of its columns.
Row: TypeAlias = dict[str, Any]
Item = TypeVar("Item")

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


def grouped(items: Iterable[Item], key: Callable[[Item], Any]) -> dict[Any, list[Item]]:
    """The items by their keys, in the order in which each key first appears."""
    groups: dict[Any, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def conditions(lines: list[Row], delta: float) -> str:
    """The methods, delta and trials behind lines of the summary, for a caption to end with."""
    methods = list(dict.fromkeys(line["method"] for line in lines))
    counts = [line["trials"] - line["crashed"] for line in lines]
    trials = f"{counted(max(counts), 'trial')} of each setting"
    if min(counts) < max(counts):
        trials = f"{min(counts):,} to {trials}"
    if methods == ["online"]:  # Their bounds cannot fail.
        return f"Online prediction in random order; {trials}."
    names = ["campaign"] if methods[0] in GOALS else methods
    title = "Methods" if len(names) > 1 else "Method"
    return f"{title}: {', '.join(names)}; δ = {delta:g}; {trials}."


def series_names(settings: list[Setting]) -> dict[Setting, str]:
    """The name of each setting's column or curve. It leaves out a method that all share."""
    if len({setting.method for setting in settings}) == 1:
        return {setting: setting.learner for setting in settings}
    return {
        each: each.method if each.method == each.learner else f"{each.method} ({each.learner})"
        for each in settings
    }


def percentage(level: float) -> str:
    return f"{100 * level:g}%"
