"""How tables of any size, and the map of the clusters, are fitted onto a page."""

from collections import Counter
from itertools import accumulate
from typing import Any, NamedTuple

from ..graph.ids import reading_order

_MOST_ROWS, _MOST_COLUMNS, _MOST_MISTAKES = 50, 12, 10
_MAP_ASPECT = 2.4  # its width over its height, as in the style sheet
_PALE, _DARK = (255, 250, 242), (236, 128, 62)  # black text is legible on both


class ClassRows(NamedTuple):
    shown: list[dict[str, Any]]
    folded: list[dict[str, Any]]


class Matrix(NamedTuple):
    """A row for each true class and a column for each predicted one."""

    names: list[Any]
    counts: list[list[int]]  # with a further row and column if there are other classes
    n_others: int
    others_right: int  # of the count where the other classes meet
    mistakes: list[dict[str, Any]]  # the commonest


class Tile(NamedTuple):
    """A rectangle of the map, in percent of the map's width and height."""

    left: float = 0
    top: float = 0
    width: float = 100
    height: float = 100


def class_rows(facts: dict[str, Any]) -> ClassRows:
    """The table of classes. If they are too many, it shows the largest and any the user named."""
    row_of = {row["class"]: row for row in facts["per_class"]}
    rows, options = [row_of[name] for name in reading_order(row_of)], facts["options"]
    if len(rows) > _MOST_ROWS:
        weights = options.get("class_weight")
        named = {str(options.get("focus")), *(weights if isinstance(weights, dict) else ())}
        rows = sorted(rows, key=lambda row: (str(row["class"]) not in named, -row["n_predicted"]))
    return ClassRows(rows[:_MOST_ROWS], rows[_MOST_ROWS:])


def confusion_matrix(cells: list[dict[str, Any]]) -> Matrix:
    """The matrix with these cells. If the classes are too many, the rarest are pooled."""
    sizes: Counter[Any] = Counter()
    for side in "true", "predicted":
        for cell in cells:
            sizes[cell[side]] += cell["count"]
    n_named = len(sizes) if len(sizes) <= _MOST_COLUMNS + 1 else _MOST_COLUMNS
    common = dict(sizes.most_common(n_named))
    names = reading_order(filter(common.__contains__, sizes))
    place_of = {name: place for place, name in enumerate(names)}
    width = min(len(sizes), n_named + 1)
    counts, others_right = [[0] * width for _ in range(width)], 0
    for cell in cells:
        row, column = (place_of.get(cell[side], n_named) for side in ("true", "predicted"))
        counts[row][column] += cell["count"]
        if row == n_named and cell["true"] == cell["predicted"]:
            others_right += cell["count"]
    mistakes = [cell for cell in cells if cell["true"] != cell["predicted"]]
    mistakes.sort(key=lambda cell: -cell["count"])
    n_others = len(sizes) - n_named
    return Matrix(names, counts, n_others, others_right, mistakes[:_MOST_MISTAKES])


def treemap(sizes: list[int], space: Tile | None = None) -> list[Tile]:
    """Tiles that fill the space in order, with areas in proportion to `sizes`."""
    left, top, width, height = space = space or Tile()
    if len(sizes) <= 1:
        return [space] * len(sizes)
    *totals, total = accumulate(sizes)
    n_first = 1 + min(range(len(totals)), key=lambda place: abs(2 * totals[place] - total))
    share = totals[n_first - 1] / total
    if width * _MAP_ASPECT > height:
        first = space._replace(width=share * width)
        second = Tile(left + first.width, top, width - first.width, height)
    else:
        first = space._replace(height=share * height)
        second = Tile(left, top + first.height, width, height - first.height)
    return treemap(sizes[:n_first], first) + treemap(sizes[n_first:], second)


def darkest_doubt(clusters: list[dict[str, Any]]) -> float:
    """The end of the scale. A speck must not pale the rest, nor a faint doubt look alarming."""
    least = sum(cluster["n_predicted"] for cluster in clusters) / 100
    return max([0.05, *(c["doubt"] for c in clusters if c["n_predicted"] >= least)])


def shade(share: float) -> str:
    """A colour from pale at 0 to dark at 1 and above."""
    share = min(share, 1)
    channels = (
        round(pale + share * (dark - pale)) for pale, dark in zip(_PALE, _DARK, strict=True)
    )
    return "#" + bytes(channels).hex()
