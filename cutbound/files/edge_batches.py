"""The edges of many tables, under one numbering of the vertices, a batch at a time."""

import glob
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .._progress import advance, stage
from .._typing import Array
from ..errors import InputError
from ..graph.attributes import Weight
from ..graph.edges import MAX_VERTICES
from ..graph.ids import numeric_order, positions_among
from ..graph.values import factorize, joined
from .database import literal
from .edge_tables import (
    TEXT_ENDS,
    absent_ids,
    edge_cells,
    placed_texts,
    ranked_texts,
    stand_ins_among,
)
from .missing import Missing
from .spelling import check_ids
from .streams import naming
from .tables import Reading, TextTable, log

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Numbers within a range of this many times a batch are ranked by a table, with no sorting.
_DENSE_RANGE = 32


class Pieces:
    """Tables, checked and copied to `folder`, in batches of at most `size` rows."""

    def __init__(self, name: Path, folder: Path, size: int) -> None:
        self.name, self.size, self.batches = name, size, list[list[Path]]()
        self.has_weights, self.has_text_file = False, False
        self._folder, self._room, self._roles = folder, 0, dict[str, int]()

    def add(self, path: Path, reading: Reading, weight: Weight, settings: str) -> None:
        with naming(path), edge_cells(path, reading, weight, settings) as (cells, weights):
            if self.batches and bool(weights) != self.has_weights:
                raise InputError("Only some of the files have weights. Pass weight=False.")
            if cells.table.roles != self._roles:
                cells.table.say_roles(path)
            self._roles, self.has_weights = cells.table.roles, bool(weights)
            self.has_text_file |= isinstance(cells.table, TextTable)
            ((low, high),) = cells.sql.sql("SELECT min(rowid), max(rowid) FROM cells").fetchall()
            for start in range(low, high + 1, self.size):
                stop = min(start + self.size, high + 1)
                cells.sql.execute(
                    f"""COPY (SELECT source, target{weights} FROM cells
                    WHERE rowid >= {start} AND rowid < {stop})
                    TO {literal(str(self._new_piece(stop - start)))} (FORMAT parquet)"""
                )

    def _new_piece(self, n_rows: int) -> Path:
        if n_rows > self._room:
            self.batches.append([])
            self._room = self.size
        self._room -= n_rows
        piece = self._folder / f"{len(self.batches)}-{len(self.batches[-1])}.parquet"
        self.batches[-1].append(piece)
        return piece


