"""Excel workbooks."""

import struct
import zipfile
from datetime import date, datetime
from pathlib import Path

import pytest
import xlsxwriter

import shiwake

TABLE = [["text", "label"], ["late", "shipping"]]


@pytest.fixture
def workbook(tmp_path):
    def write(change=None, **sheets):
        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
            if change:
                change(sheet, book)
        return path

    return write


def test_values_are_unchanged_and_labels_are_what_the_sheet_shows(workbook):
    header = ["id", "when", "本文", "分類"]
    rows = [
        ["000007", date(2024, 3, 1), "一行目\r\n二行目", 1],
        [8, datetime(2024, 3, 1, 9, 30), 404, 1.5],
        [9, "", "late", "007"],
        [10, "", "late", False],
    ]
    data = shiwake.read(workbook(tickets=[header, *rows]))
    assert repr([list(row.values()) for row in data.rows]) == repr(rows)
    assert data.texts[:2] == ["一行目\r\n二行目", "404"]
    assert data.labels == ["1", "1.5", "007", "FALSE"]


POSTAL_CODE = r"[<=999]000;[<=9999]000\-00;000\-0000"


@pytest.mark.parametrize(
    ("code", "number", "shown"),
    [
        ("000", 7, "007"),
        ("00", 1234, "1234"),
        ("0000_ ", 7, "0007"),
        ('"R&D-0"000', 7, "R&D-0007"),
        ("00000-0000", 21340001, "02134-0001"),
        (POSTAL_CODE, 600042, "060-0042"),
        (POSTAL_CODE, 60, "060"),
        ("000", 7.5, 7.5),
        ("000", True, True),
        *((code, 7, 7) for code in ("0", "0.00", "#,##0", "00%", '0"円"', "00.0")),
        ("yyyy-mm-dd", 45352, date(2024, 3, 1)),
    ],
)
def test_a_number_that_is_shown_as_a_code_is_that_code(workbook, code, number, shown):
    def formatted(sheet, book):
        style = book.add_format({"num_format": code})
        sheet.write_row(1, 0, [number, "late", "x"], style)
        sheet.write_blank(2, 0, None, style)
        sheet.write_formula(3, 0, "=A2", style, number)

    rows = [["id", "text", "label"], [], ["", "lost", "y"], ["", "slow", "x"]]
    data = shiwake.read(workbook(formatted, data=rows))
    assert repr([row["id"] for row in data.rows]) == repr([shown, "", shown])
    assert data.texts == ["late", "lost", "slow"]


@pytest.mark.parametrize("name", ["codes.xlsx", "codes.ods"])
def test_codes_as_libreoffice_saves_them(name):
    data = shiwake.read(Path(__file__).parent.parent / "fixtures" / "workbooks" / name)
    assert data.labels == ["007", "7", "120"]
    assert [row["postcode"] for row in data.rows] == ["060-0042", "100-0001", "060-0042"]
    assert [row["amount"] for row in data.rows] == [1200, 0.5, 7]


def test_rows_keep_their_place_in_the_sheet(workbook):
    rows = [
        [],
        ["", "問い合わせ一覧"],
        [],
        ["", "No", "内容"],
        ["", 1, "遅い"],
        [],
        ["", 3, "返金"],
    ]
    data = shiwake.read(workbook(tickets=rows), labelled=False)
    assert (data.texts, data.row_numbers) == (["遅い", "", "返金"], [5, 6, 7])


def test_a_label_merged_over_rows_belongs_to_each(workbook):
    path = workbook(
        lambda sheet, _: sheet.merge_range("B2:B3", "a"),
        tickets=[["text", "label"], ["one"], ["two"], ["three", "b"]],
    )
    assert shiwake.read(path).labels == ["a", "a", "b"]


def test_the_only_visible_sheet_with_a_table_is_read(workbook):
    sheets = {"cover": [["Description"], ["March"]], "empty": [], "data": TABLE, "old": TABLE}
    data = shiwake.read(workbook(lambda sheet, _: sheet.hide(), **sheets))
    assert data.notes[1] == "Read the sheet 'data', and not 'cover', 'empty' and 'old'."


def test_two_sheets_with_tables_need_a_choice(workbook):
    path = workbook(March=TABLE, 四月=[["本文", "分類"], ["遅い", "配送"]])
    for sheet in None, "May":
        with pytest.raises(shiwake.DataError, match=r"'March' and '四月'.*--sheet \(sheet="):
            shiwake.read(path, sheet=sheet)
    texts = [shiwake.read(path, sheet=sheet).texts for sheet in ["march", "四月", 2]]
    assert texts == [["late"], ["遅い"], ["遅い"]]


