"""The options for labels, from the command that takes them to those that use the model."""

import json
from pathlib import Path

import pytest

import shiwake

FAST = ["--preset", "fast"]


@pytest.fixture
def untidy(write_csv, tickets):
    """The sample, with `billing` written in three other ways in some rows."""
    spellings = iter(["Billing", "ｂｉｌｌｉｎｇ", "biling"] * 3)
    rows = [
        (text, next(spellings, label) if label == "billing" else label)
        for text, label in zip(*tickets, strict=True)
    ]
    write_csv("map.csv", [("biling", "billing")])
    Path("valid.txt").write_text("\n".join(set(tickets[1])))
    return write_csv("untidy.csv", [("text", "label"), *rows])


def test_a_map_gives_the_model_of_the_clean_table(run, untidy):
    run("train", untidy, "-o", "new.shiwake", *FAST, "--label-map", "map.csv")
    run("train", "sample.csv", "-o", "clean.shiwake", *FAST)
    assert Path("new.shiwake").read_bytes() == Path("clean.shiwake").read_bytes()


def test_categories_report_the_others_and_exact_labels_keep_them(run, untidy):
    result = run("train", untidy, "-o", "new.shiwake", *FAST, "--categories", "valid.txt")
    assert "3 rows with the label 'biling', which is no category" in result.stderr
    assert len(shiwake.load("new.shiwake").classes_) == 4
    run("train", untidy, "-o", "new.shiwake", *FAST, "--exact-labels")
    assert len(shiwake.load("new.shiwake").classes_) == 7


@pytest.fixture
def capitals(write_csv, tickets):
    rows = ((f"Re: {text}", label.upper()) for text, label in zip(*tickets, strict=True))
    return write_csv("capitals.csv", [("text", "label"), *rows])


def test_later_files_are_read_in_the_spelling_of_the_training_rows(run, capitals):
    scores = json.loads(run("evaluate", "model.shiwake", capitals, "--json").stdout)
    assert scores["accuracy"] > 0.9
    run("train", "sample.csv", "-o", "new.shiwake", *FAST, "--validation", capitals)
    assert shiwake.load("new.shiwake").validation_["accuracy"] > 0.9
    comparison = json.loads(
        run("compare", "sample.csv", *FAST, "--test", capitals, "--json").stdout
    )
    assert comparison["results"]["fast"]["mean"]["accuracy"] > 0.9


def test_an_update_adds_no_other_spelling(run, capitals):
    run("train", "sample.csv", "-o", "new.shiwake", "--preset", "incremental")
    run("update", "new.shiwake", capitals)
    assert len(shiwake.load("new.shiwake").classes_) == 4


@pytest.mark.parametrize(
    "arguments",
    [
        ["train", "sample.csv", "-o", "a.shiwake", "-o", "b.shiwake"],
        ["predict", "model.shiwake", "sample.csv", "--encoding", "utf-8", "--encoding=cp932"],
    ],
)
def test_no_repeated_option_is_dropped(run, arguments):
    assert "takes one value" in run(*arguments, status=2).stderr


@pytest.mark.parametrize("output", ["map.csv", "valid.txt", "sample.csv"])
def test_a_model_replaces_no_table_or_list(run, untidy, output):
    before = Path(output).read_bytes()
    run("train", untidy, "-o", output, *FAST, "--label-map", "map.csv", status=1)
    assert Path(output).read_bytes() == before


def test_a_result_never_replaces_the_map(run, untidy):
    result = run(
        "audit", untidy, "--label-map", "map.csv", "-o", "map.csv", "--overwrite", status=1
    )
    assert "overwrite what is being read" in result.stderr


def test_a_file_of_one_row_has_the_columns_of_the_others(run, write_csv, tickets):
    header, rows = (
        ("件名", "問合内容", "分類"),
        [(x[:5], x, y) for x, y in zip(*tickets, strict=True)],
    )
    files = write_csv("one.csv", [header, rows[0]]), write_csv("many.csv", [header, *rows[1:]])
    run("train", *files, "-o", "new.shiwake", *FAST)
    assert shiwake.load("new.shiwake").describe()["text_columns"] == ["件名", "問合内容"]


def test_a_line_break_can_be_typed_as_the_separator(run, write_csv):
    rows = [("one", "a"), ("two", "b"), ("six", "a\nb"), ("ten", "b\na")]
    train = "train", write_csv("lines.csv", [("text", "label"), *rows]), "-o", "new.shiwake", *FAST
    assert r"give '\n' to --label-separator" in run(*train, status=1).stderr
    run(*train, "--label-separator", r"\n")
    assert shiwake.load("new.shiwake").classes_.tolist() == ["a", "b"]
