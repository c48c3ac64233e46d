"""Graph files, as other programs write them and as they go wrong."""

import gzip
import subprocess
import sys
import zipfile

import igraph as ig
import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from oracles import edges_of, path

import cutbound as cb
from cutbound.files.graphs import read_edge_list


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")

    def save(name, text, encoding="utf-8"):
        content = text.encode(encoding)
        (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return folder / name

    return save


def arcs_of(edges):
    weights = [1] * len(edges.sources) if edges.weights is None else edges.weights
    ends = edges.ids[edges.sources].tolist(), edges.ids[edges.targets].tolist()
    return sorted(zip(*ends, weights, strict=True))


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiDiGraph])
@pytest.mark.parametrize("form", ["graphml", "gexf", "gml", "pajek"])
def test_what_networkx_writes(tmp_path, form, kind):
    source = kind()
    source.add_nodes_from([("10", {"town": "Zoë"}), ("2", {"town": "Rome"}), "7", "1"])
    source.add_weighted_edges_from([("10", "2", 1e-05), ("2", "1", 3.0), ("2", "1", 3.0)])
    getattr(nx, f"write_{form}")(source, file := tmp_path / "no ending")
    edges, graph = read_edge_list(file), cb.read_graph(file)
    assert edges.is_directed == source.is_directed()
    assert arcs_of(edges) == sorted(source.edges(data="weight"))
    assert graph.ids.tolist() == ["1", "2", "7", "10"]
    assert {name: c.tolist() for name, c in graph.columns.items()} == {
        "town": [None, "Rome", None, "Zoë"]
    }


@pytest.mark.parametrize("form", ["graphml", "gml", "pajek"])
def test_what_igraph_writes(tmp_path, form):
    source = ig.Graph(3, [(0, 1), (1, 2), (1, 2)], edge_attrs={"weight": [1e-05, 2, 3]})
    source.vs["name"] = ["c", "a b", "d"]
    getattr(source, f"write_{form}")(str(file := tmp_path / f"t.{form}"))
    graph = cb.read_graph(file)
    assert (graph.ids.tolist(), edges_of(graph)) == (["c", "a b", "d"], [(0, 1, 1e-05), (1, 2, 5)])


def graphml(body, keys="", head=""):
    return (
        f'{head}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}'
        f'<graph edgedefault="undirected"><node id="é"/><node id="b"/>{body}</graph></graphml>'
    )


EDGE = '<edge source="é" target="b"/>'
COST = '<key id="k" for="edge" attr.name="cost" attr.type="double"><default>4</default></key>'


def test_an_unknown_number_is_asked_about_even_as_a_default(saved):
    file = saved("t.graphml", graphml(EDGE, COST))
    with pytest.raises(ValueError, match='weight="cost"'):
        cb.read_graph(file)
    assert edges_of(cb.read_graph(file, weight="cost")) == [(0, 1, 4)]


def test_encodings_and_compression(saved):
    declared = graphml(EDGE, head='<?xml version="1.0" encoding="ISO-8859-1"?>')
    pajek = '*Vertices 2\r\n1 "é"\r\n2 "b"\r\n*Edges\r\n1 2\r\n'
    for graph in (
        cb.read_graph(saved("t.graphml.gz", declared, "latin-1")),
        cb.read_graph(saved("t.xml", declared, "utf-16"), encoding="utf-16"),
        cb.read_graph(saved("t.net.gz", pajek, "cp1252"), encoding="cp1252"),
    ):
        assert (graph.ids.tolist(), graph.n_edges) == (["é", "b"], 1)
    with pytest.raises(ValueError, match="encoding="):
        cb.read_graph(saved("t.net", pajek, "cp1252"))


@pytest.mark.parametrize(
    ("text", "ids", "edges"),
    [
        ("% c\n*Network n\n*Vertices 3\n*Arcs\n*Edges\n1 3 2\n", [1, 2, 3], [(0, 2, 2)]),
        ('*vertices 2\n1 "a"\n2 "a"\n*edges\n1 2 c Red\n', ["1", "2"], [(0, 1, 1)]),
        ("*Vertices 3\n*Edgeslist\n1 2 3\n", [1, 2, 3], [(0, 1, 1), (0, 2, 1)]),
        ("*Vertices 2\n*Matrix\n0 1.5\n1.5 0.0\n", [1, 2], [(0, 1, 1.5)]),
        ('*Vertices 2\n\n*Arcs :1 "likes"\n1 2 3\n\n1 2 4\n', [1, 2], [(0, 1, 7)]),
        ('*Vertices 2\n1 "DOM\\ann"\n2 D\\nick\n*Arcs\n1 2', ["DOM\\ann", "D\\nick"], [(0, 1, 1)]),
        ("c\np edge 3 2\ne 1 2\n\nc 5\ne 2 1\n", [1, 2, 3], [(0, 1, 1)]),
        ("p sp 2 1\na 2 1 1e-3", [1, 2], [(0, 1, 0.001)]),
        ("p max 2 0\n", [1, 2], []),
        ("%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n", [0, 1], [(0, 1, 1)]),
        (
            "% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 1\n",
            ["left:1", "left:2", "right:1", "right:2"],
            [(0, 2, 1), (0, 3, 1), (1, 2, 1)],
        ),
        ("c d\np c\n", ["c", "d", "p"], [(0, 1, 1), (0, 2, 1)]),
    ],
)
def test_formats_that_their_content_tells(saved, text, ids, edges):
    graph = cb.read_graph(saved("t.net", text))
    assert (graph.ids.tolist(), edges_of(graph)) == (ids, edges)


