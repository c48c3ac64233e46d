"""Words that stand for "none". They are never taken for a class or an id, nor dropped, unasked."""

import re
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError
from ..graph.ids import PADS

Missing = Iterable[Any] | str | None

STAND_INS = {
    *("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "(null)", "none", "nil", "\\n"),
    *("?", "??", "???", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "(blank)"),
    *("unknown", "missing", "undefined"),
    *("#ref!", "#value!", "#name?", "#div/0!", "#num!", "#null!", "#spill!", "#calc!"),
}
_TOTALS = "all total totals sum average summe gesamt totale totaal 合计 合計 итого"
TOTALS = {"".join(parts) for parts in product(("", "grand ", "sub"), _TOTALS.split(), ("", ":"))}
# Their first two letters in any letter case, by which bisection finds them among sorted ids.
_STARTS = {
    "".join(own)
    for word in {*STAND_INS, *TOTALS, ":-"}
    for own in product(*({c, c.upper()} for c in word[:2]))
}
_COUNTRY = re.compile("[A-Z][A-Z]")


def listed(missing: Missing) -> list[str]:
    if missing is None:
        return []
    return list(map(str, [missing] if isinstance(missing, str | int | float) else missing))


def missing_among(
    texts: Iterable[str], stand_ins: Iterable[str], missing: Missing, noun: str
) -> set[str]:
    """The texts that `missing` names, in any letter case.

    It must name all the `stand_ins`, unless it is empty or closed by an empty word.
    """
    words = listed(missing)
    named = {_form(word) for word in words} - {""}
    is_complete = missing is not None and (not words or "" in words)
    if not is_complete and (others := sorted(t for t in stand_ins if _form(t) not in named)):
        them = "it" if len(others) == 1 else "them"
        raise InputError(
            f"{' and '.join(map(repr, others))} may stand for no {noun}.",
            option="missing",
            candidates=[
                (words + others, f"to leave {them} out"),
                ([*words, ""] if words else (), f"to keep {them}"),
            ],
        )
    return {text for text in texts if _form(text) in named} if named else set()


def _form(text: str) -> str:
    return text.casefold().replace("\u2019", "'")


def absent_ids(
    ids: Array, missing: Missing, is_total: Callable[[str], bool], *, are_numbers: bool
) -> Array | None:
    """A mask of the ids that stand for no vertex, if any do. The ids must come sorted."""
    if are_numbers:
        suspects = list(map(str, ids[:2]))
    else:
        bounds = [[start, f"{start}\U0010ffff"] for start in _STARTS]
        ranges = np.searchsorted(ids, np.array(bounds, object))
        suspects = list(dict.fromkeys(text for low, high in ranges for text in ids[low:high]))
    # Dashes and colons alone make up the rule under a header in Markdown.
    stand_ins = [text for text in suspects if text.lower() in STAND_INS or not text.strip("-:")]
    stand_ins += [text for text in suspects if text.lower() in TOTALS and is_total(text)]
    if "NA" in stand_ins and _has_true_na(ids.tolist()):
        stand_ins.remove("NA")
    signed = [text for text in suspects if text[0] == "-" and text not in stand_ins]
    stand_ins += signed if len(signed) == 1 and signed[0] in map(str, PADS) else []
    if not (absent := missing_among(map(str, ids), stand_ins, missing, "vertex")):
        return None
    return np.array([str(vertex) in absent for vertex in ids.tolist()])


def _has_true_na(ids: list[str]) -> bool:
    """Whether NA is surely an id.

    Among countries it is Namibia. And a program that writes NA for a gap would turn 007 into 7.
    """
    unpadded = {text.lstrip("0") for text in ids if text[0] == "0" and text.isdecimal()}
    return all(map(_COUNTRY.fullmatch, ids)) or not unpadded.isdisjoint(ids)
