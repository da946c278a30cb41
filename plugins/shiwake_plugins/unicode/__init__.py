"""A tokenizer and normalizers for any language."""

from collections.abc import Callable

import shiwake
from shiwake_plugins.unicode.normalizers import Fold, Lowercase, Nfkc
from shiwake_plugins.unicode.words import WordTokenizer


@shiwake.hookimpl
def shiwake_tokenizers() -> dict[str, Callable[..., shiwake.Tokenizer]]:
    return {"words": WordTokenizer}


@shiwake.hookimpl
def shiwake_normalizers() -> dict[str, Callable[..., shiwake.Normalizer]]:
    return {"nfkc": Nfkc, "lowercase": Lowercase, "fold": Fold}
