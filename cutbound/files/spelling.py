"""Ids and classes as text: what a spelling names, and which spellings look like slips."""

import re
import unicodedata
import warnings
from collections.abc import Callable
from decimal import Decimal
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import Any

import numpy as np

from .._typing import PathLike
from ..errors import InputError
from ..graph.container import Graph
from ..graph.ids import positions_among, whole_number_in
from .text import NUMBER, PADDING

# A whole number, as it comes back from a column of floats.
_AS_FLOAT = re.compile(r"-?[0-9]++(\.0++|(\.[0-9]++)?[eE]\+[0-9][0-9]?)")
_IDS_PER_STRAY_WORD = 20


def position_by_text(graph: Graph, among: list[str] | None = None) -> dict[str, int]:
    """It may leave out the ids that no text `among` these could name."""
    if among is not None and graph.has_rising_numbers:
        numbers = (whole_number_in(usual_form(text)) for text in among)
        wanted = np.array([n for n in numbers if n is not None and -(2**63) <= n < 2**63], np.int64)
        found = positions_among(graph.ids, wanted)
        return dict(
            zip(map(str, wanted[found >= 0].tolist()), found[found >= 0].tolist(), strict=True)
        )
    ids = graph.ids.tolist()
    if set(map(type, ids)) == {str}:
        return graph.position_of
    position_of = dict(zip(map(str, ids), range(graph.n), strict=True))
    if len(position_of) < graph.n:
        raise InputError("Two of the graph's ids read the same as text, so text cannot name them.")
    return position_of


def id_finder(graph: Graph) -> Callable[[str], Any]:
    """Gives the id that a text names, or else that text."""
    position_of = position_by_text(graph)
    return lambda text: graph.ids.item(position_of[text]) if text in position_of else text


def respelt(position_of: dict[str, int], nodes: list[str]) -> dict[str, int]:
    """The nodes that match one id but for what programs do to text on its way."""
    matches: dict[str, list[int]] = {}
    for text, position in position_of.items():
        matches.setdefault(usual_form(text), []).append(position)
    found = ((node, matches.get(usual_form(node), [])) for node in nodes)
    return {node: positions[0] for node, positions in found if len(positions) == 1}


def check_ids(ids: list[str], file: Path) -> None:
    """A slip in an id splits a vertex, and rounding or a stray word joins unrelated ones."""
    floats = list(filter(_AS_FLOAT.fullmatch, ids))
    if rounded := next(filter(_is_rounded, floats), None):
        raise InputError(
            f"A spreadsheet may have rounded the id {rounded}, which would join different "
            "vertices. Export the ids again, as text."
        )
    suspects = chain(filterfalse(str.isascii, ids), floats)
    slip_for = {form: text for text in suspects if (form := usual_form(text)) != text}
    few = len(ids) // _IDS_PER_STRAY_WORD
    words = list(islice(filterfalse(NUMBER.fullmatch, ids), few + 1))
    if slip_for and (twin := next(filter(slip_for.__contains__, ids), None)):
        note = f"The ids {twin!r} and {slip_for[twin]!r} look alike, but are read as two vertices."
    elif 0 < len(words) <= few:
        note = f"Nearly all ids are numbers, but {words[0][:60]!r} is read as a vertex too."
    else:
        return
    warnings.warn(f"{file}: {note}", stacklevel=3)


def _is_rounded(text: str) -> bool:
    """Excel shows 6 digits of a number from 1E+11, and stores 15."""
    digits, _, power = text.lower().partition("e+")
    return bool(power) and "." in digits and int(power) >= max(11, min(len(digits), 15))


def in_one_coding(labels: list[Any]) -> list[Any]:
    """Classes that differ only in how Unicode codes their accents, as one class."""
    codings: dict[str, list[str]] = {}
    for name in set(labels):
        if isinstance(name, str):
            codings.setdefault(unicodedata.normalize("NFC", name), []).append(name)
    usual = {name: form for form, names in codings.items() if len(names) > 1 for name in names}
    return list(map(usual.get, labels, labels)) if usual else labels


def warn_of_odd_classes(classes: set[Any], file: PathLike) -> None:
    spelling_of: dict[str, str] = {}
    for name in sorted(name for name in classes if isinstance(name, str)):
        bare = usual_form(name).casefold().rstrip(".")
        if (other := spelling_of.setdefault(bare, name)) != name and len(name) > 1:
            warnings.warn(
                f"{file}: {other!r} and {name!r} differ only in letter case, letter forms, number "
                "format, spaces or a full stop, and are read as two classes.",
                stacklevel=4,
            )


def usual_form(text: str) -> str:
    """The text without what a keyboard, a word processor or a column of floats may do to it."""
    if not (text := text.strip(PADDING)).isascii():
        return unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    is_float = _AS_FLOAT.fullmatch(text) and not _is_rounded(text)
    return format(Decimal(text).normalize(), "f") if is_float else text
