"""Files that appear whole or not at all, and errors that say which disk is full."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ._typing import PathLike

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def writing_to(name: PathLike) -> Iterator[None]:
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
    """A draft to fill, which takes the place of `path` only if that succeeds."""
    is_stream = path.exists() and not path.is_file()
    target = path if is_stream else path.resolve()
    with (
        writing_to(path),
        tempfile.TemporaryDirectory(
            prefix=".cutbound-", dir=None if is_stream else target.parent
        ) as folder,
    ):
        draft = Path(folder, "draft")
        yield draft
        with draft.open("r+b") as written:
            if is_stream:
                with target.open("wb") as stream:
                    shutil.copyfileobj(written, stream)
                return
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
