"""A model reads the columns that it learned from."""

import json
from pathlib import Path

import pandas as pd
import pytest

import shiwake
from shiwake.errors import ShiwakeWarning

BODIES = {"delivery": "my parcel is late", "billing": "the invoice is wrong"}
LABELS = list(BODIES) * 15
NAMED = ("--text-column", "件名", "--text-column", "memo")


def table(start=0):
    """Only `memo` tells the label. `text` would be the guess, and says the opposite."""
    numbers = range(start, start + len(LABELS))
    memos = [f"{BODIES[label]} {n}" for n, label in zip(numbers, LABELS, strict=True)]
    return pd.DataFrame({"件名": "hello", "memo": memos, "text": memos[::-1], "label": LABELS})


def save(name, frame, **options):
    frame.to_csv(name, index=False, **options)
    return name


def columns_of(path="m"):
    return shiwake.load(path).schema.text_columns


def labels_of(rows):
    return [row["predicted"] for row in rows]


@pytest.fixture
def trained(run):
    run("train", save("old.csv", table()), *NAMED, "--preset", "incremental", "-o", "m")
    save("new.csv", table(100))


def test_every_command_reads_them(trained, run, predict):
    assert "'件名' and 'memo'" in run("info", "m").stdout
    assert labels_of(predict("new.csv", model="m")) == LABELS
    assert json.loads(run("evaluate", "m", "new.csv", "--json").stdout)["accuracy"] == 1
    explained = run("explain", "m", "new.csv", "--json").stdout.splitlines()[0]
    assert json.loads(explained)["text"] == "hello\nmy parcel is late 100"
    unlabelled = save("u.csv", table(100).drop(columns="label"))
    for command in (["suggest", "m", unlabelled], ["update", "m", "new.csv"]):
        assert "text from '件名' and 'memo'" in run(*command).stderr
    assert columns_of() == ("件名", "memo")


def test_compared_models_each_read_their_own(trained, run):
    run("train", "old.csv", "--text-column", "memo", "--preset", "fast", "-o", "other")
    result = run("compare", "new.csv", "--model", "m", "--model", "other", "--json")
    assert '"fixed": []' in result.stdout
    assert '"broke": []' in result.stdout
    data = shiwake.read("new.csv")
    assert shiwake.load("m").score(data, data.labels) == 1


def test_tuning_and_streaming_keep_them(run):
    run("train", save("old.csv", table()), *NAMED, "--preset", "streaming", "-o", "m")
    assert columns_of() == ("件名", "memo")
    data = shiwake.read("old.csv", text_column=["件名", "memo"])
    tuning = shiwake.tune("fast", {"class_weight": [None, "balanced"]}, data, data.labels, folds=2)
    assert tuning.model.schema.text_columns == ("件名", "memo")


def test_some_but_not_all_is_refused_until_they_are_mapped(trained, run, predict):
    save("new.csv", table(100).rename(columns={"memo": "note"}))
    refusal = run("predict", "m", "new.csv", status=1).stderr
    assert "--text-column 件名 --text-column NAME" in refusal
    assert labels_of(predict("new.csv", *NAMED[:3], "note", model="m")) == LABELS
    for rows in (table()[["件名"]], table()[["件名", "text"]], [{"件名": "hello"}]):
        with pytest.raises(shiwake.DataError, match="no column for 'memo'"):
            shiwake.load("m").predict(rows)


def test_with_none_the_text_is_found_but_a_subject_is_not_enough(trained, run):
    other = table()[["memo", "label"]]
    result = run("evaluate", "m", save("a.csv", other.rename(columns={"memo": "body"})), "--json")
    assert json.loads(result.stdout)["accuracy"] == 1
    assert result.stderr.count("Read 'body' instead") == 1
    with pytest.warns(ShiwakeWarning, match="Read 'body' instead"):
        assert shiwake.load("m").classify({"body": "parcel late"}).label == "delivery"
    save("b.csv", other.rename(columns={"memo": "title"}))
    assert "only a subject" in run("predict", "m", "b.csv", status=1).stderr


def test_plain_texts_still_work(run, predict):
    frame = table().drop(columns="text").rename(columns={"memo": "text"})
    run("train", save("old.csv", frame), *NAMED[:3], "text", "--preset", "fast", "-o", "m")
    Path("mail").mkdir()
    Path("mail/a.txt").write_text("my parcel is late\n")
    for source in (["mail"], ["mail/a.txt"], ["--text", "my parcel is late"]):
        assert labels_of(predict(*source, model="m")) == ["delivery"]


def test_a_header_is_known_by_the_models_columns(run, predict):
    run("train", save("old.csv", table()), "--text-column", "2", "--preset", "fast", "-o", "m")
    assert columns_of() == ("memo",)
    new = save("new.csv", table().assign(who="x")[["who", "memo"]])
    assert labels_of(predict(new, model="m")) == LABELS


def test_positions_apply_to_tables_with_no_header(run, predict):
    old = save("old.csv", table()[["memo", "label"]], header=False)
    run("train", old, "--text-column", "1", "--label-column", "2", "--preset", "fast", "-o", "m")
    assert labels_of(predict(old, model="m")) == LABELS
    lines = predict(model="m", stdin="hi, my parcel is late\nhi, the invoice is wrong\n")
    assert labels_of(lines) == LABELS[:2]


@pytest.mark.parametrize(("second", "kept"), [("message", ("件名", "body")), ("body", None)])
def test_each_of_several_training_files_can_be_read_again(run, second, kept):
    frame = table().drop(columns="text")
    save("a.csv", frame.drop(columns="件名").rename(columns={"memo": second}))
    save("b.csv", frame.rename(columns={"memo": "body"}))
    run("train", "a.csv", "b.csv", "--preset", "fast", "-o", "m")
    assert columns_of() == kept
    assert json.loads(run("evaluate", "m", "a.csv", "b.csv", "--json").stdout)["accuracy"] == 1


@pytest.mark.parametrize("form", ["frame", "one column", "dicts", "dataset", "batches"])
def test_a_guessed_column_holds_in_python(folder, form):
    new = table().rename(columns={"memo": "body"})
    old, model = new[["body", "label"]], shiwake.TextClassifier("incremental")
    if form == "batches":
        model.fit_batches([(old, LABELS), (new, LABELS)])
    else:
        forms = {"frame": old, "one column": old[["body"]], "dicts": old.to_dict("records")}
        model.fit(forms.get(form, shiwake.read(save("old.csv", old))), LABELS)
    for rows in (new, new.to_dict("records"), shiwake.read(save("new.csv", new))):
        assert model.score(rows, LABELS) == 1


def test_a_column_named_for_training_must_be_there():
    with pytest.raises(shiwake.DataError, match="no column called 'nemo'"):
        shiwake.TextClassifier(text_column="nemo").fit(table(), LABELS)
