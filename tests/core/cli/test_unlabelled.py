"""`train` with few labels, or none."""

from pathlib import Path

import pytest

import shiwake

OUT = ("-o", "new.shiwake", "--preset", "fast")


@pytest.fixture
def partly(write_csv, tickets):
    rows = [
        (text, label * (at < 60)) for at, (text, label) in enumerate(zip(*tickets, strict=True))
    ]
    return write_csv("partly.csv", [("text", "label"), *rows])


def test_train_mentions_the_rows_that_it_leaves_out(run, partly):
    assert "give --unlabelled partly.csv" in run("train", partly, *OUT).stderr


def test_the_mention_names_no_file_that_may_lack_such_rows(run, partly, write_csv):
    first = write_csv("first.csv", [("text", "label"), ("one more refund", "billing")])
    assert "give --unlabelled FILE" in run("train", first, partly, *OUT).stderr


def test_of_the_training_file_the_rows_with_no_label_are_meant(run, partly):
    result = run("train", partly, "--unlabelled", f"./{partly}", "--teacher", "classic", *OUT)
    assert "The 140 unlabelled rows were" in result.stderr
    assert "Its teacher, classic, got" in result.stderr
    assert "give --unlabelled" not in result.stderr
    assert "from 60 rows" in result.stdout
    assert "Its teacher" in run("info", "new.shiwake").stdout
    assert len(run("suggest", "new.shiwake", partly, "-n", "5").stdout.splitlines()) >= 5


def test_several_files_of_any_format_are_joined(run, partly, tickets):
    Path("a.txt").write_text("\n".join(tickets[0][60:70]), encoding="utf-8")
    Path("b.jsonl").write_text('{"message": "one more text to learn from"}', encoding="utf-8")
    result = run("train", partly, "--unlabelled", "a.txt", "--unlabelled", "b.jsonl", *OUT)
    assert "The 11 unlabelled rows were" in result.stderr


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("c.txt", "refund\n\nparcel\n", ["refund", "parcel"]),
        ("c.txt", "Feedback refund\nQuestion parcel", ["Feedback refund", "Question parcel"]),
        ("c.csv", "category\nrefund\nparcel\n", ["refund", "parcel"]),
        ("c.csv", "Feedback,refund\nQuestion,parcel\n", ["Feedback", "Question"]),
        ("c.csv", "code,name,keywords\nC01,Money,refund\nC02,Post,parcel\n", ["Money", "Post"]),
        ("c.csv", "説明,カテゴリ名\nrefund 返金,請求\nparcel 荷物,配送\n", ["請求", "配送"]),
        ("c.json", '{"Money": ["refund", "bill"], "Post": "parcel"}', ["Money", "Post"]),
    ],
)
def test_categories_alone_give_a_first_model(name, text, expected, run, predict):
    Path(name).write_text(text, encoding="utf-8")
    result = run("train", "--categories", name, "--unlabelled", "sample.csv", *OUT)
    assert "the accuracy is unmeasured" in result.stdout
    assert set(shiwake.load("new.shiwake").classes_) == set(expected)
    rows = predict("--text", "a refund", "--text", "my parcel", model="new.shiwake")
    assert [row["predicted"] for row in rows] == expected


def test_validation_rows_measure_a_model_of_names(run, tickets):
    Path("c.txt").write_text("\n".join(set(tickets[1])), encoding="utf-8")
    result = run("train", "--categories", "c.txt", "--validation", "sample.csv", *OUT)
    assert "Accuracy on 200 held-out rows" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--unlabelled", "sample.csv"], 2, "give --categories"),
        (["sample.csv", "--teacher", "fast"], 1, "give --unlabelled"),
        (["-", "--unlabelled", "-"], 2, "only once"),
    ],
)
def test_a_mistake_is_named(arguments, status, message, run):
    stdin = Path("sample.csv").read_bytes()
    assert message in run("train", *arguments, *OUT, status=status, stdin=stdin).stderr


def test_the_unlabelled_file_is_never_overwritten(run, partly):
    before = Path(partly).read_bytes()
    run("train", "sample.csv", "--unlabelled", partly, "-o", partly, status=1)
    assert Path(partly).read_bytes() == before
