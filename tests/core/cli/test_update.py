import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE, Popen

import numpy as np
import pytest

import shiwake

SHOPS = [("Do you have a shop in Osaka?", "shops"), ("Where is your nearest shop?", "shops")]
OLD = [("My parcel is late", "delivery"), ("I was charged twice", "billing")]


@pytest.fixture
def trained(run, write_csv):
    write_csv("old.csv", [("text", "label"), *OLD])
    write_csv("more.csv", [("text", "label"), *SHOPS])

    def trained(*options):
        run("train", "old.csv", "-o", "old.shiwake", *(options or ["--preset=incremental"]))
        return Path("old.shiwake").read_bytes()

    return trained


def test_an_incremental_model_becomes_the_one_of_all_the_rows(run, trained):
    trained()
    assert run("update", "old.shiwake", "more.csv").stdout.splitlines() == [
        "Learned 2 more rows, which makes 4.",
        "1 new label: 'shops'.",
        "Saved the model to old.shiwake",
        "Next: measure it on new rows with `shiwake evaluate`.",
    ]
    texts, labels = zip(*OLD, *SHOPS, strict=True)
    at_once = shiwake.TextClassifier("incremental").fit(texts, labels)
    updated = shiwake.load("old.shiwake")
    np.testing.assert_allclose(updated.decision_function(texts), at_once.decision_function(texts))


def test_a_streaming_model_learns_from_standard_input_into_another_file(run, trained, predict):
    before = trained("--preset=streaming", "--classifier=arow(bits=16)")
    run("update", "old.shiwake", "-", "-o", "new.shiwake", stdin=Path("more.csv").read_bytes())
    rows = predict("--text", SHOPS[0][0], "--text", OLD[0][0], model="new.shiwake")
    assert [row["predicted"] for row in rows] == ["shops", "delivery"]
    assert Path("old.shiwake").read_bytes() == before


def test_rows_that_were_learned_before_are_counted(run, trained):
    trained()
    assert "already learned 2 of" in run("update", "old.shiwake", "more.csv", "old.csv").stderr


def test_another_model_says_how_to_retrain_before_reading(run):
    assert "Train it anew" in run("update", "model.shiwake", "missing.csv", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["more.csv", "bad.csv"], 1, "bad.csv, line 2"),
        (["more.csv", "--label-separator=;"], 1, "one label a row"),
        (["more.csv", "-o", "more.csv"], 1, "overwrite"),
        (["more.csv", "-o", "-"], 2, "standard output"),
    ],
)
def test_a_mistake_leaves_the_model_as_it_was(run, trained, arguments, status, cause):
    before = trained()
    Path("bad.csv").write_text('text,label\n"open,a\n')
    assert cause in run("update", "old.shiwake", *arguments, status=status).stderr
    assert Path("old.shiwake").read_bytes() == before


def test_a_model_that_changes_meanwhile_is_not_replaced(run, trained, monkeypatch):
    trained()
    update = shiwake.TextClassifier.update

    def overtaken(model, batches):
        shiwake.load("old.shiwake").partial_fit(["rain"], ["weather"]).save("old.shiwake")
        return update(model, batches)

    monkeypatch.setattr(shiwake.TextClassifier, "update", overtaken)
    assert "changed meanwhile" in run("update", "old.shiwake", "more.csv", status=1).stderr
    assert "weather" in shiwake.load("old.shiwake").classes_


def test_info_says_why_an_updated_model_has_no_scores(run, write_csv):
    run("train", "sample.csv", "--preset=incremental", "-o", "old.shiwake")
    run("update", "old.shiwake", write_csv("more.csv", [("text", "label"), *SHOPS]))
    assert "updated since it was measured" in run("info", "old.shiwake").stdout


def numbered(label, rows):
    return [("text", "label"), *((f"Ticket number {row}", label(row)) for row in range(rows))]


