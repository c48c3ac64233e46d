"""Passes of a table over a graph's blocks, on threads. `cluster.py` does the same on Dask."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import numpy as np

from .._kernels.learners import walk as kernel
from .._progress import advance
from .._threads import Team
from .._typing import Array
from ..graph.blocks import Block
from ..graph.container import Graph
from .aligned import aligned_table

MOST_COLUMNS = 16

# Far from the labels the mass is smooth, so a step may overshoot, as in Polyak's heavy ball. It
# then carries the mass about as far as several plain ones. Between these steps, that momentum rises
# from 0 to 1.
RAMP = 3, 11


class Steps(Protocol):
    """A step replaces each row by its factor times the sum of its neighbours' rows.

    Those count by the weight of their edge, over the mean weight in the row. Later steps overshoot
    that by `momentum_of`.
    """

    degrees: Array

    def sums(
        self, table: Array, factors: Array, ends: Sequence[int], rows: Array | None = None
    ) -> Iterator[Array]:
        """The sum of the results in each band of steps, at these `rows` or all.

        Band i ends with step `ends[i]`. May overwrite `table`, and each last band.
        """


def new_table(n: int, n_columns: int, make: Callable[..., Array] = np.zeros) -> Array:
    """Rows of the least width that the kernel takes, each within one cache line."""
    width = next(width for width in (4, 8, MOST_COLUMNS) if width >= n_columns)
    return aligned_table(n, width, np.float32, make)


def momentum_of(step: int) -> float:
    """Steps count from 1."""
    first, last = RAMP
    return min(max(step - first, 0) / (last - first), 1)


class Stretch:
    """Consecutive blocks, ready for steps. A list is kept; any other is read at every step."""

    def __init__(self, blocks: Sequence[Block], first: int = 0) -> None:
        self._blocks, self._first = blocks, first
        self._shares = list(map(_shares_of, blocks)) if isinstance(blocks, list) else None

    def step(
        self,
        team: Team,
        factors: Array,
        before: Array,
        after: Array,
        momentum: float,
        band: Array | None = None,
    ) -> None:
        """`before` has a row for every vertex, and the others for these rows alone.

        With `momentum`, `after` must hold the table that came before `before`.
        """

        def step_block(number: int) -> None:
            block = self._blocks[number]
            shares = _shares_of(block) if self._shares is None else self._shares[number]
            own = slice(block.rows.start - self._first, block.rows.stop - self._first)
            arcs = block.degrees, block.neighbors, block.is_weighted.view(np.uint8), shares
            sums = None if band is None else band[own]
            kernel.step(*arcs, factors[own], before, after[own], sums, momentum)

        team.run(step_block, range(len(self._blocks)))


def _shares_of(block: Block) -> Array:
    return kernel.shares_of(block.degrees, block.is_weighted.view(np.uint8), block.weights)


class LocalSteps:
    def __init__(self, graph: Graph, team: Team) -> None:
        blocks = graph.blocks if graph.is_stored else graph.blocks[0].split(team.size)
        self._stretch, self._team = Stretch(blocks), team
        self.degrees = graph.blocks.degrees

    def sums(
        self, table: Array, factors: Array, ends: Sequence[int], rows: Array | None = None
    ) -> Iterator[Array]:
        n, width = table.shape
        spare, band = new_table(n, width, np.empty), None
        if ends[-1] > 1 or rows is not None:
            band = new_table(n if rows is None else len(rows), width)
        for step in range(1, ends[-1] + 1):
            sums = band if rows is None else None
            self._stretch.step(self._team, factors, table, spare, momentum_of(step), sums)
            table, spare = spare, table
            advance()
            if band is None:  # a single step is its own sum
                yield table
                return
            if rows is not None:
                band += table.take(rows, axis=0)
            if step in ends:
                yield band
                band.fill(0)
