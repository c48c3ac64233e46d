"""The private DuckDB through which tables are read and written."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from .._disk import NO_ROOM, scratch_folder
from ..errors import InputError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@contextmanager
def database() -> Iterator["DuckDBPyConnection"]:
    """A connection that never downloads, prints, or writes scratch files of its own."""
    import duckdb

    config = {"autoinstall_known_extensions": False, "temp_directory": ""}
    try:
        with duckdb.connect(config=config) as connection:  # type: ignore[arg-type]
            connection.execute(
                "SET enable_progress_bar = false; SET streaming_buffer_size = '30MB'"
            )
            yield connection
    except RuntimeError as error:
        # DuckDB wraps what a signal handler raises. While rows are fetched, it names no cause.
        if isinstance(error.__cause__, KeyboardInterrupt | SystemExit):
            raise error.__cause__ from None
        if "Query interrupted" in str(error):
            raise KeyboardInterrupt from None
        raise
    except duckdb.OutOfMemoryException as error:
        raise MemoryError(first_line(error)) from None
    except duckdb.IOException as error:
        for code in NO_ROOM:
            if os.strerror(code) in str(error):
                raise OSError(code, os.strerror(code)) from None
        raise OSError(first_line(error)) from None


@contextmanager
def refusing(fault: Callable[[Exception], InputError]) -> Iterator[None]:
    """Raise `fault` in place of DuckDB's complaint about a file."""
    import duckdb

    try:
        yield
    except (duckdb.OutOfMemoryException, duckdb.InterruptException):
        raise
    except (duckdb.Error, UnicodeError) as error:
        raise fault(error) from None


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


@contextmanager
def sql_path(path: Path) -> Iterator[str]:
    """SQL for this one file, though DuckDB takes every path for a pattern."""
    text = path.absolute().as_posix()
    if not re.search(r"[\\\ud800-\udfff]", text):
        yield literal(glob.escape(text))
        return
    # It has no way to spell a backslash, or bytes that are no text. Only POSIX allows these.
    with scratch_folder() as folder:
        (folder / "table").symlink_to(path.absolute())
        yield literal(glob.escape(str(folder / "table")))


def literal(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))
