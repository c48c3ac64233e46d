"""The default learner: spread the labels by a random walk, and learn how far to trust each range.

Each label puts mass on its vertex. A softmax, fitted by cross-validation, weighs the mass that
arrives in each band of steps. Where that beats chance, a few mean-field rounds then let
neighbours settle their differences.
"""

import math

import numpy as np

from .._kernels import softmax
from .._progress import stage
from .._threads import Team
from .._typing import Array
from ..graph.container import Graph
from ..graph.labels import Labels
from .calibration import Model, fit
from .prediction import nearest_label, reached_by
from .walk import BAND_ENDS, MOST_COLUMNS, Walk

# Powers of the degree. A hub says less about any one neighbour than a leaf does.
_SEED_POWER, _APPEAL_POWER = -0.65, -0.2
# A label stops part of the mass that passes it, as a harmonic function's would stop all.
_SURVIVAL_AT_LABELS = 0.5
# Mass below this share of the mean says little.
_FAINT = 0.1
# Each fold costs a walk, so a large problem, in edges times classes, gets fewer.
_MOST_FOLDS, _FEWEST_FOLDS, _FOLD_BUDGET = 6, 4, 2_000_000
_ENOUGH_EXAMPLES = 1500
_ROUNDS, _VOTE_WEIGHT = 4, 5.0
# Mean-field rounds need two more tables of a score per vertex and class.
_MOST_SCORES_TO_REFINE = 2**28


def diffusion_scores(
    graph: Graph, training: Labels, rng: np.random.Generator, n_threads: int
) -> Array:
    with Team(n_threads, graph.n_edges + graph.n) as team:
        diffusion = _Diffusion(graph, training, team)
        examples, folds = _examples(training.codes, (graph.n_edges + 1) * diffusion.k, rng)
        n_tiles = math.ceil(diffusion.k / MOST_COLUMNS)
        n_fold_tiles = math.ceil(diffusion.k * (folds.max(initial=-1) + 1) / MOST_COLUMNS)
        stage("Spreading labels", BAND_ENDS[-1] * (n_fold_tiles + n_tiles + (n_tiles > 1)))
        model = fit(
            diffusion.held_out_features(examples, folds),
            training.codes[examples],
            diffusion.frequencies,
        )
        logits, is_faint = diffusion.logits(model)
        scores = diffusion.refined(logits, model, examples)
    reached = reached_by(graph, training)
    scores[~reached] = np.exp(model.bias - model.bias.max())
    is_faint &= reached
    if is_faint.any():
        scores[is_faint, nearest_label(graph, training)[is_faint]] += 1
    return scores


