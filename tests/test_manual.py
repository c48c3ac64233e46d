"""The manual's shell blocks run. Its Python blocks are doctests."""

import inspect
import re
import shlex
from dataclasses import is_dataclass, replace
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

import cutbound as cb
from cutbound.cli import main
from cutbound.files.writers import write_table

ROOT = Path(__file__).parent.parent
NUMBER = re.compile(r"\d+(?:[,.]\d+)*")
PUBLIC = {
    name: getattr(module, name)
    for module in (cb, cb.bounds, cb.datasets, cb.estimators, cb.online, cb.plot)
    for name in module.__all__
    if callable(getattr(module, name))
}
# The reference explains these once.
COMMON_ARGUMENTS = {"graph", "rng", "n_jobs", "progress"}


def commands_of(page):
    """All but those for a Dask cluster, which has tests of its own."""
    text = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
    lines = (shlex.split(line, comments=True) for line in text.replace("\\\n", "").splitlines())
    return [
        words[1:] for words in lines if words[:1] == ["cutbound"] and "--scheduler" not in words
    ]


PAGES = [page for page in [*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")] if commands_of(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph, truth = cb.datasets.planted_partition(1000, degree=20, rng=0)
    write_table("edges.csv", {"source": graph.tails, "target": graph.heads})
    posts = np.random.default_rng(0).normal(3 * truth)
    write_table("nodes.csv", {"node": graph.ids, "posts": posts, "city": ["Oslo", "Lima"] * 500})
    guesses = {"guess": truth ^ (graph.ids % 10 == 0), "sureness": np.linspace(0.5, 1, 1000)}
    write_table("model.csv", {"id": graph.ids, **guesses})
    np.save("vectors.npy", posts[:, None])
    if page.name == "features.md":  # it starts from labels at hand
        drawn = cb.sample_vertices(graph, 200, rng=0)
        write_table("labels.csv", {"node": drawn, "label": truth[drawn]})
    np.savez("cora.npz", n=graph.n, edges=np.c_[graph.tails, graph.heads], labels=truth)
    for words in commands_of(page):
        if words[0] == "evaluate":
            write_table("labels.csv", {"node": graph.ids, "label": truth})
            words += ["--trials", "1"]
        assert main(words) == 0, words
        for sheet in {*words} & {"sheet.csv", "sheet.xlsx", "more.xlsx", "check.xlsx"}:
            if words[0] == "sample":
                rows = cb.read_sheet(sheet, graph)
                names = words[words.index("--classes") + 1] if "--classes" in words else "0,1"
                labels = np.array(names.split(","), object)[truth[rows.nodes]]
                cb.write_sheet(sheet, replace(rows, labels=labels), graph)


def test_the_readme_shows_how_the_demo_begins(capsys):
    """Processors and NumPy releases break near ties differently, which moves a last digit."""
    main(["demo"])
    printed, readme = capsys.readouterr().out, (ROOT / "README.md").read_text(encoding="utf-8")
    shown = readme.partition("$ cutbound demo\n")[2].partition("```")[0]
    printed = "".join(printed.splitlines(keepends=True)[: shown.count("\n")])
    assert NUMBER.split(printed) == NUMBER.split(shown)
    # One such tie gives a campaign other batches altogether, so only its words are compared.
    printed, shown = (text.partition("Without a goal")[2] for text in (printed, shown))
    assert shown
    for ours, theirs in zip(NUMBER.findall(printed), NUMBER.findall(shown), strict=True):
        slack = {"abs": 0.95} if "." in theirs else {"rel": 0.04}  # a percentage, or a count
        ours, theirs = (float(number.replace(",", "")) for number in (ours, theirs))
        assert ours == pytest.approx(theirs, **slack)


def test_the_reference_has_every_public_name():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    listed = [attrgetter(name)(cb) for name in re.findall(r":: cutbound\.(\S+)", page)]
    modules = [module for module in listed if inspect.ismodule(module)]
    listed += [getattr(module, name) for module in modules for name in module.__all__]
    assert [name for name, member in PUBLIC.items() if member not in listed] == []
    assert all(f"| `{name}` |" in page for name in COMMON_ARGUMENTS)


def described_in(section, member):
    """The names that head an entry in that section of a docstring."""
    body = (inspect.getdoc(member) or "").partition(f"{section}\n{'-' * len(section)}\n")[2]
    heads = re.findall(r"^\w[^:\n]*", re.split(r"^\w+\n-+$", body, flags=re.MULTILINE)[0], re.M)
    return set(re.findall(r"\w+", " ".join(heads)))


def missing_parts(member):
    """A function has parameters and a result. A record has attributes in their place."""
    signature, doc = inspect.signature(member), inspect.getdoc(member) or ""
    is_record = is_dataclass(member) and member.__dataclass_params__.init
    is_record |= hasattr(member, "_fields") or member in (cb.InputError, cb.InputWarning)
    bases = member.__mro__ if is_record else [member]
    section = "Attributes" if is_record else "Parameters"
    described = COMMON_ARGUMENTS.union(*(described_in(section, each) for each in bases))
    missing = [name for name in signature.parameters if name not in described and name[0] != "_"]
    has_result = inspect.isfunction(member) and signature.return_annotation is not None
    if has_result and not described_in("Returns", member):
        missing.append("Returns")
    return missing + ["Examples"] * ("Examples\n--------\n>>> " not in doc)


@pytest.mark.parametrize("name", sorted(PUBLIC))
def test_a_docstring_has_parameters_results_and_an_example(name):
    assert missing_parts(PUBLIC[name]) == []


def test_the_choice_of_certificate_shows_what_each_gives():
    graph, truth = cb.datasets.power_law(10_000, 3, mixing=0.3, rng=0)
    labels = cb.datasets.hide_labels(truth, 0.1, rng=0)
    model = cb.predict(graph, labels, learner="harmonic")
    fresh = {v: truth[v] for v in cb.sample_vertices(graph, 1000, exclude=labels, rng=0)}
    campaign = cb.Campaign(graph, 1000, rng=0)
    while len(batch := campaign.next_batch()):
        campaign.record({v: truth[v] for v in batch})
    results = [
        campaign.certify(),
        cb.certify(graph, labels),
        cb.certify(graph, labels, refit=True),
        cb.certify(graph, labels, predictions=model),
        cb.audit(model, fresh),
        cb.audit(model, fresh, anytime=True),
        cb.certify(graph, labels, method="tree"),
        cb.certify(graph, labels, method="cut"),
    ]
    found = [(100 * r.bound, 100 * (r.labels != truth)[~r.given].mean()) for r in results]
    page = (ROOT / "docs/certificates.md").read_text(encoding="utf-8")
    shown = np.array(re.findall(r"\| (\d+)% \| (\d+)% \|", page), float)
    # One near tie that breaks the other way gives a campaign another check altogether.
    np.testing.assert_allclose(found[0], shown[0], atol=6)
    np.testing.assert_allclose(found[1:], shown[1:], atol=2)
