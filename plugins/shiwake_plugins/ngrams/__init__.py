"""Sparse vectorizers of word and character n-grams."""

from collections.abc import Callable

import shiwake
from shiwake_plugins.ngrams.vectorizers import Count, Hashing, OneHot, Tfidf


@shiwake.hookimpl
def shiwake_vectorizers() -> dict[str, Callable[..., shiwake.Vectorizer]]:
    return {"tfidf": Tfidf, "one-hot": OneHot, "count": Count, "hashing": Hashing}
