"""Matplotlib figures. They need no display, and leave pyplot's state alone."""

import io
import math
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError

try:
    import matplotlib
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter
except ImportError as error:
    raise ImportError('Plots need Matplotlib: install the extra "cutbound[plot]".') from error

from ._checks import probability
from ._disk import replacing
from ._shares import at_least, at_most, confidence_level
from ._typing import Array, PathLike
from .bounds import binary_bound, explicit_bound, implicit_bound, r_max
from .certificates.certificate import Certificate
from .certificates.goals import Goal
from .certificates.planning import LabelsNeeded
from .evaluation.figure import suite

__all__ = [
    "cut_bounds",
    "figure_1",
    "file_format",
    "learning_curve",
    "online",
    "progress",
    "save",
    "suite",
    "trusted",
]

_BOUND, _ERROR, _THIRD, _MARK = "#0072b2", "#d55e00", "#009e73", "#555555"
# Each format, with what leaves its date out, so that one figure always gives the same bytes.
_FORMATS: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
SETTINGS_LOCK = threading.RLock()  # Matplotlib's settings are global


def progress(goal: Goal, *, ax: Axes | None = None) -> Figure:
    """The labels that a campaign spent, against the errors left or the members found.

    Parameters
    ----------
    goal
        The `goal` of a campaign's certificate.
    ax
        The axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        Write it with `save`.

    Examples
    --------
    >>> from cutbound import Campaign, datasets
    >>> graph, truth = datasets.point_clouds(1000, separation=4, rng=0)
    >>> campaign = Campaign(graph, max_error=0.03, rng=0)
    >>> while len(batch := campaign.next_batch()):
    ...     campaign.record({vertex: truth[vertex] for vertex in batch})
    >>> figure = progress(campaign.certify().goal)
    """
    estimated = [step for step in goal.history if step.n_left is not None]
    places = [step.n_labels for step in estimated]
    spent = [0, *(step.n_labels for step in goal.history)]
    if goal.min_recall is None:
        ax = _panel(ax, "Rows that reviewers looked at", "Wrong labels left")
        left = [step.n_left or 0 for step in estimated]
        ax.plot(places, left, "o--", color=_ERROR, label="Estimated after each batch")
        allowed = goal.allowed(goal.n_rows, 0)
        ax.axhline(allowed, color=_MARK, linestyle=":", label=f"The goal allows {allowed:,}")
        proved, label = goal.most_left, f"Proved: at most {goal.most_left:,}"
    else:
        ax = _panel(ax, "Rows that reviewers looked at", "Members")
        found = [0, *(step.n_found for step in goal.history)]
        ax.plot(spent, found, "o-", color=_THIRD, label="Found")
        totals = [step.n_found + (step.n_left or 0) for step in estimated]
        ax.plot(places, totals, "--", color=_ERROR, label="All members, estimated")
        proved = goal.n_found + goal.most_left
        label = f"All members, proved: at most {proved:,}"
    ax.plot(goal.n_labels, proved, "D", color=_BOUND, markersize=8, label=label, clip_on=False)
    for start, step in zip(spent, goal.history, strict=False):
        if step.kind == "check":
            ax.axvspan(start, step.n_labels, color="0.92", zorder=0, label="The random check")
    ax.set_xlim(0, 1.04 * max(goal.n_labels, 1))
    ax.set_ylim(0, 1.1 * max(ax.dataLim.y1, 1))
    figure = _finished(ax, in_percent=False)
    # The curves may pass through any corner, so the legend stands above them.
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return figure


