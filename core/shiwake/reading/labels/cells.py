"""One row's label cells: trimmed, split into lists, and with ditto marks filled in."""

import ast
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from shiwake._util.wording import FirstFew
from shiwake.data.cells import UnusableValueError, text_of

Name = str | int
Cell = Name | tuple[Name, ...] | None
Cells = tuple[Cell, ...]
"""A cell for each label column."""

MOST_COUNTED = 200_000
"""Far more labels than a model takes. Past this, a column of ids would only fill the memory."""
MOST_REMEMBERED = 10_000
LONGEST_LIST = 100_000
DITTO_MARKS = frozenset(["〃", "″", "同上", "仝", "々", "上に同じ", "ditto", "Ditto"])

_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++(?:\.\d*+)?|True|False""")
_ITEMS = rf"\s*+(?:(?:{_ITEM.pattern})\s*+,?\s*+)*+"
# NumPy prints no commas. "(1)" is a number in brackets, and no tuple.
_PRINTED_LIST = re.compile(rf"\[{_ITEMS}\]|\{{{_ITEMS}\}}|\((?=.*,){_ITEMS}\)")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


@dataclass
class LabelCells:
    """Reads the label cells of one input's rows, in order, and counts them.

    Attributes:
        as_text: Whether the number 1 is the label "1".
        exact: Whether cells are taken as they are written.
        rows: The numbers of the rows that were kept, by what they hold.
    """

    columns: list[str]
    separator: str | None
    as_text: bool
    exact: bool
    rows: dict[Cells, FirstFew] = field(
        default_factory=lambda: defaultdict(FirstFew), compare=False
    )
    dittos: FirstFew = field(default_factory=FirstFew, compare=False)
    _known: dict[str, Cell] = field(default_factory=dict, compare=False)
    _above: dict[str, Cell] = field(default_factory=dict, compare=False)

    def read(self, values: dict[str, Any], number: int) -> Cells | None:
        """None if every cell is empty. Raises UnusableValueError, which names the column."""
        above = self._above
        for column in self.columns:
            value = values.get(column)
            if isinstance(value, str) and value in self._known:
                above[column] = self._known[value]
                continue
            try:
                cell = self._cell(value)
            except UnusableValueError as error:
                raise UnusableValueError(f"{column!r} {error}") from None
            if self.exact or not (isinstance(value, str) and value.strip() in DITTO_MARKS):
                above[column] = cell
                if isinstance(value, str) and len(self._known) < MOST_REMEMBERED:
                    self._known[value] = cell
            elif column in above:
                self.dittos.append(number)
            else:
                raise UnusableValueError(f"{column!r} holds {value!r}, but no row is above it")
        cells = tuple(above.values())
        return cells if cells.count(None) < len(cells) else None

    def count(self, cells: Cells, number: int) -> None:
        if len(self.rows) < MOST_COUNTED or cells in self.rows:
            self.rows[cells].append(number)

    def _cell(self, value: object) -> Cell:
        if isinstance(value, str):
            if not self.exact and (items := _printed_list(value.strip())) is not None:
                value = items
            elif self.separator:
                value = value.split(self.separator)
            else:
                return _trimmed(value)
        if isinstance(value, list | tuple):
            return tuple(name for name in map(self._name, value) if name is not None) or None
        name = self._name(value)
        return (name,) if self.separator and name is not None else name

    def _name(self, value: object) -> Name | None:
        if isinstance(value, float) and value.is_integer():
            value = int(value)  # One missing value makes pandas store integers as floats.
        return value if isinstance(value, int) and not self.as_text else _trimmed(text_of(value))


def _printed_list(text: str) -> list[str] | None:
    """The items of a list as Python, pandas, NumPy or JSON prints one."""
    if not (text.startswith(("[", "{", "(")) and len(text) <= LONGEST_LIST):
        return None
    if not _PRINTED_LIST.fullmatch(text):
        return None
    try:
        items = _ITEM.findall(text)
        return [ast.literal_eval(item) if item[0] in "'\"" else item for item in items]
    except SyntaxError, ValueError:
        return None


def _trimmed(label: str) -> str | None:
    """Trim a label, and join the accents and voicing marks that macOS stores apart."""
    if label.isascii():
        return label.strip() or None
    label = _INVISIBLE.sub("", label).strip()
    composed = unicodedata.normalize("NFC", label)
    # At the same length NFC has only swapped a kanji's variant, which a name must keep.
    return (composed if len(composed) < len(label) else label) or None
