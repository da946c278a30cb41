import os
import re
import shutil
import subprocess
from datetime import date
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

import shiwake
from shiwake.data.levels import LabelPath
from shiwake.writing.workbook.copying import write_copy
from shiwake.writing.workbook.hidden import visible_table
from shiwake.writing.workbook.package import open_package
from shiwake.writing.workbook.sheet import NewCells

LATE = "My parcel has not arrived"
FORGOT = "パスワードを忘れました"
UNCLEAR = "parcel password refund"
SHEET = "xl/worksheets/sheet1.xml"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def grid(path, sheet=0):
    found = CalamineWorkbook.from_path(path).get_sheet_by_index(sheet, load_merged_cells=False)
    return found.to_python(skip_empty_area=False)


def parts(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, changed):
    with ZipFile(path, "w") as archive:
        for name, content in changed.items():
            archive.writestr(name, content)


def attributes(path, part, tag):
    return [x.attrib for x in ElementTree.fromstring(parts(path)[part]).iter(f"{{{MAIN}}}{tag}")]


def fill_of(path, address):
    [cell] = [cell for cell in attributes(path, SHEET, "c") if cell["r"] == address]
    styles = ElementTree.fromstring(parts(path)["xl/styles.xml"])
    fill = styles.find("{*}cellXfs")[int(cell.get("s", 0))].get("fillId")
    colour = styles.find("{*}fills")[int(fill)].find(".//{*}fgColor")
    return None if colour is None else colour.get("rgb")


def simple(path, change=lambda book, sheet: None):
    with Workbook(path) as book:
        sheet = book.add_worksheet("In")
        for number, row in enumerate([["id", "text"], ["007", LATE], ["008", FORGOT]]):
            sheet.write_row(number, 0, row)
        change(book, sheet)


@pytest.fixture
def copy(run):
    def copy(*options, source="in.xlsx", output="out.xlsx"):
        arguments = "model.shiwake", source, "-o", output, "--text-column=text"
        return run("predict", *arguments, *(options or ["--sheet=In"])).stderr

    return copy


@pytest.fixture
def ledger(copy):
    """Two months, with a filter and with a table, and a sheet that has a chart."""
    with Workbook("in.xlsx", {"default_date_format": "yyyy/m/d"}) as book:
        heading = book.add_format({"bold": True, "bg_color": "#112233"})
        april, may, totals = map(book.add_worksheet, ["4月", "R&D 5月", "集計"])
        april.merge_range("A1:H1", "受付台帳", heading)
        april.merge_range("A2:B2", "受付", heading)
        april.write_row("A3", ["id", "受付日", "text", "税込", "原価"], heading)
        april.write_row("A4", ["007", date(2024, 4, 1), LATE, None, 80])
        april.write_formula("D4", "=E4*2", None, 160)
        april.write_row("A6", ["008", date(2024, 4, 2), UNCLEAR])
        april.write_row("A7", ["009", date(2024, 4, 3)])
        april.set_column("E:E", 9, None, {"hidden": True})
        april.set_column("F:Z", 3)
        april.autofilter("A3:E7")
        april.data_validation("A4:A7", {"validate": "list", "source": ["007", "008"]})
        columns = [{"header": "id"}, {"header": "text"}]
        may.add_table("A1:B2", {"columns": columns, "data": [["010", FORGOT]]})
        totals.write_formula("A1", "=SUM('4月'!D4:D7)", None, 160)
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=集計!$A$1:$A$1"})
        totals.insert_chart("C1", chart)
        totals.insert_textbox("C20", "メモ")
    return copy("--sheet=4月", "--sheet=R&D 5月", "--min-confidence=0.9")


def test_predictions_stand_beside_their_rows(ledger):
    april, may = grid("out.xlsx", 0), grid("out.xlsx", 1)
    assert april[2][5:] == ["predicted", "confidence", "best_guess", "review_reason"]
    assert [(row[5], row[8]) for row in april[3:]] == [
        ("delivery", ""),
        ("", ""),
        ("", "low confidence"),
        ("", "no text"),
    ]
    assert [april[5][7], april[6][7]] == [shiwake.load("model.shiwake").predict([UNCLEAR])[0], ""]
    assert may[1][:3] == ["010", FORGOT, "account"]
    assert "F3:I7 of '4月', C1:F2 of 'R&D 5月'" in ledger


def test_everything_else_is_as_it_was(ledger):
    before, after = parts("in.xlsx"), parts("out.xlsx")
    assert list(before) == list(after)
    changed = {Path(name).stem for name in before if before[name] != after[name]}
    assert changed == {"sheet1", "sheet2", "styles", "table1", "workbook"}
    for cell in re.findall(rb"<c [^>]*/>|<c .*?</c>", before[SHEET]):
        assert cell in after[SHEET]
    assert before[SHEET].split(b"<mergeCells")[1] == after[SHEET].split(b"<mergeCells")[1]
    columns = [(x["min"], x["max"], "hidden" in x) for x in attributes("out.xlsx", SHEET, "col")]
    assert columns == [("5", "5", True), *((n, n, False) for n in "6789"), ("10", "26", False)]


