"""Matplotlib figures. They need no display, and leave pyplot's state alone."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

try:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter
except ImportError as error:
    raise ImportError('Plots need Matplotlib: install the extra "cutbound[plot]".') from error

from ._disk import replacing
from ._typing import Array, PathLike
from .bounds import binary_bound, explicit_bound, implicit_bound

if TYPE_CHECKING:
    from .certificates.certificate import Certificate
    from .certificates.planning import LabelsNeeded
    from .evaluation.summary import Evaluation

__all__ = [
    "cut_bounds",
    "figure_1",
    "file_format",
    "learning_curve",
    "online",
    "save",
    "suite",
    "trusted",
]

_BOUND, _ERROR, _THIRD, _MARK = "#0072b2", "#d55e00", "#009e73", "#555555"
_FORMATS = ("png", "svg", "pdf")


def trusted(certificate: "Certificate", *, ax: Axes | None = None) -> Figure:
    """The bound on the error of the most confident labels, against their share."""
    subsets = certificate.trusted_subsets()
    ax = _panel(ax, "Trusted share of the predicted labels", "Share wrong, at most")
    if subsets:
        shares, bounds = zip(*((subset.share, subset.bound) for subset in subsets), strict=True)
        ax.plot(shares, bounds, "o-", color=_BOUND, label="The most confident labels")
    label = f"All labels, as a separate statement: {_rounded_up(certificate.bound)}"
    ax.axhline(certificate.bound, color=_MARK, linestyle="--", label=label)
    ax.set_title(f"Certified error at delta = {certificate.delta:g}")
    ax.set_xlim(0, 1.02)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return _finished(ax)


def learning_curve(needed: "LabelsNeeded", *, ax: Axes | None = None) -> Figure:
    """The measured errors, the bound to expect from more labels, and where it meets the target."""
    ax = _panel(ax, "Labels", "Share wrong")
    ax.plot(needed.label_counts, needed.bounds, color=_BOUND, label="Bound to expect")
    label = "Measured error, by training labels"
    ax.plot(needed.training_sizes, needed.errors, "o", color=_ERROR, label=label)
    ax.axhline(needed.target, color=_MARK, linestyle="--", label=f"Target: {needed.target:.1%}")
    if needed.total is None:
        ax.set_title("Estimate: the target is out of reach")
    else:
        ax.plot(needed.total, needed.target, "D", color=_MARK, label="Labels needed")
        ax.set_title(f"Estimate: the target takes about {needed.total:,} labels")
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return _finished(ax)


def cut_bounds(
    *,
    n: int,
    n_labeled: int,
    k: int,
    min_k_cut: float,
    n_edges: int | None,
    delta: float,
    errors: int = 0,
    cut: float | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Theorems 1 and 2 and, for two classes, Corollary 2, against the cut size. Marks `cut`."""
    setting: dict[str, Any] = {
        "errors": errors,
        "n": n,
        "n_labeled": n_labeled,
        "min_k_cut": min_k_cut,
        "n_edges": n_edges,
        "delta": delta,
    }
    at_cut = implicit_bound(cut or 0, k=k, **setting)

    def possible(cuts: Array) -> Array:
        return cuts if n_edges is None else np.unique(np.minimum(np.ceil(cuts), n_edges))

    # The axis ends just after Theorem 1 has reached 1, as it has by n times the lightest cut.
    probes = possible(min_k_cut * np.geomspace(1, n, 200))
    is_void = implicit_bound(probes, k=k, **setting) >= 1
    end = max(probes[is_void.argmax() if is_void.any() else -1], cut or 0)
    cuts = possible(1.05 * end * np.linspace(0, 1, 400) ** 2)

    ax = _panel(ax, "Cut size", "Share wrong, at most")
    ax.plot(cuts, implicit_bound(cuts, k=k, **setting), color=_BOUND, label="Theorem 1")
    ax.plot(cuts, explicit_bound(cuts, k=k, **setting), "--", color=_ERROR, label="Theorem 2")
    if k == 2:
        ax.plot(cuts, binary_bound(cuts, **setting), ":", color=_THIRD, label="Corollary 2")
    if cut is not None:
        label = f"Cut of {cut:,.10g}: {_rounded_up(at_cut)}"
        ax.plot([cut], [at_cut], "o", color=_MARK, label=label)
    ax.set_title(f"{k:,} classes, {n_labeled:,} of {n:,} vertices labelled")
    return _finished(ax)


