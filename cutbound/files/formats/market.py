"""Matrix Market files, through SciPy.

SciPy stops reading a line at the first character that it does not expect, so that it takes 1,5
for 1. It therefore gets a copy whose lines have been checked. That copy is in memory, as SciPy
leaves a bad file open, and Windows then cannot delete it.
"""

import inspect
import io
from typing import IO, Any

import numpy as np

from ...errors import InputError
from ...graph.edge_list import EdgeList
from ...graph.foreign import edge_list
from .number_lines import REAL, check_overflow, checked_blocks, count_infinities

_VALUES = {
    "pattern": [],
    "integer": [r"[-+]?\d+"],
    "unsigned-integer": [r"\d+"],
    "real": [REAL],
}


def market_edges(text: IO[str]) -> EdgeList:
    """The entries of the matrix, as positions from 0."""
    from scipy.io import mminfo, mmread

    copy = io.BytesIO()
    n_entries, n_infinities = _copy_checked(text, copy)
    # SciPy 1.15 added the option, and later releases warn without it.
    has_option = "spmatrix" in inspect.signature(mmread).parameters
    options: dict[str, Any] = {"spmatrix": False} if has_option else {}
    try:
        rows, columns, entries, form, _, symmetry = mminfo(io.BytesIO(copy.getvalue()))
        if not 0 < rows == columns:
            raise InputError(f"it must be square, not {rows:,} by {columns:,}")
        if symmetry not in ("general", "symmetric"):
            raise InputError(f"it must be general or symmetric, not {symmetry}")
        if form == "array" and symmetry == "symmetric":
            entries = rows * (rows + 1) // 2
        # SciPy allocates first, and fills a short symmetric array with zeros.
        if entries != n_entries:
            raise InputError(f"it announces {entries:,} entries but has {n_entries:,}")
        matrix = mmread(io.BytesIO(copy.getvalue()), **options)
    except (ValueError, OverflowError) as error:
        fault = str(error).rstrip(".")
        raise InputError(f"This Matrix Market file cannot be read: {fault}.") from None
    edges = edge_list(matrix)
    check_overflow(edges.weights, n_infinities * (2 if symmetry == "symmetric" else 1))
    if form == "coordinate" and symmetry == "symmetric":
        _check_one_triangle(edges, n_entries)
    return edges._replace(file_base=1)


def _check_one_triangle(edges: EdgeList, n_entries: int) -> None:
    """Refuse a pair that is listed both ways. SciPy puts the file's entries before the mirrors."""
    rows, columns = edges.sources[:n_entries], edges.targets[:n_entries]
    below, above = rows > columns, rows < columns
    if not (below.any() and above.any()):
        return
    keys = np.maximum(rows, columns).astype(np.int64) * edges.n + np.minimum(rows, columns)
    if len(twice := np.intersect1d(keys[below], keys[above])):
        row, column = divmod(int(twice[0]), edges.n)
        raise InputError(
            f"A symmetric matrix lists one triangle, but this one has both {row + 1} {column + 1} "
            f'and {column + 1} {row + 1}. If it lists both, write "general" in line 1.'
        )


def _copy_checked(text: IO[str], output: IO[bytes]) -> tuple[int, int]:
    """Check and copy the lines. Returns the number of entries, and of infinite ones."""
    banner = text.readline(1024)
    words = banner.lower().split()
    is_matrix = [word.lstrip("%") for word in words[:2]] == ["matrixmarket", "matrix"]
    if len(words) != 5 or not is_matrix or words[3] not in _VALUES:
        raise InputError(
            'Line 1 must be like "%%MatrixMarket matrix coordinate real symmetric", with the '
            "field real, integer or pattern."
        )
    output.write(f"%%MatrixMarket {' '.join(words[1:])}\n".encode())
    n_lines, n_entries, n_infinities = 1, 0, 0
    for line in text:
        n_lines += 1
        is_size = line.strip() and not line.lstrip().startswith("%")
        output.write(f"{line.rstrip()}\n".encode() if is_size else b"%\n")
        if is_size:
            break
    fields = ([r"\d+"] * 2 if words[2] == "coordinate" else []) + _VALUES[words[3]]
    if not fields:
        raise InputError("A pattern matrix must be in coordinate form.")
    what = f"entry of the {words[3]} matrix that line 1 announces"
    for block in checked_blocks(text, n_lines, r"[ \t]+".join(fields), what):
        output.write(block.replace("+", "").encode())  # which SciPy does not take before a number
        n_entries += len(block.split()) // len(fields)
        n_infinities += count_infinities(block)
    return n_entries, n_infinities
