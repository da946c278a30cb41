"""Several sheets, and headers of two rows."""

import csv
import io
import sys
from pathlib import Path

import pytest
import python_calamine
import xlsxwriter

import shiwake


def month(name):
    labels = ["配送", "請求", "配送"]
    return [["No", "本文", "分類"], *([n, f"{name}{n}", x] for n, x in enumerate(labels))]


def write_book(path, sheets, hidden=(), merged=()):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for cells in merged:
                sheet.merge_range(cells, "")
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return path


def write_csv(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sheets = {
        "集計": [["分類", "件数"], ["配送", 4], ["請求", 2], ["合計", 6]],
        "4月": month("a"),
        "5月": month("b"),
        "6月": month("c")[:1],
        "一覧": [["分類", "説明"], ["配送", "荷物のこと"], ["請求", "お金のこと"]],
        "旧": month("d"),
    }
    write_book("ledger.xlsx", sheets, hidden=["旧"])
    write_book("other.xlsx", {"4月": month("e"), "5月": month("f")})
    write_book("batch.xlsx", {"Sheet1": month("g")})
    write_csv("more.csv", month("h"))


@pytest.mark.parametrize(
    ("paths", "options", "expected"),
    [
        ("ledger.xlsx", {"sheet": ["5月", "４月", 2]}, {"b": "5月", "a": "4月"}),
        ("ledger.xlsx", {"all_sheets": True}, {"a": "4月", "b": "5月"}),
        ("ledger.xlsx", {"all_sheets": True, "label_column": "分類"}, {"a": "4月", "b": "5月"}),
        ("ledger.xlsx", {"all_sheets": True, "labelled": False}, {"a": "4月", "b": "5月"}),
        ("ledger.xlsx", {"all_sheets": True, "sheet": "旧"}, {"a": "4月", "b": "5月", "d": "旧"}),
        ("ledger.xlsx batch.xlsx", {"sheet": "4月"}, {"a": "4月", "g": "Sheet1"}),
        ("ledger.xlsx more.csv", {"sheet": ["4月", "5月"]}, {"a": "4月", "b": "5月", "h": None}),
        ("ledger.xlsx other.xlsx", {"sheet": "4月"}, {"a": "4月", "e": "4月"}),
        (
            "ledger.xlsx other.xlsx",
            {"sheet": ["./ledger.xlsx:4月", "other.xlsx:5月"]},
            {"a": "4月", "f": "5月"},
        ),
        ("other.xlsx", {"sheet": ["ledger.xlsx:4月", "other.xlsx:5月"]}, {"f": "5月"}),
    ],
)
def test_each_chosen_sheet_is_read_once(paths, options, expected):
    data = shiwake.read(*paths.split(), **options)
    assert list(zip(data.texts, data.sheets, strict=True)) == [
        (f"{name}{n}", sheet) for name, sheet in expected.items() for n in range(3)
    ]
    assert data.row_numbers == [2, 3, 4] * len(expected)


@pytest.mark.parametrize(
    ("paths", "sheet", "message"),
    [
        ("ledger.xlsx batch.xlsx", ["4月", "7月"], "no sheet '7月', only '集計'"),
        ("ledger.xlsx batch.xlsx", ["4月", "batch.xlsx:4月"], "batch.xlsx: it has no sheet"),
        ("ledger.xlsx", "leger.xlsx:4月", "leger.xlsx, which is not an input"),
        ("ledger.xlsx other.xlsx", "ledger.xlsx:4月", "'other.xlsx:4月'.*--all-sheets"),
    ],
)
def test_a_sheet_that_cannot_be_told_is_refused(paths, sheet, message):
    with pytest.raises(shiwake.ShiwakeError, match=message):
        shiwake.read(*paths.split(), sheet=sheet)


def test_the_sheets_that_are_passed_over_are_named():
    notes = shiwake.read("ledger.xlsx", all_sheets=True).notes
    assert "Read the sheets '4月' and '5月', and not '集計', '6月', '一覧' and '旧'." in notes


def test_a_month_with_no_label_column_yet_is_still_a_table():
    write_book("new.xlsx", {"4月": month("a"), "5月": [["No", "本文"], [1, "b"]]})
    assert shiwake.read("new.xlsx", all_sheets=True, labelled=False).texts[-1] == "b"


def test_an_error_names_its_sheet():
    with pytest.raises(shiwake.DataError, match=r"ledger\.xlsx, sheet '6月': it has no rows"):
        shiwake.read("ledger.xlsx", sheet=["4月", "6月"])


def test_a_workbook_is_opened_once_even_from_a_pipe(monkeypatch):
    opened, real = [], python_calamine.CalamineWorkbook

    class Counting:
        def from_filelike(file):
            opened.append(file)
            return real.from_filelike(file)

    monkeypatch.setattr(python_calamine, "CalamineWorkbook", Counting)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("other.xlsx").read_bytes())))
    assert (len(shiwake.read("-", all_sheets=True)), len(opened)) == (6, 1)


