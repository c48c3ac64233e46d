import html
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cutbound as cb
from cutbound.certificates.wording import claim
from cutbound.report import write_report
from cutbound.report.layout import class_rows, confusion_matrix, treemap

GRAPH, TRUTH = cb.datasets.planted_partition(1500, 3, mixing=0.25, rng=0)
LABELS = cb.datasets.hide_labels(TRUTH, 0.3, rng=0)
HOSTILE = [
    "</script></style></title><script>document.title='ran'</script>",
    '"><img src=x onerror="document.title=\'ran\'">',
    r"$\nonsense$ {{ 7 * 7 }} &amp; <!--",
    "שלום עולם",
    "机器学习",
    "long" * 35,
]


def campaign():
    guided = cb.Campaign(GRAPH, 400, batches=3, focus=1, rng=0)
    while len(batch := guided.next_batch()):
        guided.record({vertex: TRUTH[vertex] for vertex in batch})
    return guided.certify()


def audit(n_classes):
    rng = np.random.default_rng(0)
    truth, noise = rng.permutation(20_000) % n_classes, rng.integers(n_classes, size=20_000)
    guesses = np.where(rng.random(20_000) < 0.8, truth, noise)
    return cb.audit(guesses, cb.datasets.hide_labels(truth, 0.1, rng=1))


RUNS = {
    "holdout": lambda: cb.certify(GRAPH, LABELS),
    "tree": lambda: cb.certify(GRAPH, LABELS, method="tree", n_classes=3),
    "cut": lambda: cb.certify(GRAPH, LABELS, method="cut"),
    "refit": lambda: cb.certify(GRAPH, LABELS, refit=True),
    "campaign": campaign,
    "skips": lambda: cb.certify(GRAPH, LABELS | dict.fromkeys(list(LABELS)[::20])),
    "one label": lambda: cb.certify(GRAPH, {0: "a"}),
    "not random": lambda: cb.certify(GRAPH, {v: TRUTH[v] for v in np.argsort(GRAPH.degrees)[:400]}),
    "two vertices": lambda: cb.certify(cb.Graph.from_edges([0], [1]), {0: "a"}),
    "one class as good": lambda: cb.audit([0] * 1500, {v: int(v % 9 == 0) for v in LABELS}),
    "scores": lambda: cb.audit(
        cb.Prediction.from_scores(GRAPH, [0, 1, 2], np.eye(3)[TRUTH] + GRAPH.degrees[:, None]),
        LABELS,
        anytime=True,
    ),
    **{f"{k} classes": lambda k=k: audit(k) for k in (1, 2, 40, 5000)},
}


@pytest.fixture
def page_of(tmp_path):
    def page_of(certificate, **options):
        write_report(certificate, tmp_path / "report.html", **options)
        return (tmp_path / "report.html").read_text("utf-8")

    return page_of


