import json
from pathlib import Path

import pytest

import shiwake

TRAIN = ("train", "orders.csv", "-o", "model.shiwake")


@pytest.fixture(autouse=True)
def _orders(write_csv):
    rows = [
        [
            "please help" if n % 3 else "",
            n,
            "a|b" if n % 2 else "b",
            n >= 20,
            "big" * (n >= 20) or "small",
        ]
        for n in range(40)
    ]
    write_csv("orders.csv", [["text", "Amount", "dc:items", "assignee", "label"], *rows])


def test_fields_go_through_every_command(run, predict, write_csv):
    trained = run(*TRAIN, "--field", "amount", "--field", 'dc:items:tags(separator="|")')
    assert "Used 2 fields beside the text: 'amount' and 'dc:items'." in trained.stdout
    assert "from 40 rows" in trained.stdout
    write_csv(
        "new.csv", [["dc:items", "ＡＭＯＵＮＴ", "text"], ["z", "900", ""], ["a", "1.0", "help"]]
    )
    assert [row["predicted"] for row in predict("new.csv")] == ["big", "small"]
    explained = run("explain", "model.shiwake", "new.csv", "--json").stdout.splitlines()
    assert [json.loads(line)["label"] for line in explained] == ["big", "small"]
    first = json.loads(explained[0])["fields"][0]
    assert (first["name"], first["value"], first["weight"] > 0) == ("amount", "900", True)
    assert "for:     [amount: 900] +" in run("explain", "model.shiwake", "new.csv").stdout
    scores = json.loads(run("evaluate", "model.shiwake", "orders.csv", "--json").stdout)
    assert scores["rows"] == 40
    assert scores["accuracy"] > 0.9
    described = run("info", "model.shiwake").stdout
    assert "high amount" in described
    assert "1 field of kind number: 'amount'" in described
    assert len(predict("--text", "please help")) == 1
    missing = run("predict", "model.shiwake", "sample.csv", status=1)
    assert "no column for the fields 'amount' and 'dc:items'" in missing.stderr


@pytest.mark.parametrize("settings", [("--field", "amount", "--no-text"), ("--config", "a.toml")])
def test_a_model_may_read_no_text(run, predict, settings):
    Path("a.toml").write_text('text_column = []\n[fields]\namount = { kind = "number" }\n')
    assert "Used 1 field and no text" in run(*TRAIN, *settings).stdout
    assert [each["name"] for each in shiwake.load("model.shiwake").describe()["vectorizers"]] == [
        "fields"
    ]
    assert [row["predicted"] for row in predict(stdin="amount\n39\n\n0\n")] == [
        "big",
        None,
        "small",
    ]
    assert "reads no text" in run("predict", "model.shiwake", "--text", "a", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--field", "label"], 1, "cannot also be a field"),
        (["--field", "amount:numeric"], 1, "must be one of number, category"),
        (["--field", "text:number"], 1, "'text' holds 'please help'"),
        (["--field", "amount", "--field", "amount:number"], 2, "given twice"),
        (["--no-text"], 2, "goes with --field"),
    ],
)
def test_mistakes_are_named(run, arguments, status, message):
    assert message in run(*TRAIN, *arguments, status=status).stderr


def test_a_table_with_no_rows_keeps_its_columns(run, write_csv):
    write_csv("empty.csv", [["id", "text"]])
    printed = run("predict", "model.shiwake", "empty.csv", "--format", "csv").stdout
    assert printed.split() == ["id,text,predicted,confidence"]
