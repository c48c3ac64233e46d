from ..._typing import Array

def add_logs(
    logits: Array, mass: Array, scale: float, weight: float, first: int, last: int
) -> None: ...
def normalize(logits: Array) -> None: ...
def add_votes(
    votes: Array,
    expected: Array,
    logits: Array,
    strength: Array,
    offset: Array,
    scale: float,
    weight: float,
    first: int,
    last: int,
) -> None: ...
def column_means(table: Array) -> Array: ...
def keep_best(
    logits: Array, first_code: int, code: Array, kept: Array, first: int, last: int
) -> None: ...
def leaders(scores: Array) -> tuple[Array, Array]: ...
