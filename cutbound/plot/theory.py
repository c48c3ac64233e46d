"""Figures of the published cut bounds, and of an online predictor against its bound."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .._shares import at_most
from .._typing import Array
from ..bounds import binary_bound, explicit_bound, implicit_bound, r_max
from ..errors import InputError
from .canvas import BOUND, ERROR, MARK, THIRD, finished, panel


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

    ax = panel(ax, "Cut size", "Share wrong, at most")
    ax.plot(cuts, implicit_bound(cuts, k=k, **setting), color=BOUND, label="Theorem 1")
    ax.plot(cuts, explicit_bound(cuts, k=k, **setting), "--", color=ERROR, label="Theorem 2")
    if k == 2:
        ax.plot(cuts, binary_bound(cuts, **setting), ":", color=THIRD, label="Corollary 2")
    log_delta = math.log(delta) - n * math.log(k)
    uniform = r_max(errors, n=n, n_labeled=n_labeled, log_delta=log_delta)
    ax.axhline(uniform, color="0.65", linewidth=4, alpha=0.5, zorder=1, label="Uniform prior")
    if cut is not None:
        label = f"Cut of {cut:,.10g}: {at_most(at_cut)}"
        ax.plot([cut], [at_cut], "o", color=MARK, label=label)
    edges = "" if n_edges is None else f"{n_edges:,} edges, "
    edges += "" if total_weight is None else f"total weight {total_weight:,}, "
    ax.set_title(
        f"{k:,} classes, {n_labeled:,} of {n:,} vertices labelled, {errors:,} missed\n"
        f"{edges}lightest {k}-cut {min_k_cut:,.10g}, δ = {delta:g}",
        size="medium",
    )
    ax.legend()
    return finished(ax)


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
    for place, k in enumerate((2, 4), start=1):
        ax, lightest = figure.add_subplot(1, 2, place), 10 * (k - 1)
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
    ax = panel(ax, "Round", "Mistakes so far")
    ax.plot(columns[0], columns[1], color=ERROR, label="Mistakes")
    if bounds is not None:
        ax.plot(columns[0], columns[2], "--", color=BOUND, label="Bound")
    ax.set_title(f"Online prediction: mistakes{'' if bounds is None else ' against their bound'}")
    ax.legend()
    return finished(ax, in_percent=False)
