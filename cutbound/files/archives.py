"""NumPy archives with the arrays `n`, `edges` (m by 2) and, if wanted, `weights` and `labels`."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from .._typing import Array
from ..graph.container import Graph
from ..graph.labels import partial_labels


def archived_graph(path: Path, symmetrize: str) -> Graph:
    arrays = _load(path, required=("n", "edges"), optional=("weights",))
    n, edges = arrays["n"], arrays["edges"]
    if n.size != 1 or edges.ndim != 2 or edges.shape[1] != 2:
        raise ValueError(
            f"n must be one number and edges have two columns, not the shapes {n.shape} "
            f"and {edges.shape}."
        )
    return Graph.from_edges(*edges.T, arrays.get("weights"), n=n.item(), symmetrize=symmetrize)


def archived_labels(path: Path, graph: Graph) -> dict[Any, Any]:
    if graph.ids.dtype.kind not in "iu" or not np.array_equal(graph.ids, np.arange(graph.n)):
        raise ValueError("An archive's labels go by position, so the graph must be an archive too.")
    given = partial_labels(graph, _load(path, required=("labels",))["labels"])
    return dict(zip(given.vertices.tolist(), given.values.tolist(), strict=True))


def _load(
    path: Path, required: tuple[str, ...], optional: tuple[str, ...] = ()
) -> dict[str, Array]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            for name in required:
                if name not in archive:
                    raise ValueError(
                        f"The archive has no array named {name}, only {archive.files}."
                    )
            return {name: archive[name] for name in required + optional if name in archive}
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ValueError(f"This is not a whole .npz archive ({error}).") from None
