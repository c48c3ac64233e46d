"""Matrix Market files, through SciPy.

SciPy stops reading a line at the first character that it does not expect, so that it takes 1,5
for 1. It therefore gets a copy whose lines have been checked.
"""

import inspect
import re
from pathlib import Path
from typing import IO, Any

from .._disk import scratch_folder
from .streams import next_lines, open_text

_VALUES = {
    "pattern": [],
    "integer": [r"-?\d+"],
    "unsigned-integer": [r"\d+"],
    "real": [r"-?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity|nan))"],
}


def market_matrix(path: Path) -> Any:
    """The matrix, sparse or dense."""
    from scipy.io import mminfo, mmread

    with scratch_folder() as folder:
        copy = folder / "matrix.mtx"
        with open_text(path) as text, copy.open("w", encoding="utf-8", newline="\n") as output:
            n_entries = _copy_checked(text, output)
        # SciPy 1.15 added the option, and later releases warn without it.
        has_option = "spmatrix" in inspect.signature(mmread).parameters
        options: dict[str, Any] = {"spmatrix": False} if has_option else {}
        try:
            rows, columns, entries, form, _, symmetry = mminfo(copy)
            if not 0 < rows == columns:
                raise ValueError(f"it must be square, not {rows:,} by {columns:,}")
            if symmetry not in ("general", "symmetric"):
                raise ValueError(f"it must be general or symmetric, not {symmetry}")
            if form == "array" and symmetry == "symmetric":
                entries = rows * (rows + 1) // 2
            # SciPy allocates first, and fills a short symmetric array with zeros.
            if entries != n_entries:
                raise ValueError(f"it announces {entries:,} entries but has {n_entries:,}")
            return mmread(copy, **options)
        except (ValueError, OverflowError) as error:
            fault = str(error).rstrip(".")
            raise ValueError(f"This Matrix Market file cannot be read: {fault}.") from None


def _copy_checked(text: IO[str], output: IO[str]) -> int:
    """Returns the number of entries."""
    banner = text.readline(1024)
    words = banner.lower().split()
    if len(words) != 5 or words[:2] != ["%%matrixmarket", "matrix"] or words[3] not in _VALUES:
        raise ValueError(
            'Line 1 must be like "%%MatrixMarket matrix coordinate real symmetric", with the '
            "field real, integer or pattern."
        )
    output.write(f"%%MatrixMarket {' '.join(words[1:])}\n")
    n_lines, n_entries = 1, 0
    for line in text:
        n_lines += 1
        is_size = line.strip() and not line.lstrip().startswith("%")
        output.write(line.rstrip() + "\n" if is_size else "%\n")
        if is_size:
            break
    fields = ([r"\d+"] * 2 if words[2] == "coordinate" else []) + _VALUES[words[3]]
    if not fields:
        raise ValueError("A pattern matrix must be in coordinate form.")
    entry = r"[ \t]+".join(fields)
    fault = re.compile(rf"^(?![ \t]*+(?:{entry}[ \t]*)?$).+", re.MULTILINE | re.ASCII)
    while block := next_lines(text):
        if match := fault.search(block):
            number = n_lines + block.count("\n", 0, match.start()) + 1
            raise ValueError(
                f"Line {number} ({match[0][:40]}) is no entry of the {words[3]} matrix that "
                "line 1 announces."
            )
        output.write(block if block.endswith("\n") else block + "\n")
        n_lines += block.count("\n")
        n_entries += len(block.split()) // len(fields)
    return n_entries
