"""Open any source as a table."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any

from ...errors import InputError, blaming
from ..database import database
from ..streams import files_in, is_path, partitions_of, rereadable, text_ending
from .frame import FrameTable, is_frame
from .parquet import ParquetTable, partition_columns
from .roles import assign_roles
from .schema import Reading, Schema
from .table import Connect, Joined, NoRows, Table
from .text import TextTable
from .workbook import worksheet_of

PARQUET_ENDINGS = (".parquet", ".pq")
_WORKBOOK_ENDINGS = (".xlsx", ".xlsm")
_NOT_READ = {
    "a kind of workbook": ".xls .xlsb .ods .numbers",
    "JSON": ".json .jsonl .ndjson",
    "an archive": ".zip .tar .tgz .7z .rar .zst",
    "a pickle": ".pkl .pickle .gpickle .pt .pth",
    "a binary format": ".npy .h5 .hdf5 .h5ad .mat .feather .arrow .rds .rdata .sqlite .db",
    "a Graphviz format": ".dot .gv",
    "a graph format": ".adjlist .lgl .g6 .s6 .d6 .gt .gdf .gw .leda .tlp .tlpz .dl .gephi .hgr",
    "a Cytoscape format": ".sif .cys .cx .cx2 .cyjs .xgmml",
    "a Harwell-Boeing format": ".hb .rb .rsa .rua",
    "a document": ".html .htm .pdf .docx .xml",
}


@contextmanager
def open_table(source: Any, schema: Schema, reading: Reading) -> Iterator[Table]:
    """The table in a data frame, a file, a folder or a list of paths. Errors name the file."""
    path = source if is_path(source) else None
    with blaming(path), ExitStack() as stack:
        connect = cache(lambda: stack.enter_context(database()))
        if is_frame(source):
            frame = FrameTable(source)
            frame.roles = assign_roles(frame, schema, reading)
            yield frame
            return
        files, parts = files_in(source), []
        partitions = partition_columns(partitions_of(files, source))
        for file, partition in zip(files, partitions, strict=True):
            with blaming(file), suppress(NoRows) if len(files) > 1 else nullcontext():
                table = _table_in(file, partition, schema, reading, connect, stack)
                table.file, table.roles = file, assign_roles(table, schema, reading)
                parts.append(table)
        if not parts:
            raise NoRows("The table has no rows.")
        yield parts[0] if len(parts) == 1 else Joined(parts, path and Path(path))


def _table_in(
    file: Path,
    partition: dict[str, str],
    schema: Schema,
    reading: Reading,
    connect: Connect,
    stack: ExitStack,
) -> Table:
    ending = text_ending(file)
    for kind, endings in _NOT_READ.items():
        if ending in endings.split():
            raise InputError(
                f"{ending} is {kind} that cutbound does not read. Save a table as CSV, Parquet or "
                ".xlsx, and a graph as GraphML or as a table of its edges."
            )
    if ending in PARQUET_ENDINGS:
        return ParquetTable(file, partition, connect)
    if key := next(filter(schema.knows, partition), None):
        raise InputError(f"Its {key} is in a folder's name, which is read only beside Parquet.")
    if ending in _WORKBOOK_ENDINGS:
        return worksheet_of(file, schema, reading, connect)
    return TextTable(stack.enter_context(rereadable(file)), schema, reading, connect)
