"""What we write reads back in every format, and a workbook or a wide table is no trap."""

import csv
import datetime
import io
import unicodedata
import zipfile
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from suites import with_any_file_name

import cutbound as cb
from cutbound.files import streams
from cutbound.files.nodes import read_node_table
from cutbound.files.tables import workbook as workbooks
from cutbound.files.tables.tidying import blocks_of, tidied

NAMES = ["t.csv", "t.tsv.gz", "t.parquet", "t.xlsx"]
PIECES = [*"=+-@'\",;|#% \t\r\n\u00a0\ufeff1aé\x04", "_x0041_", "<r>", "</r>", "node", "NA"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=3
)


@pytest.mark.filterwarnings("ignore:.*(look alike|differ only|Nearly all)")
@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=settings().max_examples // 40)
@given(st.lists(TEXTS, min_size=2, max_size=8, unique_by=lambda t: unicodedata.normalize("NFC", t)))
@example(["% x", " pad", "pad", "a\rb", "a\r\n# b\n", "007", "7", "1e5", "=1", "'=1", "<r>a</r>"])
def test_any_id_and_class_reads_back(tmp_path_factory, name, texts):
    file, reverse = tmp_path_factory.mktemp("out") / name, texts[::-1]
    cb.write_table(file, {"source": texts[1:], "target": texts[:-1]})
    graph = cb.read_graph(file, missing=())
    assert (sorted(graph.ids.tolist()), graph.n_edges) == (sorted(texts), len(texts) - 1)
    cb.write_table(file, {"node": texts, "label": reverse})
    assert read_node_table(file, missing=()).ids.tolist() == texts
    assert cb.read_predictions(file)["label"].tolist() == reverse


@pytest.mark.parametrize("name", NAMES)
def test_any_column_name_reads_back(tmp_path, name):
    names = ["node", "a b", 'x"); DROP', "select", "=1", "two\nlines", "a,b;c\td", "# é"]
    cb.write_table(tmp_path / name, {name: [name, None] for name in names} | {"node": ["a", "b"]})
    columns = read_node_table(tmp_path / name).columns
    assert {name: cells.tolist() for name, cells in columns.items()} == {
        name: [name, None] for name in names[1:]
    }


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("t.csv", pd.read_csv),
        ("t.xlsx", partial(pd.read_excel, engine="openpyxl")),
        ("t.parquet", pd.read_parquet),
    ],
)
def test_other_programs_read_what_we_write(tmp_path, name, read):
    frame = pd.DataFrame(
        {"node": [" a", "b\nc"], "n": [1, 2**40], "x": [0.1, np.nan], "given": [True, False]}
    )
    cb.write_table(tmp_path / name, frame)
    pd.testing.assert_frame_equal(read(tmp_path / name), frame)


@pytest.mark.parametrize("name", ["r.html", "t.json", "t.xlsx.gz", "t.csv.bz2", "t.png"])
def test_an_ending_that_we_do_not_write(tmp_path, name):
    with pytest.raises(ValueError, match="cannot be written as a table"):
        cb.write_table(tmp_path / name, {"node": [1]})
    assert not list(tmp_path.iterdir())


@given(
    st.lists(st.lists(TEXTS, min_size=2, max_size=2), min_size=1, max_size=4),
    st.sampled_from(",;\t "),
    st.sampled_from(["", " ", " \u00a0 "]),
    st.sampled_from(["\n", "\r", "\r\n", '\n# a 5" note\n']),
)
def test_quoted_cells_survive_tidying_in_any_blocks(rows, sep, pad, end):
    def quoted(cell):
        return pad + '"{}"'.format(cell.replace('"', '""')) + pad

    text = "".join(sep.join(map(quoted, row)) + end for row in rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "_BLOCK", 1 if '"' not in end else len(text))
        tidy = "".join(tidied(block, sep) for block in blocks_of(io.StringIO(text, "")))
    read = [row[:2] for row in csv.reader(io.StringIO(tidy, ""), delimiter=sep) if row]
    if end == "\r\n":  # which a file from Windows has within its cells too
        read, rows = (repr(cells).replace("\\r\\n", "\\n") for cells in (read, rows))
    assert read == rows


def test_a_workbook_holds_text_as_text(tmp_path):
    ids = ["007", "=1+1", "http://a.example", "1-2"]
    cb.write_table(file := tmp_path / "t.xlsx", {"node": ids, "n": [2**62 + 1, 1, 2, 3]})
    _, *rows = openpyxl.load_workbook(file).active.rows
    assert [(row[0].value, row[0].data_type, row[0].number_format) for row in rows] == [
        (text, "s", "@") for text in ids
    ]
    assert [row[1].value for row in rows[:2]] == [str(2**62 + 1), 1]


def workbook(path, **rows_of):
    book = openpyxl.Workbook()
    for name, rows in rows_of.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


