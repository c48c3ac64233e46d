"""A mark that shows a file to be as cutbound wrote it.

A table has no room for such a mark, so it is in the file's time of modification: the digits below
a tenth of a second are a checksum of the content. Any program that saves the file sets another
time. A mark that is lost, as in a copy or on a file system with coarse times, only protects a file.
"""

import os
import zlib
from contextlib import suppress
from pathlib import Path

_TICK_NS, _TICKS = 100, 10**6  # Windows keeps no finer time
_CHECKED_BYTES = 1 << 24


def mark(path: Path) -> None:
    """Set the time back, by less than a tenth of a second, to one that holds the checksum."""
    with suppress(OSError):
        status = path.stat()
        ticks = status.st_mtime_ns // _TICK_NS
        ticks -= (ticks - _checksum(path)) % _TICKS
        os.utime(path, ns=(status.st_atime_ns, ticks * _TICK_NS))


def is_untouched(path: Path) -> bool:
    return path.stat().st_mtime_ns // _TICK_NS % _TICKS == _checksum(path)


def _checksum(path: Path) -> int:
    """A number that is never 0, which is what a time in whole seconds would give."""
    with path.open("rb") as file:
        start = file.read(_CHECKED_BYTES)
    return zlib.crc32(start, path.stat().st_size % 2**32) % (_TICKS - 1) + 1