def figure_1() -> Figure:
    """Figure 1 of Hanneke, "An Analysis of Graph Cut Size for Transductive Learning" (2006)."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    for panel, k in enumerate((2, 4), start=1):
        ax, lightest = figure.add_subplot(1, 2, panel), 10 * (k - 1)
        cut_bounds(
            n=10_000, n_labeled=500, k=k, min_k_cut=lightest, n_edges=10**6, delta=0.01, ax=ax
        )
    return figure


def online(
    rounds: ArrayLike,
    mistakes: ArrayLike,
    bounds: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """The mistakes made by each round, and the bound on them if there is one."""
    columns = [np.asarray(c, float) for c in (rounds, mistakes, bounds) if c is not None]
    if any(column.ndim != 1 or column.shape != columns[0].shape for column in columns):
        shapes = ", ".join(str(column.shape) for column in columns)
        raise ValueError(f"rounds, mistakes and bounds must be equally long lists, not {shapes}.")
    ax = _panel(ax, "Round", "Mistakes so far")
    ax.plot(columns[0], columns[1], color=_ERROR, label="Mistakes")
    if bounds is not None:
        ax.plot(columns[0], columns[2], "--", color=_BOUND, label="Bound")
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return _finished(ax, in_percent=False)


def suite(evaluation: "Evaluation") -> Figure:
    """For each setting of `evaluate`: the mean bound and error, and how often the bound failed."""
    summary = evaluation.summary
    if not summary:
        raise ValueError("The evaluation has no results to draw.")
    bound, error, low, high = (
        np.array([row[key] for row in summary], float)
        for key in ("mean_bound", "mean_error", "failure_low", "failure_high")
    )
    places = np.arange(len(summary))
    figure = Figure(figsize=(11, 1.6 + 0.28 * len(summary)), layout="constrained")
    means, failures = figure.subplots(1, 2, sharey=True, width_ratios=[5, 2])
    means.hlines(places, error, bound, color="0.7")
    means.plot(bound, places, "s", color=_BOUND, label="Mean bound", clip_on=False)
    means.plot(error, places, "o", color=_ERROR, label="Mean true error", clip_on=False)
    means.set_yticks(places, map(_setting_name, summary), parse_math=False, usetex=False)
    means.set_ylim(len(summary) - 0.5, -0.5)
    failures.hlines(places, low, high, color=_MARK, linewidth=1)
    rates = [row["failures"] / max(row["trials"] - row["crashed"], 1) for row in summary]
    failures.plot(np.where(np.isnan(low), np.nan, rates), places, "o", color=_MARK, clip_on=False)
    for ax, name in (means, "Share wrong"), (failures, "Failures, 95% interval"):
        ax.set_xlabel(name)
        ax.set_xlim(left=0)
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        ax.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def save(figure: Figure, path: PathLike) -> None:
    """Write PNG, SVG or PDF, by the ending. The file appears whole or not at all."""
    # In memory, as Matplotlib's PDF writer hides a failed write behind an error of its own.
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format(path), dpi=150)
    with replacing(Path(path)) as draft:
        draft.write_bytes(picture.getvalue())


def file_format(path: PathLike) -> str:
    """The format that `save` would write. Call it to refuse a name before long work."""
    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in _FORMATS:
        raise ValueError(f"{path}: A picture's name must end in .png, .svg or .pdf.")
    return ending


def _rounded_up(bound: float) -> str:
    """A bound must not read as smaller than it is."""
    return f"{np.ceil(round(1000 * bound, 9)) / 1000:.1%}"


def _setting_name(row: Mapping[str, Any]) -> str:
    graph = str(row["graph"])
    # A long path would leave the panels no room, and its end says the most.
    parts = [graph if len(graph) <= 36 else "…" + graph[-35:], row["method"], row["learner"]]
    if (row["share"] or 0) > 0:
        parts.append(f"{100 * row['share']:g}%")
    name = ", ".join(str(part) for part in parts if part)
    return name + (f" ({row['crashed']:,} crashed)" if row["crashed"] else "")


def _panel(ax: Axes | None, x_name: str, y_name: str) -> Axes:
    if ax is None:
        ax = Figure(figsize=(6.4, 4.2), layout="constrained").add_subplot()
    ax.set(xlabel=x_name, ylabel=y_name)
    ax.grid(alpha=0.3)
    return ax


def _finished(ax: Axes, *, in_percent: bool = True) -> Figure:
    ax.set_ylim(0, 1.05 * ax.get_ylim()[1])
    if in_percent:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend()
    # The axes may belong to a subfigure.
    return ax.figure.figure
