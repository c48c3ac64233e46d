"""Pajek networks, through NetworkX.

It merges vertices that share a label, reads all that follows the first section of edges as part of
that section, and drops a weight that it cannot read. So it gets one checked piece at a time.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..errors import InputError
from ..graph.attributes import Weight, by_attribute, listed_weights
from ..graph.edge_list import EdgeList
from .markup import named_vertices, networkx_for
from .number_lines import REAL, check_overflow, count_infinities, from_one, vertex_count
from .vertex_lists import in_numeric_order

_EDGE = re.compile(rf"\d{{1,18}}\s+\d{{1,18}}(\s+({REAL}(\s.*)?|[A-Za-z]+\s.*))?", re.ASCII)
_LONGEST_LINE = 10_000  # NetworkX takes quadratic time to split one
_DRAWING = ("id", "x", "y", "shape")


def pajek_edges(text: str, weight: Weight) -> EdgeList:
    with networkx_for("Pajek") as networkx:
        sections = [section for section in _sections(text) if section[0][0] != "network"]
        if not sections or sections[0][0][0] != "vertices" or len(sections[0][0]) < 2:
            raise InputError('it must begin with a line like "*Vertices 3"')
        n = vertex_count(sections[0][0][1])
        described = dict(_vertex(networkx, line, n) for line in sections[0][1])
        lines = [line for (kind, *_), rows in sections[1:] for line in _edge_lines(kind, rows, n)]
        directions = {not kind.startswith("edges") for (kind, *_), rows in sections[1:] if rows}
        if len(directions) > 1:
            raise InputError("it has both arcs and edges. Make all its lines one or the other")
        arcs = list(_parsed(networkx, ["*vertices 0", "*arcs", *lines]).edges(data=True))
        if len(arcs) != len(lines):
            raise InputError("two of its edges have the same key")
    sources, targets = from_one(np.array([arc[:2] for arc in arcs], np.int64).reshape(-1, 2), n).T
    weights = listed_weights(by_attribute([arc[2] for arc in arcs]), weight)
    check_overflow(weights, count_infinities(text))
    edges = EdgeList(sources, targets, weights, n, np.arange(1, n + 1), True in directions)
    if not described:
        return edges
    numbers = list(range(1, n + 1))
    ids, columns = named_vertices(numbers, [described.get(k, {}) for k in numbers], ["label"])
    return in_numeric_order(edges._replace(ids=ids, columns=columns))


def _parsed(networkx: Any, lines: list[str]) -> Any:
    if max(map(len, lines)) > _LONGEST_LINE:
        raise InputError(f"it has a line of over {_LONGEST_LINE:,} characters")
    return networkx.parse_pajek(lines)


def _sections(text: str) -> list[tuple[list[str], list[str]]]:
    """The words of each heading, and the lines under it."""
    sections: list[tuple[list[str], list[str]]] = []
    for line in map(str.strip, text.split("\n")):
        if line.startswith("*"):
            sections.append((line[1:].lower().split() or [""], []))
        elif line and not line.startswith("%") and sections:
            sections[-1][1].append(line)
    return sections


def _vertex(networkx: Any, line: str, n: int) -> tuple[int, dict[str, Any]]:
    number, *rest = line.split(maxsplit=1)
    if not number.isdecimal() or not 0 < int(number) <= n:
        raise InputError(f"the line {line[:40]} describes none of its {n:,} vertices")
    if not rest:
        return int(number), {}
    [(label, record)] = _parsed(networkx, ["*vertices 1", line]).nodes(data=True)
    return int(number), {"label": label} | {k: v for k, v in record.items() if k not in _DRAWING}


def _edge_lines(kind: str, rows: list[str], n: int) -> Iterator[str]:
    """A line for each edge of a section."""
    if kind in ("edgeslist", "arcslist"):
        rows = [f"{tail} {head}" for tail, *heads in map(str.split, rows) for head in heads]
    elif kind == "matrix":
        matrix = [row.split() for row in rows]
        if len(matrix) != n or any(len(row) != n for row in matrix):
            raise InputError(f"its matrix must have {n:,} rows and columns")
        rows = [
            f"{tail} {head} {value}"
            for tail, row in enumerate(matrix, 1)
            for head, value in enumerate(row, 1)
            if value.strip("0.")
        ]
    elif kind not in ("edges", "arcs"):
        raise InputError(f"it has a section *{kind}. Save the network alone, as .net")
    for row in rows:
        if not _EDGE.fullmatch(row):
            raise InputError(f"the line {row[:40]} is not two vertex numbers and a weight")
        yield row
