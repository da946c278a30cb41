"""Sparse vectorizers of word and character n-grams."""

from collections.abc import Callable

import shiwake
from shiwake_plugins.ngrams.vectorizers import (
    CountVectorizer,
    HashingVectorizer,
    OneHotVectorizer,
    TfidfVectorizer,
)


@shiwake.hookimpl
def shiwake_vectorizers() -> dict[str, Callable[..., shiwake.Vectorizer]]:
    return {
        "tfidf": TfidfVectorizer,
        "one-hot": OneHotVectorizer,
        "count": CountVectorizer,
        "hashing": HashingVectorizer,
    }
