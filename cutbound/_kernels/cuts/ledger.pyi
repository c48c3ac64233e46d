from typing import Self, final

from ..._typing import Array

@final
class Ledger:
    def __new__(cls, tail: Array, sides: Array, across: Array) -> Self: ...
    @property
    def sides(self) -> Array: ...
    @property
    def paid_arcs(self) -> Array: ...
    def strike(
        self, edges: tuple[Array, ...], costs: Array, vertex: Array, edge: Array
    ) -> Array: ...
    def enter(
        self,
        edges: tuple[Array, ...],
        costs: Array,
        vertex: Array,
        edge: Array,
        side: Array,
        ceiling: float,
    ) -> Array | None: ...
