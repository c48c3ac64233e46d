"""What the cells of a feature column hold: numbers, dates, vectors or text.

A column of text is tried in each way of writing numbers and dates, and the way that reads the most
of it wins.
"""

import logging
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import compress
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from .._typing import Array
from ..errors import InputError, WrongType
from ..files.numbers import number_with
from ..graph.values import as_cells, is_missing

log = logging.getLogger("cutbound.features")

_BLANKS = {"", "na", "n/a", "nan", "null", "none", "<na>", "#n/a"}
_CURRENCY_SIGNS = "$€£¥₹₩₽"
_SIGNS = re.compile(rf"^([-+]?) ?[{_CURRENCY_SIGNS}] ?| ?[{_CURRENCY_SIGNS}%]$")
_CURRENCY = r"(?:usd|eur|gbp|chf|jpy|cny|inr|cad|aud|sek|nok|dkk|pln|brl|rs|kr|fr)\.?|[a-z]{1,2}\$"
_WITH_UNIT = re.compile(
    rf"(?:({_CURRENCY}) ?)?([-+$€£¥₹₩₽]{{0,2}}\d[\d.,' \u2019]{{0,30}}?) ?([a-z°][a-z/.]{{0,11}})?"
)
_MULTIPLES = {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9}
_MOST_CATEGORIES = 30
_NUMPY_CALL = re.compile(r"(?:np\.\w+|array|tensor)\(|, *dtype=[\w.]+|\)")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_DAY, _YEAR = r"(?P<day>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_MONTH = rf"(?P<month>\d\d?|(?:{'|'.join(_MONTHS)})[a-z]*)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = r"(?:[ t,]+(?P<h>\d\d?):(?P<m>\d\d)(?::(?P<s>[\d.]+))? ?(?P<half>[ap]m)?[ \d:+zutc-]*)?"
# What may be a number or a date. Most prose is not, and need not be tried in every way.
_MAY_BE_READ = re.compile(rf"{_WEEKDAY}(?:[^a-z]|inf|{'|'.join(_MONTHS)}).{{0,60}}")


class Column(NamedTuple):
    """A feature as read. Beside numbers, `texts` has any stray words, and "" for the rest."""

    numbers: Array | None  # one or a vector for each row, with NaN where it is missing
    texts: list[str]  # without case or padding
    codes: Array | None  # each row's place among the texts, if there are any
    reading: str  # for users


def read_columns(columns: Mapping[Any, Any]) -> dict[Any, Column]:
    """Read each column, and log how."""
    read = {name: read_column(values, repr(name)) for name, values in columns.items()}
    names_of: dict[str, list[str]] = {}
    for name, column in read.items():
        names_of.setdefault(column.reading, []).append(str(name))
    said = (f"{', '.join(names)} as {reading}" for reading, names in names_of.items())
    log.info("Read the features %s.", "; ".join(said))
    return read


def read_column(values: Any, name: str) -> Column:
    """Text that is mostly numbers or dates is read as such; a categorical type never is."""
    column = as_cells(values, f"The feature {name}")
    if str(getattr(values, "dtype", "")).lower().startswith(("categor", "enum")):
        return Column(None, *_distinct_texts(column, name), "text")
    if column.ndim == 2:
        return Column(column, [], None, f"vectors of {column.shape[1]:,} numbers")
    if column.dtype.kind in "biuf":
        return Column(column, [], None, "numbers")
    if column.dtype.kind in "mM":
        numbers = np.where(np.isnat(column), np.nan, column.astype(np.int64))
        return Column(numbers, [], None, "dates" if column.dtype.kind == "M" else "durations")
    if column.dtype.kind in "OUT" and (floats := _plain_floats(column)) is not None:
        return Column(floats, [], None, "numbers")
    texts, codes = _distinct_texts(column, name)
    if (vectors := _printed_vectors(texts, name)) is not None:
        return read_column(vectors[codes], name)
    bare, units = _without_units(texts, name)
    reading, numbers = _best_reading(bare, name)
    numbers *= [_MULTIPLES.get(unit, 1) for unit in units]
    is_word = np.isnan(numbers) & np.array([text not in _BLANKS for text in texts], bool)
    if np.count_nonzero(~np.isnan(numbers)) <= np.count_nonzero(is_word):
        return Column(None, texts, codes, "text")
    if len(signs := set(_CURRENCY_SIGNS) & set("".join(compress(texts, ~is_word)))) > 1:
        raise _mixed_units(name, signs)
    if not is_word.any():
        return Column(numbers[codes], [], None, reading)
    words = [text if keep else "" for text, keep in zip(texts, is_word, strict=True)]
    return Column(numbers[codes], words, codes, f"{reading}, but for {texts[is_word.argmax()]!r}")


