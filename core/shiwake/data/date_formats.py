"""Reads one date. What only the rest of its column can settle is left to `dates`."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, lru_cache
from typing import Any

Readings = dict[str, float]
"""The Unix time under each order of day, month and year that makes a text a date."""

DAY = 86_400
EPOCH = datetime(1970, 1, 1)
EXCEL_EPOCH = 25_569
"""Excel's serial number for 1 January 1970."""
NO_YEAR = 4
"""Stands for a missing year. It is a leap year, so that every day is in it."""

ERAS = {"明治": 1868, "大正": 1912, "昭和": 1926, "平成": 1989, "令和": 2019}
ERAS |= {name[0]: year for name, year in ERAS.items()} | dict(
    zip("MTSHR", ERAS.values(), strict=True)
)
ZONES = {"JST": 9, "KST": 9, "CET": 1, "CEST": 2, "BST": 1, "EDT": -4, "EST": -5, "CDT": -5}
ZONES |= {"CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}

_CLOCK = re.compile(
    r"(?<![\d+:-])(\d\d?)[:時](?:(半)|([0-5]?\d)(?:[:分](?:([0-5]?\d(?:[.,]\d+)?|60)秒?)?)?)?(?!\d)"
)
_HALF_DAY = re.compile(r"午[前後]|(?<![a-z])[ap]\.?m\b\.?", re.IGNORECASE)
_ERA_YEAR = re.compile(rf"^({'|'.join(ERAS)})\.? ?(元|0?[1-9]|[1-6]\d)(?= ?[年./-])", re.IGNORECASE)
_KANJI_DATE = re.compile(r"^(\d{4}) ?[年년](?: ?(\d\d?) ?[月월](?: ?(\d\d?) ?[日일])?)?")
_DOTTED_DATE = re.compile(r"^(\d{4})\. ?(\d\d?)\. ?(\d\d?)\.")
# dateutil refuses a remark in brackets, and reverses the sign of "GMT+9" as POSIX does.
_IGNORED = re.compile(r"\([^()\d]*\)|[月火水木金土日]曜日?|(?:GMT|UTC)(?=[+-]\d)")
_SHORT_FIRST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![^ ,T])(.*)")
# dateutil would also find a date in "1.2.3" or "12 34".
_UNAMBIGUOUS = re.compile(
    r"\d{4}[./-]\d\d?\b|\d{8}\b|\d\d?[/-]\d{4}$|.*(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"((?:19|20)\d\d)(\d\d)(?:(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?)?(?:\.0)?")
_YEAR_DOT_MONTH = re.compile(r"((?:19|20)\d\d)\.(0?[1-9]|1[0-2])")


def read_date(text: str) -> float | Readings:
    """The Unix time of a date in NFKC. Raises ValueError if it is none. No zone means UTC."""
    with suppress(ValueError):
        return _unix_time(datetime.fromisoformat(text))
    text, seconds = _split_clock(text)
    day = _read_day(text)
    if isinstance(day, dict):
        return {order: time + seconds for order, time in day.items()}
    return day + seconds


def read_number(text: str) -> float | None:
    """The Unix time that a number stands for, going by its size; or None if it is no date."""
    if match := _DIGITS.fullmatch(text) or _YEAR_DOT_MONTH.fullmatch(text):
        parts: list[Any] = [int(part) for part in match.groups() if part]
        with suppress(ValueError):
            return _unix_time(datetime(*parts, *[1] * (3 - len(parts))))
    number = float(text)
    if 20_000 <= number < 80_000:
        return (number - EXCEL_EPOCH) * DAY
    return next((number / unit for unit in (1, 1e3, 1e6, 1e9) if 1e8 <= number / unit < 5e9), None)


def format_day(time: float) -> str:
    return (EPOCH + timedelta(seconds=time)).date().isoformat()


def _split_clock(text: str) -> tuple[str, float]:
    """The text with its time set to midnight, and that time in seconds.

    dateutil is slow, and this way it runs once for each day of a column and not for each row.
    """
    half_day = _HALF_DAY.search(text)
    afternoon = bool(half_day and half_day[0][:2].lower().strip(".m") in ("p", "午後"))
    rest = text.replace(half_day[0], " ") if half_day else text
    if not (clock := _CLOCK.search(rest)):
        return (text, 0) if text.isascii() else (rest, afternoon * DAY / 2)
    hour, minute = int(clock[1]), 30 if clock[2] else int(clock[3] or 0)
    if half_day and hour <= 12:
        hour = hour % 12 + 12 * afternoon
    seconds = hour * 3600 + minute * 60 + float((clock[4] or "0").replace(",", "."))
    if seconds > DAY:
        raise ValueError(text)
    return f"{rest[: clock.start()].removesuffix('T')} 00:00{rest[clock.end() :]}", seconds


@lru_cache(2**16)
def _read_day(text: str) -> float | Readings:
    text = " ".join(_IGNORED.sub(" ", text).split())
    text = _ERA_YEAR.sub(_western_year, text)
    text = _KANJI_DATE.sub(lambda date: "{}/{}/{} ".format(*date.groups("1")), text)
    text = _DOTTED_DATE.sub(r"\1/\2/\3 ", text)
    if _YEAR_DOT_MONTH.fullmatch(text):
        text += ".1"
    if match := _SHORT_FIRST.fullmatch(text):
        first, _, second, third, rest = match.groups()
        orders = {"day": (third, second, first), "month": (third, first, second)}
        if len(first) == len(third):
            orders["year"] = first, second, third
        readings = {}
        for order, (year, month, day) in orders.items():
            with suppress(ValueError):
                date = datetime(_full_year(int(year)), int(month), int(day)).date()
                readings[order] = _parse(f"{date}{rest}")
        if readings:
            return readings
    elif _UNAMBIGUOUS.match(text):
        return _parse(text)
    raise ValueError(text)


def _western_year(match: re.Match[str]) -> str:
    return str(ERAS[match[1].upper()] + int(match[2].replace("元", "1")) - 1)


def _full_year(year: int, century_specified: bool = False) -> int:
    """Two digits are 1969 to 2068, as for `strptime`."""
    return year if year >= 100 or century_specified else year + (1900 if year >= 69 else 2000)


def _parse(text: str) -> float:
    try:
        date = _parser().parse(text, default=datetime(NO_YEAR, 1, 1), tzinfos=_zone_offset)
    except ArithmeticError as error:
        raise ValueError(text) from error
    if date.year < 1000:
        raise ValueError(text)
    return _unix_time(date)


@cache
def _parser() -> Any:
    from dateutil import parser

    info: Any = parser.parserinfo()
    info.convertyear = _full_year  # Its own goes by today's date.
    return parser.parser(info)


def _zone_offset(name: str | None, offset: int | None) -> int:
    return ZONES.get(name or "", 0) * 3600 if offset is None else offset


def _unix_time(date: datetime) -> float:
    return date.timestamp() if date.tzinfo else (date - EPOCH).total_seconds()
