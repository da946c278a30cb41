"""Chooses between the plain text of a message and the text of its HTML."""

import re
from collections import Counter

TELLING_SIZE = 20
"""Less than this, in bytes of words, may be a mere difference of layout."""
LONGEST_STUB = 250

_LINK = re.compile(r"https?://[!-~]++")
# From Thai on, most scripts have no spaces, so each character stands as a word.
_WORD = re.compile(r"[^\W_\u0e00-\U0010ffff]++|[^\W_]")


def fuller_text(plain: str, rich: str) -> str:
    """The plain text, unless it lacks some of the message, as "View this in a browser" does."""
    plain_words, rich_words = _words(plain), _words(rich)
    missing, extra = _size(rich_words - plain_words), _size(plain_words - rich_words)
    lacks_some = missing > min(TELLING_SIZE, _size(rich_words) / 2)
    # The HTML may be the stub, as when it shows only a picture and a footer.
    return rich if lacks_some and extra <= max(missing, LONGEST_STUB) else plain


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(_LINK.sub(" ", text).casefold()))


def _size(words: Counter[str]) -> int:
    """Bytes measure what is said more evenly across scripts than characters do."""
    return len("".join(words.elements()).encode())
