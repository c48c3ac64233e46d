"""The tables and the figure of a suite, from rows whose figures are known."""

import shutil
import subprocess

import pytest

from cutbound import plot
from cutbound.evaluation.summary import summarised

EMPTY = dict.fromkeys(["share", "goal", "focus", "bound", "error", "failed", "crash", "held"])
EMPTY |= {"n_labels": None, "labeled": None, "seconds": 1, "method": "holdout", "learner": "walk"}
EMPTY |= {"delta": 0.01}
AWKWARD = r"[_a]*b* $\nonsense$ <i>|#1 50% &amp; ~^{x} --`y`'z' www.example.org :smile: " + '"'


def rows_of(graph, errors, **columns):
    trial = EMPTY | {"graph": graph, "failed": False} | columns
    return [trial | {"error": error, "bound": 2 * error} for error in errors]


def evaluation(*groups):
    return summarised([row for rows in groups for row in rows])


def test_one_series_has_a_column_for_each_quantity():
    crashed = [EMPTY | {"graph": "b", "share": 0.1, "crash": "Oops"}]
    result = evaluation(
        rows_of("a", [0.1], share=0.2), rows_of("a", [0.1, 0.3], share=0.1), crashed
    )
    caption, _, *lines = result.to_markdown().splitlines()
    assert lines == [
        "| Graph | Labelled | Error | Bound |",
        "|---|---|--:|--:|",
        "| a | 10% | 20.00 ± 10.00 | 40.00 ± 20.00 |",
        "|  | 20% | 10.00 | 20.00 |",
        "| b | 10% | – | – |",  # noqa: RUF001
    ]
    assert caption.endswith("failed in 0 of 3 trials. Trials that crashed, 1 in all, are left out.")
    assert r"a & 10\% & 20.00 $\pm$ 10.00 & 40.00 $\pm$ 20.00 \\" in result.to_latex()


def test_several_series_have_a_table_for_each_quantity():
    tree = rows_of("a", [0.25], share=0.1, method="tree", learner="tree")
    goal = {"method": "min_recall", "goal": 0.8, "focus": "spam", "labeled": 0.5, "held": True}
    result = evaluation(rows_of("a", [0.1], share=0.1), tree, rows_of("a", [0.15, 0.15], **goal))
    assert [line for line in result.to_markdown().splitlines() if line.startswith("| ")] == [
        "| Graph | Labelled | holdout (walk) | tree |",
        "| a | 10% | 10.00 | 25.00 |",
        "| Graph | Labelled | holdout (walk) | tree |",
        "| a | 10% | 20.00 | 50.00 |",
        "| Graph | Recall goal | Labelled | Recall | Goal held |",
        "| a | 80% of spam | 50.00 ± 0.00 | 85.00 ± 0.00 | 2 of 2 |",
    ]


@pytest.mark.parametrize(
    ("columns", "n_trials", "expected"),
    [
        ({"share": 0.1}, 1, "Method: holdout; δ = 0.01; 1 trial of each setting."),
        ({"share": 0.1, "method": "tree"}, 3, "Method: tree; δ = 0.01; 3 trials of each setting."),
        (
            {"method": "max_error", "goal": 0.1, "labeled": 0.5, "held": True},
            2,
            "Method: campaign; δ = 0.01; 2 trials of each setting.",
        ),
    ],
)
def test_captions_and_figures_state_the_method_delta_and_trials(columns, n_trials, expected):
    result = evaluation(rows_of("a", [0.1] * n_trials, **columns))
    assert expected in result.to_markdown().splitlines()[0]
    assert expected.replace("δ", r"$\delta$") in result.to_latex()
    assert plot.suite(result).subfigs[0].get_supxlabel() == expected


def awkward():
    return evaluation(
        *(rows_of(name, [0.1], share=0.1, learner=AWKWARD) for name in (AWKWARD, "*"))
    )


def test_names_stay_text_in_markdown():
    parser = pytest.importorskip("markdown_it").MarkdownIt().enable(["table", "strikethrough"])
    tokens = [token for token in parser.parse(awkward().to_markdown()) if token.type == "inline"]
    assert {child.type for token in tokens for child in token.children} == {"text"}
    texts = ["".join(child.content for child in token.children) for token in tokens]
    assert f"for the learner {AWKWARD}." in texts[0]
    assert texts[5:10] == [AWKWARD, "10%", "10.00", "20.00", "*"]


def test_names_are_escaped_in_latex():
    result = evaluation(rows_of(r"[a_b] \input{x} 5% $&#", [0.1], share=0.1))
    assert r"{[}a\_b] \textbackslash{}input\{x\} 5\% \$\&\# & 10\%" in result.to_latex()


def test_a_long_latex_table_is_continued_between_graphs():
    groups = [rows_of(f"g{g}", [0.1], share=s / 10) for g in range(14) for s in range(1, 6)]
    pages = evaluation(*groups).to_latex().split(r"\begin{table}")[1:]
    assert [page.count("10.00") for page in pages] == [30, 30, 10]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_the_latex_compiles_and_can_shrink_to_fit(tmp_path, packages):
    wide = [rows_of(AWKWARD, [0.1], share=0.1, learner=name) for name in (AWKWARD, "walk")]
    evaluation(*wide, rows_of("*", [0.1], share=0.1)).to_latex(tmp_path / "table.tex")
    preamble = rf"\documentclass{{article}}\usepackage{{{packages}}}"
    (tmp_path / "paper.tex").write_text(preamble + r"\begin{document}\input{table}\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    assert "graphicx" not in packages or "Overfull" not in run.stdout


def test_each_graph_has_a_panel_with_curves_and_their_spread():
    errors = [0.01 * step for step in range(11)]
    groups = [rows_of("a", errors, share=0.2), rows_of("a", [0.3], share=0.1)]
    first, second = plot.suite(evaluation(*groups, rows_of("b", [0.4], share=0.1))).axes
    assert (first.get_title(), second.get_title()) == ("a", "b")
    error, bound = (line.get_xydata().ravel().tolist() for line in first.lines)
    assert error == pytest.approx([0.1, 0.3, 0.2, 0.05])
    assert bound == pytest.approx([0.1, 0.6, 0.2, 0.1])
    corners = first.collections[0].get_paths()[0].vertices
    assert sorted({round(y, 9) for x, y in corners.tolist() if x == 0.2}) == [0.01, 0.09]


def test_the_figure_keeps_names_as_text_and_shows_crashes(tmp_path):
    name, online = r"_$\nonsense$", {"method": "online", "learner": "router"}
    crashed = [EMPTY | {"graph": name, "share": 0.1, "learner": name, "crash": "Oops"}]
    figure = plot.suite(evaluation(crashed, rows_of("b", [0.1], **online)))
    plot.save(figure, tmp_path / "suite.svg")
    assert [ax.get_title() for ax in figure.axes] == [f"{name}\n(1 crashed)", "b"]
    assert [part.legends[0].get_texts()[0].get_text() for part in figure.subfigs] == [
        name,
        "router",
    ]
