"""Results go to standard output, and messages to standard error."""

import json
import re
import sys
from argparse import Namespace
from typing import Any

from .._progress import cleared

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_OPTION = re.compile(r"(?:(?<=Pass )|(?<= or ))(sep|columns|header)(?:=(\w+))?\b")


def tell(message: str) -> None:
    """One line, in which no text from a file can steer the terminal."""
    line = _CONTROL_CHARACTERS.sub(lambda match: repr(match[0])[1:-1], message)
    with cleared():
        print(f"cutbound: {line}", file=sys.stderr)


def report(options: Namespace, text: str, figures: dict[str, Any]) -> None:
    with cleared():
        print(json.dumps(figures, indent=2) if options.json else text)


def in_option_terms(message: str, options: Namespace) -> str:
    """A reader's advice, with the command's options in place of Python's arguments."""
    tables = (getattr(options, name, None) for name in ("labels", "known", "exclude"))
    prefix = (
        "labels-" if any(table and message.startswith(f"{table}: ") for table in tables) else ""
    )

    def option(match: re.Match[str]) -> str:
        value = {"True": "yes", "False": "no"}.get(match[2], match[2])
        return f"--{prefix}{match[1]}" + (f" {value}" if value else "")

    return _OPTION.sub(option, message)
