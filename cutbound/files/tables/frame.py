"""Data frames of pandas, Polars or Arrow, and mappings of columns. No package is imported."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._typing import Array
from ...errors import InputError
from ...graph.values import as_cells, is_missing
from .table import HEAD_ROWS, INDEX, HeldTable


def is_frame(source: Any) -> bool:
    return isinstance(source, Mapping) or hasattr(source, "columns")


class FrameTable(HeldTable):
    """A data frame. The named levels of its index come first, and an unnamed index comes last."""

    is_typed = True

    def __init__(self, frame: Any) -> None:
        if hasattr(frame, "iloc"):
            columns = [(str(name), frame.iloc[:, at]) for at, name in enumerate(frame.columns)]
            levels = map(frame.index.get_level_values, range(frame.index.nlevels))
            columns[:0] = [(str(level.name), level) for level in levels if level.name is not None]
            if frame.index.nlevels == 1:
                self.index = len(columns) if frame.index.name is None else 0
                columns += [(INDEX, frame.index)] if frame.index.name is None else []
        else:
            names = frame if isinstance(frame, Mapping) else getattr(frame, "column_names", None)
            columns = [(str(name), frame[name]) for name in names or getattr(frame, "columns", ())]
        self._cells = [as_cells(values, f"The column {name}") for name, values in columns]
        if len(set(map(len, self._cells))) > 1:
            raise InputError("The columns of the table differ in length.")
        head = zip(*(_texts(column[:HEAD_ROWS]) for column in self._cells), strict=True)
        super().__init__([name for name, _ in columns], list(map(list, head)))

    def column(self, position: int) -> Array:
        return self._cells[position]


def _texts(column: Array) -> list[str]:
    if column.ndim > 1:
        return ["a vector"] * len(column)
    return list(map(str, np.where(is_missing(column), "", column.astype(object)).tolist()))