def test_the_header_keeps_its_style_and_rows_for_a_person_are_highlighted(ledger):
    fills = [fill_of("out.xlsx", f"F{row}") for row in (3, 4, 6, 7)]
    assert fills == ["FF112233", None, "FFFFEB9C", "FFFFEB9C"]


def test_filters_and_tables_take_in_the_new_columns(ledger):
    assert attributes("out.xlsx", SHEET, "autoFilter") == [{"ref": "A3:I7"}]
    assert "'4月'!$A$3:$I$7" in parts("out.xlsx")["xl/workbook.xml"].decode()
    table = "xl/tables/table1.xml"
    for tag in ("table", "autoFilter"):
        assert attributes("out.xlsx", table, tag)[0]["ref"] == "A1:F2"
    names = [column["name"] for column in attributes("out.xlsx", table, "tableColumn")]
    assert names == grid("out.xlsx", 1)[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("In!$A$1:$B$3", "In!$A$1:$D$3"),
        ("'In'!$A:$B", "'In'!$A:$D"),
        ("In!$B$1:$C$9", "In!$B$1:$D$9"),
        ("In!$A$1:$B$3,In!$A$7:$B$9", "In!$A$1:$D$3,In!$A$7:$B$9"),
        ("In!$A$1:$A$3", None),
        ("In!$A$1:$H$3", None),
        ("In!$1:$3", None),
        ("OFFSET(In!$A$1:$B$1,0,0,COUNTA(In!$B:$B))", None),
    ],
)
def test_a_print_area_that_reached_the_last_column_takes_in_the_new_ones(copy, before, after):
    def change(book, _):
        book.add_worksheet("Other").print_area("A1:B3")
        book.define_name("In!_xlnm.Print_Area", f"={before}")

    simple("in.xlsx", change)
    copy()
    names = ElementTree.fromstring(parts("out.xlsx")["xl/workbook.xml"]).find("{*}definedNames")
    assert {name.text for name in names} == {after or before, "Other!$A$1:$B$3"}


def test_a_print_area_reaches_over_hidden_columns_but_not_over_notes(copy):
    for change, end in [
        (lambda sheet: sheet.set_column("C:C", None, None, {"hidden": True}), "E"),
        (lambda sheet: sheet.write("C2", "a note"), "B"),
    ]:
        simple("in.xlsx", lambda _, x, change=change: (x.print_area("A1:B3"), change(x)))
        copy()
        assert f"In!$A$1:${end}$3<" in parts("out.xlsx")["xl/workbook.xml"].decode()


@pytest.mark.slow
def test_libreoffice_finds_every_original_cell(ledger, tmp_path):
    if not shutil.which("soffice"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("No LibreOffice.")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "ods", "in.xlsx", "out.xlsx"]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    for sheet, width in enumerate([5, 2, 1]):
        assert [row[:width] for row in grid("out.ods", sheet)] == grid("in.ods", sheet)
    assert grid("out.ods")[3][3:6] == [160, 80, "delivery"]
    row = dict(zip("abcdef", grid("out.ods")[3], strict=False))
    data = shiwake.Dataset(columns=list(row), rows=[row], files=["out.ods"], sheets=["4月"])
    assert visible_table(data).columns == list("abcdf")


def test_notes_and_hidden_columns_on_the_right_are_passed(copy):
    def change(book, sheet):
        sheet.autofilter("A1:B3")
        sheet.merge_range("D2:E2", "a note")
        sheet.set_column("G:G", None, None, {"hidden": True})

    simple("in.xlsx", change)
    assert "Sorting it would leave the new columns behind" in copy()
    assert grid("out.xlsx")[1][:8] == ["007", LATE, "", "a note", "", "", "", "delivery"]
    assert attributes("out.xlsx", SHEET, "autoFilter") == [{"ref": "A1:B3"}]


def test_a_sheet_that_hides_all_unused_columns_shows_the_new_ones(copy):
    simple("in.xlsx", lambda _, sheet: sheet.set_column("C:XFD", None, None, {"hidden": True}))
    copy()
    hidden = [(x["min"], x["max"]) for x in attributes("out.xlsx", SHEET, "col") if "hidden" in x]
    assert (hidden, grid("out.xlsx")[1][2]) == ([("5", "16384")], "delivery")


def test_a_text_box_over_the_new_columns_is_pointed_out(copy):
    simple("in.xlsx", lambda _, sheet: sheet.insert_textbox("D2", "memo"))
    assert "covers some of the new cells" in copy()


@pytest.mark.parametrize(
    "respell",
    [
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: xml.replace('"', "'").replace("<row", "\n<!-- <row r='9'/> -->\n<row"),
    ],
    ids=["prefixes", "no addresses", "comments and single quotes"],
)
def test_other_programs_spell_their_xml_differently(copy, respell):
    simple("in.xlsx")
    original = parts("in.xlsx")
    changed = {name: respell(original[name].decode()) for name in (SHEET, "xl/styles.xml")}
    rewrite("in.xlsx", original | changed)
    copy()
    assert [row[:3] for row in grid("out.xlsx")][1:] == [
        ["007", LATE, "delivery"],
        ["008", FORGOT, "account"],
    ]
    addresses = [cell["r"] for cell in attributes("out.xlsx", SHEET, "c")]
    assert addresses[4:8] == ["A2", "B2", "C2", "D2"]


