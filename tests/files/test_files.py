import csv
import gzip
import io

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from oracles import DATA, edges_of
from suites import with_any_file_name

import cutbound as cb
from cutbound import read_predictions
from cutbound.files.writers import write_table

FILES = DATA / "files"
LONG, LONGER = "1234567890123456788", "1234567890123456789"
EDGES = [
    ("007", "NA", 2),
    ("007", "Zoë", 1.5),
    ("NA", "Zoë", 3),
    ("Zoë", LONGER, 2.5),
    ("NA", LONGER, 1),
    (LONGER, LONG, 0.25),
    (LONG, "7", 2),
    (LONG, "C#", 1.25),
    ("7", "C#", 4),
    ("C#", "Roe, J.", 3),
    ("7", "Roe, J.", 0.5),
]
LABELS = {"007": "red", "Zoë": "red", LONG: "blue", "Roe, J.": "blue"}
GRAPH = cb.Graph.from_edges(*zip(*EDGES, strict=True))


def assert_edges(graph, expected):
    named = {(*graph.ids[[u, v]].tolist(), w) for u, v, w in edges_of(graph)}
    assert named == {(*sorted([u, v]), w) for u, v, w in expected}
    assert graph.ids.tolist() == sorted({end for edge in expected for end in edge[:2]})


@pytest.mark.parametrize("file", sorted(FILES.glob("edges*")), ids=lambda file: file.name)
def test_edges_as_users_save_them(read, file):
    assert_edges(read(file), EDGES)


@pytest.mark.parametrize("file", sorted(FILES.glob("labels*")), ids=lambda file: file.name)
def test_labels_as_users_save_them(file):
    assert cb.read_labels(file, GRAPH) == LABELS


@pytest.mark.parametrize(
    ("name", "message", "option", "expected"),
    [
        (
            "ambiguous_header.csv",
            r"Line 1 \(person, friend\) may be a header",
            {"header": True},
            [(u, v, 1) for u, v, _ in EDGES],
        ),
        ("ambiguous_separator.txt", "Both commas and spaces", {"sep": " "}, EDGES[:9]),
    ],
)
def test_an_ambiguous_file_asks_for_the_option_that_settles_it(
    read, name, message, option, expected
):
    with pytest.raises(ValueError, match=message):
        read(FILES / name)
    assert_edges(read(FILES / name, **option), expected)


def test_rows_are_never_dropped_as_a_title(read):
    assert_edges(read(FILES / "ambiguous_quoted_spaces.txt"), EDGES)
    with pytest.raises(ValueError, match="Line 1 has 2 fields but line 4 has 3"):
        read(FILES / "ambiguous_widths.csv")


def test_unknown_ids_are_reported(saved):
    with pytest.warns(UserWarning, match=r"1 of 4 .* is not in the graph: 1.23457E\+18 \(line 4\)"):
        assert len(cb.read_labels(FILES / "ambiguous_labels_id.csv", GRAPH)) == 3
    with pytest.raises(ValueError, match="2 of 3 labelled ids are not in the graph"):
        cb.read_labels(saved("node,label\n7,a\nx,a\ny,b\n"), GRAPH)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C#,Java\nGo,F#\nGo,Java\n", [("C#", "Java", 1), ("Go", "F#", 1), ("Go", "Java", 1)]),
        (
            f"source,target\n007,NA\n7,{LONGER}\n8,{LONG}\n",
            [("007", "NA", 1), ("7", LONGER, 1), ("8", LONG, 1)],
        ),
        (
            "#tag,b\n# a, long, comment\nb,c\r\n  \nc,d",
            [("#tag", "b", 1), ("b", "c", 1), ("c", "d", 1)],
        ),
        ("a, b, 2\nb, c, 3\n", [("a", "b", 2), ("b", "c", 3)]),
        ("1 2\r3 4\r", [("1", "2", 1), ("3", "4", 1)]),
        ("a,b,2,\nb,c,3,\n", [("a", "b", 2), ("b", "c", 3)]),
        (',Weight,TO,From,note\n0,2,b,a,"two\nlines"\n1,3,c,b\n', [("a", "b", 2), ("b", "c", 3)]),
        ("source,target\na,b\nsource,target\nb,c\n", [("a", "b", 1), ("b", "c", 1)]),
        (f"a,b,{2**61 + 1}\n", [("a", "b", 2**61 + 1)]),
        ("a\tb\t1,250\nb\tc\t0,5\n", [("a", "b", 1.25), ("b", "c", 0.5)]),
    ],
)
def test_small_edge_lists(read, saved, text, expected):
    assert_edges(read(saved(text)), expected)


