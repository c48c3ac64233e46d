"""The cell by which each row of a sheet proves its draw.

Beside `node` and `label`, a sheet has the columns `draw`, the row's rank in its uniform draw from
1; `batch`, from 1; and `pool`, the number of vertices that the draw stands for. Version 2 adds
`draw_proof`, which is v2-DRAWN-OPEN-POOL-ROW: the three scopes of a `Draw`, and a digest of the
row's id and rank. Version 1 still certifies, with checks of its ranks and its pool.

The digests guard against accidents, and not against forgery. That of a set of vertices is a sum,
so it does not depend on their order, and leaving some out is a subtraction.
"""

import re
import zlib
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np

from .._digests import digest
from .._typing import Array
from ..errors import InputError
from ..graph.ids import whole_number_in

VERSION = 2
_SCOPE = r"([0-9]{1,10})x([0-9a-f]{12})"
_HEAD = re.compile(rf"v{VERSION}-([0-9]{{1,10}})x([0-9a-f]{{12}})-{_SCOPE}-{_SCOPE}")
_VERSION = re.compile(r"v([0-9]{1,4})-")
_BLOCK = 1 << 20


class Scope(NamedTuple):
    """The size and the digest of a set of vertices."""

    size: int
    total: int

    @classmethod
    def of(cls, ids: Array) -> Self:
        blocks = (ids[start : start + _BLOCK] for start in range(0, len(ids), _BLOCK))
        return cls(len(ids), sum(int(_hashes(block).sum()) for block in blocks) % 2**48)

    def without(self, ids: Array) -> "Scope":
        """The same set less these vertices, which are distinct and belong to it."""
        part = Scope.of(ids)
        return Scope(self.size - part.size, (self.total - part.total) % 2**48)

    def __str__(self) -> str:
        return f"{self.size}x{self.total:012x}"


class Draw(NamedTuple):
    """What every row of one uniform draw records."""

    drawn: Scope
    open: Scope  # the vertices that could be drawn
    pool: Scope  # those, and the earlier uniform batches that were left out

    @classmethod
    def in_cell(cls, cell: str) -> Self | None:
        """The draw that a row's cell names, or None if the cell is damaged."""
        if (version := _VERSION.match(cell)) and int(version[1]) > VERSION:
            raise InputError(f"This sheet has the version {version[1]}. Upgrade cutbound.")
        if not (match := _HEAD.fullmatch(cell.rpartition("-")[0])):
            return None
        return cls(*(Scope(int(match[at]), int(match[at + 1], 16)) for at in (1, 3, 5)))

    def cells(self, ids: Array, ranks: Array) -> Array:
        """The cell of each row, which ends in a digest of the draw, the row's rank and its id."""
        head = f"v{VERSION}-{self.drawn}-{self.open}-{self.pool}"
        salt = np.uint64(int(digest(heading=head), 16))
        marks = _mixed(_hashes(ids) ^ _mixed(ranks.astype(np.uint64) + salt)) >> np.uint64(32)
        return np.fromiter((f"{head}-{mark:08x}" for mark in marks.tolist()), object)


def _hashes(ids: Array) -> Array:
    """64 bits for each id. The number 7 and the text "7" are one id, as a file holds both alike."""
    if ids.dtype.kind in "iu":
        return _mixed(ids.astype(np.uint64))
    texts = list(map(str, ids.tolist()))
    checksums = map(zlib.crc32, map(str.encode, texts, repeat("utf-8"), repeat("backslashreplace")))
    keys = np.fromiter(checksums, np.uint64, len(texts)) + np.uint64(2**62)
    for row in [row for row, text in enumerate(texts) if text < ":"]:  # digits sort before it
        if (number := whole_number_in(texts[row])) is not None and -(2**63) <= number < 2**64:
            keys[row] = number % 2**64
    return _mixed(keys)


def _mixed(keys: Array) -> Array:
    """The output function of SplitMix64, which is one to one."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
