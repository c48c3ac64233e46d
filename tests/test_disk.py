"""An output appears whole or not at all, and a failure names it."""

import errno
import sys
from pathlib import Path

import pytest

from cutbound._disk import replacing


@pytest.fixture
def output(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    return tmp_path / "out.csv"


def write(path, then=lambda: None):
    with replacing(path) as draft:
        draft.write_text("new")
        then()
    return draft


def test_the_draft_is_made_in_the_folder_whose_access_list_it_must_have(output):
    assert write(output).parent == output.parent.resolve()
    assert [path.read_text() for path in output.parent.iterdir()] == ["new"]


def test_a_failure_leaves_only_the_old_file(output):
    with pytest.raises(ZeroDivisionError):
        write(output, lambda: 1 / 0)
    assert [path.read_text() for path in output.parent.iterdir()] == ["old"]


def test_a_missing_folder_is_reported_under_the_outputs_name(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        write(tmp_path / "gone" / "out.csv")
    assert caught.value.filename == str(tmp_path / "gone" / "out.csv")


def test_a_file_that_is_open_in_excel_is_named_with_the_remedy(output, monkeypatch):
    def refuse(draft, target):
        raise PermissionError(errno.EACCES, "Access denied", str(draft), None, str(target))

    if sys.platform != "win32":
        monkeypatch.setattr(Path, "replace", refuse)
    with output.open(), pytest.raises(PermissionError, match="Excel has it open") as caught:
        write(output)
    assert caught.value.filename == str(output)
    assert [path.read_text() for path in output.parent.iterdir()] == ["old"]
