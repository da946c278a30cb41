"""From the body of a request to the body of its response, through the model."""

import math
from collections.abc import Iterator
from typing import Any

from shiwake._util.wording import listed
from shiwake.data.cells import join_texts
from shiwake.data.predictions import Result
from shiwake.errors import DataError
from shiwake.evaluation.promises import thresholds_of
from shiwake.model import TextClassifier
from shiwake.server.bodies import (
    Abstention,
    ExplainedLabel,
    Explanation,
    Explanations,
    Info,
    MinConfidence,
    Prediction,
    Predictions,
    RequestBody,
    RequestError,
    row_type,
)
from shiwake.server.limits import (
    MOST_EXPLAINED_TEXTS,
    MOST_GROWTH,
    MOST_SCORES,
    NONLINEAR_EXPLAIN_COST,
    Limits,
)


class Service:
    """One model, warmed up. It never changes, so a request that holds it gets only its answers."""

    def __init__(
        self, model: TextClassifier, model_id: str, min_confidence: float | None, limits: Limits
    ) -> None:
        self.model, self.model_id = model, model_id
        self.min_confidence, self.limits = min_confidence, limits
        self.labels = model.classes_.tolist()
        self.field_names, columns = model.schema.field_names, model.schema.text_columns
        self.text_keys = (
            ("text",) if columns is None or not (columns or self.field_names) else columns
        )

        row = row_type(self.text_keys, self.field_names)
        most = min(limits.max_texts, MOST_SCORES // len(self.labels))
        self.predict_body = RequestBody("Predict", row, most, min_confidence=MinConfidence)
        most = min(most, MOST_EXPLAINED_TEXTS)
        self.explain_body = RequestBody("Explain", row, most, label=ExplainedLabel)
        is_linear = model.warm_up().explain(model.schema.probe(), self.labels[0]).exact
        cost = 1 if is_linear else NONLINEAR_EXPLAIN_COST
        self.most_explained = limits.max_explained // cost
        self.info: Info = {
            "labels": self.labels,
            "multilabel": self.model.multilabel_,
            "text_keys": list(self.text_keys),
            "fields": list(self.field_names),
            "field_descriptions": model.pipeline_.describe_fields(),
        }

    def predict(self, body: bytes) -> Predictions:
        request = self.predict_body.read(body)
        rows, limit = self._rows(request["texts"]), self.limits.max_bytes
        if len(body) * MOST_GROWTH > limit:  # A small one is not worth normalizing twice.
            for texts in self._stages(rows):
                if sum(len(text.encode(errors="replace")) for text in texts) > limit:
                    cause = f"Once normalized, the texts are past the limit of {limit:,} bytes."
                    raise RequestError(413, cause, "too_large", limit=limit)
        asked = request["min_confidence"]
        results = self.model.classify_many(rows, self.min_confidence if asked is None else asked)
        abstentions = self._abstentions(rows, results, asked)
        predictions: list[Prediction] = [
            {
                "label": result.label,
                "labels": result.labels,
                "confidence": result.confidence,
                "scores": result.scores,
                "abstention": abstentions.get(position),
            }
            for position, result in enumerate(results)
        ]
        return {"predictions": predictions}

    def _abstentions(
        self, rows: list[Any], results: list[Result], asked: float | None
    ) -> dict[int, Abstention]:
        """For the position of each row that gets no label."""
        given = self.min_confidence if asked is None else asked
        set_by: Any = "model" if given is None else "server" if asked is None else "request"
        thresholds = thresholds_of(self.model.promise_, given)
        positions = [position for position, result in enumerate(results) if not result.labels]
        needed = [thresholds.confidence] * len(positions)
        if thresholds.by_label and positions:  # A result does not say which label was the best.
            best = self.model.assess([rows[position] for position in positions]).best
            needed = [thresholds.by_label.get(self.labels[x], thresholds.confidence) for x in best]
        return {
            position: _abstention(results[position].confidence, threshold, set_by)
            for position, threshold in zip(positions, needed, strict=True)
        }

    def explain(self, body: bytes) -> Explanations:
        request = self.explain_body.read(body)
        rows, limit = self._rows(request["texts"]), self.most_explained
        for texts in self._stages(request["texts"] if self.field_names else rows):
            if (size := sum(max(len(text), 1) for text in texts)) > limit:
                cause = f"There are {size:,} characters to explain; the limit is {limit:,}."
                raise RequestError(422, cause, "too_long_to_explain", size=size, limit=limit)
        return {"explanations": [self._explain(row, request["label"]) for row in rows]}

    def _stages(self, rows: list[Any]) -> Iterator[list[str]]:
        """The rows' strings as they came, and after each normalizer, which may lengthen them."""
        yield (texts := list(_strings(rows)))
        for normalizer in self.model.pipeline_.analyzer.text_normalizers:
            yield (texts := list(map(normalizer.instance.normalize_text, texts)))

    def _explain(self, row: Any, label: Any) -> Explanation:
        result = self.model.explain(row, label)
        return {
            "text": result.text,
            "label": result.label,
            "rival": result.rival,
            "confidence": result.confidence,
            "score": result.score,
            "bias": result.bias,
            "exact": result.exact,
            "spans": [span._asdict() for span in result.spans],  # type: ignore[misc]
            "fields": [{"name": name, "weight": weight} for name, _, weight in result.fields],
        }

    def _rows(self, rows: list[Any]) -> list[Any]:
        if self.field_names:
            return list(map(self._with_text_keys, rows))
        return [
            row if isinstance(row, str) else join_texts(row[key] for key in self.text_keys)
            for row in rows
        ]

    def _with_text_keys(self, row: dict[str, Any]) -> dict[str, Any]:
        """A row may leave out its text, as it may any field, or give the whole of it as "text"."""
        whole = dict.fromkeys(self.text_keys) | row
        if "text" in row and "text" not in (*self.text_keys, *self.field_names):
            if any(row.get(key) for key in self.text_keys):
                raise DataError(
                    f"Give a row's text as 'text' or as {listed(self.text_keys)}, not both."
                )
            whole[self.text_keys[0]] = whole.pop("text")
        return whole


def _abstention(confidence: float, threshold: float, set_by: Any) -> Abstention:
    if not confidence:
        return Abstention(cause="unknown_text", threshold=None, set_by=None)
    if math.isinf(threshold):
        return Abstention(cause="out_of_reach", threshold=None, set_by=set_by)
    if confidence < threshold:
        return Abstention(cause="below_threshold", threshold=threshold, set_by=set_by)
    return Abstention(cause="no_label_applies", threshold=None, set_by=None)


def _strings(value: Any) -> Iterator[str]:
    """Each string in a value, and an empty one for each other item."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    else:
        yield value if isinstance(value, str) else ""
