"""What a reviewer's answer means: a class however it is spelt, a skip, or nothing."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError, WrongType
from ..graph.values import as_column, is_missing

CANT_TELL = "can't tell"
Classes = Iterable[Any] | None

_APOSTROPHES = str.maketrans("", "", "'`\u00b4\u2018\u2019\u02bc")
_NUMBER = re.compile(r"[-+]?([0-9]{1,40}([.,][0-9]{0,40})?|[.,][0-9]{1,40})(e[-+][0-9]{1,2})?")
_CANT_TELL_FORMS = {"canttell", "cannottell"}
# Only a person who has seen the row writes one of these, so none can mean "not drawn".
_NEVER_CLASSES = _CANT_TELL_FORMS | {
    *("unsure", "notsure", "idk", "dontknow", "donotknow", "noidea", "cantsay", "cannotsay"),
}
_DOUBTS = _NEVER_CLASSES | {"uncertain", "unclear", "skip", "skipped"}
_MOST_LISTED = 200


def loose_form(answer: Any) -> str:
    """An answer without its letter case, spaces, underscores, final stop or number format."""
    text = unicodedata.normalize("NFKC", str(answer).translate(_APOSTROPHES)).casefold().strip()
    if _NUMBER.fullmatch(number := text.removesuffix(".")):
        digits = format(Decimal(number.replace(",", ".")), "f")
        return digits.rstrip("0").removesuffix(".") if "." in digits else digits
    return re.sub(r"[\s_]", "", text).rstrip(".\u3002") or text


def is_cant_tell(answer: Any) -> bool:
    return isinstance(answer, str) and loose_form(answer) in _CANT_TELL_FORMS


def is_doubt(answer: Any) -> bool:
    """Whether the answer is one of the words for "not sure"."""
    return isinstance(answer, str) and loose_form(answer) in _DOUBTS


def are_cant_tell(labels: Array) -> Array:
    return _texts_where(is_cant_tell, labels)


def are_skips(labels: Array, is_undrawn: Array) -> Array:
    """Where a reviewer gave no class. Beside rows that were not drawn, "not sure" says so too."""
    if not is_undrawn.any():
        return are_cant_tell(labels)
    return _texts_where(lambda text: loose_form(text) in _NEVER_CLASSES, labels)


def are_blank(labels: Array) -> Array:
    """Empty text counts, as that is how a blank cell comes out of most readers."""
    return is_missing(labels) | _texts_where(lambda text: not text, labels)


def _texts_where(test: Callable[[str], bool], labels: Array) -> Array:
    items = labels.tolist() if labels.dtype.kind in "OUT" else []
    try:
        distinct = set(items)
    except TypeError as error:
        raise WrongType(f"Classes must be hashable, such as numbers or text: {error}.") from None
    if not (found := {item for item in distinct if isinstance(item, str) and test(item)}):
        return np.zeros(len(labels), bool)
    return np.fromiter(map(found.__contains__, items), bool, len(items))


def as_classes(classes: Classes) -> list[Any] | None:
    """The argument `classes` as a list, checked."""
    if classes is None:
        return None
    column = as_column(classes, "classes")
    names = list(dict.fromkeys(column.tolist()))
    if not names or are_blank(column).any() or are_cant_tell(column).any():
        raise InputError(
            f"must list the classes. None may be blank or {CANT_TELL!r}, which marks a skip.",
            argument="classes",
        )
    return names


def class_finder(classes: Iterable[Any]) -> Callable[[Any], Any]:
    """A function from an answer to its class, or to None if it fits no class or several."""
    by_text = {str(name): name for name in classes}
    by_form: dict[str, list[Any]] = {}
    for name in by_text.values():
        by_form.setdefault(loose_form(name), []).append(name)

    def class_of(answer: Any) -> Any:
        if str(answer) in by_text:
            return by_text[str(answer)]
        fitting = by_form.get(loose_form(answer), [])
        return fitting[0] if len(fitting) == 1 else None

    return class_of


def nearest_class(answer: Any, classes: Sequence[Any]) -> Any:
    import difflib

    form = loose_form(answer)[:100]
    return max(classes, key=lambda c: difflib.SequenceMatcher(None, form, loose_form(c)).ratio())


def check_one_spelling(answers: Sequence[Any], shown: Callable[[Any], str] = repr) -> None:
    """Raise if two of the distinct answers have one loose form, as they could be one class or two.

    The earlier of them is taken to be the likelier spelling.
    """
    by_form: dict[str, dict[str, Any]] = {}
    for answer in answers:
        # Two ways of coding an accent look the same, and `Labels` takes them for one class.
        text = unicodedata.normalize("NFC", str(answer))
        by_form.setdefault(loose_form(answer), {}).setdefault(text, answer)
    groups = [list(group.values()) for group in by_form.values()]
    if rivals := [group for group in groups if len(group) > 1]:
        faults = [" and ".join(map(shown, group[:10])) for group in rivals[:20]]
        likeliest = [str(group[0]) for group in groups]
        raise InputError(
            f"Some answers differ only in their spelling: {in_a_row(faults)}. The list of classes "
            "settles whether they are one class or several.",
            option="classes",
            candidates=[(likeliest, "if those are the classes")] if len(likeliest) <= 20 else [],
        )


def in_a_row(faults: Sequence[str]) -> str:
    """The faults as part of one sentence, so that all can be mended before the next run."""
    rest = [f"and {len(faults) - _MOST_LISTED:,} more"] if len(faults) > _MOST_LISTED else []
    return "; ".join([*faults[:_MOST_LISTED], *rest])
