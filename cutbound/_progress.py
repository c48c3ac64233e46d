"""A progress bar for work that turns out to be long.

A public function opens `reporting`; the code below it calls `stage` and `advance`, which cost
next to nothing when nobody watches. A thread draws the bar, so it ticks through long kernels.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

_PATIENCE_SECONDS = 2.0


@dataclass
class _Meter:
    name: str
    total: int | None = None
    done: int = 0
    bar: Any = None
    finished: threading.Event = field(default_factory=threading.Event)
    drawing: threading.Lock = field(default_factory=threading.Lock)


# Stands in where no bar is shown, so that inner calls show none either.
_UNSEEN = _Meter("")
_meter: ContextVar[_Meter | None] = ContextVar("meter", default=None)


@contextmanager
def reporting(name: str, progress: bool | None) -> Iterator[None]:
    """Show a bar for the work inside; with None, only on a terminal.

    Inside another such block, this only names the stage, and the outer one decides.
    """
    if _meter.get() is not None:
        stage(name)
        yield
        return
    is_shown = sys.stderr is not None and (sys.stderr.isatty() if progress is None else progress)
    meter = _Meter(name) if is_shown else _UNSEEN
    token = _meter.set(meter)
    painter = threading.Thread(target=_paint, args=(meter,), daemon=True) if is_shown else None
    try:
        if painter is not None:
            painter.start()
        yield
    finally:
        _meter.reset(token)
        if painter is not None:
            meter.finished.set()
            painter.join()


def stage(name: str, total: int | None = None) -> None:
    """Begin a part of the work, which has `total` steps if that is known."""
    if (meter := _meter.get()) is not None:
        meter.name, meter.total, meter.done = name, total, 0


def advance(steps: int = 1) -> None:
    if (meter := _meter.get()) is not None:
        meter.done += steps


@contextmanager
def cleared() -> Iterator[None]:
    """Take the bar off the terminal while something else is printed."""
    meter = _meter.get() or _UNSEEN
    with meter.drawing if meter is not _UNSEEN else nullcontext():
        if meter.bar is not None:
            meter.bar.clear()
        yield


def finish() -> None:
    """Show no more of the bar, as the program now waits for its user."""
    if (meter := _meter.get()) is not None:
        meter.finished.set()


def _paint(meter: _Meter) -> None:
    finished = meter.finished
    if finished.wait(_PATIENCE_SECONDS):
        return
    from tqdm import tqdm

    with tqdm(leave=False, bar_format=" ") as bar:
        meter.bar = bar
        bar.start_t -= _PATIENCE_SECONDS
        while not finished.is_set():
            bar.desc, bar.total, bar.n = meter.name, meter.total, min(meter.done, meter.total or 0)
            bar.bar_format = "{l_bar}{bar}| {elapsed}" if bar.total else "{desc}: {elapsed}"
            with meter.drawing:
                bar.refresh()
            finished.wait(0.2)
