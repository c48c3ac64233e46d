"""One command, repeated, takes a campaign from its first batch to its report."""

import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from oracles import DATA

import cutbound as cb
from cutbound.cli import main

GRAPH, CODES = cb.datasets.power_law(1500, 4, mixing=0.15, rng=0)
TRUTH = np.where(CODES == 0, "spam", "not spam")
CARELESS = [str, str.upper, lambda name: f" {name.title()}.", lambda name: name.replace(" ", "_")]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cb.write_table("edges.csv", {"source": GRAPH.tails, "target": GRAPH.heads})

    def run(command, status=0):
        assert main(command.split()) == status, capsys.readouterr().err
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in command and not status else out + err

    return run


def review_in_two_parts(file):
    """Each part is sorted, commented on and spelt carelessly. The original stays blank."""
    header, *rows = openpyxl.load_workbook(file).active.values
    for name, part in ("anna", rows[::2]), ("ben", rows[1::2]):
        book = openpyxl.Workbook()
        book.active.append([*header, "remarks"])
        for turn, (node, _, *rest) in enumerate(sorted(part, key=lambda row: str(row[0]))):
            book.active.append([node, CARELESS[turn % 4](str(TRUTH[int(node)])), *rest])
        book.active["B2"].comment = openpyxl.comments.Comment("Unsure at first", name)
        book.create_sheet("Notes")["A1"] = "Done on Friday"
        book.save(Path(file).with_name(f"{name}-{Path(file).stem[-2:]}.xlsx"))


def review(file, change=None):
    book = openpyxl.load_workbook(file)
    for node, label, *_ in book.active.iter_rows(min_row=2):
        label.value = str(TRUTH[int(node.value)])
    if change is not None:
        book.active["B2"] = change or None
    book.save(file)


def test_four_batches_in_careless_hands_while_the_graph_grows(run):
    command, answered = "next edges.csv work --json", {}
    cb.Campaign(cb.read_graph("edges.csv"), 400, batches=4, classes=["spam", "not spam"]).save(
        "work"
    )
    for batch in range(1, 5):
        assert run(command)["batch"] == batch
        review_in_two_parts(f"work/batch-0{batch}.xlsx")
        answered |= {file: file.read_bytes() for file in Path("work").glob(f"*{batch}.xlsx")}
        if batch == 2:
            with open("edges.csv", "a", encoding="utf-8") as edges:
                edges.write("1,1499\n2,1498\n")
    result = run(f"{command} -o labels.csv")
    assert run(f"{command} --learner harmonic -o labels.csv") == result
    assert (result["method"], len(result["per_class"])) == ("campaign", 2)
    assert result["bound"] < 0.15
    assert len(answered) == 12
    assert all(file.read_bytes() == content for file, content in answered.items())


def test_a_table_with_machine_labels_reaches_an_error_goal(run):
    rng = np.random.default_rng(0)
    sureness = rng.beta(6, 1, len(TRUTH))
    guess = np.where((rng.random(len(TRUTH)) < sureness) == (TRUTH == "spam"), "spam", "not spam")
    columns = {"size": rng.normal(2 * (CODES == 0)), "guess": guess, "sureness": sureness}
    cb.write_table("items.csv", {"id": GRAPH.ids, **columns})
    command = (
        "next items.csv work --table --features size --machine-labels guess,sureness "
        "--max-error 5% --seed 0 -o work/labels.csv --report report.html"
    )
    while "file" in (result := run(f"{command} --json")):
        assert next(openpyxl.load_workbook(result["file"]).active.values)[4:] == ("size",)
        assert result["batch"] == 1 or result["labels_to_come"] >= len(result["nodes"])
        review(result["file"])
    assert "The goal of at most 5% wrong is met" in run(command)
    assert "at most 5% wrong" in Path("report.html").read_text(encoding="utf-8")


def test_the_way_to_read_a_table_and_its_features_are_remembered(run):
    cb.write_table("items.csv", {"id": GRAPH.ids, "text": [f"about {code}" for code in CODES]})
    run("next items.csv work --table --features text --max-error 5%")
    while "file" in (result := run("next items.csv work --json")):
        review(f"work/batch-{result['batch']:02}.xlsx")
    assert (result["n_vertices"], result["errors"], result["goal"]["met"]) == (1500, 0, True)


