"""The names and descriptions in a file of categories, as people lay such lists out."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from shiwake._util.files import StrPath
from shiwake.data.cells import text_of
from shiwake.data.column_names import RANKED_LABEL, normalize_name
from shiwake.data.levels import has_levels
from shiwake.errors import DataError
from shiwake.reading.labels.files import read_categories
from shiwake.reading.labels.spellings import label_key
from shiwake.registry import Registry, default_registry

Row = Sequence[str]

HEADER_ROWS = 3
"""The header may come after a title."""

_CODE = re.compile(r"(?:[^\W\d]{0,3}|[A-Z]{1,8})[-_.]?\d[-\d.]*|[A-Z]")
_BULLET = re.compile(r"^(?:[-*+]\s|[・•●○■□◆◇▪①-⑳]|[(（]?\d{1,3}(?:[.．](?!\d)|[)）、]))\s*")
_REMARK = re.compile(r"(?i)(?:[※#]|\*\S|notes?\s*:|注\s*[:：)）]).*|[【\[].*[】\]]|.*[:：]")
_NAME_AND_DESCRIPTION = re.compile(r"(.+?)(?::\s+|\s*：\s*|\s+[-–—]\s+)(.+)")

# These match a whole normalized heading.
_CATEGORY_HEADING = re.compile(
    r".*(categories|一覧|リスト)|(contact|ticket|issue|request|case)(reason|type|category)s?|queues?"
)
_NAME_HEADING = re.compile(r"names?|名|名前|名称|項目名")
_CODE_HEADING = re.compile(r"(category|label|class)?(code|id|no|number)s?|#|.*(コード|番号)")
_DESCRIPTION_HEADING = re.compile(
    r"(description|definition|keyword|example|exampleword|meaning)s?|説明|定義|キーワード|例|例文|内容例"
)


def read_descriptions(
    path: StrPath, labels: Sequence[Any] = (), registry: Registry | None = None
) -> dict[Any, list[str]]:
    """Each category's other cells, by its name. A name among `labels` is spelled as there."""
    known = {label_key(text_of(label)): label for label in labels}
    table = zip(*read_categories(path, registry or default_registry()), strict=True)
    header, rows = _header_and_rows(list(table), known)
    if not rows:
        raise DataError(f"{path}: it lists no category.")
    described = dict[Any, list[str]]()
    for name, others in _named_rows(header, rows, known):
        key = label_key(name)
        # Which path a name stands for is not known, so levels gain no new labels.
        if name and (key in known or not has_levels(labels)):
            described.setdefault(known.setdefault(key, name), []).extend(others)
    return described


def with_bare_names(columns: list[list[str]]) -> list[list[str]]:
    """A single column may hold lines such as `1. name: description`. Add one of only the names."""
    if len(columns) != 1:
        return columns
    lines = (_BULLET.sub("", line) for line in columns[0])
    names = [parts[1] if (parts := _NAME_AND_DESCRIPTION.fullmatch(x)) else x for x in lines]
    return columns if names == columns[0] else [*columns, names]


def _header_and_rows(rows: list[Row], known: dict[str, Any]) -> tuple[list[str], list[Row]]:
    """The normalized headings, if there are any, and the rows that are no title or remark."""

    def is_known(row: Row) -> bool:
        return any(label_key(cell) in known for cell in row)

    def is_remark(row: Row) -> bool:
        first, *others = filter(None, row)
        return not others and not is_known(row) and bool(_REMARK.fullmatch(first))

    if len(rows) == 1 and _names_categories(
        normalize_name(rows[0][0])
    ):  # As {"categories": [...]}.
        rows = [(cell,) for cell in rows[0]]
    rows, header, start = [row for row in rows if not is_remark(row)], [], 0
    for position, row in enumerate(rows[:HEADER_ROWS]):
        names = list(map(normalize_name, row))
        if not is_known(row) and _is_header(names):
            header, start = names, position + 1
        if len(row) == 1 or sum(map(bool, row)) > 1:  # Only a title, in one cell, can come before.
            break
    return header or [""] * len(rows[0] if rows else ()), rows[start:]


def _is_header(names: list[str]) -> bool:
    """A name such as "Feedback" or "質問" could head a column, but is likelier a category."""
    headings = _NAME_HEADING, _CODE_HEADING, _DESCRIPTION_HEADING
    is_usual = [_names_categories(x) or any(each.fullmatch(x) for each in headings) for x in names]
    return (
        is_usual[0]
        or 2 * sum(is_usual) > len(names)
        or any(map(_DESCRIPTION_HEADING.fullmatch, names))
    )


def _names_categories(heading: str) -> bool:
    return bool(RANKED_LABEL.fullmatch(heading) or _CATEGORY_HEADING.fullmatch(heading))


def _named_rows(
    header: list[str], rows: list[Row], known: dict[str, Any]
) -> list[tuple[str, list[str]]]:
    """Each row's name, and its cells that describe it. An empty name is that of the row above."""
    columns: list[Row] = list(zip(*rows, strict=True))
    is_code = [
        bool(_CODE_HEADING.fullmatch(heading)) or all(map(_CODE.fullmatch, filter(None, cells)))
        for heading, cells in zip(header, columns, strict=True)
    ]
    levels = [at for at, heading in enumerate(header) if _names_categories(heading)]

    def fitness(at: int) -> tuple[int, bool, int, bool]:
        n_known = len(known.keys() & set(map(label_key, filter(None, columns[at]))))
        finest = at if at in levels else -1
        return n_known, not is_code[at], finest, bool(_NAME_HEADING.fullmatch(header[at]))

    chosen = max(range(len(columns)), key=fitness)
    parents = [at for at in levels if at < chosen and not is_code[at]]
    for at in [*parents, chosen]:
        columns[at] = list(accumulate(columns[at], _filled_down))
    paths = list(zip(*(columns[at] for at in [*parents, chosen]), strict=True))
    uses = Counter(path[-1] for path in set(paths))
    named = []
    for path, row in zip(paths, zip(*columns, strict=True), strict=True):
        name, others = path[-1], [x for at, x in enumerate(row) if at != chosen and not is_code[at]]
        if label_key(name) not in known:
            name = " / ".join(path) if uses[name] > 1 else _BULLET.sub("", name)
            if len(row) == 1 and (parts := _NAME_AND_DESCRIPTION.fullmatch(name)):
                name, others = parts[1], [parts[2]]
        named.append((name, [cell for cell in others if cell and not _CODE.fullmatch(cell)]))
    return named


def _filled_down(above: str, cell: str) -> str:
    return cell or above
