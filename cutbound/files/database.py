"""The private DuckDB through which tables are read and written."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from .._disk import NO_ROOM, scratch_folder
from ..errors import InputError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@contextmanager
def database() -> Iterator[tuple["DuckDBPyConnection", Path]]:
    """A connection that never downloads or prints, and a scratch folder that goes with it."""
    import duckdb

    with scratch_folder() as folder:
        config = {"autoinstall_known_extensions": False, "temp_directory": str(folder)}
        try:
            with duckdb.connect(config=config) as connection:  # type: ignore[arg-type]
                connection.execute("SET enable_progress_bar = false")
                yield connection, folder
        except RuntimeError as error:
            if isinstance(error.__cause__, KeyboardInterrupt):
                raise error.__cause__ from None
            if "Query interrupted" in str(error):  # while rows are fetched, it names no cause
                raise KeyboardInterrupt from None
            raise
        except duckdb.OutOfMemoryException as error:
            raise MemoryError(first_line(error)) from None
        except duckdb.IOException as error:
            _raise_if_full(error)
            raise OSError(first_line(error)) from None


def _raise_if_full(error: Exception) -> None:
    for code in NO_ROOM:
        if os.strerror(code) in str(error):
            raise OSError(code, os.strerror(code)) from None


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


@contextmanager
def parquet_source(path: Path) -> Iterator[str]:
    """SQL for the file's rows."""
    import duckdb

    path.open("rb").close()
    with scratch_folder() as folder:
        link = path.absolute()
        if re.search(r"[*?\[\ud800-\udfff]", str(link)):
            # DuckDB would take this path for a pattern, or refuse its bytes.
            (link := folder / "table.parquet").symlink_to(path.absolute())
        try:
            yield f"read_parquet({literal(glob.escape(str(link)))}, hive_partitioning = false)"
        except (duckdb.OutOfMemoryException, duckdb.InterruptException):
            raise
        except duckdb.Error as error:
            _raise_if_full(error)
            fault = first_line(error).replace(str(link), path.name)
            raise InputError(f"This is not a whole Parquet file ({fault}).") from None


def literal(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))
