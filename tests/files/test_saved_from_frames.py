"""Tables as pandas and NumPy really save them are read rightly, or asked about."""

import numpy as np
import pandas as pd
import pytest
from oracles import edges_of

import cutbound as cb
from cutbound.cli import main
from cutbound.features.cells import read_column

PAID = pd.DataFrame({"payer": [10, 20, 30, 40], "payee": [20, 30, 40, 50], "weight": [2, 3, 2, 5]})
EDGES = {("10", "20", 2), ("20", "30", 3), ("30", "40", 2), ("40", "50", 5)}
UNWEIGHTED = {(u, v, 1) for u, v, _ in EDGES}
NAMED = PAID.set_axis(["source", "target", "weight"], axis=1)


def named(graph):
    return {(*sorted(map(str, graph.ids[[u, v]])), w) for u, v, w in edges_of(graph)}


def advised(read, file, **options):
    """The edges that the first suggestion gives."""
    with pytest.raises(cb.InputError) as asked:
        read(file, **options)
    return read(file, **options, **{asked.value.option: asked.value.candidates[0][0]})


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_labels_follow_the_column_that_heads_them(tmp_path, ending):
    cb.write_table(items := tmp_path / f"t.{ending}", {"user": [3, 2, 1, 0], "v": [0, 1, 2, 3]})
    graph, file = cb.Graph.from_table(items), tmp_path / f"l.{ending}"
    for name, expected in ("User", {0: "x", 1: "y"}), ("node", {3: "x", 2: "y"}):
        cb.write_table(file, {name: [3, 2], "label": ["x", "y"]})
        assert cb.read_labels(file, graph) == expected
    cb.write_table(file, {"account": [3, 2], "label": ["x", "y"]})
    with pytest.raises(cb.InputError, match="Head their column user or node"):
        cb.read_labels(file, graph)
    with pytest.raises(cb.InputError, match="the same account"):
        cb.read_labels(file, cb.Graph.from_table({"account": [3, 3, 2, 0]}))


@pytest.mark.parametrize("key", ["source", "weight", "day"])
def test_partitioned_edges(read, tmp_path, key):
    frame = NAMED.assign(day=[1, 1, 2, 2]) if key == "day" else NAMED
    frame.to_parquet(tmp_path / "run=1", partition_cols=[key])
    assert named(read(tmp_path / "run=1")) == EDGES


def test_a_partition_by_day_holds_no_weights(read, tmp_path):
    NAMED.iloc[:, :2].assign(day=[1, 1, 2, 2]).to_parquet(tmp_path / "e", partition_cols=["day"])
    assert named(read(tmp_path / "e")) == UNWEIGHTED


def test_partitioned_labels_and_items(tmp_path):
    frame = pd.DataFrame({"node": [5, 6, 7], "label": ["a b/c", "1", None]})
    frame.to_parquet(folder := tmp_path / "t", partition_cols=["label"])
    items = cb.Graph.from_table(folder)
    expected = {5: "a b/c", 6: "1", 7: None}
    assert dict(zip(items.ids, items.columns["label"], strict=True)) == expected
    labels = cb.read_labels(folder, cb.Graph.from_edges([5, 6, 7], [6, 7, 8]))
    assert labels == expected


@pytest.mark.parametrize("method", ["to_csv", "to_excel"])
def test_two_indexes(read, tmp_path, method):
    file = tmp_path / ("e.csv" if method == "to_csv" else "e.xlsx")
    getattr(PAID.iloc[:, :2].set_axis([0, 1, 3, 7]).reset_index(), method)(file)
    assert named(read(file)) == UNWEIGHTED


@pytest.mark.parametrize(
    ("first", "cells", "expected"),
    [
        ("txn_id", ["t1", "t2", "t3", "t4"], UNWEIGHTED),
        ("id", [501, 507, 503, 509], UNWEIGHTED),
        ("day", [1, 1, 2, 2], UNWEIGHTED),
        ("amount", [2, 3, 2, 5], EDGES),
    ],
)
def test_unknown_names_are_not_taken_in_order(read, saved, first, cells, expected):
    frame = PAID.assign(**{first: cells})[[first, "payer", "payee"]]
    assert named(advised(read, saved(frame.to_csv(index=False)), header=True)) == expected
    assert named(advised(read, saved(frame.to_parquet(), "e.parquet"))) == expected


