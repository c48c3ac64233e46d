"""A full disk or a file that is cut short ends a command in one line, and spoils nothing."""

import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.io

import cutbound as cb
from cutbound._marks import mark
from cutbound.cli import main
from cutbound.files.writers import write_table

# A limit on the size of files fails a write as a full disk does. The fonts' cache comes first.
CRAMPED = """
import resource, sys, cutbound.cli
if "--plot" in sys.argv:
    import logging
    logging.disable()
    import cutbound.plot
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
sys.exit(cutbound.cli.main())
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph, truth = cb.datasets.planted_partition(2000, rng=0)
    graph.save("e.cbg")
    np.savez("e.npz", n=graph.n, edges=np.c_[graph.tails, graph.heads], labels=truth)
    scipy.io.mmwrite("e.mtx", graph.to_scipy() * 1.25)
    for name in "e.csv.gz", "e.parquet":
        write_table(name, {"source": graph.tails, "target": graph.heads})
    write_table("l.csv", {"node": graph.ids[::50], "label": truth[::50]})


def last_words(command, stdout=subprocess.DEVNULL):
    pytest.importorskip("resource")
    settings = {"PYTHONUNBUFFERED": "", "PYTHONDONTWRITEBYTECODE": "1", "TMPDIR": os.getcwd()}
    ended = subprocess.run(
        [sys.executable, "-c", CRAMPED, *command.split()],
        env=os.environ | settings,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert ended.returncode == 2, ended.stderr
    (line,) = (line for line in ended.stderr.splitlines() if not line.startswith("cutbound: Read"))
    return line


@pytest.mark.parametrize(
    "command",
    [
        "certify e.cbg l.csv --method tree -o out.csv",
        "cut e.cbg -o out.csv.gz",
        "cut e.cbg -o out.parquet",
        "bound --figure-1 --plot out.pdf",
    ],
)
def test_a_full_disk_leaves_the_earlier_output(tmp_path, command):
    (output := tmp_path / command.split()[-1]).write_text("old")
    mark(output)
    before = set(tmp_path.iterdir())
    assert last_words(command) == f"cutbound: {output.name}: File too large."
    assert (set(tmp_path.iterdir()), output.read_text()) == (before, "old")


def test_a_full_temporary_folder_is_named():
    assert last_words("cut e.csv.gz") == f"cutbound: {os.getcwd()}: File too large."


def test_a_full_standard_output_is_named(tmp_path):
    (tmp_path / "log").write_bytes(bytes(1000))
    with open("log", "a") as log:
        line = last_words("bound --n 9 --n-labeled 3", log)
    assert line == "cutbound: Standard output: File too large."


def test_a_suite_carries_on_after_a_full_disk(tmp_path):
    command = "evaluate e.npz --methods tree --trials 20 -o r.csv"
    assert last_words(command) == "cutbound: r.csv: File too large."
    whole_rows = (tmp_path / "r.csv").read_text().rpartition("\n")[0]
    assert main(command.split()) == 0
    results = (tmp_path / "r.csv").read_text()
    assert results.startswith(whole_rows)
    assert 1 < whole_rows.count("\n") < results.count("\n") == 21


@pytest.mark.parametrize("name", ["e.csv.gz", "e.parquet", "e.npz", "e.cbg", "e.mtx"])
def test_a_file_cut_short_is_refused(tmp_path, capsys, name):
    whole = (tmp_path / name).read_bytes()
    # Text that is cut inside its last number is still well formed.
    nearly_all = whole.rindex(b" ") if name == "e.mtx" else len(whole) - 2
    for size in 0, 20, len(whole) // 2, nearly_all:
        (tmp_path / name).write_bytes(whole[:size])
        assert main(["cut", name]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert line.startswith(f"cutbound: {name}: ")