def test_dimacs_keeps_its_arcs_and_terminals(saved):
    edges = read_edge_list(saved("t.max", f"p max 3 2\nn 3 s\nn 1 t\na 3 2 {2**60 + 1}\na 2 1 3\n"))
    assert (edges.source, edges.sink, edges.is_directed) == (3, 1, True)
    assert arcs_of(edges) == [(2, 1, 3), (3, 2, 2**60 + 1)]


@given(
    st.dictionaries(st.frozensets(st.integers(1, 12), min_size=2, max_size=2), st.integers(1, 99)),
    st.sampled_from(["", "1", "10", "011 2", "111"]),
)
def test_metis(saved, weights, form):
    flags, _, count = form.partition(" ")
    has_size, has_weights, is_weighted = map(int, flags.zfill(3))
    n_columns = has_size + has_weights * int(count or 1)
    lines = ["% a comment", f"12 {len(weights)} {form}"]
    for vertex in range(1, 13):
        row = [vertex] * n_columns
        for pair, weight in weights.items():
            row += [*(pair - {vertex}), weight][: 1 + is_weighted] * (vertex in pair)
        lines += [" ".join(map(str, row)), "% 1 2"]
    graph = cb.read_graph(saved("t.graph", "\n".join(lines)))
    expected = [(min(p) - 1, max(p) - 1, w if is_weighted else 1) for p, w in weights.items()]
    assert edges_of(graph) == sorted(expected)
    assert [c.tolist() for c in graph.columns.values()] == [graph.ids.tolist()] * n_columns


