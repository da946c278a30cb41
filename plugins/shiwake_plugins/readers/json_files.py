"""JSON Lines, and JSON in the shapes that tables are saved in."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from shiwake import DataError, Source
from shiwake.plugin import NumberedRow, listed
from shiwake_plugins.readers.annotations import annotated_rows

MAX_NESTING = 100
TOO_DEEP = f"the JSON is nested more than {MAX_NESTING} deep."
CONTAINERS = frozenset([dict, list])
SUFFIXES = (".json", ".jsonl", ".ndjson")
TRUNCATION_MARGIN = 16
"""An error this close to the end of the buffer may be a number, literal or escape cut in two."""
BUFFER_GROWTH = 8
SPACE = re.compile(r"\s*")
OPENING = re.compile(
    r'\{\s*["}]|\[\s*(\{|\]\s*$|(?:\[\s*(?="(?:[^"\\]|\\.)*+"\s*,\s*\{))?"(?:[^"\\]|\\.)*+"\s*[,\]])'
)


class JsonLinesReader:
    """One JSON object on each line."""

    suffixes = SUFFIXES

    def recognize(self, source: Source) -> float:
        lines = _first_lines(source)
        if not lines or not OPENING.match(lines[0]) or lines[0].startswith("["):
            return 0
        return 0.9 if all(re.match(r'\{\s*["}]', line) for line in lines[:2]) and lines[1:] else 0.7

    def read(self, source: Source) -> Iterator[NumberedRow]:
        return annotated_rows(self._rows, source)

    def _rows(self, source: Source) -> Iterator[NumberedRow]:
        for number, line in enumerate(source.lines(), 1):
            if start := line.lstrip():
                try:
                    value, end = _decode(start)
                except (ValueError, RecursionError) as error:
                    raise _json_error(error, number, source) from error
                if start[end:].strip():
                    raise source.error("broken JSON: there is more after the value.", number)
                yield _checked_row(value, number, source)


class JsonReader:
    """A JSON array of objects, or an object that holds such an array or its columns."""

    suffixes = SUFFIXES

    def recognize(self, source: Source) -> float:
        lines = _first_lines(source)
        if not OPENING.match("".join(lines)):
            return 0
        # After a whole object on the first line, anything else is a broken second line.
        return 0.6 if lines[1:] and _is_valid_json(lines[0]) else 0.8

    def read(self, source: Source) -> Iterator[NumberedRow]:
        return annotated_rows(self._rows, source)

    def _rows(self, source: Source) -> Iterator[NumberedRow]:
        cursor = _Cursor(source)
        if cursor.take("["):
            yield from cursor.items()
            if not cursor.finished:
                raise source.error("broken JSON: there is more after the array.", cursor.line)
            return
        first = True
        while not cursor.finished:
            line, value = cursor.value()
            if first and cursor.finished and (records := _records_in(value, source)) is not None:
                source.unit = "record"
                yield from (
                    _checked_row(item, number, source) for number, item in enumerate(records, 1)
                )
            else:
                yield _checked_row(value, line, source)
            first = False


class _Cursor:
    """An incremental parser of the top level of a JSON text, which tracks line numbers."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.pieces = source.pieces()
        self.text = ""
        self.position = 0
        self.line = 1
        self._move(0)

    @property
    def finished(self) -> bool:
        return self.position == len(self.text)

    def take(self, mark: str) -> bool:
        found = self.text.startswith(mark, self.position)
        self._move(self.position + found)
        return found

    def value(self) -> tuple[int, Any]:
        line = self.line
        while True:
            try:
                value, end = _decode(self.text, self.position)
            except json.JSONDecodeError as error:
                cut = "Unterminated" in error.msg or len(self.text) - error.pos < TRUNCATION_MARGIN
                if not (cut and self._read_more()):
                    line += self.text.count("\n", self.position, error.pos)
                    raise _json_error(error, line, self.source) from error
            except (ValueError, RecursionError) as error:
                raise _json_error(error, line, self.source) from error
            else:
                self._move(end)
                return line, value

    def items(self) -> Iterator[NumberedRow]:
        more = True
        while not self.take("]"):
            if not more:
                raise self.source.error("broken JSON: expecting ',' or ']'.", self.line)
            line, value = self.value()
            yield _checked_row(value, line, self.source)
            more = self.take(",")

    def _move(self, position: int) -> None:
        """Advance to `position`, and then past any white space."""
        while True:
            space = SPACE.match(self.text, position)
            end = space.end() if space else position
            self.line += self.text.count("\n", self.position, end)
            self.position = end
            if end < len(self.text) or not self._read_more():
                return
            position = self.position

    def _read_more(self) -> bool:
        """Grow the buffer geometrically, since an unfinished value is parsed all over again."""
        rest = self.text[self.position :]
        more, size = [], 0
        for piece in self.pieces:
            more.append(piece)
            if (size := size + len(piece)) > BUFFER_GROWTH * len(rest):
                break
        if size:
            self.text, self.position = "".join([rest, *more]), 0
        return size > 0


