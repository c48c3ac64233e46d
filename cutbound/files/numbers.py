"""Numbers as people write them, with a decimal point or comma, and perhaps in groups of digits.

Weights and features share this grammar. DuckDB applies it to the many cells of a column of
weights, and Python to the distinct cells of a feature, so the patterns must suit both.
"""

import math
import re
from functools import cache

# For each decimal mark, the marks that may then group the digits.
_GROUPING = {".": ",'\u2019 \u00a0\u202f", ",": ".'\u2019 \u00a0\u202f"}
# Such as 1,250,000, or 12,50,000 as in India.
_GROUPS = {
    decimal: rf"[1-9]\d?\d?(?:[{marks}]\d\d)*(?:[{marks}]\d\d\d)+"
    for decimal, marks in _GROUPING.items()
}
# Such as 1,250.5, which shows what both of its marks mean.
GROUPED = {decimal: rf"{groups}[{decimal}]\d+" for decimal, groups in _GROUPS.items()}
# A number with either decimal mark.
NUMBER = re.compile(rf"[+-]?(\d++[.,]?\d*+|[.,]\d++|{'|'.join(GROUPED.values())})([eE][+-]?\d++)?")

_AS_PYTHON = {mark: str.maketrans(mark, ".", marks) for mark, marks in _GROUPING.items()}


@cache
def _pattern(decimal: str) -> re.Pattern[str]:
    digits = rf"(?:0|[1-9]\d*|{_GROUPS[decimal]})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+]?(?:(?:{digits})(?:e[-+]?\d+)?|inf|infinity)", re.ASCII)


def number_with(decimal: str, text: str) -> float:
    """The value of a text with this decimal mark, or NaN. A code such as 007 is no number."""
    is_number = _pattern(decimal).fullmatch(text)
    return float(text.translate(_AS_PYTHON[decimal])) if is_number else math.nan


def number_sql(text: str) -> str:
    """SQL for the value of a text, or NULL. A mark that stands alone is taken as decimal."""
    grouped = (
        f"WHEN regexp_full_match({text}, $${GROUPED[decimal]}$$) "
        f"THEN translate({text}, $${decimal}{marks}$$, '.')"
        for decimal, marks in _GROUPING.items()
    )
    forms = text, f"replace({text}, ',', '.')", f"CASE {' '.join(grouped)} END"
    return f"coalesce({', '.join(f'try_cast({form} AS DOUBLE)' for form in forms)})"
