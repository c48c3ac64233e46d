"""The default learner: spread the labels, hear the features, and learn how far to trust each.

Each label puts mass on its vertex. A softmax, fitted by cross-validation, weighs the mass that
arrives in each band of steps, the degrees, and any opinions from features. Where the edges beat
chance, a few mean-field rounds then let neighbours settle their differences.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import Any

import numpy as np

from .._progress import stage
from .._random import Streams
from .._threads import Team, one_blas_thread
from .._typing import Array
from ..features.embedding import Embedding
from ..features.table import Features
from ..graph.container import Graph
from ..labels.labels import Labels
from ..neighbors.nearest import nearest_sources
from .calibration import MATRIX_BANDS, Examples, Model, fit
from .diffusion import Diffusion
from .folds import Folds
from .opinions import Opinion, opinions
from .prediction import Labeling, reached_by
from .shortlist import Shortlist
from .steps import MOST_COLUMNS, Steps
from .walk import BAND_ENDS, neighbor_totals, steps_on

_VOTE_WEIGHT = 5.0
# Features are heard if they make the examples this many nats more likely. Those that neighbours
# share have shown some worth already, and need less.
_NATS_IF_SHARED, _NATS_OTHERWISE = 2, 5
_MODEL_AS_LABELS = 5
_FEWEST_TO_JUDGE, _EDGES_TO_JUDGE = 10, 10_000
# Past this many vertices times classes, each vertex keeps only a shortlist of classes.
_MOST_SCORES = 2**26
# On a large graph, the last bands are not walked again if they lower the loss by less than this.
_NEGLIGIBLE_SHARE, _EDGES_WORTH_A_FIT, _ENOUGH_TO_SHORTEN = 0.002, 500_000, 400


class DefaultLearner:
    """On one graph. From fit to fit it keeps what needs no labels."""

    def __init__(
        self, graph: Graph, features: Features | None, streams: Streams, n_threads: int, client: Any
    ) -> None:
        self._graph, self._features = graph, features
        self._streams, self._n_threads, self._client = streams, n_threads, client
        self._traits = np.zeros((0, 0))

    def can_do_without_table(self, k: int) -> bool:
        return self._features is None and k > MOST_COLUMNS and k * self._graph.n > _MOST_SCORES

    def labeling(self, random: Labels, chosen: Labels, has_table: bool) -> Labeling:
        """The labels must have two classes or more."""
        graph, training, rng = self._graph, random.joined(chosen), self._streams.of("learner")
        folds = Folds.of(training, (graph.n_edges + 1) * len(training.classes), rng)
        is_joined = graph.blocks.degrees > 0
        if self._features is None:
            # A vertex without edges would bend the weights of the degrees, which hubs then suffer.
            folds = folds.among(is_joined)
        is_chosen = chosen.mask(graph.n)[training.vertices] & (len(random) >= _FEWEST_TO_JUDGE)
        with (
            nullcontext() if self._features is None else one_blas_thread(),
            Team(self._n_threads, graph.n_edges + graph.n) as team,
            steps_on(graph, team, self._client) as steps,
        ):
            if not len(self._traits):
                self._traits = _traits_of(graph, steps)
            diffusion = Diffusion(graph, folds, is_chosen, steps, team)
            stage("Spreading labels", diffusion.n_steps)
            examples = Examples(
                diffusion.held_out_features(),
                self._traits[folds.vertices],
                folds.truth,
                is_chosen[folds.examples],
                diffusion.frequencies,
            )
            by_edges = fit(examples)
            if graph.n_edges > _EDGES_WORTH_A_FIT and len(examples.truth) >= _ENOUGH_TO_SHORTEN:
                diffusion.ends, examples, by_edges = _shortened(examples, by_edges)
            vote_weight = _VOTE_WEIGHT * math.sqrt(max(by_edges.skill, 0))
            is_random = ~chosen.mask(graph.n)[folds.vertices[~examples.is_chosen]]
            if not has_table:
                labeling = self._shortlisted(diffusion, by_edges, vote_weight)
                return labeling._replace(left_out=by_edges.missed[is_random])
            model, heard = self._with_features(by_edges, examples, folds, rng)
            logits = _side_by_side([logits for _, logits in self._logits(diffusion, model)])
            for opinion, weight in zip(heard, model.opinion_weights, strict=True):
                logits += weight * opinion.everywhere()
            if heard:
                # Opinions are smooth already, so the more they explain, the less votes can add.
                vote_weight *= min(model.loss / (by_edges.loss + 1e-9), 1) ** 4
            scores = diffusion.refined(logits, model, vote_weight)
        reached = np.ones(graph.n, bool)
        if not heard:
            reached, faint, codes = _beyond_the_walk(graph, training, diffusion.faint())
            alone = np.einsum("vt,tc->vc", self._traits[~reached], model.trait_weights) + model.bias
            alone = np.exp(alone - alone.max(axis=1, keepdims=True))
            # Labels on vertices without edges show best what unreached vertices are like.
            alike = np.bincount(training.codes, ~is_joined[training.vertices])
            scores[~reached] = _MODEL_AS_LABELS * alone / alone.sum(axis=1, keepdims=True) + alike
            scores[faint, codes] += 1
        labeling = Labeling.of_scores(scores, training.classes, reached)
        return labeling._replace(left_out=model.missed[is_random])

    def _logits(self, diffusion: Diffusion, model: Model) -> Iterator[tuple[slice, Array]]:
        for tile, logits in diffusion.logits(model):
            for trait, weights in zip(self._traits.T, model.trait_weights, strict=True):
                diffusion.add_trait(logits, trait, weights[tile])
            yield tile, logits

    def _shortlisted(self, diffusion: Diffusion, model: Model, vote_weight: float) -> Labeling:
        shortlist, training = Shortlist(diffusion), diffusion.folds.training
        for tile, logits in self._logits(diffusion, model):
            logits += model.bias[tile]
            shortlist.offer(tile, logits)
        codes, confidence = shortlist.leaders(shortlist.refined(model, vote_weight))
        reached, faint, nearest = _beyond_the_walk(self._graph, training, diffusion.faint())
        confidence[faint] = (1 + confidence[faint] * (codes[faint] == nearest)) / 2
        codes[faint] = nearest
        return Labeling(codes, training.classes, confidence, reached)

    def _with_features(
        self, by_edges: Model, examples: Examples, folds: Folds, rng: np.random.Generator
    ) -> tuple[Model, list[Opinion]]:
        """The model that also weighs the features' opinions, if they earn it."""
        if (embedding := self._embedding) is None:
            return by_edges, []
        count = len(folds.examples)
        found = opinions(embedding, self._traits, folds if count else folds.all_in_one(), rng)
        # Too few labels cannot test the features, so there we take the user's word for them.
        is_untested = count < _FEWEST_TO_JUDGE
        if not is_untested:
            # Leaving a label out pushes its score a little the wrong way. A negative weight would
            # turn that into a gain on the examples, and into noise everywhere else.
            found = [opinion for opinion in found if opinion.beats_chance(folds.truth)]
        left_out = [opinion.left_out[:count] for opinion in found]
        is_trusted = embedding.follows_edges or is_untested or not self._graph.n_edges
        joint = fit(examples, left_out, is_trusted=is_trusted)
        needed = _NATS_IF_SHARED if is_trusted else _NATS_OTHERWISE
        return (
            (joint, found) if is_untested or by_edges.loss - joint.loss > needed else (by_edges, [])
        )

    @cached_property
    def _embedding(self) -> Embedding | None:
        if self._features is None:
            return None
        return Embedding.of(self._graph, self._features, self._streams.of("embedding"))


