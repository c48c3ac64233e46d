"""Delimited text as people type it, made strict.

What stands between a cell's quotes is kept exactly. All else loses its padding and comments, and
gets uniform line ends. Every pattern here takes linear time.
"""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ..._kernels.files.survey import is_untidy
from ..spelling import PADDING
from ..streams import next_lines, not_utf8

_COMMENT = r"[ \t]*+[#%](?:[ \t][^\r\n]*+)?(?![^\r\n])"
_COMMENT_LINE = re.compile(f"^{_COMMENT}", re.MULTILINE)
_MARK = "\0"  # stands for a quoted cell, and is refused in a file
_SURVEYED_BYTES = 1 << 18
LONGEST_TIDY_LINE = 2 * _SURVEYED_BYTES


def marks_if_tidy(path: Path, n_above: int, sep: str) -> set[str] | None:
    """The decimal marks that the cells of a UTF-8 file may hold, or None if it needs tidying.

    A file that passes has no line longer than `LONGEST_TIDY_LINE`.
    """
    marks: set[str] = set()
    with path.open("rb") as file:
        end = b"\r\n" if file.readline(_SURVEYED_BYTES).endswith(b"\r\n") else b"\n"
        file.seek(0)
        for _ in range(n_above):
            line = file.readline(_SURVEYED_BYTES)
            if not line.endswith(end) or b"\r" in line.removesuffix(end):
                return None
        while block := file.read(_SURVEYED_BYTES):
            rest = file.readline(_SURVEYED_BYTES)
            lines = b"".join([b"\n", block, rest, b"" if (rest or block).endswith(b"\n") else end])
            if len(rest) == _SURVEYED_BYTES or is_untidy(lines, ord(sep), end != b"\n"):
                return None
            marks |= {mark for mark in ".," if mark != sep and mark.encode() in lines}
    return marks


def _quoted_cell(separators: str) -> str:
    """A pattern for quotes that open and close a cell. Any other quote is a plain character."""
    inner = f"[^{re.escape(separators)}{PADDING}\r\n]"
    return f'"(?<!{inner}")(?:[^"]++|"")*+"(?!{inner})'


def has_open_quote(block: str, sep: str) -> bool:
    """Whether a cell of tidy text starts with a quote that nothing closes."""
    rest = "\n" + re.sub(_quoted_cell(sep), "", block)
    return f'{sep}"' in rest or '\n"' in rest


def blocks_of(text: IO[str]) -> Iterator[str]:
    """The text in blocks of a few megabytes, none of which ends between quotes."""
    parts, is_open = [], False
    while part := next_lines(text):
        if _MARK in part:
            raise not_utf8("It holds a zero byte, so it is not UTF-8 text.")
        parts.append(part)
        is_open ^= '"' in part and part.count('"') % 2 == 1
        if not is_open:
            yield "".join(parts)
            parts = []
    if parts:
        yield "".join(parts)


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
    """Tidy a text as if it had no quoted cell."""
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
