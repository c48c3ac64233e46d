from ..._typing import Array

def grid_edges(
    shape: Array, offset: Array, weights: list[Array], weight: Array
) -> tuple[Array, Array]: ...
