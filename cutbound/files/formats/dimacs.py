"""The formats of the DIMACS challenges: flow networks, road networks and plain graphs."""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np

from ...errors import InputError
from ...graph.edge_list import EdgeList
from .number_lines import REAL, checked_blocks, edge_columns, from_one, vertex_count

PROBLEM = re.compile(r"[ \t]*p[ \t]+([a-z]+)[ \t]+([0-9]+)[ \t]+([0-9]{1,18})\s*")

_ARC = rf"a[ \t]++\d{{1,18}}[ \t]++\d{{1,18}}[ \t]++{REAL}"
_EDGE = rf"e[ \t]++\d{{1,18}}[ \t]++\d{{1,18}}(?:[ \t]++{REAL})?"
_TERMINAL = r"n[ \t]++(\d{1,18})[ \t]++([st])"
_LINES = {"max": f"{_ARC}|{_TERMINAL}", "sp": _ARC, "edge": _EDGE, "edges": _EDGE, "col": _EDGE}


def dimacs_edges(text: IO[str]) -> EdgeList:
    """The edges of a DIMACS file. The ids are its numbers, from 1."""
    n_lines, line = next(
        ((number, line) for number, line in enumerate(text, 1) if line.strip()[:1] not in "c"),
        (0, ""),
    )
    if not (problem := PROBLEM.fullmatch(line)):
        raise InputError('A DIMACS file must begin with a line like "p max 4 5", after comments.')
    kind, n, m = problem[1], vertex_count(problem[2]), int(problem[3])
    if kind not in _LINES:
        raise InputError(
            f'This is a DIMACS "{kind}" problem. Only "max", "sp" and "edge" problems are read.'
        )
    terminals: dict[str, int] = {}

    def blocks() -> Iterator[str]:
        for block in checked_blocks(text, n_lines, f"{_LINES[kind]}|c.*", f'line of "p {kind}"'):
            for digits, role in re.findall(rf"^[ \t]*+{_TERMINAL}", block, re.MULTILINE):
                vertex = int(digits)
                if terminals.setdefault(role, vertex) != vertex or not 0 < vertex <= n:
                    raise InputError(f'"n {vertex} {role}" names no vertex, or a second terminal.')
            yield block

    sources, targets, weights = edge_columns(blocks(), skipped="cn", first=1)
    is_directed = kind in ("max", "sp")
    if len(sources) != m:
        raise InputError(
            f"The file announces {m:,} edges but has {len(sources):,}, so it may be cut short. If "
            'it is whole, mend the count in its line "p".'
        )
    return EdgeList(
        from_one(sources, n),
        from_one(targets, n),
        weights,
        n,
        np.arange(1, n + 1),
        is_directed,
        source=terminals.get("s"),
        sink=terminals.get("t"),
    )
