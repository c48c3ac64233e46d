import runpy
from pathlib import Path

import pytest

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_an_example_gives_a_true_and_useful_bound(example, capsys):
    names = runpy.run_path(str(example))
    result = names["result"]
    error = (result.labels != names["truth"])[~result.given].mean()
    assert error <= result.bound <= names.get("TARGET", 0.2)
    assert "With 95% confidence" in capsys.readouterr().out
