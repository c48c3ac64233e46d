"""Sheets go out to reviewers and come back, and nothing that they typed is lost or misread."""

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import DATA

import cutbound as cb
from cutbound.labels.classes import CANT_TELL, class_finder
from cutbound.labels.sheet import CHOSEN, Sheet

IDS = ["007", "7", "=1+1", "# 4", "Zoë", "1234567890123456789", *(f"v{i}" for i in range(20))]
GRAPH = cb.Graph.from_edges(range(25), range(1, 26), ids=IDS).with_columns(
    {"name": [f"Name of {node}" for node in IDS], "class": ["x", None] * 13}
)


def batch(nodes, number=1, labels=None):
    columns = {"node": nodes, "draw": range(1, len(nodes) + 1), "batch": [number] * len(nodes)}
    return Sheet.of(columns | {"label": labels or [None] * len(nodes)}, GRAPH.n)


def rows_of(sheet):
    columns = sheet.nodes, sheet.labels, sheet.draws, sheet.batches, sheet.campaign
    return list(zip(*(column.tolist() for column in columns), strict=True))


def table(tmp_path, labels, name="l.csv", nodes=IDS[6:]):
    cb.write_table(file := tmp_path / name, {"node": nodes[: len(labels)], "label": labels})
    return file


@pytest.mark.parametrize("name", ["sheet_v1.csv", "sheet_v1.xlsx"])
def test_version_1_still_opens(name):
    assert rows_of(cb.read_sheet(DATA / name, GRAPH)) == [
        ("007", "red", 1, 1, None),
        ("=1+1", None, 2, 1, None),
        ("1234567890123456789", CANT_TELL, 3, 1, None),
        ("# 4", "blue", 4, 1, None),
        ("Zoë", "blue", CHOSEN, 2, "a note"),
    ]


@pytest.mark.parametrize("name", ["sheet_v2.csv", "sheet_v2.xlsx"])
def test_version_2_still_proves_its_draws(name):
    sheet, known = cb.read_sheet(DATA / name, GRAPH), {"v0": "red", "v1": "blue"}
    result = cb.certify(GRAPH, sheet, known=known)
    assert (result.n_labeled, result.n_skipped, result.n_known) == (13, 2, 2)
    with pytest.raises(cb.InputError, match="not for just those"):
        cb.certify(GRAPH, sheet, known={"v0": "red", "v2": "red"} | sheet.answers())


@pytest.mark.parametrize("ending", [".csv", ".tsv.gz", ".xlsx", ".parquet"])
def test_a_sheet_reads_back_with_its_proof(tmp_path, ending):
    sheet = cb.draw_sheet(GRAPH, 26, rng=0)
    cb.write_sheet(file := tmp_path / f"sheet{ending}", sheet, GRAPH, classes=["a", "b, c"])
    again = cb.read_sheet(file, GRAPH)
    again.check_random()
    assert (rows_of(again), again.proofs.tolist()) == (rows_of(sheet), sheet.proofs.tolist())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_rows_are_added_after_every_byte_that_reviewers_typed(tmp_path, encoding):
    typed = 'Round one\r\nDraw;Node;Label;Batch;My notes\r\n2;7;;1;"- a;b"\r\n\r\n1;007;Red ;1;'
    (file := tmp_path / "sheet.csv").write_bytes(before := typed.encode(encoding))
    sheet = Sheet.joined([batch(["007", "7"]), batch(["Zoë", "=1+1"], 2)])
    cb.write_sheet(file, sheet, GRAPH, encoding=None if encoding == "utf-8-sig" else encoding)
    assert file.read_bytes().startswith(before)
    assert file.read_bytes().decode(encoding) == f"{typed}\r\n1;Zoë;;2;\r\n2;'=1+1;;2;\r\n"


@pytest.mark.parametrize(
    "content",
    [
        b"node,species,notes\n7,cat,\n",
        b"node,label\n7,\n",
        b"node,label,draw,batch\n7,caf\xe9,1,1\n",
        b"node,label,draw,batch\nother,a,1,1\n",
        b"node,label,draw,batch\n7,blue,1,1\n",
        b"node,label,draw,batch\n7,,1,1\n",
        b"# only a note\n",
    ],
)
def test_no_cell_of_a_file_is_ever_changed(tmp_path, content):
    (file := tmp_path / "sheet.csv").write_bytes(content)
    with pytest.raises(cb.InputError, match=r"sheet\.csv: "):
        cb.write_sheet(file, batch(["7", "007"], labels=["red", None]), GRAPH)
    assert file.read_bytes() == content


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_a_program_may_fill_in_a_sheet_that_nobody_has_touched(tmp_path, ending):
    cb.write_sheet(file := tmp_path / f"sheet{ending}", batch(IDS[:2]), GRAPH)
    cb.write_sheet(file, batch(IDS[:2], labels=["a", "b"]), GRAPH)
    with pytest.raises(cb.InputError):
        cb.write_sheet(file, batch(IDS[:2], labels=["b", "b"]), GRAPH)
    assert cb.read_labels(file, GRAPH) == {"007": "a", "7": "b"}


def test_several_sheets_each_in_its_own_layout(tmp_path):
    (first := tmp_path / "a.txt").write_text("label;draw;batch;node;id;class\n1;2;1;7;;z\n")
    cb.write_sheet(second := tmp_path / "b.parquet", batch(["007"], labels=[1]), GRAPH)
    assert cb.read_labels([first, second], GRAPH) == {"7": "1", "007": "1"}
    with pytest.raises(cb.InputError, match=r"a\.txt: The row with draw 1 "):
        cb.read_labels(first, GRAPH)


