"""A support desk's ledger, from `train` to its own workbook with no Python. It is model-written."""

import csv
import json
from datetime import date
from pathlib import Path

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

import shiwake

MONTHS = ["4月", "5月"]
WRONG = {7: "billing", 120: "account"}
READING = ["--all-sheets", "--preset", "fast"]


def spelled(label, row, above):
    if label == above:
        return "〃"
    return [label, label, label, label.upper(), f"{label}\u200b"][row % 5]


@pytest.fixture
def clean(tickets):
    """A subject, a body and a label for each ticket."""
    return [(text[:8], text, label) for text, label in zip(*tickets, strict=True)]


@pytest.fixture
def ledger(folder, clean):
    assert all(clean[row][2] != label for row, label in WRONG.items())
    with xlsxwriter.Workbook("ledger.xlsx") as book:
        dated = book.add_format({"num_format": "yyyy/m/d"})
        for month, name in enumerate(MONTHS):
            sheet, above = book.add_worksheet(name), None
            sheet.merge_range("A1:F1", f"お問い合わせ台帳 {name}")
            sheet.merge_range("A3:B3", "受付")
            sheet.merge_range("C3:D3", "お客様の声")
            sheet.merge_range("E3:F3", "整理")
            sheet.write_row("A4", ["番号", "受付日", "件名", "問合内容", "分類", "文字数"])
            for line, row in enumerate(range(100 * month, 100 * month + 100), 4):
                subject, body, label = clean[row]
                label = WRONG.get(row, label)
                sheet.write_row(line, 0, [row + 1, None, subject, body, spelled(label, row, above)])
                sheet.write(line, 1, date(2026, 4 + month, 1 + row % 28), dated)
                sheet.write_formula(line, 5, f"=LEN(D{line + 1})", None, len(body))
                above = label if row + 1 not in WRONG and row not in WRONG else None
        coming = book.add_worksheet("6月")
        coming.write_row("A1", ["件名", "問合内容", "分類"])
        coming.write_row("A2", ["Late", "My parcel has still not come, and I need it today"])
        book.add_worksheet("集計").write_formula("A1", "=COUNT('4月'!A:A)", None, 100)
    return "ledger.xlsx"


def cells(path):
    book = CalamineWorkbook.from_path(path)
    sheets = (book.get_sheet_by_name(x, load_merged_cells=False) for x in book.sheet_names)
    return {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in sheets}


def test_it_is_audited_corrected_learned_and_filled_in(run, write_csv, ledger, clean):
    run("audit", ledger, *READING, "-o", "doubts.csv")
    with Path("doubts.csv").open(encoding="utf-8-sig", newline="") as file:
        doubts = list(csv.DictReader(file))
    places = {int(row["番号"]) - 1: (row["sheet"], row["row"]) for row in doubts}
    assert (places[7], places[120]) == (("4月", "12"), ("5月", "25"))
    for row in doubts:
        row["correction"] = clean[int(row["番号"]) - 1][2]
    write_csv("reviewed.csv", [list(doubts[0]), *(row.values() for row in doubts)])

    result = run("train", ledger, "reviewed.csv", *READING, "-o", "ledger.shiwake")
    assert "Applied 2 corrections" in result.stderr
    write_csv("clean.csv", [("件名", "問合内容", "分類"), *clean])
    run("train", "clean.csv", "--preset", "fast", "-o", "clean.shiwake")
    assert Path("ledger.shiwake").read_bytes() == Path("clean.shiwake").read_bytes()
    scores = json.loads(run("evaluate", "ledger.shiwake", ledger, "--all-sheets", "--json").stdout)
    assert scores["accuracy"] == 0.99

    run("predict", "ledger.shiwake", ledger, "--all-sheets", "-o", "sorted.xlsx")
    before, after = cells(ledger), cells("sorted.xlsx")
    assert list(after) == [*MONTHS, "6月", "集計"]
    for name, rows in before.items():
        assert [row[: len(rows[0])] for row in after[name]] == rows
    data = shiwake.read("sorted.xlsx", all_sheets=True, label_column="predicted")
    assert data.labels == [*(label for *_, label in clean), "delivery"]


def test_levels_go_from_two_columns_to_two_columns(run, write_csv, predict, clean):
    parents = {"billing": "office", "account": "office", "delivery": "goods", "faults": "goods"}
    rows = [[body, parents[label], label] for _, body, label in clean]
    rows[7][1:] = "office", "billing"
    write_csv("levels.csv", [("text", "大分類", "小分類"), *rows])
    levels = ["--label-column", "大分類", "--label-column", "小分類"]
    assert "--label-column" in run("train", "levels.csv", "-o", "a.shiwake", status=1).stderr

    run("audit", "levels.csv", *levels, "--preset", "fast", "-o", "doubts.csv")
    with Path("doubts.csv").open(encoding="utf-8-sig", newline="") as file:
        [doubt] = (row for row in csv.DictReader(file) if row["row"] == "9")
    doubt["correction"] = clean[7][2]
    write_csv("reviewed.csv", [list(doubt), doubt.values()])
    result = run(
        "train", "levels.csv", "reviewed.csv", *levels, "--preset", "fast", "-o", "a.shiwake"
    )
    assert "Applied 1 correction" in result.stderr

    [row] = predict("--text", "My parcel has not arrived", model="a.shiwake")
    assert (row["predicted_level_1"], row["predicted_level_2"]) == ("goods", "delivery")
    scores = json.loads(run("evaluate", "a.shiwake", "levels.csv", "--json").stdout)
    assert [level["accuracy"] > 0.98 for level in scores["levels"]] == [True, True]

    write_csv("new.csv", [("id", "text"), (1, "Where is my box?")])
    batch = json.loads(run("suggest", "a.shiwake", "new.csv").stdout)
    assert (batch["大分類"], batch["小分類"]) == (None, None)