@pytest.mark.parametrize("names", ["payer,payee,count", "u,v,x", "user,item,rating"])
def test_names_that_suit_the_order(read, saved, names):
    file = saved(PAID.to_csv(index=False, header=names.split(",")))
    assert named(read(file, header=True)) == EDGES


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_an_index_without_a_header(read, saved, is_shuffled):
    frame = pd.DataFrame(np.random.default_rng(0).integers(300, size=(1000, 2))).query(
        "index % 5 > 0"
    )
    frame = frame.sample(frac=1, random_state=0) if is_shuffled else frame
    expected = cb.Graph.from_edges(frame[0].astype(str), frame[1].astype(str))
    assert named(advised(read, saved(frame.to_csv(header=False)))) == named(expected)


def random_edges():
    """Weighted edges in which the sources repeat, and the same as `named` gives them."""
    rng = np.random.default_rng(0)
    pairs = np.argwhere(np.triu(rng.random((30, 30)) < 0.3, 1))
    frame = pd.DataFrame({"u": pairs[:, 0], "v": pairs[:, 1], "w": 100 + pairs.sum(axis=1) % 7})
    return frame, {(*sorted([str(u), str(v)]), w) for u, v, w in frame.to_numpy().tolist()}


@pytest.mark.parametrize(("method", "name"), [("to_csv", "e.csv"), ("to_parquet", "e.parquet")])
def test_an_index_that_repeats(read, saved, method, name):
    def file_of(frame):
        return saved(getattr(frame.rename(columns=str), method)(), name)

    frame, expected = random_edges()
    stacked = frame.set_index(["u", "v"])["w"].rename_axis([None, None]).rename(None)
    assert named(read(file_of(stacked.reset_index()))) == expected
    assert named(advised(read, file_of(frame.set_index("u").rename_axis(None)))) == expected
    joined = pd.concat([frame[:50], frame[50:].reset_index(drop=True)])
    assert read(file_of(joined[["u", "v"]])).n_edges == len(frame)


def test_times_before_the_ends(read, saved):
    frame, expected = random_edges()
    graph = advised(read, saved(frame[["w", "u", "v"]].to_csv(header=False, index=False)))
    assert named(graph) == {(u, v, 1) for u, v, _ in expected}


def test_the_row_numbers_of_r_are_not_suggested_as_weights(read, saved):
    rows = "".join(f"{row},{row + 10},{row + 20}\n" for row in range(1, 7))
    assert advised(read, saved(f'"X","from","to"\n{rows}')).total_weight == 6


SQUARE = pd.DataFrame([[1, 1, 0], [1, 1, 2], [0, 2, 1]], columns=["V1", "V2", "V3"])
NEIGHBOURS = pd.DataFrame({"source": [1, 2], "target": [[2, 3], [3]]})
ROUNDED = pd.DataFrame({"source": [2**24, 1], "target": [2**24 + 1, 2]}, dtype=np.float32)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SQUARE.to_csv(), "adjacency matrix"),
        (SQUARE.to_csv(header=False, index=False), "adjacency matrix"),
        (SQUARE.to_parquet(), "adjacency matrix"),
        (NEIGHBOURS.to_csv(), "target are lists"),
        (NEIGHBOURS.to_parquet(), "target are lists"),
        (ROUNDED.to_parquet(), "may have been rounded"),
        ("src,dst\n1.2345678901234568E17,5.0\n", "may have rounded"),
        ("| from | to |\n|:---|---:|\n| a | b |\n", "'---:' and ':---' may stand for no"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "parquet",
)
def test_what_only_looks_like_edges(read, saved, content, message):
    with pytest.raises(cb.InputError, match=message):
        read(saved(content, "e.csv" if isinstance(content, str) else "e.parquet"))


def test_the_doubles_of_spark(read, saved):
    graph = read(saved("src,dst\n12345678,1.2345679E7\n12345679,5.0\n"))
    assert graph.ids.tolist() == ["5", "12345678", "12345679"]


def test_columns_with_two_levels(saved):
    with pytest.raises(cb.InputError, match="two levels"):
        cb.Graph.from_table(saved(PAID.groupby("payer").agg({"weight": ["min", "max"]}).to_csv()))


def test_margins(read, saved):
    table = NAMED.pivot_table("weight", "source", "target", aggfunc="sum", margins=True)
    graph = advised(read, saved(table.stack().dropna().rename("weight").to_csv()))
    assert (named(graph), graph.n) == (EDGES, 5)
    assert advised(cb.Graph.from_table, saved(table.to_csv())).n == 4
    assert read(saved("from,to\nall,of\nof,sum\n")).n == 3