def _first_lines(source: Source) -> list[str]:
    return list(islice(filter(None, map(str.strip, source.lines())), 3))


def _is_valid_json(line: str) -> bool:
    try:
        json.loads(line)
    except ValueError, RecursionError:
        return False
    return True


def _dict_without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {listed([key])} appears twice in one object")
    return values


# Not strict: a raw tab inside a string can mean only one thing.
_decode = json.JSONDecoder(object_pairs_hook=_dict_without_duplicates, strict=False).raw_decode


def _json_error(error: Exception, line: int, source: Source) -> DataError:
    if isinstance(error, RecursionError):
        return source.error(TOO_DEEP, line)
    cause = error.msg if isinstance(error, json.JSONDecodeError) else str(error)
    cause = cause.removesuffix(" at").removesuffix(" starting")
    return source.error(f"broken JSON: {cause}.", line)


def _checked_row(value: object, number: int, source: Source) -> NumberedRow:
    if isinstance(value, str):
        return number, {"text": value}
    match value:
        case [str(text), {"cats": cats}]:  # spaCy's training data is a list of such pairs.
            value = {"text": text, "cats": cats}
    if not isinstance(value, dict):
        raise source.error('each row must be a JSON object, such as {"text": "..."}.', number)
    level: Collection[Any] = value.values()
    for _ in range(MAX_NESTING):
        if CONTAINERS.isdisjoint(map(type, level)):
            return number, value
        level = [
            inner
            for outer in level
            if type(outer) in CONTAINERS
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
    raise source.error(TOO_DEEP, number)


def _records_in(document: object, source: Source) -> list[Any] | None:
    """The rows inside a file's only object, or None if that object is itself a row."""
    if not isinstance(document, dict) or not document:
        return None
    string_keys = [key for key, value in document.items() if isinstance(value, str)]
    tables = [key for key, value in document.items() if _is_table(value, source)]
    if len(tables) > 1:
        raise source.error(f"it has rows under each of {listed(tables)}. Save each as a file.")
    if tables and source.columns.evidence(string_keys) < 2:
        source.notes.append(f"Took the rows of {source.name} from under {tables[0]!r}.")
        return list(document[tables[0]])
    if all(isinstance(value, dict) for value in document.values()):
        return _from_nested(document, source)
    if all(isinstance(value, list) for value in document.values()):
        return _from_lists(document, source)
    return None


def _is_table(value: object, source: Source) -> bool:
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return False
    return source.columns.evidence(value[0]) > 0


def _from_nested(document: dict[str, dict[str, Any]], source: Source) -> list[Any]:
    """Rows by their ids, or columns of values by id, as pandas writes by default."""
    if not source.columns.evidence(document):
        return list(document.values())
    ids = dict.fromkeys(key for column in document.values() for key in column)
    return [{name: column.get(key) for name, column in document.items()} for key in ids]


def _from_lists(document: dict[str, list[Any]], source: Source) -> list[Any]:
    """A list for each column, or pandas' list of names with a list for each row."""
    try:
        if {"columns", "data"} <= document.keys():
            names = list(map(str, document["columns"]))
            return [
                _dict_without_duplicates(list(zip(names, row, strict=True)))
                for row in document["data"]
            ]
        rows = zip(*document.values(), strict=True)
        return [dict(zip(document, row, strict=True)) for row in rows]
    except (ValueError, TypeError) as error:
        raise source.error(f"the lists under {listed(document)} do not make a table.") from error
