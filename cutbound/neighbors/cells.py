"""Euclidean neighbours among dense points, from an inverted file of k-means cells.

A query first meets the points of its own cell, which gives it a radius that holds enough
neighbours. A nearer point can lie only in a cell whose border with the query's own is within that
radius, so the exact search visits those cells.

The approximate search ranks the cells by their *detour*: how much farther their centre is than the
query's own, in squared radii. A sample of queries with known neighbours says how long a detour is
worth making. A round among neighbours' neighbours (Dong, Charikar and Li, 2011) saves the longest.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from .._kernels.neighbors.selection import Lists
from .._threads import Team
from .._typing import Array
from .brute_force import DenseGroup, rounding_error, slices

_CELLS_PER_ROOT = 1.25  # of the number of points
_TRAINING_POINTS_PER_CELL = 32
_LLOYD_ROUNDS = 3

_SAMPLE_SIZE = 1000
# On the sample. That leaves a few standard errors above the 98% that we aim for on all points.
_RECALL = 0.987
_RECALL_BEFORE_THE_ROUND = 0.9
# The round follows this many arcs out of a point. It then costs as much as meeting so many points.
_ROUND_DEGREE, _ROUND_COST = 12, 4000
_CHEAP_COST = 1000  # points met, on average

# A sketch has the axes that hold this share of neighbours' squared distances, times a margin.
_SKETCH_SHARE, _SKETCH_MARGIN = 0.85, 1.5
_GAPS = 4  # The axes are found from the gaps to so many neighbours of each point of the sample.
_SKETCHED_WIDTHS = range(40, 2049)  # Fewer columns save too little, and more take long to analyse.

# The pairs of a query and a cell that one thread holds at a time.
_MOST_ROUTES = 2**25

# Given a cell and its run of queries, says for each of those which other cells it is to visit.
Route = Callable[[int, slice], Array]


class Sketch(NamedTuple):
    """The queries and the cells' points, in the coordinates in which products are taken."""

    queries: Array
    groups: list[DenseGroup]


class Cells:
    """The points, sorted by their nearest centre. `order` has the row that each one came from."""

    def __init__(self, rows: Array, rng: np.random.Generator, team: Team) -> None:
        centres = _k_means(rows, rng, team)
        used, homes = np.unique(_nearest_centres(rows, centres, team), return_inverse=True)
        self.order = np.argsort(homes, kind="stable")
        self.centres, self.points, self.homes = centres[used], rows[self.order], homes[self.order]
        self.groups = self._groups(self.points, self.centres)

    def _groups(self, points: Array, centres: Array) -> list[DenseGroup]:
        return [
            DenseGroup(points[run], centres[cell], run.start) for cell, run in _runs(self.homes)
        ]

    def nearest(self, queries: Array | None, k: int, team: Team) -> tuple[Array, Array]:
        """The squared distances to each query's `k` nearest points, and the rows of those.

        With None, the queries are the rows themselves.
        """
        if queries is None:
            order, search = self.order, _Search(self, self.points, self.homes, k, team)
        else:
            homes = _nearest_centres(queries, self.centres, team)
            order = np.argsort(homes, kind="stable")
            search = _Search(self, queries[order], homes[order], k, team)
        search.visit(search.within_radius)
        return search.found(order)

    def nearly_nearest(self, k: int, rng: np.random.Generator, team: Team) -> tuple[Array, Array]:
        """As `nearest` for the rows themselves, but a few of the neighbours may be missed."""
        n = len(self.points)
        drawn = np.sort(rng.choice(n, _SAMPLE_SIZE, replace=False))
        sample = _Search(self, self.points[drawn], self.homes[drawn], k, team)
        sample.visit(sample.within_radius)
        wanted = sample.lists.neighbors[:, 1:]  # The first is the point itself, or an equal one.
        detours = np.vstack([sample.detours(cell, run) for cell, run in _runs(sample.homes)])
        needed = np.take_along_axis(detours, self.homes[wanted], axis=1)

        sketch = self._sketch(drawn, wanted)
        search = _Search(self, self.points, self.homes, k, team, sketch)
        short, long = _quantile(needed, _RECALL_BEFORE_THE_ROUND), _quantile(needed, _RECALL)
        sizes = np.bincount(self.homes)
        points_between = ((short < detours) & (detours <= long)) @ sizes
        # The round reads whole points, whereas a meeting reads only their sketches.
        width_ratio = self.points.shape[1] / search.sketch.queries.shape[1]
        if points_between.mean() > _ROUND_COST * width_ratio:
            search.make_detours(short)
            search.try_second_neighbors()
            row_keys = n * np.arange(_SAMPLE_SIZE, dtype=np.int64)[:, None]
            is_found = np.isin(row_keys + wanted, row_keys + search.lists.neighbors[drawn])
            long = _quantile(np.where(is_found, 0, needed), _RECALL)
        search.make_detours(max(long, _cheap_detour(detours[::4], sizes)))
        return search.found(self.order)

    def _sketch(self, drawn: Array, neighbors: Array) -> Sketch | None:
        """The points on the few principal axes along which neighbours differ, if there are such.

        A projection only shortens distances, so its cheaper products rule out no true neighbour.
        """
        if self.points.shape[1] not in _SKETCHED_WIDTHS:
            return None
        gaps = np.vstack([self.points[each] - self.points[drawn] for each in neighbors.T[:_GAPS]])
        gaps = gaps / np.linalg.norm(gaps.astype(float), axis=1, keepdims=True).clip(1e-300)
        variances, axes = np.linalg.eigh(gaps.T @ gaps)
        n_minor = np.searchsorted(variances.cumsum(), (1 - _SKETCH_SHARE) * variances.sum())
        width = math.ceil(_SKETCH_MARGIN * (len(axes) - n_minor))
        if 2 * width > len(axes):
            return None
        axes = axes[:, -width:]
        origin = np.median(self.centres, axis=0).astype(float)
        blocks = slices(len(self.points), 4096)
        points = np.vstack([(self.points[block] - origin) @ axes for block in blocks])
        return Sketch(points, self._groups(points, (self.centres - origin) @ axes))


