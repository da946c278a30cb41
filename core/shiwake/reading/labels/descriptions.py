"""The names and descriptions in a file of categories."""

import re
from collections.abc import Sequence
from typing import Any

from shiwake._util.files import StrPath
from shiwake.data.cells import text_of
from shiwake.data.column_names import LABEL, has_role, normalize_name
from shiwake.data.levels import has_levels
from shiwake.errors import DataError
from shiwake.reading.labels.files import read_categories
from shiwake.reading.labels.spellings import label_key
from shiwake.registry import Registry, default_registry

_CODE = re.compile(r"[^\W\d]{0,3}[-_.]?\d[-\d.]*|[A-Z]")
_HEADING = re.compile(
    r"(category|label|class)?(names?|codes?|keywords?|examples?|examplewords|definitions?)"
    r"|descriptions|(カテゴリー?|分類|ラベル)?(名|名前|名称|コード|キーワード|例|例文|定義)"
)
_NAME_HEADING = re.compile(
    r"(category|label|class)(name)?|names?|.*(名|名前|名称|カテゴリー?|分類|ラベル)"
)


def read_descriptions(
    path: StrPath, labels: Sequence[Any] = (), registry: Registry | None = None
) -> dict[Any, list[str]]:
    """Each category's other cells, by its name. One that is among `labels` is given as it is there.

    The names are in the column that has the most of those, or else in the first that is not codes.
    """
    known = {label_key(text_of(label)): label for label in labels}
    rows = list(zip(*read_categories(path, registry or default_registry()), strict=True))
    header = rows.pop(0) if _is_header(rows, known) else ()
    columns = list(zip(*rows, strict=True))
    if not columns:
        raise DataError(f"{path}: it lists no category.")

    def fitness(at: int) -> tuple[int, bool, bool]:
        cells = list(filter(None, columns[at]))
        is_named = bool(header and _NAME_HEADING.fullmatch(normalize_name(header[at])))
        has_words = not all(map(_CODE.fullmatch, cells))
        return len(known.keys() & set(map(label_key, cells))), has_words, is_named

    names, described = max(range(len(columns)), key=fitness), dict[Any, list[str]]()
    for row in rows:
        key = label_key(row[names])
        # Which path a name stands for is not known, so levels gain no new labels.
        if row[names] and (key in known or not has_levels(labels)):
            others = (cell for at, cell in enumerate(row) if cell and at != names)
            its_own = described.setdefault(known.setdefault(key, row[names]), [])
            its_own += [cell for cell in others if not _CODE.fullmatch(cell)]
    return described


def _is_header(rows: list[tuple[str, ...]], known: dict[str, Any]) -> bool:
    """A lone name such as "Feedback" or "質問" could head a column, but is likelier a category."""
    cells = list(filter(None, rows[0]))
    if any(label_key(cell) in known for cell in cells):
        return False
    names = list(map(normalize_name, cells))
    is_usual = [
        bool(
            _HEADING.fullmatch(name)
            or (len(cells) > 1 and has_role(name))
            or any(name in tier for tier in LABEL)
        )
        for name in names
    ]
    return 2 * sum(is_usual) > len(cells) or (
        is_usual[0] and bool(_NAME_HEADING.fullmatch(names[0]))
    )
