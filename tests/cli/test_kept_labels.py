"""An output replaces only a file that a command wrote, and that nobody has touched."""

import os
import shutil

import openpyxl
import pytest
from oracles import DATA

import cutbound as cb
from cutbound.cli import main

EDGES, LABELS = (str(DATA / "files" / name) for name in ("edges_comma.csv", "labels.csv"))
OUTPUTS = [
    (["certify", EDGES, LABELS, "-o"], "out.csv"),
    (["certify", EDGES, LABELS, "-o"], "out.xlsx"),
    (["certify", EDGES, LABELS, "--report"], "out.html"),
    (["certify", EDGES, LABELS, "--plot"], "out.svg"),
    (["certify", EDGES, LABELS, "--plot"], "out.pdf"),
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


@pytest.mark.parametrize(("command", "name"), OUTPUTS, ids=[f"{c[0]} {n}" for c, n in OUTPUTS])
def test_an_output_that_lost_its_mark_is_known_by_its_content(tmp_path, command, name):
    file, seed = tmp_path / name, ["--seed", "0"]
    status = main([*command, str(file), *seed])
    os.utime(file, (10**9, 10**9))  # as after a checkout, or on a disk that keeps whole seconds
    assert main([*command, str(file), *seed]) == status != 2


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
    file, certify = tmp_path / "out.csv", cb.certify

    def while_someone_saves(*arguments, **keywords):
        shutil.copy(LABELS, file)
        return certify(*arguments, **keywords)

    monkeypatch.setattr(cb, "certify", while_someone_saves)
    for _ in range(2):
        assert main(["certify", EDGES, LABELS, "-o", str(file)]) == 2
        assert file.read_bytes() == (DATA / "files" / "labels.csv").read_bytes()


def test_a_sample_says_what_its_exclusions_need(capsys):
    assert main(["sample", EDGES, "1", "--exclude", LABELS]) == 0
    assert "--known" in capsys.readouterr().err