class _Search:
    """Queries, sorted by their own cells, with lists that begin with the points of those cells."""

    def __init__(
        self,
        cells: Cells,
        queries: Array,
        homes: Array,
        k: int,
        team: Team,
        sketch: Sketch | None = None,
    ) -> None:
        self.sketch = sketch or Sketch(queries, cells.groups)
        self.cells, self.queries, self.homes, self.team = cells, queries, homes, team
        self.lists = Lists(queries, cells.points, k)
        self.longest_detour = -math.inf
        team.run(lambda home: self._meet(home[0], np.r_[home[1]]), _runs(homes))
        # Infinite where a cell has too few points. Such a query visits every other cell.
        self.squared_radii = self.lists.squares[:, -1:].copy()

    def within_radius(self, cell: int, run: slice) -> Array:
        """The route of the exact search. It works in doubles, and rounds toward a visit."""
        offsets, steps = self._seen_from(cell, run, np.float64)
        lengths = np.linalg.norm(steps, axis=1)
        slack = rounding_error(steps.shape[1])
        norms = np.linalg.norm(offsets, axis=1, keepdims=True)
        radii = np.sqrt(self.squared_radii[run]) + slack * norms
        directions = steps / np.where(lengths > 0, lengths, 1)[:, None]
        borders = (0.5 - slack) * lengths - offsets @ directions.T
        return (borders <= radii) & (self.squared_radii[run] > 0)

    def detours(self, cell: int, run: slice) -> Array:
        """Half the detour from each query of one cell to every cell."""
        squared_radii = self.squared_radii[run]
        would_underflow = ((squared_radii > 0) & (squared_radii < 1e-30)).any()
        offsets, steps = self._seen_from(cell, run, np.float64 if would_underflow else np.float32)
        # A last column adds half of each step's square within the product, which saves a pass.
        halves = np.einsum("ij,ij->i", steps, steps) / 2
        ones = np.ones(len(offsets), offsets.dtype)
        # The result lies in memory cell by cell, as the table of visits does.
        detours = (np.column_stack([steps, halves]) @ np.column_stack([-offsets, ones]).T).T
        with np.errstate(all="ignore"):  # With a radius of 0, no detour is short enough.
            detours /= squared_radii.astype(detours.dtype)
        detours[:, cell] = 0
        return detours

    def make_detours(self, longest: float) -> None:
        """Visit the cells up to that detour, but for those that were visited before."""

        def route(cell: int, run: slice) -> Array:
            detours = self.detours(cell, run)
            return (self.longest_detour < detours) & (detours <= longest)

        if longest > self.longest_detour:
            self.visit(route)
            self.longest_detour = longest

    def visit(self, route: Route) -> None:
        """Each query meets its cells in their order, so no list depends on the threads."""
        runs, n_cells = _runs(self.homes), len(self.cells.centres)
        n_tasks = max(self.team.size, math.ceil(len(self.homes) * n_cells / _MOST_ROUTES))
        tasks = [runs[part] for part in slices(len(runs), math.ceil(len(runs) / n_tasks))]
        self.team.run(partial(self._visit_from, route), tasks)

    def _visit_from(self, route: Route, runs: list[tuple[int, slice]]) -> None:
        first, end = runs[0][1].start, runs[-1][1].stop
        visits = np.empty((len(self.cells.centres), end - first), bool)
        for cell, run in runs:
            columns = slice(run.start - first, run.stop - first)
            visits[:, columns] = route(cell, run).T
            visits[cell, columns] = False
        for cell in np.flatnonzero(visits.any(axis=1)).tolist():
            self._meet(cell, first + np.flatnonzero(visits[cell]))

    def _meet(self, cell: int, visitors: Array) -> None:
        self.sketch.groups[cell].offer(self.lists, self.sketch.queries, visitors)

    def _seen_from(self, cell: int, run: slice, dtype: type) -> tuple[Array, Array]:
        """The cell's queries and all centres, with its own centre as the origin."""
        centre = self.cells.centres[cell]
        offsets, steps = self.queries[run] - centre, self.cells.centres - centre
        return offsets.astype(dtype, copy=False), steps.astype(dtype, copy=False)

    def try_second_neighbors(self) -> None:
        """Offer each point its neighbours' neighbours. The queries must be the points."""
        from scipy.sparse import csr_array

        heads = self.lists.neighbors[:, :_ROUND_DEGREE]
        n, degree = heads.shape
        arcs = np.ones(heads.size, bool), heads.ravel(), degree * np.arange(n + 1)
        outward = csr_array(arcs, shape=(n, n))
        inward = outward.T.tocsr()
        # Only the first arcs into a point count, as a hub would make the round quadratic.
        places = np.arange(inward.nnz) - inward.indptr[:-1].repeat(np.diff(inward.indptr))
        inward.data = places < 2 * _ROUND_DEGREE
        both = outward + inward
        start, adjacent = both.indptr.astype(np.int64), both.indices.astype(np.int32)
        self.team.run(
            lambda part: self.lists.offer_second_neighbors(start, adjacent, part.start, part.stop),
            slices(n, math.ceil(n / self.team.size)),
        )

    def found(self, order: Array) -> tuple[Array, Array]:
        """The lists as the caller numbers queries and points. `order` sorted the queries."""
        back = np.argsort(order)
        return self.lists.squares[back], self.cells.order[self.lists.neighbors[back]]


