"""A test for columns that repeat the drawn labels, as those of a model fitted to them would.

Such a column looks like any other, on the drawn rows and off them, so no test can prove that it
leaks. It would make the check look perfect, however, so the user must vouch for it.
"""

import math
from typing import Any

import numpy as np

from .._typing import Array
from ..bounds.tails import log_binomial
from ..features.table import Features
from ..labels.labels import Labels

_MOST_ROWS = 2000
# "All but a few" is this share of all labels, and that share of those outside the largest class.
_FEW_OF_ALL, _FEW_OF_THE_RARER = 0.03, 0.1
# The labels must have more arrangements than this, or some column could match them by chance.
_LEAST_ARRANGEMENTS = 1e7


def echoes(codes: Array, drawn: Labels) -> bool:
    """Whether a column of codes, with one for every vertex, repeats the labels under any names."""
    drawn = _thinned(drawn)
    return _are_few(_mismatches_of_values(codes[drawn.vertices], drawn), drawn)


def echoing_feature(features: Features, drawn: Labels) -> Any:
    """The name of a feature that repeats the labels, alone or as one of a one-hot set, or None.

    Each class is matched to the one value of one column that marks its members best.
    """
    import scipy.sparse as sp

    drawn = _thinned(drawn)
    k, sizes = len(drawn.classes), np.bincount(drawn.codes)
    mismatches, columns = sizes.copy(), np.zeros(k, int)
    for column, values in enumerate(features.numbers[drawn.vertices].T):
        own = _mismatches_of_values(values, drawn)
        columns[own < mismatches], mismatches = column, np.minimum(own, mismatches)

    entries = sp.coo_array(features.counts[drawn.vertices])
    classes, used, own = _mismatches(drawn.codes[entries.row], entries.col, sizes)
    is_better = own < mismatches[classes]
    columns[classes[is_better]] = used[is_better] + features.numbers.shape[1]
    mismatches[classes[is_better]] = own[is_better]
    if not _are_few(mismatches, drawn):
        return None
    return features.names[columns[np.argmax(sizes - mismatches)]]


def _thinned(drawn: Labels) -> Labels:
    step = max(-(-len(drawn) // _MOST_ROWS), 1)
    return drawn.subset(np.arange(len(drawn)) % step == 0)


def _mismatches_of_values(values: Array, drawn: Labels) -> Array:
    """For each class, the fewest rows on which it differs from having one of the values."""
    sizes = np.bincount(drawn.codes)
    classes, _, own = _mismatches(drawn.codes, np.unique(values, return_inverse=True)[1], sizes)
    sizes[classes] = np.minimum(own, sizes[classes])
    return sizes


def _mismatches(codes: Array, marks: Array, sizes: Array) -> tuple[Array, Array, Array]:
    """Each class that has a mark, its best mark, and the rows that have only one of the two.

    `codes` and `marks` have an entry for each mark of each row.
    """
    used, places, totals = np.unique(marks, return_inverse=True, return_counts=True)
    pairs, shared = np.unique(codes.astype(np.int64) * len(used) + places, return_counts=True)
    classes, places = np.divmod(pairs, max(len(used), 1))
    mismatches = sizes[classes] + totals[places] - 2 * shared
    order = np.lexsort((mismatches, classes))
    best = order[np.unique(classes[order], return_index=True)[1]]
    return classes[best], used[places[best]], mismatches[best]


def _are_few(mismatches: Array, drawn: Labels) -> bool:
    """Whether the marks miss few rows. One class needs no mark, as it is what the others leave."""
    sizes = np.bincount(drawn.codes)
    # The first member of a class proves nothing: some value of any continuous column marks it.
    n_rarer = len(drawn) - sizes.max() - (len(sizes) - 1)
    if log_binomial(len(drawn), n_rarer) < math.log(_LEAST_ARRANGEMENTS):
        return False
    few = min(_FEW_OF_ALL * len(drawn), _FEW_OF_THE_RARER * n_rarer)
    return bool(mismatches.sum() - mismatches.max() <= few)
