"""A random walk that carries columns of mass over a graph, shared between threads by rows."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from .._kernels import walk as kernel
from .._progress import advance
from .._threads import Team
from .._typing import Array
from ..graph.container import Graph

BAND_ENDS = (1, 2, 4, 8, 14, 24)
MOST_COLUMNS = 16

_CACHE_LINE = 64


class Walk:
    """Steps by weight times the `appeal` of their end. `survival` scales a vertex's steps."""

    def __init__(self, graph: Graph, appeal: Array, survival: Array, team: Team) -> None:
        self.n, self._team = graph.n, team
        padded = np.append(0, np.cumsum(graph.degrees + 3 & ~3))
        # Parts of equal work, counting a vertex as two arcs.
        work = padded + 2 * np.arange(graph.n + 1)
        cuts = np.searchsorted(work, np.linspace(0, work[-1], team.size + 1)).tolist()
        self._parts = list(pairwise(cuts))
        size = padded[-1] + kernel.AHEAD
        arcs = padded, np.zeros(size, np.int32), np.zeros(size, np.float32)
        self.over_rows(kernel.fill_arcs, *graph.adjacency, appeal, survival, *arcs)
        self.step = partial(self.over_rows, kernel.step, *arcs)

    def over_rows(self, function: Callable[..., None], *arguments: Any) -> None:
        """Call a kernel whose last two arguments are a range of rows."""
        self._team.run(lambda part: function(*arguments, *part), self._parts)

    def table(self, n_columns: int, make: Callable[..., Array] = np.zeros) -> Array:
        """A row per vertex, of the least width that the kernel takes, within one cache line."""
        width = next(width for width in (4, 8, MOST_COLUMNS) if width >= n_columns)
        memory = make(self.n * width + _CACHE_LINE, np.float32)
        skipped = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
        return memory[skipped : skipped + self.n * width].reshape(self.n, width)

    def bands(self, mass: Array, rows: Array | None = None) -> Iterator[Array]:
        """The sum of the iterates in each band of steps, at these `rows` or all.

        Overwrites `mass`, and each last band.
        """
        width = mass.shape[1]
        spare = self.table(width, np.empty)
        band = self.table(width) if rows is None else np.zeros((len(rows), width), np.float32)
        for step in range(1, BAND_ENDS[-1] + 1):
            self.step(mass, spare, band if rows is None else None)
            mass, spare = spare, mass
            if rows is not None:
                band += mass.take(rows, axis=0)
            advance()
            if step in BAND_ENDS:
                yield band
                band.fill(0)

    def average(self, values: Array, result: Array) -> None:
        """One step, for any number of columns."""
        k = values.shape[1]
        before, after = (self.table(min(k, MOST_COLUMNS), make) for make in (np.zeros, np.empty))
        for first in range(0, k, MOST_COLUMNS):
            width = min(MOST_COLUMNS, k - first)
            self.over_rows(_copy_rows, values[:, first : first + width], before[:, :width])
            self.step(before, after, None)
            self.over_rows(_copy_rows, after[:, :width], result[:, first : first + width])


def _copy_rows(source: Array, target: Array, first: int, last: int) -> None:
    target[first:last] = source[first:last]
