"""A column gets a role only if one reading is plausible, and nothing is taken for data unasked."""

import logging

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
from oracles import edges_of

import cutbound as cb
from cutbound.files.nodes import as_node_table, read_node_table
from cutbound.files.tables import Reading, open_table
from cutbound.labels.prediction_tables import prediction_table
from cutbound.labels.tables import LABELS


def prediction_columns(frame, columns=()):
    return prediction_table(frame, columns).columns


def label_columns(frame, columns=()):
    with open_table(frame, LABELS, Reading(columns=columns)) as table:
        return table.by_role()


PATH = cb.Graph.from_edges(range(29), range(1, 30))
ENDS = [(v // 3, 7 * v % 11 + 11) for v in range(30)]


def lines(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def named_edges(graph):
    return {(*graph.ids[[u, v]].tolist(), w) for u, v, w in edges_of(graph)}


INDEXED = [(row, *ends) for row, ends in enumerate(ENDS)]


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        (lines(("", "u", "v"), *INDEXED), None, {}),
        (lines(("", 0, 1), *INDEXED), None, {}),
        (lines(("u", "v", "weight"), *((*e, 1) for e in ENDS)), None, {}),
        (lines(("index", "u", "v"), *INDEXED), "may count the rows", {"header": True}),
        (lines(*INDEXED), "may count the rows", {"columns": [2, -1]}),
        (lines(*((*e, 1700000000 + 7 * e[1]) for e in ENDS)), "may be times", {"weight": False}),
        (lines(*((*e, 1999 + e[0]) for e in ENDS)), "may be times", {"columns": [1, 2]}),
        (lines((22, 30), *ENDS), "counts of vertices and edges", {"header": True}),
        (lines((22, 22, 30), *((*e, 1) for e in ENDS)), "counts", {"header": True}),
        (lines((0, 1, 2), *((*e, 1.0) for e in ENDS)), "may be a header", {"header": True}),
        (
            lines((":A", ":B", ":TYPE"), *((*e, "KNOWS") for e in ENDS)),
            r"are no weights.* columns=\[1, 2\]",
            {"columns": [":A", ":B"]},
        ),
        ("".join(f"{u} {v} {{'x': 4}}\n" for u, v in ENDS), "columns=", {"columns": [1, 2]}),
        ("#\tmade by a program\n" + lines(*ENDS).replace(",", "\t"), None, {}),
        ("".join(f'"{u}", \t "{v}" \r\n' for u, v in ENDS), None, {}),
        (
            lines(("from", "to", "a", "b", "c"), *((*e, 0, 1, 0) for e in ENDS)),
            r'a, b or c may hold weights.*"to", "b"\]',
            {"weight": "b"},
        ),
        (
            lines(("from", "to", "weight", "capacity"), *((*e, 5, 1) for e in ENDS)),
            "weight or capacity",
            {"weight": "Capacity"},
        ),
        (
            lines(("from", "src", "to"), *INDEXED),
            "source could be in from or src",
            {"columns": ["src", "to"]},
        ),
        (lines(*ENDS, (3, "NA")), r'Pass missing=\["NA"\]', {"missing": "na"}),
        (lines(*ENDS, (-1, 3)), "'-1' may stand for no vertex", {"missing": [-1]}),
    ],
    ids=lambda value: value[:14] if isinstance(value, str) else "",
)
def test_one_graph_behind_many_traps(read, saved, text, message, options):
    if message:
        with pytest.raises(ValueError, match=message):
            read(saved(text))
    graph = read(saved(text), **options)
    assert named_edges(graph) == {(str(u), str(v), 1) for u, v in ENDS}
    assert graph.ids.tolist() == list(map(str, sorted({*np.ravel(ENDS).tolist()})))


@pytest.mark.parametrize(
    "rows",
    [
        [(v, (v + 1) % 9, 3 + v % 3) for v in range(9)],
        [(0, 1, 3_000_000_000), (1, 2, 5_000_000_000)],
        [(0, 1, 2000), (1, 2, 1900)],
        [(1, 2, 2), (2, 3, 1), (3, 1, 3)],
    ],
)
def test_plain_weights_raise_no_doubt(read, saved, rows):
    assert read(saved(lines(*rows))).total_weight == sum(row[2] for row in rows)


def test_a_missing_end_leaves_its_vertex(read, saved):
    file = saved("source,target\na,b\nc,NULL\nNone,a\n")
    with pytest.raises(ValueError, match=r"""'None' may .* missing=\["NULL", ""\]"""):
        read(file, missing=["NULL"])
    assert read(file, missing=["NULL", ""]).ids.tolist() == ["None", "a", "b", "c"]
    graph = read(file, missing=["NULL", "None"])
    assert (graph.ids.tolist(), graph.n_edges) == (["a", "b", "c"], 1)
    assert read(file, missing=()).n == 5


@pytest.mark.parametrize("ids", [["-20", "-3", "2", "10"], ["2", "007", "10", "9" * 30]])
def test_whole_numbers_are_in_numeric_order(read, saved, ids):
    graph = read(saved(lines(("source", "target"), ids[3:1:-1], ids[1::-1])))
    assert (graph.ids.tolist(), edges_of(graph)) == (ids, [(0, 1, 1), (2, 3, 1)])


@pytest.mark.parametrize("ids", [["a", ""], [1.0, np.nan]])
def test_a_blank_id_in_parquet(read, tmp_path, ids):
    pl.DataFrame({"source": ids[:1] * 2, "target": ids}).write_parquet(tmp_path / "e.parquet")
    with pytest.raises(ValueError, match="Row 2 has no target"):
        read(tmp_path / "e.parquet")


@pytest.mark.parametrize(
    "names",
    [
        ["id", "label", "prediction"],
        ["node", "label", "true_label"],
        ["Node", "predictedClass", "Class"],
        ["node", "label", "label"],
        ["id", "user_id", "label"],
    ],
)
def test_rival_columns(saved, names):
    rows = [[v, 10 + v, "ab"[v % 2]] for v in range(6)]
    file = saved(lines(names, *rows))
    readers = [cb.read_predictions, lambda file, **options: cb.read_labels(file, PATH, **options)]
    for read in readers:
        with pytest.raises(ValueError, match=r"could be in .* or .* columns="):
            read(file)
    assert cb.read_labels(file, PATH, columns=[1, -1]) == {v: "ab"[v % 2] for v in range(6)}
    if len(set(names)) == 3:
        for frame in pd.DataFrame(rows, columns=names), pl.DataFrame(rows, names, orient="row"):
            for columns_of in label_columns, prediction_columns:
                with pytest.raises(ValueError, match="could be in"):
                    columns_of(frame)
                assert columns_of(frame, names[::2])["label"].tolist() == list("ababab")


@pytest.mark.parametrize(
    "text",
    [
        "txId,class\n3,a\n4,b\n",
        "label_source,reviewer_id,node,Label\nx,9,3,a\ny,9,4,b\n",
        "List of nodes, with class\n\n,,\n,node,label\n,3,a\n,4,b\n",
        ",label\n3,a\n4,b\n",
        "label,account\na,3.0\nb,4.0\n",
    ],
)
def test_one_plausible_reading(saved, text):
    assert cb.read_labels(saved(text), PATH) == {3: "a", 4: "b"}


def test_true_labels_beside_our_predictions(saved):
    file = saved("node,label,confidence,given,label_set,true_label\n3,a,1,false,a,b\n")
    assert cb.read_predictions(file)["label"].tolist() == ["a"]
    with pytest.raises(ValueError, match="could be in label or true_label"):
        cb.read_labels(file, PATH)


def test_a_name_that_only_hints_gets_no_role(saved):
    with pytest.raises(ValueError, match="found id, species and class_size"):
        cb.read_labels(saved("id,species,class_size\n7,a,3\n2,b,4\n"), PATH)


def test_row_numbers_are_no_nodes(saved):
    rows = [(row, 20 - row, "a") for row in range(1, 7)]
    with pytest.raises(ValueError, match=r'may count the rows.*\["user", "label"\] if user'):
        cb.read_labels(saved(lines(("id", "user", "label"), *rows)), PATH)
    with pytest.raises(ValueError, match="may count the rows"):
        cb.read_labels(file := saved(lines(("", "label"), *(row[::2] for row in rows))), PATH)
    assert list(cb.read_labels(file, PATH, columns=[1, 2])) == [1, 2, 3, 4, 5, 6]
    named = saved(lines(("id", "name", "label"), *((row, f"n{row}", "a") for row in range(6))))
    assert list(cb.read_labels(named, PATH)) == [0, 1, 2, 3, 4, 5]


def test_a_column_with_another_role_is_no_end(read, saved):
    with pytest.raises(ValueError, match="Expected the columns source and target"):
        read(saved("target,weight\na,1\n"), header=True)


def test_the_columns_that_were_read_are_logged(saved, caplog):
    with caplog.at_level(logging.INFO, "cutbound.files"):
        cb.read_labels(saved("Class,x,ID\na,b,3\n"), PATH)
    assert caplog.messages[0].endswith("table.csv: ID as node, Class as label.")


def test_the_index_of_a_frame():
    frame = pd.DataFrame({"label": ["a", "b"], "given": ["yes", None], "confidence": [1, 0.5]})
    found = {name: column.tolist() for name, column in prediction_columns(frame).items()}
    assert list(found.values()) == [[0, 1], ["a", "b"], [True, False], [1, 0.5]]
    frame = pd.DataFrame({"user": [5, 4], "label": ["a", "b"]})
    assert label_columns(frame)["node"].tolist() == [5, 4]
    assert label_columns(frame.set_index("user"))["node"].tolist() == [5, 4]
    assert label_columns(frame, ["label"])["node"].tolist() == [0, 1]
    with pytest.raises(ValueError, match="index or in user"):
        label_columns(frame[::-1])
    assert as_node_table(frame.set_index("user")).ids.tolist() == [5, 4]


def test_predictions_keep_their_marks_whichever_columns_are_named(saved):
    file = saved("id;a;b;Given;confidence;skipped\n1;x;y;TRUE;0,5;0\n2;x;y;;1;1\n1;x;y;no;0,5;0\n")
    table = cb.read_predictions(file, columns=["id", "b"])
    assert {name: column.tolist() for name, column in table.columns.items()} == {
        "node": ["1", "2"],
        "label": ["y", "y"],
        "given": [True, False],
        "confidence": [0.5, 1],
        "skipped": [False, True],
    }


@pytest.mark.parametrize("word", ["unknown", "NA", "?", "not sure."])
def test_a_stand_in_for_no_label(saved, word):
    file = saved(f"node,label\n1,a\n2,{word}\n")
    with pytest.raises(ValueError, match=r"may stand for no label.*missing="):
        cb.read_labels(file, PATH)
    assert cb.read_labels(file, PATH, missing=word.upper()) == {1: "a", 2: None}
    assert cb.read_labels(file, PATH, missing=()) == {1: "a", 2: word}


@pytest.mark.parametrize("top", ["", "label\n", "# one per vertex\n"])
def test_one_label_per_line(saved, top):
    graph = cb.read_graph(saved(lines(*((v + 1, v) for v in range(1, 12))), "edges.csv"))
    text = top + "".join(f"{v % 5}\n" for v in range(1, 13))
    assert cb.read_labels(saved(text), graph) == {str(v): str(v % 5) for v in range(1, 13)}
    with pytest.raises(ValueError, match="one label for each of the 12"):
        cb.read_labels(saved(text + "1\n"), graph)


def test_blank_lines_among_one_label_per_line(saved):
    graph = cb.Graph.from_edges([0], [1], n=5)
    assert cb.read_labels(saved("\na\n\na\n\n"), graph) == {1: "a", 3: "a"}
    with pytest.raises(ValueError, match="vertices must be numbers"):
        cb.read_labels(saved("a\na\n"), cb.Graph.from_edges(["x"], ["y"]))
    with pytest.raises(ValueError, match="'-1' may stand for no label"):
        cb.read_labels(saved("1\n-1\n1\n-1\n0\n"), graph)


def test_labels_against_a_matrix_that_counts_from_1(tmp_path, saved):
    scipy.io.mmwrite(tmp_path / "g.mtx", PATH.to_scipy())
    graph = cb.read_graph(tmp_path / "g.mtx")
    assert cb.read_labels(saved("0,a\n5,b\n"), graph) == {0: "a", 5: "b"}
    assert cb.read_labels(saved("30,a\n5,b\n"), graph) == {29: "a", 4: "b"}
    with pytest.raises(ValueError, match="base=1, or base=0"):
        cb.read_labels(saved("30,a\n5,b\n"), PATH)
    with pytest.raises(ValueError, match="base=1, or base=0"):
        cb.read_labels(file := saved("1,a\n5,b\n"), graph)
    assert cb.read_labels(file, graph, base=1) == {0: "a", 4: "b"}
    assert cb.read_labels(saved("node,label,draw\n5,a,1\n"), graph) == {5: "a"}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_an_encoding_is_named_and_never_guessed(read, saved, encoding):
    file = saved("source,target\nZoë,b\n", encoding=encoding)
    with pytest.raises(ValueError, match=r"not UTF-8.*encoding="):
        read(file)
    assert read(file, encoding=encoding).ids.tolist() == ["Zoë", "b"]
    with pytest.raises(ValueError, match="not the name of an encoding"):
        read(file, encoding="hex")


def test_node_tables(saved):
    table = read_node_table(saved("Nodes\n,zip,ID,team_id,zip\n0,007,a,1,\n1,,b,1,x\n"))
    assert table.ids.tolist() == ["a", "b"]
    columns = {name: column.tolist() for name, column in table.columns.items()}
    assert columns == {"zip": ["007", None], "team_id": ["1", "1"], "zip (5)": [None, "x"]}
    assert read_node_table(saved("3\n4\n")).ids.tolist() == ["3", "4"]
    assert read_node_table(saved("node\nAnn Lee\n")).ids.tolist() == ["Ann Lee"]
    assert read_node_table(saved("age,user\n3,a\n"), columns="user").ids.tolist() == ["a"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,account_id\n1,5\n2,6\n", "could be in id or account_id"),
        ("age,user\n3,a\n", "columns="),
        ("user,land\nann,NO\nbo,ID\ncy,PE\n", "above it looks like data"),
        ("user\na\n", "may be a header or a vertex"),
        ("id,x\n1,a\n1,b\n", "'1' has two rows"),
        ("id,x\n1,a\n,b\n", "Line 3 has no node"),
    ],
)
def test_bad_node_tables(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_node_table(saved(text))


@pytest.mark.parametrize("ending", [".xls", ".json.gz", ".zip", ".pkl"])
def test_a_format_that_is_not_read_is_named(saved, ending):
    with pytest.raises(ValueError, match="that cutbound does not read"):
        cb.read_labels(saved("1,a\n", f"t{ending}"), PATH)


@pytest.mark.parametrize("sep", [",", "\t", ";"])
@pytest.mark.parametrize(("width", "n_rows"), [(2, 3), (2, 30), (3, 30)])
def test_the_numbered_header_of_a_frame_is_no_edge_unasked(read, saved, sep, width, n_rows):
    rows = [(*ends, 5)[:width] for ends in ENDS[:n_rows]]
    file = saved(pd.DataFrame(rows).to_csv(index=False, sep=sep))
    with pytest.raises(ValueError, match="may be a header or an edge"):
        read(file)
    assert read(file, header=True).total_weight == len(rows) * (5 if width == 3 else 1)
    assert read(file, header=False).n_edges == len(set(rows)) + 1


def test_a_first_edge_0_1_is_read_where_no_frame_wrote_it(read, saved, caplog):
    text = lines((0, 1), *ENDS)
    for table in text.replace(",", " "), "# edges\n" + text:
        caplog.clear()
        with caplog.at_level(logging.INFO, "cutbound.files"):
            assert ("0", "1", 1) in named_edges(read(saved(table)))
        assert "(0, 1) for an edge, not a header" in caplog.text
    with pytest.raises(ValueError, match="may be a header or an edge"):
        read(saved("0 1\n0 1\n1 2\n"))


def test_whole_floats_in_parquet_are_whole_ids(read, tmp_path):
    file = tmp_path / "edges.parquet"
    pd.DataFrame({"source": [1, 2, None], "target": [2, 10, 3]}).dropna().to_parquet(file)
    assert named_edges(read(file)) == {(1, 2, 1), (2, 10, 1)}
    pd.DataFrame({"source": [1.5], "target": [2.5]}).to_parquet(file)
    assert read(file).ids.tolist() == ["1.5", "2.5"]


def test_a_node_table_in_another_unicode_coding(saved):
    edges = saved("source,target\nJos\u00e9,Ann\n")
    nodes = pd.DataFrame({"node": ["Jose\u0301", "Bo", "Ann"], "age": [1, 2, 3]})
    graph = cb.read_graph(edges, nodes=nodes)
    assert graph.ids.tolist() == ["Ann", "Bo", "Jos\u00e9"]
    assert graph.columns["age"].tolist() == [3, 2, 1]


@pytest.mark.parametrize("text", ["node,confidence\na,0.5\nb,1\n", "node\na\n", "label\na\nb\n"])
def test_predictions_need_nodes_and_labels(saved, text):
    with pytest.raises(cb.InputError, match=r"Expected .*node and label"):
        cb.read_predictions(saved(text))


def test_one_missing_confidence_does_not_lose_the_others(saved):
    file = saved("node,label,confidence\n1,a,0.5\n2,a,NA\n3,b,#DIV/0!\n")
    assert cb.read_predictions(file)["confidence"].tolist() == [0.5, 0, 0]
