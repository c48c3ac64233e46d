"""Tests that catch labels which are plainly not a uniform sample. Passing proves nothing.

Each compares counts with their exact hypergeometric law, so hubs raise no false alarm.
"""

import math

import numpy as np

from .. import _core
from .._random import Streams
from .._typing import Array, LabelsLike
from ..graph.container import Graph
from ..graph.labels import LabelsWithGaps
from .sample import Sample

FALSE_ALARMS = 1e-4
_CHANCE_OF_EQUAL_COUNTS = 0.02
_QUANTILES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99, 0.999])


def sign_of_bias(graph: Graph, sample: Sample, streams: Streams) -> str | None:
    """What is wrong with the sample, as a clause, or None."""
    drawn = sample.drawn.vertices
    if not len(drawn):
        return None
    degrees, outside = graph.degrees, sample.known.vertices
    if excess := _excess(degrees, outside, drawn):
        return "{1:,} of the {2:,} labelled vertices have more than {0:,} neighbours, {3}".format(
            *excess
        )

    # Given one random half of the sample, the other is uniform among the remaining vertices.
    first, second = np.array_split(streams.of("screen", salt=drawn).permutation(drawn), 2)
    contacts = np.bincount(graph.neighbors_of(first), minlength=graph.n)
    if excess := _excess(contacts, np.concatenate([outside, first]), second):
        return (
            "the edges among them are unusual: {1:,} of {2:,} in one half have more than {0:,} "
            "neighbours in the other half, {3}".format(*excess)
        )
    return _equal_counts(np.bincount(sample.drawn.codes), graph.n - len(outside))


def _excess(values: Array, outside: Array, drawn: Array) -> tuple[int, int, int, str] | None:
    """A threshold that too many or too few drawn `values` pass, how many of how many, and words."""
    histogram = np.bincount(values)
    histogram -= np.bincount(values[outside], minlength=len(histogram))
    at_most = np.cumsum(histogram)
    n, n_drawn = at_most[-1], len(drawn)
    thresholds = np.unique(np.searchsorted(at_most, _QUANTILES * n))
    above = n - at_most[thresholds]
    seen = n_drawn - np.searchsorted(np.sort(values[drawn]), thresholds, side="right")
    log_chances = np.minimum(
        _core.hypergeom_logcdf(seen, n, n_drawn, above),
        _core.hypergeom_logcdf(n_drawn - seen, n, n_drawn, n - above),
    )
    worst = log_chances.argmin()
    # Two tests, each on both tails of every threshold.
    if log_chances[worst] > math.log(FALSE_ALARMS / (4 * len(thresholds))):
        return None
    expected = f"where about {n_drawn * above[worst] / n:,.0f} would by chance"
    return int(thresholds[worst]), int(seen[worst]), n_drawn, expected


def _equal_counts(counts: Array, population: int) -> str | None:
    k, each = len(counts), int(counts[0])
    if (counts != each).any():
        return None
    log_chance = k * _core.log_binomial(population / k, each)
    log_chance -= _core.log_binomial(population, k * each)
    # With one label each, the classes seen say nothing of how many there are.
    if each == 1 or log_chance >= math.log(_CHANCE_OF_EQUAL_COUNTS):
        return None
    return f"each of the {k} classes has exactly {each:,} labels"


def reason_to_withhold(labels: LabelsLike, sign: str | None = None) -> str | None:
    if isinstance(labels, LabelsWithGaps):
        return (
            f"Drawn vertices were left unlabelled ({labels.skipped}), and skipping the hard ones "
            "makes a bound false. Label them, or delete those rows if they were never drawn."
        )
    return sign and (
        f"The labelled vertices are not a uniform random sample: {sign}. Pass such labels as "
        "known, and draw fresh vertices with sample_vertices or cutbound sample."
    )
