"""Choose a learner, and fit it to any labels on one graph."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np

from .._checks import one_of
from .._random import Streams
from .._typing import Array
from ..cuts.energies.multiway import multiway_codes
from ..errors import InputError
from ..features.table import Features
from ..graph.container import Graph
from ..graph.edges import check_fits
from ..labels.labels import Labels, merged_classes
from ..labels.predictions import MachineLabels, as_machine_labels
from .decision import check_class_weight, check_weighted_classes, log_shares, stakes, weighted
from .folds import Effort, Folds
from .harmonic import harmonic_scores
from .outside import (
    check_classifier,
    classifier_labeling,
    function_labeling,
    is_classifier,
)
from .prediction import Labeling, reached_by
from .randomized_mincut import randomized_mincut_scores
from .spectral import spectral_scores
from .stacking.learner import DefaultLearner
from .stacking.stack import Prior, Term, fit_stack

# A name in LEARNERS, a function, a scikit-learn classifier, or a list of these.
Learner: TypeAlias = Any

_SCORERS: dict[str, Callable[[Graph, Labels, np.random.Generator, int], Array]] = {
    "harmonic": harmonic_scores,
    "randomized_mincut": randomized_mincut_scores,
    "spectral": spectral_scores,
}
_IN_MEMORY = (*_SCORERS, "mincut")
LEARNERS = ("diffusion", *_IN_MEMORY)
MAX_CLASSES = 10_000
MAX_SCORES = 2_000_000_000

_NO_LABELS = Labels.none()
_EFFORT = Effort(n_folds=5, most_runs=5, enough=2000)
_FEWEST_TO_JUDGE, _FEWEST_TO_RECALIBRATE = 5, 20  # random labels
# It stays above 0, so that a learner's scores still rank the vertices.
_SHARPNESS_PRIOR = Prior(mean=1, precision=1, least=0.05)


@dataclass(frozen=True, eq=False)
class Trainer:
    """A learner on a graph. Fits share the work that needs no labels, and nothing else."""

    graph: Graph
    candidates: tuple[Learner, ...]
    streams: Streams
    n_threads: int
    features: Features | None
    machine_labels: MachineLabels | None
    class_weight: Any
    client: Any

    @classmethod
    def of(
        cls,
        graph: Graph,
        learner: Learner | None,
        streams: Streams,
        n_threads: int,
        *,
        features: Any = None,
        machine_labels: Any = None,
        class_weight: Any = None,
        client: Any = None,
    ) -> Self:
        candidates = _candidates(learner)
        check_class_weight(class_weight)
        if features is not None and not uses_features(learner):
            fault = f"The learner {learner!r} uses the edges alone."
            raise InputError(fault, option="features", candidates=[(None, "")])
        if machine_labels is not None and "diffusion" not in candidates:
            fault = "Only the default learner starts from machine labels."
            raise InputError(fault, option="machine_labels", candidates=[(None, "")])
        if client is not None and "diffusion" not in candidates:
            fault = "Only the default learner runs on Dask."
            raise InputError(fault, option="client", candidates=[(None, "")])
        if features is not None or any(
            each in _IN_MEMORY for each in candidates if isinstance(each, str)
        ):
            check_fits(graph.n_edges)
        prepared = None if features is None else Features.of(graph, features)
        for candidate in filter(is_classifier, candidates):
            check_classifier(candidate, prepared)
        machine = None if machine_labels is None else as_machine_labels(graph, machine_labels)
        return cls(graph, candidates, streams, n_threads, prepared, machine, class_weight, client)

    def check_classes(self, given: Labels) -> None:
        """Refuse a weight for a class that no label has. A fit cannot, as it sees only some."""
        check_weighted_classes(self.class_weight, self._classes(given))

    def fit(self, random: Labels, chosen: Labels = _NO_LABELS) -> Labeling:
        """Learn from uniform labels and from others, which share no vertex with them."""
        learner = self._best(random, chosen)
        labeling = self._run(learner, random, chosen)
        # The default learner corrects for chosen labels by itself, and at less cost.
        is_skewed = len(chosen) and labeling.table is not None and learner != "diffusion"
        if is_skewed and len(random) >= _FEWEST_TO_RECALIBRATE:
            folds = self._folds(random, chosen, labeling.classes)
            labeling = self._recalibrated(labeling, learner, folds) if folds.count else labeling
        return self._decided(labeling, random)._replace(learner=name_of(learner))

    @cached_property
    def _default(self) -> DefaultLearner:
        inputs = self.graph, self.features, self.machine_labels
        return DefaultLearner(*inputs, self.streams, self.n_threads, self.client)

    def _classes(self, labels: Labels) -> Array:
        """Those of the labels and of the machine."""
        if self.machine_labels is None:
            return labels.classes
        guesses = self.machine_labels.matched(labels.classes).labels
        return merged_classes(labels.classes, guesses.classes)[0]

    def _decided(self, labeling: Labeling, random: Labels) -> Labeling:
        if self.class_weight is None or len(labeling.classes) == 1:
            return labeling
        return weighted(labeling, self.class_weight, random)

    def _run(self, learner: Learner, random: Labels, chosen: Labels) -> Labeling:
        graph, training, rng = self.graph, random.joined(chosen), self.streams.of("learner")
        if callable(learner) and not is_classifier(learner):
            return function_labeling(graph, learner, self.features, training)
        classes = self._classes(training) if learner == "diffusion" else training.classes
        if learner == "diffusion" and len(classes) > 1:
            can_shortlist = self._default.can_do_without_table(len(classes))
            has_table = self.class_weight is not None or not can_shortlist
            check_class_count(graph, len(classes), has_table=has_table)
            return self._default.labeling(random, chosen, has_table)
        check_class_count(graph, len(classes))
        reached = reached_by(graph, training)
        if len(classes) == 1:
            return Labeling.of_codes(graph, np.zeros(graph.n, np.int32), classes, reached)
        if self.features is not None and is_classifier(learner):
            return classifier_labeling(graph, learner, self.features, training, rng)
        if learner == "mincut":
            codes, _ = multiway_codes(graph, training, self.n_threads)
            codes[~reached] = np.bincount(training.codes).argmax()
            return Labeling.of_codes(graph, codes, classes, reached)
        scores = np.ones((graph.n, len(classes)))
        if graph.n_edges:
            scores = _SCORERS[learner](graph, training, rng, self.n_threads)
        scores[~reached] = np.bincount(training.codes)
        return Labeling.of_scores(scores, classes, reached)

    def _folds(self, random: Labels, chosen: Labels, classes: Array | None = None) -> Folds:
        return Folds.of(random, chosen, self.streams.of("folds"), _EFFORT, classes)

    def _held_out_runs(self, learner: Learner, folds: Folds) -> Iterator[tuple[Labeling, Labels]]:
        """For each fold, the learner's labeling without it, and the fold."""
        for run in range(folds.count):
            is_seen = folds.numbers != run
            random = folds.labels.subset(is_seen & folds.is_random)
            chosen = folds.labels.subset(is_seen & ~folds.is_random)
            labeling = self._decided(self._run(learner, random, chosen), random)
            yield labeling, folds.labels.subset(~is_seen)

    def _best(self, random: Labels, chosen: Labels) -> Learner:
        """The candidate with the fewest mistakes in cross-validation; the first, in a tie."""
        if len(self.candidates) == 1:
            return self.candidates[0]
        folds = self._folds(random, chosen)
        # Chosen labels are no fair test, so they count only where there is hardly another.
        is_judged = (random if len(random) >= _FEWEST_TO_JUDGE else folds.labels).mask(self.graph.n)

        def cost(learner: Learner) -> float:
            total = 0.0
            for labeling, fold in self._held_out_runs(learner, folds):
                is_counted = labeling.mistakes(fold) & is_judged[fold.vertices]
                total += stakes(fold, self.class_weight)[is_counted].sum()
            return total

        return min(self.candidates, key=cost)

    def _recalibrated(self, full: Labeling, learner: Learner, folds: Folds) -> Labeling:
        """A stack on the learner's scores alone, which undoes the lean of the chosen labels."""
        assert full.table is not None
        held_out = []
        for labeling, fold in self._held_out_runs(learner, folds):
            if labeling.table is None:
                return full
            held_out.append(log_shares(labeling, folds.classes, fold.vertices))
        stack = fit_stack([Term(np.vstack(held_out), _SHARPNESS_PRIOR)], folds)
        logits = stack.weights[0] * log_shares(full, folds.classes, slice(None)) + stack.intercepts
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        return Labeling.of_scores(chances, folds.classes, full.reached)._replace(seen=full.seen)


def _candidates(learner: Learner | None) -> tuple[Learner, ...]:
    listed = learner if isinstance(learner, list | tuple) else [learner]
    if not listed:
        raise InputError(
            "is an empty list. Name at least one, or leave it out.", argument="learner"
        )
    candidates = tuple("diffusion" if each is None else each for each in listed)
    for each in candidates:
        if not (callable(each) or is_classifier(each)):
            one_of("learner", each, LEARNERS)
    return candidates


def uses_features(learner: Learner | None) -> bool:
    """Whether the learner may be given features. A function may have them from elsewhere."""
    return any(not isinstance(each, str) or each == "diffusion" for each in _candidates(learner))


def name_of(learner: Learner) -> str:
    is_named = isinstance(learner, str)
    return learner if is_named else getattr(learner, "__name__", type(learner).__name__)


def check_class_count(graph: Graph, k: int, *, has_table: bool = True) -> None:
    most = min(MAX_CLASSES, MAX_SCORES // graph.n) if has_table else MAX_CLASSES
    if k > most:
        raise InputError(
            f"The labels have {k:,} classes, but with these options a graph of {graph.n:,} "
            f"vertices may have {most:,}. Merge the rare ones."
        )