def test_columns_by_name_or_number(read, saved):
    file = saved("year,payer,payee,amount\n1999,a,b,5\n")
    assert_edges(read(file, columns=["Payer", "payee", "amount"]), [("a", "b", 5)])
    assert_edges(read(file, header=1, columns=[2, 3]), [("a", "b", 1)])


@pytest.mark.parametrize(
    "name",
    [pytest.param("a[1]*?.csv", marks=with_any_file_name), "a[1]xx.csv", "it's $1.csv", "k=v.csv"],
)
def test_a_path_is_never_a_pattern(read, saved, name):
    saved("x,y,1\n", "a1xx.csv")
    assert_edges(read(saved("a,b,2\n", name)), [("a", "b", 2)])
    parquet = saved((FILES / "edges.parquet").read_bytes(), name + ".parquet")
    assert_edges(read(parquet), EDGES)


ROWS = "source,target,weight\n" + "a,b,1\n\n" * 300


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "empty"),
        ("# nothing\n\n", "t.csv", "empty"),
        ("source,target\n", "t.csv", "no rows"),
        ("a\nb\n", "t.csv", "Pass sep"),
        ("a,b,1,2\n", "t.csv", "Pass columns"),
        ("source,target,score\na,b,2\n", "t.csv", "score may hold weights"),
        ("a,b\nfrom,to\nto,a\n", "t.csv", "line 1 above it looks like data"),
        (ROWS + "a,b,1,2\n", "t.csv", "Line 1 has 3 fields but line 602 has 4"),
        (ROWS + "a,b\n", "t.csv", "Line 602 has no weight"),
        (ROWS + ",b,1\n", "t.csv", "Line 602 has no source"),
        (ROWS + '"a,b,1\nc,d,1\n', "t.csv", "quoted cell on line 602"),
        (ROWS + "a,b,heavy\n", "t.csv", "heavy on line 602 is not a plain number"),
        (ROWS + "a,b,NaN\n", "t.csv", "NaN on line 602"),
        (ROWS + 'a,b,"1,250"\n', "t.csv", "thousands separator"),
        (ROWS + f"a,b,{2**64}\n", "t.csv", r"above 2\^62"),
        (ROWS + "a,c,-1\n", "t.csv", "Edge 'a'-'c' has the weight -1"),
        ("é,b\n".encode("latin-1"), "t.csv", "not UTF-8"),
        ("a,b\n".encode("utf-16-le"), "t.csv", "not UTF-8"),
        (gzip.compress(ROWS.encode(), mtime=0)[:-9], "t.csv.gz", "cut short"),
        ("a,b\n", "t.parquet", "not a whole Parquet file"),
        ("a,b\n", "t.npz", "not a whole .npz"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "bytes",
)
def test_bad_edge_files(read, saved, content, name, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read(saved(content, name))


@pytest.mark.parametrize(
    "name", ["absent.csv", "absent.parquet", "absent.npz", "absent.mtx", "absent.cbg"]
)
def test_a_missing_file(read, tmp_path, name):
    with pytest.raises(FileNotFoundError):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,label\n7,a\n7,b\n", "7 has the label a, and also b"),
        ("person,team\n7,a\n", "may be a header or a label"),
        ("node,label\n,a\n", "Line 2 has no node"),
    ],
)
def test_bad_label_files(saved, text, message):
    with pytest.raises(ValueError, match=message):
        cb.read_labels(saved(text), GRAPH)


