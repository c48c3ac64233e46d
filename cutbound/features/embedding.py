"""The work on features that needs no labels: scale them, compress them, and smooth them.

S is the adjacency matrix, divided on both sides by the roots of the vertices' total weights.
Products with it sum a table over each vertex's neighbours.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._typing import Array
from ..graph.container import Graph
from .products import times, transposed_times
from .scaling import decorrelated, row_length, standardized, tf_idf, unit_rows
from .table import MOST_NARROW, Features, filled
from .text import is_prose, n_grams

_COLUMNS = 128
# Above this many vertices, nothing is compressed or smoothed, as that would take most of the time.
_MOST_VERTICES = 2**18
_ROUNDS, _MOST_SAMPLED = 3, 30_000
_HOPS, _DECAY = 6, 0.8
# Agreement along edges counts as real at this many deviations of chance.
_SIGNIFICANT = 5


@dataclass(frozen=True, eq=False)
class Embedding:
    """Tables of float32 with a row per vertex. One that does not apply has no columns."""

    narrow: Array  # up to MOST_NARROW standardised columns, as they are
    nearby: Array  # their standardised means over each vertex's neighbours
    wide: Any  # a scaled matrix, dense or sparse, that was too wide for that; or None
    own: Array  # all features, compressed. What neighbours share comes first, and weighs more
    hops: Array  # the first columns Z of `own`, S Z and S S Z, side by side
    smooth: Array  # the sum of (_DECAY S)^h Z, if the features of neighbours are related
    has_numbers: bool  # rather than only words
    is_compressed: bool  # whether `own` holds the main axes of `wide`

    @classmethod
    def of(cls, graph: Graph, features: Features, rng: np.random.Generator) -> Self | None:
        """None if every vertex has the same features."""
        narrow, wides = _scaled(features)
        nothing, wide = narrow[:, :0], wides[-1] if wides else None
        if not (narrow.size or wides):
            return None
        has_vectors = any(isinstance(table, np.ndarray) for table in wides)
        has_numbers = has_vectors or narrow.size > 0
        if graph.n > _MOST_VERTICES:
            nearby = _means(_step(graph), narrow) if graph.n_edges and narrow.size else nothing
            dense = wides[0] if has_vectors else narrow
            return cls(narrow, nearby, wide, dense, nothing, nothing, has_numbers, False)

        step, rows = _step(graph), np.sort(rng.permutation(graph.n)[:_MOST_SAMPLED])
        sample = _Sample(step, rows if len(rows) < graph.n else slice(None))
        parts = [sample.compressed(table, rng) for table in wides]
        follows_edges = sample.agree(*sample.both(narrow)) or any(agree for _, agree in parts)
        own = np.hstack([narrow / max(narrow.shape[1], 1) ** 0.5, *(part for part, _ in parts)])
        if not own.any():
            return None
        axes, weights = sample.shared_axes(own, follows_edges)
        own = own @ (axes * weights)
        if not graph.n_edges:
            return cls(narrow, nothing, wide, own, nothing, nothing, has_numbers, bool(wides))

        width = max(_COLUMNS // 2, narrow.shape[1])
        reach = own[:, :width] * weights[:width]
        smooth, hops = reach.copy(), [reach]
        for hop in range(_HOPS if follows_edges else 2):
            reach = np.float32(_DECAY) * times(step, reach)
            smooth += reach
            if hop < 2:
                hops.append(reach)
        stacked = np.hstack([table / row_length(table[sample.rows]) for table in hops])
        smooth = smooth if follows_edges else nothing
        nearby = _means(step, narrow)
        return cls(narrow, nearby, wide, own, stacked, smooth, has_numbers, bool(wides))

    @cached_property
    def student_terms(self) -> tuple[Array, Array, Array, Array]:
        """For regressions from every row: a map to the weights, and each row's pull on itself.

        First for a ridge regression on `own`, then for one step on each column of `wide`.
        """
        sample = self.own[:: 1 + len(self.own) // (4 * _MOST_SAMPLED)]
        gram = (sample.T @ sample).astype(float) * (len(self.own) / len(sample))
        penalty = 3 * gram.trace() / len(self.own)
        inverse = np.linalg.inv(gram + penalty * np.eye(len(gram))).astype(np.float32)
        blocks = np.split(self.own, range(_MOST_SAMPLED, len(self.own), _MOST_SAMPLED))
        leverage = np.concatenate([np.einsum("ij,ij->i", b @ inverse, b) for b in blocks])[:, None]
        squares = self.wide**2
        totals = np.ones(len(self.own), np.float32) @ squares
        steps = 1 / (totals + totals.mean() + np.float32(1e-9))[:, None]
        return inverse, leverage, steps, squares @ steps


def _step(graph: Graph) -> Any:
    from scipy.sparse import csr_array

    starts, neighbors, weights = graph.adjacency
    inverse_root = np.where(graph.strengths > 0, graph.strengths, 1) ** -0.5
    values = weights * inverse_root[neighbors] * np.repeat(inverse_root, graph.degrees)
    starts = starts.astype(np.int32) if len(neighbors) < 2**31 else starts
    return csr_array((values.astype(np.float32), neighbors, starts), (graph.n, graph.n))


def _means(step: Any, narrow: Array) -> Array:
    means = times(step, narrow)
    means /= step @ np.ones((len(narrow), 1), np.float32) + np.float32(1e-9)
    means /= means[:: 1 + len(means) // _MOST_SAMPLED].std(axis=0) + np.float32(1e-6)
    return means


def _scaled(features: Features) -> tuple[Array, list[Any]]:
    """The narrow table, and any wide ones: first a dense one, and then a sparse one."""
    from scipy.sparse import hstack

    numbers, counts = standardized(filled(features.numbers)), features.counts
    wides = []
    if numbers.shape[1] > MOST_NARROW:
        numbers, wides = numbers[:, :0], [decorrelated(numbers)]
    grams = [block for column in filter(is_prose, features.texts) for block in n_grams(column)]
    if grams:
        return numbers, [*wides, unit_rows(hstack([tf_idf(counts), *grams], "csr", np.float32))]
    if not counts.nnz:
        return numbers, wides
    if numbers.shape[1] + counts.shape[1] <= MOST_NARROW:
        return np.hstack([numbers, standardized(counts.toarray().astype(np.float32))]), wides
    return numbers, [*wides, tf_idf(counts)]


class _Sample:
    """Enough rows to find the main axes of a table, and S at those rows."""

    def __init__(self, step: Any, rows: Array | slice) -> None:
        self.rows, self.step = rows, step if isinstance(rows, slice) else step[rows]
        # The deviation of `agreement` in a column that has nothing to do with the edges.
        self.chance = np.sqrt(2 * (self.step.data**2).sum(dtype=float)) / self.step.shape[0]

    def both(self, table: Array) -> tuple[Array, Array]:
        return table[self.rows], times(self.step, table)

    def agree(self, own: Array, nearby: Array) -> bool:
        """Whether neighbours are related in any one centred column, or in all together."""
        products, gram = np.einsum("ij,ij->j", own, nearby, dtype=float), own.T @ own
        limit = _SIGNIFICANT * self.chance
        is_any = (np.abs(products) > limit * gram.diagonal()).any()
        return bool(is_any or abs(products.sum()) > limit * np.linalg.norm(gram))

    def compressed(self, wide: Any, rng: np.random.Generator) -> tuple[Array, bool]:
        """The table on its main axes, by a randomised range finder; and whether neighbours agree.

        If they do, the axes are those along which a vertex varies together with its neighbours.
        """
        n, d = wide.shape
        if isinstance(wide, np.ndarray) and d <= 3 * _COLUMNS:
            return wide, self.agree(*self.both(wide))
        means = np.ones(n, np.float32) @ wide / np.float32(n)
        # Only the sampled rows and their neighbours are needed.
        own, near, step = wide, wide, self.step
        if not isinstance(self.rows, slice):
            own, touched = wide[self.rows], np.flatnonzero(np.bincount(step.indices))
            near, step = wide[touched], step[:, touched]

        def image(rows: Any, axes: Array) -> Array:
            table = times(rows, axes)
            table -= means @ axes
            return table

        axes = rng.random((d, _COLUMNS), np.float32) - np.float32(0.5)
        follows_edges = False
        for turn in range(_ROUNDS):
            table = image(own, axes)
            if follows_edges or not turn:
                around = times(step, table if near is own else image(near, axes))
                if follows_edges := follows_edges or self.agree(table, around):
                    table += around
            axes = _orthonormal(transposed_times(own, table) - np.outer(means, table.sum(axis=0)))
        return image(wide, axes), follows_edges

    def shared_axes(self, table: Array, follows_edges: bool) -> tuple[Array, Array]:
        """A rotation, and a weight that falls with what neighbours share along each new axis."""
        own, nearby = self.both(table) if follows_edges else (table[self.rows],) * 2
        products = (own.T @ nearby).astype(float)
        values, axes = np.linalg.eigh(products + products.T)
        order = np.argsort(-np.abs(values), kind="stable")
        shared = np.abs(values[order]) / (np.abs(values).max() + 1e-300)
        weights = (shared + 0.02) ** 0.25 if follows_edges else np.ones(len(order))
        return axes[:, order].astype(np.float32), weights.astype(np.float32)


def _orthonormal(columns: Array) -> Array:
    """A basis of their span. The Gram matrix gives it several times as fast as a QR would."""
    values, vectors = np.linalg.eigh((columns.T @ columns).astype(float))
    is_kept = values > 1e-7 * values.max(initial=0)
    return columns @ (vectors[:, is_kept] / np.sqrt(values[is_kept])).astype(np.float32)
