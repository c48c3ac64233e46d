"""Machine labels mean the same in every form, and reviewers never see them."""

import numpy as np
import pandas as pd
import pytest

import cutbound as cb
from cutbound.labels.predictions import as_machine_labels

ITEMS = pd.DataFrame(
    {
        "id": list("dcba"),
        "text": ["one", "two", "three", "four"],
        "LLM guess": ["Spam", "ham", None, "ham"],
        "sureness": ["90%", "0,5", "", "1"],
    }
)
GRAPH = cb.Graph.from_table(ITEMS)
TABLE = pd.DataFrame(
    {"node": list("acdz"), "label": ["ham", "ham", "Spam", "x"], "confidence": [100, 50, 90, 1]}
)


@pytest.mark.parametrize("form", ["names", "text", "frame", "file"])
def test_every_form_gives_the_same_labels_and_confidences(tmp_path, form):
    cb.write_table(file := tmp_path / "guesses.csv", TABLE)
    sources = {"names": ("LLM guess", "sureness"), "text": "llm_guess,Sureness", "frame": TABLE}
    machine = as_machine_labels(GRAPH, sources.get(form, str(file)))
    vertices = machine.labels.vertices
    found = zip(
        GRAPH.ids[vertices], machine.labels.values, machine.confidence[vertices], strict=True
    )
    assert sorted(found) == [("a", "ham", 1), ("c", "ham", 0.5), ("d", "Spam", 0.9)]


def test_classes_take_the_reviewers_spelling_and_pool_their_scores():
    scores = np.array([[0.5, 0.3, 0.2], [0.2, 0.5, 0.3], [0.2, 0.2, 0.6], [1, 0, 0]])
    model = cb.Prediction.from_scores(GRAPH, ["SPAM", "Spam", "eggs"], scores)
    machine = as_machine_labels(GRAPH, model).matched(np.array(["ham", "spam"], object))
    assert machine.labels.values.tolist() == ["spam", "spam", "eggs", "spam"]
    np.testing.assert_allclose(machine.scores[:, 1], [0.8, 0.7, 0.4, 1], atol=1e-6)


def test_reviewers_never_see_their_columns(tmp_path):
    sheet, file = cb.draw_sheet(GRAPH, 4), tmp_path / "sheet.csv"
    cb.write_sheet(file, sheet, GRAPH, machine_labels=["LLM guess", "sureness"])
    assert set(pd.read_csv(file)) & set(ITEMS) == {"text"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("guess", "'guess' is neither"),
        (["LLM guess", "text"], "holds no numbers"),
        ("text,text,text", "at most two"),
        (["x"] * 3, "3 values for 4"),
        ({"p": "x", "q": "x"}, "ids that the graph lacks"),
        ([None] * 4, "holds no label"),
    ],
)
def test_bad_machine_labels(source, message):
    with pytest.raises(cb.InputError, match=f"machine_labels.*{message}"):
        as_machine_labels(GRAPH, source)


def test_confidences_in_the_place_of_given_are_refused_with_the_right_advice(tmp_path):
    (file := tmp_path / "p.csv").write_text("id,guess,sureness\na,x,0.9\nb,y,0.4\n")
    with pytest.raises(cb.InputError, match=r"sureness.* holds fractions") as caught:
        cb.read_predictions(file, columns=["id", "guess", "sureness"])
    ((columns, _),) = caught.value.candidates
    assert cb.read_predictions(file, columns=columns)["confidence"].tolist() == [0.9, 0.4]


def confidences_in(form, cells, folder):
    items = pd.DataFrame({"node": list("abcd"), "label": list("xyxy"), "confidence": cells})
    if form == "columns":
        return as_machine_labels(cb.Graph.from_table(items), "label,confidence").confidence
    if form == "frame":
        return as_machine_labels(cb.Graph.from_table(items[["node"]]), items).confidence
    cb.write_table(file := folder / "guesses.csv", items)
    return cb.read_predictions(file).columns.get("confidence")


@pytest.mark.parametrize("form", ["columns", "frame", "file"])
def test_one_odd_confidence_costs_no_other(tmp_path, form):
    wide = ["\uff10\uff0e\uff19", "\uff18\uff10\uff05", "0.7", "n/a"]
    assert confidences_in(form, wide, tmp_path).tolist() == [0.9, 0.8, 0.7, 0]
    with pytest.warns(cb.InputWarning, match="no number in 1 cell, such as 'o.8'"):
        found = confidences_in(form, ["0.9", "o.8", "0.7", "0.6"], tmp_path)
    assert found.tolist() == [0.9, 0, 0.7, 0.6]


@pytest.mark.parametrize("form", ["frame", "file"])
def test_confidences_in_words_are_dropped_aloud(tmp_path, form):
    with pytest.warns(cb.InputWarning, match="holds no numbers"):
        assert confidences_in(form, ["high", "low", "high", ""], tmp_path) is None


@pytest.mark.parametrize("form", ["columns", "frame", "file"])
def test_a_blank_ranks_last_among_log_probabilities(tmp_path, form):
    found = confidences_in(form, [-0.1, np.nan, -2.0, -np.inf], tmp_path)
    assert found[0] > found[1] == found[2] == found[3]


def test_one_odd_cell_does_not_turn_confidences_into_a_mask(tmp_path):
    (file := tmp_path / "p.csv").write_text("id,guess,sureness\na,x,0.9\nb,y,o.4\n")
    with pytest.raises(cb.InputError, match="holds fractions"):
        cb.read_predictions(file, columns=["id", "guess", "sureness"])
