"""`convert` must give just what `read_graph` gives for the same rows in one file."""

import json
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

import cutbound as cb
from cutbound.cli import main
from cutbound.files.database import database
from cutbound.graph.runs import Runs

RNG = np.random.default_rng(0)
ENDS = RNG.integers(60, size=(2, 900))
IDS = {
    "positions": np.arange(60),
    "with gaps": 3 * np.arange(60) + 1,
    "hashes": RNG.integers(-(2**62), 2**62, 60),
    "unsigned": RNG.integers(2**63, 2**64, 60, dtype=np.uint64),
    "text": np.array([f"é{number}" for number in range(60)], object),
    "padded": np.array([f"{number:02}" for number in range(0, 600, 10)], object),
}
WEIGHTS = {"none": None, "whole": RNG.integers(3, size=900), "floats": RNG.random(900)}
SMALL = 4e-5  # gigabytes, for batches of 200 rows


def described(graph):
    arrays = graph.ids, graph.tails, graph.heads, graph.weights
    return [array.tolist() for array in arrays], graph.weights.dtype, graph.symmetrize


def written(folder, ending, sources, targets, weights=None):
    """One file of all rows, and a folder of three parts."""
    columns = {"source": sources, "target": targets}
    columns |= {} if weights is None else {"weight": weights}
    cb.write_table(whole := folder / f"whole{ending}", columns)
    (parts := folder / "parts").mkdir()
    (parts / "_SUCCESS").touch()
    for number, rows in enumerate(np.split(np.arange(len(sources)), [50, 120])):
        cb.write_table(parts / f"{number}{ending}", {k: v[rows] for k, v in columns.items()})
    return whole, parts


@pytest.mark.parametrize(
    ("ids", "weights", "ending"),
    [
        ("positions", "none", ".parquet"),
        ("positions", "floats", ".csv"),
        ("with gaps", "whole", ".parquet"),
        ("hashes", "floats", ".parquet"),
        ("unsigned", "none", ".parquet"),
        ("text", "floats", ".parquet"),
        ("text", "none", ".csv.gz"),
        ("padded", "whole", ".csv"),
    ],
)
def test_parts_give_the_graph_of_the_whole(tmp_path, ids, weights, ending):
    whole, parts = written(tmp_path, ending, *IDS[ids][ENDS], WEIGHTS[weights])
    graph, expected = cb.convert(parts, tmp_path / "g.cbg", memory=SMALL), cb.read_graph(whole)
    assert described(graph) == described(expected)
    assert graph.total_weight == pytest.approx(expected.total_weight)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["g.cbg", "parts", whole.name]


@pytest.mark.parametrize(
    ("mirrored", "symmetrize", "reading"),
    [(slice(30), "auto", "sum"), (slice(30, None), "auto", "max"), (slice(30), "max", "max")],
)
def test_mirrors_are_judged_on_all_rows(tmp_path, mirrored, symmetrize, reading):
    path = np.array([np.arange(300), np.arange(300) + 1])
    whole, parts = written(tmp_path, ".parquet", *np.hstack([path, path[::-1, mirrored]]))
    graph = cb.convert(parts, tmp_path / "g.cbg", memory=SMALL, symmetrize=symmetrize)
    assert graph.symmetrize == reading
    assert described(graph) == described(cb.read_graph(whole, symmetrize=symmetrize))


def test_files_may_differ_in_their_types(tmp_path):
    cb.write_table(tmp_path / "a.parquet", {"source": [10], "target": [9], "weight": [2]})
    (tmp_path / "b.csv").write_text("weight;source;target\n0,5;x;10\n")
    graph = cb.convert(tmp_path, tmp_path / "g.cbg")
    assert described(graph)[0] == [["10", "9", "x"], [0, 0], [1, 2], [2, 0.5]]


