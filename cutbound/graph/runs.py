"""Sort more edges than fit in memory into rows.

Each batch of edges becomes a run on disk: its arcs, grouped by ranges of rows. A stretch of
ranges is then gathered from every run, and sorted by the kernel that sorts a graph in memory. Arcs
keep the order in which they were listed, so floats add up to the same bits as they do there.
"""

from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

import numpy as np

from .._progress import advance, stage
from .._typing import Array
from .blocks import Block, starts_of
from .edges import combined, mirror_lead, name_of_edge, rows_of
from .weights import as_weights, checked_total, unit_weights, within_limit

_RANGE_BITS = 16  # as NumPy sorts such numbers in linear time


class Runs:
    """The runs in a scratch file. All edges are added first, and then `blocks` gives the rows."""

    def __init__(self, file: BinaryIO, ids: Array) -> None:
        self._file, self._ids, self._n = file, ids, len(ids)
        self._shift = max(self._n.bit_length() - _RANGE_BITS, 0)
        self._counts: list[Array] = []  # of each run's arcs in each range
        self._fields = [("row", "i4"), ("other", "i4")]
        self._total: float = 0
        self._mirror_lead = self._n_arcs = 0

    @property
    def reading(self) -> str:
        """What symmetrize="auto" means, going by the rows that `blocks` last gave."""
        return "max" if self._mirror_lead > 0 else "sum"

    @property
    def is_mirrored(self) -> bool:
        """Whether every edge of those rows was listed both ways, with the same weight."""
        return self._mirror_lead == self._n_arcs

    def add(self, sources: Array, targets: Array, weights: Array | None = None) -> None:
        if weights is not None:
            edge_name = partial(name_of_edge, sources, targets, self._ids)
            weights = as_weights(weights, len(sources), edge_name)
            # Each edge may yet turn out to have a mirror.
            self._total = within_limit(self._total + checked_total(weights, edge_name, 2)[0], 2)
            self._fields[2:] = [("weight", weights.dtype.str)]
        arcs: Array = np.empty((len(sources), 2), self._fields)
        arcs["row"][:, 0], arcs["other"][:, 0] = sources, targets
        arcs["row"][:, 1], arcs["other"][:, 1] = targets, ~sources
        if weights is not None:
            arcs["weight"] = weights[:, None]
        is_loop = sources == targets
        arcs = (arcs[~is_loop] if is_loop.any() else arcs).ravel()
        ranges = (arcs["row"] >> self._shift).astype(np.uint16)
        self._file.write(arcs.take(np.argsort(ranges, kind="stable")).data)
        n_ranges = (self._n - 1 >> self._shift) + 1
        self._counts.append(np.bincount(ranges, minlength=n_ranges).astype(np.int32))

    def blocks(self, size: int, symmetrize: str) -> Iterator[Block]:
        """All rows, from about `size` arcs at a time."""
        self._mirror_lead, self._n_arcs, counts = 0, 0, np.array(self._counts)
        cursors = starts_of(counts.sum(axis=1))[:-1]
        ends, low = starts_of(counts.sum(axis=0)), 0
        stage("Sorting edges", int(ends[-1]))
        while low < counts.shape[1]:
            high = max(int(np.searchsorted(ends, ends[low] + size, "right")) - 1, low + 1)
            lengths = counts[:, low:high].sum(axis=1)
            rows = range(low << self._shift, min(high << self._shift, self._n))
            yield self._block(rows, self._gathered(cursors, lengths), symmetrize)
            cursors, low = cursors + lengths, high
            advance(int(lengths.sum()))

    def _gathered(self, starts: Array, lengths: Array) -> Array:
        arcs = np.empty(lengths.sum(), self._fields)
        for start, part in zip(starts, np.split(arcs, np.cumsum(lengths[:-1])), strict=True):
            self._file.seek(start * arcs.itemsize)
            self._file.readinto(part.view(np.uint8).data)  # type: ignore[attr-defined]
        return arcs

    def _block(self, rows: range, arcs: Array, symmetrize: str) -> Block:
        weights = arcs["weight"] if len(self._fields) > 2 else unit_weights(len(arcs))
        tails, heads, forward, backward = rows_of(self._n, arcs["row"], arcs["other"], weights)
        self._mirror_lead += mirror_lead(forward, backward)
        weights = combined(forward, backward, symmetrize)
        if not weights.all():
            tails, heads, weights = (array[weights != 0] for array in (tails, heads, weights))
        self._n_arcs += len(tails)
        degrees = np.diff(np.searchsorted(tails, np.arange(rows.start, rows.stop + 1, dtype="i4")))
        return Block.of_arcs(rows.start, degrees.astype(np.int32), heads, weights)
