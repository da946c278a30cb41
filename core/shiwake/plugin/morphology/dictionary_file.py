"""Reads a user dictionary from CSV, in the simple form or in IPADIC's."""

import csv
import io
import re
from pathlib import Path

from shiwake._util.decoding import detect_encoding, first_invalid_line
from shiwake._util.files import file_errors
from shiwake.errors import DataError
from shiwake.plugin.morphology.words import UserWord

_SIMPLE_COLUMNS = 3
_COLUMNS_UP_TO_BASE_FORM = 11
_NUMBER_COLUMNS = ("left_id", "right_id", "cost")
# A header is known by its second cell, since any first cell could be a word.
_SECOND_HEADING = re.compile(r"品詞.*|左.*|pos|tag|part.?of.?speech|left.*", re.IGNORECASE)
_READING_HEADINGS = frozenset({"読み", "よみ", "ヨミ", "reading"})


def read_entries(path: str) -> list[UserWord]:
    rows = _read_rows(path)
    header = next((line for line, cells in rows.items() if _is_header(cells)), 0)
    entries = []
    for line, cells in rows.items():
        is_title = line < header and len(cells) == 1
        try:
            if cells[0].lower() in _READING_HEADINGS and any(map(_SECOND_HEADING.fullmatch, cells)):
                raise ValueError("the columns must be in the order word, part of speech, reading")
            if not is_title and not _is_header(cells):
                entries.append(_parse_entry(cells))
        except ValueError as error:
            raise DataError(f"{path}, line {line}: {error}.") from error
    if not entries:
        raise DataError(f"The user dictionary {path} has no words.")
    return entries


def _read_rows(path: str) -> dict[int, list[str]]:
    """The cells of each row that is not blank, by its line, without the padding at its end."""
    text = _read_text(path)
    delimiter = max(",\t;", key=text.count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    rows = {}
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows[line] = cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{path}, line {line}: this is not CSV ({error}).") from error
    return rows


def _read_text(path: str) -> str:
    with file_errors("read the user dictionary", path):
        content = Path(path).expanduser().read_bytes()
    encoding = detect_encoding(io.BytesIO(content), country=b"jp") or "utf-8"
    try:
        return content.decode(encoding)
    except UnicodeError as error:
        line = first_invalid_line(io.BytesIO(content), encoding)
        raise DataError(
            f"The user dictionary {path} is not text in {encoding}, at line {line}. "
            "Save it as CSV in UTF-8."
        ) from error


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and bool(_SECOND_HEADING.fullmatch(cells[1]))


def _parse_entry(cells: list[str]) -> UserWord:
    surface = cells[0]
    if len(cells) <= _SIMPLE_COLUMNS:
        return UserWord(surface, surface, "".join(cells[1:2]) or "名詞")
    if len(cells) < _COLUMNS_UP_TO_BASE_FORM:
        raise ValueError(
            f"there are {len(cells)} columns, where a row has 3 (word, part of speech, reading) "
            "or the 13 of IPADIC"
        )
    given = {name: cell for name, cell in zip(_NUMBER_COLUMNS, cells[1:], strict=False) if cell}
    try:
        numbers = {name: int(cell) for name, cell in given.items()}
    except ValueError:
        raise ValueError(
            f"the context ids and the cost must be whole numbers, not {', '.join(cells[1:4])}"
        ) from None
    base_form = surface if cells[10] in ("", "*") else cells[10]
    return UserWord(surface, base_form, ",".join(cells[4:8]), **numbers)