EDGES = [["Two\nlines"], [], [None, "To", "From", "Weight"], [None, 7, "007 ", 1.25]]


def test_a_workbook_as_people_fill_it(tmp_path):
    day = datetime.date(2024, 3, 1)
    nodes = [["id", "seen", "class"], [7.0, day, True], ["007", "#N/A", " b"]]
    file = workbook(tmp_path / "t.xlsx", about=[["Read me"]], edges=EDGES, nodes=nodes)
    graph = cb.read_graph(file)
    assert (graph.ids.tolist(), graph.total_weight) == (["007", "7"], 1.25)
    assert cb.read_labels(file, graph) == {"7": "true", "007": "b"}
    assert read_node_table(file).columns["seen"].tolist() == ["2024-03-01", "#N/A"]


def test_the_worksheet_is_never_guessed(tmp_path):
    file = workbook(tmp_path / "t.xlsx", old=EDGES, new=[*EDGES, [], [None, 7, 8]])
    with pytest.raises(ValueError, match=r"'old' or 'new'.*worksheet="):
        cb.read_graph(file)
    assert cb.read_graph(file, worksheet="old").n == 2
    with pytest.raises(ValueError, match="Row 6 has no weight"):
        cb.read_graph(file, worksheet="new")
    with pytest.raises(ValueError, match="no worksheet 'other'"):
        cb.read_graph(file, worksheet="other")


def test_ids_that_a_spreadsheet_has_rounded(tmp_path):
    rows = [["source", "target"], [1234567890123456789.0, 1], [1234567890123456788.0, 2]]
    with pytest.raises(ValueError, match="may have rounded"):
        cb.read_graph(workbook(tmp_path / "t.xlsx", edges=rows))


def test_a_workbook_past_a_limit_is_refused(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "a"
    book.save(file := tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match="row 1,048,576 and column 16,384"):
        cb.read_graph(file)
    with pytest.raises(ValueError, match="1,048,576 rows"):
        cb.write_table(file, {"node": np.zeros(2**20, bool)})
    with pytest.raises(ValueError, match="32,767 characters"):
        cb.write_table(file, {"node": ["a" * 40_000]})
    cb.write_table(file, {"source": ["a" * 30_000] * 40, "target": range(40)})
    monkeypatch.setattr(workbooks, "MOST_UNPACKED_BYTES", 10**6)
    with pytest.raises(ValueError, match="the limit is 1 MB"):
        cb.read_graph(file)
    with zipfile.ZipFile(file := workbook(file, edges=EDGES), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/spare.xml", bytes(2 * 10**6))
    with pytest.raises(ValueError, match="unpacks to 2 MB"):
        cb.read_graph(file)


def test_a_damaged_workbook(tmp_path):
    whole = (file := workbook(tmp_path / "t.xlsx", edges=EDGES)).read_bytes()
    for content in b"", b"a,b\n", whole[:-30], whole[:99] + bytes(900) + whole[999:]:
        file.write_bytes(content)
        with pytest.raises(ValueError, match="not a whole Excel workbook"):
            cb.read_graph(file)


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_ten_thousand_columns(tmp_path, name):
    spare = {f"measurement number {i}": ["x", "y"] for i in range(9_997)}
    cb.write_table(file := tmp_path / name, spare | {"node": [0, 1], "to": [1, 2], "from": [0, 1]})
    assert cb.read_graph(file, columns=["from", "to"]).n == 3
    assert len(read_node_table(file).columns) == 9_999


@pytest.mark.parametrize("run", ["1", "(", " ", "'", '""', "\u00a0", "A"])
def test_long_runs_of_one_character(tmp_path, run):
    """Quadratic patterns would take minutes over these."""
    cell = f"-{run * (120_000 // len(run))}x"
    (file := tmp_path / "t.csv").write_text(
        f"{cell}\nsource,target,{cell}\n{cell}, b,{cell}\n", "utf-8"
    )
    graph = cb.read_graph(file)
    cb.write_table(file, {"node": graph.ids, "label": graph.ids})
    assert cb.read_labels(file, graph) == {cell: cell, "b": "b"}


@pytest.mark.parametrize("n_cells", [5, 9, 18])
def test_a_long_line_far_down(tmp_path, n_cells):
    top = "from,to" + ",note" * n_cells + "\n" + "a,b\n" * 300
    (file := tmp_path / "t.csv").write_text(top + "b,c" + f",{'x' * 100_000}" * n_cells + "\nc,d\n")
    assert cb.read_graph(file).n_edges == 3


@with_any_file_name
def test_a_parquet_path_is_never_a_pattern(tmp_path):
    for folder, source in ("x\\y", "a"), ("x/y", "other"):
        (tmp_path / folder).mkdir(parents=True)
        cb.write_table(tmp_path / folder / "[e].parquet", {"source": [source], "target": ["b"]})
    assert cb.read_graph(tmp_path / "x\\y" / "[e].parquet").ids.tolist() == ["a", "b"]
