"""Results go to standard output, and messages to standard error."""

import json
import os
import re
import shlex
import sys
from argparse import Namespace
from contextlib import suppress
from typing import Any

from .._progress import cleared
from ..errors import InputError

BAD_INPUT, NO_BOUND, INTERRUPTED, BROKEN_PIPE, TERMINATED = 2, 3, 130, 141, 143

IF_IN_DOUBT = 'A reviewer who cannot tell writes "can\'t tell".'

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_OPTION_OF = {"rng": "seed", "n_jobs": "jobs", "labeled_share": "labeled", "client": "scheduler"}


def tell(message: str) -> None:
    """One line, in which no text from a file can steer the terminal."""
    line = _CONTROL_CHARACTERS.sub(lambda match: repr(match[0])[1:-1], message)
    # With standard error closed, print would write to standard output.
    if sys.stderr is not None:
        with cleared(), suppress(OSError):
            print(f"cutbound: {line}", file=sys.stderr)


def show(text: str) -> None:
    try:
        with cleared():
            print(text, flush=True)
    except OSError as error:
        # Python would otherwise try to write it again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        error.filename = "Standard output"
        raise


def report(options: Namespace, text: str, figures: dict[str, Any]) -> None:
    show(json.dumps(figures, indent=2) if options.json else text)


def in_option_terms(error: InputError, options: Namespace) -> str:
    """The message, with the command's options in place of Python's keyword arguments."""

    def spelling(keyword: str, value: Any) -> str | None:
        name = _OPTION_OF.get(keyword, keyword)
        return _as_option(name, value) if hasattr(options, name) else None

    argument = error.argument or ""
    flag = None if argument in options.positionals else spelling(argument, ...)
    return error.worded(spelling, {argument: flag} if flag else {})


def _as_option(name: str, value: Any) -> str:
    flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
    if value is ...:
        return flag
    if isinstance(value, bool):
        if name.endswith("header"):
            return f"{flag} {'yes' if value else 'no'}"
        if value:
            return flag
        return f"{flag} none" if name == "weight" else f"no {flag}"
    if isinstance(value, dict):
        value = [f"{key}={'' if own is None else own}" for key, own in value.items()]
    words = list(map(str, value or [""])) if isinstance(value, list | tuple) else [str(value)]
    if name.endswith("columns"):
        words = [",".join(words)]
    return " ".join(f"{flag}{'=' if w[:1] == '-' else ' '}{shlex.quote(w)}" for w in words)
