import csv
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shiwake
from shiwake.labelling.corrections import Corrections
from shiwake.labelling.review_sheet import ReviewedRow, ReviewSheet
from shiwake.writing.formats import write_table
from shiwake.writing.table import ResultTable

HEADER = ["id", "text", "label"]
WORDS = {"fruit": "apple pear plum", "tools": "hammer wrench drill"}
EASY = [[f"{label}{n}", f"{x} {n}", label] for n in range(12) for label, x in WORDS.items()]
WRONG = [["007", "=apple plum", "tools"], ["008", "hammer drill", "fruit"]]
# The form that users have stored. Later releases must go on reading it.
STORED = "id,text,label,suggested,doubt,doubt_reason,row,file,audited_label,correction\n"


@pytest.fixture
def learned(run, monkeypatch):
    """Trains, and gives the label that each id was learned with, and the notes."""

    def learned(*arguments):
        labels, fit = {}, shiwake.TextClassifier.fit

        def record(model, data, given, **options):
            labels.update(zip(data.column("id"), given, strict=True))
            return fit(model, data, given, **options)

        with monkeypatch.context() as patch:
            patch.setattr(shiwake.TextClassifier, "fit", record)
            return labels, run("train", *arguments, "--preset=fast", "-o", "new.shiwake").stderr

    return learned


@pytest.fixture
def stored(write_csv):
    def stored(*lines, name="review.csv"):
        Path(name).write_text(STORED + "\n".join(lines) + "\n", "utf-8")

    write_csv("a.csv", [HEADER, *EASY, *WRONG])
    stored("007,'=apple plum,tools,fruit,0.9,unlikely label,26,a.csv,tools,accept")
    return stored


@pytest.mark.filterwarnings("ignore:Escaped text")
@pytest.mark.parametrize(
    ("ending", "option"), [("csv", []), ("xlsx", []), ("jsonl", ["--corrections"])]
)
def test_only_reviewed_rows_are_corrected_after_sorting(run, write_csv, learned, ending, option):
    write_csv("a.csv", [HEADER, *EASY, *WRONG])
    path = Path(f"review.{ending}")
    run("audit", "a.csv", "--preset=fast", "-o", str(path))
    sheet = shiwake.read(path, labelled=False)
    rows = [row | {"correction": "Accept" * (row["id"] == "007")} for row in sheet.rows]
    write_table(ResultTable(sheet.columns, rows), path)
    write_csv("a.csv", [HEADER, ["009", *WRONG[0][1:]], *WRONG[::-1], *EASY])
    labels, notes = learned("a.csv", *option, str(path))
    assert [labels[name] for name in ("007", "008", "009")] == ["fruit", "fruit", "tools"]
    assert f"Applied 1 correction from {path}.\n  Passed over 1 row" in notes
    assert "Learned 2 labels from 27 rows" in run("train", "a.csv", str(path), "-o", "m").stdout


@pytest.mark.parametrize(
    ("line", "label", "said"),
    [
        ("7,'=apple plum,tools,fruit,,,26,a.csv,tools,ＦＲＵＩＴ", "fruit", "Applied 1"),
        ("007,'=apple plum,fruit,fruit,,,26,a.csv,tools,", "fruit", "Applied 1"),
        ("007,'=apple plum,tools,fruit,,,26,a.csv,tools,keep", "tools", "Applied 0"),
        ("007,'=apple plum,tools,fruit,,,26,a.csv,tools,ok", "tools", "row 2: 'ok' is not"),
        ("007,'=apple plum,tools,fruit,,,26,a.csv,tools,fruit;tools", "tools", "takes one label"),
        ("007,'=apple plum,tools,,,,26,a.csv,tools,accept", "tools", "no suggestion"),
        ("007,'=apple plum,toys,fruit,,,26,a.csv,toys,accept", "tools", "has changed since"),
        ("099,'=apple plum,tools,fruit,,,26,a.csv,tools,accept", "tools", "no longer has that row"),
    ],
)
def test_each_verdict_is_applied_or_named(stored, learned, line, label, said):
    stored(line)
    labels, notes = learned("a.csv", "--corrections", "review.csv")
    assert labels["007"] == label
    assert said in notes