@pytest.mark.parametrize("word", [-1, "unknown"])
def test_a_stand_in_is_asked_about(tmp_path, word):
    ends = IDS["positions" if word == -1 else "text"][ENDS]
    ends[1, 500:510] = word
    whole, parts = written(tmp_path, ".parquet", *ends)
    with pytest.raises(ValueError, match="may stand for no vertex"):
        cb.convert(parts, tmp_path / "g.cbg")
    graph = cb.convert(parts, tmp_path / "g.cbg", missing=word, memory=SMALL)
    assert described(graph) == described(cb.read_graph(whole, missing=word))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("source,target\nb,c\n", r"2\.csv: Only some of the files have weights"),
        ("source,target,weight\nb,c,-1\n", "'b'-'c' has the weight -1"),
        ("source,target,weight\nb,,1\n", r"2\.csv: Line 2 has no target"),
        (f"source,target,weight\nb,c,{2**62}\n", "may add up to 2"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n", "Only tables"),
    ],
)
def test_a_bad_file_leaves_the_old_output(tmp_path, second, message):
    (tmp_path / "1.csv").write_text("source,target,weight\na,b,1\n")
    (tmp_path / "2.csv").write_text(second)
    (output := tmp_path / "g.cbg").write_text("old")
    with pytest.raises(ValueError, match=message):
        cb.convert(tmp_path, output)
    assert output.read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 3


def test_slips_in_the_arguments(tmp_path):
    (file := tmp_path / "e.csv").write_text("source,target\na,b\n")
    with pytest.raises(ValueError, match=r"ends in \.cbg"):
        cb.convert(file, file)
    with pytest.raises(ValueError, match="named twice"):
        cb.convert([file, tmp_path], tmp_path / "g.cbg")
    with pytest.raises(ValueError, match="gigabytes"):
        cb.convert(file, tmp_path / "g.cbg", memory="2GB")
    with pytest.raises(FileNotFoundError):
        cb.convert([file, tmp_path / "absent.csv"], tmp_path / "g.cbg")


def test_ctrl_c_leaves_no_spill(tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    _, parts = written(tmp_path, ".parquet", *ENDS)
    before = set(tmp_path.rglob("*"))
    monkeypatch.setattr(Runs, "_gathered", interrupted)
    assert main(["convert", str(parts), "-o", str(tmp_path / "g.cbg")]) == 130
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("room", [1000, 10_000])
def test_a_full_disk_leaves_no_spill(tmp_path, room):
    resource = pytest.importorskip("resource")
    written(tmp_path, ".parquet", *ENDS)
    before = set(tmp_path.rglob("*"))
    done = subprocess.run(
        [sys.executable, "-B", "-m", "cutbound", "convert", "parts", "-o", "g.cbg"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        check=False,
    )
    assert done.returncode == 2
    assert done.stderr.endswith("File too large.\n")
    assert set(tmp_path.rglob("*")) == before


def test_the_command_replaces_a_saved_graph(tmp_path, capsys):
    whole, parts = written(tmp_path, ".csv", *ENDS)
    cb.Graph([[0, 1], [1, 0]]).save(output := tmp_path / "g.cbg")
    assert main(["convert", *map(str, parts.glob("*.csv")), "-o", str(output), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["n_edges"] == cb.read_graph(whole).n_edges
    assert described(cb.read_graph(output)) == described(cb.read_graph(whole))


def test_ctrl_c_while_duckdb_fetches_is_ctrl_c():
    with pytest.raises(KeyboardInterrupt), database():
        raise RuntimeError("Query interrupted")


def test_sigterm_keeps_its_status_whatever_duckdb_calls_it(tmp_path, monkeypatch):
    def terminated(*_):
        with suppress(SystemExit):
            signal.raise_signal(signal.SIGTERM)
        with database():
            raise RuntimeError("Query interrupted")

    _, parts = written(tmp_path, ".csv", *ENDS)
    before = set(tmp_path.rglob("*"))
    monkeypatch.setattr("cutbound.files.edges.cells.Batches", terminated)
    with pytest.raises(SystemExit, match="143"):
        main(["convert", str(parts), "-o", str(tmp_path / "g.cbg")])
    assert set(tmp_path.rglob("*")) == before
