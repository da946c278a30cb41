"""What a model answers, and what it says of itself."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from shiwake._util import notebook
from shiwake._util.arrays import Array
from shiwake._util.kernels import compile_at_first_call
from shiwake.config.estimator import accepts_x_and_y
from shiwake.config.parameters import ModelParameters
from shiwake.data.inputs import check_text, check_weights
from shiwake.data.labels import Targets, in_form
from shiwake.data.predictions import Assessment, Result
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.errors import NotFittedError
from shiwake.evaluation.display import displayable
from shiwake.evaluation.metrics import Evaluation, is_right
from shiwake.evaluation.promises import PrecisionThreshold
from shiwake.explaining import Explanation, describe, explain
from shiwake.explaining.display import model_html
from shiwake.explaining.trace import Trace, trace
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.pipeline import HeldOut, Pipeline

# Each language loads its own tools when it is first met, as does each normalizer that has work.
WARM_UP_TEXTS = (
    "The parcel was late.",
    "荷物が届きませんでした。",
    "Посылка опоздала.",
    "<p>Größe &amp; ０３-１２３４-５６７８, a@example.com</p>\n> quoted",
)


MaybeNone = Any
"""As in typeshed: None only where the caller's own settings say so, so no check is demanded."""


@dataclass(eq=False, repr=False)
class Predictor(ModelParameters):
    """The part of `TextClassifier` that uses a fitted pipeline."""

    def __post_init__(self) -> None:
        self._pipeline: Pipeline | None = None

    def classify(self, text: Any, min_confidence: float | None = None) -> Result:
        """Classify one text. It abstains if nothing in it is known, or below `min_confidence`.

        That overrules the thresholds of the model's `precision` and `recall`, if it has any.
        With levels, it gives a coarser label where only that is sure enough.
        """
        pipeline = self.pipeline_
        return pipeline.classify(pipeline.schema.row(text), min_confidence, self.n_jobs)[0]

    def classify_many(self, texts: Any, min_confidence: float | None = None) -> list[Result]:
        """As `classify`, with a result for each text."""
        return self.pipeline_.classify(self.schema.rows(texts), min_confidence, self.n_jobs)

    @accepts_x_and_y
    def predict(self, texts: Any) -> Any:
        """A label for every text, in the form that the labels were given in. It never abstains."""
        return in_form(self.assess(texts).chosen, self.classes_, self.pipeline_.form)

    @accepts_x_and_y
    def predict_proba(self, texts: Any) -> Array:
        """Calibrated, unweighted probabilities, (n_texts, n_classes), ordered as `classes_`."""
        return self.assess(texts).probabilities

    @accepts_x_and_y
    def predict_log_proba(self, texts: Any) -> Array:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.predict_proba(texts)))

    @accepts_x_and_y
    def decision_function(self, texts: Any) -> Array:
        """As `label_scores`, but for two labels it is the second's score minus the first's."""
        scores = self.label_scores(texts)
        is_binary = scores.shape[1] == 2 and not self.multilabel_
        return scores[:, 1] - scores[:, 0] if is_binary else scores

    def label_scores(self, texts: Any) -> Array:
        """Uncalibrated scores, (n_texts, n_classes). Naive Bayes gives joint log probabilities."""
        return as_columns(self.pipeline_.score(self.schema.rows(texts), self.n_jobs).output)

    def assess(self, texts: Any) -> Assessment:
        """Probabilities, choices and confidence for many texts at once, as arrays."""
        return self.pipeline_.assess(self.schema.rows(texts), self.n_jobs)

    def familiarity(self, texts: Any) -> Array:
        """From 0 for a text with no known feature, to 1 for one as well known as is usual."""
        return self.pipeline_.score(self.schema.rows(texts), self.n_jobs).familiarity

    def has_seen(self, texts: Any) -> Array:
        """Whether each row was trained on, as far as the model's fingerprints tell."""
        return self.pipeline_.has_seen(self.pipeline_.fingerprints_of(self.schema.rows(texts)))

    @accepts_x_and_y
    def score(self, texts: Any, labels: Any, sample_weight: Any = None) -> float:
        """The share of rows whose label, or whole set of labels, is predicted."""
        chosen = self.assess(texts).chosen
        _, truth = Targets.of(labels, len(chosen)).aligned(self.classes_, self.pipeline_.form)
        weights = check_weights(sample_weight, len(chosen))
        return float(np.average(is_right(chosen, truth), weights=weights))

    def analyze(self, text: str) -> list[str]:
        """The tokens of a text after normalization. The model need not be fitted."""
        return self._stages_so_far().analyzer.analyze(Rows([check_text(text)]))[0]

    def trace(self, text: Any) -> Trace:
        """A text after each stage: normalized, as tokens and, if it is fitted, as features."""
        return trace(self._stages_so_far(), self.schema.row(text))

    def _stages_so_far(self) -> Pipeline:
        return self._pipeline or Pipeline.unfitted(self._config, self.schema)

    def explain(self, text: Any, label: Any = None) -> Explanation:
        """The parts of a text that speak for and against its best label, or the one named."""
        return explain(self.pipeline_, self.schema.row(text), label, self.n_jobs)

    def describe(self, words: int = 10) -> dict[str, Any]:
        """The whole resolved pipeline and each label's strongest `words`, as plain data."""
        return describe(self.pipeline_, words)

    def warm_up(self) -> Self:
        """Load and compile now what `classify` and `explain` would otherwise stop for later."""
        compile_at_first_call()
        fields = {name: [None] * len(WARM_UP_TEXTS) for name in self.schema.field_names}
        rows = Rows.of(WARM_UP_TEXTS, fields)
        self.classify_many(rows)
        for position in range(len(rows)):
            self.classify(row := rows.take([position]))
            self.explain(row, self.classes_[0])
        return self

    @property
    def schema(self) -> InputSchema:
        """What it takes from data: `.field_names`, and `.rows(data)`. It need not be fitted."""
        return self._pipeline.schema if self._pipeline else self._config.schema()

    @property
    def pipeline_(self) -> Pipeline:
        if self._pipeline is None:
            raise NotFittedError("This model has not learned anything yet. Call fit first.")
        return self._pipeline

    @property
    def classes_(self) -> Array:
        """The labels: sorted, or in the order of the columns of a table of 0 and 1."""
        return self.pipeline_.classes

    @property
    def multilabel_(self) -> bool:
        """Whether a row may have several labels."""
        return self.pipeline_.form != "single"

    @property
    def levels_(self) -> int:
        """How many levels its labels have: 1, unless each is a `LabelPath`."""
        return hierarchy.levels if (hierarchy := self.pipeline_.hierarchy) else 1

    @property
    def class_weights_(self) -> Array | MaybeNone:
        """With one label a row, the classes' relative weights in training, unless all are equal."""
        return getattr(self.pipeline_.calibration, "class_weights", None)

    @property
    def validation_(self) -> Evaluation | MaybeNone:
        """Scores on training rows that were held out, or None if none were."""
        return (scores := self.pipeline_.validation) and displayable(scores)

    @property
    def promise_(self) -> PrecisionThreshold | MaybeNone:
        """The thresholds for `precision` and `recall`, and how they did on the held-out rows."""
        return self.pipeline_.promise

    @property
    def held_out_(self) -> HeldOut | MaybeNone:
        """Each training row's out-of-fold prediction, if `validate` was "all". It is not saved."""
        return self.pipeline_.held_out

    def __sklearn_is_fitted__(self) -> bool:
        return self._pipeline is not None

    def _repr_html_(self) -> str:
        if self._pipeline is None:
            return notebook.display(notebook.paragraphs([repr(self), "It is not fitted yet."]))
        return notebook.display(notebook.paragraphs([repr(self)]), model_html(self._pipeline))
