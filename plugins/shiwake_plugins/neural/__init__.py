"""Pretrained networks: sentence embeddings, and encoders to fine-tune. They need an extra."""

from collections.abc import Callable, Mapping

import shiwake
from shiwake_plugins.neural.embeddings import Embeddings
from shiwake_plugins.neural.transformer import Transformer


@shiwake.hookimpl
def shiwake_vectorizers() -> Mapping[str, Callable[..., shiwake.Vectorizer]]:
    return {"embeddings": Embeddings}


@shiwake.hookimpl
def shiwake_classifiers() -> Mapping[str, Callable[..., shiwake.Classifier]]:
    return {"transformer": Transformer}