def test_a_workbook_with_no_styles_gets_them(copy):
    simple("in.xlsx")
    bare = {
        name: re.sub(rb"<[^<]*styles\.xml[^>]*>", b"", content)
        for name, content in parts("in.xlsx").items()
        if name != "xl/styles.xml"
    }
    rewrite("in.xlsx", bare)
    copy("--sheet=In", "--min-confidence=1")
    assert fill_of("out.xlsx", "C2") == "FFFFEB9C"
    assert b"styles.xml" in parts("out.xlsx")["xl/_rels/workbook.xml.rels"]


def test_macros_go_only_into_an_xlsm_file(copy, run):
    Path("macros.bin").write_bytes(b"macros")
    simple("in.xlsm", lambda book, _: book.add_vba_project("macros.bin"))
    copy(source="in.xlsm", output="out.xlsm")
    for name in ("xl/vbaProject.bin", "[Content_Types].xml"):
        assert parts("out.xlsm")[name] == parts("in.xlsm")[name]
    assert "cannot hold the workbook's macros" in copy(source="in.xlsm")
    assert "xl/vbaProject.bin" not in parts("out.xlsx")
    assert b"macroEnabled" not in parts("out.xlsx")["[Content_Types].xml"]
    result = run("predict", "model.shiwake", "sample.csv", "-o", "new.xlsm", status=1)
    assert "copy of a workbook" in result.stderr


@settings(max_examples=25)
@given(st.lists(st.text(min_size=1) | st.sampled_from(["=1+1", "007", "_x000D_", " a\r\n", "<&"])))
def test_any_text_stays_the_same_text(tmp_path_factory, texts):
    folder, texts = tmp_path_factory.mktemp("copy"), ["first", *texts]
    simple(folder / "in.xlsx")
    rows = {number: NewCells([text]) for number, text in enumerate(texts, 2)}
    with open_package(folder / "in.xlsx") as package:
        write_copy(package, folder / "out.xlsx", ["new"], {"In": rows})
    assert [row[2] for row in grid(folder / "out.xlsx")][1 : len(texts) + 1] == texts


def test_a_new_workbook_gives_reasons_too_but_other_formats_keep_their_columns(run, predict):
    arguments = f"--text={UNCLEAR}", "--text=☃", "--min-confidence=0.9"
    run("predict", "model.shiwake", *arguments, "-o", "out.xlsx")
    reasons = [row[-1] for row in grid("out.xlsx")]
    assert reasons == ["review_reason", "low confidence", "unfamiliar text"]
    assert attributes("out.xlsx", SHEET, "conditionalFormatting") == [{"sqref": "A2:E3"}]
    assert list(predict(*arguments)[0]) == ["text", "predicted", "confidence"]


def test_each_level_has_a_column_and_a_coarser_label_is_left_to_a_person(copy, monkeypatch):
    classes = np.empty(2, object)
    classes[:] = [LabelPath(["post", "late"]), LabelPath(["post", "lost"])]
    answers = [classes[0], LabelPath(["post"])]
    results = [shiwake.Result([each], 0.9, classes, np.array([0.4, 0.5])) for each in answers]
    model = shiwake.load("model.shiwake")
    monkeypatch.setattr(shiwake, "load", lambda *_, **__: model)
    monkeypatch.setattr(shiwake.TextClassifier, "classes_", classes)
    monkeypatch.setattr(shiwake.TextClassifier, "classify_many", lambda *_: results)
    simple("in.xlsx")
    assert "only a coarser label to 1 of 2 rows" in copy()
    assert [row[4:] for row in grid("out.xlsx")] == [
        ["predicted_level_1", "predicted_level_2", "best_guess", "review_reason"],
        ["post", "late", "", ""],
        ["post", "", "post > lost", "unsure of the finer level"],
    ]


@pytest.mark.parametrize(
    ("command", "added"),
    [
        (["suggest", "--label-column=new"], ["source_row", "source_file", "source_sheet"]),
        (["audit", "--preset=fast"], ["row", "file", "sheet"]),
    ],
)
def test_chosen_rows_have_their_place_and_no_hidden_column(run, command, added):
    rows = [[f"{word} {n}", "secret", word] for n in range(8) for word in ("apple", "hammer")]
    with Workbook("in.xlsx") as book:
        sheet = book.add_worksheet("In")
        for number, row in enumerate([["text", "cost", "label"], *rows, ["apple", 0, "hammer"]]):
            sheet.write_row(number, 0, row)
        sheet.set_column("A:B", None, None, {"hidden": True})
    run(*command, "in.xlsx", "--sheet=In", "-o", "out.xlsx")
    header, first, *_ = grid("out.xlsx")
    number, *place = (first[header.index(name)] for name in added)
    assert header[:2] == ["text", "label"]
    assert (grid("in.xlsx")[int(number) - 1][0], place) == (first[0], ["in.xlsx", "In"])
