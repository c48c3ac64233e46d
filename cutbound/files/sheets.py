"""Write a sheet for reviewers, and never lose what they have typed into it."""

import codecs
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .._disk import replacing
from .._typing import Array, GraphLike, PathLike
from ..errors import InputError
from ..graph.container import Graph, as_graph
from ..labels.sheet import Sheet, is_cant_tell
from .formulas import defused
from .label_tables import positions_of
from .roles import find_column, sheet_roles
from .schemas import LABELS, is_sheet
from .streams import naming
from .tables import Reading, Table, TextTable, open_table
from .text import lines_of, written
from .workbooks import cells_of, write_workbook
from .writers import as_text, table_format, text_output, typed_cells, write_table


def write_sheet(
    path: PathLike,
    sheet: Sheet,
    graph: GraphLike,
    *,
    encoding: str | None = None,
) -> None:
    """Write the rows for reviewers, with the columns of the graph's node table.

    If the file holds a sheet already, its rows and cells stay: new rows go below, and only blank
    labels are filled. Whenever anything would be lost, this raises and changes nothing.

    Parameters
    ----------
    path
        Its ending chooses the format, as in `write_table`.
    sheet
        The rows, as `draw_sheet` or `read_sheet` gives them.
    encoding
        That of the sheet that the file holds, if it is not UTF-8.

    Examples
    --------
    >>> import os
    >>> write_sheet(os.devnull, Sheet.of({"node": [1], "draw": [1]}, 2), [[0, 1], [1, 0]])
    """
    graph = as_graph(graph)
    table_format(path)
    if not Path(path).is_file() or not Path(path).stat().st_size:
        write_table(path, sheet.to_columns(graph))
        return
    with naming(path) as file, _opened_sheet(file, encoding) as table:
        title, rows, filled = _grid_of(table, file)
        _merge(rows, filled, table, sheet, graph)
        _write_grid(file, table, title, rows, encoding)


def is_blank_sheet(path: PathLike, graph: GraphLike | None = None) -> bool:
    """Whether the file is empty, or proved to be a sheet in which nobody has typed anything.

    Without the graph, the cells of its node table cannot be told from a reviewer's notes.
    """
    if not (file := Path(path).absolute()).stat().st_size:
        return True
    try:
        with _opened_sheet(file, None) as table:
            title, _, _ = _grid_of(table, file)
            cells = table.read(range(len(table.names)))
            roles = sheet_roles(table.names, table.roles)
            if any(title) or any(cell is not None for cell in cells[roles["label"]]):
                return False
            ours = {}
            if graph is not None:
                ours = _rows_of(table, as_graph(graph)).to_columns(as_graph(graph))
    except ValueError:
        return False
    return all(
        at in roles.values()
        or (name in ours and as_text(np.fromiter(cells[at], object)) == as_text(ours[name]))
        for at, name in enumerate(table.names)
    )


def holds_answers(path: PathLike, *, plain_too: bool = False) -> bool:
    """Whether the file is a drawn sheet in which a label has been filled in.

    With `plain_too`, any table headed by a node and a label counts, but for our own predictions.
    """
    for encoding in None, "latin-1", "utf-16":  # a guard must not depend on the options
        try:
            with open_table(Path(path).absolute(), LABELS, Reading(encoding=encoding)) as table:
                if is_sheet(table.names) or (plain_too and _is_plain_labels(table.names)):
                    return any(cell is not None for cell in table.read([table.roles["label"]])[0])
        except ValueError:
            continue
    return False


def _is_plain_labels(names: Sequence[str]) -> bool:
    has_roles = all(any(map(role.is_named_by, names)) for role in LABELS.roles.values())
    return has_roles and not {"given", "confidence"} <= set(names)


@contextmanager
def _opened_sheet(file: Path, encoding: str | None) -> Iterator[Table]:
    with open_table(file, LABELS, Reading(encoding=encoding)) as table:
        if not is_sheet(table.names):
            raise InputError("This table is no drawn sheet, and would be lost. Name a new file.")
        yield table


