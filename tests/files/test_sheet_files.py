"""Sheets go out to reviewers and come back, and nothing that they typed is lost."""

import csv

import numpy as np
import openpyxl
import pytest
from oracles import DATA

import cutbound as cb
from cutbound.files.labels import read_sheet
from cutbound.files.sheets import holds_answers, is_blank_sheet, write_sheet
from cutbound.labels.sheet import CANT_TELL, CHOSEN, Sheet

IDS = ["007", "7", "=1+1", "# 4", "Zoë", "1234567890123456789", *(f"v{i}" for i in range(20))]
GRAPH = cb.Graph.from_edges(range(25), range(1, 26), ids=IDS).with_columns(
    {"name": [f"Name of {node}" for node in IDS], "class": ["x", None] * 13}
)
ENDINGS = [".csv", ".tsv.gz", ".xlsx", ".parquet"]


def batch(nodes, number=1, first=1, labels=None, **more):
    columns = {"node": nodes, "draw": range(first, first + len(nodes))}
    columns |= {"batch": [number] * len(nodes), "label": labels or [None] * len(nodes)}
    return Sheet.of(columns | more, GRAPH.n)


def rows_of(sheet):
    columns = sheet.nodes, sheet.labels, sheet.draws, sheet.batches, sheet.campaign
    return list(zip(*(column.tolist() for column in columns), strict=True))


@pytest.mark.parametrize("name", ["sheet_v1.csv", "sheet_v1.xlsx"])
def test_version_1_still_opens(name):
    assert rows_of(read_sheet(DATA / name, GRAPH)) == [
        ("007", "red", 1, 1, None),
        ("=1+1", None, 2, 1, None),
        ("1234567890123456789", CANT_TELL, 3, 1, None),
        ("# 4", "blue", 4, 1, None),
        ("Zoë", "blue", CHOSEN, 2, "a note"),
    ]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_sheet_gains_rows_and_labels(tmp_path, ending):
    file = tmp_path / f"sheet{ending}"
    write_sheet(file, batch(IDS[:3]), GRAPH)
    assert is_blank_sheet(file, GRAPH)
    assert not is_blank_sheet(file)
    assert not holds_answers(file)
    first = batch(IDS[:3], labels=["=a", None, CANT_TELL])
    second = batch(IDS[3:6], 2, 4, campaign=["k"] * 3)
    for sheet in first, second, first, batch(IDS[:3]):
        write_sheet(file, sheet, GRAPH)
    assert rows_of(read_sheet(file, GRAPH)) == rows_of(first) + rows_of(second)
    assert holds_answers(file)
    assert not is_blank_sheet(file, GRAPH)
    before = file.read_bytes()
    with pytest.raises(ValueError, match="which b would replace"):
        write_sheet(file, batch(IDS[:3], labels=["b", "b", None]), GRAPH)
    assert file.read_bytes() == before


def test_what_reviewers_typed_stays(tmp_path):
    file = tmp_path / "sheet.csv"
    typed = 'Round one\nDraw;Node;Label;Batch;My notes;\n2;7;;1;"- a;b";x\n\n'
    typed += "1;007;Can\u2019t Tell;1;;\n"
    file.write_text(typed, "utf-8-sig")
    write_sheet(file, batch(["007", "7", "# 4"], labels=[CANT_TELL, "red", None]), GRAPH)
    assert list(csv.reader(file.read_text("utf-8").splitlines(), delimiter=";")) == [
        ["\ufeffRound one"],
        ["Draw", "Node", "Label", "Batch", "My notes", "", "name", "class"],
        ["2", "7", "red", "1", "- a;b", "x", "Name of 7", ""],
        [""] * 8,
        ["1", "007", "Can\u2019t Tell", "1", "", "", "Name of 007", "x"],
        ["3", "# 4", "", "1", "", "", "Name of # 4", ""],
    ]
    file.write_text(file.read_text("utf-8").replace('"# 4"', "# 4"), "utf-8")
    assert cb.read_labels(file, GRAPH) == {"7": "red", "007": None, "# 4": None}


