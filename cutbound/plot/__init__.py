"""Matplotlib figures. They need no display, and leave pyplot's state alone."""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError('Plots need Matplotlib: install the extra "cutbound[plot]".') from error

from .canvas import file_format, save
from .results import learning_curve, progress, trusted
from .suites import suite
from .theory import cut_bounds, figure_1, online

__all__ = [
    "cut_bounds",
    "figure_1",
    "file_format",
    "learning_curve",
    "online",
    "progress",
    "save",
    "suite",
    "trusted",
]