def _shortened(examples: Examples, full: Model) -> tuple[Sequence[int], Examples, Model]:
    """The ends of the fewest bands that serve as well as all; and both arguments for just those."""
    ends, model = list(BAND_ENDS), full
    while len(ends) > MATRIX_BANDS[-1] + 1:
        bands = examples.bands.copy()
        bands[len(ends) - 1 :: len(BAND_ENDS)] = 0
        if (shorter := fit(examples._replace(bands=bands))).loss > (
            1 + _NEGLIGIBLE_SHARE
        ) * full.loss:
            break
        ends, examples, model = ends[:-1], examples._replace(bands=bands), shorter
    return ends, examples, model


def _side_by_side(tiles: list[Array]) -> Array:
    return tiles[0] if len(tiles) == 1 else np.hstack(tiles)


def _traits_of(graph: Graph, steps: Steps) -> Array:
    """Each vertex's log degree, its square, and the mean log degree of its neighbours."""
    own = np.log1p(graph.blocks.degrees, dtype=np.float32)
    around, weight = neighbor_totals(steps, own, np.ones_like(own))
    traits = np.array([own, (own - own.mean()) ** 2, around / np.maximum(weight, 1)])
    traits -= traits.mean(axis=1, keepdims=True)
    # The floor and the limits keep a few odd vertices from standing far out.
    traits *= 0.7 / (traits.std(axis=1, keepdims=True) + 0.1)
    return np.clip(traits, -3, 3, out=traits).T


def _beyond_the_walk(graph: Graph, training: Labels, is_faint: Array) -> tuple[Array, Array, Array]:
    """Where a path leads to a label; and faint vertices there, with their nearest label's class.

    Each label is the nearest for a cell of vertices. Distance is no guide, and no vertex is named,
    if cells that touch agree less often than one class for everyone would be right.
    """
    none, is_given = np.zeros(0, np.intp), training.mask(graph.n)
    if not graph.blocks.degrees[is_faint].any():  # which saves two passes
        return is_given | ~is_faint, none, none
    reached = reached_by(graph, training)
    if not len(faint := np.flatnonzero(is_faint & reached)):
        return reached, none, none
    nearest = nearest_sources(graph, training.vertices)
    codes = np.r_[training.per_vertex(graph.n), -1][nearest]
    if len(training) >= 2 * _FEWEST_TO_JUDGE:
        sample = np.arange(0, graph.n, 1 + graph.n_edges // _EDGES_TO_JUDGE)
        tails, heads = sample.repeat(graph.blocks.degrees[sample]), graph.neighbors_of(sample)
        agrees = (codes[tails] == codes[heads])[nearest[tails] != nearest[heads]]
        if agrees.sum() * len(training) < np.bincount(training.codes).max() * len(agrees):
            return reached, none, none
    return reached, faint, codes[faint]
