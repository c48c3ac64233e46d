"""The colours and axes that all figures share, and their files."""

import io
import threading
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from .._disk import replacing
from .._typing import PathLike
from ..errors import InputError

BOUND, ERROR, THIRD, MARK = "#0072b2", "#d55e00", "#009e73", "#555555"
# Each format, with what leaves its date out, so that one figure always gives the same bytes.
_FORMATS: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
SETTINGS_LOCK = threading.RLock()  # Matplotlib's settings are global


def save(figure: Figure, path: PathLike) -> None:
    """Write PNG, SVG or PDF, by the ending. The file appears whole or not at all.

    Parameters
    ----------
    figure
        Any Matplotlib figure.
    path
        The file to write or replace.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(Figure(), f"{folder}/empty.svg")
    """
    picture = rendered(figure, file_format(path))
    with replacing(Path(path)) as draft:
        draft.write_bytes(picture)


def rendered(figure: Figure, format: str) -> bytes:
    """A picture's bytes. Matplotlib's own writer of PDF files would hide a full disk."""
    picture = io.BytesIO()
    with SETTINGS_LOCK, matplotlib.rc_context({"svg.hashsalt": "cutbound"}):
        figure.savefig(picture, format=format, dpi=150, metadata=_FORMATS[format])
    return picture.getvalue()


def file_format(path: PathLike) -> str:
    """The format that `save` would write. Call it to refuse a name before long work.

    Parameters
    ----------
    path
        A file's name. An ending that `save` would refuse is an InputError.

    Returns
    -------
    str
        "png", "svg" or "pdf".

    Examples
    --------
    >>> file_format("bound.PDF")
    'pdf'
    """
    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in _FORMATS:
        raise InputError("A picture's name must end in .png, .svg or .pdf.", file=path)
    return ending


def panel(ax: Axes | None, x_name: str, y_name: str) -> Axes:
    if ax is None:
        ax = Figure(figsize=(6.4, 4.2), layout="constrained").add_subplot()
    ax.set(xlabel=x_name, ylabel=y_name)
    ax.grid(alpha=0.3)
    return ax


def finished(ax: Axes, *, in_percent: bool = True) -> Figure:
    """Set the scales of axes that have been drawn on, and return their figure."""
    ax.set_ylim(0, 1.05 * ax.get_ylim()[1])
    if in_percent:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        for axis in ax.xaxis, ax.yaxis:
            axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    # The axes may belong to a subfigure.
    return ax.figure.figure


def legend_above(ax: Axes, title: str | None = None) -> None:
    """Put the legend outside the axes, for lines that may pass through any corner."""
    place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1)}
    ax.legend(**place, ncols=2, frameon=False, title=title, title_fontsize="large")
