"""Makes columns of the keys inside a row's objects, with names such as `data.text`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from shiwake import Source
from shiwake.plugin import NumberedRow

Row = dict[str, Any]
_ABSENT = object()


def dotted_names(source: Source) -> list[str]:
    asked = source.columns
    names = (*asked.text, *asked.labels, *asked.fields, *asked.trained_text)
    return [name for name in names if "." in name]


def with_nested_columns(rows: Iterable[NumberedRow], source: Source) -> Iterator[NumberedRow]:
    """Add the dotted keys that were asked for.

    If the outer keys do not name the columns that are needed, every inner key becomes a column,
    so that the user is shown what there is to choose from.
    """
    names = dotted_names(source)
    evidence = lru_cache(maxsize=100)(source.columns.evidence)
    needed = 1 + source.columns.labelled
    for number, row in rows:
        if names:
            row = row | find_nested(row, names)
        if dict in map(type, row.values()):
            outer = tuple(key for key, value in row.items() if not isinstance(value, dict))
            if evidence(outer) < needed and row.keys().isdisjoint(source.columns.fields):
                row = dict(_leaves(row))
        yield number, row


def find_nested(row: Row, names: Iterable[str]) -> Row:
    """The value of each dotted name that the row has. A number in a name indexes a list, from 0."""
    return {name: value for name in names if (value := _follow(row, name)) is not _ABSENT}


def _follow(value: Any, path: str) -> Any:
    if isinstance(value, list):
        value = {str(index): item for index, item in enumerate(value)}
    if not isinstance(value, dict):
        return _ABSENT
    if path in value:
        return value[path]
    # A key may itself have dots.
    inner = (
        _follow(value[key], path[len(key) + 1 :]) for key in value if path.startswith(f"{key}.")
    )
    return next((found for found in inner if found is not _ABSENT), _ABSENT)


def _leaves(row: Row, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
