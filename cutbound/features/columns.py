"""One column of a table, as numbers, as indicators of its categories and words, or as both."""

import re
import unicodedata
from collections import Counter
from datetime import date, datetime, time, timedelta
from itertools import chain
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from .._typing import Array
from ..errors import WrongType
from ..graph.values import as_column, is_missing

_WORD = re.compile(r"\w+")
_PLAIN = re.compile(r"[+-]?((0|[1-9][0-9]*)([.,][0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?|[+-]?inf(inity)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_BLANKS = {"", "na", "n/a", "nan", "null", "none", "<na>", "#n/a"}


class Encoded(NamedTuple):
    numbers: Array | None = None  # NaN where there is none
    indicators: Any = None  # sparse, with a column per term
    terms: tuple[str, ...] = ()  # "" stands for a blank


def encoded(values: Any, name: str) -> Encoded:
    """Text that is mostly numbers or dates is read as such; a categorical type never is."""
    is_categorical = str(getattr(values, "dtype", "")).lower().startswith(("categor", "enum"))
    column = as_column(values, f"The feature {name}")
    if column.dtype.kind in "biuf" and not is_categorical:
        return Encoded(column)
    if column.dtype.kind in "mM":
        return Encoded(np.where(np.isnat(column), np.nan, column.astype(np.int64)))
    texts, codes = _distinct_texts(column, name)
    numbers = np.full(len(texts), np.nan) if is_categorical else _numbers(texts)
    is_word = np.isnan(numbers) & np.array([text not in _BLANKS for text in texts], bool)
    if np.count_nonzero(~np.isnan(numbers)) <= np.count_nonzero(is_word):
        return Encoded(None, *_indicators([_terms(text) for text in texts], codes))
    terms = [[text] if keep else [] for text, keep in zip(texts, is_word, strict=True)]
    return Encoded(numbers[codes], *_indicators(terms, codes))


def _distinct_texts(column: Array, name: str) -> tuple[list[str], Array]:
    """Each value once, without regard to case or padding, and each row's place among them."""
    values = np.where(is_missing(column), "", column.astype(object)).tolist()
    for kind in set(map(type, values)):
        is_single = issubclass(kind, str | bytes) or not hasattr(kind, "__len__")
        if not is_single or issubclass(kind, complex):
            raise WrongType(
                f"The feature {name} holds values of the type {kind.__name__}. Give each cell "
                "one real number, date or piece of text."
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


def _numbers(texts: list[str]) -> Array:
    """NaN for other text. Digits after a leading zero are a code, such as a postcode."""
    groups_thousands = all(_GROUPED.fullmatch(t) for t in texts if "," in t and _PLAIN.fullmatch(t))

    def number(text: str) -> float:
        if groups_thousands and _GROUPED.fullmatch(text):
            return float(text.replace(",", ""))
        if _PLAIN.fullmatch(text):
            return float(text.replace(",", "."))
        if _DATE.match(text):
            try:
                moment = datetime.fromisoformat(text.upper()).replace(tzinfo=None)
                return (moment - datetime(1970, 1, 1)).total_seconds()
            except ValueError:
                pass
        return np.nan

    return np.array([number(text) for text in texts], float)


def _terms(text: str) -> list[str]:
    """The whole of a short text, which may be a category, and each of its words."""
    return list(dict.fromkeys([text, *_WORD.findall(text)]))


def _indicators(terms: list[list[str]], codes: Array) -> tuple[Any, tuple[str, ...]]:
    """Row i has `terms[codes[i]]`. A term that one row alone has can teach nothing, and goes."""
    import scipy.sparse as sp

    counts = Counter(chain.from_iterable(terms))
    for code in np.flatnonzero(np.bincount(codes, minlength=len(terms)) > 1).tolist():
        counts.update(terms[code])
    kept = tuple(term for term, count in counts.items() if count > 1)
    place_of = {term: place for place, term in enumerate(kept)}
    rows = [sorted(place_of[term] for term in own if term in place_of) for own in terms]
    places = np.fromiter(chain.from_iterable(rows), np.int32)
    entries = np.ones(len(places), np.float32), places, np.cumsum([0, *map(len, rows)])
    return sp.csr_array(entries, shape=(len(rows), len(kept)))[codes], kept
