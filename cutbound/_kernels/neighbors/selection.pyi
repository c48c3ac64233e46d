from typing import Any, final

from ..._typing import Array

@final
class Points:
    def __init__(self, rows: Any) -> None: ...

@final
class Lists:
    def __init__(self, queries: Any, points: Any, length: int) -> None: ...
    @property
    def squares(self) -> Array: ...
    @property
    def neighbors(self) -> Array: ...
    def offer_products(
        self,
        queries: Array,
        first_point: int,
        products: Array,
        query_halves: Array,
        point_halves: Array,
    ) -> None: ...
    def offer_second_neighbors(
        self, start: Array, adjacent: Array, first: int, end: int
    ) -> None: ...
