"""One way from a file, a folder or a data frame to a table whose columns have roles.

`opening` chooses among `text`, `workbook`, `parquet` and `frame`. The first two ask `header` where
the table starts, and then `roles` names the columns of any of them.
"""

from .opening import PARQUET_ENDINGS, open_table
from .schema import NODE, Columns, Reading, Role, Schema, plain
from .table import Table, log
from .workbook import cell_text, check_shape, padding_mark

__all__ = [
    "NODE",
    "PARQUET_ENDINGS",
    "Columns",
    "Reading",
    "Role",
    "Schema",
    "Table",
    "cell_text",
    "check_shape",
    "log",
    "open_table",
    "padding_mark",
    "plain",
]
