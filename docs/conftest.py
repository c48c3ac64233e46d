import pytest


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    """The manual's examples write files where they run."""
    monkeypatch.chdir(tmp_path)
