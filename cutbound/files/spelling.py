"""Ids as text: which spellings name the same one, and which look like slips."""

import re
import unicodedata
import warnings
from decimal import Decimal
from itertools import chain, filterfalse, islice
from pathlib import Path

from ..errors import InputError, InputWarning
from .numbers import NUMBER

PADDING = " \t\u00a0\ufeff"
# A whole number, as it comes back from a column of floats.
_AS_FLOAT = re.compile(r"-?[0-9]++(\.0++|(\.[0-9]++)?[eE]\+[0-9][0-9]?|\.[0-9]++E[0-9][0-9]?)")
_IDS_PER_STRAY_WORD = 20  # for a warning alone


def usual_form(text: str) -> str:
    """The text without what a keyboard, a word processor or a column of floats may do to it."""
    if not (text := text.strip(PADDING)).isascii():
        return unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    is_float = _AS_FLOAT.fullmatch(text) and not _is_rounded(text)
    return format(Decimal(text).normalize(), "f") if is_float else text


def respelt(position_of: dict[str, int], nodes: list[str]) -> dict[str, int]:
    """The position of each node whose `usual_form` is that of exactly one id."""
    matches: dict[str, list[int]] = {}
    for text, position in position_of.items():
        matches.setdefault(usual_form(text), []).append(position)
    found = ((node, matches.get(usual_form(node), [])) for node in nodes)
    return {node: positions[0] for node, positions in found if len(positions) == 1}


def check_ids(ids: list[str], file: Path | None, *, may_ask: bool = False) -> None:
    """Refuse ids that a spreadsheet has rounded, and warn of lookalikes and of stray words.

    A slip in an id splits a vertex, and rounding or a stray word joins unrelated ones.
    """
    every = "".join(ids)  # which spares most tables a look at each id
    floats = list(filter(_AS_FLOAT.fullmatch, ids if "." in every or "+" in every else ()))
    if rounded := next(filter(_is_rounded, floats), None):
        raise InputError(
            f"A spreadsheet may have rounded the id {rounded}, which would join different "
            "vertices. Export the ids again, as text."
        )
    suspects = chain(filterfalse(str.isascii, () if every.isascii() else ids), floats)
    slip_for = {form: text for text in suspects if (form := usual_form(text)) != text}
    few = len(ids) // _IDS_PER_STRAY_WORD
    words = list(islice(filterfalse(NUMBER.fullmatch, ids), few + 1))
    if slip_for and (twin := next(filter(slip_for.__contains__, ids), None)):
        alike = f"The ids {twin!r} and {slip_for[twin]!r} look alike"
        if may_ask and not words:
            raise InputError(
                f"{alike}. If they are one vertex, save the ids as whole numbers.",
                option="missing",
                candidates=[((), "to keep every id as it is typed")],
            )
        note = f"{alike}, but are read as two vertices."
    elif 0 < len(words) <= few:
        note = f"Nearly all ids are numbers, but {words[0][:60]!r} is read as a vertex too."
    else:
        return
    warnings.warn(InputWarning(note, file=file), stacklevel=3)


def _is_rounded(text: str) -> bool:
    """Whether a number with an exponent may have lost digits.

    Excel shows 6 digits from 1E+11, and stores 15. Spark writes no plus, and all that a float has.
    """
    digits, _, power = text.lower().partition("e")
    least = max(11, min(len(digits), 15)) if "+" in power else 15
    return bool(power) and "." in digits and int(power) >= least
