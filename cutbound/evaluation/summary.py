"""The result of a suite: its rows, and one line of figures for each setting."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, stdev

from .._disk import replacing
from .._shares import between
from .._typing import PathLike
from .settings import GOALS, Row, Setting, grouped
from .tables import Table, as_latex, as_markdown, tables_of

_N_TEXT_COLUMNS = 3


@dataclass(frozen=True, repr=False)
class Evaluation:
    """What `evaluate` found. ``str()`` gives the summary as plain text.

    Attributes
    ----------
    rows
        One dict per trial, with the columns of the results file.
    summary
        One dict per graph, method, learner and share or goal. Of its `trials`, `crashed` gave no
        result. Over the others it has `mean_bound`, `mean_error` and `mean_seconds`, each with a
        standard error such as `se_bound`. `failures` counts the bounds that failed, and
        `failure_low` to `failure_high` is an exact 95% interval on their rate. For a goal,
        `mean_n_labels` and `mean_labeled` are the labels spent, as a number and as a share, and
        `held` counts the trials in which it truly held. A figure that no trial supports is None.
    n_reused
        The rows that a resumed suite took from its results file, and did not run again.

    Examples
    --------
    >>> from cutbound import evaluate
    >>> result = evaluate("planted_partition:n=500", trials=2, n_jobs=1)
    >>> len(result.rows), result.summary[0]["method"]
    (2, 'holdout')
    """

    rows: list[Row]
    summary: list[Row]
    n_reused: int = field(default=0, compare=False)

    def to_markdown(self, path: PathLike | None = None) -> str:
        """Tables of means and standard errors, with a row for each graph and share or goal.

        Parameters
        ----------
        path
            A file to write them to as well.

        Returns
        -------
        str
            Markdown, with a caption above each table.

        Examples
        --------
        >>> from cutbound import evaluate
        >>> result = evaluate("planted_partition:n=500", trials=2, n_jobs=1)
        >>> result.to_markdown().splitlines()[2]
        '| Graph | Labelled | Error | Bound |'
        """
        return self._written(as_markdown, path)

    def to_latex(self, path: PathLike | None = None) -> str:
        """Tables of means and standard errors for LaTeX, which need its package ``booktabs``.

        If the document loads ``graphicx`` too, a table that is wider than the text shrinks to fit.

        Parameters
        ----------
        path
            A file to write them to as well.

        Returns
        -------
        str
            A ``table`` environment for each table of `to_markdown`, with its caption.

        Examples
        --------
        >>> from cutbound import evaluate
        >>> result = evaluate("planted_partition:n=500", trials=2, n_jobs=1)
        >>> print(result.to_latex().splitlines()[0])
        \\begin{table}
        """
        return self._written(as_latex, path)

    def _written(self, as_text: Callable[[Table], str], path: PathLike | None) -> str:
        text = "\n".join(map(as_text, tables_of(self.summary, self.rows[0]["delta"])))
        if path is not None:
            with replacing(Path(path)) as draft:
                draft.write_text(text, encoding="utf-8")
        return text

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def __repr__(self) -> str:
        crashed = sum(line["crashed"] for line in self.summary)
        reused = f", {self.n_reused:,} reused" if self.n_reused else ""
        return (
            f"Evaluation({len(self.rows):,} trials of {len(self.summary):,} settings, "
            f"{crashed:,} crashed{reused})"
        )

    def __str__(self) -> str:
        # Goals have other columns than shares, so they get a block of their own.
        blocks = grouped(map(_cells, self.summary), lambda cells: tuple(cells.keys())).items()
        tables = ([titles, *(tuple(line.values()) for line in lines)] for titles, lines in blocks)
        return "\n\n".join(map(_aligned, tables))


def summarised(rows: list[Row], n_reused: int = 0) -> Evaluation:
    """The evaluation of these trials, with a line of the summary for each of their settings."""
    groups = grouped(rows, Setting.of).items()
    summary = [setting._asdict() | _figures(own) for setting, own in groups]
    return Evaluation(rows, summary, n_reused)


def failure_interval(failures: int, trials: int) -> tuple[float, float]:
    """Clopper and Pearson's interval, with 2.5% on each side."""
    from scipy.special import betaincinv

    held = trials - failures
    low = float(betaincinv(failures, held + 1, 0.025)) if failures else 0.0
    high = float(betaincinv(failures + 1, held, 0.975)) if held else 1.0
    return low, high


def _figures(rows: list[Row]) -> Row:
    def values_of(name: str) -> list[float]:
        return [row[name] for row in rows if row[name] is not None]

    figures: Row = {"trials": len(rows), "crashed": len(values_of("crash"))}
    for name in "bound", "error", "seconds", "n_labels", "labeled":
        values = values_of(name)
        figures[f"mean_{name}"] = fmean(values) if values else None
        figures[f"se_{name}"] = stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
    verdicts, held = values_of("failed"), values_of("held")
    failures = verdicts.count(True)
    low, high = failure_interval(failures, len(verdicts)) if verdicts else (None, None)
    figures.update(failures=failures, failure_low=low, failure_high=high)
    return figures | {"held": held.count(True) if held else None}


def _cells(line: Row) -> dict[str, str]:
    """A line of the summary as text, by the title of each column."""

    def shown(name: str, style: str) -> str:
        return "-" if line[name] is None else format(line[name], style)

    cells = {name: line[name] for name in ("graph", "method", "learner")}
    is_goal = line["method"] in GOALS
    for name, style in ("goal" if is_goal else "share", "g"), ("trials", ","), ("crashed", ","):
        cells[name] = shown(name, style)
    if is_goal:
        cells.update(labels=shown("mean_n_labels", ",.0f"), labelled=shown("mean_labeled", ".2%"))
        cells["held"] = shown("held", ",")
    cells["bound"] = shown("mean_bound", ".2%")
    cells["missed" if line["method"] == "min_recall" else "error"] = shown("mean_error", ".2%")
    cells["failures"] = cells["failure rate"] = "-"
    if line["failure_low"] is not None:
        cells["failures"] = shown("failures", ",")
        cells["failure rate"] = between(line["failure_low"], line["failure_high"])
    return cells | {"seconds": shown("mean_seconds", ".3f")}


def _aligned(table: list[tuple[str, ...]]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place < _N_TEXT_COLUMNS else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(cells, widths, strict=True))
        )
        for cells in table
    )
