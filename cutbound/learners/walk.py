"""The one random walk. It carries columns of mass over a graph, wherever the edges are."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import pairwise
from typing import Any, Self

import numpy as np

from .._kernels.learners.walk import copy_rows
from .._threads import Team
from .._typing import Array
from ..graph.container import Graph
from .steps import MOST_COLUMNS, LocalSteps, Steps, new_table


@contextmanager
def steps_on(graph: Graph, team: Team, client: Any = None) -> Iterator[Steps]:
    """Those of a Dask client's workers, or else of the team. Both give the same bits."""
    if client is None:
        yield LocalSteps(graph, team)
        return
    from .._dask import connected
    from .cluster import ClusterSteps

    with connected(client) as opened, ClusterSteps(graph, opened) as steps:
        yield steps


class Walk:
    """A step gives each vertex the weighted mean of its neighbours' values."""

    def __init__(self, steps: Steps, team: Team) -> None:
        self.n, self._steps, self._team = len(steps.degrees), steps, team
        self.degrees = steps.degrees.astype(np.float32)
        self._factors = 1 / np.maximum(self.degrees, 1)
        self._parts = list(pairwise(self.n * part // team.size for part in range(team.size + 1)))

    def absorbing(self, vertices: Array, survival: Array | float) -> Self:
        """The walk in which these vertices keep only a share of that mean."""
        walk = copy(self)
        walk._factors = self._factors.copy()
        walk._factors[vertices] *= survival
        return walk

    def over_rows(self, function: Callable[..., None], *arguments: Any) -> None:
        """Call a kernel whose last two arguments are a range of rows."""
        self._team.run(lambda part: function(*arguments, *part), self._parts)

    def bands(self, mass: Array, ends: Sequence[int], rows: Array | None = None) -> Iterator[Array]:
        """The sum of the iterates in each band of steps, at these `rows` or all.

        `mass` must come from `new_table`. It is overwritten, and so is each band by the next.
        """
        return self._steps.sums(mass, self._factors, ends, rows)

    def average(self, values: Array, result: Array) -> None:
        """One step, for any number of columns. `result` may be `values`."""
        for tile in tiles(values.shape[1]):
            width = tile.stop - tile.start
            before = new_table(self.n, width)
            self.over_rows(copy_rows, values[:, tile], before[:, :width])
            (after,) = self.bands(before, [1])
            self.over_rows(copy_rows, after[:, :width], result[:, tile])


def tiles(n_columns: int) -> list[slice]:
    """The groups of columns that walk together."""
    firsts = range(0, n_columns, MOST_COLUMNS)
    return [slice(first, min(first + MOST_COLUMNS, n_columns)) for first in firsts]
