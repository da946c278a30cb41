"""Nested JSON, and the exports of annotation tools."""

import json

import pytest

import shiwake


@pytest.fixture(params=["json", "jsonl"])
def read(tmp_path, request):
    def read(rows, **options):
        path = tmp_path / f"a.{request.param}"
        lines = [rows] if request.param == "json" else rows
        path.write_text("\n".join(map(json.dumps, lines)))
        return shiwake.read(path, **options)

    return read


def pairs(data):
    return list(zip(data.texts, data.labels, strict=True))


def annotation(*choices, question="topic", **flags):
    return {"result": [{"from_name": question, "value": {"choices": choices}}], **flags}


def task(text, *annotations):
    return {
        "id": 1,
        "annotations": annotations,
        "predictions": [annotation("guess")],
        "data": {"text": text},
    }


def test_dotted_names_reach_nested_keys(read):
    rows = [{"a": {"b.c": {"d": x}, "n": 2}, "e": [{"f": x.upper()}]} for x in "xy"]
    data = read(rows, text_column="a.b.c.d", label_column="e.0.f", fields="a.n")
    assert (pairs(data), data.fields) == ([("x", "X"), ("y", "Y")], {"a.n": [2, 2]})


def test_a_refusal_lists_the_nested_keys(read):
    with pytest.raises(shiwake.DataError, match=r"'data\.one', 'data\.two' and 'data\.three'"):
        read([{"data": {"one": "a", "two": "a", "three": "a"}}] * 2)


@pytest.mark.parametrize(
    "options", [{}, {"text_column": "data.text"}, {"label_column": "topic"}], ids=str
)
def test_label_studio_gives_what_the_annotators_agree_on(read, options):
    tasks = [
        task("one", annotation("a")),
        task("unseen"),
        task("skipped", annotation("a", was_cancelled=True)),
        task("most", annotation("a"), annotation("b"), annotation("b")),
        task("tie", annotation("a"), annotation("b")),
        task("truth", annotation("a"), annotation("b", ground_truth=True)),
    ]
    data = read(tasks, **options)
    assert pairs(data) == [("one", "a"), ("most", "b"), ("truth", "b")]
    assert "1 row on which the annotators disagree" in data.notes[1]
    assert len(read(tasks, labelled=False)) == len(tasks)


def test_label_studio_keeps_its_questions_apart(read):
    tasks = [
        task("one", annotation("a", "b", question="x")),
        task("2", annotation("c", question="y")),
    ]
    assert pairs(read(tasks, label_column="x")) == [("one", ["a", "b"])]
    assert pairs(read(tasks, label_column="y")) == [("2", "c")]


@pytest.mark.parametrize(
    ("cats", "labels"),
    [
        ([{"a": 1.0, "b": 0.0}, {"a": False, "b": True}], ["a", "b"]),
        ([{"a": 1, "b": 1}, {"a": 0, "b": 1}], [["a", "b"], ["b"]]),
        ([{"spam": 1}, {"spam": 0}], ["spam", "not spam"]),
    ],
)
@pytest.mark.parametrize("column", [None, "cats"])
def test_spacy_labels_are_the_cats_that_are_true(read, cats, labels, column):
    assert (
        read([{"text": "x", "cats": each} for each in cats], label_column=column).labels == labels
    )


def test_spacy_pairs_are_rows(tmp_path):
    (tmp_path / "a.json").write_text('[["x", {"cats": {"a": 1, "b": 0}}]]')
    assert pairs(shiwake.read(tmp_path / "a.json")) == [("x", "a")]


@pytest.mark.parametrize(("key", "a", "b"), [("label", "a", "b"), ("accept", ["a"], ["b"])])
def test_prodigy_teaches_only_what_was_accepted(read, key, a, b):
    answers = [(a, "accept"), (a, "reject"), (b, "ignore"), (b, "accept")]
    rows = [{"text": str(n), key: x, "answer": answer} for n, (x, answer) in enumerate(answers)]
    assert pairs(read(rows)) == pairs(read(rows, label_column=key)) == [("0", "a"), ("3", "b")]
    assert read(rows, labelled="optional").labels == ["a", None, None, "b"]
    assert read(rows, labelled=False).rows == rows


def test_prodigy_with_one_label_asks_yes_or_no(read):
    rows = [{"text": "x", "label": "spam", "answer": x} for x in ["reject", "accept", "ignore"]]
    assert read(rows).labels == ["not spam", "spam"]
    assert read(rows, label_column="answer").labels == ["reject", "accept", "ignore"]
    assert read([*rows, {"text": "y", "label": "ham"}]).labels == ["spam", "ham"]


def test_lists_of_numbers_and_other_answers_are_left_alone(read):
    rows = [{"text": "x", "label": "a", "answer": "Paris", "votes": [1, 0, 0]}] * 2
    assert read(rows).rows == rows
