"""An output replaces only a file that a command wrote, and that nobody has touched."""

import os
import shutil

import openpyxl
import pytest
from oracles import DATA

from cutbound.cli import main, results

EDGES, LABELS = (str(DATA / "files" / name) for name in ("edges_comma.csv", "labels.csv"))
OUTPUTS = [
    (["certify", EDGES, LABELS, "-o"], "out.csv"),
    (["certify", EDGES, LABELS, "-o"], "out.xlsx"),
    (["certify", EDGES, LABELS, "--report"], "out.html"),
    (["certify", EDGES, LABELS, "--plot"], "out.svg"),
    (["sample", EDGES, "3", "-o"], "out.csv"),
    (["cut", EDGES, "-o"], "out.parquet"),
]


@pytest.mark.parametrize(("command", "name"), OUTPUTS, ids=[f"{c[0]} {n}" for c, n in OUTPUTS])
def test_an_output_is_replaced_until_someone_edits_it(tmp_path, capsys, command, name):
    file = tmp_path / name
    assert main([*command, str(file)]) == main([*command, str(file)]) != 2
    status, edited = file.stat(), file.read_bytes()[:-1] + b"!"
    file.write_bytes(edited)
    for _ in "as saved", "with its old time":
        assert main([*command, str(file)]) == 2
        assert "not an untouched output" in capsys.readouterr().err
        assert file.read_bytes() == edited
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_sheet_that_cannot_be_parsed_is_kept_too(tmp_path):
    file = tmp_path / "sheet.xlsx"
    assert main(["sample", EDGES, "3", "-o", str(file)]) == 0
    book = openpyxl.load_workbook(file)
    book.active["B1"], book.active["B2"], book.create_sheet()["A1"] = "verdict", "red", "Notes"
    book.save(file)
    before = file.read_bytes()
    assert main(["certify", EDGES, LABELS, "-o", str(file)]) == 2
    assert file.read_bytes() == before


def test_a_file_that_is_saved_during_the_work_is_kept(tmp_path, monkeypatch):
    file, check = tmp_path / "out.csv", results.check_outputs
    monkeypatch.setattr(results, "check_outputs", lambda o: (shutil.copy(LABELS, file), check(o)))
    for _ in range(2):
        assert main(["certify", EDGES, LABELS, "-o", str(file)]) == 2
        assert file.read_bytes() == (DATA / "files" / "labels.csv").read_bytes()


def test_a_sample_says_what_its_exclusions_need(capsys):
    assert main(["sample", EDGES, "1", "--exclude", LABELS]) == 0
    assert "--known" in capsys.readouterr().err
