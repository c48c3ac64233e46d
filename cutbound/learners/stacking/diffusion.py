"""Label propagation as base models: one for each band of a random walk's steps.

Each label puts mass on its vertex, in the column of its class. A band scores a class by the log of
its share of the mass that arrives in those steps, over the share expected.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..._kernels.learners import softmax
from ..._progress import stage
from ..._typing import Array
from ...graph.container import Graph
from ..folds import Folds
from ..steps import MOST_COLUMNS, new_table
from ..walk import Walk, tiles
from .stack import Term

BAND_ENDS: tuple[int, ...] = (1, 2, 4, 6, 9, 15)
# After these bands, the walk ends as soon as the mass has spread evenly: its quartiles, at some
# vertices that serve as probes, then differ by less than this share of the mean at the start.
_FEWEST_BANDS, _EVEN, _PROBES = 4, 0.2, 500
# If the mass never gets that even, as on a grid, the last band from all labels ends only here.
LONG_END = 30
# A label stops part of the mass that passes it, as in a harmonic function it would stop all.
SURVIVAL = 0.35
SEED_POWER = -0.85  # of the degree. A hub says less about any one neighbour than a leaf does.
# Mass below this share of the mean, or below the cap, says little. Shares are smoothed by as much.
_FAINT, _MOST_FAINT = 0.2, 0.01
_FLOOR = 0.2  # caps what the absence of a class counts against it
# The prior: the weight of the first band, that of all others together, and the precisions.
_FIRST_WEIGHT, _LATER_WEIGHT, _PRECISION, SLOPE_PRECISION = 0.4, 1.2, 1.0, 30.0
_DRY = 1e-15  # Less mass than this is only the background of the walk.


class Diffusion:
    """Making one walks the folds, and so settles how many bands there are.

    The bands' weights all rise or fall by one slope times the vertex's standardised `log_degree`,
    because a vertex with many neighbours has more evidence behind the same shares.
    """

    def __init__(self, graph: Graph, walk: Walk, folds: Folds, log_degree: Array) -> None:
        self._walk, self._folds, self._log_degree = walk, folds, log_degree
        self._seeds = _seeds(graph, folds)
        self._mean_mass = len(folds.codes) / walk.n * np.diff(BAND_ENDS, prepend=0)  # by band
        self._smoothing = np.minimum(_FAINT * self._mean_mass, _MOST_FAINT).astype(np.float32)
        self._arrived = np.zeros(walk.n, np.float32)

        # For each run, the vertices that it is watched at: its examples, and their neighbours.
        self.watched = [_with_neighbors(graph, folds.held_out(run)) for run in range(folds.count)]
        self._ends: tuple[int, ...] = BAND_ENDS
        self._masses = self._walk_folds()

    def held_out(self, share: float) -> tuple[list[Term], Array]:
        """A term for each band and one for the slope, which expect this `share` of the say.

        And as covariates, how far each class's share of an example's neighbours is above its due.
        """
        folds, n_bands = self._folds, len(self._ends)
        sizes = np.bincount(folds.numbers[folds.examples])
        parts = [mass[..., :size] for mass, size in zip(self._masses, sizes, strict=True)]
        empty = np.zeros((n_bands, folds.k, 0), np.float32)
        bands, surplus = self._evidence(np.concatenate([empty, *parts], axis=2))
        means = [_FIRST_WEIGHT, *[_LATER_WEIGHT / (n_bands - 1)] * (n_bands - 1)]
        terms = [
            Term(band.T, share * mean, _PRECISION) for band, mean in zip(bands, means, strict=True)
        ]
        by_degree = bands.sum(axis=0) * self._log_degree[folds.vertices]
        return [*terms, Term(by_degree.T, 0, SLOPE_PRECISION)], surplus.T

    def watched_logits(self, run: int, weights: Array, by_neighbor: Array | None) -> Array:
        """The bands' part of a run's logits at the vertices where it is watched."""
        bands, surplus = self._evidence(self._masses[run])
        by_vertex = weights[:-1, None] + weights[-1] * self._log_degree[self.watched[run]]
        logits = np.einsum("bcv,bv->cv", bands, by_vertex)
        return (logits if by_neighbor is None else logits + by_neighbor.T @ surplus).T

    def _evidence(self, mass: Array) -> tuple[Array, Array]:
        """From the mass by band, class and vertex, what `softmax.add_band` weighs."""
        smoothing = self._smoothing[: len(mass), None, None]
        expected = self._folds.frequencies[:, None]
        ratios = (mass / expected + smoothing) / (mass.sum(axis=1, keepdims=True) + smoothing)
        return np.log(ratios + np.float32(_FLOOR)), (ratios[0] - 1) * expected

    def _walk_folds(self) -> list[Array]:
        """For each run, its mass by band, class and watched vertex.

        Run r carries its classes in the columns from `firsts[r]` on. If the first tile cannot hold
        a whole run, column 0 carries all labels, to show when the walk may end.
        """
        folds, n, k, vertices = (
            self._folds,
            self._walk.n,
            self._folds.k,
            self._folds.labels.vertices,
        )
        has_pilot = k > MOST_COLUMNS
        firsts = has_pilot + k * np.arange(folds.count + 1)
        runs, labels = np.nonzero(folds.numbers != np.arange(folds.count)[:, None])
        # A run lacks a fold, and larger seeds make up for that.
        seeds = self._seeds[labels] * len(vertices) / np.bincount(runs)[runs]
        probes = np.arange(0, n, 1 + n // _PROBES)
        masses = [np.empty((len(BAND_ENDS), k, len(own)), np.float32) for own in self.watched]

        stage("Cross-validating")
        ends, self._ends = BAND_ENDS, (*BAND_ENDS[:-1], LONG_END)
        for tile in tiles(firsts[-1] if folds.count else 0):
            table = self._table(tile, vertices[labels], firsts[runs] + folds.codes[labels], seeds)
            if has_pilot and tile.start == 0:
                table[vertices, 0] = self._seeds
            present = np.flatnonzero((firsts[:-1] < tile.stop) & (tile.start < firsts[1:])).tolist()
            rows = [probes, *(self.watched[run] for run in present)]
            places = list(pairwise(np.cumsum([len(own) for own in rows])))
            for band, arrived in enumerate(self._walk.bands(table, ends, np.concatenate(rows))):
                for run, (start, stop) in zip(present, places, strict=True):
                    columns = np.arange(
                        max(firsts[run], tile.start), min(firsts[run + 1], tile.stop)
                    )
                    masses[run][band, columns - firsts[run]] = arrived[start:stop].T[
                        columns - tile.start
                    ]
                at_probes = arrived[: len(probes), : 1 if has_pilot else k]
                if tile.start == 0 and self._has_spread(band, at_probes):
                    ends = self._ends = BAND_ENDS[: band + 1]
                    break
        for run, mass in enumerate(masses):
            # An example stops mass like any label, but it stands for a vertex that has none.
            mass[: len(ends), :, : len(folds.held_out(run))] /= SURVIVAL
        return [mass[: len(ends)] for mass in masses]

    def _has_spread(self, band: int, at_probes: Array) -> bool:
        if band + 1 < _FEWEST_BANDS:
            return False
        totals = np.sort(at_probes.sum(axis=1))
        low, high = totals[len(totals) // 4], totals[3 * len(totals) // 4]
        # While the mass lies at few vertices, both quartiles are 0 and only the mean shows it.
        return bool(max(high, totals.mean()) - low < _EVEN * self._mean_mass[band])

    def _table(self, tile: slice, rows: Array, columns: Array, seeds: Array) -> Array:
        """The start of a walk, with those seeds whose columns lie in the tile."""
        table = new_table(self._walk.n, tile.stop - tile.start)
        is_inside = (tile.start <= columns) & (columns < tile.stop)
        table[rows[is_inside], columns[is_inside] - tile.start] = seeds[is_inside]
        return table

    def logits(
        self, weights: Array, by_neighbor: Array | None, intercepts: Array
    ) -> Iterator[tuple[slice, Array]]:
        """The intercepts plus the bands from all labels, for one tile of classes at a time.

        `weights` are those of the terms, and `by_neighbor` those of the covariates.
        """
        walk, folds, vertices = self._walk, self._folds, self._folds.labels.vertices
        is_tiled = folds.k > MOST_COLUMNS
        stage("Spreading labels", self._ends[-1] * (len(tiles(folds.k)) + is_tiled))
        totals: list[Array | None] = [None] * len(self._ends)
        if is_tiled:
            together = self._table(slice(0, 1), vertices, 0 * vertices, self._seeds)
            totals = [band[:, 0].copy() for band in walk.bands(together, self._ends)]
        for tile in tiles(folds.k):
            logits = np.tile(intercepts[tile], (walk.n, 1))
            table = self._table(tile, vertices, folds.codes, self._seeds)
            for band, mass in enumerate(walk.bands(table, self._ends)):
                walk.over_rows(
                    softmax.add_band,
                    logits,
                    self._arrived,
                    mass,
                    totals[band],
                    self._log_degree,
                    folds.frequencies[tile],
                    self._smoothing[band],
                    _FLOOR,
                    weights[band],
                    weights[-1],
                    by_neighbor if band == 0 else None,
                )
            yield tile, logits

    def dry_vertices(self) -> Array:
        """Those where no mass arrived, once all logits have been taken."""
        return np.flatnonzero(self._arrived < _DRY)


def _seeds(graph: Graph, folds: Folds) -> Array:
    """Each label's mass. The classes share it as they share the vertices, whichever were chosen."""
    degrees = np.maximum(graph.blocks.degrees[folds.labels.vertices], 1)
    seeds = degrees**SEED_POWER
    # A step takes means over neighbours, so a seed counts once for each of its edges.
    totals = np.bincount(folds.codes, seeds * degrees / degrees.mean())
    return seeds * len(seeds) * folds.frequencies[folds.codes] / totals[folds.codes]


def _with_neighbors(graph: Graph, vertices: Array) -> Array:
    """The vertices, followed by the other ends of their edges."""
    is_other = np.zeros(graph.n, bool)
    is_other[graph.neighbors_of(vertices)] = True
    is_other[vertices] = False
    return np.append(vertices, np.flatnonzero(is_other))
