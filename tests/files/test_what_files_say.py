"""A reader believes what a file says about itself, and its advice gives the right result."""

import shlex

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import DATA, edges_of

import cutbound as cb
from cutbound.cli import main

CASES = DATA / "misread"
PATH = {("a", "b", 1), ("b", "c", 1)}


def named(graph):
    return {(*sorted(graph.ids[[u, v]].tolist()), w) for u, v, w in edges_of(graph)}


def followed(read, *arguments):
    """The result of following each suggestion."""
    with pytest.raises(cb.InputError) as asked:
        read(*arguments)
    error = asked.value
    return [read(*arguments, **{error.option: value}) for value, _ in error.candidates]


COUNTED = "".join(f"{row},{7 * row % 5 + 10},{row % 3 + 20}\n" for row in range(6))


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("ann,pal\na,b\nb,c\n", [(3, 2), (5, 3)]),
        ("0,1\n5,6\n6,7\n", [(3, 2), (5, 3)]),
        ("3 2\n1 2\n1 3\n", [(3, 2), (3, 3)]),
        ("a,b\nfrom,to\nto,a\n", [(2, 1), (4, 3)]),
        ("a b,c\na e,c\n", [(3, 2), (3, 2)]),
        ("a,b,1999\nb,c,2001\n", [(3, 2), (3, 4000)]),
        ("a,b,knows\nb,c,likes\n", [(3, 2)]),
        (COUNTED, [(8, 6), (11, 126)]),
        ("from,to,cost,time\na,b,3,1700000001\n", [(2, 3), (2, 1)]),
        ("from,src,to\na,b,c\na,d,c\n", [(2, 2), (3, 2)]),
        ("from,to,weight,capacity\na,b,3,5\n", [(2, 3), (2, 5)]),
        ("from,to,weight\na,b,heavy\n", [(2, 1)]),
        ("from,to\na,b\nb,NA\n", [(2, 1), (3, 2)]),
        ("from,to\n1,2\n2,-999\n", [(2, 1), (3, 2)]),
        ("a b {'x': 1}\nb c {'x': 2}\n", [(3, 2)]),
        (",0,1\n0,5,6\n1,6,7\n", [(3, 2)]),
    ],
    ids=lambda value: value[:16] if isinstance(value, str) else "",
)
def test_each_suggestion_gives_what_it_promises(read, saved, text, sizes):
    assert [(graph.n, graph.total_weight) for graph in followed(read, saved(text))] == sizes


def test_a_suggestion_works_as_the_command_line_words_it(saved, tmp_path, capsys):
    file = saved("from,to,weight,capacity\na,b,3,5\n")
    command = ["convert", str(file), "-o", str(tmp_path / "g.cbg")]
    assert main(command) == 2
    advice = capsys.readouterr().err.partition(", or ")[2].partition(" if ")[0]
    assert main(command + shlex.split(advice)) == 0
    assert cb.read_graph(tmp_path / "g.cbg").total_weight == 5


def test_columns_that_count_the_rows_are_not_suggested():
    graph = cb.Graph.from_edges(ids := [f"u{v}" for v in range(200)], ids[::-1])
    (labels,) = followed(cb.read_labels, CASES / "advice/export.csv", graph)
    assert (len(labels), labels["u99"], labels["u193"]) == (60, "spam", "ham")


@pytest.mark.parametrize("name", ["matrix.csv", "three.csv"])
def test_a_matrix_is_named(read, saved, name):
    bare = "\n".join(line[2:] for line in (CASES / "advice" / name).read_text().split()[1:])
    for file in CASES / "advice" / name, saved(bare):
        with pytest.raises(cb.InputError, match="adjacency matrix"):
            read(file)


def test_neo4j(read):
    assert read(CASES / "neo4j/rels.csv").ids.tolist() == [
        *("Shop:1", "Shop:2", "User:1", "User:2", "User:3")
    ]
    assert read(CASES / "neo4j/roles.csv").ids.tolist() == ["f1", "f2", "p1", "p2"]


def test_the_index_of_pandas_is_no_weight(read, tmp_path):
    frame = pd.DataFrame({"u": list("xaybz"), "v": list("xbycz")})
    for turn, rows in enumerate([[1, 3], slice(1, None, 2), [3, 1]]):
        frame.iloc[rows].to_parquet(file := tmp_path / f"{turn}.parquet")
        assert named(read(file)) == PATH
    frame.iloc[[1, 3]].assign(__index_level_0__=[1, 3]).to_parquet(file, index=False)
    assert named(read(file)) == PATH
    frame.iloc[[1, 3]].assign(w=1).set_index(["u", "v"]).to_parquet(file)
    assert named(read(file)) == PATH


