"""The limit at which a search gives up."""

import math
import time


class Allowance:
    """A limit on time, or on effort, which gives the same result on every machine."""

    def __init__(self, seconds: float = math.inf, effort: float = math.inf) -> None:
        self._deadline, self._effort = time.monotonic() + seconds, effort

    def spend(self, effort: int) -> None:
        """Count work worth so many arcs looked at. Raises `TimeoutError` past either limit."""
        self._effort -= effort
        if self._effort < 0 or time.monotonic() > self._deadline:
            raise TimeoutError
