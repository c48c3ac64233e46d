"""A campaign's folder outlives reviewers' habits, changes of the graph, and other releases."""

import csv
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from filelock import FileLock
from oracles import DATA, path

import cutbound as cb
from cutbound.campaigns import folder as folder_module
from cutbound.learners.training import Trainer

GRAPH, TRUTH = cb.datasets.point_clouds(1000, 3, separation=3, rng=0)
STRIPES = ["ab"[v // 25 % 2] for v in range(200)]
KNOWN = {0: "a", 199: "b", 100: None}


def rows_of(file):
    with open(file, newline="", encoding="utf-8-sig") as text:
        return list(csv.DictReader(text))


def write(file, rows):
    with open(file, "w", newline="", encoding="utf-8") as text:
        writer = csv.DictWriter(text, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def fill(file):
    write(file, [row | {"label": TRUTH[int(row["node"])]} for row in rows_of(file)])


def answer(campaign, truth=TRUTH, batches=99):
    while batches and len(batch := campaign.next_batch()):
        campaign.record({v: truth[int(v)] for v in batch})
        batches -= 1
    return campaign


@pytest.fixture
def no_learner(monkeypatch):
    return lambda: monkeypatch.setattr(Trainer, "of", None)


@pytest.mark.parametrize("aim", [{"budget": 200}, {"max_error": 0.05}])
def test_files_give_the_campaign_that_python_gives(aim, tmp_path):
    options = {"known": {v: int(TRUTH[v]) for v in range(20)}, "rng": 5, **aim}
    file = cb.Campaign(GRAPH, **options).save(tmp_path, format="csv")
    while file:
        fill(file)
        campaign = cb.Campaign.load(GRAPH, tmp_path)
        campaign.next_batch()
        file = campaign.save(tmp_path)
    assert campaign.certify().to_dict() == answer(cb.Campaign(GRAPH, **options)).certify().to_dict()


def test_nothing_is_computed_after_the_freeze(tmp_path, no_learner):
    campaign = answer(cb.Campaign(GRAPH, 200, batches=3, known={0: None}, rng=0))
    campaign.save(tmp_path)
    wanted = campaign.certify()
    no_learner()
    tails, heads = np.r_[GRAPH.tails, 3, 1000], np.r_[GRAPH.heads, 1000, 1001]
    grown = cb.Graph.from_edges(tails.astype(str), heads.astype(str))
    found = cb.Campaign.load(grown, tmp_path, learner="harmonic", known={}).certify()
    assert (found.bound, found.details["n_later"]) == (wanted.bound, 2)
    assert np.array_equal(found.ids, wanted.ids.astype(str))
    assert np.array_equal(found.scores, wanted.scores)


def test_anything_may_change_before_the_freeze(tmp_path):
    campaign = answer(cb.Campaign(GRAPH, 100, rng=0), batches=2)
    campaign.save(tmp_path)
    gone = campaign.sheet.nodes[0]
    is_kept = (GRAPH.tails != gone) & (GRAPH.heads != gone)
    graph = cb.Graph.from_edges(GRAPH.tails[is_kept], GRAPH.heads[is_kept])
    changes = {"budget": 300, "learner": "harmonic", "known": {7: TRUTH[7]}}
    with_goal = cb.Campaign.load(GRAPH, tmp_path, max_error=0.1, budget=1000)
    assert answer(with_goal, batches=1).plan.batches == 15
    result = answer(cb.Campaign.load(graph, tmp_path, **changes)).certify()
    assert (result.learner, len(result.ids), result.reason) == ("harmonic", 999, None)
    assert result.given.sum() in (299, 300)


def test_inputs_are_remembered_by_name_and_machine_labels_stay_hidden(tmp_path):
    graph = GRAPH.with_columns({"size": TRUTH + 0.5, "guess": TRUTH, "note": TRUTH % 2})
    options = {"features": ["size"], "machine_labels": "guess", "rng": 0}
    fill(cb.Campaign(graph, 100, **options).save(tmp_path, format="csv"))
    twin = answer(cb.Campaign(graph, 100, **options, classes=[0, 1, 2]), batches=1)
    campaign = cb.Campaign.load(graph, tmp_path, classes=[0, 1, 2])
    assert np.array_equal(campaign.next_batch(), twin.next_batch())
    campaign.save(tmp_path)
    for file in tmp_path.glob("*.csv"):
        assert list(rows_of(file)[0]) == ["node", "label", "draw", "batch", "size", "note"]


def test_a_forgotten_matrix_of_features_is_pointed_out(tmp_path):
    cb.Campaign(GRAPH, 100, features=TRUTH[:, None] + 0.5).save(tmp_path)
    with pytest.warns(cb.InputWarning, match="features was given before"):
        cb.Campaign.load(GRAPH, tmp_path)


def test_parts_are_read_under_any_name_and_other_files_are_not(tmp_path):
    file = cb.Campaign(GRAPH, 200, rng=0).save(tmp_path, format="csv")
    fill(file)
    rows = rows_of(file)
    file.unlink()
    write(tmp_path / "Anna.csv", rows[:10])
    (tmp_path / "~$batch-01.xlsx").write_bytes(b"\x04Anna")
    cb.write_table(tmp_path / "out.csv", cb.predict(GRAPH, {0: 9}).to_columns())
    campaign = cb.Campaign.load(GRAPH, tmp_path)
    assert campaign.pending().tolist() == [int(row["node"]) for row in rows[10:]]
    assert campaign.save(tmp_path) is None
    (tmp_path / "Anna.csv").unlink()
    write(tmp_path / "Copy of batch-01.csv", rows[10:])
    assert not len(cb.Campaign.load(GRAPH, tmp_path).pending())


def test_a_correction_from_python_stands_until_the_cell_changes(tmp_path):
    fill(file := cb.Campaign(GRAPH, 200, rng=0).save(tmp_path, format="csv"))
    first, *rest = rows_of(file)
    campaign = cb.Campaign.load(GRAPH, tmp_path)
    campaign.record({int(first["node"]): 8})
    campaign.save(tmp_path)
    assert cb.Campaign.load(GRAPH, tmp_path).sheet.labels[0] == 8
    write(file, [first | {"label": 9}, *rest])
    assert cb.Campaign.load(GRAPH, tmp_path).sheet.labels[0] == "9"


def test_a_look_at_the_check_is_recorded_without_a_save(tmp_path):
    campaign = answer(cb.Campaign(GRAPH, 200, batches=2, rng=0), batches=1)
    campaign.next_batch()
    guesses, file = campaign.predict().labels, campaign.save(tmp_path, format="csv")
    fill(file)
    first = cb.Campaign.load(GRAPH, tmp_path).certify()
    write(file, [row | {"label": guesses[int(row["node"])]} for row in rows_of(file)])
    assert cb.Campaign.load(GRAPH, tmp_path).certify().bound == first.bound
    assert first.errors > 0


def test_of_runs_that_start_at_once_only_one_is_kept(tmp_path):
    def start(seed):
        try:
            return cb.Campaign(GRAPH, 200, rng=seed).save(tmp_path) and seed
        except cb.InputError:
            return None

    with ThreadPoolExecutor(4) as pool:
        (seed,) = filter(None, pool.map(start, range(1, 5)))
    assert cb.Campaign.load(GRAPH, tmp_path).plan.seed == seed
    one, other = (answer(cb.Campaign.load(GRAPH, tmp_path), batches=2) for _ in range(2))
    one.save(tmp_path)
    with pytest.raises(cb.InputError, match="Another run has changed"):
        other.save(tmp_path)


@pytest.mark.parametrize("n_writes", [0, 1, 2])
def test_a_run_that_dies_at_any_write_can_be_repeated(n_writes, tmp_path, monkeypatch):
    def advance():
        campaign = cb.Campaign.load(GRAPH, tmp_path)
        return campaign.next_batch(), campaign.save(tmp_path)

    def dying(function):
        def call(*arguments, **keywords):
            if next(writes) == n_writes:
                raise KeyboardInterrupt
            return function(*arguments, **keywords)

        return call

    fill(cb.Campaign(GRAPH, 200, batches=2, rng=0).save(tmp_path, format="csv"))
    writes = iter(range(99))
    for name in "replacing", "write_new":
        monkeypatch.setattr(folder_module, name, dying(getattr(folder_module, name)))
    with pytest.raises(KeyboardInterrupt):
        advance()
    check, file = advance()
    assert [int(row["node"]) for row in rows_of(file)] == check.tolist()


@pytest.mark.parametrize("name", ["campaign.json", "frozen.npz"])
def test_a_damaged_file_is_named(name, tmp_path):
    answer(cb.Campaign(GRAPH, 50, batches=2, rng=0)).save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-20])
    with pytest.raises(cb.InputError, match="Restore it") as caught:
        cb.Campaign.load(GRAPH, tmp_path)
    assert caught.value.file.endswith(name)


def test_rows_that_only_their_order_names_may_not_be_sorted(tmp_path):
    def table(texts):
        return cb.Graph.from_edges([], [], n=len(texts)).with_columns({"text": texts})

    texts = [f"item {row}" for row in range(300)]
    cb.Campaign(table(texts), max_error=0.1, rng=0).save(tmp_path)
    assert cb.Campaign.load(table([*texts, "new"]), tmp_path).batch == 1
    with pytest.raises(cb.InputError, match="no longer where they were"):
        cb.Campaign.load(table(sorted(texts)), tmp_path)


def test_format_2_opens(tmp_path, no_learner):
    no_learner()
    folder = shutil.copytree(DATA / "campaign_v2", tmp_path / "copy")
    goal = cb.Campaign.load(path(200), folder).certify().goal
    assert (goal.met, goal.most_left, goal.n_labels, goal.n_skipped) == (True, 29, 94, 2)


def test_format_2_goes_on_before_the_freeze(tmp_path):
    folder = shutil.copytree(DATA / "campaign_v2_learning", tmp_path / "copy")
    campaign = cb.Campaign.load(path(200), folder)
    first = [int(row["node"]) for row in rows_of(folder / "batch-01.csv")]
    assert campaign.pending().tolist() == first
    result = answer(campaign, STRIPES).certify()
    assert result.goal.met
    assert result.given[first].all()


def test_format_2_ends_alike_everywhere_after_the_freeze(tmp_path, no_learner):
    no_learner()
    folder = shutil.copytree(DATA / "campaign_v2_frozen", tmp_path / "copy")
    result = answer(cb.Campaign.load(path(200), folder), STRIPES).certify()
    assert (result.errors, result.goal.most_left, result.goal.n_labels) == (2, 20, 180)


def test_a_run_stops_if_another_keeps_the_lock(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_module, "_SECONDS_TO_WAIT", 0.05)
    campaign = cb.Campaign(GRAPH, 200, rng=0)
    with FileLock(tmp_path / ".lock"), pytest.raises(cb.InputError, match="Another run is writing"):
        campaign.save(tmp_path)
    assert campaign.save(tmp_path).name == "batch-01.xlsx"


def test_a_batch_that_is_held_open_does_no_harm(tmp_path):
    fill(file := cb.Campaign(GRAPH, 200, rng=0).save(tmp_path, format="csv"))
    with file.open("r+b"):  # on Windows, nobody can now replace or delete it
        campaign = cb.Campaign.load(GRAPH, tmp_path)
        campaign.next_batch()
        assert campaign.save(tmp_path).name == "batch-02.csv"


def test_format_1_keeps_its_certificate_if_the_labeling_can_be_rebuilt(tmp_path):
    cb.Campaign.load(path(60), DATA / "campaign_v1.csv").save(tmp_path)
    campaign = cb.Campaign.load(path(60), tmp_path)
    assert (campaign.batch, campaign.plan.budget, campaign.plan.focus) == (3, 30, "b")
    result = campaign.certify()
    assert (result.n_skipped, result.given.sum(), result.details["n_focus"]) == (2, 28, 4)
    assert result.max_errors == 20


def test_format_1_is_frozen_anew_if_the_learner_has_changed(monkeypatch):
    fit, seen = Trainer.fit, []

    def other_fit(trainer, random, chosen):
        seen.extend([*random.vertices, *chosen.vertices])
        labeling = fit(trainer, random, chosen)
        return labeling._replace(codes=np.roll(labeling.codes, 1))

    monkeypatch.setattr(Trainer, "fit", other_fit)
    file = DATA / "campaign_v1_diffusion.csv"
    result = cb.Campaign.load(path(200), file, known=KNOWN).certify()
    last = [row for row in rows_of(file) if row["batch"] == "3"]
    assert not {int(row["node"]) for row in last} & set(seen)
    assert result.n_checked == sum(row["draw"] != "focus" for row in last) < len(last)
    assert result.given.sum() == 2 + sum(row["label"] in "ab" for row in rows_of(file))
    assert (result.details["n_focus"], result.reason) == (0, None)
    with pytest.raises(cb.InputError, match="blank rows and all"):
        cb.Campaign.load(path(200), file, known={0: "a", 199: "b"})


def test_format_1_goes_on_from_the_middle_of_a_batch(tmp_path):
    sheet = cb.read_sheet(DATA / "campaign_v1_open.xlsx", path(200))
    file = cb.Campaign.load(path(200), DATA / "campaign_v1_open.xlsx", known=KNOWN).save(tmp_path)
    assert file.name == "batch-02.xlsx"
    campaign = cb.Campaign.load(path(200), tmp_path)
    assert set(campaign.pending()) == set(sheet.nodes[sheet.is_blank])
    assert answer(campaign, STRIPES).certify().given[sheet.nodes[sheet.is_answered]].all()


def test_format_1_gets_a_fresh_check_if_a_training_label_was_edited(tmp_path):
    first, *rest = rows_of(DATA / "campaign_v1.csv")
    write(file := tmp_path / "sheet.csv", [first | {"label": "b"}, *rest])
    with pytest.warns(cb.InputWarning, match="now only trains"):
        campaign = cb.Campaign.load(path(60), file)
    assert len(campaign.next_batch()) == 14
    write(file, [first, *rest[:-1]])
    with pytest.raises(cb.InputError, match="Restore the rows"):
        cb.Campaign.load(path(60), file)
