"""Columns of dates, as people and programs write them."""

import re
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from email.utils import format_datetime

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import shiwake
from shiwake.data.dates import looks_like_dates, parse_times

TOKYO = timezone(timedelta(hours=9))
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
MOMENTS = st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)).map(
    lambda moment: moment.replace(microsecond=0)
)
SAME = {
    "2026-04-01": [
        *[
            "2026/4/1",
            "2026.4.1",
            "20260401",
            "2026年4月1日",
            "2026年 4月 1日（水）",
            "2026/4/1(水)",
        ],
        *[
            "2026年4月1日 水曜日",
            "２０２６／４／１",
            "令和8年4月1日",
            "㋿8年4月1日",
            "R8.4.1",
            "r08/04/01",
        ],
        *["1 Apr 2026", "1-Apr-26", "April 1st, 2026", "2026-04", "2026/4", "2026.4", "4/2026"],
        *["2026年4月", "Apr 2026", "202604", "R8.4", "46113", "1775001600", "2026-03-31 24:00"],
        *[46113, 20260401, 20260401.0, 1775001600, 1775001600000, 1.7750016e18, Decimal(46113)],
        *[date(2026, 4, 1), np.datetime64("2026-04"), pd.Period("2026-04"), np.int64(46113)],
    ],
    "2026-04-01T14:05": [
        *["2026-04-01T14:05:00Z", "2026-04-01 23:05+09:00", "2026/4/1 14:05", "202604011405"],
        *[
            "2026年4月1日(水) 14時5分",
            "2026年4月1日午後2時5分",
            "2026/4/1 午後 2:05",
            "20260401 14:05",
        ],
        *["April 1, 2026 2:05 PM", "1 April 2026 at 2:05p.m.", "2026/4/1 23:05 JST"],
        *["Wed, 01 Apr 2026 23:05:00 +0900 (JST)", "Wed, 1 Apr 2026 09:05:00 EST"],
        *["Wed Apr 01 2026 23:05:00 GMT+0900 (Japan Standard Time)", "Wed Apr  1 14:05:00 2026"],
        *[datetime(2026, 4, 1, 23, 5, tzinfo=TOKYO), np.datetime64("2026-04-01T14:05", "ns")],
        pd.Timestamp("2026-04-01 23:05", tz="Asia/Tokyo"),
    ],
    "2026-04-01T12:00": ["2026年4月1日 午後", "2026/4/1 午後0時", "Apr 1 2026 12 PM", 46113.5],
    "2026-04-01T00:30": ["2026年4月1日 午前0時半", "Apr 1 2026 12:30 AM"],
    "2026-01-01": [2026, "2026", "2026年", "令和8年", np.datetime64("2026")],
    "2019-05-01": ["令和元年5月1日", "R1.5.1", "R元.5.1", "H31.5.1", "平成31年5月1日"],
    "1970-01-01": ["昭和45年1月1日", "1 Jan 70", 25569],
}


@pytest.mark.parametrize(("iso", "value"), [(iso, each) for iso in SAME for each in SAME[iso]])
def test_each_form_is_the_moment_that_it_names(iso, value):
    written, plain = parse_times([value, iso], "when")
    assert written == plain


def japanese(moment):
    era = f"令和{moment.year - 2018}" if moment.year > 2018 else f"平成{moment.year - 1988}"
    day = f"{era}年{moment.month}月{moment.day}日({'月火水木金土日'[moment.weekday()]})"
    half = "午後" if moment.hour >= 12 else "午前"
    return f"{day} {half}{moment.hour % 12}時{moment.minute}分{moment.second}秒"


WRITERS = [
    lambda moment: moment,
    datetime.isoformat,
    np.datetime64,
    pd.Timestamp,
    japanese,
    lambda moment: japanese(moment).translate(FULL_WIDTH),
    lambda moment: f"{moment.year}/{moment.month}/{moment.day} {moment:%H:%M:%S}",
    lambda moment: f"{moment:%B %d, %Y %I:%M:%S %p}",
    lambda moment: f"{moment:%Y%m%d%H%M%S}",
    lambda moment: format_datetime(moment.replace(tzinfo=UTC).astimezone(TOKYO)),
    lambda moment: int(moment.replace(tzinfo=UTC).timestamp()),
    lambda moment: (moment - datetime(1899, 12, 30)) / timedelta(days=1),
]


@given(st.lists(st.tuples(MOMENTS, st.sampled_from(WRITERS)), min_size=1))
def test_a_column_of_mixed_forms_comes_back(column):
    times = parse_times([write(moment) for moment, write in column], "when")
    expected = [moment.replace(tzinfo=UTC).timestamp() for moment, _ in column]
    np.testing.assert_allclose(times, expected, rtol=0, atol=0.01)


