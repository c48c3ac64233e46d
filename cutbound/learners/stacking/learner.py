"""The default learner, from top to bottom. `DefaultLearner.labeling` takes these steps:

1. Split the labels into folds (`../folds.py`).
2. Let each base model score the labels that it did not see: label propagation (`diffusion.py`),
   counts by degree and by neighbour (`counting.py`), models on the features (`from_features.py`),
   and a machine's labels (`machine.py`).
3. Fit the stack, which weighs those scores (`stack.py`).
4. Run the base models on all labels, and add up their weighted scores (`logits.py`).
5. Let neighbours vote (`votes.py`), and turn the logits into probabilities.
"""

from contextlib import nullcontext
from functools import cached_property
from typing import Any

import numpy as np

from ..._random import Streams
from ..._threads import Team, one_blas_thread
from ..._typing import Array
from ...features.embedding import Embedding
from ...features.table import Features
from ...graph.container import Graph
from ...labels.labels import Labels
from ...labels.predictions import MachineLabels
from ...neighbors.knn import knn_graph
from ...neighbors.nearest import nearest_sources
from ..folds import THOROUGH, Effort, Folds
from ..prediction import Labeling
from ..steps import MOST_COLUMNS
from ..walk import Walk, steps_on
from .base import EVERYWHERE, BaseModel, to_chances
from .counting import by_degree, by_neighbor
from .diffusion import Diffusion
from .from_features import feature_models
from .logits import Shortlist, Table
from .machine import machine_models
from .stack import Prior, Stack, Term, fit_stack
from .votes import Neighborhood, voted_chances, weigh_votes

# Each run costs a walk, so a graph with many edges and no features makes do with fewer.
_QUICK, _MANY_EDGES = Effort(n_folds=3, most_runs=2, enough=280), 100_000
# Past this many vertices times classes, each vertex keeps only a shortlist of classes.
_MOST_SCORES = 2**26
_MOST_ROWS_TO_JOIN = 2**17
_COUNTS_PRIOR = Prior(mean=0, precision=3.0, least=0)
_LOG_RATIO_OF_NEAREST = 3.0  # about what a band gives to the only class that it holds


