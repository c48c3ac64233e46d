"""Version 1: the canonical edges as they lie in memory. It is only ever read."""

import zlib
from typing import BinaryIO

import numpy as np

from ..._typing import Array
from ..edges import MAX_EDGES, Edges
from ..weights import combined_total, unit_weights
from .parts import CHECKSUM, HEADER, Header, decoded_ids, require, viewed


def read_edge_file(file: BinaryIO, header: Header, mmap: bool) -> tuple[Edges, Array | None]:
    """The checked edges and the ids of a file of version 1."""
    n, m, is_unit = header.n, header.n_edges, header.weight_type == "none"
    require(m <= MAX_EDGES, f"it claims {m:,} edges")
    file.seek(0)
    data = np.asarray(np.memmap(file, mode="r")) if mmap else np.fromfile(file, np.uint8)
    sizes = [HEADER.size, 4 * m, 4 * m, 0 if is_unit else 8 * m, header.id_size, CHECKSUM.size]
    require(len(data) == sum(sizes), f"it has {len(data):,} bytes, not {sum(sizes):,}")
    _, tails, heads, weights, ids, checksum = np.split(data, np.cumsum(sizes[:-1]))
    is_intact = CHECKSUM.pack(zlib.crc32(data[: -CHECKSUM.size].data)) == checksum.tobytes()
    require(is_intact, "its checksum is wrong")

    tails, heads = viewed(tails, "<i4"), viewed(heads, "<i4")
    weights = unit_weights(m) if is_unit else viewed(weights, header.weight_type)
    in_range = tails.min(initial=0) >= 0 and (heads < n).all() and (tails < heads).all()
    require(in_range, f"the ends of an edge are not two rising positions in 0..{n - 1}")
    is_later = np.where(tails[:-1] == tails[1:], heads[:-1] < heads[1:], tails[:-1] < tails[1:])
    require(is_later.all(), "its edges are unsorted or repeated")
    require((weights > 0).all(), "a weight is not a number above 0")
    edges = Edges(tails, heads, weights, combined_total(weights), header.symmetrize)
    return edges, decoded_ids(ids, header.id_type, n)
