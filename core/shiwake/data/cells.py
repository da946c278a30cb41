"""Turns the values that readers give into texts."""

from collections.abc import Iterable

COLLECTIONS = (list, tuple, dict, bytes)


class UnusableValueError(Exception):
    """A value is of a kind that cannot be a text or a label."""


def text_of(value: object) -> str:
    """A value as a spreadsheet would show it."""
    if isinstance(value, str):
        return value
    if isinstance(value, COLLECTIONS):
        raise UnusableValueError(f"holds {type(value).__name__} data where one value is needed")
    if value is None or value != value:  # NaN is how pandas marks a missing value.
        return ""
    return str(value).upper() if isinstance(value, bool) else str(value)


def join_texts(parts: Iterable[str]) -> str:
    """One row's text from its text columns: those that are not empty, a line each."""
    return "\n".join(filter(None, parts))


def join_columns(columns: list[list[str]], rows: int) -> list[str]:
    """The same for every row."""
    if len(columns) == 1:
        return columns[0]
    return list(map(join_texts, zip(*columns, strict=True))) if columns else [""] * rows