def text(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def section(page, name):
    return re.search(f'<section id="{name}".*?</section>', page, re.DOTALL)[0]


def body_rows(markup):
    rows = (row for row in re.findall("<tr>.*?</tr>", markup, re.DOTALL) if "<td" in row)
    return [list(map(text, re.findall("<t[hd].*?</t[hd]>", row, re.DOTALL))) for row in rows]


def whole(cell):
    return int(cell.strip("*").replace(",", ""))


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_the_page_holds_the_certificate(run, page_of):
    certificate = run()
    facts, page = certificate.to_dict(), page_of(certificate, max_error=0.3)
    words = text(page[page.index("<body>") :])
    assert words.startswith(f"{claim(certificate)} {certificate.reason or ''}")
    for fact in *certificate.caveats, *facts["digests"].values(), cb.__version__:
        assert fact in words
    assert ("One class for everyone" in words) == (facts["one_class_as_good"] is not None)
    assert ("At most 3 classes exist" in words) == ("n_classes" in facts["options"])
    if certificate.reason:
        assert "tag certified" not in page

    shown = {name: cells for name, *cells in body_rows(section(page, "classes"))}
    assert len(shown) == len(certificate.classes)
    for row in facts["per_class"]:
        n_given, n_predicted, *figures = shown[str(row["class"])]
        assert (whole(n_given), whole(n_predicted)) == (row["n_given"], row["n_predicted"])
        assert bool(figures) == ("recall" in row)
        if figures and row["n_predicted"]:
            for cell, name in zip(figures, ("precision", "recall"), strict=False):
                assert -1e-9 <= 100 * row[name] - float(cell[:-1]) < 0.1 + 1e-9
            assert figures[2] == f"{row['count_low']:,} to {row['count_high']:,}"

    matrix = body_rows(section(page, "check").partition("</table>")[0])
    n_answered = np.count_nonzero(certificate.checked & ~certificate.skipped)
    assert sum(whole(cell) for row in matrix for cell in row[1:]) == n_answered
    assert ("<img" in page) == (certificate.has_trusted_subsets and not certificate.reason)


@pytest.mark.parametrize(
    "goal",
    [{"max_error": 0.02}, {"max_error": 0}, {"focus": HOSTILE[1], "min_recall": 0.8}],
    ids=["error", "every row", "recall"],
)
def test_the_page_opens_with_a_campaigns_goal(goal, page_of):
    guided = cb.Campaign(GRAPH, rng=0, **goal)
    while len(batch := guided.next_batch()):
        guided.record({vertex: HOSTILE[TRUTH[vertex]] for vertex in batch})
    result = guided.certify()
    page, goal = page_of(result), result.goal
    opening = text(page[page.index("<body>") : page.index("</header>")])
    assert opening.startswith(f"Goal met The goal: {goal.wanted} {goal.statement}")
    assert f"{goal.n_labels:,} of 1,500" in opening
    assert goal.next_step in opening
    batches = body_rows(section(page, "progress"))
    assert sum(whole(row[2]) for row in batches) == goal.n_labels
    assert sum(whole(row[3]) for row in batches) == (goal.n_found if goal.focus else goal.n_fixed)
    assert "No bound" not in page + str(result)
    assert "<img src=x" not in page + result._repr_html_()
    assert goal.statement in text(result._repr_html_())
    assert json.loads(json.dumps(result.to_dict()))["goal"]["met"]


def test_the_page_says_what_is_left_to_review(page_of):
    result = cb.certify(GRAPH, LABELS).with_goal(0.005)
    words = text((page := page_of(result))[page.index("<body>") :])
    assert words.startswith("Goal not met yet The goal: at most 0.5% wrong")
    assert f"Have the {result.to_review(0.005).sum():,} rows" in words
    assert claim(result) in words


def test_the_clusters_are_those_of_to_dict(page_of):
    certificate = cb.certify(GRAPH, LABELS)
    clusters = json.loads(json.dumps(certificate.to_dict(clusters=True)))["clusters"]
    rows = body_rows(section(page_of(certificate), "doubt"))
    assert [(row[1], whole(row[3]), row[4]) for row in rows if row[1][0].isdigit()] == [
        (" , ".join(map(str, c["hubs"])), c["n_predicted"], f"{c['errors']} of {c['n_checked']}")
        for c in clusters
        if c["hubs"]
    ]


def test_true_classes_are_rows(page_of):
    certificate = cb.audit(["a"] * 50 + ["b"] * 50, dict.fromkeys([0, 1, 2, 50, 51], "a"))
    assert body_rows(section(page_of(certificate), "check")) == [["a", "3", "2"], ["b", "0", "0"]]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), min_size=1, max_size=80))
def test_folding_rare_classes_loses_no_count(pairs):
    counts = Counter(pairs)
    cells = [{"true": a, "predicted": b, "count": size} for (a, b), size in counts.items()]
    matrix = confusion_matrix(cells)
    names = matrix.names
    assert len(names) + matrix.n_others == len(np.unique(pairs))
    assert np.sum(matrix.counts) == len(pairs)
    for row, column in np.ndindex(len(names), len(names)):
        assert matrix.counts[row][column] == counts[names[row], names[column]]
    assert matrix.others_right == sum(a == b and a not in names for a, b in pairs)


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=21))
def test_tiles_share_the_map_by_size(sizes):
    tiles = np.array(treemap(sizes))
    starts, ends = tiles[:, :2], tiles[:, :2] + tiles[:, 2:]
    assert starts.min() >= 0
    assert ends.max() <= 100 + 1e-9
    overlaps = (np.minimum(ends, ends[:, None]) - np.maximum(starts, starts[:, None])).clip(0)
    areas = np.diag(sizes) / sum(sizes) * 100**2
    assert overlaps.prod(axis=2) == pytest.approx(areas, abs=1e-6)


def test_the_rate_asked_for(page_of):
    certificate = cb.certify(GRAPH, LABELS)
    *smaller, everything = certificate.trusted_subsets()
    rate = min(subset.bound for subset in smaller)
    assert rate < everything.bound
    size = np.count_nonzero(certificate.trusted(rate).mask)
    for max_error, words in (rate, f"surest {size:,} labels"), (0, "No set"), (1, "all labels are"):
        assert words in text(section(page_of(certificate, max_error=max_error), "trusted"))


