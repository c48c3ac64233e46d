"""Results go to standard output, and messages to standard error."""

import json
import os
import re
import sys
from argparse import Namespace
from typing import Any

from .._progress import cleared

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_OPTION = re.compile(r"(?:(?<=Pass )|(?<= or ))(sep|columns|header)(?:=(\w+))?\b")
_NAMES = {
    r"^rng must be a whole number from 0, a Generator or None": "--seed must be at least 0",
    r"^n_jobs\b": "--jobs",
    r"^labeled_share\b": "--labeled",
    r"\bn_classes\b": "--n-classes",
    r"\bmethod='(\w+)'": r"--method \1",
    r"certify\(predictions=\.\.\.\)": "cutbound certify --predictions",
}


def tell(message: str) -> None:
    """One line, in which no text from a file can steer the terminal."""
    line = _CONTROL_CHARACTERS.sub(lambda match: repr(match[0])[1:-1], message)
    with cleared():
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


def in_option_terms(message: str, options: Namespace) -> str:
    """A reader's advice, with the command's options in place of Python's arguments."""
    tables = (getattr(options, name, None) for name in ("labels", "known", "exclude"))
    prefix = (
        "labels-" if any(table and message.startswith(f"{table}: ") for table in tables) else ""
    )

    def option(match: re.Match[str]) -> str:
        value = {"True": "yes", "False": "no"}.get(match[2], match[2])
        return f"--{prefix}{match[1]}" + (f" {value}" if value else "")

    for in_python, in_shell in _NAMES.items():
        message = re.sub(in_python, in_shell, message)
    if options.command == "evaluate" and _OPTION.search(message):
        return f"{message} That is for read_graph: here, tidy the file or save it as .npz."
    return _OPTION.sub(option, message)
