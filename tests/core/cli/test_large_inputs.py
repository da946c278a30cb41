"""The commands that read in batches give what they would give from all the rows at once."""

import json
from functools import partial
from pathlib import Path

import pytest

import shiwake

LATE = "My parcel has not arrived"
PREDICT = ["predict", "model.shiwake"]


@pytest.fixture
def in_small_batches(monkeypatch):
    """From when it is called, inputs come a few rows at a time, and are read twice."""
    small = partial(shiwake.read_batches, batch_characters=1500)
    return partial(monkeypatch.setattr, shiwake, "read_batches", small)


@pytest.fixture
def awkward(folder):
    """Its last row brings two columns, one of which has the name of one of predict's."""
    rows = [{"text": text, "sum": "=1+1"} for text in shiwake.read("sample.csv").texts]
    rows += [{"text": ""}, {"text": "<r>_x000D_\x01 髙\r\n</r>", "late": 1, "confidence": "high"}]
    Path("new.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "new.jsonl"


@pytest.mark.parametrize("name", ["csv", "jsonl", "table"])
def test_predict_prints_the_same_and_warns_once(run, awkward, in_small_batches, name):
    command = [*PREDICT, awkward, "--top=2", "--format", name]
    whole = run(*command)
    in_small_batches()
    streamed = run(*command)
    assert (streamed.stdout_bytes, streamed.stderr) == (whole.stdout_bytes, whole.stderr)
    assert streamed.stderr.count("already has 'confidence'") == 1
    assert "late" in streamed.stdout.splitlines()[-1 if name == "jsonl" else 0]


@pytest.mark.parametrize("name", ["csv", "jsonl", "xlsx"])
def test_predict_writes_the_same_file(run, awkward, in_small_batches, name):
    run(*PREDICT, awkward, "-o", f"whole.{name}")
    in_small_batches()
    assert "Wrote 202 rows" in run(*PREDICT, awkward, "-o", f"streamed.{name}").stderr
    whole, streamed = Path(f"whole.{name}"), Path(f"streamed.{name}")
    assert shiwake.read(streamed, labelled=False).rows == shiwake.read(whole, labelled=False).rows
    assert name == "xlsx" or streamed.read_bytes() == whole.read_bytes()


def test_a_long_table_comes_in_pages(run, write_csv):
    write_csv("long.csv", [("text",), *[("parcel",)] * 5001])
    first, second = run(*PREDICT, "long.csv", "--format=table").stdout.split("\n\n")
    assert (len(first.splitlines()), second.splitlines()) == (5001, first.splitlines()[:2])


def test_a_malformed_last_row_gives_no_output(run, write_csv, in_small_batches):
    in_small_batches()
    write_csv("bad.csv", [("id", "text"), *[("1", LATE)] * 300, ("1", "a", "b")])
    result = run(*PREDICT, "bad.csv", status=1)
    assert (result.stdout, "line 302" in result.stderr) == ("", True)


def test_a_late_fault_says_what_was_printed_and_replaces_no_file(
    run, write_csv, in_small_batches, monkeypatch
):
    in_small_batches()
    monkeypatch.setattr("shiwake.data.inputs.TEXT_LIMIT", 100)
    write_csv("bad.csv", [("text",), *[(LATE,)] * 300, (LATE * 5,)])
    result = run(*PREDICT, "bad.csv", "--format=csv", status=1)
    printed = len(result.stdout.splitlines()) - 1
    assert "starts at row 302 of bad.csv: The text at position 0 has 125" in result.stderr
    assert f"incomplete: it has only the first {printed} of 301 rows." in result.stderr
    Path("out.xlsx").write_text("old")
    before = set(Path().iterdir())
    assert "incomplete" not in run(*PREDICT, "bad.csv", "-o", "out.xlsx", status=1).stderr
    assert (Path("out.xlsx").read_text(), set(Path().iterdir())) == ("old", before)


def test_too_many_rows_for_excel_are_refused_unclassified(run, in_small_batches, monkeypatch):
    in_small_batches()
    monkeypatch.setattr("shiwake.writing.xlsx.MOST_ROWS", 200)
    monkeypatch.setattr(shiwake.TextClassifier, "classify_many", None)
    assert "has 201 of" in run(*PREDICT, "sample.csv", "-o", "out.xlsx", status=1).stderr


def test_evaluate_gives_the_figures_of_python(run, write_csv, in_small_batches):
    in_small_batches()
    write_csv("new.csv", [("text", "label"), (LATE, "zebra"), ("Refund me", "ant")])
    data = shiwake.read("new.csv", "sample.csv")
    scores = json.loads(run("evaluate", "model.shiwake", "new.csv", "sample.csv", "--json").stdout)
    assert scores == shiwake.evaluate(shiwake.load("model.shiwake"), data, data.labels)


STREAMING = ["-o", "new.shiwake", "--preset=streaming", "--classifier=arow(bits=16)"]


def test_train_streams_a_file_sorted_by_label(run, write_csv, in_small_batches, monkeypatch):
    data = shiwake.read("sample.csv")
    write_csv("sorted.csv", [("label", "text"), *sorted(zip(data.labels, data.texts, strict=True))])
    in_small_batches()
    monkeypatch.delattr(shiwake, "read")
    assert "Learned 4 labels from 200 rows." in run("train", "sorted.csv", *STREAMING).stdout


@pytest.mark.parametrize(
    ("labels", "cause"),
    [(["a"] * 60, "the same label"), (range(60), "60 of the 60 rows have a label of their own")],
)
def test_train_judges_the_labels_of_all_batches(run, write_csv, in_small_batches, labels, cause):
    in_small_batches()
    write_csv("odd.csv", [("text", "label"), *((LATE, label) for label in labels)])
    assert cause in run("train", "odd.csv", *STREAMING, status=1).stderr


PEAKS = """
    import contextlib, functools, os, tracemalloc, shiwake._util.kernels, shiwake.cli

    shiwake.read_batches = functools.partial(shiwake.read_batches, batch_characters=100_000)
    shiwake._util.kernels.compile_at_first_call()  # Compiling takes memory too.
    for name in "warm.json", "small.json", "large.json":
        with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
            for command in "predict", "evaluate":
                shiwake.cli.main([command, "model.shiwake", name], standalone_mode=False)
        print(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        tracemalloc.start()
"""


def test_memory_does_not_grow_with_the_file(folder, python):
    row = {"text": LATE, "label": "delivery", "other": "a" * 20_000}
    for name, rows in {"warm": 1, "small": 500, "large": 1500}.items():
        (folder / f"{name}.json").write_text(json.dumps([row] * rows))
    _, small, large = map(int, python(PEAKS).split())
    assert 0 < large < small + 5_000_000  # The file is 20 MB larger.
