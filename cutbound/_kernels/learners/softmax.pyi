from ..._typing import Array

def add_band(
    logits: Array,
    arrived: Array,
    mass: Array,
    totals: Array | None,
    degree: Array,
    expected: Array,
    smoothing: float,
    floor: float,
    weight: float,
    slope: float,
    matrix: Array | None,
    first: int,
    last: int,
) -> None: ...
def normalize(logits: Array) -> None: ...
def probabilities(
    logits: Array,
    votes: Array,
    degree: Array,
    expected: Array,
    offset: Array,
    scale: float,
    weight: float,
    slope: float,
    result: Array,
    first: int,
    last: int,
) -> None: ...
def keep_best(
    logits: Array, first_code: int, code: Array, kept: Array, first: int, last: int
) -> None: ...
def leaders(scores: Array) -> tuple[Array, Array]: ...
