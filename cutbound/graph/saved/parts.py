"""What every version of the format has: the header, and what is stored about the vertices."""

import io
import json
import struct
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from ..._typing import Array
from ...errors import InputError, WrongType
from ..edges import MAX_VERTICES
from ..values import is_missing

LATEST_VERSION = 3
HEADER, CHECKSUM = struct.Struct("<8sI4s4s4sQQQ"), struct.Struct("<I")

_SIZE = struct.Struct("<Q")
_MAGIC = b"\x89CBG\r\n\x1a\n"
_WEIGHT_TYPES = ("none", "<i8", "<f8")
_NUMBER_TYPES = [np.dtype(code).newbyteorder("<").str for code in "?bhiqBHIQefd"]


class Header(NamedTuple):
    version: int
    weight_type: str
    id_type: str
    symmetrize: str
    n: int
    n_edges: int
    id_size: int  # in bytes

    @classmethod
    def of(cls, data: bytes) -> Self:
        if not data.startswith(_MAGIC):
            raise InputError("This is not a graph that Graph.save wrote.")
        require(len(data) == HEADER.size, "its header is cut short")
        _, version, *words, n, m, id_size = HEADER.unpack(data)
        if version > LATEST_VERSION:
            raise InputError(f"This graph was saved in format {version}. Upgrade cutbound.")
        weight_type, id_type, reading = (word.rstrip(b"\0").decode("latin-1") for word in words)
        is_known = weight_type in _WEIGHT_TYPES and id_type in ("none", "json", *_NUMBER_TYPES)
        require(version and is_known and reading in ("sum", "max"), "its header is invalid")
        require(n <= MAX_VERTICES, f"it claims {n:,} vertices")
        return cls(version, weight_type, id_type, reading, n, m, id_size)

    def packed(self) -> bytes:
        words = (word.encode() for word in (self.weight_type, self.id_type, self.symmetrize))
        return HEADER.pack(_MAGIC, self.version, *words, self.n, self.n_edges, self.id_size)


def encoded_vertices(ids: Array | None, notes: Mapping[str, Any]) -> tuple[str, bytes]:
    """The type of the ids, and the bytes of the ids and the notes, as version 3 has them."""
    id_type, id_bytes = _encoded_ids(ids)
    columns, arrays = [], io.BytesIO()
    for name, column in notes.get("columns", {}).items():
        if column.dtype.kind in "OT":
            columns.append([name, np.where(is_missing(column), np.array(None), column).tolist()])
        else:
            columns.append([name, None])
            np.save(arrays, column, allow_pickle=False)
    line = json.dumps({**notes, "columns": columns}, default=_cell, separators=(",", ":"))
    parts = _SIZE.pack(len(id_bytes)), id_bytes, line.encode(), b"\n", arrays.getvalue()
    return id_type, b"".join(parts)


def _cell(value: Any) -> Any:
    """A cell that JSON has no type for. A date, for one, is stored as its text."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def decoded_vertices(data: Array, header: Header) -> tuple[Array | None, dict[str, Any]]:
    """The ids and the notes in the vertices' part of a file. Old versions have no notes."""
    if header.version < 3:
        return decoded_ids(data, header.id_type, header.n), {}
    require(len(data) >= _SIZE.size, "its ids cannot be read")
    end = _SIZE.size + _SIZE.unpack(data[: _SIZE.size].tobytes())[0]
    stream = io.BytesIO(data[end:].tobytes())
    try:
        notes = json.loads(stream.readline())
        notes["shape"] = _with_tuples(notes.get("shape"))
        notes["columns"] = {
            _with_tuples(name): np.load(stream) if cells is None else np.fromiter(cells, object)
            for name, cells in notes["columns"]
        }
        lengths = set(map(len, notes["columns"].values()))
    except (ValueError, TypeError, LookupError, AttributeError, EOFError, RecursionError):
        raise damaged("its notes cannot be read") from None
    require(lengths <= {header.n}, "a column does not have a value for each vertex")
    return decoded_ids(data[_SIZE.size : end].copy(), header.id_type, header.n), notes


def _encoded_ids(ids: Array | None) -> tuple[str, bytes]:
    if ids is None:
        return "none", b""
    if ids.dtype.kind in "OUT":
        return "json", json.dumps(ids.tolist(), default=_plain, separators=(",", ":")).encode()
    if little(ids) not in _NUMBER_TYPES:
        raise _unsavable(str(ids.dtype))
    return little(ids), np.asarray(ids, little(ids)).tobytes()


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic) and little(value) in _NUMBER_TYPES:
        return value.item()
    raise _unsavable(type(value).__name__)


def _unsavable(kind: str) -> WrongType:
    return WrongType(f"Only ids that are numbers, text or tuples of them can be saved, not {kind}.")


def decoded_ids(data: Array, id_type: str, n: int) -> Array | None:
    if id_type == "none":
        require(not len(data), "its header is invalid")
        return None
    try:
        if id_type == "json":
            values = _with_tuples(json.loads(data.tobytes()))
            ids, n_distinct = np.fromiter(values, object), len(set(values))
        else:
            ids = viewed(data, id_type)
            n_distinct = len(ids) if (ids[:-1] < ids[1:]).all() else len(np.unique(ids))
    except (ValueError, TypeError, RecursionError):
        raise damaged("its ids cannot be read") from None
    require(len(ids) == n_distinct == n, "its ids do not name each vertex once")
    return ids


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def little(array: Array | np.generic) -> str:
    return array.dtype.newbyteorder("<").str


def viewed(data: Array, stored_type: str) -> Array:
    """The bytes as numbers. Only a big-endian machine copies them."""
    return np.asarray(data.view(stored_type), np.dtype(stored_type).newbyteorder("="))


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise damaged(fault)


def damaged(fault: str) -> InputError:
    return InputError(f"The saved graph is damaged: {fault}.")