@pytest.mark.parametrize("index", [pd.RangeIndex(8, 2, -2), pd.Index([8, 6, 4])])
@pytest.mark.parametrize("name", ["node", "account", None])
def test_the_index_of_pandas_holds_the_nodes(tmp_path, index, name):
    frame = pd.DataFrame({"label": ["a", "b", "a"]}, index.rename(name))
    frame.to_parquet(file := tmp_path / "labels.parquet")
    graph = cb.Graph.from_edges([4, 6], [6, 8])
    assert cb.read_labels(file, graph) == {8: "a", 6: "b", 4: "a"}
    assert cb.read_node_table(file).ids.tolist() == [8, 6, 4]
    assert cb.Graph.from_table(file).ids.tolist() == cb.Graph.from_table(frame).ids.tolist()


def test_a_named_index_beside_a_column_of_ids():
    frame = pd.DataFrame({"user_id": [7, 8]}, pd.Index(["a", "b"], name="page"))
    assert [graph.ids.tolist() for graph in followed(cb.Graph.from_table, frame)] == [
        [7, 8],
        [*"ab"],
    ]


def test_a_folder_is_one_table(read, saved, tmp_path):
    for name, ends in {"0": ([], []), "1": (["a"], ["b"]), "2": (["b"], ["c"])}.items():
        (tmp_path / "pq").mkdir(exist_ok=True)
        pl.DataFrame(dict(zip("uv", ends, strict=True))).write_parquet(tmp_path / f"pq/{name}.pq")
    saved("", "pq/_SUCCESS")
    for number, text in enumerate(["", "to,from\n", "to,from\na,b\n", "from;to\nb;c\n"]):
        saved(text, f"csv/day={number}/part.csv")
    assert named(read(tmp_path / "pq")) == named(read(tmp_path / "csv")) == PATH
    saved("{}", "pq/_delta_log/1.json")
    with pytest.raises(cb.InputError, match="Delta Lake"):
        read(tmp_path / "pq")


def test_a_folder_of_nodes(saved, tmp_path):
    saved("id,age\na,1\n", "nodes/1.csv")
    saved("age;id\n2;b\n", "nodes/2.csv")
    ids, columns = cb.read_node_table(tmp_path / "nodes")
    assert (ids.tolist(), columns["age"].tolist()) == (["a", "b"], ["1", "2"])
    saved("id,age\nc,3\n,4\n", "nodes/3.csv")
    with pytest.raises(cb.InputError, match=r"Line 3 of .*3\.csv has no node"):
        cb.read_node_table(tmp_path / "nodes")


@pytest.mark.parametrize("top", ["# Nodes: 3 Edges: 3\n", "% sym unweighted\n% 3 3 3\n"])
def test_a_stated_count_of_edges(read, saved, top):
    assert read(saved(top + "1 2\n2 3\n3 1\n")).n_edges == 3
    with pytest.raises(cb.InputError, match="announces 3 edges but has 2"):
        read(saved(top + "1 2\n2 3\n"))


@pytest.mark.parametrize(
    ("text", "was_directed"),
    [
        ("# Directed graph: web.txt\n1 2\n2 3\n", True),
        ("# Directed graph: web.txt\n1 2\n2 1\n", False),
        ("# Undirected graph: web.txt\n1 2\n2 3\n", False),
        ("% asym unweighted\n1 2\n2 3\n", True),
        ("p max 3 2\na 1 2 5\na 2 3 5\n", True),
        ("1 2\n2 3\n", None),
    ],
)
def test_a_stated_direction(read, saved, text, was_directed):
    assert read(saved(text)).was_directed is was_directed


def test_a_first_row_number_survives_convert(saved, tmp_path):
    file = saved("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n", "g.mtx")
    graph = cb.convert(file, tmp_path / "g.cbg")
    assert cb.read_labels(saved("node,label\n1,a\n3,b\n"), graph) == {0: "a", 2: "b"}
    with_nodes = cb.read_graph(tmp_path / "g.cbg", nodes={"node": [3, 1, 2], "x": [30, 10, 20]})
    assert (with_nodes.ids.tolist(), with_nodes.columns["x"].tolist()) == ([1, 2, 3], [10, 20, 30])


def workbook(path, merged=(), **rows_of):
    book = openpyxl.Workbook()
    for name, rows in rows_of.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(path)
    return path


ROWS = [["source", "target"], ["a", "b"], ["b", "c"]]


def test_a_worksheet_that_goes_on(read, tmp_path):
    file = workbook(tmp_path / "t.xlsx", first=ROWS, second=[["c", "d"]])
    assert list(map(named, followed(read, file))) == [PATH]
    assert named(read(workbook(file, first=ROWS, notes=[["Ask Ann about b"]]))) == PATH


def test_a_header_that_repeats_in_a_worksheet(read, tmp_path):
    assert named(read(workbook(tmp_path / "t.xlsx", edges=[*ROWS[:2], [], *ROWS[::2]]))) == PATH


def test_totals_above_an_average(saved):
    file = saved("node,posts\na,3\nb,4\nTotal,7\nAverage,3.5\n")
    assert [table.n for table in followed(cb.Graph.from_table, file)] == [2, 4]
    assert cb.Graph.from_table(saved("grade,posts\nAverage,3\nGood,4\nAverage,7\n")).n == 3


