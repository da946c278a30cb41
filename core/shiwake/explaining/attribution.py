"""Attributing a score to the parts of a text: exactly if it is linear, and else by occlusion."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from shiwake._util.arrays import Array, offsets_of
from shiwake.data.batch import Batch
from shiwake.data.features import Block
from shiwake.data.labels import LabelIndex
from shiwake.data.rows import Rows
from shiwake.errors import DataError
from shiwake.explaining.alignment import locate_tokens, trace
from shiwake.explaining.explanation import Explanation, FieldWeight, Span
from shiwake.explaining.linear import linear_weights
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.features import FeatureUnion
from shiwake.pipeline.pipeline import Pipeline
from shiwake.registry import did_you_mean

MOST_OCCLUSIONS = 200
"""A model that is not linear is rerun for each span, so a long text's spans are made wider."""

# Where tokens do not say: a word, a short run of one Japanese script, or any other character.
_WORD = re.compile(r"[^\W\u2e80-\uffff]+|[ァ-ー]+|[ぁ-ゖ]{1,3}|[一-鿿]{1,2}|\S")

Range = tuple[int, int]
Terms = list[dict[int, float]]
"""For each block, what each of a row's columns adds to a linear score."""
Drops = Callable[[Rows], Array]


def explain(pipeline: Pipeline, row: Rows, label: Any, n_jobs: int | None) -> Explanation:
    [text], batch = row, pipeline.analyzer.analyze(row)
    blocks = pipeline.features.transform(batch)
    scored = pipeline.score_batch(batch, blocks)
    [scores], assessment = as_columns(scored.output), scored.assessed_by(pipeline.calibration)
    if label is None and not assessment.confidence[0]:
        return Explanation(text, None, None, 0.0, 0.0, 0.0, [], exact=True)
    column = int(assessment.best[0]) if label is None else _column_of(label, pipeline, scores)
    rival = None
    if pipeline.form == "single" and len(scores) > 1:
        rival = int(np.where(np.arange(len(scores)) == column, -np.inf, scores).argmax())

    def margin(scores: Array) -> Array:
        return scores[..., column] - (0 if rival is None else scores[..., rival])

    def drops(others: Rows) -> Array:
        """The drop in the margin for each variant of the row, shape (n_variants,)."""
        dropped: Array = margin(scores) - margin(as_columns(pipeline.score(others, n_jobs).output))
        return dropped

    terms = _terms(pipeline, blocks, column, rival)
    exact = terms is not None
    spans = _text_spans(pipeline, batch, terms)
    spans = [span for span in (spans if exact else _occlude(spans, row, drops)) if span.weight]
    fields = _field_weights(row, drops)
    confidence = assessment.confidence[0]
    if column != assessment.best[0]:
        confidence = assessment.probabilities[0, column]
    label, score = pipeline.classes.item(column), float(margin(scores))
    other = None if rival is None else pipeline.classes.item(rival)
    bias = score - sum(weight for *_, weight in [*spans, *fields])
    return Explanation(text, label, other, float(confidence), score, bias, spans, exact, fields)


def _column_of(label: Any, pipeline: Pipeline, scores: Array) -> int:
    """A coarser label has no score of its own, so the best label under it stands for it."""
    labels, hierarchy = pipeline.classes.tolist(), pipeline.hierarchy
    if (column := LabelIndex(hierarchy.labels if hierarchy else labels).find(label)) is None:
        hint = did_you_mean(str(label), map(str, labels))
        raise DataError(f"The model has no label {label!r}. {hint}")
    if hierarchy and column >= len(labels):
        return int(np.where((hierarchy.ancestors == column).any(axis=1), scores, -np.inf).argmax())
    return column


def _terms(pipeline: Pipeline, blocks: list[Block], column: int, rival: int | None) -> Terms | None:
    """None unless the score is linear, in features that can all be found in the row."""
    traceable = (
        each.capabilities.locate or each.capabilities.field_names
        for each in pipeline.features.vectorizers
    )
    if not (blocks and all(traceable)):
        return None
    starts = offsets_of(pipeline.features.widths)
    features = [first + block.columns for first, block in zip(starts, blocks, strict=False)]
    if (weights := linear_weights(pipeline, column, rival, np.concatenate(features))) is None:
        return None
    parts = np.split(weights, np.cumsum(list(map(len, features)))[:-1])
    return [
        dict(zip(block.columns.tolist(), (block.values * part).tolist(), strict=True))
        for block, part in zip(blocks, parts, strict=True)
    ]