@given(st.lists(MOMENTS), st.sampled_from(["%d/%m/%Y %X", "%m/%d/%Y %r", "%d.%m.%Y, %X"]))
def test_one_date_settles_the_order_of_day_and_month(moments, form):
    moments = [*moments, datetime(2026, 4, 13)]
    times = parse_times([moment.strftime(form) for moment in moments], "when")
    assert times.tolist() == parse_times(moments, "when").tolist()


@pytest.mark.parametrize("form", ["%d/%m/%y", "%m/%d/%y", "%y/%m/%d"])
def test_years_of_two_digits_are_found(form):
    days = [date(2025, 12, 1) + timedelta(days) for days in range(90)]
    times = parse_times([day.strftime(form) for day in days], "when")
    assert times.tolist() == parse_times(days, "when").tolist()


@pytest.mark.parametrize(
    "values",
    [
        [-1, 0, 2.5, "7", "10", 2026, 30000, 202604, 10**12],
        [2024, "2025", 2026.0],
        ["2025.12", "2026.1", "2026.2", "2026.10"],
        [20260331, 46113, 1775088000, "1775174400000"],
        ["01/01/2026", "02/02/2026"],
    ],
)
def test_these_are_in_order(values):
    assert (np.diff(parse_times(values, "when")) > 0).all()


def test_a_missing_value_is_nan():
    missing = [None, "", " ", float("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s"), "N/A"]
    times = parse_times([*missing, "2026/4/1"], "when")
    assert np.isnan(times).tolist() == [True] * len(missing) + [False]
    assert parse_times([], "when").dtype == np.float64


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["03/04/2026", "2026-04-13"], "'03/04/2026' could be 2026-04-03 or 2026-03-04"),
        (["13/04/26"], "'13/04/26' could be 2026-04-13 or 2013-04-26"),
        (["13/04/2026", "1/2/2026", "04/14/2026"], "'13/04/2026' and '04/14/2026'. Write the year"),
    ],
)
def test_an_ambiguous_column_is_refused(values, message):
    with pytest.raises(shiwake.DataError, match=f"'when'.*{re.escape(message)}"):
        parse_times(values, "when")


@pytest.mark.parametrize(
    "value",
    [
        *["soon", "April 1", "4月1日", "14:05", "4/1", "1.2.3", "2026/2/30", "2026/13/1", "May"],
        *["31/31/2026", "2026/4/1 25:00", "2026/4/1 14:75", "令和0年1月1日", "inf", 7, True, [1]],
    ],
)
def test_what_is_no_date_is_refused(value):
    with pytest.raises(shiwake.DataError, match=f"'when' holds '{re.escape(str(value))}'"):
        parse_times(["2026/4/1", value], "when")


@given(st.lists(st.text("0123456789/-.:+ TZRe年月日時分午後AprPM()") | st.text()))
def test_any_text_is_read_or_refused(values):
    looks_like_dates(values)
    try:
        times = parse_times(values, "when")
    except shiwake.DataError:
        return
    assert not np.isinf(times).any()


def test_dates_from_every_kind_of_file(tmp_path):
    moments = [datetime(2026, 4, 2), datetime(2026, 4, 1, 12), None]
    table = pd.DataFrame({"text": ["a b", "c d", "e f"], "label": list("xyx"), "when": moments})
    table.to_parquet(tmp_path / "rows.parquet", engine="pyarrow")
    table.to_csv(tmp_path / "rows.csv", index=False)
    table.to_json(tmp_path / "rows.json", orient="records", date_format="iso")
    with xlsxwriter.Workbook(tmp_path / "rows.xlsx", {"default_date_format": "yyyy/m/d"}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([table, *zip(table.text, table.label, moments, strict=True)]):
            sheet.write_row(row, 0, list(cells))
    for file in tmp_path.iterdir():
        column = shiwake.read(file, fields=["when"]).fields["when"]
        assert looks_like_dates(column)
        np.testing.assert_equal(parse_times(column, "when"), parse_times(moments, "when"))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["2026/4/1", None, "令和8年4月2日", date(2026, 4, 3)], True),
        (["03/04/2026", "05/04/2026"], True),
        ([20260401, 20260517], True),
        ([1775001600000, 1775901600000], True),
        (pd.Series(pd.date_range("2026-01-01", periods=5000)), True),
        ([], False),
        ([None, ""], False),
        (range(5000), False),
        (range(20260001, 20262000), False),
        (range(1775001600, 1775003600), False),
        ([45000, 46113, 39800, 1980, 2026.4], False),
        (["1.2.10", "1.10.11", "2.1.12"], False),
        (["2026-0001", "2026-0002"], False),
        (["MAR-1001", "MAR-1002"], False),
        (["I ordered it on 1 April 2026", "May I return it?"], False),
    ],
)
def test_which_columns_look_like_dates(values, expected):
    assert looks_like_dates(values) is expected
