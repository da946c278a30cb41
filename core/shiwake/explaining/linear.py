"""The weights of a linear classifier, by the features' indices before selection."""

from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.pipeline.classifier import ClassifierAdapter
from shiwake.pipeline.pipeline import Pipeline


def linear_weights(
    pipeline: Pipeline, column: int, rival: int | None = None, features: Array | None = None
) -> Any:
    """The weight of those features, or of all, in a label's score less a rival's.

    A feature that was not selected has 0. None if the classifier is not linear.
    """
    selection, width = pipeline.features.selection, sum(pipeline.features.widths)
    own = _weights(pipeline.classifier, column, rival, None if selection else features)
    if own is None:
        return None
    if selection:
        weights = np.zeros(width)
        weights[selection.columns] = own
        return weights if features is None else weights[features]
    return own + np.zeros(width if features is None else len(features))


def _weights(
    adapter: ClassifierAdapter, column: int, rival: int | None, features: Array | None
) -> Any:
    classifier = adapter.component
    if adapter.per_label:
        if isinstance(copy := adapter.per_label[column], bool):
            return 0.0
        classifier, column, rival = copy, 1, 0
    capabilities = classifier.capabilities
    if not (all_weights := capabilities.linear_weights):
        return None

    def weights_of(label: int) -> Any:
        if features is None:
            return all_weights(label)[0]
        if capabilities.weights_of_features:
            return capabilities.weights_of_features(label, features)
        return all_weights(label)[0][features]

    return weights_of(column) - (0 if rival is None else weights_of(rival))
