"""Delimited text as people type it, made strict; and cells written so that they read back.

What stands between a cell's quotes is kept exactly. All else loses its padding and comments, and
gets uniform line ends. Every pattern here takes linear time.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import IO

from ..errors import InputError
from .formulas import defused
from .streams import NAME_ENCODING, next_lines

# A record's first line in the file, and its text.
Line = tuple[int, str]

PADDING = " \t\u00a0\ufeff"
LONGEST_LINE = 2_000_000
NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d++)([eE][+-]?\d++)?")

_DELICATE_STARTS = f"-=+@'#%{PADDING}"
_COMMENT = r"[ \t]*+[#%](?:[ \t][^\r\n]*+)?(?![^\r\n])"
_COMMENT_LINE = re.compile(f"^{_COMMENT}", re.MULTILINE)
_EMPTY = re.compile(r'[\s,;|"\ufeff]*+')
_MARK = "\0"  # stands for a quoted cell, and is refused in a file


def _quoted_cell(separators: str) -> str:
    """A pattern for quotes that open and close a cell. Any other quote is a plain character."""
    inner = f"[^{re.escape(separators)}{PADDING}\r\n]"
    return f'"(?<!{inner}")(?:[^"]++|"")*+"(?!{inner})'


_RECORD = re.compile(
    f'(?:(?P<comment>{_COMMENT})|(?:{_quoted_cell(",;|")}|[^"\r\n]++|")*+)(?:\r\n?|\n|\\Z)'
)


def blocks_of(text: IO[str]) -> Iterator[str]:
    """A few megabytes at a time, none of which ends between quotes."""
    parts, is_open = [], False
    while part := next_lines(text):
        if _MARK in part:
            raise InputError(f"It holds a zero byte, so it is not UTF-8 text. {NAME_ENCODING}")
        parts.append(part)
        is_open ^= '"' in part and part.count('"') % 2 == 1
        if not is_open:
            yield "".join(parts)
            parts = []
    if parts:
        yield "".join(parts)


def records_in(block: str) -> Iterator[tuple[str, bool]]:
    """The text of each record, and whether it holds cells. The separator need not be known."""
    for match in _RECORD.finditer(block):
        if match[0]:
            yield match[0], match["comment"] is None and not _EMPTY.fullmatch(match[0])


def count_lines(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def tidied(block: str, sep: str, has_comments: bool = True) -> str:
    """The same lines as strict CSV, in which a comment has become an empty line."""
    if "\r" in block:
        decoder = io.IncrementalNewlineDecoder(None, translate=True)
        translated = decoder.decode(block, final=True)
        # Among other line ends, a carriage return may be part of a quoted cell.
        if decoder.newlines == "\r\n" or '"' not in block:
            block = translated
    tidy = _tidied_between_quotes(block, sep, has_comments)
    if '"' not in block or tidy == block:
        return tidy
    comment = f"(?<![^\r\n]){_COMMENT}|" if has_comments and ("#" in block or "%" in block) else ""
    parts = re.split(f"{comment}({_quoted_cell(sep)})", block)
    parts[::2] = _tidied_between_quotes(_MARK.join(parts[::2]), sep, False).split(_MARK)
    return "".join(filter(None, parts))


def _tidied_between_quotes(text: str, sep: str, has_comments: bool) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if has_comments and ("#" in text or "%" in text):
        text = _COMMENT_LINE.sub("", text)
    if sep == " ":
        text = text.replace("\t", " ")
    if pads := "".join(pad for pad in PADDING if pad != sep and pad in text):
        text = text.replace(sep + pads[0], sep).strip(pads)  # the usual case, and quick
        if any(pad + end in text or end + pad in text for pad in pads for end in (sep, "\n")):
            end = f"[{re.escape(sep)}\n]"
            text = re.sub(f"(?<={end})[{pads}]++|(?<![{pads}])[{pads}]++(?={end})", "", text)
    if sep == " ":
        while "  " in text:
            text = text.replace("  ", " ")
        text = text.replace("\n ", "\n").lstrip(" ")
    return text


def split(line: Line, sep: str) -> list[str]:
    """The cells of one record."""
    text = tidied(line[1], sep, has_comments=False)
    try:
        return next(csv.reader([text.rstrip() if sep == " " else text], delimiter=sep), [])
    except csv.Error:
        # The record is too long for one cell, or its quotes suit another separator.
        return [text]


def trimmed(cells: list[str]) -> list[str]:
    """The cells up to the last that is filled."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def written(cells: list[str], sep: str, *, defuse: bool = True) -> list[str]:
    """The cells, quoted where reading would change them, and so that none can run as a formula."""
    text = _MARK.join(["", *cells, ""])
    if text.count(_MARK) > len(cells) + 1:
        cell = next(cell for cell in cells if _MARK in cell)
        raise InputError(f"A text table cannot hold the zero byte in {cell!r}. Write Parquet.")
    if not _may_be_delicate(text, sep):
        return cells
    inside = f'["\r\n{re.escape(sep)}]' + "|\t|\\A\\Z" * (sep == " ")
    is_delicate = re.compile(f"{inside}|\\A[{_DELICATE_STARTS}]|[{PADDING}]\\Z").search
    needs_quotes = re.compile(f"{inside}|\\A[#%{PADDING}]|[{PADDING}]\\Z").search
    form_of = {}
    for cell in filter(is_delicate, set(cells)):
        safe = defused(cell) if defuse else cell
        form_of[cell] = '"{}"'.format(safe.replace('"', '""')) if needs_quotes(safe) else safe
    return list(map(form_of.get, cells, cells)) if form_of else cells


def _may_be_delicate(text: str, sep: str) -> bool:
    """A quick look at all cells at once, each between two marks."""
    return (
        sep == " "
        or any(mark in text for mark in f'"\r\n{sep}')
        or any(start in text and _MARK + start in text for start in _DELICATE_STARTS)
        or any(pad in text and pad + _MARK in text for pad in PADDING)
    )


def lines_of(rows: Iterable[Iterable[str]], sep: str) -> str:
    """Rows of cells that are ready to be written."""
    return "\n".join([*map(sep.join, rows), ""])
