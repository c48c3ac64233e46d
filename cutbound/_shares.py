"""Shares and counts as text. A bound never reads as stronger than it is."""

import math
from decimal import Decimal, localcontext


def rounded_up(share: float, digits: int, scale: int = 0) -> str:
    """The share times 10^`scale`, with so many `digits` after the point."""
    return f"{math.ceil(_decimal(share).scaleb(scale + digits)) / 10**digits:.{digits}f}"


def at_most(share: float) -> str:
    """A percentage, rounded up to a tenth or to two digits."""
    digits = 1
    while 0 < share * 10 ** (digits + 1) < 1:
        digits += 1
    return f"{rounded_up(share, digits, scale=2)}%"


def between(low: float, high: float) -> str:
    """A range of percentages, rounded outwards to a tenth."""
    return f"{at_least(low).removesuffix('%')}-{rounded_up(high, 1, scale=2)}%"


def at_least(share: float) -> str:
    """A percentage, rounded down to a tenth."""
    return f"{math.floor(1000 * _decimal(share)) / 10:.1f}%"


def confidence_level(delta: float) -> str:
    """1 - `delta` as an exact percentage."""
    with localcontext(prec=400):  # so that no delta rounds to 100%
        return f"{(100 - 100 * _decimal(delta)).normalize():f}%"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun, as in "1 row" and "1,200 rows"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def _decimal(share: float) -> Decimal:
    # The shortest decimal that gives this float: 0.07 is 7%, and not a hair more.
    return Decimal(repr(float(share)))