def test_the_names_in_the_zip_may_have_backslashes(workbook, tmp_path):
    with (
        zipfile.ZipFile(workbook(data=TABLE)) as old,
        zipfile.ZipFile(tmp_path / "new.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name.replace("/", "\\"), old.read(name))
    assert shiwake.read(tmp_path / "new.xlsx").texts == ["late"]


def test_a_formula_that_was_never_calculated_is_empty(workbook):
    rows = [*TABLE, ['="a"&"b"', "billing"]]
    data = shiwake.read(workbook(data=rows))
    assert data.texts == ["late"]
    assert "never calculated" in data.notes[1]
    calculated = workbook(lambda sheet, _: sheet.write_formula("A3", "=A2", None, "ab"), data=rows)
    assert shiwake.read(calculated).texts == ["late", "ab"]


@pytest.mark.parametrize("name", ["merged.xls.gz", "merged.ods"])
def test_what_libreoffice_saves_is_read_with_its_merged_cells(name):
    """The second sheet has a header of two rows, and a label that is merged over two."""
    data = shiwake.read(Path(__file__).parent.parent / "fixtures" / "workbooks" / name)
    assert (data.texts, data.labels) == (["a\none", "b\ntwo", "c\nthree"], ["x", "x", "y"])
    assert (data.sheets, data.row_numbers) == (["data"] * 3, [3, 4, 5])


def ods(gap):
    def row(cells, before=""):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{before}{''.join(map(cell.format, cells))}</table:table-row>"

    empty = '<table:table-cell table:number-columns-repeated="1000"/>'
    blank = f'<table:table-row table:number-rows-repeated="90000">{empty}</table:table-row>'
    rows = "".join(map(row, TABLE)) + blank + (row(["stray"], empty) if gap else "")
    return {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<a><table:table table:name="data">{rows}</table:table></a>',
    }


def xlsb(gap):
    def record(kind, data=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7])
            + bytes([len(data)])
            + data
        )

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def row(number, cells, start=0):
        return record(0, struct.pack("<I13x", number)) + b"".join(
            record(6, struct.pack("<I4x", column) + string(cell))
            for column, cell in enumerate(cells, start)
        )

    rows = row(0, TABLE[0]) + row(1, TABLE[1]) + (row(90_000, ["stray"], 1000) if gap else b"")
    sheet = record(156, bytes(8) + string("rId1") + string("data"))
    return {
        "xl/workbook.bin": sheet + record(144) + record(157, bytes(26)) + record(132),
        "xl/_rels/workbook.bin.rels": '<a><Relationship Id="rId1" Target="worksheets/1.bin"/></a>',
        "xl/worksheets/1.bin": b"".join(
            [record(129), record(148, bytes(16)), record(145), rows, record(146), record(130)]
        ),
    }


@pytest.mark.parametrize("parts", [ods, xlsb])
def test_other_zipped_formats_are_read_within_the_same_limit(tmp_path, parts):
    def read(gap):
        with zipfile.ZipFile(path := tmp_path / f"book.{parts.__name__}", "w") as archive:
            for name, content in parts(gap).items():
                archive.writestr(name, content)
        return shiwake.read(path)

    data = read(gap=False)
    assert (data.texts, data.labels, data.sheets) == (["late"], ["shipping"], ["data"])
    with pytest.raises(shiwake.DataError, match="more than 20,000,000 cells"):
        read(gap=True)


def test_a_far_cell_is_refused_unless_it_only_has_a_format(workbook):
    def far(value):
        return lambda sheet, book: sheet.write("XFD90000", value, book.add_format({"bold": True}))

    assert shiwake.read(workbook(far(None), data=TABLE)).texts == ["late"]
    with pytest.raises(shiwake.DataError, match="more than 20,000,000 cells"):
        shiwake.read(workbook(far("stray"), data=TABLE))


def test_a_workbook_that_would_fill_the_memory_is_refused(workbook):
    path = workbook(data=TABLE)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(101_000_000))
    with pytest.raises(shiwake.DataError, match="unpacks to more than 100 MB"):
        shiwake.read(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"text,label\n", "not a sound Excel workbook"),
        (b"PK\x05\x06" + bytes(18), "a zip file, but no .xlsx"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "has a password, or is not a sound"),
    ],
    ids=["text", "zip", "xls"],
)
def test_what_is_no_workbook_is_refused(tmp_path, content, cause):
    (tmp_path / "book.xlsx").write_bytes(content)
    with pytest.raises(shiwake.DataError, match=f"book.xlsx: .*{cause}"):
        shiwake.read(tmp_path / "book.xlsx")
