from typing import final

from .._typing import Array

@final
class Network:
    terminals: Array
    excess: Array
    def residuals(self, tail: Array, head: Array) -> Array: ...
    def close_arcs(self, slack: int) -> None: ...

def build(
    terminals: Array, tail: Array, head: Array, forward: Array, backward: Array, exponent: int = 0
) -> Network: ...
