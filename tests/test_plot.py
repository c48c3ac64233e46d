import json
import math
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.figure import Figure
from oracles import DATA

import cutbound as cb
from cutbound import plot

GRAPH, TRUTH = cb.datasets.planted_partition(2000, mixing=0.2, rng=0)
LABELS = cb.datasets.hide_labels(TRUTH, 0.2, rng=0)


def curves(ax):
    return {line.get_label(): line.get_xydata().tolist() for line in ax.lines}


def test_trusted():
    certificate = cb.certify(GRAPH, LABELS)
    drawn = curves(plot.trusted(certificate).axes[0])["The most confident labels"]
    assert drawn == [[subset.share, subset.bound] for subset in certificate.trusted_subsets()]


@pytest.mark.parametrize(("target", "title"), [(0.2, "takes about"), (1e-9, "out of reach")])
def test_learning_curve(target, title):
    needed = cb.labels_needed(GRAPH, LABELS, target)
    (ax,) = plot.learning_curve(needed).axes
    assert curves(ax)["Bound to expect"] == np.c_[needed.label_counts, needed.bounds].tolist()
    assert title in ax.get_title()


def test_figure_1_matches_the_reference():
    panels = json.loads((DATA / "reference" / "figure1.json").read_text())
    for ax, panel in zip(plot.figure_1().axes, panels, strict=True):
        assert ("Corollary 2" in curves(ax)) == (panel["k"] == 2)
        for name, points in curves(ax).items():
            drawn, key = dict(points), name.lower().replace(" ", "")
            rows = [row for row in panel["rows"] if row["cut"] in drawn]
            assert len(rows) > 20
            assert [drawn[r["cut"]] for r in rows] == pytest.approx([min(r[key], 1) for r in rows])


@pytest.mark.parametrize(("n_edges", "cut"), [(None, 2.5), (40, 40), (10**6, 10**5)])
def test_a_cut_is_marked_on_the_first_theorem(n_edges, cut):
    setting = {"n": 900, "n_labeled": 90, "k": 3, "min_k_cut": 4, "n_edges": n_edges, "delta": 0.1}
    *_, mark = curves(plot.cut_bounds(**setting, errors=2, cut=cut).axes[0]).values()
    assert mark == [[cut, cb.bounds.implicit_bound(cut, 2, **setting)]]


def test_online_draws_into_given_axes():
    figure = Figure()
    ax = figure.subfigures(1, 2)[0].add_subplot()
    assert plot.online([1, 2], [0, 1], [3, 4], ax=ax) is figure
    assert curves(ax) == {"Mistakes": [[1, 0], [2, 1]], "Bound": [[1, 3], [2, 4]]}
    assert list(curves(plot.online([], [], None).axes[0])) == ["Mistakes"]
    with pytest.raises(ValueError, match="equally long"):
        plot.online([1, 2], [0, 1], [3])


def test_a_suite_keeps_names_as_text(tmp_path):
    row = {"graph": r"$\nonsense$", "method": "tree", "learner": None, "share": 0.1, "crashed": 0}
    row |= {"mean_bound": 0.3, "mean_error": 0.1, "failure_low": 0, "failure_high": 0.2}
    row |= {"failures": 0, "trials": 3}
    crashed = row | {"graph": "b", "crashed": 3, "mean_bound": math.nan, "mean_error": math.nan}
    figure = plot.suite(SimpleNamespace(summary=[row, crashed]))
    plot.save(figure, tmp_path / "suite.svg")
    names = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert names == [r"$\nonsense$, tree, 10%", "b, tree, 10% (3 crashed)"]
    assert curves(figure.axes[0])["Mean bound"][0] == [0.3, 0]


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_the_ending_gives_the_format(tmp_path, name, start):
    plot.save(Figure(), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (file := tmp_path / "a.svg").write_text("old")
    figure = Figure()
    figure.text(0, 0, r"$\nonsense$")
    with pytest.raises(ValueError, match="nonsense"):
        plot.save(figure, file)
    with pytest.raises(ValueError, match=r"must end in \.png"):
        plot.save(Figure(), tmp_path / "a.txt")
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "old")
