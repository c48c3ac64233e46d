"""Files that appear whole or not at all, and errors that say which disk is full."""

import errno
import os
import secrets
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_MOST_LINKS = 40

_position_lock = threading.Lock()


@contextmanager
def writing_to(name: str | os.PathLike[str]) -> Iterator[None]:
    """A failed write names no file, or else a draft that the user has never heard of."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            error.filename = os.fspath(name)
        raise


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with (
        writing_to(tempfile.gettempdir()),
        tempfile.TemporaryDirectory(prefix="cutbound-") as folder,
    ):
        yield Path(folder)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to fill, which takes the place of `path` only if that succeeds.

    A stream, such as a pipe or /dev/stdout, is written to instead.
    """
    descriptor = descriptor_of(path)
    if descriptor is not None or (path.exists() and not path.is_file()):
        with writing_to(path), tempfile.TemporaryDirectory(prefix="cutbound-") as folder:
            yield (draft := Path(folder, "draft"))
            # Opened anew, a redirected descriptor would lose its place in its file.
            with (
                open(path if descriptor is None else os.dup(descriptor), "wb") as stream,
                draft.open("rb") as written,
            ):
                shutil.copyfileobj(written, stream)
        return
    target = _followed(path)[-1]
    # Beside the target, and not in a private folder: Windows keeps the access list of the folder
    # in which a file was made, and colleagues must be able to open it.
    draft = target.with_name(f".cutbound-{secrets.token_hex(8)}")
    try:
        with writing_to(path):
            draft.touch(exist_ok=False)
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename not in (draft, os.fspath(draft)):
            raise
        # This is all that Windows says of a file that is open.
        is_in_use = isinstance(error, PermissionError) and error.filename2 is not None
        remedy = ". If a program such as Excel has it open, close it there and try again"
        reason = f"{error.strerror}{remedy if is_in_use else ''}"
        raise OSError(error.errno, reason, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def descriptor_of(path: Path) -> int | None:
    """The open file of this process that a path such as /dev/stdout names, or None."""
    for step in _followed(path):
        if step.parent == Path("/dev/fd").resolve() and step.name.isdecimal():
            return int(step.name)
    return None


def identity(path: Path) -> tuple[int, int] | Path | None:
    """Equal for two names of one file, whether it exists or not. None for a pipe or a device."""
    last = _followed(path)[-1]
    if not path.exists():
        return last
    return (path.stat().st_dev, path.stat().st_ino) if path.is_file() else None


def _followed(path: Path) -> list[Path]:
    """The path, and where each link leads in turn."""
    steps = [Path(os.path.realpath(path.parent), path.name)]
    while steps[-1].is_symlink():
        if len(steps) > _MOST_LINKS:
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), os.fspath(path))
        target = steps[-1].parent / steps[-1].readlink()
        steps.append(Path(os.path.realpath(target.parent), target.name))
    return steps


def read_at(descriptor: int, buffer: memoryview, offset: int) -> int:
    """Read into the buffer, from any thread. Returns the number of bytes read."""
    if hasattr(os, "preadv"):
        return os.preadv(descriptor, [buffer], offset)
    # Windows can read only at the file's one position.
    with _position_lock, open(descriptor, "rb", buffering=0, closefd=False) as file:
        file.seek(offset)
        return file.readinto(buffer)