def test_a_drawn_row_is_never_left_out(tmp_path):
    rows = "".join(f"v{rank},a,{rank},1\n" for rank in range(1, 9))
    (file := tmp_path / "s.csv").write_text(f"node,label,draw,batch\n{rows}1.23457E+18,,9,1\n")
    with pytest.raises(cb.InputError, match=r"no vertex 1\.23457E\+18 \(line 10\).* Restore"):
        cb.read_sheet(file, GRAPH)


@pytest.mark.parametrize("classes", [["spam", "not spam"], [f"={i}, or so" for i in range(77)]])
def test_a_batch_comes_back_as_reviewers_leave_it(tmp_path, classes):
    campaign = cb.Campaign(GRAPH, 20, batches=2, classes=classes, machine_labels="class", rng=0)
    file, ids = campaign.save(tmp_path), campaign.pending().tolist()
    book = openpyxl.load_workbook(file)
    cells = book.active
    assert [cell.value for cell in cells[1]] == ["node", "label", "draw", "batch", "name"]
    assert len(cells.data_validations.dataValidation) == 1
    for row, word in enumerate([classes[1].upper(), f" {classes[0]}.", "Can\u2019t tell"], 2):
        cells.cell(row, 2, word).data_type = "s"
    cells["B2"].comment = openpyxl.comments.Comment("Is it?", "")
    cells.delete_rows(7)
    book.create_sheet()["A1"] = "Instructions"
    book.save(file)
    saved, campaign = file.read_bytes(), cb.Campaign.load(GRAPH, tmp_path)
    assert campaign.sheet.labels[:3].tolist() == [classes[1], classes[0], CANT_TELL]
    assert campaign.pending().tolist() == ids[3:]
    assert (campaign.save(tmp_path), file.read_bytes()) == (None, saved)
    with pytest.raises(cb.InputError, match="chosen, not drawn"):
        cb.certify(GRAPH, cb.read_sheet(file, GRAPH, classes=classes))


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("not spam", ["Not Spam", "not_spam", "NOTSPAM.", "not\u00a0 spam", "\uff4eot spam"]),
        (1, ["1", "1.0", "1,00", "01", "1.", "1E+00"]),
        (True, ["TRUE", "true"]),
        ("unknown", ["Unknown"]),
    ],
)
def test_with_classes_an_answer_matches_however_it_is_spelt(tmp_path, name, spellings):
    labels = cb.read_labels(table(tmp_path, spellings), GRAPH, classes=[name, "10", "1.5"])
    assert [(type(label), label) for label in set(labels.values())] == [(type(name), name)]


@given(st.lists(st.text("aA1._ -", min_size=1, max_size=4), min_size=1, max_size=6))
def test_a_class_that_is_spelt_exactly_is_never_taken_for_another(classes):
    assert list(map(class_finder(classes), classes)) == classes


def test_every_other_word_is_named_with_its_row_and_the_nearest_class(tmp_path):
    file = table(tmp_path, ["spam", "spma", "ham", "hma", "spma"])
    message = "'spma' on line 3, line 6 is nearest to 'spam'; 'hma' on line 5 is nearest to 'ham'"
    with pytest.raises(cb.InputError, match=message):
        cb.read_sheet(file, GRAPH, classes=["ham", "spam"])


def test_without_classes_rival_spellings_stop_the_run(tmp_path):
    files = table(tmp_path, ["a", "a", "b"]), table(tmp_path, ["A"], "m.xlsx", IDS[10:])
    with pytest.raises(cb.InputError, match=r"'A' \(row 2 of .*m\.xlsx\)") as caught:
        cb.read_sheet(files, GRAPH)
    assert (caught.value.option, caught.value.candidates[0][0]) == ("classes", ["a", "b"])
    assert set(cb.read_labels(files, GRAPH, classes=["a", "A", "b"]).values()) == {"a", "A", "b"}


def test_two_codings_of_an_accent_are_one_class_and_cant_tell_is_a_skip(tmp_path):
    file = table(tmp_path, ["Zo\u00eb", "Zoe\u0308", "Zo\u00eb", "Cannot tell."])
    assert list(cb.read_labels(file, GRAPH).values()) == ["Zo\u00eb"] * 3 + [None]


def test_all_disagreements_are_listed_at_once(tmp_path):
    files = table(tmp_path, list("aabb")), table(tmp_path, ["b", "a", "a", None], "m.csv")
    with pytest.raises(cb.InputError, match=r"v0 has the label a, and also b; v2 has the label b"):
        cb.read_sheet(files, GRAPH)


@pytest.mark.parametrize(
    ("undrawn", "skip", "n_skipped"),
    [("", "not sure", 3), ("", "?", 3), ("NA", "not sure", 3), ("NA", "NA", 0), ("NA", "?", 16)],
)
def test_words_for_none_in_a_table_of_every_vertex(tmp_path, undrawn, skip, n_skipped):
    file = table(tmp_path, ["a", "b"] * 5 + [skip] * 3 + [undrawn] * 13, nodes=IDS)
    for read in cb.read_sheet, cb.read_labels:
        labels = read(file, GRAPH, missing=["NA", "?", "not sure"])
        assert cb.certify(GRAPH, labels, assume_random=True).n_skipped == n_skipped
