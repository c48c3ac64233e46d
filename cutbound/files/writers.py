"""Tables to files that appear whole or not at all."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from .._disk import replacing, scratch_folder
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
    with replacing(Path(path)) as draft, database() as (sql, _):
        sql.register("columns", arrays)
        sql.execute(
            f"COPY (SELECT {', '.join(fields)} FROM columns) TO ? ({options})", [str(draft)]
        )


def as_csv(columns: Mapping[str, Array]) -> str:
    with scratch_folder() as folder:
        write_table(path := folder / "table.csv", columns)
        return path.read_text(encoding="utf-8")