def _plain_floats(column: Array) -> Array | None:
    """The usual column at speed, or None if it may hold a code like 007 or a doubt like 1.250."""
    with suppress(ValueError, TypeError):
        floats = column.astype(float)
        text = "\n".join(["", *filter(None, column.tolist()), ""])
        has_plain_points = "." not in text or re.search(r"\.(?!\d{3}\n)|\n0\.", text)
        if has_plain_points and "_" not in text and not re.search(r"\n0\d", text):
            return floats if not np.isnan(floats).all() else None
    return None


def _distinct_texts(column: Array, name: str) -> tuple[list[str], Array]:
    """Each value once, without regard to case or padding, and each row's place among them."""
    values = np.where(is_missing(column), "", column.astype(object)).tolist()
    for kind in set(map(type, values)):
        is_single = issubclass(kind, str | bytes) or not hasattr(kind, "__len__")
        if not is_single or issubclass(kind, complex):
            raise WrongType(
                f"The feature {name} holds values of the type {kind.__name__}. Give each cell "
                "one real number, date or piece of text, or a vector as long as the others."
            )
    text_of = {value: _text(value) for value in set(values)}
    texts = sorted(set(text_of.values()))
    place_of = {text: place for place, text in enumerate(texts)}
    return texts, np.fromiter((place_of[text_of[value]] for value in values), np.int32, len(values))


def _text(value: Any) -> str:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    elif isinstance(value, Number | np.bool_):
        value = float(value)  # type: ignore[arg-type]
    elif isinstance(value, date | time):
        value = value.isoformat()
    return unicodedata.normalize("NFKC", str(value)).strip().casefold()


def _without_units(texts: list[str], name: str) -> tuple[list[str], list[str]]:
    """The texts without a unit that they share, such as USD or kg, and what each has lost."""
    matches = list(map(_WITH_UNIT.fullmatch, texts))
    units = [(found[1] or "") + (found[3] or "") if found else "" for found in matches]
    kinds = {unit.removesuffix("s") or unit for unit in units} - {""}
    if 2 * sum(map(bool, matches)) <= len(texts) - 1 or not kinds:
        return texts, [""] * len(texts)
    if len(kinds) == 1 or kinds <= _MULTIPLES.keys():
        bare = [found[2] if found else own for found, own in zip(matches, texts, strict=True)]
        return bare, units
    # With few values, or with endings like those of 12a and 3rd, they serve as categories.
    spaced = {found[1] or found[3] for found in matches if found and " " in found[0]} - {None}
    if len(texts) > _MOST_CATEGORIES and 1 < len(spaced) <= 5:
        raise _mixed_units(name, spaced)
    return texts, [""] * len(texts)


def _mixed_units(name: str, units: set[str]) -> InputError:
    return InputError(
        f"The feature {name} has numbers in several units: {', '.join(sorted(units))}. Convert "
        "them to one, or put the unit in a column of its own."
    )