def _rows_of(table: Table, graph: Graph) -> Sheet:
    """Every row of the file, with its label as typed."""
    roles = sheet_roles(table.names, table.roles)
    cells = dict(zip(roles, table.read(list(roles.values())), strict=True))
    if ((positions := positions_of(table, cells, graph)) < 0).any():
        raise InputError(
            f"{table.place(int(positions.argmin())).capitalize()} names no vertex of the graph. "
            "Restore it from the sheet as it was drawn, or name a new file."
        )
    return Sheet.of(cells | {"node": graph.ids_at(positions)}, graph.n)


def _grid_of(table: Table, file: Path) -> tuple[Any, list[list[Any]], list[int]]:
    """The title; the header and all rows, as stored; and which of those `Table.read` gives."""
    if not isinstance(table, TextTable):
        rows = [list(row) for row in zip(*table.read(range(len(table.names))), strict=True)]
        return "", [list(table.names), *rows], list(range(1, len(rows) + 1))
    records = list(table.records())
    index_of = {line: index for index, (line, _) in enumerate(records, 1)}
    filled = [index_of[line] for line, _ in table.filled()]
    if table.worksheet is None:
        return table.title, [list(table.layout.names), *(cells for _, cells in records)], filled
    rows = cells_of(file)
    return rows[: -len(records) - 1], rows[-len(records) - 1 :], filled


def _merge(
    rows: list[list[Any]], filled: list[int], table: Table, sheet: Sheet, graph: Graph
) -> None:
    """Add the sheet's new rows, columns and labels to the rows of the file."""
    old, roles, header = _rows_of(table, graph), sheet_roles(table.names, table.roles), rows[0]
    columns = {}
    for name, column in sheet.to_columns(graph).items():
        at = roles.get(name, find_column(table.names, name))
        columns[len(header) if at is None else at] = _stored(column, table)
        if at is None:
            header += _stored(np.array([name], object), table)
    for row in rows:
        row += [""] * (len(header) - len(row))
    turn_of = {key: turn for turn, key in enumerate(_keys(old, graph))}
    typed, labels = as_text(old.labels), as_text(sheet.labels)
    for turn, key in enumerate(_keys(sheet, graph)):
        if (earlier := turn_of.get(key)) is None:
            rows.append(row := [""] * len(header))
            wanted = list(columns)
        else:
            row, texts = rows[filled[earlier]], (typed[earlier], labels[turn])
            if all(texts) and texts[0] != texts[1] and not all(map(is_cant_tell, texts)):
                raise InputError(
                    f"{sheet.nodes[turn]} has the label {texts[0]} on {table.place(earlier)}, "
                    f"which {texts[1]} would replace. Make them agree, or name a new file."
                )
            wanted = [at for at in columns if at >= len(table.names)]
            wanted += [] if texts[0] else [roles["label"]]
        for at in wanted:
            row[at] = columns[at][turn]


def _keys(sheet: Sheet, graph: Graph) -> Iterator[tuple[int, int, int]]:
    columns = graph.positions(sheet.nodes), sheet.draws, sheet.batches
    return zip(*(column.tolist() for column in columns), strict=True)


def _stored(column: Array, table: Table) -> list[Any]:
    """The cells as the file's format holds them."""
    if isinstance(table, TextTable) and table.worksheet is None:
        return list(map(defused, as_text(column)))
    return typed_cells(column)


def _write_grid(
    file: Path, table: Table, title: Any, rows: list[list[Any]], encoding: str | None
) -> None:
    if not isinstance(table, TextTable):
        columns = zip(*rows, strict=True)
        write_table(file, {name: cells for name, *cells in columns})
        return
    with replacing(file) as draft:
        if table.worksheet is not None:
            write_workbook(draft, title + rows, n_title_rows=len(title), name=table.worksheet)
            return
        with file.open("rb") as old:
            # Excel takes a CSV file for UTF-8 only if it starts with this mark.
            codec = "utf-8-sig" if old.read(3) == codecs.BOM_UTF8 else encoding or "utf-8"
        sep, width = table.layout.sep, len(rows[0])
        columns = zip(*(row[:width] for row in rows), strict=True)
        cells = (written(list(column), sep, defuse=False) for column in columns)
        with text_output(draft, file, codec) as text:
            text.write(title + lines_of(zip(*cells, strict=True), sep))
