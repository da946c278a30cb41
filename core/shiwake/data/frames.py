"""The tables and columns of pandas, polars and Arrow, read without importing any of them."""

from typing import Any


def collected(data: Any) -> Any:
    """A lazy frame or an Arrow stream as a table in memory. Anything else is left as it is."""
    # Types are asked, since pandas would answer with a column of that name.
    if hasattr(type(data), "collect_schema") and hasattr(type(data), "collect"):
        return data.collect()
    if hasattr(type(data), "read_next_batch"):
        data = data.read_all()
    if is_arrow_table(data):
        index = [name for name in data.column_names if name.startswith("__index_level_")]
        return data.drop_columns(index)  # pandas adds those, and they are none of its columns.
    return data


def is_arrow_table(data: Any) -> bool:
    return hasattr(type(data), "to_pydict")


def names_of(table: Any) -> list[Any]:
    return list(table.column_names if is_arrow_table(table) else table.columns)


def values_of(column: Any) -> list[Any]:
    """As Python's own objects."""
    return list(column.to_pylist() if hasattr(type(column), "to_pylist") else column.to_list())


def records_of(table: Any) -> list[dict[str, Any]]:
    if is_arrow_table(table):
        return list(table.to_pylist())
    return [dict(zip(map(str, table.columns), row, strict=True)) for row in table.to_numpy()]
