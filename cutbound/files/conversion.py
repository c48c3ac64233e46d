"""From tables of edges that together exceed memory to one saved graph."""

import math
import tempfile
from collections.abc import Callable, Iterable, Iterator
from numbers import Real
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from .._checks import one_of
from .._disk import replacing
from .._progress import advance, reporting, stage
from .._typing import Array, PathLike
from ..errors import InputError, blaming
from ..graph.attributes import Weight
from ..graph.container import Graph
from ..graph.edges import READINGS
from ..graph.runs import Runs
from ..graph.saved.block_file import write_block_file
from ..graph.vertices import unless_positions
from .edges.numbering import Keeper, NumberedEdges, Piece
from .formats import format_of
from .graphs import read_graph
from .missing import Missing
from .streams import files_in
from .tables import Columns, Reading

# The most bytes that a row of a piece takes, or an arc that is being sorted.
_BYTES_PER_ROW = 200


def convert(
    paths: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
    encoding: str | None = None,
    worksheet: str | None = None,
    missing: Missing = None,
    weight: Weight = None,
    symmetrize: str = "auto",
    memory: float = 1,
    progress: bool | None = None,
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
    sep, header, columns, encoding, worksheet, missing, weight, symmetrize
        As in `read_graph`. They apply to every table.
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
    files, reading = files_in(source), Reading(sep, header, columns, encoding, worksheet)
    with reporting("Converting", progress):
        if not _are_tables(files, encoding):
            options = vars(reading) | {"missing": missing, "weight": weight}
            read_graph(files[0], symmetrize=symmetrize, **options).save(output)
            return Graph.load(output)
        size = math.ceil(memory * 1e9 / _BYTES_PER_ROW)
        with (
            replacing(Path(output)) as draft,
            _scratch_file(draft) as spill,
            _scratch_file(draft) as scratch,
        ):
            edges = NumberedEdges(source, reading, weight, missing, size, _keeper(spill))
            with blaming(files[0] if len(files) == 1 else None):
                runs = Runs(scratch, edges.ids)
                stage("Grouping edges", len(edges))
                for piece in edges:
                    runs.add(piece.sources, piece.targets, piece.weights)
                    advance()
                spill.truncate(0)
                _write(
                    draft, runs, unless_positions(edges.ids), size, symmetrize, edges.is_directed
                )
    return Graph.load(output)


def _scratch_file(draft: Path) -> BinaryIO:
    """It has no name, so the system removes it however the process ends."""
    return tempfile.TemporaryFile(dir=draft.parent)


def _keeper(spill: BinaryIO) -> Keeper:
    def keep(piece: Piece) -> Callable[[], Piece]:
        start, layout = spill.tell(), [(array.shape, array.dtype) for array in piece]
        spill.writelines(array.data for array in piece)

        def bring_back() -> Piece:
            spill.seek(start)
            return [
                np.frombuffer(spill.read(math.prod(shape) * kind.itemsize), kind).reshape(shape)
                for shape, kind in layout
            ]

        return bring_back

    return keep


def _write(
    draft: Path, runs: Runs, ids: Array | None, size: int, symmetrize: str, is_directed: bool | None
) -> None:
    """Whether the edges are mirrored is known only at the end, so the first rows give a guess."""

    def verdict() -> tuple[str, bool | None]:
        if symmetrize != "auto":
            return symmetrize, False
        return runs.reading, False if runs.is_mirrored else is_directed

    if symmetrize == "auto":
        next(runs.blocks(size // 16, "sum"), None)
    written = None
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
