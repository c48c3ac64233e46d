"""Tables to files that appear whole or not at all."""

import gzip
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from .._disk import replacing
from .._typing import Array, PathLike
from ..errors import InputError, WrongType
from ..graph.values import as_column, is_missing
from .database import database
from .tables import PARQUET_ENDINGS
from .text import lines_of, written
from .workbooks import check_shape, write_workbook

_FORMATS = {"": ",", ".csv": ",", ".txt": ",", ".tsv": "\t", ".tab": "\t", ".xlsx": "xlsx"}
_FORMATS |= dict.fromkeys(PARQUET_ENDINGS, "parquet")
_CELLS_AT_ONCE = 1 << 18


def write_table(path: PathLike, columns: Any) -> None:
    """Write a table, whole or not at all, so that every id and class reads back unchanged.

    Parameters
    ----------
    path
        Its ending chooses the format: ``.csv`` or ``.tsv``, perhaps with ``.gz``; ``.parquet``; or
        ``.xlsx``. No text can run as a formula in a spreadsheet.
    columns
        A mapping from each name to its cells, or a data frame. None and NaN are left blank.

    Examples
    --------
    >>> import os
    >>> write_table(os.devnull, {"node": ["007", "7"], "label": ["red", None]})
    """
    kind, arrays = table_format(path), _as_arrays(columns)
    with replacing(Path(path)) as draft:
        if kind == "parquet":
            _write_parquet(draft, arrays)
        elif kind == "xlsx":
            check_shape(1 + len(next(iter(arrays.values()))), len(arrays))
            cells = (typed_cells(column) for column in arrays.values())
            write_workbook(draft, [list(arrays), *zip(*cells, strict=True)])
        else:
            with text_output(draft, Path(path)) as text:
                text.writelines(_text_of(arrays, kind))


def as_csv(columns: Any) -> str:
    """The text that `write_table` would put in a ``.csv`` file."""
    return "".join(_text_of(_as_arrays(columns), ","))


def table_format(path: PathLike) -> str:
    """ "parquet", "xlsx" or a separator, by the ending. Any other ending raises."""
    name = Path(path).name.lower()
    kind = _FORMATS.get(Path(name.removesuffix(".gz")).suffix)
    if kind is None or (name.endswith(".gz") and len(kind) > 1):
        raise InputError(
            f"{path} cannot be written as a table. Name a file that ends in .csv, .tsv, .csv.gz, "
            ".parquet or .xlsx."
        )
    return kind


def text_output(draft: Path, path: Path, encoding: str = "utf-8") -> IO[str]:
    """The draft, opened for text, and compressed if `path` ends in .gz."""
    if path.suffix.lower() == ".gz":
        return gzip.open(draft, "wt", compresslevel=6, encoding=encoding, newline="")
    return draft.open("w", encoding=encoding, newline="")


def as_text(column: Array) -> list[str]:
    """Each cell as text, and empty where it is missing."""
    if column.dtype.kind == "b":
        return np.where(column, "true", "false").tolist()
    is_wide = column.dtype.kind in "iuOUT" or column.dtype == np.float64
    cells = column.tolist() if is_wide else list(column)
    if set(map(type, cells)) == {str}:
        return cells
    texts = list(map(str, cells))
    for row in np.flatnonzero(is_missing(column)).tolist():
        texts[row] = ""
    return texts


def _as_arrays(columns: Any) -> dict[str, Array]:
    if not isinstance(columns, Mapping) and not hasattr(columns, "columns"):
        raise WrongType("columns must be a mapping from each name to its cells, or a data frame.")
    names = list(columns if isinstance(columns, Mapping) else columns.columns)
    arrays = {str(name): as_column(columns[name], f"The column {name}") for name in names}
    if len(arrays) != len(names) or len(set(map(len, arrays.values()))) != 1:
        raise InputError("A table needs columns of one length, each with a name of its own.")
    return arrays


def _text_of(arrays: dict[str, Array], sep: str) -> Iterator[str]:
    yield lines_of([written(list(arrays), sep)], sep)
    step = max(_CELLS_AT_ONCE // len(arrays), 100)
    for start in range(0, len(next(iter(arrays.values()))), step):
        parts = (column[start : start + step] for column in arrays.values())
        cells = (as_text(p) if p.dtype.kind in "biuf" else written(as_text(p), sep) for p in parts)
        yield lines_of(zip(*cells, strict=True), sep)


def typed_cells(column: Array) -> list[Any]:
    """A column of numbers as numbers, and any other as text."""
    return column.tolist() if column.dtype.kind in "biuf" else as_text(column)


def _write_parquet(draft: Path, arrays: dict[str, Array]) -> None:
    names = list(arrays)
    if len({name.lower() for name in names}) < len(names) or "" in names or "\0" in "".join(names):
        raise InputError("In Parquet, columns need names that differ in more than letter case.")
    stored, fields = {}, []
    for position, (name, column) in enumerate(arrays.items()):
        field, is_text = f"c{position}", column.dtype.kind not in "biuf"
        stored[field] = np.fromiter(as_text(column), object) if is_text else np.array(column)
        quoted = name.replace('"', '""')
        fields.append((f"nullif({field}::VARCHAR, '')" if is_text else field) + f' AS "{quoted}"')
    with database() as (sql, folder):
        sql.register("columns", stored)
        query = f"COPY (SELECT {', '.join(fields)} FROM columns) TO ? (FORMAT parquet)"
        sql.execute(query, [str(folder / "table.parquet")])  # DuckDB takes only some paths
        shutil.move(folder / "table.parquet", draft)
