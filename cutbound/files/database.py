"""What reading and writing tables share: a private DuckDB, and text that no spreadsheet runs."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# A cell that a spreadsheet would run gets one more leading apostrophe, which reading removes.
# The last two are casts that fail rather than lose anything.
_MACROS = r"""
    CREATE MACRO defused(cell) AS CASE
        WHEN regexp_matches(cell, '^''*[-=+@\t\r]')
            AND NOT regexp_full_match(cell, '[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?')
        THEN '''' || cell ELSE cell END;
    CREATE MACRO restored(cell) AS CASE
        WHEN starts_with(cell, '''') AND regexp_matches(cell, '^''+[-=+@\t\r]')
        THEN cell[2:] ELSE cell END;
    CREATE MACRO whole(cell) AS
        if(cell::UBIGINT::VARCHAR != cell, error('not as typed'), cell::UBIGINT::BIGINT);
    CREATE MACRO finite(cell) AS
        if(NOT isfinite(cell::DOUBLE), error('not finite'), cell::DOUBLE);
"""


@contextmanager
def database() -> Iterator[tuple["DuckDBPyConnection", Path]]:
    """A connection that never downloads or prints, and a scratch folder that goes with it."""
    import duckdb

    with tempfile.TemporaryDirectory(prefix="cutbound-") as folder:
        config = {"autoinstall_known_extensions": False, "temp_directory": folder}
        with duckdb.connect(config=config) as connection:  # type: ignore[arg-type]
            connection.execute("SET enable_progress_bar = false;" + _MACROS)
            try:
                yield connection, Path(folder)
            except RuntimeError as error:
                if isinstance(error.__cause__, KeyboardInterrupt):
                    raise error.__cause__ from None
                raise
            except duckdb.OutOfMemoryException as error:
                raise MemoryError(first_line(error)) from None
            except duckdb.IOException as error:
                raise OSError(first_line(error)) from None


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
