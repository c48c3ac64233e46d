"""Text from a file, a compressed file or standard input."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .._typing import PathLike
from ..errors import InputError

STANDARD_INPUT = Path("-")
NAME_ENCODING = (
    'Pass encoding="cp1252" or encoding="utf-16", or whichever it is, or save it as "CSV UTF-8".'
)

_OPENERS: dict[str, Callable[..., IO[str]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BLOCK = 1 << 22


def text_ending(path: Path) -> str:
    """The ending in lower case, under any compression."""
    return (Path(path.stem) if path.suffix.lower() in _OPENERS else path).suffix.lower()


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, newline: str | None = None
) -> Iterator[IO[str]]:
    """Text in that encoding, or else UTF-8 with no byte order mark. `newline` is as in `open`."""
    opener, codec = _OPENERS.get(path.suffix.lower(), open), encoding or "utf-8-sig"
    try:
        io.TextIOWrapper(io.BytesIO(), codec)
    except LookupError:
        raise InputError(f"{encoding} is not the name of an encoding. {NAME_ENCODING}") from None
    try:
        with (
            _standard_input(codec, newline)
            if path == STANDARD_INPUT
            else opener(path, "rt", encoding=codec, newline=newline)
        ) as text:
            yield text
    except UnicodeError:
        if encoding is None:
            raise InputError(f"This is not UTF-8 text. {NAME_ENCODING}") from None
        raise InputError(
            f'This is not {encoding} text. If cutbound wrote it, pass encoding="utf-8".'
        ) from None
    except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"The compressed data is damaged or cut short ({error}).") from None


def next_lines(text: IO[str]) -> str:
    """A few megabytes of whole lines, or nothing at the end."""
    return text.read(_BLOCK) + text.readline()


@contextmanager
def _standard_input(encoding: str, newline: str | None) -> Iterator[IO[str]]:
    stream = getattr(sys.stdin, "buffer", None)
    if stream is None:
        raise InputError("There is no standard input to read. Name a file.")
    text = io.TextIOWrapper(stream, encoding, newline=newline)
    try:
        yield text
    finally:
        text.detach()  # which leaves the stream open


@contextmanager
def naming(path: PathLike) -> Iterator[Path]:
    """Put the file's name before every complaint about its content."""
    file = Path(path)
    if file == STANDARD_INPUT and os.fspath(path) != "-":
        file = file.absolute()  # Path shortens ./- to -
    try:
        yield file
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: {error}") from None
