"""The files that a command writes."""

import os
from argparse import Namespace
from importlib import import_module
from pathlib import Path
from typing import Any

_INPUTS = ("edges", "labels", "known", "predictions", "exclude")
_OUTPUTS = ("output", "plot")
_NOT_WRITTEN = (".bz2", ".xz", ".zip", ".xls", ".xlsx", ".json", ".npz", ".mtx", ".cbg")


def check_outputs(options: Namespace) -> None:
    """Fail before the work is done, and never write over an input."""
    inputs = [path for name in _INPUTS if (path := getattr(options, name, None))]
    if inputs.count("-") > 1:
        raise ValueError("Only one table can come from standard input.")
    if getattr(options, "plot", None):
        import_module("..plot", __package__).file_format(options.plot)
    for output in (Path(path) for name in _OUTPUTS if (path := getattr(options, name, None))):
        if output == Path("-") or output.suffix.lower() in _NOT_WRITTEN:
            raise ValueError(
                f"{output} cannot be written: name a .csv, .tsv, .gz or .parquet file."
            )
        if output.is_dir() or not output.absolute().parent.is_dir():
            raise ValueError(f"{output} cannot be written: name a file in a folder that exists.")
        if output.is_file() and any(
            os.path.exists(path) and output.samefile(path) for path in inputs
        ):
            raise ValueError(f"{output} is also an input. Write to another file.")


def draw(options: Namespace, figure: str, *arguments: Any, **keywords: Any) -> None:
    """Save the figure of that name in `cutbound.plot`, if one was asked for."""
    if options.plot:
        from .. import plot

        plot.save(getattr(plot, figure)(*arguments, **keywords), options.plot)
