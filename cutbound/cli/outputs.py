"""The files that a command writes, and the one rule for where it may."""

import os
from argparse import Namespace
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from .._disk import descriptor_of, identity
from ..errors import InputError
from .common_options import Extended, Output

# The function that refuses a name of the wrong kind, by option.
_FORMAT_CHECKS = {
    "output": ("files.writers", "table_format"),
    "saved": ("files.conversion", "check_name"),
    "labels": ("files.writers", "table_format"),
    "plot": ("plot", "file_format"),
    "report": ("report", "check_name"),
}
_STREAMS = {1: "standard output", 2: "standard error"}


def check_outputs(options: Namespace) -> None:
    """Fail before the work is done unless each output has a file that nothing else needs.

    Any other argument may name an input. Files are told apart by what they are, not by name.
    """
    words = list(_other_words(options))
    if words.count("-") > 1:
        raise InputError("Only one table can come from standard input.")
    paths = ("/dev/stdin" if word == "-" else word for word in words)
    use_of = {identity(Path(path)): "an input" for path in paths if os.path.isfile(path)}
    # Other commands write a plain node and label themselves, and must be able to run twice.
    is_prediction = options.command in ("certify", "audit", "next")
    for name, value in vars(options).items():
        if not isinstance(value, Output):
            continue
        path = Path(value)
        file = identity(path)
        if value == "-" or path.is_dir() or (isinstance(file, Path) and not file.parent.is_dir()):
            raise InputError(f"{value} cannot be written: name a file in a folder that exists.")
        module, check = _FORMAT_CHECKS[name]
        getattr(import_module(f"..{module}", __package__), check)(value)
        if use := use_of.get(file) or _other_use(path, isinstance(value, Extended), is_prediction):
            raise InputError(f"{value} is also {use}. Write to another file.")
        if file is not None:
            use_of[file] = "another output"


def writes_to_standard_output(options: Namespace) -> bool:
    outputs = (Path(value) for value in vars(options).values() if isinstance(value, Output))
    return any(descriptor_of(path) == 1 for path in outputs)


def draw(options: Namespace, figure: str, *arguments: Any, **keywords: Any) -> None:
    """Save the figure of that name in `cutbound.plot`, if one was asked for."""
    if options.plot:
        from .. import plot

        plot.save(getattr(plot, figure)(*arguments, **keywords), options.plot)


def _other_words(options: Namespace) -> Iterator[str]:
    for name, value in vars(options).items():
        if (
            name.startswith("missing")
            or name.endswith("sep")
            or name in ("source", "sink", "focus")
        ):
            continue
        for word in value if isinstance(value, list) else [value]:
            if isinstance(word, str) and not isinstance(word, Output):
                yield from {word, *word.split(",")}


def _other_use(path: Path, is_extended: bool, is_prediction: bool) -> str | None:
    """What would be lost if this file were replaced. A stream is only ever added to."""
    if descriptor_of(path) is not None or not path.is_file():
        return None
    for descriptor, name in _STREAMS.items():
        if identity(path) == identity(Path(f"/dev/fd/{descriptor}")):
            return name
    from ..files.sheets import holds_answers

    is_lost = not is_extended and holds_answers(path, plain_too=is_prediction)
    return "a sheet that holds labels" if is_lost else None
