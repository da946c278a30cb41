"""Dictionary keys for values that are not hashable, such as nested options."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Identity:
    """Equal only for the very same object, also when they are pickled together."""

    value: object

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Identity) and self.value is other.value

    def __hash__(self) -> int:
        return id(self.value)


def key_of(value: object) -> Hashable:
    """Equal for equal plain data. Any other object equals only itself."""
    match value:
        case Mapping():
            return key_of(list(value.items()))
        case list() | tuple():
            return tuple(map(key_of, value))
        case None | str() | int() | float():
            return repr(value)  # As a min_df, 1 is not 1.0.
        case _:
            return Identity(value)