def test_a_rare_class_that_was_singled_out_is_not_folded_away(page_of):
    graph, truth = cb.datasets.planted_partition(1200, 60, mixing=0.05, rng=0)
    labels = cb.datasets.hide_labels(truth, 0.5, rng=0)
    page = page_of(cb.certify(graph, labels, class_weight={59: 0.01}))
    assert body_rows(section(page, "classes"))[0][0] == "59"


def test_one_run_gives_the_same_bytes(page_of):
    first = page_of(cb.certify(GRAPH, LABELS, n_jobs=1))
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        assert page_of(cb.certify(GRAPH, LABELS, n_jobs=2)) == first
        assert matplotlib.rcParams["font.size"] == 30


def test_unprintable_and_endless_names_are_shown(page_of):
    names = ["a\x01\u202eb", "start" + "x" * 30_000 + "end"]
    certificate = cb.audit(names * 50, {vertex: names[vertex % 2] for vertex in range(30)})
    page = page_of(certificate, inputs={"caf\udce9.csv": "<digest>"})
    assert re.search(r"a\\x01\\u202eb.*startx+…x+end.*caf\\udce9.csv <digest>", text(page))
    assert len(page) < 30_000


def test_a_failure_leaves_the_old_file(tmp_path, monkeypatch):
    certificate = cb.certify(GRAPH, LABELS, method="tree")
    (file := tmp_path / "a.HTM").write_text("old")
    with pytest.raises(ValueError, match=r"must end in \.html"):
        certificate.report(tmp_path / "a.csv")
    with pytest.raises(ValueError, match="max_error"):
        write_report(certificate, file, max_error=5)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            certificate.report(file)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "old")
    certificate.report(file)
    assert file.read_text("utf-8").startswith("<!DOCTYPE html>")


@pytest.mark.parametrize("library", ["jinja2", "matplotlib"])
def test_importing_names_the_extra(library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, "cutbound.report")
    with pytest.raises(ImportError, match=r"cutbound\[report\]"):
        import cutbound.report  # noqa: F401


# The report allows no script, so another page frames it and looks inside.
PROBE = """<iframe src="report.html" width="700" onload="
  const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const script = page.createElement('script');
  script.text = 'document.title = 7';
  const found = {
    tags: all('*').map(element => element.localName),
    classes: all('#classes tbody th').map(cell => cell.innerText),
    hubs: all('#doubt td:nth-child(2) bdi').map(cell => cell.innerText),
    repeat: page.querySelector('#repeat').innerText,
    pictures: all('img').map(picture => picture.naturalWidth > 0),
    links: all('[src], [href]').map(element => (element.src || element.href).slice(0, 5)),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  };
  page.head.append(script);
  found.title = page.title;
  document.body.textContent = JSON.stringify(found);
"></iframe>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_shows_names_as_text(tmp_path):
    graph, truth = cb.datasets.planted_partition(900, len(HOSTILE), mixing=0.1, rng=0)
    ids = [f"{HOSTILE[vertex % 3]}{vertex}" for vertex in range(graph.n)]
    graph = cb.Graph.from_edges(graph.tails, graph.heads, ids=ids)
    labels = {ids[v]: HOSTILE[c] for v, c in cb.datasets.hide_labels(truth, 0.4, rng=0).items()}
    certificate = cb.certify(graph, labels, class_weight={HOSTILE[0]: 2})
    write_report(certificate, tmp_path / "report.html", inputs={HOSTILE[0]: HOSTILE[1]})
    (probe := tmp_path / "probe.html").write_text(PROBE)
    command = [
        "chromium",
        "--headless",
        "--no-sandbox",  # which cannot start as root
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--allow-file-access-from-files",
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        probe.as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    found = json.loads(html.unescape(re.search("<body>(.*)</body>", shown, re.DOTALL)[1]))

    assert found["title"] == claim(certificate)
    assert "script" not in found["tags"]
    assert found["classes"] == sorted(HOSTILE)
    assert len(found["hubs"]) > 9
    assert set(found["hubs"]) <= set(ids)
    assert all(name in found["repeat"] for name in HOSTILE[:2])
    assert (found["pictures"], found["links"], found["overflow"]) == ([True], ["data:"], 0)


def test_classes_that_are_numbers_stand_in_their_order():
    names = [str(number) for number in range(1, 13)]
    guesses = names * 50
    facts = cb.audit(guesses, {v: guesses[v] for v in range(120)}).to_dict()
    assert [row["class"] for row in class_rows(facts).shown] == names
    assert confusion_matrix(facts["confusion"]).names == names