class DefaultLearner:
    """On one graph. From fit to fit it keeps what needs no labels."""

    def __init__(
        self,
        graph: Graph,
        features: Features | None,
        machine: MachineLabels | None,
        streams: Streams,
        n_threads: int,
        client: Any,
    ) -> None:
        self._given, self._features, self._machine = graph, features, machine
        self._streams, self._n_threads, self._client = streams, n_threads, client

    def can_do_without_table(self, k: int) -> bool:
        """Whether a labeling with `k` classes is better off with no score for every class."""
        has_only_edges = self._features is None and self._machine is None
        return has_only_edges and k > MOST_COLUMNS and k * self._given.n > _MOST_SCORES

    def labeling(self, random: Labels, chosen: Labels, has_table: bool) -> Labeling:
        """The labels, with any of the machine, must have two classes or more."""
        rng = self._streams.of("learner")
        machine = self._machine and self._machine.matched(random.joined(chosen).classes)
        is_costly = self._features is None and self._given.n_edges > _MANY_EDGES
        other_classes = machine.labels.classes if machine else None
        folds = Folds.of(random, chosen, rng, _QUICK if is_costly else THOROUGH, other_classes)

        with nullcontext() if self._features is None else one_blas_thread():
            # Until the labels show otherwise, a machine has all the say, and features halve that
            # of label propagation.
            trust = 0 if machine else 1
            models = machine_models(machine, self._given.n, folds) if machine else []
            if self._embedding and len(folds.labels.classes) > 1:
                models += feature_models(self._embedding, folds, trust, rng)
            table = (Table if has_table else Shortlist)(self._given.n, folds)
            if self._graph.n_edges and len(folds.labels):
                share = trust / 2 if self._embedding else trust
                stack, chances, reached = self._with_edges(table, models, folds, share)
            else:
                stack = fit_stack(_terms(models), folds, is_adjustment=bool(machine))
                table.logits += stack.intercepts
                _add_models(table.logits, models, stack.weights, folds.count, EVERYWHERE)
                chances, reached = to_chances(table.logits), np.full(self._given.n, bool(models))

        # The classes that were seen once show how many vertices have one that was never seen
        # (Good, 1953). No class is right for those, so they even out all chances.
        if unseen := folds.n_random_singletons / (len(random) + 1):
            chances *= 1 - unseen
            chances += unseen / folds.k
        # Those labels were never held out, but the estimate of the error must count them as missed.
        missed = (stack.chances.argmax(axis=1) != folds.truth)[folds.is_random[folds.examples]]
        singletons = np.ones(round(unseen / (1 - unseen) * len(missed)), bool)
        return table.labeling(chances, reached)._replace(left_out=np.append(missed, singletons))

    def _with_edges(
        self,
        table: Table | Shortlist,
        given_models: list[tuple[BaseModel, Prior]],
        folds: Folds,
        share: float,
    ) -> tuple[Stack, Array, Array]:
        """The last stack, the chances, and what is reached, with label propagation and votes."""
        graph, models, runs = self._graph, given_models.copy(), range(folds.count)
        if folds.k <= MOST_COLUMNS:  # More classes would have too few labels in each category.
            models += [(count(graph, folds), _COUNTS_PRIOR) for count in (by_degree, by_neighbor)]
        around = [Neighborhood.of(graph, folds.held_out(run)) for run in runs]
        with (
            Team(self._n_threads, graph.n_edges + graph.n) as team,
            steps_on(graph, team, self._client) as steps,
        ):
            walk = Walk(steps, team)
            diffusion = Diffusion(walk, folds, [own.vertices for own in around])
            terms = [*_terms(models), *diffusion.terms(share)]
            first = fit_stack(terms, folds, is_adjustment=bool(self._machine))
            model_weights, band_weights = np.split(first.weights, [len(models)])

            def watched_logits(run: int) -> Array:
                logits = diffusion.watched_logits(run, band_weights) + first.intercepts
                _add_models(logits, models, model_weights, run, around[run].vertices)
                return logits

            second = weigh_votes(walk, folds, around, map(watched_logits, runs), band_weights)
            is_dry = np.ones(graph.n, bool)
            for tile, logits in diffusion.logits(band_weights):
                is_dry &= np.einsum("vc->v", logits) == 0
                table.put(walk, tile, logits, first.intercepts[tile])
            _add_models(table.logits, models, model_weights, folds.count, EVERYWHERE)
            reached = np.ones(graph.n, bool)
            if not model_weights[: len(given_models)].any():
                reached = self._beyond_the_walk(table, is_dry, band_weights.sum(), folds)
            return second, voted_chances(table, walk, second, reached), reached

    def _beyond_the_walk(
        self, table: Table | Shortlist, is_dry: Array, weight: float, folds: Folds
    ) -> Array:
        """Where no mass arrived, the nearest label speaks for the bands. Says what is reached."""
        graph, vertices = self._graph, folds.labels.vertices
        reached = ~is_dry
        reached[vertices] = True
        dry = np.flatnonzero(~reached)
        if graph.blocks.degrees[dry].any():
            nearest = nearest_sources(graph, vertices)
            far = dry[nearest[dry] >= 0]
            codes = folds.codes[np.searchsorted(vertices, nearest[far])]
            table.favor(far, codes, _LOG_RATIO_OF_NEAREST * max(weight, 0))
            reached[far] = True
        return reached

    @cached_property
    def _embedding(self) -> Embedding | None:
        if self._features is None:
            return None
        return Embedding.of(self._given, self._features, self._streams.of("embedding"))

    @cached_property
    def _graph(self) -> Graph:
        """The given graph or, for a table without edges, that of its rows' nearest neighbours."""
        if self._given.n_edges or self._embedding is None or self._given.n > _MOST_ROWS_TO_JOIN:
            return self._given
        metric = "euclidean" if self._embedding.wide is None else "cosine"
        rng = self._streams.of("neighbors")
        return knn_graph(self._embedding.own, metric=metric, rng=rng, n_jobs=self._n_threads)


def _terms(models: list[tuple[BaseModel, Prior]]) -> list[Term]:
    return [Term(model.held_out, prior) for model, prior in models]


def _add_models(
    logits: Array,
    models: list[tuple[BaseModel, Prior]],
    weights: Array,
    run: int,
    vertices: Array | slice,
) -> None:
    for (model, _), weight in zip(models, weights, strict=True):
        if weight:
            logits += weight * model.scorer(run)(vertices)
