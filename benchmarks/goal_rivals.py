"""What a capable analyst would write to reach a goal, and the PAC labels method.

Each gives the share of the rows that people label. None of it calls cutbound.
"""

import csv
import gzip
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse, stats
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

DELTA, CHECKS = 0.05, 40


@dataclass
class Data:
    name: str
    truth: np.ndarray  # codes from 0
    adjacency: sparse.csr_array | None = None
    features: object = None
    text: list[str] | None = None
    guess: np.ndarray | None = None
    sureness: np.ndarray | None = None

    @classmethod
    def read(cls, path: Path) -> "Data":
        name = path.name.partition(".")[0]
        if path.suffix == ".gz":
            with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
                rows = list(csv.DictReader(file))
            columns = {key: [row[key] for row in rows] for key in rows[0]}
            codes = np.unique(columns["truth"] + columns.get("guess", []), return_inverse=True)[1]
            data = cls(name, codes[: len(rows)], text=columns.get("text"))
            if "guess" in columns:
                data.guess, data.sureness = codes[len(rows) :], np.array(columns["sureness"], float)
            return data
        arrays = dict(np.load(path))
        n, edges = int(arrays["n"]), arrays["edges"]
        weights = arrays.get("weights", np.ones(len(edges), np.float32))
        half = sparse.csr_array((weights, edges.T), shape=(n, n))
        features = arrays.get("features")
        if "features_data" in arrays:
            parts = (arrays[f"features_{part}"] for part in ("data", "indices", "indptr"))
            features = sparse.csr_array(tuple(parts), shape=tuple(arrays["features_shape"]))
        name += "" if features is None else ", features"
        return cls(name, arrays["labels"].astype(int), half + half.T, features)

    @property
    def is_quick(self) -> bool:
        scores = len(self.truth) * (self.truth.max() + 1)
        return scores < (600_000 if self.features is None else 50_000)

    @cached_property
    def design(self):
        """The regression's columns, or None where there are only edges."""
        if self.text is not None:
            return TfidfVectorizer(sublinear_tf=True).fit_transform(self.text)
        if self.features is None:
            return None
        own = self.features.astype(np.float32)
        if own.shape[1] > 128:
            own = normalize(TruncatedSVD(128, random_state=0).fit_transform(normalize(own)))
        means = normalize(self.adjacency + sparse.eye_array(len(self.truth)), "l1")
        return np.hstack([own, means @ (means @ own)])

    def probabilities(self, rows: np.ndarray, truth: np.ndarray) -> np.ndarray:
        table = np.zeros((len(truth), truth.max() + 1), np.float32)
        if self.design is None:
            scale = sparse.diags_array(np.maximum(self.adjacency.sum(axis=1), 1e-9) ** -0.5)
            step = (0.9 * scale @ self.adjacency @ scale).astype(np.float32)
            table[rows, truth[rows]] = 1
            seeds = table
            for _ in range(30):
                table = step @ table + seeds
            return normalize(table + 1e-12 * seeds.mean(axis=0), "l1")
        with warnings.catch_warnings(action="ignore"):
            model = LogisticRegression(C=10, tol=1e-3).fit(self.design[rows], truth[rows])
        table[:, model.classes_] = model.predict_proba(self.design)
        return table


def hidden_bounds(n_open: int, n_checked: int, most: int) -> np.ndarray:
    """For each count of misses up to `most`, the exact bound on the unchecked ones."""
    misses = np.arange(most + 1)
    low, high = misses, misses + n_open - n_checked + 1
    while (high - low > 1).any():
        middle = (low + high) // 2
        is_likely = (
            stats.hypergeom.cdf(misses, n_open, np.minimum(middle, n_open), n_checked) >= DELTA
        )
        low, high = np.where(is_likely, middle, low), np.where(is_likely, high, middle)
    return low - misses


