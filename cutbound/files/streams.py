"""From a path or a folder to its files, and from a file or standard input to its text."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import takewhile
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from .._disk import identity, scratch_folder
from .._typing import PathLike
from ..errors import InputError, WrongType

STANDARD_INPUT = Path("-")

_OPENERS: dict[str, Callable[..., IO[str]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BLOCK = 1 << 22
# Such a folder also holds the files of rows that were deleted, and only its log tells which.
_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def as_path(path: PathLike) -> Path:
    """A path in which only - means standard input. `Path` alone would shorten ./- to that."""
    if not is_path(path):
        raise WrongType(f"Expected the path of a file, not {type(path).__name__}.")
    file = Path(path)
    return file.absolute() if file == STANDARD_INPUT and os.fspath(path) != "-" else file


def files_in(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """The files that are named, and those in the folders that are."""
    is_one = is_path(paths) or not isinstance(paths, Iterable)
    files, seen = list[Path](), set()
    for path in map(as_path, [paths] if is_one else paths):  # type: ignore[arg-type]
        files += _files_under(path) if path != STANDARD_INPUT and path.is_dir() else [path]
    if not files:
        raise InputError("There is no file to read.")
    for file in files:
        if (key := identity(file) or file) in seen:
            raise InputError("It is named twice, which would double its rows.", file=file)
        seen.add(key)
    return files


def partitions_of(files: list[Path], named: Any) -> list[dict[str, str]]:
    """For each file, the cells that Hive's folders such as year=2024 stand for, below `named`."""
    paths = [Path(os.path.abspath(file)).parent.parts for file in files]
    tops = [Path(os.path.abspath(path)).parts for path in ([named] if is_path(named) else named)]
    top = list(takewhile(lambda names: len(set(names)) == 1, zip(*tops, strict=False)))
    splits = ([name.partition("=") for name in path[len(top) :]] for path in paths)
    return [
        {unquote(key): unquote(cell) for key, sign, cell in own if key and sign} for own in splits
    ]


def _files_under(folder: Path) -> list[Path]:
    """The files at any depth, but for the notes that Spark and its like name with . or _ first."""
    for pattern, kind in _LOGS.items():
        if any(folder.glob(pattern)):
            raise InputError(
                f"This is a {kind} table, whose folder may hold rows that were deleted. Export its "
                "present rows as plain Parquet.",
                file=folder,
            )
    entries = (path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "_")))
    files = (file for path in entries for file in (_files_under(path) if path.is_dir() else [path]))
    return [file for file in files if file.suffix.lower() != ".cbg"]


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in _OPENERS


def text_ending(path: Path) -> str:
    """The ending in lower case, under any compression."""
    return (Path(path.stem) if is_compressed(path) else path).suffix.lower()


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """The file itself, or a copy of what comes from a pipe or from standard input."""
    if path != STANDARD_INPUT and path.is_file():
        yield path
        return
    if path == STANDARD_INPUT and not hasattr(sys.stdin, "buffer"):
        raise InputError("There is no standard input to read. Name a file.")
    stream = nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")
    with stream as source, scratch_folder() as folder:
        with (folder / path.name).open("wb") as copy:
            shutil.copyfileobj(source, copy)
        yield folder / path.name


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, newline: str | None = None
) -> Iterator[IO[str]]:
    """Text in that encoding, or else UTF-8 with no byte order mark. `newline` is as in `open`."""
    opener, codec = _OPENERS.get(path.suffix.lower(), open), encoding or "utf-8-sig"
    try:
        io.TextIOWrapper(io.BytesIO(), codec)
    except LookupError:
        raise not_utf8(f"{encoding} is not the name of an encoding.") from None
    try:
        with opener(path, "rt", encoding=codec, newline=newline) as text:
            yield text
    except UnicodeError:
        if encoding is None:
            raise not_utf8("This is not UTF-8 text.") from None
        raise InputError(
            f"This is not {encoding} text.",
            option="encoding",
            candidates=[("utf-8", "if cutbound wrote it")],
        ) from None
    except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"The compressed data is damaged or cut short ({error}).") from None


def not_utf8(fault: str) -> InputError:
    choices = [("cp1252", "for Excel's plain CSV"), ("utf-16", "for its Unicode Text")]
    return InputError(
        f'{fault} Save it as "CSV UTF-8", or name its encoding.',
        option="encoding",
        candidates=choices,
    )


def next_lines(text: IO[str]) -> str:
    """A few megabytes of whole lines, or nothing at the end."""
    return text.read(_BLOCK) + text.readline()
