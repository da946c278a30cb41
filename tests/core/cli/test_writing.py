import csv
import json
from codecs import BOM_UTF8
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from shiwake import DataError, ShiwakeWarning
from shiwake.writing.formats import write_table
from shiwake.writing.table import ResultTable
from shiwake.writing.values import as_json

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1+1", "-1\n=2"]


@pytest.fixture
def write(tmp_path):
    """Writes one column of values."""

    def write(ending, values, column="value"):
        path = tmp_path / f"out.{ending}"
        write_table(ResultTable([column], [{column: value} for value in values]), path)
        return path

    return write


def csv_cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [cell for row in csv.reader(file) for cell in row]


def xlsx_cells(path):
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    return [cell for [cell] in sheet.to_python()]


def test_csv_keeps_text_and_is_marked_for_excel(write):
    values = ["000007", "髙橋②", 'a "b", c', "a\r\nb\rc\n", " a ", "", "-", "a=b", "\x1b"]
    path = write("csv", values)
    assert path.read_bytes().startswith(BOM_UTF8)
    assert csv_cells(path)[1:] == values


def test_csv_leaves_plain_numbers_alone(write):
    values = ["-5", "+3.5", "-1,200", "-1e-9", "-.5", "-20%", -5, -1e-09]
    assert csv_cells(write("csv", values))[1:] == [str(value) for value in values]


def test_csv_spells_out_other_values(write):
    values = [None, True, datetime(2024, 2, 29, 9), ["猫", 1], "天気\ud83d"]
    expected = ["", "true", "2024-02-29 09:00:00", '["猫", 1]', r"天気\ud83d"]
    assert csv_cells(write("csv", values))[1:] == expected


def test_csv_escapes_formulas_and_says_where(write):
    with pytest.warns(ShiwakeWarning, match="'=A1' in row 1, .* in row 3 and 6 more"):
        path = write("csv", FORMULAS, column="=A1")
    assert csv_cells(path) == [f"'{text}" for text in ["=A1", *FORMULAS]]


def test_xlsx_keeps_text_as_text(write):
    values = [*FORMULAS, "{=A1}", "000007", "http://a.example", "<r>a&b</r>", " 髙\r\n", "_x000D_"]
    assert xlsx_cells(write("xlsx", values))[1:] == values


def test_xlsx_keeps_numbers_and_dates(write):
    values = [7, -0.1, True, date(2024, 2, 29), datetime(2024, 2, 29, 9, 30, 5), time(9, 30)]
    values.append(timedelta(hours=30))
    assert xlsx_cells(write("xlsx", values))[1:] == values


def test_xlsx_writes_as_text_what_excel_would_change(write):
    values = [1234567890123456789, float("inf"), date(1868, 1, 3), datetime(2024, 1, 1, tzinfo=UTC)]
    assert xlsx_cells(write("xlsx", values))[1:] == [str(value) for value in values]


def test_xlsx_refuses_more_rows_than_a_sheet_holds(tmp_path):
    with pytest.raises(DataError, match="has 1,048,577 of 1"):
        write_table(ResultTable(["value"], [{}] * 1_048_576), tmp_path / "out.xlsx")


def test_json_lines_are_strict_json(write):
    values = [[float("nan")], datetime(2024, 2, 29, 9), Decimal("1.10"), "猫\u2028\ud83d", "=1"]
    lines = write("jsonl", values).read_text(encoding="utf-8").splitlines()
    expected = [[None], "2024-02-29T09:00:00", "1.10", *values[3:]]
    assert [json.loads(line)["value"] for line in lines] == expected
    assert "猫" in lines[3]


@given(st.text())
def test_any_text_survives_json(text):
    assert json.loads(as_json(text)) == text


def test_a_value_that_a_row_lacks_is_blank_in_csv_and_absent_in_json(tmp_path):
    table = ResultTable(["a", "b"], [{"b": 1}]).with_columns({"c": [2]})
    write_table(table, tmp_path / "out.CSV")
    write_table(table, tmp_path / "out.txt", "jsonl")
    assert csv_cells(tmp_path / "out.CSV") == ["a", "b", "c", "", "1", "2"]
    assert json.loads((tmp_path / "out.txt").read_text()) == {"b": 1, "c": 2}


def test_xlsx_counts_an_emoji_twice_as_excel_does(write):
    assert xlsx_cells(write("xlsx", ["😀" * 16_383]))[1] == "😀" * 16_383
    with pytest.raises(DataError, match="has 32,768"):
        write("xlsx", ["😀" * 16_384])
