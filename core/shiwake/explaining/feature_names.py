"""Names for features: for people, and for a classifier that prints what it learned."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from shiwake._util.arrays import offsets_of
from shiwake.pipeline.features import FeatureUnion
from shiwake.pipeline.pipeline import Pipeline


def names_in_block(features: FeatureUnion, block: int, columns: Iterable[int]) -> list[str]:
    """Such as "tfidf-1__late", as scikit-learn names those of a union. Failing that, by number."""
    vectorizer = features.vectorizers[block]
    name = vectorizer.capabilities.feature_name or str
    if hasattr(vectorizer.instance, "get_feature_names_out"):
        name = vectorizer.instance.get_feature_names_out().__getitem__
    prefix = f"{vectorizer.name}-{block + 1}__" if len(features.vectorizers) > 1 else ""
    return [f"{prefix}{name(column)}" for column in columns]


def name_features(pipeline: Pipeline) -> None:
    for classifier in pipeline.classifier.fitted:
        if classifier.capabilities.name_features:
            classifier.capabilities.name_features(partial(_describe_threshold, pipeline.features))


def _describe_threshold(features: FeatureUnion, column: int, value: float) -> tuple[str, str]:
    column = int(features.selection.columns[column]) if features.selection else column
    starts = offsets_of(features.widths)
    block = int(np.searchsorted(starts, column, side="right")) - 1
    vectorizer, column = features.vectorizers[block], column - int(starts[block])
    if vectorizer.capabilities.describe_threshold:
        return vectorizer.capabilities.describe_threshold(column, value)
    name = f"{vectorizer.name}[{column}]"
    return f"{name} <= {value:.3g}", f"{name} > {value:.3g}"
