"""Short fingerprints of arrays, the same on every machine."""

import hashlib
from collections.abc import Iterable

from ._typing import Array

_BLOCK = 1 << 20


def digest(*arrays: Array, heading: str = "") -> str:
    """16 hex digits of a SHA-256. Numbers count by value, and anything else by its text."""
    return streamed_digest(arrays, heading)


def streamed_digest(arrays: Iterable[Array], heading: str) -> str:
    """The `digest` of arrays that come one by one. Splitting an array does not change it."""
    state = hashlib.sha256(heading.encode())
    for array in arrays:
        for start in range(0, len(array), _BLOCK):
            block = array[start : start + _BLOCK]
            if array.dtype.kind in "iuf":
                state.update(block.astype(f"<{array.dtype.kind}8").tobytes())
            else:
                text = "".join(f"{value}\0" for value in block.tolist())
                state.update(text.encode(errors="backslashreplace"))
    return state.hexdigest()[:16]