def test_a_later_sheet_prevails(stored, learned):
    stored("007,'=apple plum,fruit,tools,,,26,a.csv,fruit,accept", name="later.csv")
    labels, notes = learned("a.csv", "--corrections=review.csv", "--corrections=later.csv")
    assert (labels["007"], notes.count("Applied 1 correction")) == ("tools", 2)


def test_several_labels_are_divided_as_in_the_data(stored, learned):
    stored("007,'=apple plum,tools,fruit|tools,,,26,a.csv,tools,accept")
    assert learned("a.csv", "review.csv", "--label-separator=|")[0]["007"] == ["fruit", "tools"]


def test_columns_that_got_a_number_are_found(run, write_csv, learned):
    write_csv("a.csv", [[*HEADER, "row"], *([*row, "x"] for row in [*EASY, *WRONG])])
    listed = run("audit", "a.csv", "--preset=fast", "--format=csv").stdout
    header, *rows = csv.reader(listed.splitlines())
    assert header[-1] == "correction_2"
    labels, _ = learned("a.csv", write_csv("b.csv", [header, *([*x[:-1], "accept"] for x in rows)]))
    assert (labels["007"], labels["008"]) == ("fruit", "tools")


def test_a_model_that_streams_learns_the_correction(run, stored, write_csv):
    write_csv("a.csv", [HEADER, *EASY, ["007", "plum", "friut"]])
    stored("007,plum,friut,fruit,1,rare label,26,a.csv,friut,accept")
    arguments = "--corrections=review.csv", "--preset=streaming", "-o", "new.shiwake"
    run("train", "a.csv", *arguments)
    assert list(shiwake.load("new.shiwake").classes_) == ["fruit", "tools"]
    assert "not a pipe" in run("train", "-", *arguments, status=2).stderr


def test_audit_compare_and_tune_use_corrections(run, stored):
    arguments = "a.csv", "--corrections=review.csv", "--preset=fast"
    assert json.loads(run("audit", *arguments).stdout)["id"] == "008"
    assert "Applied 1" in run("compare", *arguments, "--folds=2").stderr
    tuning = "--set=validate=[false]", "--folds=2", "-o", "best.shiwake"
    assert "Applied 1" in run("tune", *arguments, *tuning).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("a.csv --corrections sample.csv -o m", 1, "is no list of corrections"),
        ("a.csv --corrections missing.csv -o m", 1, "missing.csv"),
        ("a.csv --corrections review.csv -o review.csv", 1, "overwrite"),
        ("review.csv ./review.csv -o m", 2, "Give the audited data"),
    ],
)
def test_mistakes_are_named(run, stored, arguments, status, cause):
    assert cause in run("train", *arguments.split(), status=status).stderr


@settings(max_examples=50)
@given(st.permutations(range(8)), st.integers(0, 9), st.integers(1, 8))
def test_a_correction_reaches_its_own_row_and_no_other(order, meant, batch_rows):
    def row(number):
        return {"id": number, "text": f"text {number % 2}", "label": "ab"[number == 7]}

    rows = list(map(row, order))
    data = shiwake.Dataset(
        texts=[each["text"] for each in rows],
        labels=[each["label"] for each in rows],
        rows=rows,
        row_numbers=list(range(8)),
        files=["a.csv"] * 8,
        sheets=[None] * 8,
        text_columns={"text"},
        label_columns={"label"},
    )
    batches = [data.take(range(8)[start : start + batch_rows]) for start in range(0, 8, batch_rows)]
    added = {"file": "a.csv", "sheet": "", "row": str(meant), "correction": "b"}
    reviewed = ReviewedRow(2, row(meant), added | {"audited_label": row(meant)["label"]})
    corrected = Corrections([ReviewSheet("list", [reviewed])], batches, None).apply(batches)
    labels = [label for batch in corrected for label in batch.labels]
    assert labels == ["ab"[number in (7, meant)] for number in order]