def _examples(codes: Array, cost: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """The labels to fit on, and the fold of each. Every fold has the classes in proportion."""
    order = rng.permutation(len(codes))
    order = order[np.argsort(codes[order], kind="stable")]
    # Left out, the only label of a class would teach that the class never occurs.
    order = order[np.bincount(codes)[codes[order]] > 1]
    affordable = min(_FOLD_BUDGET // cost, _MOST_FOLDS)
    n_folds = max(affordable, _FEWEST_FOLDS, len(order) // (3 * _ENOUGH_EXAMPLES))
    folds = np.arange(len(order)) % n_folds
    is_used = folds * len(order) < _ENOUGH_EXAMPLES * n_folds
    return order[is_used], folds[is_used]


class _Diffusion:
    def __init__(self, graph: Graph, training: Labels, team: Team) -> None:
        self.vertices, self.codes, self.k = training.vertices, training.codes, len(training.classes)
        degrees = np.maximum(graph.degrees, 1)
        powers = np.arange(1.0, degrees.max() + 1)
        survival = np.ones(graph.n, np.float32)
        survival[self.vertices] = _SURVIVAL_AT_LABELS
        appeal = (powers**_APPEAL_POWER).astype(np.float32)[degrees - 1]
        self.walk = Walk(graph, appeal, survival, team)

        self.seeds = degrees[self.vertices] ** _SEED_POWER
        self.seeds /= self.seeds.mean()
        self.frequencies = np.bincount(self.codes) / len(training)
        self.expected = (np.bincount(self.codes, self.seeds) / len(training)).astype(np.float32)
        lengths = np.diff(BAND_ENDS, prepend=0)
        self.smoothing = (_FAINT * len(training) / graph.n * lengths).astype(np.float32)

    def seeded(self, columns: Array, n_columns: int) -> Array:
        """Each label's mass in its column, for the columns that lie in range."""
        mass = self.walk.table(n_columns)
        inside = (columns >= 0) & (columns < n_columns)
        mass[self.vertices[inside], columns[inside]] = self.seeds[inside]
        return mass

    def held_out_features(self, examples: Array, folds: Array) -> Array:
        """What each example sees of the labels outside its fold."""
        fold_of = np.full(len(self.codes), -1)
        fold_of[examples] = folds
        masses = np.empty((len(examples), len(BAND_ENDS), self.k), np.float32)
        # Column f k + c carries class c without fold f.
        n_columns = self.k * (folds.max(initial=-1) + 1)
        for first in range(0, n_columns, MOST_COLUMNS):
            width = min(MOST_COLUMNS, n_columns - first)
            mass = self.walk.table(width)
            pieces = []
            for fold in range(first // self.k, (first + width - 1) // self.k + 1):
                shift = fold * self.k - first
                low, high = max(shift, 0), min(shift + self.k, width)
                is_seed = fold_of != fold
                chosen = is_seed & (low <= self.codes + shift) & (self.codes + shift < high)
                seeds = self.seeds[chosen] / (is_seed.mean() * _SURVIVAL_AT_LABELS)
                mass[self.vertices[chosen], self.codes[chosen] + shift] = seeds
                pieces.append((np.flatnonzero(folds == fold), low, high, shift))
            for band, arrived in enumerate(self.walk.bands(mass, self.vertices[examples])):
                for members, low, high, shift in pieces:
                    masses[members, band, low - shift : high - shift] = arrived[members, low:high]
        return softmax.features(masses, self.expected, self.smoothing)

    def logits(self, model: Model) -> tuple[Array, Array]:
        """The logits without the bias, from all labels; and where next to no mass arrives."""
        walk, k = self.walk, self.k
        totals: list[Array | None] = [None] * len(BAND_ENDS)
        if k > MOST_COLUMNS:
            totals = [band[:, 0].copy() for band in walk.bands(self.seeded(0 * self.codes, 1))]
        logits = np.zeros((walk.n, k), np.float32)
        arrived = np.zeros(walk.n, np.float32)
        for first in range(0, k, MOST_COLUMNS):
            tile = slice(first, first + MOST_COLUMNS)
            expected = self.expected[tile]
            for band, mass in enumerate(walk.bands(self.seeded(self.codes - first, len(expected)))):
                walk.over_rows(
                    softmax.add_band,
                    logits[:, tile],
                    arrived,
                    mass,
                    totals[band],
                    expected,
                    self.smoothing[band],
                    model.surplus_weights[band],
                    model.log_weights[band],
                    model.matrices.get(band),
                )
        return logits, arrived < self.smoothing[-1] / 4

    def refined(self, logits: Array, model: Model, examples: Array) -> Array:
        """Probabilities that heed the neighbours', as far as the model beats chance."""
        walk, k = self.walk, self.k
        truth = self.codes[examples]
        skill = 0.0
        if len(examples) and logits.size <= _MOST_SCORES_TO_REFINE:
            luck = (self.frequencies**2).sum()
            skill = (model.chances[np.arange(len(truth)), truth].mean() - luck) / (1 - luck)
        vote_weight = _VOTE_WEIGHT * math.sqrt(max(skill - 0.5 / math.sqrt(len(truth) + 1), 0))
        if not vote_weight:
            walk.over_rows(softmax.probabilities, logits, logits, model.bias, 0, logits)
            return logits

        # A label votes for its class, and the more so where the others did not foresee it.
        fixed = np.zeros((len(self.codes), k), np.float32)
        fixed[np.arange(len(fixed)), self.codes] = 1
        fixed[examples] += fixed[examples] - model.chances
        scores, votes = np.empty_like(logits), np.empty_like(logits)
        walk.over_rows(softmax.probabilities, logits, logits, model.bias, 0, scores)
        for turn in range(_ROUNDS):
            scores[self.vertices] = fixed
            walk.average(scores, votes)
            means = softmax.column_means(scores)
            if turn == 0:
                # Where neighbours tend to differ, their votes count against a class.
                backing = votes[self.vertices[examples], truth] / _SURVIVAL_AT_LABELS
                vote_weight *= 1 if backing.mean() >= means[truth].mean() else -1
            # Without this handicap the largest class would swallow its neighbours.
            offset = model.bias - np.float32(vote_weight) * means
            walk.over_rows(softmax.probabilities, logits, votes, offset, vote_weight, scores)
        return scores
