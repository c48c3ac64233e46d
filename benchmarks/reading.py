"""Reading five million rows, beside pandas' `read_csv` and `factorize`, which build no graph."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Result, race

import cutbound as cb

_IDS = 10**6


def with_pandas(path: Path, as_text: bool) -> tuple[np.ndarray, pd.Index, pd.DataFrame]:
    """Ids stay as typed only if read as text: by default, pandas takes 007 for 7."""
    table = pd.read_csv(path, dtype={"source": str, "target": str} if as_text else None)
    return *pd.factorize(pd.concat([table["source"], table["target"]])), table


def check(graph: cb.Graph, codes: np.ndarray, ids: pd.Index, table: pd.DataFrame) -> None:
    """The same ids, and the same total weight at each."""
    ends = codes.reshape(2, -1)
    weights = np.asarray(table.get("weight", 1)) * (ends[0] != ends[1])
    strengths = np.bincount(codes, np.tile(weights, 2))
    assert graph.n == len(ids)
    assert np.allclose(graph.strengths[graph.positions(ids.astype(str).tolist())], strengths)


def results(options: Namespace, as_text: bool = True) -> Iterator[Result]:
    rng, n_rows = np.random.default_rng(options.seed), 5 * _IDS
    ends = rng.integers(_IDS, size=(2, n_rows))
    names = np.array([f"user{i}" for i in range(_IDS)], object)
    tables = {
        "numbers": {"source": ends[0], "target": ends[1]},
        "names": {"source": names[ends[0]], "target": names[ends[1]]},
        "weights": {"source": ends[0], "target": ends[1], "weight": rng.random(n_rows).round(4)},
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, columns in tables.items():
            cb.write_table(path := Path(folder, "edges.csv"), columns)
            contenders = {
                "cutbound": partial(cb.read_graph, path),
                "pandas": partial(with_pandas, path, as_text),
            }
            times, answers = race(contenders, seconds=3)
            check(answers["cutbound"], *answers["pandas"])
            yield Result(name, n_rows, times)
