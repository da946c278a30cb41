"""A normalizer for shiwake. Every run imports this module, so import slow libraries on use."""

import re
from collections.abc import Callable

import shiwake

REPEATED_LETTER = re.compile(r"([^\W\d_])\1+")


class RepeatNormalizer:
    """Shortens runs of one letter: soooo is soo.

    Args:
        most: The longest run that is kept.
    """

    def __init__(self, most: int = 2) -> None:
        if most < 1:
            raise ValueError(f"most must be at least 1, not {most}.")
        self.most = most

    def normalize_token(self, token: str) -> str | None:
        """Give the token's new form, or None to drop it. For whole texts, write normalize_text."""
        return REPEATED_LETTER.sub(lambda run: run[0][: self.most], token)


@shiwake.hookimpl
def shiwake_normalizers() -> dict[str, Callable[..., shiwake.Normalizer]]:
    return {"$name": RepeatNormalizer}
