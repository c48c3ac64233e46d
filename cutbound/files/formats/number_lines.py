"""Formats whose lines hold numbers alone. A line is checked before any library converts it."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np

from ..._typing import Array
from ...errors import InputError
from ...graph.edges import MAX_VERTICES
from ..streams import next_lines

REAL = r"[-+]?(?:(?:\d++(?:\.\d*+)?|\.\d++)(?:[eE][-+]?\d++)?|(?i:infinity|inf|nan))"

_UNEVEN = "Some edges have more numbers than others. Give each edge a weight, or none."
_INFINITY = re.compile(r"\binf(inity)?\b", re.IGNORECASE)


def checked_blocks(text: IO[str], n_lines: int, line: str, what: str) -> Iterator[str]:
    """The rest of a text of which `n_lines` are read. Each line is blank or fits `line`."""
    fault = re.compile(rf"^(?![ \t]*+(?:(?:{line})[ \t]*+)?$).+", re.MULTILINE | re.ASCII)
    while block := next_lines(text):
        if match := fault.search(block):
            number = n_lines + block.count("\n", 0, match.start()) + 1
            raise InputError(f"Line {number} ({match[0][:40]}) is no {what}.")
        yield block if block.endswith("\n") else block + "\n"
        n_lines += block.count("\n")


def edge_columns(
    blocks: Iterable[str], skipped: str, first: int = 0
) -> tuple[Array, Array, Array | None]:
    """The two ends and any weight, from column `first` on, in blocks of checked lines.

    Lines that start with a character in `skipped` are no edges.
    """
    no_edge = re.compile(rf"^[ \t]*+[{skipped}].*", re.MULTILINE)
    rows = (no_edge.sub("", block) for block in blocks)
    parts = [_columns(part, first) for part in rows if not part.isspace()]
    if len(set(map(len, parts))) > 1:
        raise InputError(_UNEVEN)
    if not parts:
        return np.zeros(0, np.int64), np.zeros(0, np.int64), None
    sources, targets, *weights = map(np.concatenate, zip(*parts, strict=True))
    return sources, targets, weights[0] if weights else None


def _columns(rows: str, first: int) -> list[Array]:
    width = len(rows.lstrip().partition("\n")[0].split())
    is_whole = not re.search(r"[.nN]|\d[eE]", rows)
    types = (["S1"] * first + ["i8", "i8", "i8" if is_whole else "f8", "f8"])[:width]
    try:
        table = np.loadtxt(io.StringIO(rows), ",".join(types), comments=None, ndmin=1)
    except ValueError as error:
        too_large = "A weight is above 2^62. Add a decimal point."
        raise InputError(too_large if "convert" in str(error) else _UNEVEN) from None
    columns = [table[f"f{place}"].copy() for place in range(first, min(width, first + 3))]
    check_overflow(columns[-1], count_infinities(rows))
    return columns


def count_infinities(text: str) -> int:
    """How often the text spells out an infinity."""
    return len(_INFINITY.findall(text)) if "i" in text or "I" in text else 0


def check_overflow(weights: Any, n_infinities: int) -> None:
    """Refuse a weight like 1e400, which parsers read as infinity, and so as "never cut"."""
    values = np.asarray(weights)
    if values.dtype.kind == "f" and np.count_nonzero(np.isinf(values)) > n_infinities:
        raise InputError("A weight is too large for a float. Divide all weights by one number.")


def vertex_count(digits: str) -> int:
    if len(digits) > 18 or int(digits) > MAX_VERTICES:
        raise InputError(f"A graph may have {MAX_VERTICES:,} vertices, not {digits[:40]}.")
    return int(digits)


def from_one(ends: Any, n: int) -> Any:
    """The positions of vertices that a file numbers from 1."""
    if (outside := (ends < 1) | (ends > n)).any():
        raise InputError(
            f"An edge names vertex {ends[outside][0]}, but the file numbers its vertices from 1 "
            f"to {n}."
        )
    return ends - 1
