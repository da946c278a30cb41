"""Several sheets, and headers of two rows."""

import csv
import io
import sys
from itertools import cycle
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


def save(suffix, rows):
    return write_csv("a.csv", rows) if suffix == "csv" else write_book("a.xlsx", {"台帳": rows})


def tickets(count=12):
    return [
        [
            n + 1,
            ["東京", "大阪"][n % 2],
            f"注文した{chr(0x4E00 + n)}の荷物がまだ届いていません。",
            label,
        ]
        for n, label in zip(range(count), cycle(["配送", "請求", "返品"]))
    ]


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize(
    ("upper", "lower", "names"),
    [
        ("管理,問い合わせ,,処理", "連番,場所,要旨,回付先", "連番,場所,要旨,回付先"),
        ("管理,問い合わせ,,分類", "連番,場所,要旨,回付先", "連番,場所,要旨,分類"),
        (
            "No,問い合わせ,,分類",
            ",どこで？,何がありましたか？,",
            "No,どこで？,何がありましたか？,分類",
        ),
        ("No,問い合わせ,,分類", ",1,2,", "No,1,2,分類"),
        (",問い合わせ,,", "連番,場所,要旨,回付先", "連番,場所,要旨,回付先"),
        ("id,place,text,label", "連番,場所,要旨,回付先", "連番,場所,text,label"),
    ],
)
def test_unusual_lower_names_are_known_by_the_rows_below(suffix, upper, lower, names):
    path = save(suffix, [upper.split(","), lower.split(","), *tickets()])
    data = shiwake.read(path, labelled=False, text_column="3")
    assert (data.columns, data.row_numbers) == (names.split(","), list(range(3, 15)))


@pytest.mark.parametrize("header", ["No,場所,本文,分類", "No,,本文,分類", "No,場所,本文,"])
@pytest.mark.parametrize(
    "first",
    [[0, "札幌", "遅い", "苦情"], ["不明", "札幌", "遅い", "配送"], ["", "東京", "遅い", "苦情"]],
)
def test_an_unusual_first_row_is_still_data(header, first):
    data = shiwake.read(save("csv", [header.split(","), first, *tickets()]), labelled=False)
    assert (data.texts[0], len(data)) == ("遅い", 13)


def ledger(count, *foot):
    rows = [[n, text, 100 * n, label] for n, _, text, label in tickets(count)]
    return [["No", "本文", "金額", "分類"], *rows, *foot]


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize(
    ("count", "foot"),
    [
        (4, [["合計", "", 1000, ""]]),
        (4, [["", "合　計", "¥1,000", "4件"]]),
        (4, [["", "", "", ""], ["", "Grand Total:", 1000, 4]]),
        (4, [["", "", 1000, ""]]),
        (4, [[5, "合計", 1000, ""]]),
        (4, [["", "Yhteensä", 1000, 4]]),
        (4, [["", "合計", 1000, 4], ["", "平均", 250, ""]]),
        (80, [["", "Total", 324_000, 80]]),
    ],
)
def test_totals_at_the_foot_are_no_rows(suffix, labelled, count, foot):
    data = shiwake.read(save(suffix, ledger(count, *foot)), labelled=labelled)
    assert data.row_numbers == list(range(2, count + 2))
    assert any("of totals" in note for note in data.notes)


@pytest.mark.parametrize("stored", [0, 1000])
def test_a_total_may_be_a_formula_that_was_never_calculated(stored):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(ledger(4, ["", "合計"])):
            sheet.write_row(number, 0, row)
        sheet.write_formula("C6", "=SUM(C2:C5)", None, stored)
    assert len(shiwake.read("a.xlsx", labelled=False)) == 4


@pytest.mark.parametrize(
    "last",
    [
        [5, "合計", 1000, "請求"],
        [5, "Total", 30, ""],
        [5, "遅い", 1000, ""],
        ["", "The total on my invoice is not what I agreed to", 1000, ""],
        [5, "", 500, ""],
    ],
)
def test_a_last_ticket_is_no_total(last):
    assert len(shiwake.read(save("xlsx", ledger(4, last)), labelled=False)) == 5


def test_a_month_that_has_only_its_total_is_no_table():
    write_book("a.xlsx", {"4月": ledger(4), "5月": ledger(0, ["合計", "", 0, ""])})
    assert len(shiwake.read("a.xlsx")) == 4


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
