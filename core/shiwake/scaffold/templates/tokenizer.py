"""A tokenizer for shiwake. Every run imports this module, so import slow libraries on first use."""

import re
from collections.abc import Callable

import shiwake

# Japanese and Chinese have no spaces, so each of their characters is a token.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = rf"[^\W{UNSPACED}]+"


class TagTokenizer:
    """Words, with the signs of #hashtags and @mentions kept.

    Args:
        signs: The characters that stay on the front of a word.
    """

    def __init__(self, signs: str = "#@") -> None:
        self.signs = signs
        sign = "|".join(map(re.escape, signs))
        self.pattern = re.compile(rf"(?:{sign})?{WORD}|\w")

    def tokenize(self, text: str) -> list[str]:
        """Give pieces of the text. For any other token, give a `shiwake.Token`."""
        return self.pattern.findall(text)


@shiwake.hookimpl
def shiwake_tokenizers() -> dict[str, Callable[..., shiwake.Tokenizer]]:
    return {"$name": TagTokenizer}
