import csv
import io
import json
import re
from datetime import date
from pathlib import Path

import pytest
from sklearn.tree import ExtraTreeClassifier
from xlsxwriter import Workbook

import shiwake

LATE = "My parcel has not arrived"
FORGOT = "パスワードを忘れました"


def test_gives_the_models_answers(predict):
    results = shiwake.load("model.shiwake").classify_many([LATE, FORGOT])
    assert predict("--text", LATE, "--text", FORGOT) == [
        {"text": LATE, "predicted": "delivery", "confidence": results[0].confidence},
        {"text": FORGOT, "predicted": "account", "confidence": results[1].confidence},
    ]


def test_every_row_comes_back_with_its_own_values(predict, write_csv):
    rows = [("000007", LATE, "NA"), ("000008", "", ""), ("1.0", f" {FORGOT}\n", "mine")]
    answers = predict(write_csv("new.csv", [("id", "text", "label"), *rows]))
    assert [(row["id"], row["text"], row["label"]) for row in answers] == rows
    assert [row["predicted"] for row in answers] == ["delivery", None, "account"]


@pytest.mark.parametrize("arguments", [[], ["-"], ["-", "-o", "-"]])
def test_reads_standard_input(predict, arguments):
    row = {"id": 7, "text": LATE, "tags": {"seen": [True, None]}}
    [answer] = predict(*arguments, stdin=json.dumps(row))
    assert answer.items() >= {**row, "predicted": "delivery"}.items()


def test_abstains_below_the_minimum_confidence(run):
    arguments = ["--text", "the", "--min-confidence", "0.99", "--format", "csv"]
    result = run("predict", "model.shiwake", *arguments)
    [row] = csv.DictReader(io.StringIO(result.stdout))
    assert row["predicted"] == ""
    assert result.stderr == "Gave no label to 1 of 1 row.\n"


def test_top_adds_the_best_labels(run, predict):
    [row] = predict("--text", LATE, "--top", "2")
    first, second = row["top"]
    assert first["label"] == "delivery"
    assert first["score"] > second["score"]
    table = run("predict", "model.shiwake", "--text", LATE, "--top=2", "--format=table").stdout
    assert f"delivery ({first['score']:.2f}); {second['label']} (" in table


def test_earlier_predictions_are_kept(run, predict, write_csv):
    write_csv("old.csv", [("text", "confidence"), (LATE, "high")])
    result = run("predict", "model.shiwake", "old.csv", "-o", "again.csv")
    assert "Warning: The input already has 'confidence', kept unchanged." in result.stderr
    [row] = predict("again.csv")
    assert list(row)[2:] == ["predicted_2", "confidence_2", "predicted_3", "confidence_3"]
    assert (row["confidence"], row["predicted_2"]) == ("high", "delivery")


def test_several_labels_are_a_list_in_json_and_joined_in_a_cell(run, predict, write_csv):
    kinds = [("red apple", "fruit|red"), ("red car", "red"), ("green apple", "fruit"), ("x", "y")]
    rows = [(f"{text} {number}", labels) for number in range(15) for text, labels in kinds]
    write_csv("tags.csv", [("text", "label"), *rows])
    run("train", "tags.csv", "-o", "tags.shiwake", "--preset=fast", "--label-separator=|")
    [row] = predict("--text", "red apple", model="tags.shiwake")
    assert sorted(row["predicted"]) == ["fruit", "red"]
    result = run(
        "predict", "tags.shiwake", "--text=red apple", "--format=csv", "--label-separator=|"
    )
    assert f",{'|'.join(row['predicted'])}," in result.stdout
    assert (
        "Exact matches" in run("evaluate", "tags.shiwake", "tags.csv", "--label-separator=|").stdout
    )


def test_a_workbook_comes_back_unchanged(run):
    row = {"ID": "000007", "受付日": date(2024, 2, 29), "金額": -1200, "本文": FORGOT}
    with Workbook("in.xlsx", {"default_date_format": "yyyy/m/d"}) as book:
        book.add_worksheet("表紙").write_column("A1", ["text", "Not this sheet"])
        sheet = book.add_worksheet("受付")
        sheet.write_row("A1", row.keys())
        sheet.write_row("A2", row.values())
    result = run("predict", "model.shiwake", "in.xlsx", "--sheet", "受付", "-o", "out.xlsx")
    assert result.stdout == ""
    [written] = shiwake.read("out.xlsx", sheet="受付", labelled=False).rows
    assert list(written.items())[:-1] == [*row.items(), ("predicted", "account")]


def test_a_table_shows_markup_and_control_codes_as_text(run, write_csv):
    write_csv("odd.csv", [("[/b]", "text"), (":cat:", "[red]late[/] \x1b[2J\x9b parcel")])
    table = run("predict", "model.shiwake", "odd.csv", "--format", "table").stdout
    assert table.startswith("[/b]")
    assert r":cat:  [red]late[/] \u001b[2J\u009b parcel" in table


@pytest.mark.parametrize("others", [0, 40])
def test_a_table_keeps_a_line_a_row_and_the_prediction_whole(run, write_csv, others):
    header = [*(f"column{number}" for number in range(others)), "text"]
    write_csv("long.csv", [header, [*["something"] * others, f"{FORGOT}\n" * 100]])
    _, line = run("predict", "model.shiwake", "long.csv", "--format=table").stdout.splitlines()
    assert FORGOT in line
    assert line.split()[-2] == "account"


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["model.shiwake", "sample.csv", "--text", "a"], 2, "not both"),
        (["model.shiwake", "--text", "a", "--min-confidence", "80"], 2, "--min-confidence"),
        (["model.shiwake", "--text", "a", "-o", "out.xls"], 1, ".csv, .jsonl, .xlsx"),
        (["model.shiwake", "--text", "a", "-o", "out.xlsx", "--format", "csv"], 1, "says xlsx"),
        (["model.shiwake", "--text", "a", "-o", "out.txt", "--format", "table"], 1, ".jsonl"),
        (["missing.shiwake", "--text", "a"], 1, "missing.shiwake"),
        (["sample.csv", "model.shiwake"], 1, "sample.csv"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(run, arguments, status, cause):
    before = set(Path().iterdir())
    assert cause in run("predict", *arguments, status=status).stderr
    assert set(Path().iterdir()) == before


def test_a_foreign_estimator_loads_only_when_its_types_are_trusted(run, predict):
    model = shiwake.TextClassifier(preset="fast", classifier=ExtraTreeClassifier(), validate=False)
    model.fit([LATE, FORGOT], ["delivery", "account"]).save("tree.shiwake")
    refusal = run("predict", "tree.shiwake", "--text", LATE, status=1).stderr
    trust = [f"--trust={name}" for name in re.findall(r"'(sklearn\.[\w.]+)'", refusal)]
    [row] = predict("--text", LATE, *trust, model="tree.shiwake")
    assert row["predicted"] == "delivery"
