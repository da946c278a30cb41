"""From the body of a request to the body of its response, through the model."""

from typing import Any

from shiwake._util.wording import listed
from shiwake.data.cells import join_texts
from shiwake.errors import DataError
from shiwake.model import TextClassifier
from shiwake.server.bodies import (
    ExplainedLabel,
    Explanation,
    Explanations,
    Info,
    MinConfidence,
    Prediction,
    Predictions,
    RequestBody,
    row_type,
)
from shiwake.server.limits import MOST_EXPLAINED_TEXTS, MOST_SCORES, NONLINEAR_EXPLAIN_COST, Limits


class Service:
    def __init__(self, model: TextClassifier, min_confidence: float | None, limits: Limits) -> None:
        self.model, self.min_confidence, self.limits = model, min_confidence, limits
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

    def info(self) -> Info:
        return {
            "labels": self.labels,
            "multilabel": self.model.multilabel_,
            "text_keys": list(self.text_keys),
            "fields": list(self.field_names),
        }

    def predict(self, body: bytes) -> Predictions:
        request = self.predict_body.read(body)
        asked = request["min_confidence"]
        least = self.min_confidence if asked is None else asked
        predictions: list[Prediction] = [
            {
                "label": result.label,
                "labels": result.labels,
                "confidence": result.confidence,
                "scores": result.scores,
            }
            for result in self.model.classify_many(self._rows(request["texts"]), least)
        ]
        return {"predictions": predictions}

    def explain(self, body: bytes) -> Explanations:
        request = self.explain_body.read(body)
        rows = self._rows(request["texts"])
        if (
            size := _count_characters(request["texts"] if self.field_names else rows)
        ) > self.most_explained:
            raise DataError(
                f"There are {size:,} characters to explain; the limit is {self.most_explained:,}."
            )
        return {"explanations": [self._explain(row, request["label"]) for row in rows]}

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


def _count_characters(value: Any) -> int:
    """The characters of the strings in a value, and one for each other item."""
    if isinstance(value, dict | list):
        return sum(map(_count_characters, value.values() if isinstance(value, dict) else value))
    return max(len(value), 1) if isinstance(value, str) else 1
