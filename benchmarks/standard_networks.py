"""Generators of the seven families of networks that people solve, with whole numbers throughout."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter
from skimage import data

# Stands for infinity, as some peers count in 32 bits. No minimum cut here pays it.
UNCUTTABLE = 10**7


@dataclass(frozen=True)
class Instance:
    name: str
    tails: np.ndarray
    heads: np.ndarray
    forward: np.ndarray
    backward: np.ndarray
    costs: np.ndarray  # on the source side, and on the sink side

    @property
    def n(self) -> int:
        return len(self.costs)

    @property
    def is_undirected(self) -> bool:
        return self.forward is self.backward

    def value(self, labels: np.ndarray) -> int:
        """From the definition, to check every contender by."""
        labels = np.asarray(labels[: self.n], np.intp)
        step = labels[self.heads] - labels[self.tails]
        cut = self.forward[step > 0].sum() + self.backward[step < 0].sum()
        return int(cut + self.costs[np.arange(self.n), labels].sum())


def whole(values: np.ndarray) -> np.ndarray:
    return np.rint(values).astype(np.int64)


def pairs_at(shape: tuple[int, ...], offsets: list[tuple[int, ...]]) -> tuple[np.ndarray, ...]:
    """The tails and heads of a grid's edges, one offset after another, and each one's offset."""
    number = np.arange(math.prod(shape), dtype=np.int32).reshape(shape)

    def window(offset: tuple[int, ...], sign: int) -> np.ndarray:
        steps = zip(offset, shape, strict=True)
        return number[
            tuple(slice(max(sign * d, 0), n + min(sign * d, 0)) for d, n in steps)
        ].ravel()

    tails, heads = ([window(offset, sign) for offset in offsets] for sign in (-1, 1))
    kinds = np.repeat(np.arange(len(offsets)), [len(part) for part in tails])
    return np.concatenate(tails), np.concatenate(heads), kinds


def as_costs(gains: np.ndarray) -> np.ndarray:
    """Costs under which each vertex gains this much on the source side."""
    return np.column_stack([np.maximum(-gains.ravel(), 0), np.maximum(gains.ravel(), 0)])


def segmentation(
    name: str, grey: np.ndarray, costs: np.ndarray, smoothing: float, connectivity: int
) -> Instance:
    """An edge weighs less across a step in the picture (Boykov and Jolly, 2001)."""
    steps = itertools.product((-1, 0, 1), repeat=grey.ndim)
    offsets = [s for s in steps if s > (0,) * grey.ndim and np.count_nonzero(s) <= connectivity]
    tails, heads, kinds = pairs_at(grey.shape, offsets)
    squares = (grey.ravel()[tails] - grey.ravel()[heads]) ** 2
    lengths = np.linalg.norm(offsets, axis=1)[kinds]
    weights = 1 + whole(smoothing * np.exp(-squares / (2 * squares.mean())) / lengths)
    return Instance(name, tails, heads, weights, weights, whole(costs).reshape(-1, 2))


def distances(grey: np.ndarray, levels: np.ndarray) -> np.ndarray:
    return abs(grey[..., None] - levels)


def grey_photograph(n: int, rng: np.random.Generator) -> np.ndarray:
    """A photograph, mirrored or cropped to about n pixels, with a little noise."""
    grey = np.atleast_3d(getattr(data, rng.choice(["camera", "coffee", "astronaut"]))()).mean(2)
    side = math.isqrt(n)
    return np.pad(grey, (0, side), "symmetric")[:side, :side] + rng.normal(0, 4, (side, side))


def photograph(n: int, hardness: float, rng: np.random.Generator) -> Instance:
    grey = grey_photograph(n, rng)
    costs = distances(grey, np.quantile(grey, [0.25, 0.75]))
    return segmentation("photograph", grey, costs, 15 * hardness, 2)


def strokes(n: int, hardness: float, rng: np.random.Generator) -> Instance:
    grey = grey_photograph(n, rng)
    costs, length = np.zeros((*grey.shape, 2)), len(grey) // 6
    for stroke in range(8):
        row, column = rng.integers(len(grey) - length, size=2)
        costs[row : row + 4, column : column + length] = np.roll([10**5, 0], stroke)
    return segmentation("strokes", grey, costs, 50 * hardness, 2)


def noisy_blobs(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    field = gaussian_filter(rng.normal(size=shape), shape[0] / 12)
    return 100 + 40 * (field > np.median(field)) + rng.normal(0, 40, shape)


def volume(n: int, hardness: float, rng: np.random.Generator) -> Instance:
    grey = noisy_blobs((round(n ** (1 / 3)),) * 3, rng)
    return segmentation("volume", grey, distances(grey, np.array([100, 140])), 10 * hardness, 3)


def small_grid(n: int, hardness: float, rng: np.random.Generator) -> Instance:
    grey = noisy_blobs((math.isqrt(n),) * 2, rng)
    return segmentation("grid", grey, distances(grey, np.array([100, 140])), 15 * hardness, 1)


def closure(name: str, tails: np.ndarray, heads: np.ndarray, gains: np.ndarray) -> Instance:
    """The source side holds the head of every arc whose tail it holds."""
    forward = np.full(len(tails), UNCUTTABLE)
    return Instance(name, tails, heads, forward, np.zeros_like(forward), as_costs(gains))


def cones(shape: tuple[int, ...], slope: int) -> tuple[np.ndarray, ...]:
    """Five arcs from each voxel toward the start of the last axis."""
    sideways = [(x, y, -slope) for x, y in [(1, 0), (-1, 0), (0, 1), (0, -1)]]
    return pairs_at(shape, [(0, 0, -1), *sideways])[:2]


def surface(n: int, hardness: float, rng: np.random.Generator) -> Instance:
    """The cheapest smooth surface through a volume (Li, Wu, Chen and Sonka, 2006)."""
    side = round((n / 0.75) ** (1 / 3))
    shape = side, side, n // side**2
    field = gaussian_filter(rng.normal(size=shape[:2]), side / 8)
    heights = shape[2] * (0.5 + 0.1 * field / field.std())
    ridge = np.exp(-((np.arange(shape[2]) - heights[..., None]) ** 2) / 8)
    gains = np.diff(whole(60 * ridge + rng.normal(0, 30 * hardness, shape)), axis=2, prepend=0)
    gains[..., 0] = 10**5
    return closure("surface", *cones(shape, 1), gains)


def open_pit(n: int, hardness: float, rng: np.random.Generator) -> Instance:
    """A block can be mined only after the five above it (Lerchs and Grossmann, 1965)."""
    side = round((n / 0.5) ** (1 / 3))
    shape = side, side, n // side**2
    field = gaussian_filter(rng.normal(size=shape), 3)
    ore = np.maximum(field / field.std() - 1.2, 0) * rng.lognormal(0, 0.5, shape)
    return closure("open pit", *cones(shape, 1), whole(160 * hardness * ore - 10))


def stereo(n: int, hardness: float, rng: np.random.Generator) -> Instance:
    """A chain of levels for each pixel, which is cut once (Ishikawa, 2003)."""
    levels, (left, right, _) = 15, data.stereo_motorcycle()
    step = max(round(math.sqrt(left[..., 0].size * levels / n)), 1)
    left, right = (view.mean(axis=2) for view in (left, right))
    mismatch = [abs(left - np.roll(right, 4 * shift, 1))[::step, ::step] for shift in range(16)]
    costs = np.minimum(np.stack(mismatch, axis=2), 30)
    costs = whole(costs + rng.uniform(0, 2, costs.shape))
    shape = (*costs.shape[:2], levels)
    tails, heads, kinds = pairs_at(shape, [(0, 0, 1), (0, 1, 0), (1, 0, 0)])
    forward = np.where(kinds == 0, costs[..., 1:].ravel()[tails], round(3 * hardness))
    gains = np.zeros(shape, np.int64)
    gains[..., 0], gains[..., -1] = costs[..., 0], -costs[..., -1]
    backward = np.where(kinds == 0, UNCUTTABLE, forward)
    return Instance("stereo", tails, heads, forward, backward, as_costs(gains))


def projects(n: int, hardness: float, rng: np.random.Generator) -> Instance:
    """Each project pays, and needs five tools that cost (Rhys, 1970)."""
    half = n // 2
    tails = np.repeat(np.arange(half, dtype=np.int32), 5)
    heads = rng.integers(half, 2 * half, len(tails), dtype=np.int32)
    pay, price = rng.integers(1, 90 + round(10 * hardness), half), rng.integers(1, 100, half)
    return closure("projects", tails, heads, np.concatenate([pay, -price]))


Generator = Callable[[int, float, np.random.Generator], Instance]
# Each with its usual number of vertices.
FAMILIES: dict[Generator, int] = {
    photograph: 675_000,
    strokes: 675_000,
    volume: 176_000,
    surface: 384_000,
    open_pit: 384_000,
    stereo: 415_000,
    projects: 300_000,
}


def instances(scale: float, hardness: float, seed: int, only: str = "") -> Iterator[Instance]:
    for generate, n in FAMILIES.items():
        if only in generate.__name__:
            yield generate(round(scale * n), hardness, np.random.default_rng(seed))
