"""The files that a command writes, and the one rule for where it may.

An output replaces only a file that cutbound wrote and that nobody has touched since. A file that
has lost the mark of that, as a copy has, is accepted if it holds just what would be written.
"""

import filecmp
import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cutbound as cb

from .._disk import descriptor_of, identity, scratch_folder
from .._marks import is_untouched, mark
from ..errors import InputError
from .common_options import Extended, Output
from .terminal import tell

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STREAMS = {1: "standard output", 2: "standard error"}
# The options whose words are never the names of files.
_NO_FILES = ("missing", "missing_id", "source", "sink", "focus", "classes")
_SAVED_GRAPH = b"\x89CBG"


def check_outputs(options: Namespace) -> None:
    """Raise unless each output has a file that nothing else needs.

    Any other argument may name an input. Files are told apart by what they are, not by name.
    """
    words = list(_other_words(options))
    if words.count("-") > 1:
        raise InputError("Only one table can come from standard input.")
    paths = ("/dev/stdin" if word == "-" else word for word in words)
    use_of = {identity(Path(path)): "an input" for path in paths if os.path.isfile(path)}
    # A campaign's first run makes its folder.
    folder = identity(Path(options.folder)) if hasattr(options, "folder") else None
    for option, name in _outputs(options).items():
        path = Path(name)
        file = identity(path)
        is_homeless = isinstance(file, Path) and not file.parent.is_dir() and file.parent != folder
        if name == "-" or path.is_dir() or is_homeless:
            raise InputError(f"{name} cannot be written: name a file in a folder that exists.")
        if not isinstance(name, Extended):
            _check_ending(option, name)
        if use := use_of.get(file) or _stream_to(path):
            raise InputError(f"{name} is also {use}. Write to another file.")
        if file is not None:
            use_of[file] = "another output"


@contextmanager
def writing(name: str) -> Iterator[str | Path]:
    """Yield the path to write an output to, and afterwards tell the user the file's name.

    If the file may hold someone's work, the path is that of a scratch file. The output must then
    turn out the same as the user's file, which stays as it is.
    """
    path = Path(name)
    if _is_replaceable(path):
        yield name
    else:
        with scratch_folder() as folder:
            yield (draft := folder / path.name)
            if not filecmp.cmp(draft, path, shallow=False):
                raise _in_the_way(name)
    if descriptor_of(path) is None and path.is_file():
        mark(path)
        tell(f"Wrote {name}.")


def check_replaceable(name: str) -> None:
    """Refuse at once, for an output that is too large to write twice."""
    if not _is_replaceable(Path(name)):
        raise _in_the_way(name)


def write_output(options: Namespace, columns: dict[str, Any]) -> None:
    """Write the table of -o, if one was asked for."""
    if options.output:
        with writing(options.output) as path:
            cb.write_table(path, columns)


def writes_to_standard_output(options: Namespace) -> bool:
    return any(descriptor_of(Path(name)) == 1 for name in _outputs(options).values())


def write_plot(name: str, figure: "Figure") -> None:
    with writing(name) as path:
        cb.plot.save(figure, path)


def _outputs(options: Namespace) -> dict[str, Output]:
    return {option: name for option, name in vars(options).items() if isinstance(name, Output)}


def _other_words(options: Namespace) -> Iterator[str]:
    for option, value in vars(options).items():
        if option not in _NO_FILES and not option.endswith("sep"):
            for word in value if isinstance(value, list) else [value]:
                if isinstance(word, str) and not isinstance(word, Output):
                    yield from {word, *word.split(",")}


def _check_ending(option: str, name: str) -> None:
    """Refuse a name of the wrong kind before the work is done."""
    if option == "plot":
        cb.plot.file_format(name)
    elif option == "report":
        cb.report.check_name(name)
    elif option == "output":
        cb.table_format(name)


def _stream_to(path: Path) -> str | None:
    """The standard stream that was redirected to this file, or None."""
    if descriptor_of(path) is None and path.is_file():
        for descriptor, name in _STREAMS.items():
            with suppress(OSError):
                if os.path.samestat(path.stat(), os.fstat(descriptor)):
                    return name
    return None


def _is_replaceable(path: Path) -> bool:
    """Whether nothing would be lost. A stream is only added to, and nobody edits a saved graph."""
    if descriptor_of(path) is not None or not path.is_file():
        return True
    with path.open("rb") as file:
        if file.read(len(_SAVED_GRAPH)) in (b"", _SAVED_GRAPH):
            return True
    return is_untouched(path)


def _in_the_way(name: str) -> InputError:
    return InputError(
        f"{name} exists, and is not an untouched output of cutbound, so it may hold someone's "
        "work. Copying an output, or its folder, counts as touching it. Name a new file, or "
        "delete this one first."
    )
