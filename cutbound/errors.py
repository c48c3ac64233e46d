"""What is wrong with an input, as fields that Python and the command line each put into words."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

# Writes an option and its value as the caller would type them, or gives None if it has no such one.
Spelling = Callable[[str, Any], str | None]


def as_keyword(option: str, value: Any) -> str:
    """The spelling for Python. The value ``...`` stands for one of the user's choice."""
    if value is ...:
        return f"{option}="
    is_text = isinstance(value, str | list | dict) and bool(value)
    return f"{option}={json.dumps(value, ensure_ascii=False) if is_text else repr(value)}"


class InputError(ValueError):
    """An argument or a file cannot be used as it is. Any other exception from cutbound is a bug.

    That leaves aside the system's own, such as `OSError` and `MemoryError`, and the `ImportError`
    that names a missing extra.

    Attributes
    ----------
    fault
        What is wrong, in sentences. With an `argument`, they go on from its name.
    file
        The file that holds the fault, or None.
    argument
        The name of the argument that holds the fault, or None.
    option
        The name of the keyword argument that settles the matter, or None.
    candidates
        The likely values of `option`, each with the case in which it is right, as in
        ``(False, "if it is an edge")``. The value ``...`` stands for one of your choice, and
        None for leaving the option out.

    Examples
    --------
    >>> error = InputError(
    ...     "Line 1 could be an edge.",
    ...     file="edges.csv",
    ...     option="header",
    ...     candidates=[(False, "if it is one"), (True, "if not")],
    ... )
    >>> print(error)
    edges.csv: Line 1 could be an edge. Pass header=False if it is one, or header=True if not.
    """

    def __init__(
        self,
        fault: str,
        *,
        file: str | os.PathLike[str] | None = None,
        argument: str | None = None,
        option: str | None = None,
        candidates: Iterable[tuple[Any, str]] = (),
    ) -> None:
        super().__init__(fault)
        self.fault = fault
        self.file = None if file is None else os.fspath(file)
        self.argument = argument
        self.option = option
        self.candidates = list(candidates)

    def __str__(self) -> str:
        return self.worded(as_keyword)

    def worded(self, spelling: Spelling, names: Mapping[str, str] = {}) -> str:
        """The message for a caller who types options in that way, and has `names` for arguments."""
        place = f"{self.file}:" if self.file else None
        subject = names.get(self.argument, self.argument) if self.argument else None
        return " ".join(filter(None, [place, subject, self.fault, self._advice(spelling)]))

    def _advice(self, spelling: Spelling) -> str | None:
        if self.option is None or spelling(self.option, ...) is None:
            return None
        choices, last_verb = [], None
        for value, case in self.candidates or [(..., "")]:
            verb = "leave out" if value is None else "pass"
            typed = spelling(self.option, ... if value is None else value)
            words = [typed, case] if verb == last_verb else [verb, typed, case]
            choices.append(" ".join(filter(None, words)))
            last_verb = verb
        advice = ", or ".join(choices)
        return f"{advice[0].upper()}{advice[1:]}."


class WrongType(InputError, TypeError):
    """An argument of the wrong type, which callers may also catch as Python's `TypeError`."""


class InputWarning(InputError, UserWarning):
    """An input that can be used, but may not be what was meant.

    It has the attributes of `InputError`.

    Examples
    --------
    >>> print(InputWarning("may be too small.", argument="budget"))
    budget may be too small.
    """


@contextmanager
def blaming(file: str | os.PathLike[str] | None) -> Iterator[None]:
    """Name `file` in any `InputError` that names none yet."""
    try:
        yield
    except InputError as error:
        error.file = error.file or (None if file is None else os.fspath(file))
        raise