@pytest.mark.parametrize(
    ("usual", "slip"),
    [
        ("70", "70.0"),
        ("1004", "1.004E+03"),
        ("1", "\uff11"),
        ("Ann Lee", "Ann\u00a0Lee"),
        ("O'Neil", "O\u2019Neil"),
        ("Zo\u00eb", "Zoe\u0308"),
    ],
)
def test_ids_that_look_alike_are_reported(read, saved, usual, slip):
    with pytest.warns(UserWarning, match=f"{usual!r} and .* read as two vertices"):
        graph = read(saved(f"source,target\n{usual},x\nx,{slip}\n"))
    assert_edges(graph, [(usual, "x", 1), ("x", slip, 1)])


@pytest.mark.parametrize("word", ["total", "about 1"])
def test_a_word_among_numbered_vertices_is_reported(read, saved, word):
    rows = "".join(f"{v},{v + 1}\n" for v in range(30))
    with pytest.warns(UserWarning, match=f"but '{word}' is read as a vertex"):
        assert read(saved(f"source,target\n{rows}3,{word}\n")).n == 32


def test_ids_with_decimals_are_no_slips(read, saved):
    assert read(saved("source,target\n704.1,704.10\n1e3,1000\n5.0,6.0\n")).n == 6


def test_archives(tmp_path, saved):
    file = tmp_path / "graph.npz"
    np.savez(file, n=4, edges=[[0, 1], [1, 2]], weights=np.float32([0.5, 2]), labels=[0, -1, 1, 1])
    graph = cb.read_graph(file)
    assert (graph.n, edges_of(graph)) == (4, [(0, 1, 0.5), (1, 2, 2)])
    assert cb.read_labels(file, graph) == {0: 0, 2: 1, 3: 1}
    assert cb.read_labels(saved("3,a\n1,\n"), graph) == {3: "a", 1: None}
    np.savez(file, n=4, edges=np.array([[0, 1]], object))
    with pytest.raises(ValueError, match="allow_pickle"):
        cb.read_graph(file)


def test_text_never_becomes_a_formula(tmp_path):
    cells = ["=1+1", "+a", "-2+3", "@x", "-1", "+2.5e3", "a=b"]
    write_table(tmp_path / "t.csv", {"node": np.array(cells)})
    written = [row[0] for row in csv.reader((tmp_path / "t.csv").read_text().splitlines())]
    assert written == ["node", "'=1+1", "'+a", "'-2+3", "'@x", "-1", "+2.5e3", "a=b"]


def test_a_failed_write_leaves_the_old_file(saved, monkeypatch):
    def fail(_):
        raise OSError("No space left on device")

    file = saved("old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="No space"):
        write_table(file, {"node": np.arange(5)})
    assert list(file.parent.iterdir()) == [file]
    assert file.read_text() == "old"


def test_a_label_finds_its_id_however_the_accents_are_coded(saved):
    composed, decomposed = "Zo\u00eb", "Zoe\u0308"
    file = saved(f"node,label\n{decomposed},red\n")
    assert cb.read_labels(file, GRAPH) == {composed: "red"}
    assert cb.read_labels(file, cb.Graph.from_edges([composed], [decomposed])) == {
        decomposed: "red"
    }


def test_standard_input(monkeypatch, saved, tmp_path):
    def pipe(content):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content), "ascii"))
        return "-"

    assert_edges(cb.read_graph(pipe((FILES / "edges_spreadsheet.csv").read_bytes())), EDGES)
    labels = (FILES / "labels.csv").read_bytes()
    assert cb.read_labels(pipe(labels), GRAPH) == LABELS
    assert read_predictions(pipe(labels))["node"].tolist() == list(LABELS)
    with pytest.raises(ValueError, match="empty"):
        cb.read_graph("-")
    with pytest.raises(ValueError, match=r"ending in \.mtx"):
        cb.read_graph(pipe(BANNER.encode()))
    monkeypatch.chdir(tmp_path)
    saved("a,b,2\n", "-")
    assert_edges(cb.read_graph("./-"), [("a", "b", 2)])


