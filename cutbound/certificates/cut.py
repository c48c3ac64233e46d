"""Hanneke's Theorem 1 on any graph: a labeling is as believable as its cut is light.

This module takes no minimum cut from its caller. It gets one from `proved_floor`, which returns a
lower bound and drops the cut itself, so a heuristic or sampled cut has no way in.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from .._kernels.orders import stable_order
from .._typing import Array
from ..bounds.cut_bounds import CutPrior
from ..bounds.tails import log_binomial, most_hidden_errors
from ..cuts.minor import Minor
from ..graph.container import Graph
from ..labels.labels import merged_classes
from ..labels.sample import Sample
from ..learners.prediction import Labeling
from .counts import log_forest_count, log_paper_count, proved_floor, whole_units
from .evidence import Evidence, Inputs
from .tail import log_risk


class _Checked(NamedTuple):
    """A labeling of a graph or of one component, and what the sample shows of it."""

    minor: Minor
    codes: Array
    errors: int
    n_checked: int
    n_hidden: int
    delta: float
    spent_nats: float  # on naming the classes, and on a component's share of delta

    @property
    def population(self) -> int:
        return self.n_checked + self.n_hidden

    def log_delta(self, nats: float = 0.0) -> float:
        return log_risk(self.delta, self.spent_nats + nats)

    @property
    def prior_for_any_weights(self) -> CutPrior:
        return CutPrior.for_any_weights(self.population, self.n_checked)

    def most_errors(self, nats: float) -> int:
        risk = self.log_delta(nats)
        return int(most_hidden_errors(self.errors, self.n_checked, self.n_hidden, risk))


def _within_seen_classes(labeling: Labeling, sample: Sample) -> Labeling:
    """The labeling, with the commonest given class in place of any class that was not given."""
    classes, own, seen = merged_classes(labeling.classes, sample.given.classes)
    code_of = np.full(len(classes), np.bincount(sample.given.codes).argmax(), np.int32)
    code_of[seen] = np.arange(len(seen))
    return labeling._replace(
        codes=code_of[own][labeling.codes], classes=sample.given.classes, table=None
    )


def cut_evidence(inputs: Inputs) -> Evidence:
    assert inputs.returned is not None  # as this method has a default learner
    graph, sample = inputs.trainer.graph, inputs.sample
    labeling = _within_seen_classes(inputs.returned, sample)
    k, naming_nats = sample.class_budget(inputs.n_classes)
    minor, _ = Minor.of(graph)
    answered = sample.drawn.answered
    missed = np.concatenate([answered.vertices[labeling.mistakes(answered)], sample.drawn.skipped])
    tallies = len(missed), len(sample.drawn), sample.n_unseen
    whole = _Checked(minor, labeling.codes, *tallies, inputs.delta, naming_nats)
    cut = minor.cut(labeling.codes)
    details: dict[str, Any] = {"n_classes": k, "cut": cut if isinstance(cut, int) else float(cut)}

    if k == 1:
        most = whole.most_errors(0)
    elif not inputs.as_published:
        most = _by_least_count(whole, graph.n_components, k, details)
    elif graph.n_components < k:
        most = _by_theorem(whole, k, details)
    else:
        details |= {"count": "paper", "components": graph.n_components}
        most = _by_components(graph, sample, whole, missed, k)
    reason = _why_vacuous(graph, whole, details)
    return Evidence(
        labeling, sample.drawn, whole.errors, most + len(sample.skipped), details, reason
    )


def _by_least_count(checked: _Checked, n_components: int, k: int, details: dict[str, Any]) -> int:
    minor = checked.minor
    cut = minor.cut(checked.codes)
    counts = {"all": minor.n * math.log(k), "forest": log_forest_count(minor, n_components, k, cut)}
    if n_components < k <= minor.n:
        floor = proved_floor(minor, k, as_published=False)
        details["min_k_cut"] = float(floor)
        counts["paper"] = log_paper_count(minor.n, k, cut, floor)
    details["count"] = min(counts, key=counts.__getitem__)
    details["log_count"] = counts[details["count"]]
    return checked.most_errors(checked.prior_for_any_weights.nats(cut, details["log_count"]))


def _by_theorem(checked: _Checked, k: int, details: dict[str, Any]) -> int:
    """The most errors by Theorem 1 or Corollary 1, for fewer than k components."""
    minor = checked.minor
    if minor.n < k:
        return checked.most_errors(minor.n * math.log(k))
    cut, floor = minor.cut(checked.codes), proved_floor(minor, k, as_published=True)
    log_count = log_paper_count(minor.n, k, cut, floor)
    details |= {"count": "paper", "min_k_cut": float(floor), "log_count": log_count}
    if (units := whole_units(minor.weights)) is None:
        return checked.most_errors(checked.prior_for_any_weights.nats(cut, log_count))
    scale, total = units
    prior = CutPrior.for_whole_weights(
        minor.n, checked.n_checked, k, float(floor * scale), total, checked.log_delta()
    )
    return checked.most_errors(prior.nats(int(cut * scale), log_count))


def _by_components(graph: Graph, sample: Sample, whole: _Checked, missed: Array, k: int) -> int:
    """The sum of the components' bounds, as in the paper's footnote 3.

    Given how many labels each component got, they are uniform within it.
    """

    def tally(vertices: Array) -> Array:
        return np.bincount(graph.components[vertices], minlength=graph.n_components)

    sizes, checked = np.bincount(graph.components), tally(sample.drawn.vertices)
    hidden, errors = sizes - checked - tally(sample.known.vertices), tally(missed)
    # Shares of delta follow the counts alone.
    active = np.flatnonzero((checked > 0) & (hidden > 0))
    spent = whole.spent_nats + np.log1p((hidden[active].sum() - hidden[active]) / hidden[active])
    # Even a cut of 0 costs this much, which rules out most small components at a glance.
    least_nats = np.minimum(sizes[active], k - 1) * math.log(k)
    risks = log_risk(whole.delta, spent + least_nats)
    at_best = most_hidden_errors(errors[active], checked[active], hidden[active], risks)
    is_hopeful = at_best < hidden[active]

    vertices = stable_order(graph.components)
    edges = stable_order(graph.components[graph.tails])
    starts, edge_starts = (np.concatenate([[0], np.cumsum(c)]) for c in (sizes, tally(graph.tails)))
    local = np.empty(graph.n, np.int32)
    local[vertices] = np.arange(graph.n) - np.repeat(starts[:-1], sizes)
    most = hidden.copy()
    for c, nats in zip(active[is_hopeful], spent[is_hopeful], strict=True):
        own = edges[edge_starts[c] : edge_starts[c + 1]]
        minor = Minor(
            int(sizes[c]), local[graph.tails[own]], local[graph.heads[own]], graph.weights[own]
        )
        codes = whole.codes[vertices[starts[c] : starts[c + 1]]]
        part = _Checked(minor, codes, errors[c], checked[c], hidden[c], whole.delta, nats)
        most[c] = _by_theorem(part, k, {})
    return int(most.sum())


def _why_vacuous(graph: Graph, checked: _Checked, details: dict[str, Any]) -> str:
    facts = f"The labeling cuts a weight of {details['cut']:,.6g}"
    if "min_k_cut" in details:
        facts += f", against {details['min_k_cut']:,.6g} in the place of the lightest k-cut"
    elif graph.n_components > 1:
        facts += f" in a graph of {graph.n_components:,} components"
    if "log_count" in details:
        log_samples = float(log_binomial(checked.population, checked.n_checked))
        room = max(log_samples + checked.log_delta(), 0)
        facts += (
            f". Up to e^{details['log_count']:,.0f} labelings cut as little, and "
            f"{checked.n_checked:,} labels can rule out at most e^{room:,.0f}"
        )
    return f'{facts}. The method "holdout" will do better, or "tree" to cover every labeling.'
