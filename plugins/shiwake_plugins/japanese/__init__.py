"""Japanese: morphological analysis by Janome."""

from collections.abc import Callable, Mapping

import shiwake
from shiwake_plugins.japanese.language import Japanese
from shiwake_plugins.japanese.tokenizer import JanomeTokenizer


@shiwake.hookimpl
def shiwake_languages() -> Mapping[str, Callable[[], shiwake.Language]]:
    return {"ja": Japanese}


@shiwake.hookimpl
def shiwake_tokenizers() -> Mapping[str, Callable[..., shiwake.Tokenizer]]:
    return {"janome": JanomeTokenizer}
