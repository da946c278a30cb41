"""Labelled rows with a model's predictions, which every section of the page shares."""

from dataclasses import dataclass
from typing import Any

from shiwake._util.arrays import Array
from shiwake.data.dataset import Dataset
from shiwake.data.labels import Targets
from shiwake.data.predictions import Assessment
from shiwake.data.rows import Rows
from shiwake.errors import DataError
from shiwake.evaluation.metrics import widen
from shiwake.experiments.evaluating import EvaluationOnTest, evaluate_assessment
from shiwake.model import TextClassifier


@dataclass(frozen=True)
class ScoredRows:
    """Rows, their true labels, and the model's predictions.

    Attributes:
        labels: The model's classes, then any that only these rows have.
        truth: Indices into `labels`, shape (rows,). If multi-label, booleans, shape (rows, labels).
        data: What the rows were read as, if it says where each is.
    """

    model: TextClassifier
    rows: Rows
    labels: list[Any]
    truth: Array
    assessment: Assessment
    scores: EvaluationOnTest
    data: Dataset | None

    @classmethod
    def of(cls, model: TextClassifier, texts: Any, labels: Any) -> ScoredRows:
        data = None
        if isinstance(texts, Dataset):
            labels = texts.labels if labels is None else labels
            data = texts if texts.row_numbers else None
        if labels is None:
            raise DataError("A report needs the labels of its texts.")
        rows = model.schema.rows(texts)
        known, truth = Targets.of(labels, len(rows)).aligned(model.classes_, model.pipeline_.form)
        assessment, seen = model.pipeline_.assess_and_recognize(rows, model.n_jobs)
        scores = evaluate_assessment(model, rows, assessment, seen, known, truth)
        return cls(model, rows, known, truth, assessment, scores, data)

    @property
    def chosen(self) -> Array:
        """The predictions, in the shape of `truth`."""
        return widen(self.assessment.chosen, self.truth)