def _quantile(detours: Array, share: float) -> float:
    return max(float(np.quantile(detours, share, method="higher")), 0)


def _cheap_detour(detours: Array, sizes: Array) -> float:
    """A detour that costs the sample little, and so is made whether or not the sample needs it.

    It serves a few scattered points among tight clusters, which a sample may well miss.
    """
    is_finite = np.isfinite(detours)
    order = np.argsort(detours[is_finite])
    points_met = np.broadcast_to(sizes, detours.shape)[is_finite][order].cumsum()
    n_cheap = np.searchsorted(points_met, _CHEAP_COST * len(detours))
    return float(detours[is_finite][order[:n_cheap]].max(initial=0))


def _runs(homes: Array) -> list[tuple[int, slice]]:
    """Each value of a sorted array, with the slice that holds it."""
    cells, starts = np.unique(homes, return_index=True)
    ends = [*starts[1:].tolist(), len(homes)]
    return list(zip(cells.tolist(), map(slice, starts.tolist(), ends), strict=True))


def _k_means(points: Array, rng: np.random.Generator, team: Team) -> Array:
    """Centres from a few rounds of Lloyd's method on a sample."""
    n_cells = int(_CELLS_PER_ROOT * math.sqrt(len(points)))
    size = min(_TRAINING_POINTS_PER_CELL * n_cells, len(points))
    sample = points[rng.choice(len(points), size, replace=False)]
    centres = sample[:n_cells]
    for _ in range(_LLOYD_ROUNDS):
        homes = _nearest_centres(sample, centres, team)
        order = np.argsort(homes, kind="stable")
        means = [sample[order[run]].mean(axis=0, dtype=float) for _, run in _runs(homes[order])]
        centres = np.array(means, points.dtype)
    return centres


def _nearest_centres(points: Array, centres: Array, team: Team) -> Array:
    lists = Lists(points, centres, 1)
    # A median, as outliers would drag a mean far from all other centres.
    group = DenseGroup(centres, np.median(centres, axis=0))
    team.run(partial(group.offer, lists, points), np.array_split(np.arange(len(points)), team.size))
    return lists.neighbors[:, 0]