def _printed_vectors(texts: list[str], name: str) -> Array | None:
    """Lists as a CSV file holds them, such as "[0.5, 2]", if they are all equally long."""
    is_filled = np.array([text not in _BLANKS for text in texts], bool)
    filled = [_NUMPY_CALL.sub("", text) or text for text in texts if text not in _BLANKS]
    if not filled or not all(text[0] + text[-1] == "[]" for text in filled):
        return None
    if any(re.search(r"\d\.?,?\s+\.\.\.,?\s+-?\d", text) for text in filled):
        raise InputError(
            f"The vectors of the feature {name} were cut short, at '...', when they were saved as "
            "text. Save the table as Parquet."
        )
    try:
        rows = np.array([np.array(text[1:-1].replace(",", " ").split(), float) for text in filled])
    except ValueError:
        return None
    vectors = np.full((len(texts), rows.shape[1]), np.nan)
    vectors[is_filled] = rows
    return vectors if rows.size else None


def _best_reading(texts: list[str], name: str) -> tuple[str, Array]:
    """The way of writing that reads the most texts, and their values, with NaN for the rest."""
    is_short = np.array([bool(_MAY_BE_READ.fullmatch(text)) for text in texts], bool)
    short = list(compress(texts, is_short))
    values = {way: np.array(list(map(read, short)), float) for way, read in _WAYS.items()}
    counts = {way: np.count_nonzero(~np.isnan(own)) for way, own in values.items()}
    best, *tied = (way for way, count in counts.items() if count == max(counts.values()))
    rivals = [way for way in tied if not np.array_equal(values[way], values[best], equal_nan=True)]
    if rivals and best.startswith("dates") and 2 * counts[best] > len(texts):
        example = short[np.argmax(np.abs(values[best] - values[rivals[0]]) > 0)]
        raise InputError(
            f"In the feature {name}, {example} may have the day or the month first. Write the "
            "dates like 2022-01-31."
        )
    if rivals and best.startswith("numbers"):
        # Each mark is followed by three digits. Beside plain whole numbers it groups thousands,
        # and without them the two readings differ only in scale.
        point, comma = values[best], values[rivals[0]]
        has_plain_numbers = ((point == comma) & (point != 0)).any()
        if has_plain_numbers and np.nansum(abs(comma)) > np.nansum(abs(point)):
            best = rivals[0]
    numbers = np.full(len(texts), np.nan)
    numbers[is_short] = values[best]
    return best, numbers


def _amount(decimal: str, text: str) -> float:
    """The number in a text that may also have a sign of currency or of percent, or else NaN."""
    if text.startswith("(") and text.endswith(")"):  # as accountants write a loss
        text = f"-{text[1:-1]}"
    return number_with(decimal, _SIGNS.sub(r"\1", text.replace("\N{MINUS SIGN}", "-")))


def _seconds(pattern: re.Pattern[str], text: str) -> float:
    """The seconds from 1970 to a date, by the clock as written in any time zone, or else NaN."""
    if not (found := pattern.fullmatch(text)):
        return np.nan
    year, month = int(found["year"]), found["month"]
    if year < 100:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    hours = int(found["h"] or 0)
    if found["half"]:
        hours = hours % 12 + 12 * (found["half"] == "pm")
    try:
        number = int(month) if month.isdecimal() else _MONTHS.index(month[:3]) + 1
        days = (datetime(year, number, int(found["day"])) - datetime(1970, 1, 1)).days
        return 86_400 * days + 3600 * hours + 60 * int(found["m"] or 0) + float(found["s"] or 0)
    except ValueError:
        return np.nan


def _date_reader(pattern: str) -> Callable[[str], float]:
    return partial(_seconds, re.compile(_WEEKDAY + pattern + _CLOCK, re.ASCII))


_WAYS: dict[str, Callable[[str], float]] = {
    "numbers": partial(_amount, "."),
    "numbers like 1.250,5": partial(_amount, ","),
    "dates": _date_reader(rf"(?P<year>\d{{4}})[-/.]{_MONTH}[-/.]{_DAY}"),
    "dates, day first": _date_reader(rf"{_DAY}[-/. ]{_MONTH}[-/. ]{_YEAR}"),
    "dates, month first": _date_reader(rf"{_MONTH}[-/ ]{_DAY}(?:[-/ ]|, ){_YEAR}"),
}
