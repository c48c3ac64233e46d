from typing import Self, final

from ..._typing import Array
from .network import ResidualNetwork

@final
class PagedArcs:
    def __new__(cls, network: ResidualNetwork) -> Self: ...
    def open_all(self) -> None: ...
    def edges_at(self, vertex: Array) -> Array: ...
