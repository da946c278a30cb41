"""Japanese for shiwake, by MeCab."""

from collections.abc import Callable, Mapping

import shiwake

from shiwake_mecab.tokenizer import MecabTokenizer

__all__ = ["MecabTokenizer"]


@shiwake.hookimpl
def shiwake_tokenizers() -> Mapping[str, Callable[..., shiwake.Tokenizer]]:
    return {"mecab": MecabTokenizer}
