"""Tells an earlier result, which a new one may replace, from what may be a person's work."""

import re
from pathlib import Path

from shiwake._util.files import file_errors
from shiwake.errors import FileError
from shiwake.writing.stamp import is_untouched, is_untouched_text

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
    if _TABLE_SIGNS.search(start) and not is_untouched_text(path):
        return "is a table that someone may have made or changed"
    return None
