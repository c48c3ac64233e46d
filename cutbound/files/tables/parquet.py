"""Parquet files, with the index that pandas notes in their metadata."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._typing import Array
from ...errors import InputError
from ...graph.ids import whole_number_in
from ...graph.values import as_column
from ..database import first_line, literal, refusing, sql_path
from .table import HEAD_ROWS, INDEX, Connect, Table, fetched

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

# NumPy would make times of dates, and floats of the others.
_FETCHED_AS_OBJECTS = ("DATE", "DECIMAL", "HUGEINT", "ENUM")
_NO_NAMES = ("__index_level_0__", "__null_dask_index__")
_NO_CELLS = ("", "__HIVE_DEFAULT_PARTITION__")


class ParquetTable(Table):
    """A Parquet file, with its index placed as in `FrameTable`. Empty text and NaN are blanks."""

    is_typed = True

    def __init__(self, file: Path, partition: dict[str, str], connect: Connect) -> None:
        file.open("rb").close()
        self._file, self.connect = file, connect
        with self._source() as path:
            stored = connect().sql(f"FROM read_parquet({path}, hive_partitioning = false)")
            columns = [
                (name, _blank_as_null(f"#{at + 1}", str(kind)))
                for at, (name, kind) in enumerate(zip(stored.columns, stored.types, strict=True))
            ]
            self.partition = [name for name in partition if name not in stored.columns]
            columns += [(name, partition[name]) for name in self.partition]
            notes = f"SELECT value FROM parquet_kv_metadata({path}) WHERE key = 'pandas'"
            for (note,) in connect().sql(notes).fetchall()[:1]:
                columns = self._with_index(columns, note, stored)
        self.roles, self.names = {}, [name for name, _ in columns]
        self._fields = ", ".join(f"{cell} AS c{at}" for at, (_, cell) in enumerate(columns))
        with self.relation() as rows:
            head = rows.limit(HEAD_ROWS).project("coalesce(COLUMNS(*)::VARCHAR, '')").fetchall()
        super().__init__(self.names, list(map(list, head)))

    def _with_index(
        self, columns: list[tuple[str, str]], note: bytes, stored: "DuckDBPyRelation"
    ) -> list[tuple[str, str]]:
        """Each column's name and SQL, given pandas' note. A stale note is ignored."""
        cell_of, levels = dict(columns), list[tuple[Any, str]]()
        try:
            pandas = json.loads(note)
            name_of = {own.get("field_name"): own["name"] for own in pandas["columns"]}
            for level in pandas["index_columns"]:
                if isinstance(level, str):
                    name = name_of.get(level)
                    levels.append((None if name in _NO_NAMES else name, cell_of.pop(level)))
                    continue
                # Evenly spaced numbers are in the note alone.
                steps = range(level["start"], level["stop"], level["step"])
                is_default = level["name"] is None and (steps.start, steps.step) == (0, 1)
                if not is_default and len(steps) == len(stored):
                    row = "(row_number() OVER () - 1)"
                    levels.append((level["name"], f"{steps.start} + {steps.step} * {row}"))
        except (ValueError, LookupError, TypeError, AttributeError):
            return columns
        named = [(str(name), cell) for name, cell in levels if name is not None]
        if len(levels) == 1:
            self.index = 0 if named else len(cell_of)
            cell_of |= {} if named else {INDEX: levels[0][1]}
        return [*named, *cell_of.items()]

    @contextmanager
    def _source(self) -> Iterator[str]:
        def damaged(error: Exception) -> InputError:
            return InputError(f"This is not a whole Parquet file ({first_line(error)}).")

        with sql_path(self._file) as path, refusing(damaged):
            yield path

    @contextmanager
    def _all_rows(self) -> Iterator["DuckDBPyRelation"]:
        with self._source() as path:
            stored = f"read_parquet({path}, hive_partitioning = false)"
            yield self.connect().sql(f"SELECT {self._fields} FROM {stored}")

    @property
    def _is_filled(self) -> str:
        return " OR ".join(f"c{at} IS NOT NULL" for at in self.keys) or "true"

    @contextmanager
    def relation(self) -> Iterator["DuckDBPyRelation"]:
        with self._all_rows() as rows:
            yield rows.filter(self._is_filled)

    def fetch(self, positions: Sequence[int]) -> list[Array]:
        with self.relation() as rows:
            columns = fetched(rows, positions)
            for turn, at in enumerate(positions):
                if str(rows.types[at]).startswith(_FETCHED_AS_OBJECTS):
                    cells = [cell for (cell,) in rows.project(f"c{at}").fetchall()]
                    columns[turn] = as_column(cells, self.names[at])
        return columns

    def lines(self) -> Array:
        with self._all_rows() as rows:
            return np.flatnonzero(fetched(rows.project(f"{self._is_filled} AS c0"), [0])[0]) + 1


def partition_columns(partitions: list[dict[str, str]]) -> list[dict[str, str]]:
    """SQL for the cells that folders' names give. A column holds integers if every part does."""
    cells = [item for own in partitions for item in own.items() if item[1] not in _NO_CELLS]
    texts = {name for name, cell in cells if whole_number_in(cell) is None or len(cell) > 18}
    return [
        {
            name: f"{'NULL' if cell in _NO_CELLS else literal(cell)}::"
            + ("VARCHAR" if name in texts else "BIGINT")
            for name, cell in own.items()
        }
        for own in partitions
    ]


def _blank_as_null(cell: str, kind: str) -> str:
    if kind in ("FLOAT", "DOUBLE"):
        return f"if(isnan({cell}), NULL, {cell})"
    return f"nullif({cell}, '')" if kind == "VARCHAR" else cell
