"""A table of items is a graph with no edges."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import cutbound as cb
from cutbound.cli import main

GOAL = "--max-error", "5%"
ITEMS = {"text": ["# 1 fan, truly", "id", "b; c d"], "user_id": ["u", "v", "u"]}


def described(graph):
    assert graph.n_edges == 0
    return graph.ids.tolist(), {name: cells.tolist() for name, cells in graph.columns.items()}


@pytest.mark.parametrize("name", ["t.csv", "t.tsv.gz", "t.parquet", "t.xlsx"])
def test_the_ids_count_the_rows_unless_a_column_has_them(tmp_path, name):
    cb.write_table(file := tmp_path / name, ITEMS)
    assert described(cb.Graph.from_table(file)) == ([0, 1, 2], ITEMS)
    cb.write_table(file, ITEMS | {"id": ["z", "a", "m"]})
    assert described(cb.Graph.from_table(file)) == (["z", "a", "m"], ITEMS)
    assert cb.Graph.from_table(file, columns={"node": None}).ids.tolist() == [0, 1, 2]


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_frames(kind):
    assert described(cb.Graph.from_table(kind(ITEMS))) == ([0, 1, 2], ITEMS)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("tweet text\nso good\n# bad one\n", {"tweet text": ["so good", "# bad one"]}),
        ("Export of May\n\na,b,c\n1,x y,\n2,z w,\n", {"a": ["1", "2"], "b": ["x y", "z w"]}),
        ("Who,,,What,\na,b,c,d,e\n1,2,3,4,5\n6,7,8,9,0\n", {"a": ["1", "6"], "e": ["5", "0"]}),
        ('a;b\n1,5;"x\ny"\n2,5;z, w\n', {"a": ["1,5", "2,5"], "b": ["x\ny", "z, w"]}),
    ],
)
def test_text_tables(saved, text, columns):
    ids, found = described(cb.Graph.from_table(saved(text)))
    assert ids == [0, 1]
    assert {name: found[name] for name in columns} == columns


def test_a_column_that_repeats_far_down_holds_no_ids(saved):
    file = saved("user_id,x\n" + "".join(f"u{row % 500},1\n" for row in range(600)))
    assert list(cb.Graph.from_table(file).columns) == ["user_id", "x"]


def test_vectors(tmp_path):
    vectors = np.arange(6, dtype=np.float32).reshape(3, 2)
    frames = pd.DataFrame({"v": list(vectors)}), pl.DataFrame({"v": vectors})
    frames[0].to_parquet(tmp_path / "0.parquet")
    frames[1].write_parquet(tmp_path / "1.parquet")
    for table in *frames, *tmp_path.iterdir():
        assert np.array_equal(cb.Graph.from_table(table).columns["v"], vectors)


@pytest.mark.parametrize("features", ["price,text", "vector", "vectors.npy"])
def test_the_commands_take_a_table(tmp_path, monkeypatch, capsys, features):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=600)
    np.save("vectors.npy", vectors := rng.normal(size=(600, 3)) + 3 * truth[:, None])
    prices, texts = [f"${1000 + 500 * k + r:,}" for r, k in enumerate(truth)], ["a b", "a c"]
    columns = {"price": prices, "text": rng.choice(texts, 600), "vector": list(vectors)}
    pd.DataFrame(columns).to_parquet("items.parquet")
    assert main(["sample", "items.parquet", "200", "--table", "-o", "sheet.csv"]) == 0
    sheet = pd.read_csv("sheet.csv", dtype=str)
    sheet.assign(label=truth[sheet["node"].astype(int)]).to_csv("sheet.csv", index=False)
    command = ["certify", "items.parquet", "sheet.csv", "--table", "-o", "out.csv"]
    assert main(command) == 2
    assert "among price, text, vector" in capsys.readouterr().err
    assert main([*command, "--features", features]) == 0
    assert (pd.read_csv("out.csv")["label"] == truth).mean() > 0.85
    assert main(["next", "items.parquet", "work", "--table", "--features", features, *GOAL]) == 0
    if features == "price,text":
        assert "price as numbers; text as text" in capsys.readouterr().err
