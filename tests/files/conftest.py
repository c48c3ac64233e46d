"""Every way into the readers of edges, so that each test can run through them all."""

import warnings

import pytest

import cutbound as cb


def _as_network(path, **options):
    """`read_network` must take and refuse the same files, and give their vertices the same ids."""
    with warnings.catch_warnings(action="ignore"):
        network = cb.read_network(path, **options)
    graph = cb.Graph(cb.read_edge_list(path, **options))
    assert network.ids.tolist() == graph.ids.tolist()
    return graph


@pytest.fixture(params=["read_graph", "convert", "read_network"])
def read(request, tmp_path_factory):
    output = tmp_path_factory.mktemp("converted") / "graph.cbg"
    return {
        "read_graph": cb.read_graph,
        "convert": lambda path, **options: cb.convert(path, output, **options),
        "read_network": _as_network,
    }[request.param]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv", encoding="utf-8"):
        (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return file

    return save
