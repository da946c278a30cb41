"""Rows that a model picked are learned from, but are no evidence for a score or a promise."""

import json
from random import Random

import pytest

import shiwake

WORDS = {"fruit": "apple pear plum fig", "tools": "hammer wrench drill saw"}


@pytest.fixture
def truth(run, write_csv):
    """A model, and an inbox in which a fifth of the texts say nothing of their label."""
    random = Random(0)

    def row(*, is_clear):
        label = random.choice(list(WORDS))
        words = random.sample(WORDS[label].split(), 2) if is_clear else ["hello"]
        return " ".join(words + ["".join(random.choices("bcgjkqvxz", k=6)) for _ in "abcd"]), label

    write_csv("old.csv", [["text", "label"], *(row(is_clear=True) for _ in range(40))])
    run("train", "old.csv", "--preset=fast", "-o", "old.shiwake")
    truth = dict(row(is_clear=number % 5) for number in range(1000))
    write_csv("inbox.csv", [["text"], *([text] for text in truth)])
    return truth


@pytest.fixture
def filled(run, write_csv, truth):
    def filled(*command):
        run(*command, "-o", "sheet.csv")
        sheet = shiwake.read("sheet.csv", labelled=False)
        rows = [row | {"label": truth[row["text"]]} for row in sheet.rows]
        write_csv("filled.csv", [sheet.columns, *(row.values() for row in rows)])
        return rows

    return filled


def test_a_promise_rests_on_the_rows_that_were_drawn_at_random(run, filled):
    rows = filled("suggest", "old.shiwake", "inbox.csv", "-n", "160")
    hard = {"model": [], "chance": []}
    for row in rows:
        hard[row["chosen_by"]].append(row["text"].startswith("hello"))
    assert (len(hard["model"]), len(hard["chance"])) == (120, 40)
    assert sum(hard["model"]) > 0.6 * 120
    assert sum(hard["chance"]) < 0.4 * 40
    assert [row["chosen_by"] for row in rows[:40]].count("chance") == 10
    run("train", "old.csv", "filled.csv", "--preset=fast", "--precision=0.7", "-o", "new.shiwake")
    model = shiwake.load("new.shiwake")
    assert (model.describe()["rows"], model.validation_["rows"]) == (200, 80)
    said = run("train", "filled.csv", "--precision=0.999", "-o", "none.shiwake", status=1).stderr
    assert "without the 120 rows chosen by a model" in said


def test_no_model_picks_a_row_that_a_later_round_could_draw(run, truth):
    def texts(count, chooser):
        lines = run("suggest", "old.shiwake", "inbox.csv", "-n", count).stdout.splitlines()
        return {row["text"] for row in map(json.loads, lines) if row["chosen_by"] == chooser}

    assert texts("200", "model").isdisjoint(texts("1000", "chance"))
    assert len(texts("1000", "chance")) == pytest.approx(250, abs=50)


def test_a_first_batch_is_measured_whole(run, filled):
    filled("suggest", "inbox.csv", "-n", "60")
    run("train", "filled.csv", "--preset=fast", "--precision=0.6", "-o", "new.shiwake")
    assert shiwake.load("new.shiwake").validation_["rows"] == 60


@pytest.mark.parametrize(
    "command",
    [
        "evaluate old.shiwake {}",
        "evaluate old.shiwake {} --json --report report.html",
        "train old.csv --preset=fast --validation {} -o new.shiwake",
    ],
)
def test_scores_on_picked_rows_come_with_a_warning(run, write_csv, truth, filled, command):
    filled("suggest", "old.shiwake", "inbox.csv", "-n", "40")
    assert "30 rows chosen by a model" in run(*command.format("filled.csv").split()).stderr
    fair = write_csv("fair.csv", [("text", "label"), *list(truth.items())[:40]])
    assert "chosen by" not in run(*command.format(fair).split()).stderr