class Batches:
    """Has the ids that `read_graph` would give to all the tables joined end to end."""

    def __init__(self, sql: "DuckDBPyConnection", pieces: Pieces, missing: Missing) -> None:
        self._sql, self._pieces = sql, pieces
        self._every_row = _rows_in([piece for batch in pieces.batches for piece in batch])
        ends = sql.sql(
            f"SELECT source FROM {self._every_row} UNION ALL SELECT target FROM {self._every_row}"
        )
        self._type = str(ends.types[0])
        self._weights = ""
        if pieces.has_weights:
            weight_type = sql.sql(f"SELECT weight FROM {self._every_row}").types[0]
            self._weights = f", weight::{weight_type} AS weight"
        self._place: Callable[[Array], Array] | None = None
        stage("Numbering vertices", len(pieces.batches))
        is_text = "INT" not in self._type or "HUGE" in self._type
        ids, stand_ins = self._texts() if is_text else self._numbers()
        if len(ids) > MAX_VERTICES:
            raise InputError(f"A graph may have {MAX_VERTICES:,} vertices, not {len(ids):,}.")
        self._new_place: Array | None = None
        self.ids = self._settled(ids, absent_ids(ids, stand_ins, missing), is_text)

    def __len__(self) -> int:
        return len(self._pieces.batches)

    def __iter__(self) -> Iterator[list[Array]]:
        """Sources and targets as positions, and any weights. Each piece is deleted once read."""
        n_left_out = 0
        for batch in self._pieces.batches:
            if self._place is None:
                self._load_texts(batch)
                columns = placed_texts(self._sql, ", weight" * self._pieces.has_weights)
            else:
                sources, targets, *weights = self._fetched(batch, self._weights)
                columns = [self._place(sources), self._place(targets), *weights]
            if self._new_place is not None:
                columns[:2] = self._new_place[columns[0]], self._new_place[columns[1]]
                is_edge = (columns[0] >= 0) & (columns[1] >= 0)
                n_left_out += len(is_edge) - int(np.count_nonzero(is_edge))
                columns = [column[is_edge] for column in columns]
            for piece in batch:
                piece.unlink()
            yield columns
        if n_left_out:
            log.info("Left out %s rows that have a missing end.", f"{n_left_out:,}")

    def _fetched(self, batch: list[Path], weights: str = "") -> list[Array]:
        ends = f"source::{self._type} AS source, target::{self._type} AS target"
        columns = self._sql.execute(f"SELECT {ends}{weights} FROM {_rows_in(batch)}").fetchnumpy()
        return list(map(np.asarray, columns.values()))

    def _load_texts(self, batch: list[Path]) -> None:
        self._sql.execute(
            f"""CREATE OR REPLACE TABLE cells AS
            SELECT source, target{self._weights} FROM {_rows_in(batch)}"""
        )

    def _texts(self) -> tuple[Array, list[str]]:
        # One UNION of everything would spill each id as often as it is listed.
        self._sql.execute("CREATE TABLE seen (id VARCHAR)")
        for batch in self._pieces.batches:
            self._load_texts(batch)
            self._sql.execute(f"INSERT INTO seen FROM ({TEXT_ENDS}) ANTI JOIN seen USING (id)")
            advance()
        ids = ranked_texts(self._sql, "seen")
        return ids, stand_ins_among(ids)

    def _numbers(self) -> tuple[Array, list[str]]:
        ((low, high),) = self._sql.execute(
            f"""SELECT least(min(source), min(target)), greatest(max(source), max(target))
            FROM {self._every_row}"""
        ).fetchall()
        is_dense = low >= -1 and high < min(_DENSE_RANGE * self._pieces.size, MAX_VERTICES)
        ids = self._dense_numbers(high) if is_dense else self._sparse_numbers()
        return ids, ["-1"] if low == -1 else []

    def _dense_numbers(self, high: int) -> Array:
        """For numbers from -1, which takes the last place in a table."""
        is_used = np.zeros(high + 2, bool)
        for batch in self._pieces.batches:
            for ends in self._fetched(batch):
                is_used[ends] = True
            advance()
        ids = (np.flatnonzero(np.roll(is_used, 1)) - 1).astype(ends.dtype)
        place = np.zeros(high + 2, np.int32)
        place[ids] = np.arange(len(ids), dtype=np.int32)
        are_positions = ids[0] == 0 and len(ids) == high + 1
        self._place = (lambda ends: ends.astype(np.int32)) if are_positions else place.__getitem__
        return ids

    def _sparse_numbers(self) -> Array:
        ids: Array | None = None
        for batch in self._pieces.batches:
            found = factorize(joined(*self._fetched(batch)), "Vertex ids")[0]
            if ids is not None:
                new = found[positions_among(ids, found) < 0]
                found = np.insert(ids, np.searchsorted(ids, new), new)
            ids = found
            advance()

        def place(ends: Array) -> Array:
            # In order, the searches stay within the cache.
            distinct, places = factorize(ends, "Vertex ids")
            return np.searchsorted(found, distinct).astype(np.int32)[places]

        self._place = place
        return found

    def _settled(self, ids: Array, absent: set[str], is_text: bool) -> Array:
        """Without the `absent` ids, and in their final order and type."""
        kept = (
            np.flatnonzero([str(name) not in absent for name in ids.tolist()]) if absent else None
        )
        if is_text:
            kept = np.arange(len(ids)) if kept is None else kept
            check_ids(ids[kept].tolist(), self._pieces.name)
            order = numeric_order(ids[kept])
            kept = kept if order is None else kept[order]
        if kept is not None:
            self._new_place = np.full(len(ids), -1, np.int32)
            self._new_place[kept], ids = np.arange(len(kept)), ids[kept]
        if self._pieces.has_text_file and not is_text:
            return np.fromiter(map(repr, ids.tolist()), object, len(ids))
        return ids


def _rows_in(pieces: list[Path]) -> str:
    names = ", ".join(literal(glob.escape(str(piece))) for piece in pieces)
    return f"read_parquet([{names}], union_by_name = true, hive_partitioning = false)"
