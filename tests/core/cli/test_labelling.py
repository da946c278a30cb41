import json
from pathlib import Path

import pytest

import shiwake

WORDS = {"fruit": "apple pear plum", "tools": "hammer wrench drill"}
EASY = [[f"{words} {n}", label] for n in range(12) for label, words in WORDS.items()]
WRONG = ["apple plum", "tools"]


def rows_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_audit_gives_the_columns_line_and_file_of_each_row(run, write_csv):
    write_csv("a.csv", [["text", "label"], *EASY])
    header = ["id", "text", "label"]
    write_csv("b.csv", [["Export"], header, ["006", "no label", ""], ["007", *WRONG]])
    [row] = rows_of(run("audit", "a.csv", "b.csv", "--preset", "fast"))
    assert row.pop("doubt") > 0.5
    assert row == dict(zip(header, ["007", *WRONG], strict=True)) | {
        "suggested": "fruit",
        "doubt_reason": "unlikely label",
        "row": 4,
        "file": "b.csv",
    }


def test_audit_reports_conflicts_and_rare_labels_beyond_its_top(run, write_csv):
    write_csv("a.csv", [["text", "label"], *EASY, [EASY[0][0], "tools"], ["drill", "tool"]])
    result = run("audit", "a.csv", "--top", "1")
    assert [row["row"] for row in rows_of(result)] == [27]
    assert "mistyped: 'tool' in row 27." in result.stderr
    assert "'apple pear plum 0': 'fruit' in row 2, 'tools' in row 26." in result.stderr
    listed = rows_of(run("audit", "a.csv", "--conflicts"))
    assert [(row["row"], row["suggested"]) for row in listed] == [(2, None), (26, "fruit")]


def test_audit_joins_several_labels_as_they_were_given(run, write_csv):
    both = [[f"apple pear plum hammer wrench drill {n}", "fruit|tools"] for n in range(13)]
    both[0][1] = "fruit"
    write_csv("a.csv", [["text", "label"], *EASY, *both])
    result = run("audit", "a.csv", "--label-separator", "|", "--top", "1", "--format", "csv")
    assert ",fruit,fruit|tools," in result.stdout


def test_a_terminal_shows_the_label_among_many_columns(run, write_csv):
    rows = [[*row, *["a long remark"] * 4] for row in [*EASY, WRONG]]
    write_csv("a.csv", [["text", "label", *"abcd"], *rows])
    assert "tools" in run("audit", "a.csv", "--format", "table").stdout


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
@pytest.mark.parametrize("header", [["text", "label", "id"], ["本文", "担当", "row"]])
def test_an_audit_sheet_never_teaches_its_suggestions(run, write_csv, header, ending):
    write_csv("a.csv", [header, *([*row, "1"] for row in [*EASY, WRONG])])
    run("audit", "a.csv", "-o", f"sheet.{ending}")
    assert shiwake.read(f"sheet.{ending}").labels == ["tools"]


def test_an_audit_sheet_is_pointed_out_and_has_no_label_to_fall_back_on(write_csv):
    added = {"suggested": "fruit", "doubt": "0.9", "doubt_reason": "unlikely label", "row": "2"}
    write_csv("a.csv", [["text", "label", *added], [*WRONG, *added.values()]])
    assert "a list from audit" in shiwake.read("a.csv").notes[-1]
    for name in ("suggested", "suggested_2", "predicted_2"):
        with pytest.raises(shiwake.DataError, match="which column holds the label"):
            shiwake.read(write_csv("b.csv", [["text", name], WRONG]))


def test_suggest_passes_over_what_needs_no_label(run, write_csv):
    known = shiwake.read("sample.csv").texts[0]
    texts = [known, "", "Where is it?", "where is it?", "Refund me", "REFUND ME"]
    labels = ["", "", "", " ", "", "billing"]
    write_csv("new.csv", [["本文", "分類"], *zip(texts, labels, strict=True)])
    result = run("suggest", "model.shiwake", "new.csv")
    [row] = rows_of(result)
    assert row.pop("chosen_by") in ("model", "chance")
    assert row == {"本文": "Where is it?", "分類": None, "source_row": 4}
    assert "Found only 1 row" in result.stderr


@pytest.mark.parametrize("model", [[], ["model.shiwake"]])
@pytest.mark.parametrize(
    ("header", "options", "label"),
    [
        (["text", "customer"], [], "label"),
        (["text", "predicted"], [], "label"),
        (["memo", "customer"], ["--text-column", "memo"], "label"),
        (["memo", "title"], ["--text-column", "memo"], "label"),
        (["本文", "種別"], ["--label-column", "ラベル"], "ラベル"),
        (["本文", "番号"], ["--label-column", "担当"], "担当"),
    ],
)
def test_a_filled_sheet_is_read_with_no_options(run, write_csv, model, header, options, label):
    texts = ["Where is it?", "Refund me", "I cannot log in", "It broke"]
    write_csv("new.csv", [header, *([text, "other"] for text in texts)])
    run("suggest", *model, "new.csv", "-n", "3", "-o", "sheet.xlsx", *options)
    sheet = shiwake.read("sheet.xlsx", labelled="optional", label_column=label)
    assert sheet.labels == [None] * 3
    filled = [(row | {label: "mine"}).values() for row in sheet.rows]
    data = shiwake.read(write_csv("filled.csv", [sheet.columns, *filled]))
    assert data.labels == ["mine"] * 3
    assert data.texts == [texts[int(row["source_row"]) - 2] for row in data.rows]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("suggest sample.csv", 1, "If 'label' is not the label"),
        ("suggest model.shiwake", 2, "then one DATA"),
        ("suggest model.shiwake sample.csv --preset fast", 2, "first batch"),
        ("suggest sample.csv -o sample.csv", 1, "overwrite"),
        ("suggest model.shiwake sample.csv -o model.shiwake --format csv", 1, "overwrite"),
        ("audit sample.csv -o sample.csv", 1, "overwrite"),
    ],
)
def test_mistakes_are_named(run, arguments, status, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in run(*arguments.split(), status=status).stderr
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_optional_labels_line_up_across_files(write_csv):
    write_csv("a.csv", [["text", "tags"], ["one", "x;y"], ["two", ""]])
    write_csv("b.csv", [["text", "customer"], ["three", "z"]])
    data = shiwake.read("a.csv", "b.csv", labelled="optional", label_separator=";")
    assert data.labels == [["x", "y"], None, None]
    assert data.take([2, 0]).files == ["b.csv", "a.csv"]
