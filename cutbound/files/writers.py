"""Tables to files that appear whole or not at all."""

import io
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from gzip import GzipFile
from pathlib import Path
from typing import IO, Any

import numpy as np

from .._disk import replacing, scratch_folder, writing_to
from .._typing import Array, PathLike
from ..errors import InputError, WrongType
from ..graph.values import as_column, is_missing
from .database import database
from .formulas import defused
from .spelling import PADDING
from .tables import PARQUET_ENDINGS
from .workbook_writer import write_workbook

_FORMATS = {"": ",", ".csv": ",", ".txt": ",", ".tsv": "\t", ".tab": "\t", ".xlsx": "xlsx"}
_FORMATS |= dict.fromkeys(PARQUET_ENDINGS, "parquet")
_CELLS_AT_ONCE = 1 << 18
_DELICATE_STARTS = f"-=+@'#%{PADDING}"
_MARK = "\0"  # which no text table may hold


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
    write_columns(path, _as_arrays(columns), {})


def write_columns(
    path: PathLike, arrays: dict[str, Array], choices: Mapping[str, Sequence[str]]
) -> None:
    """Write a table. In a workbook, each column that has `choices` gets a drop-down list."""
    kind = table_format(path)
    with replacing(Path(path)) as draft:
        if kind == "parquet":
            _write_parquet(draft, arrays)
        elif kind == "xlsx":
            write_workbook(draft, {name: _typed(cells) for name, cells in arrays.items()}, choices)
        else:
            with _opened(draft, "w", path, "utf-8") as text:
                text.writelines(_text_of(arrays, kind))


def append_rows(path: Path, columns: Sequence[Array], sep: str, encoding: str | None) -> None:
    """Add lines at the end of a text table, and leave every byte before them as it is."""
    encoding = encoding or "utf-8"
    with _opened(path, "r", path, encoding) as old:
        before = old.read()
    end = "\r\n" if "\r\n" in before else "\n"
    rows = zip(*(_written(as_text(column), sep) for column in columns), strict=True)
    text = "" if before.endswith(("\r", "\n")) else end
    text += "".join(sep.join(row) + end for row in rows)
    try:
        text.encode(encoding)
    except UnicodeError:
        raise InputError(
            f"The new rows cannot be written in {encoding}. Name a new file."
        ) from None
    size = path.stat().st_size
    try:
        with writing_to(path), _opened(path, "a", path, encoding) as file:
            file.write(text)
    except BaseException:
        with suppress(OSError):
            os.truncate(path, size)  # so that no half of a batch stays
        raise


def table_format(path: PathLike) -> str:
    """The format in which `write_table` would write a file, to check its name before long work.

    Parameters
    ----------
    path
        A file's name. An ending that stands for no table raises `InputError`.

    Returns
    -------
    str
        "parquet", "xlsx" or a separator.

    Examples
    --------
    >>> table_format("labels.csv.gz")
    ','
    """
    name = Path(path).name.lower()
    kind = _FORMATS.get(Path(name.removesuffix(".gz")).suffix)
    if kind is None or (name.endswith(".gz") and len(kind) > 1):
        raise InputError(
            "This cannot be written as a table. Name a file that ends in .csv, .tsv, .csv.gz, "
            ".parquet or .xlsx.",
            file=path,
        )
    return kind


def is_text_table(path: PathLike) -> bool:
    return table_format(path) not in ("parquet", "xlsx")


@contextmanager
def _opened(file: Path, mode: str, name: PathLike, encoding: str) -> Iterator[IO[str]]:
    """Open text, compressed if `name` says so. Gzip gets no name or time, so that it repeats."""
    is_compressed = Path(name).suffix.lower() == ".gz"
    with file.open(f"{mode}b") as raw:
        stream: Any = GzipFile("", mode, 6, raw, mtime=0) if is_compressed else raw
        with io.TextIOWrapper(stream, encoding, newline="") as text:
            yield text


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
        fault = "must be a mapping from each name to its cells, or a data frame."
        raise WrongType(fault, argument="columns")
    names = list(columns if isinstance(columns, Mapping) else columns.columns)
    arrays = {str(name): as_column(columns[name], f"The column {name}") for name in names}
    if len(arrays) != len(names) or len(set(map(len, arrays.values()))) != 1:
        raise InputError("A table needs columns of one length, each with a name of its own.")
    return arrays


def _text_of(arrays: dict[str, Array], sep: str) -> Iterator[str]:
    yield sep.join(_written(list(arrays), sep)) + "\n"
    step = max(_CELLS_AT_ONCE // len(arrays), 100)
    for start in range(0, len(next(iter(arrays.values()))), step):
        parts = (column[start : start + step] for column in arrays.values())
        cells = (as_text(p) if p.dtype.kind in "biuf" else _written(as_text(p), sep) for p in parts)
        yield "\n".join([*map(sep.join, zip(*cells, strict=True)), ""])


def _written(cells: list[str], sep: str) -> list[str]:
    """The cells, quoted where reading would change them, and so that none can run as a formula."""
    text = _MARK.join(["", *cells, ""])
    if text.count(_MARK) > len(cells) + 1:
        cell = next(cell for cell in cells if _MARK in cell)
        raise InputError(f"A text table cannot hold the zero byte in {cell!r}. Write Parquet.")
    if not _may_be_delicate(text, sep):
        return cells
    inside = f'["\r\n{re.escape(sep)}]'
    if sep == " ":
        inside += "|\t|\\A\\Z"
    is_delicate = re.compile(f"{inside}|\\A[{_DELICATE_STARTS}]|[{PADDING}]\\Z").search
    needs_quotes = re.compile(f"{inside}|\\A[#%{PADDING}]|[{PADDING}]\\Z").search
    form_of = {}
    for cell in filter(is_delicate, set(cells)):
        safe = defused(cell)
        form_of[cell] = '"{}"'.format(safe.replace('"', '""')) if needs_quotes(safe) else safe
    return list(map(form_of.get, cells, cells)) if form_of else cells


def _may_be_delicate(text: str, sep: str) -> bool:
    """Whether any cell may need care, by a quick look at all of them, each between two marks."""
    return (
        sep == " "
        or any(mark in text for mark in f'"\r\n{sep}')
        or any(start in text and _MARK + start in text for start in _DELICATE_STARTS)
        or any(pad in text and pad + _MARK in text for pad in PADDING)
    )


def _typed(column: Array) -> list[Any]:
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
    with scratch_folder() as folder, database() as sql:
        sql.register("columns", stored)
        query = f"COPY (SELECT {', '.join(fields)} FROM columns) TO ? (FORMAT parquet)"
        sql.execute(query, [str(folder / "table.parquet")])  # DuckDB takes only some paths
        shutil.move(folder / "table.parquet", draft)
