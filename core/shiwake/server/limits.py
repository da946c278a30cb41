"""Limits on the size of requests."""

from dataclasses import dataclass

from shiwake.errors import SettingsError

MOST_SCORES = 1_000_000
MOST_EXPLAINED_TEXTS = 10
NONLINEAR_EXPLAIN_COST = 10
MOST_GROWTH = 20
"""NFKC makes 18 characters of U+FDFA, and no more of any other."""


@dataclass(frozen=True)
class Limits:
    """The most that one request may ask.

    Attributes:
        max_bytes: The size of its body, and of its texts once they are normalized.
        max_texts: The texts to predict. Fewer, if their scores would pass a million.
        max_explained: The characters to explain, in all of its texts, before and after they are
            normalized. A model that is not linear is rerun for every span, and gets a tenth.
    """

    max_bytes: int = 1_000_000
    max_texts: int = 1_000
    max_explained: int = 10_000

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if not isinstance(limit, int) or limit < 1:
                raise SettingsError(f"{name} must be a whole number above 0, not {limit!r}.")
