"""Tells an earlier result, which a new one may replace, from what may be a person's work."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from shiwake._util.files import file_errors
from shiwake.errors import FileError
from shiwake.writing.stamp import is_untouched
from shiwake.writing.table import added_suffix
from shiwake.writing.values import as_text

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Labels may be in a column of any name, so any text with columns or keys may hold some.
_TABLE_SIGNS = re.compile(rb"[,;|:\t]|__label__")
_START = 65_536


def refuse_to_replace_work(path: Path) -> None:
    with file_errors("check", path):
        if path.is_file() and (reason := _reason_to_keep(path)):
            raise FileError(f"{path} {reason}. Choose another name, or give --overwrite.")


def _reason_to_keep(path: Path) -> str | None:
    with path.open("rb") as file:
        start = file.read(_START)
    if start.startswith(_WORKBOOK_SIGNATURES):
        return None if is_untouched(path) else "is a workbook that someone has made or changed"
    if not _TABLE_SIGNS.search(start):
        return None
    with (
        path.open(encoding="utf-8-sig", errors="replace", newline="") as text,
        suppress(csv.Error, ValueError, RecursionError),
    ):
        rows = _rows(text, is_json=start.startswith(b"{"))
        columns = next(rows)
        if (suffix := added_suffix(columns, ["suggested", "doubt", "doubt_reason"])) is not None:
            reviewed = any(_is_reviewed(row, suffix) for row in rows)
            return "is a list from audit that someone has reviewed" if reviewed else None
        if added_suffix(columns, ["predicted", "confidence"]) is not None:
            return None
    return "has no predictions, and may hold someone's labels"


def _rows(text: TextIO, *, is_json: bool) -> Iterator[Any]:
    """The names of the columns, and then each row."""
    if is_json:
        first = json.loads(text.readline())
        return chain([first, first], map(json.loads, filter(str.strip, text)))
    csv.field_size_limit(2**31 - 1)
    reader = csv.DictReader(text)
    return chain([reader.fieldnames or []], reader)


def _is_reviewed(row: dict[str, Any], suffix: str) -> bool:
    """Whether a correction was filled in, or no other cell still has the audited label."""
    audited = as_text(row.pop(f"audited_label{suffix}", None)).lstrip("'")
    row.pop(f"suggested{suffix}", None)
    cells = {as_text(value).lstrip("'") for value in row.values()}
    edited = audited and audited not in cells and not cells.issuperset(audited.split(" | "))
    return bool(edited or as_text(row.get(f"correction{suffix}")).strip())
