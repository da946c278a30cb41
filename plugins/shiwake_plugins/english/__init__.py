"""English: NLTK's tokens and stems, and WordNet's lemmas."""

from collections.abc import Callable, Mapping

import shiwake
from shiwake_plugins.english.language import English
from shiwake_plugins.english.stemmers import Lancaster, Porter, Snowball
from shiwake_plugins.english.tokenizer import NltkTokenizer
from shiwake_plugins.english.wordnet import WordNet


@shiwake.hookimpl
def shiwake_languages() -> Mapping[str, Callable[[], shiwake.Language]]:
    return {"en": English}


@shiwake.hookimpl
def shiwake_tokenizers() -> Mapping[str, Callable[..., shiwake.Tokenizer]]:
    return {"nltk": NltkTokenizer}


@shiwake.hookimpl
def shiwake_normalizers() -> Mapping[str, Callable[..., shiwake.Normalizer]]:
    return {"porter": Porter, "lancaster": Lancaster, "snowball": Snowball, "wordnet": WordNet}