@pytest.mark.parametrize("rows", [10, 300, 20_000])
def test_a_column_of_ids_is_refused(run, trained, write_csv, rows):
    before = trained()
    write_csv("ids.csv", numbered("T-{}".format, rows))
    assert "probably holds IDs" in run("update", "old.shiwake", "ids.csv", status=1).stderr
    assert Path("old.shiwake").read_bytes() == before
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize(
    "rows",
    [
        numbered(lambda row: "billing", 60),
        numbered(lambda row: "shops", 60),
        numbered("new {}".format, 5),
        numbered(lambda row: f"new {row % 20}", 60),
    ],
)
def test_one_label_or_some_new_ones_are_taken(run, trained, write_csv, rows):
    trained()
    run("update", "old.shiwake", write_csv("rows.csv", rows))


def test_one_row_for_each_known_label_is_taken(run, write_csv):
    shiwake.TextClassifier("incremental").fit(["a text"] * 60, range(60)).save("old.shiwake")
    assert (
        "new label"
        not in run("update", "old.shiwake", write_csv("rows.csv", numbered(str, 60))).stdout
    )


@pytest.fixture
def start(folder):
    """Starts a command in a process of its own."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "shiwake", *arguments]
            process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def holder(trained, start):
    """An update that has the lock, and is waiting for its rows."""
    trained()
    process = start("update", "old.shiwake", "-")
    deadline = time.monotonic() + 60
    while not Path(".old.shiwake.lock").exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return process


def test_ten_updates_at_once_all_count(trained, write_csv, start):
    trained()
    Path("links").mkdir()
    Path("links/current").symlink_to("../old.shiwake")
    ways = [["old.shiwake"], ["links/current"], ["old.shiwake", "-o", "links/current"]]
    processes = [
        start(
            "update", *ways[n % 3], write_csv(f"{n}.csv", [("text", "label"), ("Hi", f"new {n}")])
        )
        for n in range(10)
    ]
    assert [process.wait(120) for process in processes] == [0] * 10
    assert len(shiwake.load("old.shiwake").classes_) == 12
    assert Path("links/current").is_symlink()
    assert not list(Path().rglob(".*"))


def test_an_update_waits_for_another_and_outlives_it(holder, start):
    waiter = start("update", "old.shiwake", "more.csv")
    assert "Waiting for another update" in waiter.stderr.readline()
    holder.kill()
    assert waiter.wait(60) == 0
    assert "shops" in shiwake.load("old.shiwake").classes_
    assert not list(Path().glob(".*"))


def test_a_model_that_is_saved_meanwhile_replaces_the_updated_one(holder):
    retrained = shiwake.TextClassifier("incremental").fit(["rain", "goal"], ["weather", "sport"])
    with ThreadPoolExecutor() as pool:
        saving = pool.submit(retrained.save, "old.shiwake")
        waited = not wait([saving], timeout=1).done
        holder.communicate(Path("more.csv").read_text(), timeout=60)
    assert waited
    assert (holder.returncode, saving.result()) == (0, None)
    assert shiwake.load("old.shiwake").classes_.tolist() == ["sport", "weather"]
    assert not list(Path().glob(".*"))


@pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="Only root can give a file away.")
@pytest.mark.parametrize(
    "command",
    [
        ["update", "old.shiwake", "more.csv"],
        ["train", "old.csv", "--preset=incremental", "-o", "old.shiwake"],
        ["predict", "model.shiwake", "old.csv", "--overwrite", "-o", "more.csv"],
    ],
)
def test_a_replaced_file_keeps_its_owner_group_and_mode(run, trained, command):
    trained()
    file = Path(command[1] if command[0] == "update" else command[-1])
    os.chown(file, 1234, 5678)
    file.chmod(0o640)
    before = file.stat()
    run(*command)
    after = file.stat()
    assert after.st_ino != before.st_ino
    assert (after.st_uid, after.st_gid, after.st_mode) == (1234, 5678, before.st_mode)