def check_and_review(is_fault: np.ndarray, allowance, rng) -> float:
    """The mean labels for a check, and for a review in this order until the bound allows a stop.

    `allowance` turns the faults seen into the hidden ones allowed. The check has the size that
    is best for the true rate of faults at the cut-off, which an analyst would have to guess.
    """
    n, ahead = len(is_fault), np.cumsum(is_fault[::-1])
    allowed = max(allowance(is_fault.sum()), 1)
    start, end = np.searchsorted(ahead, [allowed / 2, allowed])
    rate_at_cut = min(allowed / 2 / max(end - start, 1), 0.5)
    share = (1.645 * np.sqrt(allowed) / (2 * n * rate_at_cut)) ** (2 / 3)
    size = int(min(max(share, 8 / allowed), 0.9) * n)
    bounds, costs = hidden_bounds(n, size, int(allowed * size / (n - size)) + 1), []
    for _ in range(CHECKS):
        is_checked = rng.permutation(n) < size
        misses = np.append(np.cumsum((is_fault & is_checked)[::-1])[::-1], 0)
        seen = misses[0] + np.append(0, np.cumsum(is_fault & ~is_checked))
        can_stop = bounds[np.minimum(misses, len(bounds) - 1)] <= allowance(seen)
        can_stop &= misses < len(bounds)
        stop = can_stop.argmax() if can_stop.any() else n
        costs.append(size + np.count_nonzero(~is_checked[:stop]))
    return float(np.mean(costs))


def first_rows(truth: np.ndarray, rng) -> np.ndarray:
    """A random start that holds two classes."""
    order = rng.permutation(len(truth))
    return order[: max(100, len(truth) // 100, (truth[order] != truth[order[0]]).argmax() + 1)]


def rounds_by_margin(data: Data, rng) -> list[np.ndarray]:
    """For each round, whether each open row is wrong, from the least confident on."""
    n, rows, rounds = len(data.truth), first_rows(data.truth, rng), []
    while len(rows) < n / 2:
        table = data.probabilities(rows, data.truth)
        second, best = np.partition(table, -2, axis=1)[:, -2:].T
        left = rng.permutation(np.setdiff1d(np.arange(n), rows))
        order = left[np.argsort(best[left], kind="stable")]
        rounds.append((table.argmax(axis=1) != data.truth)[order])
        closest = np.argsort((best - second)[left], kind="stable")[: len(rows) // 2]
        rows = np.append(rows, left[closest])
    return rounds


def error_by_hand(rounds: list[np.ndarray], n: int, max_error: float, rng) -> float:
    """It stops learning at the round that is best in hindsight."""
    best = n
    for is_wrong in reversed(rounds):
        spent, allowed = n - len(is_wrong), int(max_error * n)
        least_review = np.count_nonzero(np.cumsum(is_wrong[::-1]) > allowed)
        if spent + least_review < best:
            best = min(best, spent + check_and_review(is_wrong, lambda _, a=allowed: a, rng))
    return best / n


def recall_by_hand(data: Data, focus: int, min_recall: float, rng) -> float:
    """It reviews the likeliest rows until under a tenth of a batch are members."""
    is_member = (data.truth == focus).astype(int)
    n, rows, hit_rate = len(is_member), first_rows(is_member, rng), 1.0
    while True:
        chances = data.probabilities(rows, is_member)[:, 1]
        left = rng.permutation(np.setdiff1d(np.arange(n), rows))
        order = left[np.argsort(-chances[left], kind="stable")]
        if hit_rate < 0.1 or len(rows) > n / 2:
            break
        batch = order[: len(rows) // 2]
        rows, hit_rate = np.append(rows, batch), is_member[batch].mean()
    found, spare = is_member[rows].sum(), 1 / min_recall - 1
    rest = check_and_review(is_member[order] > 0, lambda seen: (found + seen) * spare, rng)
    return (len(rows) + rest) / n


def pac_labels(data: Data, max_error: float, rng) -> float:
    """Candès, Ilyas and Zrnic (2025), with a uniform sample of a fifth of the rows.

    People label that sample, which is drawn with replacement, and every row that is less sure
    than the threshold at which the normal bound on the loss passes `max_error`. That bound is
    the tightest that they offer, and holds only for large samples.
    """
    n, costs = len(data.truth), []
    size, is_wrong = n // 5, data.guess != data.truth
    rates = np.arange(size) / size
    bounds = rates + stats.norm.isf(DELTA) * np.sqrt(rates * (1 - rates) / size)
    n_allowed = np.count_nonzero(bounds <= max_error) - 1
    for _ in range(CHECKS):
        sample = rng.integers(n, size=size)
        sureness = np.sort(data.sureness[sample[is_wrong[sample]]])[::-1]
        threshold = sureness[n_allowed] if n_allowed < len(sureness) else -np.inf
        costs.append(len(np.union1d(sample, np.flatnonzero(data.sureness <= threshold))))
    return float(np.mean(costs)) / n