def test_notes_in_a_workbook_stay(tmp_path):
    write_sheet(file := tmp_path / "sheet.xlsx", batch(IDS[:2]), GRAPH)
    book = openpyxl.load_workbook(file)
    book.active.insert_rows(1, 2)
    book.active["A1"], book.active["H4"], book.active["B5"] = "Two\nlines", 2.5, "red "
    book.save(file)
    write_sheet(file, batch(IDS[2:3], 2, 3), GRAPH)
    cells = openpyxl.load_workbook(file).active
    assert [cells[at].value for at in ("A1", "H4", "B5", "A6")] == [
        "Two\nlines",
        2.5,
        "red",
        "=1+1",
    ]
    assert cells["A6"].data_type == "s"
    assert read_sheet(file, GRAPH).answers() == {"7": "red"}


@pytest.mark.parametrize("extra", ["a second worksheet", "formulas", "comments"])
def test_a_workbook_is_not_written_again_if_that_loses_anything(tmp_path, extra):
    write_sheet(file := tmp_path / "sheet.xlsx", batch(IDS[:2]), GRAPH)
    book = openpyxl.load_workbook(file)
    if extra == "formulas":
        book.active["B2"] = '=IF(1, "red")'
    elif extra == "comments":
        book.active["B2"].comment = openpyxl.comments.Comment("Is it red?", "")
    else:
        book.create_sheet()["A1"] = "Instructions"
    book.save(file)
    before = file.read_bytes()
    with pytest.raises(ValueError, match=extra):
        write_sheet(file, batch(IDS[2:3], 2, 3), GRAPH)
    assert file.read_bytes() == before
    assert not is_blank_sheet(file, GRAPH)


@pytest.mark.parametrize(
    "content",
    [
        b"node,species,notes\n7,cat,\n",
        b"node,label\n7,\n",
        b"node,label,draw,batch\n7,caf\xe9,1,1\n",
        b"node,label,draw,batch\nother,a,1,1\n",
        b"# only a note\n",
    ],
)
def test_another_file_is_never_replaced(tmp_path, content):
    (file := tmp_path / "sheet.csv").write_bytes(content)
    assert not is_blank_sheet(file, GRAPH)
    assert holds_answers(file) == (b"draw" in content)
    with pytest.raises(ValueError, match=r"sheet\.csv: "):
        write_sheet(file, batch(IDS[:2]), GRAPH)
    assert file.read_bytes() == content


@pytest.mark.parametrize(
    "text",
    [
        "Ask Sam\nnode,label,draw,batch\n7,,1,1\n",
        "node,label,draw,batch,notes\n7,,1,1,hard\n",
        "node,label,draw,batch,name\n7,,1,1,another name\n",
        "node,label,draw,batch\n7,,1,1\n# to do\n",
        "node,label,draw,batch\n7,,1,1,hard\n",
    ],
)
def test_any_typing_makes_a_sheet_not_blank(tmp_path, text):
    (file := tmp_path / "sheet.csv").write_text(text)
    assert not is_blank_sheet(file, GRAPH)


def test_several_sheets_each_in_its_own_layout(tmp_path):
    (first := tmp_path / "a.txt").write_text("label;draw;batch;node;id;class\n1;2;1;7;;z\n")
    write_sheet(second := tmp_path / "b.parquet", batch(["007"], labels=[1]), GRAPH)
    assert cb.read_labels([first, second], GRAPH) == {"7": "1", "007": "1"}
    with pytest.raises(ValueError, match=r"a\.txt: The row with draw 1 "):
        cb.read_labels(first, GRAPH)


def test_a_drawn_row_is_never_left_out(tmp_path):
    rows = "".join(f"v{rank},a,{rank},1\n" for rank in range(1, 9))
    (file := tmp_path / "s.csv").write_text(f"node,label,draw,batch\n{rows}1.23457E+18,,9,1\n")
    with pytest.raises(ValueError, match=r"no vertex 1\.23457E\+18 \(line 10\).* Restore"):
        read_sheet(file, GRAPH)


def test_a_campaigns_classes_are_compared_as_text(tmp_path):
    for _ in range(2):
        write_sheet(tmp_path / "s.csv", batch(IDS[:2], labels=[np.int64(1), 2]), GRAPH)
    assert read_sheet(tmp_path / "s.csv", GRAPH).labels.tolist() == ["1", "2"]
