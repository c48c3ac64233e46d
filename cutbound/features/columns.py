"""One column of a table, as numbers, as indicators of its categories and words, or as both."""

import re
from collections import Counter
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from .._typing import Array
from .cells import Column

WORD = re.compile(r"\w+")


class Encoded(NamedTuple):
    numbers: Array | None = None  # one or a vector for each row, with NaN where there is none
    indicators: Any = None  # sparse, with a column per term
    terms: tuple[str, ...] = ()  # "" stands for a blank


def encoded(column: Column) -> Encoded:
    """Text is split into words, but a stray word among numbers is a category."""
    if column.codes is None:
        return Encoded(column.numbers)
    if column.numbers is None:
        return Encoded(None, *indicators(list(map(_terms, column.texts)), column.codes))
    terms = [[text] if text else [] for text in column.texts]
    return Encoded(column.numbers, *indicators(terms, column.codes))


def _terms(text: str) -> list[str]:
    """The whole of a short text, which may be a category, and each of its words."""
    return list(dict.fromkeys([text, *WORD.findall(text)]))


def indicators(terms: list[list[str]], codes: Array) -> tuple[Any, tuple[str, ...]]:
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
