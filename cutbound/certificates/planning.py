"""Which vertices to label, and how many."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._checks import probability, whole_number
from .._progress import reporting
from .._random import Streams
from .._threads import thread_count
from .._typing import Array, GraphLike, LabelsLike, Seed
from ..graph.container import as_finite_graph, as_graph
from ..graph.labels import is_mapping, mapping_columns
from ..learners.predict import Learner, learn
from .holdout import held_out_count
from .sample import Sample, log_risk, most_hidden_errors

_TRAINING_SHARES = np.array([0.1, 0.2, 0.4, 0.8])
_LEAST_LABELS, _ENOUGH_CHECKS = 20, 2000
# Few learning curves fall more slowly or faster than these powers of the training size.
_POWERS = np.linspace(0.3, 0.8, 6)
# Past this share of the vertices, the few that are left are not worth a certificate.
_MOST_LABELED = 0.9


def sample_vertices(
    graph: GraphLike, count: int, *, exclude: Any = None, rng: Seed = None
) -> Array:
    """Draw `count` vertices uniformly, without replacement, and return their ids in drawn order.

    `exclude` is a list of vertices, or a mapping whose labelled vertices are left out. Label the
    result from the top, skipping none: every prefix is a uniform sample too.
    """
    graph = as_graph(graph)
    is_open = np.ones(graph.n, bool)
    if exclude is not None:
        exclude = mapping_columns(exclude, "exclude")[0] if is_mapping(exclude) else exclude
        is_open[graph.positions(exclude)] = False
    candidates = np.flatnonzero(is_open)
    if whole_number("count", count) > len(candidates):
        raise ValueError(f"count is {count:,}, but only {len(candidates):,} vertices are left.")
    # One seed serves every round, and the rounds are still independent.
    generator = Streams(rng).of("sample", salt=np.flatnonzero(~is_open))
    return graph.ids_at(generator.choice(candidates, count, replace=False))


@dataclass(frozen=True, repr=False, eq=False)
class LabelsNeeded:
    """An estimate, not a guarantee, of the labels that would bring the bound to `target`.

    Attributes
    ----------
    total, more
        The random labels needed in all and beyond those given, or None if out of reach.
    n_fresh
        How many of `total` are for checking. Train on the others, then `audit` that many fresh
        ones: this estimate has looked at the present labels, so they can no longer check.
    training_sizes, errors
        The learning curve, as measured.
    label_counts, bounds
        The bound to expect from each number of labels.
    """

    target: float
    total: int | None
    more: int | None
    n_fresh: int | None
    training_sizes: Array
    errors: Array
    label_counts: Array
    bounds: Array

    def __repr__(self) -> str:
        if self.total is None:
            return (
                f"Estimate: a bound of {self.target:.1%} is out of reach. "
                f"The least to expect is about {self.bounds.min():.1%}."
            )
        return (
            f"Estimate: a bound of {self.target:.1%} takes roughly {self.total:,} labels in all, "
            f"{self.more:,} more than now. It can be off by a factor of two or more."
        )


def labels_needed(
    graph: GraphLike,
    labels: LabelsLike,
    target: float,
    *,
    delta: float = 0.05,
    learner: Learner = "diffusion",
    known: LabelsLike | None = None,
    rng: Seed = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> LabelsNeeded:
    """Estimate how many random labels would bring the holdout bound down to `target`.

    Measures the learner's error on parts of `labels`, extends that curve as a power law above a
    floor, and adds the width of the bound.
    """
    graph = as_finite_graph(graph)
    target, risk = probability("target", target), log_risk(probability("delta", delta))
    sample, streams, n_threads = Sample.of(graph, labels, known), Streams(rng), thread_count(n_jobs)
    drawn = sample.drawn
    if len(drawn) < _LEAST_LABELS:
        raise ValueError(f"A learning curve needs {_LEAST_LABELS} labels, not {len(drawn)}.")

    def error(turns: Array, size: int) -> float:
        training = drawn.subset(turns < size).joined(sample.known)
        labeling = learn(graph, training, learner, streams, n_threads)
        return labeling.mistakes(drawn.subset(turns >= size)).mean()

    # Rotating one order checks each label equally often.
    order = streams.of("curve").permutation(len(drawn))
    shifts = np.arange(min(5, -(-5 * _ENOUGH_CHECKS // len(drawn)))) * len(drawn) // 5
    sizes = (_TRAINING_SHARES * len(drawn)).astype(int)
    with reporting("Measuring the learning curve", progress):
        errors = np.mean([[error((order + s) % len(order), a) for a in sizes] for s in shifts], 0)

    population = graph.n - len(sample.known)
    most = max(len(drawn), int(_MOST_LABELED * population))
    counts = np.unique(np.append(np.geomspace(_LEAST_LABELS, most, 400).astype(int), len(drawn)))
    checked = np.array([held_out_count(count) for count in counts.tolist()])
    expected = _extended(sizes + len(sample.known), errors, counts - checked + len(sample.known))
    hidden = population - counts
    bounds = most_hidden_errors(np.round(expected * checked), checked, hidden, risk) / hidden
    total = more = n_fresh = None
    if (bounds <= target).any():
        first = np.argmax(bounds <= target)
        total, n_fresh = int(counts[first]), int(checked[first])
        more = max(total - len(drawn), 0)
    return LabelsNeeded(target, total, more, n_fresh, sizes, errors, counts, bounds)


def _extended(sizes: Array, errors: Array, new_sizes: Array) -> Array:
    """The best fit of floor + slope * size^-power, with both at least 0, at `new_sizes`."""
    from scipy.optimize import nnls

    fits = [nnls(np.column_stack([sizes**0.0, sizes**-power]), errors) for power in _POWERS]
    best = int(np.argmin([misfit for _, misfit in fits]))
    floor, slope = fits[best][0]
    return np.minimum(floor + slope * new_sizes ** -_POWERS[best], 1)