def trusted(
    certificate: Certificate, max_error: float | None = None, *, ax: Axes | None = None
) -> Figure:
    """The share of the labels that `Certificate.trusted` gives at each rate. Marks `max_error`.

    Parameters
    ----------
    certificate
        One that has trusted subsets: by holdout, by a campaign, or an audit with confidences.
    max_error
        A rate to mark, from 0 to 1.
    ax
        The axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        Write it with `save`.

    Examples
    --------
    >>> from cutbound import certify, datasets
    >>> graph, truth = datasets.planted_partition(1000, rng=0)
    >>> figure = trusted(certify(graph, datasets.hide_labels(truth, 0.3, rng=0)), 0.1)
    """
    subsets = certificate.trusted_subsets()
    # No rate gives a set that a larger one matches. All labels have the certificate's own bound.
    steps = [
        (subset.share, subset.bound)
        for place, subset in enumerate(subsets)
        if subset.share < 1 and all(subset.bound < larger.bound for larger in subsets[place + 1 :])
    ]
    ax = _panel(ax, "Trusted share of the predicted labels", "Share wrong, at most")
    if steps:
        shares, bounds = zip(*steps, strict=True)
        label = "The most confident labels"
        ax.plot(shares, bounds, "o-", drawstyle="steps-pre", color=_BOUND, label=label)
        ax.hlines(bounds[0], 0, shares[0], color=_BOUND)
    else:
        note = "No smaller set of labels has a lower bound."
        ax.text(0.5, 0.3, note, color=_MARK, ha="center", transform=ax.transAxes)
    for share, bound in steps:
        style: dict[str, Any] = {"ha": "right", "size": "small", "color": _BOUND}
        ax.annotate(at_most(bound), (share, bound), (-5, 5), textcoords="offset points", **style)
    label = f"All labels: {'no bound' if certificate.reason else at_most(certificate.bound)}"
    ax.plot([1], [certificate.bound], "D", color=_MARK, label=label)
    if max_error is not None:
        rate = probability("max_error", max_error, closed=True)
        chosen = certificate.trusted(rate)
        label = f"Asked for {100 * rate:g}%: {at_least(chosen.share)} trusted"
        ax.axhline(rate, color=_ERROR, linestyle="--", linewidth=1, label=label)
        if chosen.share:
            place = chosen.share, chosen.bound if chosen.share < 1 else certificate.bound
            ax.plot(*place, "o", color=_ERROR, fillstyle="none", markersize=11)
    ax.set_title(f"Certified error, with {confidence_level(certificate.delta)} confidence")
    ax.set_xlim(0, 1.04)
    ax.set_ylim(0, 1.3 * max(ax.dataLim.y1, 1e-4))  # with room for the legend
    ax.set_yticks([tick for tick in ax.get_yticks() if tick <= min(ax.get_ylim()[1], 1.001)])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return _finished(ax, corner="upper left")


def learning_curve(needed: LabelsNeeded, *, ax: Axes | None = None) -> Figure:
    """The measured errors, the range of bounds to expect, and where it meets the target.

    Parameters
    ----------
    needed
        The result of `labels_needed`.
    ax
        The axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        Write it with `save`.

    Examples
    --------
    >>> from cutbound import datasets, labels_needed
    >>> graph, truth = datasets.planted_partition(1000, rng=0)
    >>> needed = labels_needed(graph, datasets.hide_labels(truth, 0.1, rng=0), 0.1)
    >>> figure = learning_curve(needed)
    """
    counts, target = needed.label_counts, needed.target
    ax = _panel(ax, "Labels", "Share wrong")
    label = "Measured error, by training labels"
    ax.plot(needed.training_sizes, needed.errors, "o-", color=_ERROR, label=label)
    ax.plot(counts, needed.bounds, "--", color=_BOUND, label="Bound to expect")
    band = needed.bounds_low, needed.bounds_high
    ax.fill_between(counts, *band, color=_BOUND, alpha=0.2, linewidth=0, label="Its range")
    least, most = needed.training_sizes[[0, -1]]
    start = 0.8 * min(least, needed.low or least)
    ax.axvspan(most, counts[-1], color="0.94", zorder=0, label="Extrapolated")
    ax.axvspan(start, least, color="0.94", zorder=0)
    ax.axhline(target, color=_MARK, linestyle=":", label=f"Target: {100 * target:g}%")
    if needed.low is None:
        ax.set_title("Estimate: the target is out of reach")
    elif needed.total is None:
        ax.set_title(f"Estimate: too few labels to tell; {needed.low:,} or more")
    else:
        upper = "far more" if needed.high is None else f"{needed.high:,}"
        span = f"{needed.low:,} to {upper}"
        ax.set_title(f"Estimate: it takes about {needed.total:,} labels ({span})")
        ax.plot(needed.total, target, "D", color=_MARK, label="Labels needed")
    if needed.low is not None:
        ax.hlines(target, needed.low, needed.high or counts[-1], color=_MARK, linewidth=2.5)
    ax.set_xscale("log")
    ax.set_xlim(start, counts[-1])
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.xaxis.set_minor_formatter("")
    return _finished(ax)


