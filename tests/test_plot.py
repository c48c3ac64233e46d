import json
from dataclasses import replace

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


@pytest.mark.parametrize("seed", range(3))
def test_the_trusted_curve_is_what_each_rate_gives(seed):
    graph, truth = cb.datasets.planted_partition(2000, mixing=0.35, rng=seed)
    certificate = cb.certify(graph, cb.datasets.hide_labels(truth, 0.3, rng=seed))
    given = (certificate.trusted(subset.bound) for subset in certificate.trusted_subsets())
    expected = sorted({(subset.share, subset.bound) for subset in given if subset.share < 1})
    share, bound = expected[0]
    drawn = curves(plot.trusted(certificate, bound).axes[0])
    steps, everything, asked, mark = drawn.values()
    assert list(map(tuple, steps)) == expected
    assert (np.diff(steps, axis=0) > 0).all()
    assert everything == [[1, certificate.bound]]
    assert (asked[0][1], mark) == (bound, [[share, bound]])


@pytest.mark.parametrize("size", [(6.4, 4.2), (7.6, 3.4)])
def test_the_legend_covers_no_line_of_the_trusted_curve(size):
    figure = Figure(figsize=size, layout="constrained")
    plot.trusted(cb.certify(GRAPH, LABELS), 0.9, ax=(ax := figure.add_subplot()))
    figure.draw_without_rendering()
    legend = ax.get_legend().get_window_extent()
    assert ax.bbox.y1 <= legend.y0 < legend.y1 <= figure.bbox.y1
    assert 0 <= legend.x0 < legend.x1 <= figure.bbox.x1


def test_all_labels_have_one_value():
    certificate = cb.certify(GRAPH, LABELS)
    drawn = curves(plot.trusted(certificate, 0.9).axes[0])
    assert drawn.pop("Asked for 90%: 100.0% trusted")
    assert {y for line in drawn.values() for x, y in line if x == 1} == {certificate.bound}
    with pytest.raises(ValueError, match="max_error"):
        plot.trusted(certificate, 5)


@pytest.mark.parametrize(
    ("total", "low", "high", "title"),
    [
        (900, 700, 1500, "about 900 labels (700 to 1,500)"),
        (900, 700, None, "700 to far more"),
        (None, 700, None, "too few labels to tell"),
        (None, None, None, "out of reach"),
    ],
)
def test_learning_curve(total, low, high, title):
    needed = replace(cb.labels_needed(GRAPH, LABELS, 0.2), total=total, low=low, high=high)
    (ax,) = plot.learning_curve(needed).axes
    assert curves(ax)["Bound to expect"] == np.c_[needed.label_counts, needed.bounds].tolist()
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert set(band) == {*needed.bounds_low, *needed.bounds_high}
    assert ax.patches[0].get_x() == needed.training_sizes[-1]
    assert title in ax.get_title()


def test_figure_1_matches_the_reference():
    panels = json.loads((DATA / "reference" / "figure1.json").read_text())
    for ax, panel in zip(plot.figure_1().axes, panels, strict=True):
        assert ("Corollary 2" in curves(ax)) == (panel["k"] == 2)
        for parameter in "500 of 10,000", "1,000,000 edges", f"-cut {panel['min_k_cut']},", "0.01":
            assert parameter in ax.get_title()
        theorems = curves(ax)
        assert theorems.pop("Uniform prior") == [[0, 1], [1, 1]]
        for name, points in theorems.items():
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
    assert "mistakes against their bound" in ax.get_title()
    assert list(curves(plot.online([], [], None).axes[0])) == ["Mistakes"]
    with pytest.raises(ValueError, match="equally long"):
        plot.online([1, 2], [0, 1], [3])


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
