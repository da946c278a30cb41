"""The options that choose the held-out rows, on each command that has them."""

import json
from pathlib import Path

import pytest

import shiwake

TRAIN = ["train", "desk.csv", "-o", "new.shiwake", "--preset", "fast"]
COMPARE = ["compare", "desk.csv", "--preset", "fast", "--json"]
TUNE = ["tune", *TRAIN[1:], "--classifier", "multinomial-nb", "--set", "classifier.alpha=[1, 2]"]


@pytest.fixture(autouse=True)
def desk(write_csv, tickets):
    """200 tickets from 20 customers, two a day, the latest first."""
    rows = [
        (f"2026年{12 - row // 40}月{20 - row % 40 // 2}日", f"C{row % 20}", *ticket)
        for row, ticket in enumerate(zip(*tickets, strict=True))
    ]
    write_csv("desk.csv", [("受付日", "customer", "text", "label"), *rows])
    write_csv("later.csv", [("text", "label"), *((f"Re: {row[2]}", row[3]) for row in rows[:30])])


def held_out_rows():
    return shiwake.load("new.shiwake").validation_["rows"]


def test_a_column_of_dates_is_mentioned_until_it_is_named(run):
    assert "--time-column '受付日'" in run(*TRAIN).stderr
    assert "--time-column" not in run(*TRAIN, "--time-column", "受付日").stderr


def test_a_time_column(run):
    assert "The latest 40 rows" in run(*TRAIN, "--time-column", "受付日").stderr
    assert held_out_rows() == 40
    comparison = json.loads(run(*COMPARE, "--time-column", "受付日").stdout)
    assert comparison["rows"] == 40
    tuning = json.loads(run(*TUNE, "--time-column", "受付日", "--json").stdout)
    assert (tuning["test"]["rows"], tuning["comparison"]["rows"]) == (40, 32)


@pytest.mark.parametrize("command", [TRAIN, COMPARE, TUNE, [*TRAIN[:-1], "streaming"]])
def test_a_group_column(run, command):
    assert "groups, each held out whole" in run(*command, "--group-column", "customer").output


def test_a_validation_file(run):
    run(*TRAIN, "--validation", "later.csv")
    assert held_out_rows() == 30
    assert json.loads(run(*COMPARE, "--validation", "later.csv").stdout)["rows"] == 30
    tuning = json.loads(run(*TUNE, "--validation", "later.csv", "--json").stdout)
    assert tuning["comparison"]["rows"] == 30


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--group-column", "client"], 1, "no column called 'client'"),
        (["--group-column", "label"], 1, "holds the labels"),
        (["--time-column", "customer"], 1, "'C0'"),
        (["--time-column", "受付日", "--group-column", "customer"], 2, "only one of"),
    ],
)
def test_a_wrong_column_is_refused(run, options, status, message):
    assert message in run(*TRAIN, *options, status=status).stderr
    assert not Path("new.shiwake").exists()


def test_audit_holds_out_the_groups_of_a_column(run, write_csv):
    data = shiwake.read("sample.csv")
    rows = [("", *pair) for pair in zip(data.texts, data.labels, strict=True)]
    parcels = [text for _, text, label in rows if label == "delivery" and text.isascii()][:10]
    rows = [row for row in rows if row[1] not in parcels]
    rows += [("zed", f"{text} Zed Quux Corp", "account") for text in parcels]
    write_csv("rows.csv", [("customer", "text", "label"), *rows])
    command = "audit", "rows.csv", "--preset=fast"
    assert run(*command).stdout.count("Quux") == 0
    assert run(*command, "--group-column=customer").stdout.count("Quux") > 5


@pytest.mark.parametrize(
    ("command", "option"),
    [
        (["compare"], "--time-column"),
        (["compare"], "--validation"),
        (["compare"], "--test"),
        (["tune", "-o", "best.shiwake"], "--time-column"),
        (["tune", "-o", "best.shiwake"], "--validation"),
    ],
)
def test_folds_are_refused_where_there_would_be_none(run, command, option):
    result = run(*command, "sample.csv", "--folds=5", option, "other", status=2)
    assert f"With {option} there are no folds" in result.stderr
