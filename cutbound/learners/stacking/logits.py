"""Two ways to hold every vertex's logits: all of them, or only its likeliest classes'."""

import numpy as np

from ..._kernels.learners import softmax
from ..._typing import Array
from ..folds import Folds
from ..prediction import Labeling
from ..walk import Walk, tiles

_SHORTLIST = 4
_IMPOSSIBLE = -1e30


class Table:
    """The logit of every class at every vertex."""

    def __init__(self, n: int, folds: Folds) -> None:
        self._folds = folds
        self.logits = np.zeros((n, folds.k), np.float32)

    def put(self, walk: Walk, tile: slice, logits: Array, intercepts: Array) -> None:
        """Take the sum of some classes' logits and intercepts."""
        np.add(logits, intercepts, out=self.logits[:, tile])

    def favor(self, vertices: Array, codes: Array, amount: float) -> None:
        """Raise one class at each of these vertices."""
        self.logits[vertices, codes] += amount

    def by_column(self, intercepts: Array) -> Array:
        """The intercept of each column."""
        return intercepts

    def vote(self, walk: Walk, chances: Array) -> Array:
        """Replace each vertex's chances by its votes. Gives those that each column can expect.

        That is its mean, as without this handicap a large class would swallow its neighbours.
        """
        chances[self._folds.labels.vertices] = 0
        chances[self._folds.labels.vertices, self._folds.codes] = 1
        expected = softmax.column_means(chances)
        walk.average(chances, chances)
        return expected

    def labeling(self, chances: Array, reached: Array) -> Labeling:
        return Labeling.of_scores(chances, self._folds.classes, reached)


class Shortlist:
    """Like a `Table`, where that would be too large, but with a few classes for each vertex.

    The last column stands for all other classes together, which neither give nor get votes.
    """

    def __init__(self, n: int, folds: Folds) -> None:
        self._folds = folds
        self._codes = np.zeros((n, _SHORTLIST), np.int32)
        self.logits = np.full((n, _SHORTLIST + 1), _IMPOSSIBLE, np.float32)

    def put(self, walk: Walk, tile: slice, logits: Array, intercepts: Array) -> None:
        logits += intercepts
        walk.over_rows(softmax.keep_best, logits, tile.start, self._codes, self.logits)

    def favor(self, vertices: Array, codes: Array, amount: float) -> None:
        """A class that is not on a vertex's list takes the last place."""
        is_listed = self._codes[vertices] == codes[:, None]
        places = np.where(is_listed.any(axis=1), is_listed.argmax(axis=1), _SHORTLIST - 1)
        self._codes[vertices, places] = codes
        self.logits[vertices, places] += amount

    def by_column(self, intercepts: Array) -> Array:
        """Zeros, as a column holds many classes. With so many, the intercepts are near 0 anyway."""
        return np.zeros(_SHORTLIST + 1, np.float32)

    def vote(self, walk: Walk, chances: Array) -> Array:
        """The votes that each class can expect are already taken off, so this gives zeros."""
        folds = self._folds
        for tile in tiles(folds.k):
            vertices, places = np.nonzero((tile.start <= self._codes) & (self._codes < tile.stop))
            columns = self._codes[vertices, places] - tile.start
            votes = np.zeros((len(chances), tile.stop - tile.start), np.float32)
            votes[vertices, columns] = chances[vertices, places]
            votes[folds.labels.vertices] = folds.codes[:, None] == np.arange(tile.start, tile.stop)
            expected = softmax.column_means(votes)
            walk.average(votes, votes)
            chances[vertices, places] = votes[vertices, columns] - expected[columns]
        chances[:, _SHORTLIST] = 0
        return np.zeros(_SHORTLIST + 1, np.float32)

    def labeling(self, chances: Array, reached: Array) -> Labeling:
        best = np.arange(len(chances)), softmax.leaders(chances[:, :_SHORTLIST])[0]
        confidence = chances[best].astype(float)
        return Labeling(self._codes[best], self._folds.classes, confidence, reached)
