from ..._typing import Array

def edges_on_side(
    vertex: Array, tail: Array, head: Array, weight: Array, sides: Array, side: int
) -> tuple[Array, tuple[Array, Array, Array], int]: ...
