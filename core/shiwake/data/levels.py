"""Labels in levels, from the coarsest to the finest."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, pairwise, zip_longest
from typing import Any, Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake.errors import DataError

SEPARATOR = " > "
CATCH_ALLS = frozenset(
    {"other", "others", "misc", "general", "その他", "そのほか", "全般", "不明", "其他", "기타"}
)
"""Names that stand at every level, and so do not show that two columns share their names."""
SHARED = 1 / 3
"""Columns draw on one set of names if this much of the smaller set is in the other."""


class LabelPath(str):
    """A label that is known by its whole path. As a string it is `coarse > fine`."""

    parts: tuple[str, ...]

    def __new__(cls, parts: Iterable[str]) -> Self:
        """From its parts, or from its string."""
        if isinstance(parts, str):
            parts = parts.parts if isinstance(parts, LabelPath) else parts.split(SEPARATOR)
        parts = tuple(parts)
        path = super().__new__(cls, SEPARATOR.join(parts))
        path.parts = parts
        return path

    def __getnewargs__(self) -> Any:
        return (self.parts,)


def share_names(columns: Sequence[Iterable[str]]) -> bool:
    """Whether columns draw on one set of names, as `Tag 1` and `Tag 2` do, and so are not levels.

    Args:
        columns: Each has a cell for every row, in order, and "" for an empty one.
    """
    rows = set(zip_longest(*columns, fillvalue=""))
    for earlier, later in combinations(range(len(columns)), 2):
        first = _names(row[earlier] for row in rows)
        # A finer label may repeat its parent's name.
        second = _names(row[later] for row in rows if row[later] != row[earlier])
        shared = len(first & second)
        # One name alone may be a catch-all of another language, unless there is hardly any other.
        enough = SHARED * (min(len(first), len(second)) if shared > 1 else len(second) + 1)
        if shared and shared >= enough:
            return True
    return False


def check_order(columns: Sequence[Iterable[str]], names: Sequence[object]) -> None:
    """Refuse levels of which a finer one comes before the coarser. See `share_names`."""
    for level, (first, second) in enumerate(pairwise(columns)):
        pairs = {pair for pair in zip(first, second, strict=True) if len(_names(pair)) == 2}
        firsts, seconds = ({pair[side] for pair in pairs} for side in (0, 1))
        if len(pairs) == len(firsts) > len(seconds) > 1:
            raise DataError(
                f"{names[level]!r} divides {names[level + 1]!r} into finer labels. "
                "Give the coarser column first."
            )


def _names(cells: Iterable[str]) -> set[str]:
    return {cell for cell in cells if cell and cell.casefold() not in CATCH_ALLS}


def has_levels(labels: Sequence[Any] | Array) -> bool:
    """Of a model's classes, which are either all paths or none."""
    return len(labels) > 0 and isinstance(labels[0], LabelPath)


def path_index(labels: Iterable[Any]) -> dict[str, LabelPath]:
    """Each path among some labels, and each coarser one above it, by its string."""
    index: dict[str, LabelPath] = {}
    for parts in sorted({label.parts for label in labels if isinstance(label, LabelPath)}):
        for path in (LabelPath(parts[: level + 1]) for level in range(len(parts))):
            if (other := index.setdefault(path, path)).parts != path.parts:
                raise DataError(
                    f"The labels {other.parts} and {path.parts} are both written {str(path)!r}. "
                    f"Rename the part that has {SEPARATOR!r} in it."
                )
    return index


def as_path(label: Any, known: Mapping[str, LabelPath]) -> LabelPath:
    """A label as a path. The longest known path that it starts with keeps its parts."""
    if isinstance(label, LabelPath):
        return label
    pieces = str(label).split(SEPARATOR)
    for end in range(len(pieces), 0, -1):
        if (start := known.get(SEPARATOR.join(pieces[:end]))) is not None:
            return LabelPath([*start.parts, *pieces[end:]])
    return LabelPath(pieces)


class Hierarchy:
    """The tree that some paths form.

    Attributes:
        labels: Those paths, followed by the coarser ones that are not among them.
        ancestors: (n_paths, n_levels) indices in `labels`, and -1 past the end of a path.
    """

    def __init__(self, paths: Sequence[LabelPath] | Array) -> None:
        self.paths = paths
        self.labels: list[LabelPath] = list(dict.fromkeys([*paths, *path_index(paths).values()]))
        indices = {label.parts: index for index, label in enumerate(self.labels)}
        self.levels = max(map(len, indices))
        self.ancestors = np.full((len(paths), self.levels), -1)
        for row, path in zip(self.ancestors, paths, strict=True):
            for level in range(len(path.parts)):
                row[level] = indices[path.parts[: level + 1]]

    def confidence(self, probabilities: Array, best: Array, confidence: Array) -> Array:
        """(n_rows, n_levels): that of the best label's ancestor at each level, or 0 if it has none.

        An ancestor is right if any label under it is. It keeps the discount for unfamiliar text.
        """
        ancestors, own = self.ancestors[best], probabilities[np.arange(len(best)), best]
        totals = np.column_stack(
            [
                probabilities.sum(axis=1, where=of_labels == of_best[:, None])
                for of_labels, of_best in zip(
                    self.ancestors[: probabilities.shape[1]].T, ancestors.T, strict=True
                )
            ]
        )
        gains = np.divide(totals, own[:, None], out=np.ones_like(totals), where=own[:, None] > 0)
        return np.where(ancestors >= 0, np.minimum(confidence[:, None] * gains, 1), 0)


def with_coarser(labels: list[Any]) -> list[Any]:
    """Every label that a model of these classes can give."""
    return Hierarchy(labels).labels if has_levels(labels) else labels
