"""Limits on the size of requests."""

from dataclasses import dataclass

from shiwake.errors import SettingsError

MOST_SCORES = 1_000_000
MOST_EXPLAINED_TEXTS = 10
NONLINEAR_EXPLAIN_COST = 10


@dataclass(frozen=True)
class Limits:
    """The most that one request may ask.

    Attributes:
        max_bytes: The size of its body.
        max_texts: The texts to predict. Fewer, if their scores would pass a million.
        max_explained: The characters to explain, in all of its texts. A model that is not linear
            is rerun for every span, and so gets a tenth as many.
    """

    max_bytes: int = 1_000_000
    max_texts: int = 1_000
    max_explained: int = 10_000

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if not isinstance(limit, int) or limit < 1:
                raise SettingsError(f"{name} must be a whole number above 0, not {limit!r}.")
