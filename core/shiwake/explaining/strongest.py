"""The words that speak most for each label."""

from typing import Any

import numpy as np

from shiwake._util.arrays import offsets_of
from shiwake.explaining.linear import linear_weights
from shiwake.pipeline.pipeline import Pipeline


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
    # What every label gains from a word is no reason for any of them.
    shared = np.zeros(starts[-1])
    for column in range(len(labels) if pipeline.form == "single" else 0):
        shared += linear_weights(pipeline, column)
    shared /= len(labels)
    strongest = {}
    for column, label in enumerate(labels):
        weights = linear_weights(pipeline, column) - shared
        found = [pair for each, block in readable for pair in each(weights[block], 10 * count)]
        strongest[label] = _without_repeats(found)[:count]
    return strongest


def _without_repeats(found: list[tuple[str, float]]) -> list[str]:
    """Strongest first, passing over any that holds a stronger one or is part of one."""
    ranked = [word for word, _ in sorted(found, key=lambda pair: -pair[1])]
    words: list[str] = []
    for word in ranked:
        if len(word) == 1 and not word.isascii():  # A lone kanji reads better in its word.
            word = next((other for other in ranked if word in other and other != word), word)
        if not any(_holds(word, other) or _holds(other, word) for other in words):
            words.append(word)
    return words


def _holds(phrase: str, part: str) -> bool:
    return f" {part} " in f" {phrase} " if part.isascii() else part in phrase
