"""Figures of a goal, of a certificate, and of the labels that a bound needs."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from .._checks import probability
from .._shares import at_least, at_most, confidence_level
from ..certificates.certificate import Certificate
from ..certificates.goals import Goal
from ..certificates.planning import LabelsNeeded
from .canvas import BOUND, ERROR, MARK, THIRD, finished, legend_above, panel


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
        ax = panel(ax, "Rows that reviewers looked at", "Wrong labels left")
        left = [step.n_left or 0 for step in estimated]
        ax.plot(places, left, "o--", color=ERROR, label="Estimated after each batch")
        allowed = goal.allowed(goal.n_rows, 0)
        ax.axhline(allowed, color=MARK, linestyle=":", label=f"The goal allows {allowed:,}")
        proved, label = goal.most_left, f"Proved: at most {goal.most_left:,}"
    else:
        ax = panel(ax, "Rows that reviewers looked at", "Members")
        found = [0, *(step.n_found for step in goal.history)]
        ax.plot(spent, found, "o-", color=THIRD, label="Found")
        totals = [step.n_found + (step.n_left or 0) for step in estimated]
        ax.plot(places, totals, "--", color=ERROR, label="All members, estimated")
        proved = goal.n_found + goal.most_left
        label = f"All members, proved: at most {proved:,}"
    ax.plot(goal.n_labels, proved, "D", color=BOUND, markersize=8, label=label, clip_on=False)
    for start, step in zip(spent, goal.history, strict=False):
        if step.kind == "check":
            ax.axvspan(start, step.n_labels, color="0.92", zorder=0, label="The random check")
    ax.set_xlim(0, 1.04 * max(goal.n_labels, 1))
    ax.set_ylim(0, 1.1 * max(ax.dataLim.y1, 1))
    legend_above(ax)
    return finished(ax, in_percent=False)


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
    ax = panel(ax, "Trusted share of the predicted labels", "Share wrong, at most")
    if steps:
        shares, bounds = zip(*steps, strict=True)
        label = "The most confident labels"
        ax.plot(shares, bounds, "o-", drawstyle="steps-pre", color=BOUND, label=label)
        ax.hlines(bounds[0], 0, shares[0], color=BOUND)
    else:
        note = "No smaller set of labels has a lower bound."
        ax.text(0.5, 0.3, note, color=MARK, ha="center", transform=ax.transAxes)
    for share, bound in steps:
        style: dict[str, Any] = {"ha": "right", "size": "small", "color": BOUND}
        ax.annotate(at_most(bound), (share, bound), (-5, 5), textcoords="offset points", **style)
    label = f"All labels: {'no bound' if certificate.reason else at_most(certificate.bound)}"
    ax.plot([1], [certificate.bound], "D", color=MARK, label=label)
    if max_error is not None:
        rate = probability("max_error", max_error, closed=True)
        chosen = certificate.trusted(rate)
        label = f"Asked for {100 * rate:g}%: {at_least(chosen.share)} trusted"
        ax.axhline(rate, color=ERROR, linestyle="--", linewidth=1, label=label)
        if chosen.share:
            place = chosen.share, chosen.bound if chosen.share < 1 else certificate.bound
            ax.plot(*place, "o", color=ERROR, fillstyle="none", markersize=11)
    legend_above(ax, f"Certified error, with {confidence_level(certificate.delta)} confidence")
    ax.set_xlim(0, 1.04)
    ax.set_ylim(0, 1.1 * max(ax.dataLim.y1, 1e-4))
    ax.set_yticks([tick for tick in ax.get_yticks() if tick <= min(ax.get_ylim()[1], 1.001)])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return finished(ax)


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
    ax = panel(ax, "Labels", "Share wrong")
    label = "Measured error, by training labels"
    ax.plot(needed.training_sizes, needed.errors, "o-", color=ERROR, label=label)
    ax.plot(counts, needed.bounds, "--", color=BOUND, label="Bound to expect")
    band = needed.bounds_low, needed.bounds_high
    ax.fill_between(counts, *band, color=BOUND, alpha=0.2, linewidth=0, label="Its range")
    least, most = needed.training_sizes[[0, -1]]
    start = 0.8 * min(least, needed.low or least)
    ax.axvspan(most, counts[-1], color="0.94", zorder=0, label="Extrapolated")
    ax.axvspan(start, least, color="0.94", zorder=0)
    ax.axhline(target, color=MARK, linestyle=":", label=f"Target: {100 * target:g}%")
    if needed.low is None:
        ax.set_title("Estimate: the target is out of reach")
    elif needed.total is None:
        ax.set_title(f"Estimate: too few labels to tell; {needed.low:,} or more")
    else:
        upper = "far more" if needed.high is None else f"{needed.high:,}"
        span = f"{needed.low:,} to {upper}"
        ax.set_title(f"Estimate: it takes about {needed.total:,} labels ({span})")
        ax.plot(needed.total, target, "D", color=MARK, label="Labels needed")
    if needed.low is not None:
        ax.hlines(target, needed.low, needed.high or counts[-1], color=MARK, linewidth=2.5)
    ax.set_xscale("log")
    ax.set_xlim(start, counts[-1])
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.xaxis.set_minor_formatter("")
    ax.legend()
    return finished(ax)