def test_any_plugin_can_have_sheets(offering):
    class Sections:
        suffixes = (".sections",)

        def sheets(self, source):
            return source.text().split()

        def read(self, source):
            yield 1, {"text": source.sheet, "label": "x"}

    Path("a.sections").write_text("one two")
    registry = offering(readers={"sections": Sections})
    assert shiwake.read("a.sections", sheet="TWO", registry=registry).texts == ["two"]
    assert shiwake.read("a.sections", all_sheets=True, registry=registry).sheets == ["one", "two"]


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize(
    ("upper", "lower", "merged", "names"),
    [
        ("No,問い合わせ,,分類", ",件名,本文,", "A2:A3 B2:C2 D2:D3", "No,件名,本文,分類"),
        ("No,問い合わせ,,分類", ",場所,要旨,", "A2:A3 B2:C2 D2:D3", "No,場所,要旨,分類"),
        ("受付,,内容,", "No,件名,本文,分類", "A2:B2 C2:D2", "No,件名,本文,分類"),
        ("管理,内容,内容,対応", "No,件名,本文,分類", "", "No,件名,本文,分類"),
        ("受付,,本文,分類", "No,窓口,,", "A2:B2 C2:C3 D2:D3", "No,窓口,本文,分類"),
        ("客,,店,", "名,本文,名,分類", "A2:B2 C2:D2", "名 (客),本文,名 (店),分類"),
    ],
)
def test_a_header_of_two_rows_gives_the_lower_names(suffix, upper, lower, merged, names):
    body = [["1", "a", "b", "x"], ["2", "c", "d", "y"]]
    rows = [["台帳", "", "", ""], upper.split(","), lower.split(","), *body]
    if suffix == "csv":
        path = write_csv("two.csv", rows)
    else:
        path = write_book("two.xlsx", {"台帳": rows}, merged=["A1:D1", *merged.split()])
    data = shiwake.read(path, labelled=False, text_column=None if "本文" in names else "要旨")
    assert data.rows == [dict(zip(names.split(","), row, strict=True)) for row in body]
    assert data.row_numbers == [4, 5]
    assert any(note.startswith("The header is rows 2 and 3;") for note in data.notes)


def test_a_line_of_details_above_two_rows_is_no_part_of_the_header():
    Path("a.csv").write_text("By,,March,\nNo,Inquiry,,label\n,subject,body,\n1,a,b,x\n")
    assert shiwake.read("a.csv").rows == [{"No": "1", "subject": "a", "body": "b", "label": "x"}]


def test_a_command_reads_each_sheet(python):
    script = "from shiwake.cli import main; main()"
    python(script, "train", "other.xlsx", "--all-sheets", "--preset", "fast", "-o", "m.shiwake")
    sheets = ["--sheet", "4月", "--sheet", "ledger.xlsx:5月"]
    assert len(python(script, "predict", "m.shiwake", "ledger.xlsx", *sheets).splitlines()) == 6


@pytest.mark.parametrize(
    "table",
    [
        "text,label,\nlate,shipping,check\nrefund,billing,",
        "text,,label\nlate,web,shipping\nrefund,mail,billing",
        "text,label,\nlate,question,check\nrefund,question,",
        "text,,label\nlate,web,\nrefund,web,billing",
    ],
)
def test_data_below_a_column_with_no_name_is_no_header(table):
    Path("a.csv").write_text(table)
    assert shiwake.read("a.csv", labelled=False).texts == ["late", "refund"]
