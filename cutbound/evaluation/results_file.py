"""The format of the results file: CSV with one line per trial. docs/suites.md describes it.

A last line that has no line end and is no whole row is a torn write, and is dropped.
"""

import codecs
import csv
import io
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

from ..errors import InputError
from ..files.formulas import defused, restored
from .plan import MAX_TRIALS
from .settings import GOALS, Row, Setting

FORMAT = 2


def _between(low: float, high: float, kind: type = float) -> Callable[[str], Any]:
    def read(cell: str) -> Any:
        if not low <= (number := kind(cell)) <= high or number == math.inf:
            raise ValueError(cell)
        return number

    return read


def _verdict(cell: str) -> bool:
    return {"true": True, "false": False}[cell.lower()]


COLUMNS: dict[str, Callable[[str], Any]] = {
    "graph": str,
    "method": str,
    "learner": str,
    "share": _between(0, 1),
    "trial": _between(0, MAX_TRIALS - 1, int),
    "seed": _between(0, math.inf, int),
    "delta": _between(0, 1),
    "graph_digest": str,
    "suite_digest": str,
    "release": str,
    "bound": _between(0, 1),
    "error": _between(0, 1),
    "failed": _verdict,
    "seconds": _between(0, math.inf),
    "crash": str,
    "goal": _between(0, 1),
    "focus": str,
    "n_labels": _between(0, math.inf, int),
    "labeled": _between(0, 1),
    "held": _verdict,
}
# Format 2 added the columns of goals.
_NAMES = {1: list(COLUMNS)[: list(COLUMNS).index("goal")], 2: list(COLUMNS)}
_HEADERS = {version: ",".join(["format", *names]).encode() for version, names in _NAMES.items()}
_OF_THE_SUITE = "release", "seed", "delta", "suite_digest"
HEADER = _HEADERS[FORMAT] + b"\n"


def line_of(row: Row) -> bytes:
    line = io.StringIO()
    cells = [FORMAT, *(_cell(row[name]) for name in COLUMNS)]
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue().encode()


def read_rows(file: BinaryIO) -> tuple[dict[int, Row], int]:
    """One suite's rows by line number, each trial once, and the bytes that are to be kept.

    Those run to the end of the last row, or are none if the file has no row.
    """
    file.seek(0)
    header = file.readline(2 * len(HEADER)).removeprefix(codecs.BOM_UTF8).replace(b'"', b"")
    version = next((key for key in _HEADERS if _HEADERS[key] == header.rstrip(b"\r\n")), None)
    if version is None and not HEADER.startswith(header):
        fault = f"This is not a results file of format 1 or {FORMAT}. Name another file."
        raise InputError(fault, file=file.name)
    file.seek(0)
    content = file.read()
    *lines, last = content.split(b"\n")
    with suppress(InputError):
        _parsed(last, version or FORMAT)
        lines, last = [*lines, last], b""
    rows: dict[int, Row] = {}
    first_line: dict[tuple[Setting, int], int] = {}
    for number, line in enumerate(lines[1:], 2):
        try:
            row = _parsed(line, version or FORMAT)
            for name in _OF_THE_SUITE if rows else ():
                if row[name] != rows[2][name]:
                    raise InputError(f"its {name} is not that of line 2")
            first = first_line.setdefault((Setting.of(row), row["trial"]), number)
            if rows.setdefault(first, row) | {"seconds": 0} != row | {"seconds": 0}:
                raise InputError(f"it repeats the trial of line {first} with another result")
        except ValueError as reason:
            raise bad_line(file, number, str(reason)) from None
    return rows, len(content) - len(last) if rows else 0


def bad_line(file: BinaryIO, number: int, reason: str) -> InputError:
    return InputError(
        f"Line {number} is not a row of results: {reason}. Remove it, or name another file.",
        file=file.name,
    )


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else defused(str(value))


def _parsed(line: bytes, version: int) -> Row:
    try:
        own_version, *cells = next(csv.reader([line.decode()], strict=True))
        texts = dict(zip(_NAMES[version], cells, strict=True))
    except (ValueError, csv.Error):
        raise InputError(
            f"it does not have {len(_NAMES[version]) + 1} cells of UTF-8 text"
        ) from None
    if own_version != str(version):
        raise InputError(f"its format is {own_version[:20]!r}, not {version}")
    row: Row = dict.fromkeys(COLUMNS)
    for name, text in texts.items():
        try:
            row[name] = COLUMNS[name](restored(text)) if text else None
        except (ValueError, KeyError):
            raise InputError(f"its {name} cannot be {text[:20]!r}") from None
    for name in COLUMNS:
        if (row[name] is not None) != _is_filled(row, name):
            raise InputError(f"its {name} must {'' if row[name] is not None else 'not '}be empty")
    if row["bound"] is not None and row["failed"] != (row["error"] > row["bound"]):
        raise InputError("its failed contradicts its bound and error")
    return row


def _is_filled(row: Row, name: str) -> bool:
    """Whether the cell should hold a value, given the rest of its row."""
    is_online, has_result = row["method"] == "online", row["crash"] is None
    is_goal = row["method"] in GOALS
    has_bound = has_result and not (is_online and row["bound"] is None)
    return {
        "share": not (is_online or is_goal),
        "bound": has_bound,
        "failed": has_bound,
        "error": has_result,
        "seconds": has_result,
        "crash": not has_result,
        "goal": is_goal,
        "focus": row["method"] == "min_recall",
        **dict.fromkeys(["n_labels", "labeled", "held"], is_goal and has_result),
    }.get(name, True)
