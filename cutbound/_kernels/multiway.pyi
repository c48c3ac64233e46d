from .._typing import Array

def region_edges(
    tail: Array, head: Array, weight: Array, region: Array
) -> tuple[Array, Array, Array]: ...
def move_edges(
    tail: Array, head: Array, weight: Array, label: Array, n_free: int, expanding: int
) -> tuple[Array, Array, Array, Array]: ...
