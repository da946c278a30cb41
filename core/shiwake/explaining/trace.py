"""One text after each stage of a pipeline."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from shiwake._util.arrays import offsets_of
from shiwake.data.batch import Batch
from shiwake.data.rows import Rows
from shiwake.explaining.feature_names import names_in_block
from shiwake.pipeline.features import FeatureUnion
from shiwake.pipeline.pipeline import Pipeline


class Feature(NamedTuple):
    name: str
    value: float


@dataclass(frozen=True)
class Trace:
    """What became of a text on its way to the classifier.

    Attributes:
        normalized: The name of each text normalizer in turn, with the text after it.
        language: The code of the language whose tokenizer it went to; "und" for any other.
        raw_tokens: As the tokenizer gave them.
        tokens: After the token normalizers.
        features: Those that the classifier gets and that are not 0. Empty until a model is fitted.
    """

    text: str
    normalized: list[tuple[str, str]]
    language: str
    raw_tokens: list[str]
    tokens: list[str]
    features: list[Feature]


def trace(pipeline: Pipeline, row: Rows) -> Trace:
    analyzer, text, normalized = pipeline.analyzer, row[0], []
    for normalizer in analyzer.text_normalizers:
        [text] = replace(analyzer, normalizers=[normalizer]).normalize([text])
        normalized.append((normalizer.name, text))
    [raw_tokens] = replace(analyzer, normalizers=[]).tokenize([text], n_jobs=1)
    batch = analyzer.analyze(row)
    features = _features(pipeline.features, batch) if pipeline.features.widths else []
    return Trace(row[0], normalized, analyzer.router.route(text), raw_tokens, batch[0], features)


def _features(union: FeatureUnion, batch: Batch) -> list[Feature]:
    features: list[Feature] = []
    starts = offsets_of(union.widths)
    for index, block in enumerate(union.transform(batch)):
        kept = block.values != 0
        if union.selection:
            kept &= np.isin(block.columns + starts[index], union.selection.columns)
        names = names_in_block(union, index, block.columns[kept].tolist())
        features += map(Feature, names, block.values[kept].tolist(), strict=True)
    return features