@pytest.mark.parametrize("sep", [" ", ","])
@pytest.mark.parametrize("names", [["weight", "source", "target"], ["source", "target", "weight"]])
def test_savetxt(read, tmp_path, sep, names):
    np.savetxt(file := tmp_path / "e.txt", NAMED[names], delimiter=sep, header=sep.join(names))
    assert named(read(file)) == EDGES


def test_ids_that_were_floats(read, saved):
    assert read(saved("source,target\n1,2.0\n2,3.0\n3,1.0\n")).ids.tolist() == ["1", "2", "3"]
    with pytest.warns(cb.InputWarning, match="look alike"):
        assert advised(cb.read_graph, saved("source,target\n1,2\n2.0,3\n")).n == 4


@pytest.mark.parametrize(("last", "n"), [("Total;;1253", 2), ("c;;", 3), (";;1253", 2)])
def test_a_blank_end(read, saved, last, n):
    graph = advised(read, saved(f"source;target;weight\na;b;2\n{last}\n"))
    assert (named(graph), graph.n) == ({("a", "b", 2)}, n)


def test_a_null_end(read, saved):
    frame = pd.DataFrame({"source": [1, 3], "target": [2, None], "weight": [2, 7]})
    graph = advised(read, saved(frame.to_parquet(), "e.parquet"))
    assert (graph.ids.tolist(), graph.weights.tolist()) == ([1, 2, 3], [2])


@pytest.mark.parametrize("sep", [";", "\t"])
@pytest.mark.parametrize("cells", [("1.250,50", "2,5", "1.250"), ("1,250.50", "2.5", "1,250")])
def test_grouped_weights(read, saved, sep, cells):
    text = "from to weight\na b {}\nb c {}\n".format(*cells).replace(" ", sep)
    assert read(saved(text)).weights.tolist() == [1250.5, 2.5]
    with pytest.raises(cb.InputError, match="thousands separator"):
        read(saved(text + sep.join(["c", "d", cells[2]])))


def test_weights_and_features_read_numbers_alike(saved):
    cells = ["1'250.5", "1\u202f250.5", "12,50,000.25", "1\u2019000.5", "2e3", ".5"]
    file = saved("".join(f"0\t{row}\t{cell}\n" for row, cell in enumerate(cells, 2)))
    expected = [1250.5, 1250.5, 1250000.25, 1000.5, 2000, 0.5]
    assert cb.read_graph(file).weights.tolist() == expected
    assert read_column(cells, "x").numbers.tolist() == expected


def test_konect_with_times(read, saved):
    file = saved("% sym positive\n% 2 3 3\n1 2 2 1082040961\n2 3 5 1082040962\n", "out.k")
    assert named(read(file)) == {("1", "2", 2), ("2", "3", 5)}
    assert read(file, weight=False).total_weight == 2


def test_cut_says_how_it_counts_a_matrix(saved, capsys):
    file = saved("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n", "g.mtx")
    assert main(["cut", str(file), "--source", "1", "--sink", "2"]) == 0
    assert "count from 0" in capsys.readouterr().err


def test_a_class_in_two_unicode_codings(saved):
    file = saved("node,label\n0,Zo\u00eb\n1,Zoe\u0308\n")
    assert len(set(cb.read_labels(file, cb.Graph.from_edges([0], [1], n=5)).values())) == 1


@pytest.mark.parametrize(
    "cells",
    [
        ["3500 USD", "20 USD"],
        ["CHF 3'500", "CHF 20"],
        ["$3.5K", "$20"],
        ["3,500.0 kg", "20kg"],
        ["[np.float64(3500.0)]", "[np.float64(20)]"],
    ],
)
def test_features_with_units(cells):
    assert read_column(cells, "x").numbers.ravel().tolist() == [3500, 20]


def test_features_that_cannot_be_read_as_numbers():
    assert read_column(["1st", "2nd", "3rd"], "x").reading == "text"
    with pytest.raises(cb.InputError, match=r"several units: \$, €"):
        read_column(["$5", "6 €"], "x")
    with pytest.raises(cb.InputError, match="cut short"):
        read_column([str(np.arange(2000.0)), str(np.ones(2000))], "x")
    with pytest.raises(cb.InputError, match="several units: g, kg"):
        read_column([f"{n} {unit}" for n in range(20) for unit in ("g", "kg")], "x")