def cut_bounds(
    *,
    n: int,
    n_labeled: int,
    k: int,
    min_k_cut: float,
    n_edges: int | None = None,
    total_weight: int | None = None,
    delta: float,
    errors: int = 0,
    cut: float | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Theorems 1 and 2 and, for two classes, Corollary 2, against the cut size. Marks `cut`.

    The level line is Lemma 1 with one prior weight for every labeling, whatever its cut.

    Parameters
    ----------
    n, n_labeled, k, min_k_cut, n_edges, total_weight, delta, errors
        As for `bounds.implicit_bound`, each as one number.
    cut
        A cut size to mark.
    ax
        The axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        Write it with `save`.

    Examples
    --------
    >>> figure = cut_bounds(n=1000, n_labeled=200, k=2, min_k_cut=10, delta=0.05, cut=30)
    """
    setting: dict[str, Any] = {
        "errors": errors,
        "n": n,
        "n_labeled": n_labeled,
        "min_k_cut": min_k_cut,
        "n_edges": n_edges,
        "total_weight": total_weight,
        "delta": delta,
    }
    heaviest = total_weight if n_edges is None else n_edges
    at_cut = implicit_bound(cut or 0, k=k, **setting)

    def possible(cuts: Array) -> Array:
        return cuts if heaviest is None else np.unique(np.minimum(np.ceil(cuts), heaviest))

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
    log_delta = math.log(delta) - n * math.log(k)
    uniform = r_max(errors, n=n, n_labeled=n_labeled, log_delta=log_delta)
    ax.axhline(uniform, color="0.65", linewidth=4, alpha=0.5, zorder=1, label="Uniform prior")
    if cut is not None:
        label = f"Cut of {cut:,.10g}: {at_most(at_cut)}"
        ax.plot([cut], [at_cut], "o", color=_MARK, label=label)
    edges = "" if n_edges is None else f"{n_edges:,} edges, "
    edges += "" if total_weight is None else f"total weight {total_weight:,}, "
    ax.set_title(
        f"{k:,} classes, {n_labeled:,} of {n:,} vertices labelled, {errors:,} missed\n"
        f"{edges}lightest {k}-cut {min_k_cut:,.10g}, δ = {delta:g}",
        size="medium",
    )
    return _finished(ax)


def figure_1() -> Figure:
    """Figure 1 of Hanneke, "An Analysis of Graph Cut Size for Transductive Learning" (2006).

    Returns
    -------
    Figure
        Write it with `save`.

    Examples
    --------
    >>> len(figure_1().axes)
    2
    """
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
    """The mistakes made by each round, and the bound on them if there is one.

    Parameters
    ----------
    rounds, mistakes, bounds
        Equally long lists: some rounds, and the running totals at each.
    ax
        The axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        Write it with `save`.

    Examples
    --------
    >>> figure = online([1, 2, 3], [0, 1, 1], [1, 2, 3])
    """
    columns = [np.asarray(c, float) for c in (rounds, mistakes, bounds) if c is not None]
    if any(column.ndim != 1 or column.shape != columns[0].shape for column in columns):
        shapes = ", ".join(str(column.shape) for column in columns)
        raise InputError(f"rounds, mistakes and bounds must be equally long lists, not {shapes}.")
    ax = _panel(ax, "Round", "Mistakes so far")
    ax.plot(columns[0], columns[1], color=_ERROR, label="Mistakes")
    if bounds is not None:
        ax.plot(columns[0], columns[2], "--", color=_BOUND, label="Bound")
    ax.set_title(f"Online prediction: mistakes{'' if bounds is None else ' against their bound'}")
    return _finished(ax, in_percent=False)


def save(figure: Figure, path: PathLike) -> None:
    """Write PNG, SVG or PDF, by the ending. The file appears whole or not at all.

    Parameters
    ----------
    figure
        Any Matplotlib figure.
    path
        The file to write or replace.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(online([1, 2], [0, 1]), f"{folder}/mistakes.svg")
    """
    picture = rendered(figure, file_format(path))
    with replacing(Path(path)) as draft:
        draft.write_bytes(picture)


def rendered(figure: Figure, format: str) -> bytes:
    """A picture's bytes. Matplotlib's own writer of PDF files would hide a full disk."""
    picture = io.BytesIO()
    with SETTINGS_LOCK, matplotlib.rc_context({"svg.hashsalt": "cutbound"}):
        figure.savefig(picture, format=format, dpi=150, metadata=_FORMATS[format])
    return picture.getvalue()


def file_format(path: PathLike) -> str:
    """The format that `save` would write. Call it to refuse a name before long work.

    Parameters
    ----------
    path
        A file's name. An ending that `save` would refuse is an InputError.

    Returns
    -------
    str
        "png", "svg" or "pdf".

    Examples
    --------
    >>> file_format("bound.PDF")
    'pdf'
    """
    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in _FORMATS:
        raise InputError("A picture's name must end in .png, .svg or .pdf.", file=path)
    return ending


def _panel(ax: Axes | None, x_name: str, y_name: str) -> Axes:
    if ax is None:
        ax = Figure(figsize=(6.4, 4.2), layout="constrained").add_subplot()
    ax.set(xlabel=x_name, ylabel=y_name)
    ax.grid(alpha=0.3)
    return ax


def _finished(ax: Axes, *, in_percent: bool = True, corner: Any = "best") -> Figure:
    ax.set_ylim(0, 1.05 * ax.get_ylim()[1])
    if in_percent:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        for axis in ax.xaxis, ax.yaxis:
            axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.legend(loc=corner)
    # The axes may belong to a subfigure.
    return ax.figure.figure