MARKET = "%%MatrixMarket matrix coordinate real symmetric\n"
ENTITY = '<!DOCTYPE graphml [<!ENTITY a "b">]>'


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.graphml", graphml(EDGE, head=ENTITY), "declares the XML entity"),
        ("t.graphml", graphml(EDGE, head=ENTITY.replace('"b"', 'SYSTEM "t.net"')), "entity"),
        ("t.graphml", graphml(EDGE)[:-9], "GraphML file cannot be read"),
        ("t.graphml", graphml('<edge source="x" target="b"/>'), "lists 2 nodes"),
        ("t.graphml", graphml(f'<node id="c"><graph>{EDGE}</graph></node>'), "one flat graph"),
        ("t.graphml", graphml(EDGE, COST.replace("edge", "all")), 'for="edge"'),
        ("t.graphml", graphml(EDGE, COST.replace("4", "1e400").replace("cost", "weight")), "large"),
        ("t.gexf", "<gexf/>", "GEXF file cannot be read"),
        ("t.gml", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "undefined target"),
        ("t.gml", "graph [" + "a [" * 5000, "GML file cannot be read"),
        ("t.net", "*Vertices 2\n*Edges\n1 2 1,5\n", "Parse error in Pajek file"),
        ("t.net", "*Vertices 2\n*Edges\n0 1\n", r"Invalid vertex ID \(0\)"),
        ("t.net", "*Vertices 2\n*Edges\n1 2\n*Arcs\n1 2\n", "both arcs and edges"),
        (
            "t.net",
            "*Vertices 2\n*Arcs :1\n1 2 3\n*Arcs :2\n1 2 4\n",
            "several relations",
        ),
        ("t.net", "*Vertices 2\n*Matrix\n0 1\n1\n", "a row and a column for each"),
        ("t.col", "p edge 3 2\ne 1 2\n", "announces 2 edges but has 1"),
        ("t.net", "*Vertices 9999999999\n", "may have 500,000,000"),
        ("t.graph", "3 2\n2\n1 3\n", "lists 3 of their ends"),
        ("t.graph", "2 1 1\n2 5\n1 6\n", "1 and 2 disagree"),
        ("t.graph", "2 1 1\n2 5\n1\n", "vertex 2 lacks a weight"),
        ("t.graph", "2 1\n1\n2\n", "own neighbour"),
        ("t.graph", "2 1\n2\n1.5\n", "Line 3"),
        ("t.graph", "0 1\n1 2\n2 3\n", "list of edges, give it the ending"),
        ("t.max", "p max 2 2\na 1 2 3\n", "announces 2 edges but has 1"),
        ("t.max", "p max 2 1\na 1 2 1,5\n", "Line 2"),
        ("t.max", "p max 2 1\na 1 3 1\n", "vertex 3"),
        ("t.max", "p max 2 1\na 1 2 1e400\n", "too large"),
        ("t.max", "p max 2 0\nn 1 s\nn 2 s\n", "second terminal"),
        ("t.min", "p min 2 1\na 1 2 0 3 4\n", '"min" problem'),
        ("t.mtx", MARKET + "2 2 2\n2 1 3\n1 2 3\n", "both 2 1 and 1 2"),
        ("t.mtx", MARKET + "3 3 2\n2 1 1e400\n3 1 inf\n", "too large"),
        ("t.dot", "graph { a -- b }", "Graphviz"),
        ("t.txt", '<?xml version="1.0"?><osm/>', "XML"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files(saved, name, text, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        cb.read_graph(saved(name, text))


def test_a_symmetric_matrix_may_list_each_pair_in_either_triangle(saved):
    graph = cb.read_graph(saved("t.mtx", MARKET + "3 3 3\n2 1 inf\n2 2 1\n2 3 4\n"))
    assert edges_of(graph) == [(0, 1, np.inf), (1, 2, 4)]


def test_an_archive_with_other_members(tmp_path):
    np.savez(file := tmp_path / "t.npz", n=2, edges=[[0, 1]])
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("README", "notes")
    assert edges_of(cb.read_graph(file)) == [(0, 1, 1)]
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("weights", "notes")
    with pytest.raises(ValueError, match="weights is no NumPy array"):
        cb.read_graph(file)


def test_an_archive_is_asked_about_other_numbers_on_its_edges(tmp_path):
    arrays = {"labels": [0, 1], "cost": [5, 6], "notes": np.array([{}, {}])}
    np.savez(file := tmp_path / "t.npz", n=2, edges=[[0, 1], [0, 1]], **arrays)
    with pytest.raises(ValueError, match=r'its "cost"\. Pass weight='):
        cb.read_graph(file)
    assert [cb.read_graph(file, weight=w).total_weight for w in ("cost", False)] == [11, 2]
    np.savez(file, n=2, edges=[[0, 2]])
    with pytest.raises(ValueError, match=r"outside 0\.\.1"):
        cb.read_graph(file, nodes=[0, 1, 2])


def test_a_saved_graph_may_be_overwritten_once_it_is_read(tmp_path):
    path(5000).save(tmp_path / "t.cbg")
    script = """if True:
        import cutbound as cb
        graphs = cb.read_graph("t.cbg"), cb.Graph.load("t.cbg")
        open("t.cbg", "w").close()
        print([int(graph.heads.max()) for graph in graphs])
    """
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert run.stdout.strip() == b"[4999, 4999]", run.stderr


@pytest.mark.parametrize("name", ["t.csv", "t.cbg", "t.npz", "t.mtx"])
def test_a_node_table_adds_vertices_and_columns(saved, name):
    file, graph = saved(name, "source,target\n0,1\n1,2\n"), path(3)
    if name == "t.cbg":
        graph.save(file)
    elif name != "t.csv":
        (sp.save_npz if name == "t.npz" else scipy.io.mmwrite)(file, graph.to_scipy())
    read = cb.read_graph(file, nodes=saved("n.csv", "node,town\n10,e\n2,c\n0,a\n1,b\n3,d\n"))
    assert (list(map(int, read.ids)), edges_of(read)) == ([0, 1, 2, 3, 10], edges_of(graph))
    assert read.columns["town"].tolist() == list("abcde")
    with pytest.raises(ValueError, match=r"lacks 1 of the graph's 3, such as '?1"):
        cb.read_graph(file, nodes=[0, 2])


def test_a_node_table_shows_that_a_matrix_counts_from_1(saved):
    file = saved("t.mtx", MARKET + "3 3 1\n3 1 4\n")
    graph = cb.read_graph(file, nodes=saved("n.csv", "node,town\n3,c\n1,a\n2,b\n"))
    assert (graph.ids.tolist(), graph.columns["town"].tolist()) == ([1, 2, 3], list("abc"))
    assert (edges_of(graph), graph.file_base, cb.read_graph(file).file_base) == ([(0, 2, 4)], 0, 1)
