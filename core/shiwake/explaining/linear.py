"""The weights of a linear classifier, and the words with the largest weights for each label."""

from typing import Any

import numpy as np

from shiwake._util.arrays import Array, offsets_of
from shiwake.pipeline.classifier import ClassifierAdapter
from shiwake.pipeline.pipeline import Pipeline


def linear_weights(
    pipeline: Pipeline, column: int, rival: int | None = None, features: Array | None = None
) -> Any:
    """The weight of those features, or of all, in a label's score less a rival's.

    Features are indexed before selection, and one that was not selected has 0. The shape is
    (n_features,). None if the classifier is not linear.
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


def strongest_words(pipeline: Pipeline, count: int) -> dict[Any, list[str]]:
    """By label. It is empty unless the model is linear and a vectorizer can name its features."""
    features, labels = pipeline.features, pipeline.classes.tolist()
    starts = offsets_of(features.widths)
    readable = [
        (strongest_of, slice(starts[index], starts[index + 1]))
        for index, vectorizer in enumerate(features.vectorizers)
        if (strongest_of := vectorizer.capabilities.strongest)
    ]
    if not (count and readable) or linear_weights(pipeline, 0) is None:
        return {}
    # Centre the weights: a word that raises every score favours no label.
    mean = np.zeros(starts[-1])
    for column in range(len(labels) if pipeline.form == "single" else 0):
        mean += linear_weights(pipeline, column)
    mean /= len(labels)
    strongest = {}
    for column, label in enumerate(labels):
        weights = linear_weights(pipeline, column) - mean
        found = [pair for each, block in readable for pair in each(weights[block], 10 * count)]
        strongest[label] = _without_repeats(found)[:count]
    return strongest


def _without_repeats(found: list[tuple[str, float]]) -> list[str]:
    """Strongest first, skipping any that contains a stronger one or is part of one."""
    ranked = [word for word, _ in sorted(found, key=lambda pair: -pair[1])]
    words: list[str] = []
    for word in ranked:
        if len(word) == 1 and not word.isascii():  # A lone kanji reads better in its word.
            word = next((other for other in ranked if word in other and other != word), word)
        if not any(_contains(word, other) or _contains(other, word) for other in words):
            words.append(word)
    return words


def _contains(phrase: str, part: str) -> bool:
    return f" {part} " in f" {phrase} " if part.isascii() else part in phrase