BANNER = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
@pytest.mark.parametrize("form", [sp.coo_array, np.array])
def test_matrix_market(read, tmp_path, saved, form, symmetry):
    file = tmp_path / "graph.mtx"
    scipy.io.mmwrite(file, form(GRAPH.to_scipy().toarray()), symmetry=symmetry)
    for name in file, saved(gzip.compress(file.read_bytes()), "graph.MTX.gz"):
        assert edges_of(read(name)) == edges_of(GRAPH)


def test_matrix_market_counts_from_one_and_ids_from_zero(read, saved):
    text = "\ufeff" + BANNER.replace("real", "pattern") + "% note\r\n\r\n4 4 2\r\n\r\n1 2\r\n 3\t2 "
    graph = read(saved(text, "t.mtx"))
    assert (graph.ids.tolist(), edges_of(graph)) == ([0, 1, 2, 3], [(0, 1, 1), (1, 2, 1)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Line 1 must be like"),
        (BANNER.replace("real", "complex"), "Line 1 must be like"),
        (BANNER, "cannot be read"),
        (BANNER + "2 2 1\n1 2 1,5\n", r"Line 3 \(1 2 1,5\) is no entry"),
        (BANNER.replace("real", "integer") + "2 2 1\n1 2 1.5\n", "no entry of the integer"),
        (BANNER.replace("real", "pattern") + "2 2 1\n1 2 7\n", "no entry of the pattern"),
        (BANNER + "2 2 2\n1 2 1\n", "cannot be read"),
        (BANNER + "2 2 1\n1 2 1\n2 1 1\n", "cannot be read"),
        (BANNER + "2 2 1\n0 1 1\n", "cannot be read"),
        (BANNER + "2 2 1\n1 3 1\n", "cannot be read"),
        (BANNER + "2 3 1\n1 2 1\n", "must be square"),
        (BANNER + f"2 2 {10**12}\n1 2 1\n", "entries but has 1"),
        ("%%MatrixMarket matrix array real symmetric\n2 2\n0\n", "3 entries but has 1"),
        (BANNER.replace("general", "skew-symmetric") + "2 2 0\n", "not skew-symmetric"),
        (BANNER + "2 2 1\n1 2 -1\n", "negative"),
    ],
    ids=lambda value: value[-16:],
)
def test_bad_matrix_market_files(saved, text, message):
    with pytest.raises(ValueError, match=f"t.mtx: .*{message}"):
        cb.read_graph(saved(text, "t.mtx"))


@pytest.mark.filterwarnings("ignore:.*look alike")
@pytest.mark.parametrize("late", ["3", "03", "+3", "3.0", "3e0", "-3", str(2**63), str(2**63 - 1)])
@pytest.mark.parametrize("weight", ["2", "2.5"])
def test_columns_that_start_as_numbers_stay_as_typed(read, saved, late, weight):
    rows = [(str(v), str(10 * v + 1), "2") for v in range(300)] + [
        ("3", late, weight),
        (late, "0", "1"),
    ]
    graph = read(saved("\n".join(map(",".join, rows))), header=False, missing=())
    sources, targets, weights = zip(*rows, strict=True)
    expected = cb.Graph.from_edges(sources, targets, [float(w) for w in weights])
    assert graph.ids.tolist() == expected.ids.tolist()
    assert (graph.to_scipy() != expected.to_scipy()).nnz == 0
    assert graph.weights.dtype.kind == ("f" if "." in weight else "i")
