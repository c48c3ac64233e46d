from typing import Self, final

from ..._typing import Array
from .units import Units

@final
class Messages:
    def __new__(
        cls,
        starts: Array,
        neighbor: Array,
        edge: Array,
        weight: Array,
        table: Array,
        jumps: list[int],
        bands: list[int],
    ) -> Self: ...
    def load(self, cost: Array, least: Array, units: Units) -> None: ...
    def sweep(self, is_forward: bool) -> int: ...
    def labels(self, is_forward: bool) -> Array: ...
