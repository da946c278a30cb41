"""Names for features, for a classifier that prints what it learned."""

from functools import partial

import numpy as np

from shiwake._util.arrays import offsets_of
from shiwake.pipeline.features import FeatureUnion
from shiwake.pipeline.pipeline import Pipeline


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
