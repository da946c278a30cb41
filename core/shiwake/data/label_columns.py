"""Finds the label column of a table, by names and contents."""

from collections import defaultdict
from collections.abc import Collection

from shiwake._util.wording import listed
from shiwake.data import column_names as known
from shiwake.data.column_finder import ColumnFinder, as_options
from shiwake.data.column_names import normalize_name
from shiwake.errors import DataError


def usual_label(table: ColumnFinder, fields: Collection[str]) -> str | None:
    """A less likely column never replaces one that was named as a field."""
    for tier in known.LABEL:
        if label := table.only(table.among(tier), "label"):
            return label
        if named := [name for name in fields if normalize_name(name) in tier]:
            problem = f"{min(named)!r} looks like the label, which cannot also be a field"
            raise table.error(problem, "label")
    return None


def needed_label(table: ColumnFinder, fields: Collection[str]) -> str:
    """The one column to learn from. Raises if another, or a set of them, is as likely."""
    _refuse_ranked_set(table)
    label = usual_label(table, fields)
    if label and normalize_name(label) in known.LABEL[0]:
        return label
    indicators = [name for name in table.free if table.contents(name).is_indicator]
    # A label of 0 and 1 often has one other flag beside it.
    if (label in indicators and indicators[2:]) or (not label and indicators[1:]):
        raise _set_error(table, indicators, "look like a column of 0 and 1 for each label")
    left = [name for name in table.free if not known.has_role(name)]
    if not label and len(left) == 1:
        return left[0]
    if label and not table.contents(label).is_mostly_empty:
        return label
    others = [*left, *table.among(frozenset().union(*known.LABEL))]
    full = [name for name in others if table.contents(name).is_categorical]
    if label and not full:
        return label
    problem = f"{label!r} is mostly empty" if label else "cannot tell which column holds the label"
    choices = [as_options("label", [name]) for name in [*full[:5], label] if name]
    raise table.error(problem, "label", f"Perhaps {', or '.join(choices)}." if choices else "")


def _refuse_ranked_set(table: ColumnFinder) -> None:
    """Such as "Tag 1" and "Tag 2", or "category" and "subcategory"."""
    sets = defaultdict(list)
    for name in table.free:
        if match := known.RANKED_LABEL.fullmatch(normalize_name(name)):
            sets[match[1]].append(name)
    plain = table.among(known.LABEL[0])
    for word, columns in sets.items():
        numbered = any(normalize_name(name)[-1].isdecimal() for name in columns)
        if plain and not (plain[0] in columns and numbered):
            continue
        if word in known.TAGS and table.without(columns).among(known.LABEL[1]):
            continue  # Tags beside a category are extras.
        if columns[1:]:
            raise _set_error(table, columns, "look like a set of label columns")


def _set_error(table: ColumnFinder, columns: list[str], likeness: str) -> DataError:
    advice = f"To learn them all, give {as_options('label', columns)}"
    return table.error(f"{listed(columns)} {likeness}", "label", advice)
