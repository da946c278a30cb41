"""What the other commands make of a file of answers."""

import json
import mailbox
from email.message import EmailMessage
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import shiwake
from shiwake.cli import main

ANSWERS = "data.csv.answers.jsonl"
NAMES = ["parcel", "invoice", "password"]


def run(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def write_answers(answers, data="data.csv"):
    """Each answer is a text, its label, and how it was asked."""
    lines = [{"format": "shiwake answers", "version": 1, "data": data, "reading": {}}]
    for number, (text, name, asked) in enumerate(answers):
        lines.append(
            {"id": str(number), "action": "label", "label": name, "asked": asked, "texts": [text]}
        )
    Path(f"{data}.answers.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.fixture
def answered(write_csv, tmp_path, monkeypatch):
    """Writes rows that a search found, which are easy, and random ones, which cannot be told."""
    monkeypatch.chdir(tmp_path)

    def answered(found, drawn):
        random, answers = np.random.default_rng(0), []
        for asked in random.permutation(["list"] * found + ["random"] * drawn).tolist():
            words = ["".join(x) for x in random.choice(list("bcdfghjklm"), (4, 6))]
            name = NAMES[random.integers(3)]
            answers.append((" ".join(words + [name] * (asked == "list")), name, asked))
        rows = [(x[0], f"c{n % 40}", f"2026-01-{n % 25 + 1:02}") for n, x in enumerate(answers)]
        write_csv([["text", "customer", "day"], *rows])
        write_answers(answers)

    return answered


@pytest.mark.parametrize(
    ("found", "drawn", "options"),
    [
        (400, 200, ["--group-column", "customer"]),
        (400, 200, ["--time-column", "day"]),
        (12_000, 40, ["--preset", "fast"]),
        (25_000, 400, ["--preset", "streaming"]),
    ],
)
def test_a_model_is_measured_on_the_random_rows_however_rows_are_held_out(
    answered, found, drawn, options
):
    answered(found, drawn)
    run("train", ANSWERS, "-o", "model.shiwake", *options)
    scores = shiwake.load("model.shiwake").validation_
    assert 30 <= scores["rows"] <= drawn
    assert scores["accuracy"] < 0.6


def test_no_precision_is_promised_on_rows_that_a_search_found(answered):
    answered(600, 10)
    run("train", ANSWERS, "-o", "model.shiwake", "--precision", "0.9", status=1)
    assert "chosen by a model or a search" in run("train", ANSWERS, "-o", "model.shiwake").stderr


def test_tuning_tests_and_measures_its_choice_on_the_random_rows(answered):
    answered(400, 250)
    data = shiwake.read(ANSWERS)
    tuned = shiwake.tune(
        shiwake.TextClassifier("fast"),
        {"class_weight": [None, "balanced"]},
        data,
        data.labels,
        groups=data.column("customer"),
    )
    assert {data.rows[row]["chosen_by"] for row in tuned.held_back} == {"chance"}
    assert tuned.model.validation_["rows"] == 250
    assert "chosen by a model or a search" in " ".join(tuned.comparison.notes)


@pytest.mark.parametrize(
    ("source", "output"), [(ANSWERS, "data.csv"), ("data.csv", ANSWERS), (ANSWERS, ANSWERS)]
)
def test_no_output_replaces_the_answers_or_their_data(answered, source, output):
    answered(0, 30)
    before = Path(output).read_bytes()
    result = run("suggest", source, "-o", output, "--overwrite", status=1)
    assert (f"Cannot write {output}" in result.stderr, Path(output).read_bytes()) == (True, before)


def test_columns_that_are_named_are_not_ignored(answered):
    answered(0, 3)
    assert shiwake.read(ANSWERS, text_column="Customer").texts == ["c0", "c1", "c2"]
    with pytest.raises(shiwake.DataError, match="answers are for 'label', not 'customer'"):
        shiwake.read(ANSWERS, label_column="customer")


def test_an_export_that_is_labelled_further_still_says_which_rows_were_picked(
    write_csv, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    write_csv([["text", "label", "chosen_by"], ["one", "a", "model"], ["two", "", ""]])
    write_answers([("two", "b", "random")])
    assert shiwake.read(ANSWERS).column("chosen_by") == ["model", "chance"]


@pytest.mark.parametrize("is_hidden", [True, False])
@pytest.mark.filterwarnings("default:The hidden columns")
def test_a_list_of_rows_lacks_the_hidden_columns_of_their_workbook(
    tmp_path, monkeypatch, is_hidden
):
    monkeypatch.chdir(tmp_path)
    with pytest.importorskip("xlsxwriter").Workbook("data.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "a late parcel", "a wrong invoice"])
        sheet.write_column("B1", ["salary", 1234, 5678])
        sheet.set_column("B:B", options={"hidden": is_hidden})
    write_answers([("a late parcel", "post", "model")], "data.xlsx")
    listed = run("suggest", "data.xlsx.answers.jsonl").stdout
    assert ("a wrong invoice" in listed, "5678" in listed) == (True, not is_hidden)


def test_the_threads_of_mail_are_still_groups(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    box = mailbox.mbox("data.mbox")
    for number, first in enumerate([None, 0, None]):
        message = EmailMessage()
        message["Subject"], message["Message-ID"] = f"Order {number}", f"<{number}@example.com>"
        if first is not None:
            message["References"] = f"<{first}@example.com>"
        message.set_content(f"About order {number}")
        box.add(message)
    box.close()
    mail = shiwake.read("data.mbox", labelled=False)
    write_answers([(text, "post", "model") for text in mail.texts], "data.mbox")
    data = shiwake.read("data.mbox.answers.jsonl")
    assert data.texts == mail.texts
    assert data.groups[0] == data.groups[1] != data.groups[2]


def test_a_row_drawn_from_a_sheet_of_picked_rows_is_still_picked(write_csv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv([["text", "label", "chosen_by"], ["one", "", "model"], ["two", "", "model"]])
    write_answers([("two", "b", "random")])
    assert shiwake.read(ANSWERS).column("chosen_by") == ["model"]
