"""A suite's figure: a panel for each graph."""

import itertools
import math
import re
import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator

from .._typing import Array
from ..errors import InputError
from ..evaluation.settings import Row, Setting, conditions, grouped, percentage, series_names
from ..evaluation.summary import Evaluation


class Curve(NamedTuple):
    key: str
    name: str
    linestyle: str
    is_hollow: bool


class Look(NamedTuple):
    color: str
    marker: str


_ERROR_AND_BOUND = [Curve("error", "True error", "-", False), Curve("bound", "Bound", "--", True)]
_SPENT = [Curve("labeled", "Mean", "-", False)]
# By the kind of setting: the names of the two axes, and the curves of each series.
_CONTENTS = {
    "share": ("Labelled share", "Share wrong", _ERROR_AND_BOUND),
    "online": ("Online predictor", "Share wrong", _ERROR_AND_BOUND),
    "max_error": ("Error goal", "Share labelled", _SPENT),
    "min_recall": ("Recall goal", "Share labelled", _SPENT),
}
# Okabe and Ito's colours, which readers with any colour vision can tell apart.
_COLORS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"
_MARKERS = "osD^vP"
_GREY = "#555555"
_SPREAD = 0.1, 0.9
_BAR_GAP = 0.3  # between a series' error and its bound, where two series are 1 apart
_MOST_COLUMNS = 4
_PANEL_INCHES = 2.7, 2.2
_LEAST_WIDTH_INCHES = 5.4
_TITLE_LETTERS = 30  # in a line
# Users' names are drawn as they are, never as mathematics.
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


