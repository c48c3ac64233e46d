"""A test that catches features which were filled in for labelled vertices. Passing proves nothing.

The drawn rows are pooled with others. If the features were fixed before the draw, then given the
pool, the drawn rows are a uniform subset of it. So the number of them with any property that the
pool's features define is hypergeometric. The tests share the false alarms equally.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .._random import Streams
from .._typing import Array
from ..bounds.tails import log_smaller_tail
from ..features.table import Features
from ..graph.values import factorize

# Larger pools cost time, and find only leaks too small to matter.
_MOST_DRAWN, _MOST_OTHERS = 50_000, 150_000
_DECILES = np.arange(1, 10) / 10


class _Tally(NamedTuple):
    """For each of some properties, the rows that have it among those pooled and those drawn."""

    pooled: Array
    drawn: Array
    n_pooled: int
    n_drawn: int
    wording: Callable[[int], str]


def sign_of_leak(
    features: Features, drawn: Array, outside: Array, false_alarms: float
) -> str | None:
    """A clause that names a column in which the `drawn` rows plainly differ from the others.

    The vertices `outside` could not be drawn. With honest features, the chance of a clause is at
    most `false_alarms`.
    """
    is_other = np.ones(len(features.numbers), bool)
    is_other[drawn] = is_other[outside] = False
    rng = Streams(0).of("leak", salt=np.sort(drawn))
    drawn = rng.permutation(np.sort(drawn))[:_MOST_DRAWN]
    pool = np.append(drawn, np.sort(rng.permutation(np.flatnonzero(is_other))[:_MOST_OTHERS]))
    if not 0 < len(drawn) < len(pool):
        return None
    tallies = [
        _thresholds(features.numbers[pool, column], len(drawn), _feature(features, column))
        for column in range(features.numbers.shape[1])
    ]
    if features.counts.nnz:
        tallies += _count_tallies(features, features.counts[pool], len(drawn))
    n_tails = 2 * sum(len(tally.pooled) for tally in tallies)
    findings = [finding for tally in tallies for finding in _least_likely(tally)]
    log_chance, clause = min(findings, default=(0.0, ""))
    return clause if log_chance < 0 and log_chance <= math.log(false_alarms / n_tails) else None


def _feature(features: Features, column: int) -> str:
    return f"the feature {features.names[column]!r}"


def _thresholds(values: Array, n_drawn: int, subject: str) -> _Tally:
    """Rows below and above values at many ranks, and rows without one. Drawn rows come first."""
    pooled, drawn = (np.sort(own[~np.isnan(own)]) for own in (values, values[:n_drawn]))
    ends = 2 ** np.arange(len(pooled).bit_length()) - 1
    ranks = np.concatenate([ends, -1 - ends, (_DECILES * len(pooled)).astype(int)])
    cuts = pooled[ranks] if len(pooled) else np.zeros(len(ranks))

    def counted(known: Array, total: int) -> Array:
        above = len(known) - np.searchsorted(known, cuts, "right")
        return np.concatenate([np.searchsorted(known, cuts), above, [total - len(known)]])

    def wording(index: int) -> str:
        side, cut = divmod(index, len(cuts))
        state = "missing" if side == 2 else f"{('below', 'above')[side]} {cuts[cut]:.6g}"
        return f"{subject} is {state}"

    counts = counted(pooled, len(values)), counted(drawn, n_drawn)
    return _Tally(*counts, len(values), n_drawn, wording)


def _count_tallies(features: Features, rows: Any, n_drawn: int) -> Iterator[_Tally]:
    """The tallies of a sparse matrix, whose first rows are the drawn ones."""
    n_pooled, first_count = rows.shape[0], features.numbers.shape[1]
    first_term = len(features.names) - len(features.terms)
    # Only the columns in use get a place, as hashed words may have billions.
    used, columns = factorize(rows.indices, "Columns")
    used, end = used + first_count, rows.indptr[n_drawn]

    def tally(is_counted: Array, state: str) -> _Tally:
        def wording(index: int) -> str:
            if used[index] < first_term:
                return f"{_feature(features, used[index])} is {state}"
            term = features.terms[used[index] - first_term]
            return f"{_feature(features, used[index])} " + (f"has {term!r}" if term else "is blank")

        pooled = np.bincount(columns[is_counted], minlength=len(used))
        drawn = np.bincount(columns[:end][is_counted[:end]], minlength=len(used))
        return _Tally(pooled, drawn, n_pooled, n_drawn, wording)

    yield (present := tally(np.ones(len(columns), bool), "not 0"))
    if rows.nnz and rows.data.min() < rows.data.max():
        means = (np.bincount(columns, rows.data) / present.pooled)[columns]
        yield tally(rows.data > means, "unusually high")
        yield tally(rows.data < means, "unusually low")

    # A leak may be spread over many rare columns. One half of the drawn rows points to them, and
    # given that half, the other is uniform among the remaining rows.
    half = n_drawn // 2
    in_half = np.bincount(columns[: rows.indptr[half]], minlength=len(used))
    if half and rows.nnz:
        suspicion = in_half / present.pooled
        by_row = type(rows)((suspicion[columns], columns, rows.indptr)).max(axis=1)
        culprit = _feature(features, used[np.argmax(suspicion * (present.drawn - in_half))])
        subject = f"the labelled share of the rows with a like value, as in {culprit},"
        yield _thresholds(by_row.toarray().ravel()[half:], n_drawn - half, subject)


def _least_likely(tally: _Tally) -> Iterator[tuple[float, str]]:
    """The log chance of the tally's most extreme count, and its clause, if any is far out."""
    pooled, drawn, n, m, wording = tally
    share = pooled / n
    # Within three deviations no tail is small enough, so most need not be computed.
    far = np.flatnonzero((drawn - m * share) ** 2 > 9 * m * share * (1 - share) * (n - m) / n)
    if len(far):
        log_chances = log_smaller_tail(drawn[far], n, m, pooled[far])
        worst = int(far[log_chances.argmin()])
        own, others = drawn[worst] / m, (pooled[worst] - drawn[worst]) / (n - m)
        clause = (
            f"{wording(worst)} for {own:.1%} of the labelled vertices, but {others:.1%} of the rest"
        )
        yield float(log_chances.min()), clause
