"""Words that stand for "none". They are never taken for a class or an id, nor dropped, unasked."""

import json
from collections.abc import Iterable
from typing import Any

from ..errors import InputError

Missing = Iterable[Any] | str | None

STAND_INS = {
    *("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "(null)", "none", "nil", "\\n"),
    *("?", "??", "???", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "(blank)"),
    *("unknown", "missing", "undefined", "#ref!", "#value!", "#name?", "#div/0!"),
}


def missing_among(
    texts: Iterable[str], stand_ins: Iterable[str], missing: Missing, noun: str
) -> set[str]:
    """The texts that `missing` names, in any letter case.

    It must name all the `stand_ins`, unless it is empty or closed by an empty word.
    """
    is_one = isinstance(missing, str | int | float)
    words = [] if missing is None else list(map(str, [missing] if is_one else missing))
    named = {_form(word) for word in words} - {""}
    is_complete = missing is not None and (not words or "" in words)
    if not is_complete and (others := sorted(t for t in stand_ins if _form(t) not in named)):
        them = "it" if len(others) == 1 else "them"
        raise InputError(
            f"{' and '.join(map(repr, others))} may stand for no {noun}. To leave {them} out, "
            f"pass missing={json.dumps(words + others, ensure_ascii=False)}. To keep {them}, "
            f"pass missing={json.dumps([*words, ''], ensure_ascii=False) if words else '()'}."
        )
    return {text for text in texts if _form(text) in named} if named else set()


def _form(text: str) -> str:
    return text.casefold().replace("\u2019", "'")
