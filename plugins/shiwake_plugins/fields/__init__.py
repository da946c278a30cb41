"""Features from a row's other columns: numbers, categories, tags and vectors."""

from collections.abc import Callable

import shiwake
from shiwake_plugins.fields.vectorizer import FieldVectorizer


@shiwake.hookimpl
def shiwake_vectorizers() -> dict[str, Callable[..., shiwake.Vectorizer]]:
    return {"fields": FieldVectorizer}
