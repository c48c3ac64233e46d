from ..._typing import Array

def shares_of(degree: Array, is_weighted: Array, weight: Array) -> Array: ...
def step(
    degree: Array,
    neighbor: Array,
    is_weighted: Array,
    share: Array,
    factor: Array,
    before: Array,
    after: Array,
    band: Array | None,
    momentum: float,
) -> None: ...
def copy_rows(source: Array, target: Array, first: int, last: int) -> None: ...
