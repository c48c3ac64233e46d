"""What every version of the format has: the header, and the ids."""

import json
import struct
from typing import Any, NamedTuple, Self

import numpy as np

from ..._typing import Array
from ...errors import InputError, WrongType
from ..edges import MAX_VERTICES

LATEST_VERSION = 2
HEADER, CHECKSUM = struct.Struct("<8sI4s4s4sQQQ"), struct.Struct("<I")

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


def encoded_ids(ids: Array | None) -> tuple[str, bytes]:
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
