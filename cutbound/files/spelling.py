"""Ids and classes as text: what a spelling names, and which spellings look like slips."""

import unicodedata
import warnings
from pathlib import Path
from typing import Any

from ..graph.container import Graph

_WORDS_FOR_UNKNOWN = {"na", "n/a", "#n/a", "nan", "null", "none", "?", "-"}


def id_by_text(graph: Graph) -> dict[str, Any]:
    ids = graph.ids.tolist()
    id_of = dict(zip(map(str, ids), ids, strict=True))
    if len(id_of) < graph.n:
        raise ValueError("Two of the graph's ids read the same as text, so text cannot name them.")
    return id_of


def respelt(id_of: dict[str, Any], nodes: list[str]) -> dict[str, Any]:
    """The nodes that match one id but for the coding of accents, in which systems differ."""
    matches: dict[str, list[Any]] = {}
    for text, vertex in id_of.items():
        if not text.isascii():
            matches.setdefault(unicodedata.normalize("NFC", text), []).append(vertex)
    found = ((node, matches.get(unicodedata.normalize("NFC", node), [])) for node in nodes)
    return {node: vertices[0] for node, vertices in found if len(vertices) == 1}


def warn_of_odd_classes(classes: set[Any], file: Path) -> None:
    spelling_of: dict[str, str] = {}
    for name in sorted(name for name in classes if isinstance(name, str)):
        bare = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if name.casefold() in _WORDS_FOR_UNKNOWN:
            note = f"{name} is read as a class. For an unknown label, leave the cell empty."
        elif (other := spelling_of.setdefault(bare, name)) != name and len(name) > 1:
            note = (
                f"{other} and {name} differ only in letter case, letter forms or a full stop, and "
                "are read as two classes."
            )
        else:
            continue
        warnings.warn(f"{file}: {note}", stacklevel=4)
