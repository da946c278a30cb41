"""Labels in levels, from the coarsest to the finest."""

from collections.abc import Iterable
from typing import Any, Self

SEPARATOR = " > "


class LabelPath(str):
    """A label that is known by its whole path. As a string it is `coarse > fine`."""

    parts: tuple[str, ...]

    def __new__(cls, parts: Iterable[str]) -> Self:
        parts = tuple(parts)
        path = super().__new__(cls, SEPARATOR.join(parts))
        path.parts = parts
        return path

    def __getnewargs__(self) -> Any:
        return (self.parts,)
