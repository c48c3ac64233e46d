"""The saved graph: a header, the canonical arrays as they lie in memory, the ids and a checksum.

docs/graphs.md specifies the format. Kernels trust a `Graph`, so loading checks every invariant.
"""

import json
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .._disk import replacing
from .._typing import Array
from .edges import MAX_EDGES, MAX_VERTICES, Edges
from .weights import are_unit, combined_total, unit_weights

_MAGIC, _VERSION = b"\x89CBG\r\n\x1a\n", 1
# Magic, version; the types of the weights and ids, the reading; vertices, edges, bytes of ids.
_HEADER = struct.Struct("<8sI4s4s4sQQQ")
_CHECKSUM = struct.Struct("<I")
_WEIGHT_TYPES = ("none", "<i8", "<f8")
_NUMBER_TYPES = [np.dtype(code).newbyteorder("<").str for code in "?bhiqBHIQefd"]
_CHUNK = 1 << 20


def write_saved(path: Path, n: int, edges: Edges, ids: Array | None) -> None:
    id_type, id_bytes = _encoded(ids)
    arrays = [edges.tails, edges.heads] + ([] if are_unit(edges.weights) else [edges.weights])
    weight_type = "none" if are_unit(edges.weights) else _little(edges.weights)
    words = (word.encode() for word in (weight_type, id_type, edges.symmetrize))

    def pieces() -> Iterator[bytes]:
        yield _HEADER.pack(_MAGIC, _VERSION, *words, n, len(edges.tails), len(id_bytes))
        for array in arrays:
            for start in range(0, len(array), _CHUNK):
                yield np.asarray(array[start : start + _CHUNK], _little(array)).tobytes()
        yield id_bytes

    checksum = 0
    with replacing(path) as draft, draft.open("wb") as file:
        for piece in pieces():
            file.write(piece)
            checksum = zlib.crc32(piece, checksum)
        file.write(_CHECKSUM.pack(checksum))


def read_saved(path: Path, mmap: bool) -> tuple[int, Edges, Array | None]:
    """The number of vertices, the edges and the ids."""
    with path.open("rb") as file:
        weight_type, id_type, reading, n, m, id_size = _fields(file.read(_HEADER.size))
        file.seek(0)
        data = np.asarray(np.memmap(file, mode="r")) if mmap else np.fromfile(file, np.uint8)
    sizes = [_HEADER.size, 4 * m, 4 * m, 8 * m * (weight_type != "none"), id_size, _CHECKSUM.size]
    _require(len(data) == sum(sizes), f"it has {len(data):,} bytes, not {sum(sizes):,}")
    _, tails, heads, weights, ids, checksum = np.split(data, np.cumsum(sizes[:-1]))
    is_intact = _CHECKSUM.pack(zlib.crc32(data[: -_CHECKSUM.size].data)) == checksum.tobytes()
    _require(is_intact, "its checksum is wrong")

    tails, heads = _viewed(tails, "<i4"), _viewed(heads, "<i4")
    weights = unit_weights(m) if weight_type == "none" else _viewed(weights, weight_type)
    _check_edges(n, tails, heads, weights)
    edges = Edges(tails, heads, weights, combined_total(weights), reading)
    return n, edges, _decoded(ids, id_type, n)


def _fields(header: bytes) -> tuple[str, str, str, int, int, int]:
    if not header.startswith(_MAGIC):
        raise ValueError("This is not a graph that Graph.save wrote.")
    _require(len(header) == _HEADER.size, "its header is cut short")
    _, version, *words, n, m, id_size = _HEADER.unpack(header)
    if version > _VERSION:
        raise ValueError(f"This graph was saved in format {version}. Upgrade cutbound.")
    weight_type, id_type, reading = (word.rstrip(b"\0").decode("latin-1") for word in words)
    is_known = weight_type in _WEIGHT_TYPES and id_type in ("none", "json", *_NUMBER_TYPES)
    _require(version and is_known and reading in ("sum", "max"), "its header is invalid")
    _require(n <= MAX_VERTICES and m <= MAX_EDGES, f"it claims {n:,} vertices and {m:,} edges")
    return weight_type, id_type, reading, n, m, id_size


def _check_edges(n: int, tails: Array, heads: Array, weights: Array) -> None:
    for start in range(0, len(tails), _CHUNK):
        # Chunks overlap by an edge, so that the order is checked across them too.
        tail, head, weight = (a[start : start + _CHUNK + 1] for a in (tails, heads, weights))
        in_range = tail.min() >= 0 and head.max() < n and (tail < head).all()
        _require(in_range, f"the ends of an edge are not two rising positions in 0..{n - 1}")
        keys = tail.astype(np.int64) << 32 | head
        _require((keys[:-1] < keys[1:]).all(), "its edges are unsorted or repeated")
        _require((weight > 0).all(), "a weight is not a number above 0")


def _encoded(ids: Array | None) -> tuple[str, bytes]:
    if ids is None:
        return "none", b""
    if ids.dtype.kind in "OUT":
        return "json", json.dumps(ids.tolist(), default=_plain, separators=(",", ":")).encode()
    if _little(ids) not in _NUMBER_TYPES:
        raise _unsavable(str(ids.dtype))
    return _little(ids), np.asarray(ids, _little(ids)).tobytes()


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic) and _little(value) in _NUMBER_TYPES:
        return value.item()
    raise _unsavable(type(value).__name__)


def _unsavable(kind: str) -> TypeError:
    return TypeError(f"Only ids that are numbers, text or tuples of them can be saved, not {kind}.")


def _decoded(data: Array, id_type: str, n: int) -> Array | None:
    if id_type == "none":
        _require(not len(data), "its header is invalid")
        return None
    try:
        if id_type == "json":
            values = _with_tuples(json.loads(data.tobytes()))
            ids, n_distinct = np.fromiter(values, object), len(set(values))
        else:
            ids = _viewed(data, id_type)
            n_distinct = len(ids) if (ids[:-1] < ids[1:]).all() else len(np.unique(ids))
    except (ValueError, TypeError, RecursionError):
        raise _damaged("its ids cannot be read") from None
    _require(len(ids) == n_distinct == n, "its ids do not name each vertex once")
    return ids


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def _little(array: Array | np.generic) -> str:
    return array.dtype.newbyteorder("<").str


def _viewed(data: Array, stored_type: str) -> Array:
    """The bytes as numbers. Only a big-endian machine copies them."""
    return np.asarray(data.view(stored_type), np.dtype(stored_type).newbyteorder("="))


def _require(condition: Any, fault: str) -> None:
    if not condition:
        raise _damaged(fault)


def _damaged(fault: str) -> ValueError:
    return ValueError(f"The saved graph is damaged: {fault}.")
