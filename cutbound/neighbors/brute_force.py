"""Compare queries with every point of a group, by products of matrices in float32."""

from typing import Any

import numpy as np

from .._kernels.neighbors.selection import Lists
from .._typing import Array

# A tile of products should stay in the processor's cache.
_TILE_PRODUCTS = 2**17
_TILE_POINTS = 1024
_FLOAT32 = np.finfo(np.float32)


def slices(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` places, which cover ``range(count)``."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def rounding_error(n_terms: Any) -> Any:
    """The most relative error in a float32 sum of products, with room for a few more steps."""
    return (n_terms + 8) * _FLOAT32.eps


def _halves(squared_norms: Array, n_terms: Any) -> Array:
    """Half of each squared norm, lowered by all that rounding or underflow can hide."""
    lowered = squared_norms * (0.5 - rounding_error(n_terms)) - n_terms * _FLOAT32.tiny
    return lowered.astype(np.float32, copy=False)


class DenseGroup:
    """Consecutive points, seen from a centre near them so that float32 keeps their differences."""

    def __init__(self, points: Array, centre: Array, first: int = 0) -> None:
        self._centre, self._first = centre, first
        self._offsets, self._halves = self._seen_from_centre(points.copy())

    def offer(self, lists: Lists, queries: Array, chosen: Array) -> None:
        """Offer every point to the lists of the `chosen` queries."""
        for part in slices(len(self._offsets), _TILE_POINTS):
            points, point_halves = self._offsets[part].T, self._halves[part]
            for tile in slices(len(chosen), _TILE_PRODUCTS // len(point_halves)):
                offsets, halves = self._seen_from_centre(queries.take(chosen[tile], axis=0))
                first = self._first + part.start
                lists.offer_products(chosen[tile], first, offsets @ points, halves, point_halves)
            if part.stop < len(self._offsets):
                # Without this, a large group of equal points would take quadratic time.
                chosen = chosen[lists.squares[chosen, -1] > 0]

    def _seen_from_centre(self, copies: Array) -> tuple[Array, Array]:
        copies -= self._centre
        offsets = copies.astype(np.float32, copy=False)
        return offsets, _halves(np.einsum("ij,ij->i", offsets, offsets), offsets.shape[1])


class SparseGroup:
    """The rows of a CSR matrix, which no centre could be taken from without filling it."""

    def __init__(self, points: Any) -> None:
        self._transpose = points.T.astype(np.float32).tocsr()
        self._halves = self._halves_of(points)

    def offer(self, lists: Lists, queries: Any, chosen: Array) -> None:
        """Offer every point to the lists of the `chosen` queries."""
        for tile in slices(len(chosen), 16 * _TILE_PRODUCTS // len(self._halves) + 1):
            rows = queries[chosen[tile]]
            products = (rows.astype(np.float32) @ self._transpose).toarray()
            lists.offer_products(chosen[tile], 0, products, self._halves_of(rows), self._halves)

    @staticmethod
    def _halves_of(rows: Any) -> Array:
        return _halves(rows.power(2).sum(axis=1), np.diff(rows.indptr))
