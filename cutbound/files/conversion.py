"""From tables of edges that together exceed memory to one saved graph."""

import math
import os
from collections.abc import Iterable
from numbers import Real
from pathlib import Path

from .._checks import one_of
from .._disk import identity, replacing
from .._progress import advance, reporting, stage
from .._typing import Array, PathLike
from ..errors import InputError
from ..graph.attributes import Weight
from ..graph.container import Graph
from ..graph.edges import READINGS
from ..graph.runs import Runs
from ..graph.saved.block_file import write_block_file
from ..graph.vertices import unless_positions
from .database import database, literal
from .edge_batches import Batches, Pieces
from .formats import format_of
from .missing import Missing
from .readers import read_graph
from .roles import Columns
from .streams import naming
from .tables import Reading

# The most bytes that a row of a batch takes, or an arc that is being sorted.
_BYTES_PER_ROW = 200
_LEAST_FOR_DUCKDB = 250_000_000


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
        needs room for about three times as much.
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
    check_name(output)
    one_of("symmetrize", symmetrize, READINGS)
    if not (isinstance(memory, Real) and 0 < memory < math.inf):
        raise InputError(f"memory= is a number of gigabytes above 0, not {memory!r}.")
    files, reading = _files_in(paths), Reading(sep, header, columns, encoding, worksheet)
    with reporting("Converting", progress):
        if not _are_tables(files, encoding):
            options = vars(reading) | {"missing": missing, "weight": weight}
            read_graph(files[0], symmetrize=symmetrize, **options).save(output)
            return Graph.load(output)
        with replacing(Path(output)) as draft:
            folder, size = draft.parent, math.ceil(memory * 1e9 / _BYTES_PER_ROW)
            settings = f"""SET temp_directory = {literal(str(folder / "spill"))};
                SET memory_limit = '{max(memory * 1e9 / 2, _LEAST_FOR_DUCKDB):.0f} bytes'"""
            pieces = Pieces(files[0], folder, size)
            stage("Reading files", len(files))
            for file in files:
                pieces.add(file, reading, weight, settings)
                advance()
            with (folder / "runs").open("w+b") as scratch:
                with database() as (sql, _):
                    sql.execute(settings)
                    batches = Batches(sql, pieces, missing)
                    runs = Runs(scratch, batches.ids)
                    stage("Grouping edges", len(batches))
                    for batch in batches:
                        runs.add(*batch)
                        advance()
                _write(draft, runs, unless_positions(batches.ids), size, symmetrize)
    return Graph.load(output)


def _write(draft: Path, runs: Runs, ids: Array | None, size: int, symmetrize: str) -> None:
    """Whether most edges are mirrored is known only at the end, so the first rows give a guess."""
    reading = symmetrize
    if symmetrize == "auto":
        next(runs.blocks(size // 16, "sum"), None)
        reading = runs.reading
    write_block_file(draft, runs.blocks(size, reading), ids, reading)
    if symmetrize == "auto" and reading != runs.reading:
        _write(draft, runs, ids, size, runs.reading)


def check_name(output: PathLike) -> None:
    if Path(output).suffix.lower() != ".cbg":
        raise InputError(f"A saved graph needs a name that ends in .cbg, not {output}.")


def _files_in(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    files: list[Path] = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        files += _tables_under(path) if path.is_dir() else [path]
    if not files:
        raise InputError("There is no table of edges to convert. Name at least one file.")
    seen = set()
    for file in files:
        if str(file) != "-":
            file.stat()  # so that a slip in the last name costs no time
        if (key := identity(file) or file) in seen:
            raise InputError(f"{file} is named twice, which would double its edges.")
        seen.add(key)
    return files


def _tables_under(folder: Path) -> list[Path]:
    """Spark and its like keep their own notes in names that start with a point or an underscore."""
    entries = (path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "_")))
    return [
        file
        for path in entries
        for file in (_tables_under(path) if path.is_dir() else [path])
        if file.suffix.lower() != ".cbg"
    ]


def _are_tables(files: list[Path], encoding: str | None) -> bool:
    for file in files:
        with naming(file):
            if (kind := format_of(file, encoding)) != "table" and len(files) > 1:
                raise InputError(
                    f"Only tables can be joined, and this is {kind}. Convert it alone."
                )
    return kind == "table"
