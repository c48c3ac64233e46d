from ..._typing import Array

def grid_edges(
    lengths: Array, offsets: Array, weights: list[Array], ordered: Array
) -> tuple[Array, Array]: ...