def test_merged_cells_and_notes(read, tmp_path):
    rows = [["Links"], ["from", "to"], ["b", "a", None, "unsure"], [None, "c"], [None] * 3 + ["!"]]
    assert named(read(workbook(tmp_path / "t.xlsx", ["A1:B1", "A3:A4"], links=rows))) == PATH


def test_formulas_that_were_never_calculated(read, tmp_path):
    file = tmp_path / "t.xlsx"
    assert named(read(workbook(file, edges=[*ROWS[:2], ["b", "c", "=1+1"]]))) == PATH
    with pytest.raises(cb.InputError, match="row 3 of target has never been calculated"):
        read(workbook(file, about=[["Read me"]], edges=[*ROWS[:2], ["b", '=LOWER("C")']]))
    for value in 0, "c":
        with xlsxwriter.Workbook(file) as book:
            sheet = book.add_worksheet("R&D")
            for row, cells in enumerate(ROWS):
                sheet.write_row(row, 0, cells)
            sheet.write_formula("B3", '=LOWER("C")', None, value)
        if value:
            assert named(read(file)) == PATH
        else:
            with pytest.raises(cb.InputError, match="never been calculated"):
                read(file)


def test_long_numeric_ids(read, tmp_path):
    file = workbook(tmp_path / "t.xlsx", edges=[ROWS[0], [10**15 - 1, 1]])
    assert read(file).ids.tolist() == ["1", "9" * 15]
    with pytest.raises(cb.InputError, match="may have rounded the id in row 2"):
        read(workbook(file, edges=[ROWS[0], [10**15, 1]]))


@pytest.mark.parametrize("last", ["Total,7", "GRAND TOTAL:,7"])
def test_a_row_of_totals(saved, last):
    file = saved(f"node,posts\na,3\nb,4\n{last}\n")
    for reader in cb.read_node_table, cb.Graph.from_table:
        assert [len(table.ids) for table in followed(reader, file)] == [2, 3]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("dynamic.gexf", "change over time"),
        ("mixed.net", "both arcs and edges"),
        ("spell.gexf", "no spell without"),
        ("old.gexf", {("a", "b", 1)}),
        ("padded.graphml", {("a", "b", 1)}),
        ("prefixed.xml", {("a", "b", 1)}),
        ("project.paj", {("a", "b", 1)}),
        ("twomode.net", {("a", "x", 1), ("a", "y", 1), ("b", "y", 1), ("b", "z", 1)}),
        ("net.xlsx", {("ann", "bo", 1), ("bo", "cy", 1), ("ann", "cy", 1)}),
    ],
)
def test_graph_formats(read, name, expected):
    if isinstance(expected, set):
        assert named(read(CASES / "formats" / name)) == expected
    else:
        with pytest.raises(cb.InputError, match=expected):
            read(CASES / "formats" / name)


def test_numbers_that_are_declared_as_text(read):
    graphs = followed(read, CASES / "formats/roads.graphml")
    assert [graph.weights.tolist() for graph in graphs] == [[180.5, 90.5], [1, 1]]


@pytest.mark.parametrize(
    ("text", "weight"),
    [
        ("graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 weight Inf ] ]", np.inf),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 +1.5e+0\n", 1.5),
    ],
)
def test_numbers_as_other_programs_write_them(read, saved, text, weight):
    assert read(saved(text)).weights.tolist() == [weight]


PIECES = [*"ab019-.é中😀# ", "abcdefgh", "12345678", "9223372036854775807"]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)


@pytest.mark.filterwarnings("ignore:.*(look alike|Nearly all)")
@settings(max_examples=40, deadline=None)
@given(
    st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=30),
    st.sampled_from(["\n", "\r\n", "\n\n", "\n,\n", "\nfrom,to\n"]),
    st.sampled_from(["", "https://example.org/"]),
)
def test_ids_are_numbered_as_from_edges_numbers_them(tmp_path_factory, edges, end, prefix):
    edges = [[prefix + (name.strip("# ") or "c") for name in ends] for ends in edges]
    file = tmp_path_factory.mktemp("ids") / "edges.csv"
    file.write_bytes(end.join(["from,to", *map(",".join, edges)]).encode())
    graph, expected = (
        cb.read_graph(file, missing=()),
        cb.Graph.from_edges(*zip(*edges, strict=True)),
    )
    assert (graph.ids.tolist(), edges_of(graph)) == (expected.ids.tolist(), edges_of(expected))


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("last", ["", "7 ,8", "# the end", '"7",8', "from,to", ",", "7,8\r"])
def test_a_large_file_is_read_to_its_end(saved, end, last):
    ends = np.random.default_rng(0).integers(10**5, size=(30_000, 2))
    file = saved(end.join(["Title", "", "from,to", *map("{},{}".format, *ends.T.tolist()), last]))
    edges = cb.read_edge_list(file)
    assert len(edges.sources) == len(ends) + ("7" in last)
    assert np.array_equal(edges.ids.astype(int)[edges.targets[: len(ends)]], ends[:, 1])
