from typing import Self, final

from ..._typing import Array
from .units import Units

@final
class LabelFlows:
    def __new__(
        cls,
        tail: Array,
        head: Array,
        weight: Array,
        pair_cost: Array,
        label: Array,
        units: Units,
        cap: float,
    ) -> Self: ...
    def load(self, first_label: int, cost: Array, paid: Array, least: Array) -> None: ...
    def spread(self, is_forward: bool) -> None: ...
    def mark(self) -> int: ...
    def strained(self, edge: Array, new: int) -> Array: ...
    def favor(self, edge: Array, is_tail: bool, new: int) -> None: ...
