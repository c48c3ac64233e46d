"""One way from a file, a folder or a data frame to a table whose columns have roles.

`opening` chooses among `text`, `workbook`, `parquet` and `frame`. The first two ask `header` where
the table starts, and then `roles` names the columns of any of them.
"""

from .opening import PARQUET_ENDINGS, open_table
from .schema import NODE, Columns, Reading, Role, Schema, plain
from .table import Table, log

__all__ = [
    "NODE",
    "PARQUET_ENDINGS",
    "Columns",
    "Reading",
    "Role",
    "Schema",
    "Table",
    "log",
    "open_table",
    "plain",
]
