"""What `info` says of a model."""

import json
from collections.abc import Iterator
from typing import Any

from shiwake._util.wording import Caution, Detail, listed
from shiwake.config.component import Component
from shiwake.config.factory import options_of
from shiwake.evaluation.metrics import Evaluation
from shiwake.explaining.linear import strongest_words
from shiwake.pipeline.classifier import ClassifierAdapter
from shiwake.pipeline.pipeline import Pipeline


def describe(pipeline: Pipeline, words: int) -> dict[str, Any]:
    analyzer, features, labels = pipeline.analyzer, pipeline.features, pipeline.classes.tolist()
    columns = pipeline.schema.text_columns
    return {
        "preset": pipeline.preset,
        "rows": pipeline.rows,
        "multilabel": pipeline.form != "single",
        "labels": [
            {"label": label, "rows": rows}
            for label, rows in zip(labels, pipeline.counts.tolist(), strict=True)
        ],
        "tokenizers": {code: _summary(each) for code, each in sorted(analyzer.tokenizers.items())},
        "normalizers": [_summary(each) for each in analyzer.normalizers],
        "vectorizers": [
            _summary(each) | {"features": width}
            for each, width in zip(features.vectorizers, features.widths, strict=True)
        ],
        "text_columns": None if columns is None else list(columns),
        "fields": list(pipeline.schema.field_names),
        "selector": features.selector
        and features.selection
        and _summary(features.selector) | {"features": len(features.selection.columns)},
        "classifier": _summary(pipeline.classifier.component),
        "calibrated": pipeline.calibrated,
        "validation": pipeline.validation,
        "promise": pipeline.promise,
        "fingerprints": None if pipeline.fingerprints is None else len(pipeline.fingerprints),
        "notes": [
            *pipeline.notes,
            *(note for each in features.vectorizers for note in each.notes),
            *map(Detail, _classifier_notes(pipeline.classifier, labels)),
            *map(Caution, _validation_notes(pipeline.validation, labels)),
        ],
        "strongest": [
            {"label": label, "words": its_words}
            for label, its_words in strongest_words(pipeline, words).items()
        ],
    }


def _classifier_notes(classifier: ClassifierAdapter, labels: list[Any]) -> list[str]:
    if not classifier.per_label:
        return list(classifier.component.notes)
    return [
        f"{label}: {note}"
        for label, copy in zip(labels, classifier.per_label, strict=True)
        if isinstance(copy, Component)
        for note in copy.notes
    ]


def _validation_notes(validation: Evaluation | None, labels: list[Any]) -> Iterator[str]:
    """What a good-looking accuracy can hide."""
    if not validation:
        return
    tested = {each["label"]: each for each in validation["classes"] if each["rows"]}
    if untested := [label for label in labels if label not in tested]:
        yield f"The held-out scores say nothing of labels with too few rows: {listed(untested, 5)}."
    if missed := [label for label, scores in tested.items() if not scores["recall"]]:
        yield f"No held-out row of these labels was recognized: {listed(missed, 5)}."


def _summary(component: Component[Any]) -> dict[str, Any]:
    options = component.options if component.provider else options_of(component.instance) or {}
    options = json.loads(json.dumps(options, default=str, skipkeys=True))
    provider = component.provider or "an object"
    return {"name": component.name, "options": options, "provider": provider}
