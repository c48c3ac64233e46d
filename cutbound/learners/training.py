"""Choose a learner, and fit it to any labels on one graph."""

from collections.abc import Callable, Iterator, Mapping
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
from .calibration import refitted
from .decision import check_class_weight, codes_among, log_shares, weighted
from .default import DefaultLearner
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
_FOLDS, _ENOUGH_CHECKS = 5, 2000
_FEWEST_TO_REFIT = 20


@dataclass(frozen=True, eq=False)
class Trainer:
    """A learner on a graph. Fits share the work that needs no labels, and nothing else."""

    graph: Graph
    candidates: tuple[Learner, ...]
    streams: Streams
    n_threads: int
    features: Features | None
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
        class_weight: Any = None,
        client: Any = None,
    ) -> Self:
        candidates = _candidates(learner)
        check_class_weight(class_weight)
        if features is not None and not uses_features(learner):
            raise InputError(
                f"The learner {learner!r} uses the edges alone. Leave out features=, or pass "
                'learner="diffusion".'
            )
        if client is not None and "diffusion" not in candidates:
            raise InputError("Only the default learner runs on Dask. Leave out client=.")
        if features is not None or any(
            each in _IN_MEMORY for each in candidates if isinstance(each, str)
        ):
            check_fits(graph.n_edges)
        prepared = None if features is None else Features.of(graph, features)
        for candidate in filter(is_classifier, candidates):
            check_classifier(candidate, prepared)
        return cls(graph, candidates, streams, n_threads, prepared, class_weight, client)

    def check_classes(self, given: Labels) -> None:
        """Refuse a weight for a class that no label has. A fit cannot, as it sees only some."""
        classes = given.classes.tolist()
        for name in self.class_weight if isinstance(self.class_weight, Mapping) else ():
            if name not in classes:
                listed = ", ".join(map(repr, classes[:12]))
                raise InputError(f"class_weight names {name!r}, but the classes are {listed}.")

    def fit(self, random: Labels, chosen: Labels = _NO_LABELS) -> Labeling:
        """Learn from uniform labels and from others, which share no vertex with them."""
        learner = self._best(random, chosen)
        labeling = self._run(learner, random, chosen)
        # The default learner corrects for chosen labels by itself, and at less cost.
        can_refit = labeling.table is not None and learner != "diffusion"
        if can_refit and len(chosen) and len(random) >= _FEWEST_TO_REFIT:
            labeling = self._refit(labeling, learner, random, chosen)
        return self._decided(labeling, random)._replace(learner=name_of(learner))

    @cached_property
    def _default(self) -> DefaultLearner:
        return DefaultLearner(self.graph, self.features, self.streams, self.n_threads, self.client)

    def _decided(self, labeling: Labeling, random: Labels) -> Labeling:
        if self.class_weight is None or len(labeling.classes) == 1:
            return labeling
        return weighted(labeling, self.class_weight, random)

    def _run(self, learner: Learner, random: Labels, chosen: Labels) -> Labeling:
        graph, training, rng = self.graph, random.joined(chosen), self.streams.of("learner")
        if callable(learner) and not is_classifier(learner):
            return function_labeling(graph, learner, self.features, training)
        classes = training.classes
        if learner == "diffusion" and len(classes) > 1 and (graph.n_edges or self.features):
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

    def _folds(self, labels: Labels) -> Iterator[tuple[Labels, Labels]]:
        """The rest of the labels and a fold of them, until enough have been in one."""
        order = self.streams.of("folds").permutation(len(labels))
        turn = np.empty(len(labels), int)
        turn[order[np.argsort(labels.codes[order], kind="stable")]] = np.arange(len(labels))
        for fold in range(min(_FOLDS, len(labels), -(-_FOLDS * _ENOUGH_CHECKS // len(labels)))):
            yield labels.subset(turn % _FOLDS != fold), labels.subset(turn % _FOLDS == fold)

    def _best(self, random: Labels, chosen: Labels) -> Learner:
        """The candidate with the fewest mistakes in cross-validation; the first, in a tie."""
        if len(random) < _FOLDS:
            random, chosen = random.joined(chosen), _NO_LABELS
        if len(self.candidates) == 1 or len(random) < 2:
            return self.candidates[0]

        def cost(learner: Learner) -> float:
            total = 0.0
            for rest, fold in self._folds(random):
                labeling = self._decided(self._run(learner, rest, chosen), rest)
                total += self._stakes(fold)[labeling.mistakes(fold)].sum()
            return total

        return min(self.candidates, key=cost)

    def _stakes(self, labels: Labels) -> Array:
        """What a mistake on each label costs."""
        if self.class_weight == "balanced":
            return 1 / np.bincount(labels.codes)[labels.codes]
        return np.array([(self.class_weight or {}).get(c, 1) for c in labels.values.tolist()])

    def _refit(self, full: Labeling, learner: Learner, random: Labels, chosen: Labels) -> Labeling:
        """Fit a temperature and a bias per class to the random labels' out-of-fold scores."""
        assert full.table is not None
        tables, truths = [], []
        for rest, fold in self._folds(random):
            partial = self._run(learner, rest, chosen)
            both, own, other = merged_classes(full.classes, partial.classes)
            if partial.table is None:
                return full
            table = np.full((len(fold), len(both)), 1e-30)
            table[:, other] += partial.table[fold.vertices]
            tables.append(table[:, own])
            truths.append(codes_among(full.classes, fold))
        truth = np.concatenate(truths)
        sharpness, bias = refitted(log_shares(np.vstack(tables))[truth >= 0], truth[truth >= 0])
        logits = sharpness * log_shares(full.table) + bias
        return full.rescored(np.exp(logits - logits.max(axis=1, keepdims=True)))


def _candidates(learner: Learner | None) -> tuple[Learner, ...]:
    listed = learner if isinstance(learner, list | tuple) else [learner]
    if not listed:
        raise InputError("learner is an empty list. Name at least one, or leave it out.")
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
