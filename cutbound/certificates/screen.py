"""Tests that catch labels which are plainly not a uniform sample. Passing proves nothing.

Each compares counts with their exact hypergeometric law, so hubs raise no false alarm.
"""

import math

import numpy as np

from .._random import Streams
from .._typing import Array
from ..bounds.tails import log_binomial, log_smaller_tail
from ..graph.container import Graph
from ..labels.sample import Sample
from ..learners.training import Trainer
from .echoes import echoes, echoing_feature
from .leaks import sign_of_leak

FALSE_ALARMS = 1e-4
# A reason is plain text, which is read both in Python and on the command line.
UNLESS_IT_PREDATES = (
    "If it was fixed before the sample was drawn, say so with predates_draw (--predates-draw)."
)
_QUANTILES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99, 0.999])


def reason_to_withhold(
    trainer: Trainer,
    sample: Sample,
    *,
    assume_random: bool,
    predates_draw: bool,
) -> str | None:
    """Why no bound should be given for this sample, or None."""
    sample = sample.contested_as_known()
    drawn, features, allowance = sample.drawn, trainer.features, FALSE_ALARMS
    if not len(drawn):
        return None
    if features is not None:
        allowance /= 2
        if leak := sign_of_leak(features, drawn.vertices, sample.known.vertices, allowance):
            return (
                f"The features may give the labels away: {leak}. Use only features that were "
                "fixed before the sample was drawn."
            )
    if not predates_draw and (echo := _echo(trainer, sample)):
        return (
            f"{echo} reproduces the drawn labels, or all but a few, so it may have been made from "
            f"them. Leave it out. {UNLESS_IT_PREDATES}"
        )
    if assume_random:
        return None
    if (sign := sign_of_bias(trainer.graph, sample, trainer.streams, allowance)) is None:
        return None
    return (
        f"The labelled vertices do not look like a uniform random sample: {sign}. If they were "
        "chosen, pass them as known and draw fresh ones with sample_vertices or cutbound sample. "
        "If they really were drawn uniformly, say so with assume_random (--assume-random)."
    )


def _echo(trainer: Trainer, sample: Sample) -> str | None:
    """The input that repeats the drawn labels, as the subject of a sentence, or None."""
    if not len(drawn := sample.drawn.answered):
        return None
    machine = trainer.machine_labels
    if machine is not None and echoes(machine.labels.per_vertex(sample.n), drawn):
        return "The column of machine labels"
    if trainer.features is None or (name := echoing_feature(trainer.features, drawn)) is None:
        return None
    return f"The feature {name!r}"


def sign_of_bias(graph: Graph, sample: Sample, streams: Streams, false_alarms: float) -> str | None:
    """What is odd about the sample, as a clause, or None."""
    drawn, outside = sample.drawn.vertices, sample.known.vertices
    share = false_alarms / 3
    if excess := _excess(graph.degrees, outside, drawn, share):
        return f"of the {len(drawn):,} labelled vertices, {excess}"

    # Given one random half of the sample, the other is uniform among the remaining vertices.
    first, second = np.array_split(streams.of("screen", salt=drawn).permutation(drawn), 2)
    contacts = np.zeros(graph.n, np.int32)
    for block, members in graph.blocks.holding(np.sort(first)):
        np.add.at(contacts, block.neighbors_of(members), np.int32(1))
    if excess := _excess(contacts, np.concatenate([outside, first]), second, share):
        return (
            f"the edges among them are unusual: counted from {len(second):,} vertices in one half "
            f"to the other half, {excess}"
        )
    if sample.is_ranked or not len(sample.drawn.answered):
        return None
    return _equal_counts(np.bincount(sample.drawn.answered.codes), graph.n - len(outside), share)


def _excess(values: Array, outside: Array, drawn: Array, false_alarms: float) -> str | None:
    """A clause if too many or too few of the `drawn` vertices pass some number of neighbours."""
    histogram = np.bincount(values)
    histogram -= np.bincount(values[outside], minlength=len(histogram))
    at_most = np.cumsum(histogram)
    n, n_drawn = at_most[-1], len(drawn)
    thresholds = np.unique(np.searchsorted(at_most, _QUANTILES * n))
    above = n - at_most[thresholds]
    seen = n_drawn - np.searchsorted(np.sort(values[drawn]), thresholds, side="right")
    log_chances = log_smaller_tail(seen, n, n_drawn, above)
    worst = log_chances.argmin()
    # Both tails of every threshold.
    if log_chances[worst] > math.log(false_alarms / (2 * len(thresholds))):
        return None
    return (
        f"{seen[worst]:,} have more than {thresholds[worst]:,} neighbours, where about "
        f"{n_drawn * above[worst] / n:,.0f} would by chance"
    )


def _equal_counts(counts: Array, population: int, false_alarms: float) -> str | None:
    """A clause if all classes have as many labels, which even equally large ones hardly would."""
    k, each = len(counts), int(counts[0])
    if (counts != each).any():
        return None
    log_chance = k * log_binomial(population / k, each) - log_binomial(population, k * each)
    # With one label each, the classes seen say nothing of how many there are.
    if each == 1 or log_chance >= math.log(false_alarms):
        return None
    return f"each of the {k} classes has exactly {each:,} labels"
