"""Versions 2 and 3: blocks of rows, which are read one at a time, and then an index of them.

Blocks are copied from the file, never mapped, so whatever happens to it is at worst an error.
"""

import math
import os
import struct
import sys
import weakref
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ..._disk import read_at
from ..._kernels.graph.blocks import are_rows_sound
from ..._typing import Array
from ..blocks import Block, Blocks, starts_of
from ..edges import Edges, check_fits
from ..weights import combined_total, unit_weights, within_limit
from .parts import (
    CHECKSUM,
    HEADER,
    Header,
    decoded_vertices,
    encoded_vertices,
    little,
    require,
    viewed,
)

# After the header: the number of blocks, and the total weight in the type of the weights.
_EXTRA = struct.Struct("<Q8s")
_ENTRY = np.dtype([("first", "<i8"), ("offset", "<i8"), ("checksum", "<i8")])
_FIRST_OFFSET = HEADER.size + _EXTRA.size
# In arcs. A block that has just been read is then still in the processor's cache.
_BLOCK_SIZE = 1 << 19
# On Windows, st_ctime is the time of creation, and st_mtime may lag until the writer has closed.
_TIMES_SHOW_CHANGES = sys.platform != "win32"


def write_block_file(
    path: Path,
    blocks: Iterable[Block],
    ids: Array | None,
    symmetrize: str,
    total_weight: float | None = None,
    notes: Mapping[str, Any] = {},
) -> None:
    """Write blocks of any size, one at a time. Their total weight is found if it is not given."""
    id_type, id_bytes = encoded_vertices(ids, notes)
    entries, degrees, flags = [], [np.zeros(0, np.int32)], [np.zeros(0, bool)]
    n_arcs, weight_type, total = 0, "none", total_weight or 0
    with path.open("wb") as file:
        file.seek(_FIRST_OFFSET)
        for whole in blocks:
            for block in whole.split(whole.work // _BLOCK_SIZE + 1):
                data = _as_bytes(block.weights) + _as_bytes(block.neighbors)
                entries.append((block.first, file.tell(), zlib.crc32(data)))
                file.write(data)
                if total_weight is None:
                    total += combined_total(block.edges()[2])
            degrees.append(whole.degrees)
            flags.append(whole.is_weighted)
            n_arcs += len(whole.neighbors)
            if len(whole.weights) or whole.weights.dtype.kind == "f":
                weight_type = little(whole.weights)
        stored_total = np.array(within_limit(total), "<f8" if weight_type == "<f8" else "<i8")
        n = sum(map(len, degrees))
        header = Header(3, weight_type, id_type, symmetrize, n, n_arcs // 2, len(id_bytes))
        opening = header.packed() + _EXTRA.pack(len(entries), stored_total.tobytes())
        checksum = zlib.crc32(opening)
        index = np.array(entries, _ENTRY).tobytes(), *map(_as_bytes, degrees + flags), id_bytes
        for data in index:
            file.write(data)
            checksum = zlib.crc32(data, checksum)
        file.write(CHECKSUM.pack(checksum))
        file.seek(0)
        file.write(opening)


def _as_bytes(array: Array) -> bytes:
    return np.asarray(array, little(array)).tobytes()


class StoredBlocks(Blocks):
    """The blocks of an open file. Except on Windows, it may be replaced or deleted meanwhile."""

    def __init__(self, file: BinaryIO) -> None:
        self.path, self._descriptor = Path(file.name).absolute(), os.dup(file.fileno())
        weakref.finalize(self, os.close, self._descriptor)
        opening = self._read(0, _FIRST_OFFSET).tobytes()
        self.header = header = Header.of(opening[: HEADER.size])
        n_blocks, total = _EXTRA.unpack(opening[HEADER.size :])
        sizes = [n_blocks * _ENTRY.itemsize, 4 * header.n, header.n, header.id_size, CHECKSUM.size]
        end = os.fstat(self._descriptor).st_size - sum(sizes)
        require(end >= _FIRST_OFFSET, "it is cut short")
        index = self._read(end, sum(sizes))
        self.checksum = zlib.crc32(index[: -CHECKSUM.size].data, zlib.crc32(opening))
        entries, degrees, flags, ids, checksum = np.split(index, np.cumsum(sizes[:-1]))
        require(CHECKSUM.pack(self.checksum) == checksum.tobytes(), "its checksum is wrong")

        self._weight_type = "<f8" if header.weight_type == "<f8" else "<i8"
        self.total_weight: int | float = np.frombuffer(total, self._weight_type).item()
        self.symmetrize, self.n_edges = header.symmetrize, header.n_edges
        self._entries, self._id_bytes = entries.copy().view(_ENTRY), ids.copy()
        self.firsts, self._ends = self._entries["first"], np.r_[self._entries["offset"][1:], end]
        self.degrees, self._is_weighted = viewed(degrees, "<i4").copy(), flags != 0
        self._check_index()
        # For each block, the file's times of change when its checksum was last found right.
        self._checked_at: dict[int, tuple[int, int]] = {}

    def _check_index(self) -> None:
        header, bounds = self.header, np.r_[self.firsts, self.header.n]
        require(bounds[0] == 0 and (np.diff(bounds) > 0).all(), "its blocks are out of order")
        in_range = ((self.degrees >= 0) & (self.degrees < header.n)).all()
        require(in_range and self.degrees.sum() == 2 * header.n_edges, "its degrees are wrong")
        self.n_arcs = np.diff(starts_of(self.degrees)[bounds])
        n_weights = np.diff(starts_of(self.degrees * self._is_weighted)[bounds])
        offsets = _FIRST_OFFSET + starts_of(4 * self.n_arcs + 8 * n_weights)
        is_laid_out = np.array_equal(offsets, np.r_[self._entries["offset"], self._ends[-1]])
        require(is_laid_out, "its blocks are not where its index says")
        require(header.weight_type != "none" or not n_weights.any(), "its header is invalid")

    def vertices(self) -> tuple[Array | None, dict[str, Any]]:
        """The ids and the notes. Their bytes are then let go, so ask only once."""
        data, self._id_bytes = self._id_bytes, np.zeros(0, np.uint8)
        return decoded_vertices(data, self.header)

    def __getitem__(self, number: int) -> Block:  # type: ignore[override]
        first, offset, checksum = self._entries[number].item()
        rows = slice(first, self.firsts[number + 1] if number + 1 < len(self) else None)
        data = self._read(offset, self._ends[number] - offset)
        weights, neighbors = np.split(data, [len(data) - 4 * self.n_arcs[number]])
        block = Block(
            first,
            self.degrees[rows],
            viewed(neighbors, "<i4"),
            self._is_weighted[rows],
            viewed(weights, self._weight_type),
        )
        # The clock is coarse, so the one check that keeps kernels safe is made every time.
        is_sound = block.neighbors.view(np.uint32).max(initial=0) < self.header.n
        status = os.fstat(self._descriptor)
        changed_at = status.st_mtime_ns, status.st_ctime_ns
        if not _TIMES_SHOW_CHANGES or self._checked_at.get(number) != changed_at:
            is_sound &= zlib.crc32(data.data) == checksum and (block.weights > 0).all()
            is_sound &= are_rows_sound(first, block.degrees, block.neighbors)
        fault = f"block {number + 1:,} of {self.path} fails its check, or has been overwritten"
        require(is_sound, fault)
        self._checked_at[number] = changed_at
        return block

    def edges(self) -> Edges:
        """Read every block, for a graph that is needed in memory."""
        m, is_unit, count = self.header.n_edges, self.header.weight_type == "none", 0
        check_fits(m)
        arrays = [np.empty(m, np.int32), np.empty(m, np.int32)]
        arrays += [] if is_unit else [np.empty(m, self._weight_type[1:])]
        for piece in map(Block.edges, self):
            start, count = count, count + len(piece[0])
            require(count <= m, "its rows disagree")
            for array, part in zip(arrays, piece, strict=False):
                array[start:count] = part
        require(count == m, "its rows disagree")
        weights = unit_weights(m) if is_unit else arrays[2]
        total = combined_total(weights)
        # Floats were added up in another order.
        is_right = total == self.total_weight or (
            isinstance(total, float) and math.isclose(total, self.total_weight, rel_tol=1e-6)
        )
        require(is_right, "its total weight is wrong")
        return Edges(arrays[0], arrays[1], weights, self.total_weight, self.symmetrize)

    def _read(self, offset: int, size: int) -> Array:
        data, done = np.empty(size, np.uint8), 0
        while done < size:
            count = read_at(self._descriptor, data[done:].data, offset + done)
            require(count, f"{self.path} is cut short")
            done += count
        return data
