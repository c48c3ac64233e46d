"""From Parquet files to certified predictions, on a graph that is never in memory.

Each command runs in a process of its own, and the true error is checked against the bound. With
--workers, `certify` is then timed on that many local threads and on as many Dask workers of one
thread each. The folder needs about 33 bytes an edge. Linux only.
"""

import argparse
import json
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
from harness import header, publish, row

import cutbound as cb

EDGES_PER_VERTEX, EDGES_PER_FILE, MIXING = 20, 10_000_000, 0.7


def generate(folder: Path, n_edges: int, k: int) -> None:
    """Vertex v has the class v mod k, which a share `MIXING` of the edges ignore."""
    n = n_edges // EDGES_PER_VERTEX // k * k
    folder.mkdir()
    for start in range(0, n_edges, EDGES_PER_FILE):
        rng, count = np.random.default_rng(start), min(EDGES_PER_FILE, n_edges - start)
        sources, targets = rng.integers(n, size=(2, count), dtype=np.int32)
        targets += (sources % k - targets % k) * (rng.random(count, np.float32) > MIXING)
        cb.write_table(folder / f"{start:012}.parquet", {"source": sources, "target": targets})


def run(folder: Path, limit: float | None, *words: object) -> tuple[str, dict]:
    """A row with the time and peak memory of a command, and the figures that it printed."""

    def confine() -> None:
        if limit:
            resource.setrlimit(resource.RLIMIT_DATA, (int(limit * 1e9),) * 2)

    command, began = [sys.executable, "-m", "cutbound", *map(str, words), "--json"], time.time()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, preexec_fn=confine) as child:
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{words[0]} failed.")
    seconds, peak = time.time() - began, 1024 * usage.ru_maxrss
    return row(f"`{words[0]}`", f"{seconds:,.1f}", f"{peak / 1e9:.2f}"), json.loads(printed)


def on_one_machine(folder: Path, options: argparse.Namespace) -> str:
    k, command = options.classes, partial(run, folder, options.limit)
    converting, sizes = command("convert", "edges", "-o", "graph.cbg", "--memory", options.memory)
    count = min(options.labels, sizes["n_vertices"] // 10)
    sampling, _ = command("sample", "graph.cbg", count, "--seed", 0, "-o", "blank.parquet")
    duckdb.execute(
        f"""COPY (SELECT * REPLACE (node::BIGINT % {k} AS label) FROM '{folder}/blank.parquet')
        TO '{folder}/sheet.parquet'"""
    )
    certifying, result = command("certify", "graph.cbg", "sheet.parquet", "-o", "out.parquet")
    n_rows, error = duckdb.execute(
        f"""SELECT count(*), avg((label::BIGINT != node % {k})::INT) FILTER (NOT given)
        FROM '{folder}/out.parquet'"""
    ).fetchone()
    assert n_rows == sizes["n_vertices"]
    assert error <= result["bound"] < 1
    table = "\n".join([header("Command", "Seconds", "Peak GB"), converting, sampling, certifying])
    return (
        f"{table}\n\nThe graph has {sizes['n_edges']:,} edges and {n_rows:,} vertices, and takes "
        f"{(folder / 'graph.cbg').stat().st_size / 1e9:.2f} GB. The error is {error:.2%}, and the "
        f"bound {result['bound']:.2%}."
    )


def peak_bytes() -> int:
    """Unlike `ru_maxrss`, it does not start from the parent's."""
    return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def on_dask(folder: Path, n_workers: int) -> str:
    import dask
    from distributed import Client, LocalCluster

    graph = cb.Graph.load(folder / "graph.cbg", mmap=True)
    sheet = cb.read_sheet(folder / "sheet.parquet", graph)
    cb.certify(graph, sheet)  # so that neither side pays for the first reading

    def timed(**options: object) -> tuple[cb.Certificate, float]:
        began = time.time()
        return cb.certify(graph, sheet, n_jobs=n_workers, **options), time.time() - began

    local, local_seconds = timed()
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"temporary-directory": str(folder)}),
        LocalCluster(n_workers=n_workers, threads_per_worker=1, **loopback) as cluster,
        Client(cluster) as client,
    ):
        client.run(lambda: cb.predict and None)
        shared, seconds = timed(client=client)
        peaks = " and ".join(f"{peak / 1e9:.2f}" for peak in client.run(peak_bytes).values())
    assert np.array_equal(local.confidence, shared.confidence)
    assert np.array_equal(local.labels, shared.labels)
    assert local.bound == shared.bound
    return (
        f"`certify` takes {seconds / local_seconds:.2f} times as long on {n_workers} Dask workers "
        f"as on {n_workers} threads. The workers peak at {peaks} GB."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edges", type=float, help="such as 1e8")
    parser.add_argument("--classes", type=int, default=4)
    parser.add_argument("--labels", type=int, default=100_000, help="at most a tenth of all")
    parser.add_argument("--limit", type=float, metavar="GB", help="for each command, as ulimit -d")
    parser.add_argument("--memory", type=float, default=1, metavar="GB", help="for convert")
    parser.add_argument("--workers", type=int, help="also compare threads with Dask")
    parser.add_argument("--folder", help="where to keep the files meanwhile")
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        # In a child, as every later child would inherit this one's peak.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(generate, Path(name, "edges"), int(options.edges), options.classes).result()
        parts = [on_one_machine(Path(name), options)]
        if options.workers:
            parts.append(on_dask(Path(name), options.workers))
    print(text := "\n".join(parts))
    if options.publish:
        publish("docs/benchmarks.md", "stored", text)


if __name__ == "__main__":
    main()
