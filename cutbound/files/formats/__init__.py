"""Graph formats other than tables. A file's ending tells which it has, or else its first words."""

import re
from pathlib import Path
from typing import Any, cast

from ...errors import InputError
from ...graph.attributes import Weight
from ...graph.container import Graph
from ...graph.edge_list import EdgeList
from ...graph.foreign import edge_list, reweighted
from ..streams import STANDARD_INPUT, open_text, text_ending
from .archives import archived_edges
from .dimacs import PROBLEM, dimacs_edges
from .konect import bipartite_edges
from .market import market_edges
from .markup import gexf_edges, gml_edges, graphml_edges, pajek_edges
from .metis import metis_edges

# Formats whose edges have at most one number, and formats whose edges have named attributes.
_PLAIN_READERS = {
    "Matrix Market": market_edges,
    "METIS": metis_edges,
    "DIMACS": dimacs_edges,
    "KONECT": bipartite_edges,
}
_TEXT_READERS = {"GML": gml_edges, "Pajek": pajek_edges}
_XML_READERS = {"GraphML": graphml_edges, "GEXF": gexf_edges}

_ENDINGS = {
    ".mtx": "Matrix Market",
    ".graphml": "GraphML",
    ".gexf": "GEXF",
    ".gml": "GML",
    ".metis": "METIS",
    ".paj": "Pajek",
}
# Endings such as .net, .max and .xml are also given to other files, and many files have none.
_OPENINGS = {
    "Matrix Market": r"%+(?i:MatrixMarket)\s",
    "KONECT": r"%[ \t]*bip\s",
    "GraphML": r"\s*+(?=<)[\s\S]*?<(\w+:)?graphml[\s>]",
    "GEXF": r"\s*+(?=<)[\s\S]*?<(\w+:)?gexf[\s>]",
    "GML": r"(?:\s*+(?:#|Creator\s|Version\s).*+)*+\s*+graph\s*+\[",
    "Pajek": r"(?i:(?:\s*+(?:%|\*network).*+)*+\s*+\*vertices[ \t]++\d)",
    "DIMACS": rf"(?:\s*+c.*+)*+\s*+{PROBLEM.pattern}$",
}
_METIS_OPENING = re.compile(r"(?:\s*+%.*+)*+\s*+\d++(?:[ \t]++\d++){1,3}[ \t]*+$", re.MULTILINE)
_OPENING_LENGTH = 1 << 16


def format_of(file: Path, encoding: str | None) -> str | None:
    """The name of a format, or None for a table."""
    if file.suffix.lower() in (".npz", ".cbg"):
        return file.suffix.lower()
    ending = "" if file.is_dir() else text_ending(file)
    if ending in _ENDINGS:
        return _ENDINGS[ending]
    opening = _opening(file, encoding)
    for name, pattern in _OPENINGS.items():
        if re.match(pattern, opening, re.MULTILINE):
            return name
    if ending == ".graph" and _METIS_OPENING.match(opening):
        return "METIS"
    if opening.startswith("<?xml"):
        raise InputError("This is XML, but neither GraphML nor GEXF. Export it as one of those.")
    return None


def edges_in(file: Path, kind: str, encoding: str | None, weight: Weight) -> EdgeList:
    if kind == ".npz":
        return archived_edges(file, weight)
    if kind == ".cbg":
        return edge_list(Graph.load(file), weight=weight)
    with open_text(file, encoding) as text:
        if kind in _PLAIN_READERS:
            return reweighted(_PLAIN_READERS[kind](text), weight)
        if kind in _TEXT_READERS:
            return _TEXT_READERS[kind](text.read().lstrip("\ufeff"), weight)
        if encoding is None:  # XML declares its own
            return _XML_READERS[kind](cast(Any, text).buffer.read(), weight)
        undeclared = re.sub(r"\A\ufeff?<\?xml[^>]*>", "", text.read())
        return _XML_READERS[kind](undeclared.encode(), weight)


def _opening(file: Path, encoding: str | None) -> str:
    """The start of a text file. It is empty for a pipe, which can be read only once."""
    if file == STANDARD_INPUT or not file.is_file():
        return ""
    try:
        with open_text(file, encoding) as text:
            return text.read(_OPENING_LENGTH)
    except InputError:
        return ""
