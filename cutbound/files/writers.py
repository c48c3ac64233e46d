"""Tables to files that appear whole or not at all."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from .._progress import cleared
from .._typing import Array, PathLike
from .database import database
from .formulas import defused


def write_table(path: PathLike, columns: Mapping[str, Array]) -> None:
    """Write Parquet or CSV, by the ending. No text in a CSV can run as a formula."""
    file_name = Path(path).name.lower()
    is_parquet = file_name.endswith((".parquet", ".pq"))
    arrays, fields = {}, []
    for name, column in columns.items():
        if column.dtype.kind in "biuf":
            arrays[name] = np.ascontiguousarray(column)
            fields.append(name)
        else:
            cells = map(str, column.tolist())
            arrays[name] = np.fromiter(cells if is_parquet else map(defused, cells), object)
            fields.append(f"nullif({name}::VARCHAR, '') AS {name}")
    options = "FORMAT parquet"
    if not is_parquet:
        sep = "\t" if file_name.endswith((".tsv", ".tsv.gz")) else ","
        compression = "gzip" if file_name.endswith(".gz") else "none"
        options = f"FORMAT csv, HEADER, DELIMITER '{sep}', COMPRESSION {compression}"
    with database() as (sql, _), replacing(Path(path)) as draft:
        sql.register("columns", arrays)
        sql.execute(
            f"COPY (SELECT {', '.join(fields)} FROM columns) TO ? ({options})", [str(draft)]
        )


def print_table(columns: Mapping[str, Array]) -> None:
    """Write CSV to standard output."""
    with tempfile.TemporaryDirectory(prefix="cutbound-") as folder:
        write_table(path := Path(folder, "table.csv"), columns)
        with cleared():
            sys.stdout.write(path.read_text(encoding="utf-8"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to fill, which takes the place of `path` only if that succeeds."""
    is_stream = path.exists() and not path.is_file()
    target = path if is_stream else path.resolve()
    with tempfile.TemporaryDirectory(
        prefix=".cutbound-", dir=None if is_stream else target.parent
    ) as folder:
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