def _text_spans(pipeline: Pipeline, batch: Batch, terms: Terms | None) -> list[Span]:
    """The spans of a batch's one text, with their shares of a linear score if there is one."""
    [text], [original] = batch.texts, batch.raw_texts
    tokens = locate_tokens(pipeline.analyzer, text)
    shares = np.zeros(len(text))
    if terms is not None:
        shares = _character_shares(pipeline.features, batch, tokens, terms)
    parts = _parts(text, tokens)
    origins = trace(original, pipeline.analyzer.text_normalizers)
    listed = shares.tolist()  # NumPy is slow on so many short slices.
    return _in_original(parts, [sum(listed[start:end]) for start, end in parts], origins)


def _occlude(spans: list[Span], row: Rows, drops: Drops) -> list[Span]:
    """Attribute by deleting each span in turn, joining neighbours if there are too many."""
    size = max(1, -(-len(spans) // MOST_OCCLUSIONS))
    groups = (spans[first : first + size] for first in range(0, len(spans), size))
    ranges = [(group[0].start, group[-1].end) for group in groups]
    [text], others = row, row.take([0] * len(ranges))
    others[:] = [f"{text[:start]} {text[end:]}" for start, end in ranges]
    return [Span(*span, float(drop)) for span, drop in zip(ranges, drops(others), strict=True)]


def _field_weights(row: Rows, drops: Drops) -> list[FieldWeight]:
    present = {name: value for name, [value] in row.fields.items() if value is not None}
    if not present:
        return []
    others = row.take([0] * len(present))
    for index, name in enumerate(present):
        others.fields[name][index] = None
    return [
        FieldWeight(name, value, float(drop))
        for (name, value), drop in zip(present.items(), drops(others), strict=True)
    ]


def _parts(text: str, tokens: list[Range]) -> list[Range]:
    """Ranges that cover all but white space, and that no token starts or ends within."""
    flags = np.zeros(len(text), bool)
    flags[_characters_of(tokens)[1]] = True
    covered = flags.tolist()
    rest = "".join([" " if taken else each for each, taken in zip(text, covered, strict=True)])
    ranges = [*tokens, *(word.span() for word in _WORD.finditer(rest))]
    cuts = sorted({offset for each in ranges for offset in each})
    return [(start, end) for start, end in pairwise(cuts) if covered[start] or rest[start].strip()]


def _character_shares(
    features: FeatureUnion, batch: Batch, tokens: list[Range], terms: Terms
) -> Array:
    """Each feature's term of the score, spread evenly over its occurrences: (n_characters,)."""
    by_token, by_character = np.zeros(len(tokens)), np.zeros(len(batch.texts[0]))
    for vectorizer, its_terms in zip(features.vectorizers, terms, strict=True):
        if not (locate := vectorizer.capabilities.locate):  # Fields are no part of the text.
            continue
        columns, positions, in_tokens = locate(batch)
        distinct, which, counts = np.unique(columns, return_inverse=True, return_counts=True)
        shares = (np.array([its_terms.get(each, 0) for each in distinct.tolist()]) / counts)[which]
        np.add.at(by_token if in_tokens else by_character, positions, shares)
    lengths, characters = _characters_of(tokens)
    np.add.at(by_character, characters, np.repeat(by_token / lengths.clip(1), lengths))
    return by_character


def _characters_of(ranges: list[Range]) -> tuple[Array, Array]:
    """The length of each range, and the positions in all of them, end to end."""
    starts, ends = np.array(ranges, np.int64).reshape(-1, 2).T
    offsets = offsets_of(lengths := ends - starts)
    return lengths, np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def _in_original(parts: list[Range], weights: Sequence[float], origins: Array) -> list[Span]:
    """Parts of the normalized text as spans of the original. Those that then overlap are one."""
    spans: list[Span] = []
    starts, ends = origins.T.tolist()
    for (first, last), weight in zip(parts, weights, strict=True):
        start, end = starts[first], ends[last - 1]
        while spans and start < spans[-1].end:
            earlier = spans.pop()
            start, end = min(start, earlier.start), max(end, earlier.end)
            weight += earlier.weight
        if start < end:
            spans.append(Span(start, end, float(weight)))
    return spans
