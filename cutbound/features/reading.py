"""Vertex features from a node table, or from a matrix that NumPy or SciPy saved."""

from collections.abc import Iterable
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from .._typing import GraphLike, PathLike
from ..errors import InputError, blaming
from ..files.formats.archives import archived_array, opened_archive, sparse_matrix
from ..files.nodes import read_node_table
from ..graph.container import as_graph
from ..graph.values import shown
from .rows import aligned, named_columns, rows_of

_CSR_PARTS = "data", "indices", "indptr"


def read_features(
    path: PathLike,
    graph: GraphLike,
    columns: str | Iterable[str] | None = None,
    *,
    node_column: str | int | None = None,
    **options: Any,
) -> Any:
    """Read what is known about each vertex, to pass as `features`.

    Parameters
    ----------
    path
        A table with a row per vertex, in any order. Or a ``.npy`` or ``.npz`` file of one matrix,
        dense or sparse, whose rows follow ``graph.ids``.
    columns
        The names of the table's columns to use. A table is never taken whole, as it may hold
        the labels or a reviewer's notes.
    node_column
        The table's column of ids, by name or by number from 1, where its name does not tell.
    options
        `sep`, `header`, `encoding` and `worksheet`, as for `read_graph`.

    Returns
    -------
    The matrix, or a dict from name to column, in the order of ``graph.ids``.

    Examples
    --------
    >>> import tempfile
    >>> from cutbound import Graph
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := Path(folder, "nodes.csv")).write_text("id,age,city\\nb,45,Oslo\\na,31,\\n")
    ...     read_features(file, Graph.from_edges(["a"], ["b"]), ["age"])
    {'age': array(['31', '45'], dtype=object)}
    """
    graph = as_graph(graph)
    if Path(path).suffix.lower() in (".npy", ".npz"):
        with blaming(path):
            if columns is not None:
                raise InputError("A matrix has no named columns, and is taken whole.")
            try:
                matrix = _matrix(Path(path))
            except (ValueError, TypeError, SyntaxError, TokenError) as error:
                raise InputError(
                    f"This is no matrix that NumPy or SciPy saved ({error})."
                ) from None
            return aligned(graph, matrix)
    try:
        table = read_node_table(
            path, columns=() if node_column is None else [node_column], **options
        )
    except InputError as error:
        if error.option == "columns":
            error.option, error.candidates = "node_column", []
        raise
    with blaming(path):
        if columns is None:
            names = ", ".join(list(table.columns)[:30])
            raise InputError(f"Name the features, among {names}.", option="columns")
        chosen, rows = named_columns(table.columns, columns), rows_of(graph, table.ids)
        if (rows < 0).any():
            vertex = shown(graph.ids, rows.argmin())
            raise InputError(f"Vertex {vertex} has no row. Add one; its cells may be blank.")
        return {name: cells[rows] for name, cells in chosen.items()}


def _matrix(file: Path) -> Any:
    from scipy.sparse import csr_array

    if file.suffix.lower() == ".npy":
        with file.open("rb") as stream:
            return np.lib.format.read_array(stream)
    with opened_archive(file) as archive:
        if "format" in archive:
            return sparse_matrix(file)
        if "features_data" in archive:
            parts: Any = tuple(archived_array(archive, f"features_{part}") for part in _CSR_PARTS)
            return csr_array(parts, tuple(archived_array(archive, "features_shape")))
        return archived_array(archive, archive.files[0] if len(archive.files) == 1 else "features")
