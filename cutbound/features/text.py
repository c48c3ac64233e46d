"""Short texts as n-grams, which say more than their single words when labels are few."""

from itertools import pairwise
from typing import Any

from .cells import Column
from .columns import WORD, indicators
from .scaling import tf_idf

_GRAM = 4  # characters
_PAIR_WEIGHT = 0.6
# Shorter values are categories or names, and more text would take much time and memory.
_LEAST_MEAN_LENGTH, _MOST_CHARACTERS = 15, 2**25


def is_prose(column: Column) -> bool:
    """Whether a column's texts are worth splitting into n-grams."""
    if column.codes is None or column.numbers is not None:
        return False
    mean_length = sum(map(len, column.texts)) / len(column.texts)
    return _LEAST_MEAN_LENGTH <= mean_length <= _MOST_CHARACTERS / len(column.codes)


def n_grams(column: Column) -> list[Any]:
    """The TF-IDF of the runs of characters within words, and that of the pairs of words."""
    assert column.codes is not None
    texts = [WORD.findall(text) for text in column.texts]
    runs_of = {word: _runs(f" {word} ") for words in texts for word in words}
    runs = [list(dict.fromkeys(run for word in words for run in runs_of[word])) for words in texts]
    pairs = [list(dict.fromkeys(map(" ".join, pairwise(words)))) for words in texts]
    by_runs, by_pairs = (tf_idf(indicators(terms, column.codes)[0]) for terms in (runs, pairs))
    return [by_runs, _PAIR_WEIGHT * by_pairs]


def _runs(word: str) -> list[str]:
    return [word[start : start + _GRAM] for start in range(max(len(word) - _GRAM, 0) + 1)]
