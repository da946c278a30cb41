"""Reads a column of dates, however they were written, to put its rows in order."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import listed
from shiwake.data.date_formats import DAY, Readings, format_day, read_date, read_number
from shiwake.errors import DataError

MISSING = frozenset(["", "-", "#n/a", "<na>", "n/a", "na", "nan", "nat", "none", "null"])
SAMPLE = 100
LONGEST_DATE = 80
YEAR = 365.25 * DAY
USUAL_YEARS = range(1950, 2100)
UNIX_YEARS = range(2010, 2040)
"""Outside these, a large number is more likely an id than a Unix time."""
FIX = "Write the year first, as in 2026-04-01."

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?", re.IGNORECASE)
_YEAR = re.compile(r"([12]\d{3})(\.0)?")
_YEAR_LAST = re.compile(r"([0-3]?\d)(?:([0-3]\d)|\.)((?:19|20)\d\d)")
"""Dates that look like numbers, as 18022026 and 02.2026 do."""
_VERSION = re.compile(r"\d\d?\.\d\d?\.\d\d?")


def parse_times(values: Sequence[Any], name: str) -> Array:
    """A float64 for each value, larger for later ones, and NaN where it is missing.

    Raises DataError, which names the column `name`, if a value is no date or is ambiguous.
    """
    # Python, NumPy and pandas all print their dates in ISO 8601.
    cells = list(map(str, values))
    texts = {cell: _normalized(cell) for cell in dict.fromkeys(cells)}
    times = _read_column([text for text in dict.fromkeys(texts.values()) if text], name)
    return np.array([times.get(texts[cell], math.nan) for cell in cells], np.float64)


def looks_like_dates(values: Sequence[Any]) -> bool:
    """Whether nine in ten of a sample are dates, and could hardly be anything else."""
    spread = islice(values, 0, None, 1 + len(values) // (10 * SAMPLE))
    texts = [text for value in spread if (text := _normalized(str(value)))]
    texts = texts[:: 1 + len(texts) // SAMPLE]
    times = [time for time in map(_evident_time, texts) if time is not None]
    if not times or len(times) < 0.9 * len(texts):
        return False
    # Consecutive ids of ten digits would be Unix times within one day.
    return not all(map(_NUMBER.fullmatch, texts)) or max(times) - min(times) >= DAY


def _normalized(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    return "" if text.lower() in MISSING else text


def _read_column(texts: list[str], name: str) -> dict[str, float]:
    numbers = {text: read_number(text) for text in texts if _NUMBER.fullmatch(text)}
    if None in numbers.values() and all(matches := list(map(_YEAR_LAST.fullmatch, texts))):
        slashed = ["/".join(filter(None, match.groups())) for match in matches if match]
        read_slashed = _read_column(slashed, name)
        return {text: read_slashed[date] for text, date in zip(texts, slashed, strict=True)}
    if len(numbers) == len(texts) and None in numbers.values():
        return {text: float(text) for text in texts}  # Such as years, or sequence numbers.
    times, unsettled = {}, {}
    for text in texts:
        try:
            time = numbers.get(text)
            read = _read_text(text) if time is None else time
        except ValueError:
            raise DataError(
                f"The column {name!r} holds {listed([text])}, which is not a date with a year. "
                "Write it as in 2026-04-01, or leave it empty."
            ) from None
        if isinstance(read, dict):
            unsettled[text] = read
        else:
            times[text] = read
    return times | _settle_order(unsettled, name)


def _read_text(text: str) -> float | Readings:
    return read_date(f"{year[1]}-01-01" if (year := _YEAR.fullmatch(text)) else text)


def _settle_order(dates: dict[str, Readings], name: str) -> dict[str, float]:
    """Read dates such as 03/04/2026 in the one order of day, month and year that suits them all."""
    if not dates:
        return {}
    orders, witness = {"day", "month", "year"}, ""
    for text, readings in dates.items():
        if orders.isdisjoint(readings):
            raise DataError(
                f"The column {name!r} mixes two orders of day, month and year, "
                f"as in {listed([witness, text])}. {FIX}"
            )
        if not orders.issubset(readings):
            orders, witness = orders.intersection(readings), text
    times = {order: np.array([each[order] for each in dates.values()]) for order in sorted(orders)}
    # To take the days of 26/04/01 and 26/04/30 for years would spread them over decades.
    longest = min(map(np.ptp, times.values())) + 10 * YEAR
    chosen, *others = (each for each in times.values() if np.ptp(each) <= longest)
    for other in others:
        for row in np.flatnonzero(other != chosen)[:1]:
            raise DataError(
                f"In the column {name!r}, {listed([list(dates)[row]])} could be "
                f"{format_day(chosen[row])} or {format_day(other[row])}, "
                f"and no other date there shows which. {FIX}"
            )
    return dict(zip(dates, chosen.tolist(), strict=True))


def _evident_time(text: str) -> float | None:
    """A Unix time for a text that is a date, unless it may as well be a price, id or version."""
    if _NUMBER.fullmatch(text):
        time = read_number(text) if float(text) >= 1e7 else None
        years = USUAL_YEARS if float(text) < 1e8 else UNIX_YEARS
    elif len(text) > LONGEST_DATE or _VERSION.fullmatch(text):
        return None
    else:
        try:
            read = read_date(text)
        except ValueError:
            return None
        time, years = max(read.values()) if isinstance(read, dict) else read, USUAL_YEARS
    return time if time is not None and 1970 + int(time // YEAR) in years else None
