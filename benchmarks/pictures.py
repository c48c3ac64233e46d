"""Labelling problems on photographs, and on generated pictures and volumes."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter
from skimage import data
from skimage.transform import downscale_local_mean

import cutbound as cb

# The weight of an edge inside a flat region. A wrong grey level costs about 10 to 100.
SMOOTHING = {"weak": 8, "strong": 80}


@dataclass(frozen=True)
class Picture:
    name: str
    costs: np.ndarray  # the picture's axes, and then the labels
    weights: list[np.ndarray]  # for each axis

    @property
    def shape(self) -> tuple[int, ...]:
        return self.costs.shape[:-1]

    @property
    def n_edges(self) -> int:
        return sum(weights.size for weights in self.weights)

    def graph(self) -> cb.Graph:
        return cb.grid_graph(self.shape, self.weights)

    def energy(self, labels: np.ndarray, table: np.ndarray | None = None) -> float:
        """From the definition, to check every contender by."""
        labels = labels.reshape(self.shape).astype(int)
        total = np.take_along_axis(self.costs, labels[..., None], -1).sum()
        for axis, weights in enumerate(self.weights):
            here, there = np.delete(labels, -1, axis), np.delete(labels, 0, axis)
            total += (weights * (here != there if table is None else table[here, there])).sum()
        return total.item()


def blobs(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Smooth shapes at four grey levels, under heavy noise."""
    field = gaussian_filter(rng.normal(size=shape), shape[0] / 25)
    levels = np.digitize(field, np.quantile(field, [0.25, 0.5, 0.75]))
    return 50 + 50 * levels + rng.normal(0, 35, shape)


def greys(most_pixels: int, rng: np.random.Generator) -> dict[str, Callable[[], np.ndarray]]:
    side, edge = round(most_pixels ** (1 / 2)), round(most_pixels ** (1 / 3))

    def photograph(load: Callable[[], np.ndarray]) -> np.ndarray:
        grey = np.atleast_3d(load()).mean(axis=2)
        step = -(-max(grey.shape) // side)
        return grey[::step, ::step]

    photographs = {name: getattr(data, name) for name in ("camera", "coffee", "gravel")}
    return {name: partial(photograph, load) for name, load in photographs.items()} | {
        "blobs 2-D": partial(blobs, (side, side), rng),
        "blobs 3-D": partial(blobs, (edge, edge, edge), rng),
    }


def picture_of(name: str, grey: np.ndarray, k: int, smoothing: float, kind: type) -> Picture:
    """Each label is a grey level, and an edge weighs less across a step in the picture."""
    levels = np.quantile(grey, (np.arange(k) + 0.5) / k)
    steps = [np.diff(grey, axis=axis) for axis in range(grey.ndim)]
    spread = 2 * np.mean([np.mean(step**2) for step in steps])
    arrays = [abs(grey[..., None] - levels)]
    arrays += [smoothing * (0.2 + 0.8 * np.exp(-(step**2) / spread)) for step in steps]
    costs, *weights = (np.ceil(a).astype(np.int64) if kind is int else a for a in arrays)
    return Picture(name, costs, weights)


def pictures(
    options: Namespace, most_pixels: int, label_counts: tuple[int, ...], kinds: tuple[type, ...]
) -> Iterator[Picture]:
    for name, load in greys(most_pixels, np.random.default_rng(options.seed)).items():
        grey = load()
        for k in label_counts:
            for strength, smoothing in SMOOTHING.items():
                for kind in kinds:
                    title = f"{name}, {k} labels, {strength}, {kind.__name__}"
                    if options.only in title:
                        yield picture_of(title, grey, k, smoothing, kind)


def stereo_pairs(options: Namespace, label_counts: tuple[int, ...]) -> Iterator[Picture]:
    """Each label is a disparity between two views, and a pixel pays for differing from its match.

    Each pair is shrunk until its disparities fit the labels, and then cropped to fewer rows.
    """
    rng = np.random.default_rng(options.seed)
    for k in label_counts:
        for name, load in {"motorcycle": _motorcycle, "cards": partial(_cards, rng)}.items():
            left, right = load(k)
            if options.only not in (title := f"{name}, {k} labels"):
                continue
            rows = max(options.largest * 3 // 5 // left.shape[1], 1)
            top = max(len(left) - rows, 0) // 2
            left, right = left[top : top + rows], right[top : top + rows]
            columns = np.maximum(np.arange(left.shape[1])[:, None] - np.arange(k), 0)
            costs = np.minimum(abs(left[:, :, None] - right[:, columns]).sum(axis=-1), 60)
            steps = [abs(np.diff(left, axis=axis)).max(axis=-1) for axis in (0, 1)]
            weights = [np.where(step < 8, 24, 12) for step in steps]
            yield Picture(title, np.ascontiguousarray(costs), weights)


def _motorcycle(k: int) -> tuple[np.ndarray, np.ndarray]:
    """A Middlebury pair, whose disparities reach 60 pixels."""
    left, right, _ = data.stereo_motorcycle()
    factors = (64 // k, 64 // k, 1)
    return tuple(downscale_local_mean(view, factors).astype(np.int64) for view in (left, right))


def _cards(rng: np.random.Generator, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Cards cut from a photograph, at random depths before a slanted wall, under noise."""
    right = data.astronaut()[::2, :384].astype(np.int64)
    rows, columns = np.indices(right.shape[:2])
    disparity = rows * (k // 2) // len(right)
    for depth in np.sort(rng.integers(k // 2, k, 8)):
        top, start = rng.integers(right.shape[:2])
        disparity[top : top + 60, start : start + 80] = depth
    left = right[rows, np.maximum(columns - disparity, 0)]
    return left + np.rint(rng.normal(0, 3, left.shape)).astype(np.int64), right
