"""METIS graphs: a line of counts, and then a line for each vertex that lists its neighbours."""

import re
from typing import IO

import numpy as np

from ..._typing import Array
from ...errors import InputError
from ...graph.edge_list import EdgeList
from ...graph.edges import directed
from ...graph.weights import unit_weights
from .number_lines import checked_blocks, from_one, vertex_count

# Vertices, edges; flags for vertex sizes, vertex weights and edge weights; weights per vertex.
_COUNTS = re.compile(r"\s*(\d+)\s+(\d{1,18})(?:\s+([01]{1,3})(?:\s+(\d{1,3}))?)?\s*", re.ASCII)
_COMMENT = re.compile(r"^[ \t]*+%.*\n", re.MULTILINE)


def metis_edges(text: IO[str]) -> EdgeList:
    """The edges of a METIS file. The ids are its numbers, from 1."""
    try:
        return _edges(text)
    except UnicodeError:
        raise
    except ValueError as error:
        raise InputError(
            f"Its ending says METIS, but it is no such graph. {error} If it is a list of edges, "
            "give it the ending .txt."
        ) from None


def _edges(text: IO[str]) -> EdgeList:
    n_lines, line = next(
        ((number, line) for number, line in enumerate(text, 1) if line.strip()[:1] not in "%"),
        (0, ""),
    )
    if not (counts := _COUNTS.fullmatch(line)):
        raise InputError("Its first line must count the vertices and the edges.")
    n, m = vertex_count(counts[1]), int(counts[2])
    has_size, has_weights, is_weighted = map(int, (counts[3] or "").zfill(3))
    n_weights = has_weights * max(int(counts[4] or 1), 1)
    names = ["size"] * has_size + [f"weight{turn + 1}" for turn in range(n_weights)]

    numbers, lengths = _rows(text, n_lines)
    if lengths[n:].any():
        raise InputError(f"It announces {n:,} vertices but has lines for more.")
    # Editors strip the empty lines of the last vertices.
    lengths = np.pad(lengths[:n], (0, max(n - len(lengths), 0)))
    degrees, odd = np.divmod(lengths - len(names), 1 + is_weighted)
    if (is_short := (degrees < 0) | (odd > 0)).any():
        raise InputError(f"The line of vertex {is_short.argmax() + 1} lacks a weight.")
    leading = (np.cumsum(lengths) - lengths)[:, None] + np.arange(len(names))
    columns = dict(zip(names, numbers[leading].T, strict=True))
    neighbors, *weights = np.delete(numbers, leading.ravel()).reshape(-1, 1 + is_weighted).T
    if len(neighbors) != 2 * m:
        raise InputError(f"It announces {m:,} edges, but lists {len(neighbors):,} of their ends.")

    sources = np.repeat(np.arange(n), degrees)
    if (is_loop := sources + 1 == neighbors).any():
        raise InputError(f"Vertex {neighbors[is_loop][0]} is its own neighbour.")
    pairs = directed(
        n, sources, from_one(neighbors, n), weights[0] if weights else unit_weights(2 * m)
    )
    if (differs := pairs.forward != pairs.backward).any():
        tail, head = pairs.tails[differs][0] + 1, pairs.heads[differs][0] + 1
        raise InputError(f"Vertices {tail} and {head} disagree about the edge between them.")
    return EdgeList(pairs.tails, pairs.heads, pairs.forward, n, np.arange(1, n + 1), False, columns)


def _rows(text: IO[str], n_lines: int) -> tuple[Array, Array]:
    """All numbers end to end, and how many each line has."""
    numbers, lengths = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    row = r"(?:\d{1,18}+\b[ \t]*+)++|%.*"
    for block in checked_blocks(text, n_lines, row, "list of whole numbers"):
        rows = _COMMENT.sub("", block)
        characters = np.frombuffer(rows.encode(), np.uint8)
        is_digit = characters >= ord("0")
        last_digits = np.flatnonzero(is_digit[:-1] & ~is_digit[1:])
        line_ends = np.flatnonzero(characters == ord("\n"))
        lengths.append(np.diff(np.searchsorted(last_digits, line_ends), prepend=0))
        if len(last_digits):
            numbers.append(np.fromstring(rows, np.int64, sep=" "))
    return np.concatenate(numbers), np.concatenate(lengths)
