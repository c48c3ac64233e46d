"""The ends and weights in a table of edges, a batch at a time.

DuckDB reads the table once. Only when a batch shows that something is amiss does a second query
look for the row at fault.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._kernels.files.arrow import Batches
from ..._kernels.files.names import Names
from ..._typing import Array
from ...errors import InputError
from ..database import literal
from ..missing import TOTALS, Missing, listed
from ..numbers import GROUPED, number_sql
from ..tables import Table

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

ENDS = "source", "target"

_INTEGER_TYPES = {
    f"{sign}{name}": np.dtype(f"{sign.lower()}int{bits}")
    for sign in ("", "U")
    for name, bits in [("TINYINT", 8), ("SMALLINT", 16), ("INTEGER", 32), ("BIGINT", 64)]
}
_NEO4J_END = re.compile(r":(?:START|END)_ID\((.+)\)")
_TEXT = "weight::VARCHAR"
_NUMBER = number_sql(_TEXT)
# A number from a column of floats, as pandas, NumPy and Spark write it with no digit lost.
_FLOAT = r"-?\d{1,15}\.0+|-?\d\.\d{15,}e\+(0\d|1[0-4])|-?\d\.\d+E([7-9]|1[0-4])"
_FLOAT_BITS = {"FLOAT": 24, "DOUBLE": 53}  # of the integers that each type holds exactly


class Cells:
    """A table's rows in DuckDB, with a column for each role. Their ends are text or integers."""

    def __init__(self, table: Table, rows: "DuckDBPyRelation", missing: Missing = None) -> None:
        self.table, self._missing = table, listed(missing)
        self.rows = rows.project(", ".join(f"c{at} AS {role}" for role, at in table.roles.items()))
        if "" in self._missing:
            self.rows = _blanks_as_loops(self.rows)
        self._type_of = dict(zip(table.roles, map(str, self.rows.types), strict=True))
        # Where semicolons separate the cells a comma is the decimal mark, and elsewhere a point is.
        self._other_mark = "." if table.sep == ";" else ","

    def find(self, condition: str) -> tuple[Any, ...] | None:
        """The number and the cells of the first row that meets the condition."""
        numbered = self.rows.project("row_number() OVER () - 1 AS turn, *")
        return next(iter(numbered.filter(condition).limit(1).fetchall()), None)

    def integer_type(self, end: str) -> np.dtype[Any] | None:
        """The type of an end whose ids are all integers, or else None.

        Whole floats count, as a data frame holds so any column of integers that has had a blank.
        """
        if (bits := _FLOAT_BITS.get(self._type_of[end])) is None:
            return _INTEGER_TYPES.get(self._type_of[end])
        if not self.find(f"{end} != floor({end}) OR abs({end}) >= 2 ** {bits}"):
            return np.dtype(np.int64)
        if not self.find(f"{end} != floor({end})"):
            raise InputError(
                f"The {end}s are floats that reach 2^{bits}, so different ids may have been "
                "rounded to one. Export the ids again, as integers or text."
            )
        return None

    def batches(self, ids: Names | np.dtype[Any]) -> Iterator[list[Array]]:
        """The sources, the targets and any weights. An end is an integer, or its key in `ids`."""
        kind = "UBIGINT" if str(ids) == "uint64" else "BIGINT"
        fields = self._texts() if isinstance(ids, Names) else [f"{end}::{kind}" for end in ENDS]
        forms = self._weight_forms()
        query = self.rows.project(", ".join([*fields, *forms.values()]))
        is_odd = has_other_mark = False
        try:
            for (sources, targets, *rest), has_nulls in Batches(query):
                if has_nulls:
                    is_odd = True
                    break
                if isinstance(ids, Names):
                    sources, targets = ids.keys(*sources), ids.keys(*targets)
                if not (weights := dict(zip(forms, rest, strict=True))):
                    yield [sources, targets]
                    continue
                is_odd |= not weights["float"].max() < 2**62  # as infinity may rightly be
                has_other_mark |= "other mark" in weights and weights["other mark"].any()
                is_whole = "whole" in weights and (weights["whole"] == weights["float"]).all()
                yield [sources, targets, weights["whole" if is_whole else "float"]]
        except RuntimeError:
            query.aggregate("count(COLUMNS(*))").fetchall()  # which fails with DuckDB's own type
            raise
        # DuckDB takes no other query while the stream is open.
        if is_odd:
            self._check_cells()
        if has_other_mark:
            self._check_marks()

    def _texts(self) -> list[str]:
        """SQL for each end as text. Where Neo4j names two kinds of end, the kind comes first."""
        wholes = (
            f"{end}::BIGINT" if str(self.integer_type(end)) == "int64" else end for end in ENDS
        )
        texts = [f"{end}::VARCHAR" for end in wholes]
        if self._has_float_ends():
            texts = list(map(_as_whole, texts))
        kinds = [_NEO4J_END.search(self.table.names[self.table.roles[end]]) for end in ENDS]
        if not (kinds[0] and kinds[1]) or kinds[0][1] == kinds[1][1]:
            return texts
        prefixes = literal(f"{kinds[0][1]}:"), literal(f"{kinds[1][1]}:")
        return [f"{prefix} || {text}" for prefix, text in zip(prefixes, texts, strict=True)]

    def _has_float_ends(self) -> bool:
        """Whether a column has floats for ids. Where all are written like 2.0, they may stay so."""
        ends = [self.table.first_cells(self.table.roles[end]) for end in ENDS]
        are_floats = [all(re.fullmatch(_FLOAT, cell) for cell in cells) for cells in ends]
        others = [cell for cells in ends for cell in cells if not cell.endswith(".0")]
        return any(are_floats) and any(re.fullmatch(rf"-?\d+|{_FLOAT}", cell) for cell in others)

    def _weight_forms(self) -> dict[str, str]:
        """SQL for each form in which the weights are fetched. Each costs time, so few are."""
        if (kind := self._type_of.get("weight")) is None:
            return {}
        forms = {"float": "try_cast(weight AS DOUBLE)"}
        if kind not in (*_FLOAT_BITS, *_INTEGER_TYPES):
            if "," in self.table.marks:
                forms["float"] = _NUMBER
            if self._other_mark in self.table.marks:
                forms["other mark"] = f"contains({_TEXT}, '{self._other_mark}')::TINYINT"
        first = self.table.first_cells(self.table.roles["weight"])
        if all(cell.lstrip("+-").isdecimal() for cell in first):
            forms["whole"] = "coalesce(try_cast(weight AS BIGINT), -1)"
        return forms

    def _complain(self, condition: str, fault: str, **fields: Any) -> None:
        if row := self.find(condition):
            raise InputError(
                f"The weight {row[-1]} on {self.table.place(row[0])} {fault}", **fields
            )

    def _check_cells(self) -> None:
        """Raise an error that names the first blank, or the first weight that is no number."""
        for role in self.table.roles:
            if row := self.find(f"{role} IS NULL"):
                fault = f"{self.table.place(row[0]).capitalize()} has no {role}."
                if role not in ENDS:
                    raise InputError(f"{fault} Fill it in, or delete the row.")
                totals = [end for end in row[1:3] if str(end).lower() in TOTALS]
                choice = [*self._missing, *totals, ""], "to leave such rows out"
                raise InputError(fault, option="missing", candidates=[choice])
        if "weight" not in self.table.roles:
            return
        advice = {"option": "weight", "candidates": [(False, "to read no weights")]}
        fault = "is not a plain number. Write it like 1250.5."
        self._complain(f"coalesce(isnan({_NUMBER}), true)", fault, **advice)
        too_long = rf"regexp_full_match({_TEXT}, '\d+') AND try_cast(weight AS BIGINT) IS NULL"
        self._complain(too_long, "is above 2^62. Add a decimal point.")
        too_large = f"isinf({_NUMBER}) AND {_TEXT} NOT ILIKE '%inf%'"
        self._complain(too_large, "is too large for a float.")

    def _check_marks(self) -> None:
        """Refuse a weight like 1,250 unless the other weights show that its mark is decimal."""
        for mark, other in ",.", ".,":
            doubted = rf"regexp_full_match({_TEXT}, '[1-9]\d?\d?[{mark}]\d\d\d')"
            is_decimal = f"contains({_TEXT}, '{mark}') AND NOT {doubted}"
            if self.find(f"regexp_full_match({_TEXT}, $${GROUPED[other]}$$)") or (
                mark == self._other_mark
                and (self.find(f"contains({_TEXT}, '{other}')") or not self.find(is_decimal))
            ):
                fault = "may have a decimal mark or a thousands separator. Remove it, or add a 0."
                self._complain(doubted, fault)


def _as_whole(text: str) -> str:
    """SQL that turns an id such as 2.0 into 2, and leaves any other as it is."""
    number = f"try_cast({text} AS DOUBLE)"
    is_whole = f"regexp_full_match({text}, '{_FLOAT}') AND {number} = floor({number})"
    return f"if({is_whole}, {number}::BIGINT::VARCHAR, {text})"


def _blanks_as_loops(rows: "DuckDBPyRelation") -> "DuckDBPyRelation":
    """A row with one end becomes a loop of weight 0, which keeps the vertex and is no edge."""
    kinds = dict(zip(rows.columns, rows.types, strict=True))
    fields = [
        f"coalesce({end}::VARCHAR, {other}::VARCHAR) AS {end}"
        if (str(kinds[end]) == "VARCHAR") != (str(kinds[other]) == "VARCHAR")
        else f"coalesce({end}, {other}) AS {end}"
        for end, other in (ENDS, ENDS[::-1])
    ]
    if "weight" in kinds:
        fields.append("if(source IS NULL OR target IS NULL, '0', weight) AS weight")
    return rows.filter("source IS NOT NULL OR target IS NOT NULL").project(", ".join(fields))