@pytest.mark.parametrize("page", ["tutorial-table.md", "tutorial-graph.md"])
def test_the_command_of_a_tutorial_runs(run, page):
    columns = {"id": GRAPH.ids, "text": TRUTH, "guess": ["login"] * 1500, "sureness": CODES / 4}
    cb.write_table("tickets.csv", columns)
    text = (DATA.parents[1] / "docs" / page).read_text(encoding="utf-8")
    command = text.partition("$ cutbound ")[2].partition("```")[0].replace("\\\n", "")
    assert "batch-01.xlsx" in run(command)


def test_a_blank_row_waits_until_it_is_called_a_skip(run):
    command = "next edges.csv work --focus spam --min-recall 80%"
    run(command)
    assert run(f"{command} --skip-blanks --json")["batch"] == 1
    review("work/batch-01.xlsx", change="")
    assert "Still waiting: 1." in run(command)
    assert "1 so far." in run(f"{command} --skip-blanks")


def test_a_typo_stops_the_run_and_can_be_mended(run):
    run("next edges.csv work --budget 100 --classes spam,not_spam")
    review("work/batch-01.xlsx", change="spma")
    assert "spma" in run("next edges.csv work", status=2)
    review("work/batch-01.xlsx")
    assert "batch-02.xlsx" in run("next edges.csv work")


def test_a_sheet_of_format_1_moves_into_a_folder(run):
    Path("path.csv").write_text("source,target\n" + "".join(f"v{v},v{v + 1}\n" for v in range(99)))
    shutil.copy(DATA / "campaign_v1_command.csv", "sheet.csv")
    assert run("next path.csv sheet.csv --json") == run("next path.csv sheet.csv --json")
    assert run("next path.csv sheet-campaign --json")["n_checked"] == 22
    assert Path("sheet.csv").read_bytes() == (DATA / "campaign_v1_command.csv").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("work", "--max-error"),
        ("work --min-recall 80%", "--focus"),
        ("work --max-error 5", "between 0 and 1"),
        ("sheet.xlsx --budget 100", "Name a folder"),
    ],
)
def test_bad_arguments_leave_nothing_behind(run, arguments, message):
    assert message in run(f"next edges.csv {arguments}", status=2)
    assert [file.name for file in Path().iterdir()] == ["edges.csv"]


def test_a_campaign_remembers_the_options_that_the_manual_lists(run):
    Path("known.csv").write_text(f"node,label\n0,{TRUTH[0]}\n")
    run(
        "next edges.csv work --focus spam --min-recall 80% --delta 0.1 --budget 1400 --batches 9 "
        "--classes spam,not_spam --class-weight spam=2 --learner harmonic --seed 7 --format csv "
        "--known known.csv"
    )
    before = Path("work/campaign.json").read_bytes()
    run("next edges.csv work")
    plans = (json.loads(each) for each in (before, Path("work/campaign.json").read_bytes()))
    first, second = ((each["plan"], each["known"]) for each in plans)
    assert first == second


def test_a_finished_campaign_says_where_its_labels_are(run):
    command = "next edges.csv work --budget 100 --batches 2"
    while "file" in (result := run(f"{command} --json")):
        review(result["file"])
    assert "run this again with -o FILE" in run(command)
    said = run(f"{command} -o work/labels.csv --report report.html --plot curve.svg")
    assert all(f"Wrote {name}." in said for name in ("work/labels.csv", "report.html", "curve.svg"))
    shutil.copytree("work", "copy", copy_function=shutil.copyfile)
    assert "Copying" in run("next edges.csv copy -o copy/labels.csv --trusted 5%", status=2)


@pytest.mark.parametrize(
    "command",
    [
        "sample edges.csv 5 -o out.csv",
        "cut edges.csv -o out.csv",
        "bound --figure-1 --plot out.svg",
        "evaluate planted_partition:n=200 --trials 1 --jobs 1 -o out.csv",
    ],
)
def test_other_commands_name_their_files_too(run, command):
    assert f"Wrote {command.split()[-1]}." in run(command)
