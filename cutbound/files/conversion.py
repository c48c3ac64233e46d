"""From tables of edges that together exceed memory to one saved graph."""

import math
from collections.abc import Iterable, Iterator
from numbers import Real
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from .._checks import one_of
from .._disk import replacing
from .._progress import advance, reporting, stage
from .._typing import PathLike
from ..errors import InputError, blaming
from ..graph.attributes import Weight
from ..graph.container import Graph
from ..graph.edges import READINGS
from ..graph.runs import Runs
from ..graph.saved.block_file import write_block_file
from ..graph.vertices import unless_positions
from .edges.numbering import NumberedEdges
from .formats import format_of
from .graphs import read_graph
from .missing import Missing
from .streams import files_in
from .tables import Reading

# The most bytes that a row of a piece takes, or an arc that is being sorted.
_BYTES_PER_ROW = 200


def convert(
    paths: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    missing: Missing = None,
    weight: Weight = None,
    symmetrize: str = "auto",
    memory: float = 1,
    progress: bool | None = None,
    **options: Any,
) -> Graph:
    """Save the graph that `read_graph` would make of these tables, without holding its edges.

    Parameters
    ----------
    paths
        Tables of source, target and perhaps weight, as text or Parquet; or folders of them. One
        file of any other graph format will do too, and is read into memory.
    output
        A name that ends in ``.cbg``. The file appears whole or not at all. Meanwhile its folder
        needs room for up to six times as much.
    missing, weight, symmetrize, options
        As in `read_graph`, whose `sep`, `header`, `columns`, `encoding` and `worksheet` are the
        options. They apply to every table.
    memory
        About how many gigabytes to spend on the edges in hand. The ids take more.

    Returns
    -------
    Graph
        The saved graph, as `Graph.load` opens it.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "1.csv").write_text("source,target\\na,b\\n")
    ...     _ = pathlib.Path(folder, "2.csv").write_text("source,target\\nb,c\\n")
    ...     convert(folder, f"{folder}/graph.cbg")
    Graph(3 vertices, 2 edges, total weight 2)
    """
    if Path(output).suffix.lower() != ".cbg":
        raise InputError("A saved graph needs a name that ends in .cbg.", file=output)
    one_of("symmetrize", symmetrize, READINGS)
    if not (isinstance(memory, Real) and 0 < memory < math.inf):
        raise InputError(f"must be gigabytes, above 0, not {memory!r}.", argument="memory")
    source: Any = list(paths) if isinstance(paths, Iterator) else paths
    files, reading = files_in(source), Reading(**options)
    with reporting("Converting", progress):
        if not _are_tables(files, reading.encoding):
            options |= {"missing": missing, "weight": weight, "symmetrize": symmetrize}
            read_graph(files[0], **options).save(output)
            return Graph.load(output)
        size = math.ceil(memory * 1e9 / _BYTES_PER_ROW)
        # The system removes the scratch files however the process ends. On Windows they have names,
        # and the dot keeps them from being read as a part of the folder that is converted.
        with (
            replacing(Path(output)) as draft,
            TemporaryFile(dir=draft.parent, prefix=".") as spill,
            TemporaryFile(dir=draft.parent, prefix=".") as scratch,
        ):
            edges = NumberedEdges(source, reading, weight, missing, size, spill)
            with blaming(files[0] if len(files) == 1 else None):
                runs = Runs(scratch, edges.ids)
                stage("Grouping edges", edges.n_pieces)
                for piece in edges:
                    runs.add(piece.sources, piece.targets, piece.weights)
                    advance()
                spill.truncate(0)
                _write(draft, runs, edges, size, symmetrize)
    return Graph.load(output)


def _write(draft: Path, runs: Runs, edges: NumberedEdges, size: int, symmetrize: str) -> None:
    """Save the sorted rows, and again if they were read in the wrong way.

    Whether the edges are mirrored is known only at the end, so the first rows give a guess.
    """

    def verdict() -> tuple[str, bool | None]:
        if symmetrize != "auto":
            return symmetrize, False
        return runs.reading, False if runs.is_mirrored else edges.is_directed

    if symmetrize == "auto":
        next(runs.blocks(size // 16, "sum"), None)
    ids, written = unless_positions(edges.ids), None
    while written != verdict():
        reading, was_directed = written = verdict()
        notes = {"was_directed": was_directed}
        write_block_file(draft, runs.blocks(size, reading), ids, reading, notes=notes)


def _are_tables(files: list[Path], encoding: str | None) -> bool:
    for file in files:
        with blaming(file):
            if (kind := format_of(file, encoding)) and len(files) > 1:
                raise InputError(
                    f"Only tables can be joined, and this is {kind}. Convert it alone."
                )
    return kind is None
