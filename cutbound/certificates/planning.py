"""How many labels a bound takes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._checks import probability
from .._progress import reporting
from .._random import Streams
from .._threads import thread_count
from .._typing import Array, GraphLike, LabelsLike, Seed
from ..errors import InputError
from ..graph.container import as_finite_graph
from ..labels.sample import Sample
from ..learners.training import Learner, Trainer
from .holdout import held_out_count
from .tail import expected_hidden_errors, log_risk

_TRAINING_SHARES = np.array([0.1, 0.2, 0.4, 0.8])
_LEAST_LABELS, _ENOUGH_CHECKS = 20, 2000
# Few learning curves fall more slowly or faster than these powers of the training size.
_POWERS = np.linspace(0.3, 0.8, 6)
# A curve that is flat so far may yet start to fall, once the labels reach every region.
_HOPEFUL_POWER = 0.45
# Past this share of the vertices, the few that are left are not worth a certificate.
_MOST_LABELED = 0.9


@dataclass(frozen=True, repr=False, eq=False)
class LabelsNeeded:
    """An estimate, not a guarantee, of the labels that would bring the bound to `target`.

    Attributes
    ----------
    target
        The bound that was asked for.
    total, more
        The random labels needed in all and beyond those given, or None if the curve as measured
        never gets there.
    low, high
        A range for `total`. If `low` is None, the target is out of reach. If only `high` is, it
        may be.
    n_fresh
        How many of `total` are for checking. Train on the others, then `audit` that many fresh
        ones: this estimate has looked at the present labels, so they can no longer check.
    training_sizes, errors
        The learning curve, as measured.
    label_counts, bounds, bounds_low, bounds_high
        The bound to expect from each number of labels, and a range for it.

    Examples
    --------
    >>> from cutbound import datasets, labels_needed
    >>> graph, truth = datasets.planted_partition(1000, rng=0)
    >>> needed = labels_needed(graph, datasets.hide_labels(truth, 0.1, rng=0), 0.1)
    >>> needed.low <= needed.total <= needed.high
    True
    """

    target: float
    total: int | None
    more: int | None
    low: int | None
    high: int | None
    n_fresh: int | None
    training_sizes: Array
    errors: Array
    label_counts: Array
    bounds: Array
    bounds_low: Array
    bounds_high: Array

    def __repr__(self) -> str:
        goal = f"a bound of {self.target:.1%}"
        if self.low is None:
            least = f"The least to expect is about {self.bounds.min():.1%}."
            return f"Estimate: {goal} is out of reach. {least}"
        if self.total is None:
            return (
                f"Estimate: these labels are too few to tell whether {goal} can be reached. It "
                f"would take {self.low:,} or more."
            )
        upper = "far more" if self.high is None else f"{self.high:,}"
        return (
            f"Estimate: {goal} takes roughly {self.total:,} labels in all, {self.more:,} more "
            f"than now. It may take from {self.low:,} to {upper}."
        )


def labels_needed(
    graph: GraphLike,
    labels: LabelsLike,
    target: float,
    *,
    delta: float = 0.05,
    learner: Learner | None = None,
    features: Any = None,
    machine_labels: Any = None,
    class_weight: Any = None,
    known: LabelsLike | None = None,
    rng: Seed = 0,
    n_jobs: int | None = None,
    client: Any = None,
    progress: bool | None = None,
) -> LabelsNeeded:
    """Estimate how many random labels would bring the holdout bound down to `target`.

    Measures the learner's error on parts of `labels`, extends that curve as a power law above a
    floor, and adds the width of the bound. Reviewers are taken to skip rows as often as so far.

    Parameters
    ----------
    target
        The bound that you want, as a share between 0 and 1.
    labels, delta, learner, features, machine_labels, class_weight, known, client
        As for `certify`.

    Returns
    -------
    LabelsNeeded
        The estimate `total`, and a range from `low` to `high`. It certifies nothing.

    Examples
    --------
    >>> from cutbound import datasets
    >>> graph, truth = datasets.planted_partition(3000, rng=0)
    >>> labels_needed(graph, datasets.hide_labels(truth, 0.1, rng=0), 0.05).total < 3000
    True
    """
    graph = as_finite_graph(graph)
    target, risk = probability("target", target), log_risk(probability("delta", delta))
    sample = Sample.of(graph, labels, known)
    n_drawn, n_answered = len(sample.drawn), len(sample.drawn.answered)
    if n_answered < _LEAST_LABELS:
        raise InputError(f"A learning curve needs {_LEAST_LABELS} labels, not {n_answered}.")
    with reporting("Measuring the learning curve", progress):
        trainer = Trainer.of(
            graph,
            learner,
            Streams(rng),
            thread_count(n_jobs),
            features=features,
            machine_labels=machine_labels,
            class_weight=class_weight,
            client=client,
        )
        trainer.check_classes(sample.given)
        sizes, errors = _learning_curve(trainer, sample)

    population, n_known = graph.n - len(sample.known), len(sample.known.answered)
    most = max(n_drawn, int(_MOST_LABELED * population))
    counts = np.union1d(np.geomspace(_LEAST_LABELS, most, 400).astype(int), [n_drawn])
    checked = np.array([held_out_count(count) for count in counts.tolist()])
    answer_rate = n_answered / n_drawn
    new_sizes = answer_rate * (counts - checked) + n_known
    curves = _extended(sizes + n_known, errors, n_answered, new_sizes)
    misses = (1 - answer_rate * (1 - curves)) * checked
    hidden, n_skipped = population - counts, (1 - answer_rate) * counts + len(sample.known.skipped)
    most_wrong = expected_hidden_errors(misses, checked, hidden, risk) + n_skipped
    bounds = most_wrong / (hidden + n_skipped)

    total, low, high = (int(counts[m.argmax()]) if m.any() else None for m in bounds <= target)
    more = None if total is None else max(total - n_drawn, 0)
    n_fresh = None if total is None else held_out_count(total)
    return LabelsNeeded(target, total, more, low, high, n_fresh, sizes, errors, counts, *bounds)


def _learning_curve(trainer: Trainer, sample: Sample) -> tuple[Array, Array]:
    """Training sizes, and the error at each."""
    drawn = sample.drawn.answered

    def error(turns: Array, size: int) -> float:
        labeling = trainer.fit(drawn.subset(turns < size), sample.known.answered)
        return labeling.mistakes(drawn.subset(turns >= size)).mean()

    # Rotating one order checks each label equally often.
    order = trainer.streams.of("curve").permutation(len(drawn))
    shifts = np.arange(min(5, -(-5 * _ENOUGH_CHECKS // len(drawn)))) * len(drawn) // 5
    sizes = (_TRAINING_SHARES * len(drawn)).astype(int)
    return sizes, np.mean([[error((order + s) % len(order), a) for a in sizes] for s in shifts], 0)


def _extended(sizes: Array, errors: Array, n_checks: int, new_sizes: Array) -> Array:
    """The error at `new_sizes`: as fitted, at best and at worst.

    The fit is floor + slope * size^-power. At worst only half of its further fall comes true.
    """
    from scipy.optimize import nnls

    fits = [nnls(np.column_stack([sizes**0.0, sizes**-power]), errors) for power in _POWERS]
    best = int(np.argmin([misfit for _, misfit in fits]))
    floor, slope = fits[best][0]
    fitted, last = (floor + slope * a ** -_POWERS[best] for a in (new_sizes, sizes[-1]))
    noise = math.sqrt((errors[-1] * (1 - errors[-1]) + 1 / n_checks) / n_checks)
    hopeful = np.minimum(fitted, last * (new_sizes / sizes[-1]) ** -_HOPEFUL_POWER)
    hopeful *= max(1 - noise / max(last, noise), 0)
    return np.minimum([fitted, hopeful, np.maximum(fitted, (fitted + last) / 2) + noise], 1)
