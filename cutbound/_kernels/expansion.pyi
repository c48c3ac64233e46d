from .._typing import Array

def move_edges(
    tail: Array, head: Array, weight: Array, label: Array, n_free: int, expanding: int
) -> tuple[Array, Array, Array, Array]: ...
