"""The steps of the walk on Dask. Each worker keeps a stretch of rows, and they swap only tables.

Every task is tied to its worker, so edges never move. If a worker is lost, the rows are dealt again
among those that are there, and the walk at hand starts over. No split of the rows changes a bit.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from .. import __version__
from .._dask import check_release, distributed
from .._progress import advance
from .._threads import Team
from .._typing import Array
from ..errors import InputError
from ..graph.blocks import Block, even_ranges
from ..graph.container import Graph
from ..graph.saved.block_file import StoredBlocks
from .steps import Stretch, momentum_of, new_table

_MOST_LOSSES = 5
_PATIENCE_SECONDS, _POLL_SECONDS = 60, 1


class _Member(NamedTuple):
    address: str
    rows: slice
    stretch: Any  # a future


class ClusterSteps:
    """The workers hold the edges for the length of a `with` block."""

    def __init__(self, graph: Graph, client: Any) -> None:
        self._graph, self._client = graph, client
        self.degrees = graph.blocks.degrees
        self._members: list[_Member] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for member in self._members:
            member.stretch.release()
        self._members = []

    def sums(
        self, table: Array, factors: Array, ends: Sequence[int], rows: Array | None = None
    ) -> Iterator[Array]:
        n_done = 0
        for _ in range(_MOST_LOSSES):
            with suppress(CancelledError, distributed.KilledWorker, OSError):
                self._members = self._members or self._dealt()
                for band in islice(self._sums(table, factors, ends, rows), n_done, None):
                    advance(ends[n_done] - [0, *ends][n_done])
                    n_done += 1
                    yield band
                return
            self.__exit__()
            if self._client.status != "running":
                raise ConnectionError("The Dask scheduler is gone. Run this again.")
        raise ConnectionError(
            f"Dask lost a worker or its work {_MOST_LOSSES} times. If the workers run out of "
            "memory, start more of them or raise their limit."
        )

    def _dealt(self) -> list[_Member]:
        client, blocks = self._client, self._graph.blocks
        try:
            # An adaptive cluster starts a worker only once a task is waiting.
            client.submit(int, pure=False).result(timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            raise InputError(
                "The Dask cluster has no worker. Start one with dask worker."
            ) from None
        addresses = sorted(client.nthreads())
        client.run(check_release(__version__), workers=addresses)
        parts: list[tuple[int, Any]]
        if isinstance(blocks, StoredBlocks):
            parts = [
                (int(blocks.firsts[low]), _InFile(str(blocks.path), blocks.checksum, low, high))
                for low, high in even_ranges(blocks.n_arcs + 1, len(addresses))
            ]
        else:
            parts = [(block.first, block) for block in blocks[0].split(len(addresses))]
        bounds = pairwise([*(first for first, _ in parts), self._graph.n])
        return [
            _Member(address, slice(*rows), self._run(address, _held, self._sent(address, part)))
            for address, rows, (_, part) in zip(addresses, bounds, parts, strict=False)
        ]

    def _sums(
        self, table: Array, factors: Array, ends: Sequence[int], rows: Array | None
    ) -> Iterator[Array]:
        members = self._members
        parts = [self._sent(member.address, table[member.rows]) for member in members]
        scales = [self._sent(member.address, factors[member.rows]) for member in members]
        places = [_places(member.rows, rows) for member in members]
        picks = [
            None if rows is None else rows[place] - member.rows.start
            for member, place in zip(members, places, strict=True)
        ]
        band = np.empty((len(table if rows is None else rows), table.shape[1]), np.float32)
        earlier = parts
        for start, end in pairwise([0, *ends]):
            totals = [None] * len(members)
            for step in range(start + 1, end + 1):
                tasks = zip(members, scales, earlier, strict=True)
                earlier, parts = (
                    parts,
                    [
                        self._run(member.address, _stepped, member.stretch, step, *own, *parts)
                        for member, *own in tasks
                    ],
                )
                totals = [
                    self._run(member.address, _added, *arguments)
                    for member, *arguments in zip(members, totals, parts, picks, strict=True)
                ]
            for place, total in zip(places, self._results(totals), strict=True):
                band[place] = total
            yield band

    def _sent(self, address: str, value: Any) -> Any:
        return self._client.scatter([value], workers=[address], hash=False)[0]

    def _run(self, address: str, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(function, *arguments, workers=[address], pure=False)

    def _results(self, futures: list[Any]) -> Any:
        """Dask would wait for ever for the worker that a task is tied to."""
        while True:
            with suppress(TimeoutError):
                for future in futures:
                    future.exception(timeout=_POLL_SECONDS)  # which waits, and fetches nothing
                return self._client.gather(futures)
            if {member.address for member in self._members} - set(self._client.nthreads()):
                raise CancelledError


def _places(own: slice, rows: Array | None) -> Any:
    """Where a worker's rows go in a band."""
    return own if rows is None else np.flatnonzero((own.start <= rows) & (rows < own.stop))


class _InFile(NamedTuple):
    """A range of the blocks of a saved graph."""

    path: str
    checksum: int
    low: int
    high: int

    def read(self) -> list[Block]:
        remedy = "Put the graph on storage that all share, under one path."
        try:
            with open(self.path, "rb") as file:
                blocks = StoredBlocks(file)
        except OSError as error:
            raise InputError(
                f"A worker cannot read {self.path} ({error.strerror}). {remedy}"
            ) from None
        if blocks.checksum != self.checksum:
            raise InputError(f"A worker finds another graph at {self.path}. {remedy}")
        return [blocks[number] for number in range(self.low, self.high)]


def _n_threads() -> int:
    return int(distributed.get_worker().state.nthreads)


def _aligned(array: Array) -> Array:
    """Dask leaves an array wherever it lay in its message."""
    return np.require(array, requirements=["A"])


def _held(part: Block | _InFile) -> Stretch:
    if isinstance(part, _InFile):
        blocks = part.read()
    else:
        blocks = Block(part.first, *map(_aligned, part[1:])).split(_n_threads())
    return Stretch(blocks, blocks[0].first)


def _stepped(stretch: Stretch, step: int, factors: Array, earlier: Array, *parts: Array) -> Array:
    width = parts[0].shape[1]
    before = np.concatenate(parts, out=new_table(sum(map(len, parts)), width, np.empty))
    after = new_table(len(factors), width, np.empty)
    if momentum := momentum_of(step):
        after[:] = earlier
    with Team(_n_threads(), len(factors)) as team:
        stretch.step(team, _aligned(factors), before, after, momentum)
    return after


def _added(total: Array | None, part: Array, pick: Array | None) -> Array:
    own = part if pick is None else part[pick]
    return own if total is None else total + own
