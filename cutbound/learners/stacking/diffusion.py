"""Label propagation as base models: one for each band of a random walk's steps.

Each label puts mass on its vertex, in the column of its class, and absorbs most of the mass that
reaches it, as in a harmonic function. A band scores a class by the log of the mass that arrives.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..._kernels.learners import softmax
from ..._progress import stage
from ..._typing import Array
from ..folds import Folds
from ..steps import new_table
from ..walk import Walk, tiles
from .stack import Prior, Term

BAND_ENDS: tuple[int, ...] = (1, 2, 4, 8, 13, 21)
# The walk ends after a band once its mass has drained away or spread evenly. The quartiles of a
# step's mass then differ by less than this share of its mean at the start. The last band runs only
# where labels are far apart, as on a grid.
_EVEN = (0, 0, 0, 0.15, 0.5, 0)
_PROBES = 500  # vertices, at which the quartiles are taken
# The share of the mass that gets past a label, and past an example. That is a label in most runs,
# but a vertex like any other in its own, and the runs share one walk.
SURVIVAL, EXAMPLE_SURVIVAL = 0.3, 0.5
SEED_POWER = -0.85  # of the degree. A hub says less about any one neighbour than a leaf does.
_FAINT = 0.01  # Mass below this says little. A label starts with about 1 over its class's share.
_BAND_PRIOR = Prior(mean=0.3, precision=1.0)


class Diffusion:
    """Making one walks the folds, which also settles how many bands there are.

    Each run is `watched` at some rising vertices, among which are its examples.
    """

    def __init__(self, walk: Walk, folds: Folds, watched: Sequence[Array]) -> None:
        self._walk, self._folds, self._watched = walk, folds, watched
        self._seeds = _seeds(np.maximum(walk.degrees[folds.labels.vertices], 1), folds)
        self._ends = BAND_ENDS
        self._scores, self._examples = [], []  # of each run, by band, vertex and class
        for run, mass in enumerate(self._walk_folds()):
            examples = np.searchsorted(watched[run], folds.held_out(run))
            mass[:, examples] /= EXAMPLE_SURVIVAL
            self._scores.append(np.log(mass / _FAINT + 1))
            self._examples.append(self._scores[run][:, examples])

    def terms(self, share: float) -> list[Term]:
        """One for each band. Together they expect this `share` of the say."""
        nothing = np.zeros((len(self._ends), 0, self._folds.k), np.float32)
        prior = _BAND_PRIOR._replace(mean=share * _BAND_PRIOR.mean)
        return [Term(band, prior) for band in np.hstack([nothing, *self._examples])]

    def watched_logits(self, run: int, weights: Array) -> Array:
        """The weighted sum of a run's bands, at the vertices where it is watched."""
        return np.einsum("b,bvc->vc", weights, self._scores[run])

    def logits(self, weights: Array) -> Iterator[tuple[slice, Array]]:
        """The weighted sum of the bands from all labels, for one tile of classes at a time."""
        folds, vertices = self._folds, self._folds.labels.vertices
        walk = self._walk.absorbing(vertices, SURVIVAL)
        stage("Spreading labels", self._ends[-1] * len(tiles(folds.k)))
        for tile in tiles(folds.k):
            table = _seeded(walk.n, tile, vertices, folds.codes, self._seeds)
            logits = np.zeros((walk.n, tile.stop - tile.start), np.float32)
            for weight, mass in zip(weights, walk.bands(table, self._ends), strict=True):
                walk.over_rows(softmax.add_logs, logits, mass, 1 / _FAINT, weight)
            yield tile, logits

    def _walk_folds(self) -> list[Array]:
        """For each run, its mass by band, watched vertex and class.

        The runs walk side by side: run r carries class c in column r k + c.
        """
        folds, n, k = self._folds, self._walk.n, self._folds.k
        survival = np.where(folds.numbers >= 0, EXAMPLE_SURVIVAL, SURVIVAL)
        walk = self._walk.absorbing(folds.labels.vertices, survival)
        runs, seen = np.nonzero(folds.numbers != np.arange(folds.count)[:, None])
        # A run lacks a fold, and larger seeds make up for that.
        seeds = self._seeds[seen] * len(folds.codes) / np.bincount(runs)[runs]
        sources, columns = folds.labels.vertices[seen], k * runs + folds.codes[seen]
        probes = np.arange(0, n, 1 + n // _PROBES)
        masses = [np.empty((len(self._ends), len(own), k), np.float32) for own in self._watched]

        stage("Cross-validating")
        for tile in tiles(k * folds.count):
            table = _seeded(n, tile, sources, columns, seeds)
            present = range(tile.start // k, (tile.stop - 1) // k + 1)
            rows = [probes, *(self._watched[run] for run in present)]
            places = list(pairwise(np.cumsum([len(own) for own in rows])))
            for band, arrived in enumerate(walk.bands(table, self._ends, np.concatenate(rows))):
                for run, (start, stop) in zip(present, places, strict=True):
                    shift = k * run - tile.start
                    own = arrived[start:stop, max(shift, 0) : shift + k]
                    masses[run][band, :, max(-shift, 0) :][:, : own.shape[1]] = own
                if tile.start == 0 and self._has_spread(band, arrived[: len(probes), :k]):
                    self._ends = BAND_ENDS[: band + 1]
                    break
        return [mass[: len(self._ends)] for mass in masses]

    def _has_spread(self, band: int, at_probes: Array) -> bool:
        """Judged by the first run's first classes."""
        frequencies = self._folds.frequencies[: at_probes.shape[1]]
        n_steps = BAND_ENDS[band] - (0, *BAND_ENDS)[band]
        totals = np.sort(np.einsum("vc,c->v", at_probes, frequencies)) / (
            n_steps * frequencies.sum()
        )
        low, high = totals[len(totals) // 4], totals[3 * len(totals) // 4]
        # While the mass lies at few vertices, both quartiles are 0 and only the mean shows it.
        return bool(max(high, totals.mean()) - low < _EVEN[band] * len(self._seeds) / self._walk.n)


def _seeds(degrees: Array, folds: Folds) -> Array:
    """Each label's mass. With random labels all classes get about as much, however many they have.

    Chosen labels often lie close together, where they absorb each other's mass. So a class that has
    more than its share of the labels gets more mass, by the root of that excess.
    """
    seeds = degrees**SEED_POWER
    # A step takes means over neighbours, so a seed counts once for each of its edges.
    totals = np.bincount(folds.codes, seeds * degrees / degrees.mean(), folds.k)
    shares = (np.bincount(folds.codes, minlength=folds.k) + 1) / (len(seeds) + folds.k)
    excess = shares / folds.frequencies
    return seeds * len(seeds) * np.sqrt(excess[folds.codes]) / totals[folds.codes]


def _seeded(n: int, tile: slice, rows: Array, columns: Array, seeds: Array) -> Array:
    """The start of a walk, with those seeds whose columns lie in the tile."""
    table = new_table(n, tile.stop - tile.start)
    is_inside = (tile.start <= columns) & (columns < tile.stop)
    table[rows[is_inside], columns[is_inside] - tile.start] = seeds[is_inside]
    return table