def suite(evaluation: Evaluation) -> Figure:
    """A panel for each graph of `evaluate`, with a curve for each method and learner.

    The curves show the mean error and the mean bound over the labelled share, or the labels spent
    over the goal. A band or a bar spans the middle 80% of the trials. A line below the panels
    states the method, delta and the number of trials.

    Parameters
    ----------
    evaluation
        The result of `evaluate`.

    Returns
    -------
    Figure
        Write it with `save`.

    Examples
    --------
    >>> from cutbound import evaluate
    >>> result = evaluate("planted_partition:n=500", shares=[0.1, 0.2], trials=2, n_jobs=1)
    >>> len(suite(result).axes)
    1
    """
    trials = grouped(evaluation.rows, Setting.of)
    if not trials:
        raise InputError("has no results to draw.", argument="evaluation")
    blocks = grouped(trials, lambda setting: setting.kind)
    counts = [len({setting.graph for setting in settings}) for settings in blocks.values()]
    # As few rows as the width allows, and those as evenly filled as they can be.
    n_columns = math.ceil(max(counts) / math.ceil(max(counts) / _MOST_COLUMNS))
    heights = [1.4 + _PANEL_INCHES[1] * math.ceil(count / n_columns) for count in counts]
    width = max(_PANEL_INCHES[0] * n_columns, _LEAST_WIDTH_INCHES)
    figure = Figure(figsize=(width, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(blocks), squeeze=False, height_ratios=heights)
    for part, settings in zip(parts.flat, blocks.values(), strict=True):
        _draw_block(part, {setting: trials[setting] for setting in settings}, n_columns)
        lines = [line for line in evaluation.summary if Setting.of(line) in settings]
        part.supxlabel(conditions(lines, evaluation.rows[0]["delta"]), fontsize="small", **_PLAIN)
    return figure


def _draw_block(part: SubFigure, trials: dict[Setting, list[Row]], n_columns: int) -> None:
    """The panels and the legend for settings of one kind."""
    settings = list(trials)
    x_name, y_name, curves = _CONTENTS[settings[0].kind]
    names = series_names(settings)
    styles = map(Look, itertools.cycle(_COLORS), itertools.cycle(_MARKERS))
    looks = dict(zip(dict.fromkeys(names.values()), styles, strict=False))
    graphs = list(dict.fromkeys(setting.graph for setting in settings))
    levels = sorted({setting.level for setting in settings if setting.level is not None})
    grid = part.add_gridspec(math.ceil(len(graphs) / n_columns), n_columns)
    for place, graph in enumerate(graphs):
        ax = part.add_subplot(grid[place])
        own = sorted((each for each in settings if each.graph == graph), key=lambda s: s.level or 0)
        for turn, (name, look) in enumerate(looks.items()):
            series = [setting for setting in own if names[setting] == name]
            if not series:
                continue
            for step, curve in enumerate(curves):
                # With one share there is no curve, so the bars stand side by side.
                beside = turn + _BAR_GAP * (step - (len(curves) - 1) / 2)
                xs = [setting.level if len(levels) > 1 else beside for setting in series]
                _draw_curve(ax, xs, [trials[setting] for setting in series], curve, look)
        ax.set_title(_title(own, trials), fontsize="medium", **_PLAIN)
        _set_axes(ax, levels, len(looks))
        if place % n_columns == 0:
            ax.set_ylabel(y_name)
        if place + n_columns >= len(graphs):
            ax.set_xlabel(f"{x_name}: {percentage(levels[0])}" if len(levels) == 1 else x_name)
    _add_legend(part, looks, curves, n_columns)


def _draw_curve(ax: Axes, xs: list[Any], groups: list[list[Row]], curve: Curve, look: Look) -> None:
    mean, low, high = np.array([_mean_and_spread(rows, curve.key) for rows in groups]).T
    if len(xs) > 1:
        ax.fill_between(xs, low, high, color=look.color, alpha=0.18, linewidth=0)
    else:
        ax.vlines(xs, low, high, color=look.color, alpha=0.35, linewidth=7)
    ax.plot(xs, mean, clip_on=False, **_line_style(curve, look))


def _mean_and_spread(rows: list[Row], key: str) -> Array:
    values = [row[key] for row in rows if row[key] is not None]
    return np.r_[np.mean(values), np.quantile(values, _SPREAD)] if values else np.full(3, np.nan)


def _line_style(curve: Curve, look: Look) -> dict[str, Any]:
    face = "white" if curve.is_hollow else look.color
    return look._asdict() | {"linestyle": curve.linestyle, "markerfacecolor": face, "markersize": 4}


def _title(settings: list[Setting], trials: dict[Setting, list[Row]]) -> str:
    graph, focus = settings[0].graph, settings[0].focus
    title = graph if focus is None else f"{graph}, class {focus}"
    if len(title) > _TITLE_LETTERS:
        title = re.sub(r"([:,])(?=[^\W\d])", r"\1 ", title)  # so that it wraps between settings
    # Of a long path, the end says the most.
    lines = textwrap.wrap(title if len(title) <= 60 else f"…{title[-55:]}", _TITLE_LETTERS)
    crashed = sum(row["crash"] is not None for setting in settings for row in trials[setting])
    return "\n".join([*lines, f"({crashed:,} crashed)"] if crashed else lines)


def _set_axes(ax: Axes, levels: list[float], n_series: int) -> None:
    if len(levels) <= 1:
        ax.set(xticks=[], xlim=(-0.5, n_series - 0.5))
    else:
        if 0 < 8 * levels[0] <= levels[-1]:
            ax.set_xscale("log")
            ax.xaxis.set_minor_locator(NullLocator())
        ticks = levels[:: math.ceil(len(levels) / 5)]
        ax.set_xticks(ticks, map(percentage, ticks))
    ax.set_ylim(0, ax.get_ylim()[1])
    ax.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    ax.yaxis.set_major_formatter(lambda share, _: percentage(share))
    ax.tick_params(labelsize="small")
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(alpha=0.25)


def _add_legend(
    part: SubFigure, looks: dict[str, Look], curves: list[Curve], n_columns: int
) -> None:
    handles: list[Any] = [Line2D([], [], **_line_style(curves[0], each)) for each in looks.values()]
    handles += [Line2D([], [], **_line_style(curve, Look(_GREY, "o"))) for curve in curves]
    handles.append(Patch(color=_GREY, alpha=0.25, linewidth=0))
    names = [*looks, *(curve.name for curve in curves), "Middle 80% of the trials"]
    n_rows = math.ceil(len(names) / max(n_columns + 1, 3))
    # Matplotlib would drop a name that begins with an underscore, so the names are set afterwards.
    legend = part.legend(
        handles,
        ["name"] * len(names),
        loc="outside upper center",
        ncols=math.ceil(len(names) / n_rows),
        frameon=False,
        fontsize="small",
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **_PLAIN)
