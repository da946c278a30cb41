"""The model that users hold."""

import io
import warnings
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.files import StrPath, atomic_write
from shiwake._util.wording import option
from shiwake.data.inputs import check_text, check_weights
from shiwake.data.labels import Targets, check_enough, in_form
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.errors import NotFittedError, SettingsError, ShiwakeWarning
from shiwake.estimator import Estimator
from shiwake.evaluation.metrics import Evaluation, is_right
from shiwake.evaluation.thresholds import PrecisionThreshold, format_promise
from shiwake.experiments.evaluating import align_labels
from shiwake.explaining import Explanation, explain
from shiwake.explaining.description import describe
from shiwake.pipeline.calibration import Assessment
from shiwake.pipeline.pipeline import HeldOut, Pipeline
from shiwake.pipeline.results import Result, results_of
from shiwake.training.shrinking import parse_size, shrink
from shiwake.training.spool import CHUNK_COST
from shiwake.training.streaming import Batches, fit_spool, spooled, update_from
from shiwake.training.trainer import check_can_learn_more, learn_more, train


class TextClassifier(Estimator):
    """Learns to sort texts into categories. It works as a scikit-learn estimator.

    A component is given as a name, a `(name, options)` pair or an object. What is left out comes
    from the preset. Wherever it takes texts, it also takes a DataFrame, a dict for each row, or
    what `shiwake.read` gives.

    Args:
        preset: The name of a whole pipeline; "default" if None.
        tokenizer: One for the languages that it serves, or a dict of them by language code.
        normalizers: A list, which replaces the preset's.
        vectorizer: One, or a list for several blocks of features.
        selector: One, which keeps only some of the features.
        classifier: One, which may be any scikit-learn estimator.
        fields: The other columns that are features: a list of names, or a kind for each name.
        text_column: The column of text in a table, several to join, or `[]` for none.
        language: The code of every text's language. By default each text's is worked out.
        class_weight: "balanced", or a weight for each label.
        max_size: The most that the saved model may take: bytes, or text such as "2MB".
        precision: Such as 0.95. `classify` then abstains wherever it must to be right that often.
        validate: Whether `fit` holds rows out, to measure the model and to calibrate it.
            "all" holds out every row in turn, however many there are.
        n_jobs: The most cores to use. By default all are used where that pays.
        random_state: The seed of everything random.
        registry: Where names are looked up. By default, among all installed plugins.
    """

    _pipeline: Pipeline | None = None

    def fit(self, texts: Any, labels: Any, sample_weight: Any = None) -> Self:
        """Learn from labelled texts, anew. A list of labels for each row is multi-label."""
        schema, texts = self._take_in(texts)
        schema.refuse_label(getattr(labels, "name", None))
        targets = Targets.of(labels, len(texts))
        check_enough(targets.classes, multilabel=targets.multilabel)
        weights = targets.weigh(self.class_weight, check_weights(sample_weight, len(texts)))
        config = self._blueprint(texts, len(targets.classes))
        limit = None if self.max_size is None else parse_size(self.max_size)
        pipeline = Pipeline.untrained(config, schema, targets, weighted=weights is not None)
        batch = pipeline.analyzer.analyze(texts, self.n_jobs, learn=pipeline.learner.learns_routing)
        pipeline.remember(batch)
        train(pipeline, config, batch, targets, weights, self.validate, self.precision)

        def retrain(max_features: list[int | None]) -> None:
            smaller = replace(config, max_features=max_features)
            pipeline.learner = smaller.learner()
            train(pipeline, smaller, batch, targets, weights, self.validate, self.precision)

        if limit is not None:
            shrink(pipeline, limit, partial(self._file_size, pipeline), retrain)
        return self._adopt(pipeline)

    def fit_batches(self, batches: Batches) -> Self:
        """As `fit`, for more rows than memory holds. It needs a preset such as "streaming".

        Args:
            batches: What `read_batches` gives, or pairs of texts and labels, in any order.
        """
        self._refuse("class_weight", "max_size")
        spool, classes = spooled(batches, self._intake(), [])
        if spool.cost <= CHUNK_COST:
            return self.fit(*spool.take(np.arange(spool.rows)))
        return self._adopt(fit_spool(self, spool, classes))

    def partial_fit(self, texts: Any, labels: Any, sample_weight: Any = None) -> Self:
        """Learn from more rows, with new words and labels. It leaves the model uncalibrated."""
        schema, texts = self._take_in(texts, self._pipeline)
        targets = Targets.of(labels, len(texts))
        self._refuse("class_weight", "max_size", "precision")
        weights = check_weights(sample_weight, len(texts))
        pipeline = self._pipeline or Pipeline.untrained(
            self._blueprint(texts, len(targets.classes)), schema, targets, weighted=False
        )
        learn_more(pipeline, texts, targets, weights, self.n_jobs)
        pipeline.forget_validation()
        pipeline.forget_calibration(targets)
        return self._adopt(pipeline)

    def update(self, batches: Batches) -> Self:
        """Teach a fitted model the rows of some batches. It stays calibrated."""
        check_can_learn_more(self.pipeline_)
        self._refuse("class_weight", "max_size", "precision")
        spool, _ = spooled(batches, self.schema, self.classes_.tolist())
        update_from(self.pipeline_, spool, self.random_state, self.n_jobs)
        return self

    def _refuse(self, *settings: str) -> None:
        for name in settings:
            if getattr(self, name) is not None:
                raise SettingsError(
                    f"A model with {option(name)} needs all the rows at once. Train one anew "
                    "on them all, with a preset such as default; or train one without it."
                )

    def _adopt(self, pipeline: Pipeline) -> Self:
        self._pipeline = pipeline
        if pipeline.promise and pipeline.promise["min_confidence"] is None:
            warnings.warn(next(format_promise(pipeline.promise)), ShiwakeWarning, stacklevel=3)
        return self

    def _take_in(self, data: Any, pipeline: Pipeline | None = None) -> tuple[InputSchema, Rows]:
        """Training rows, and how later rows are to be read so that they match."""
        schema = pipeline.schema if pipeline else self._intake()
        rows = schema.rows(data)
        if schema.field_names and not pipeline:
            schema = (
                replace(schema, needs_text=True) if any(rows) else replace(schema, text_columns=())
            )
        return schema, rows

    def classify(self, text: Any, min_confidence: float | None = None) -> Result:
        """Classify one text. It abstains if nothing in it is known, or below `min_confidence`.

        That is by default the threshold for the model's `precision`, if it was given one.
        """
        pipeline = self.pipeline_
        assessment = pipeline.assess(pipeline.schema.row(text), self.n_jobs)
        return results_of(assessment, pipeline.classes, min_confidence, pipeline.promise)[0]

    def classify_many(self, texts: Any, min_confidence: float | None = None) -> list[Result]:
        return results_of(self.assess(texts), self.classes_, min_confidence, self.promise_)

    def predict(self, texts: Any) -> Any:
        """A label for every text, in the form that the labels were given in. It never abstains."""
        return in_form(self.assess(texts).chosen, self.classes_, self.pipeline_.form)

    def predict_proba(self, texts: Any) -> Array:
        """Calibrated probabilities, with a column for each of `classes_`."""
        return self.assess(texts).probabilities

    def decision_function(self, texts: Any) -> Array:
        """The classifier's own scores; for naive Bayes, joint log probabilities."""
        return self.pipeline_.score(self.schema.rows(texts), self.n_jobs).output

    def assess(self, texts: Any) -> Assessment:
        """Probabilities, choices and confidence for many texts at once, as arrays."""
        return self.pipeline_.assess(self.schema.rows(texts), self.n_jobs)

    def familiarity(self, texts: Any) -> Array:
        """From 0 for a text with no known feature, to 1 for one as well known as is usual."""
        return self.pipeline_.score(self.schema.rows(texts), self.n_jobs).familiarity

    def has_seen(self, texts: Any) -> Array:
        """Whether each row was trained on, as far as the model's fingerprints tell."""
        return self.pipeline_.has_seen(self.pipeline_.fingerprints_of(self.schema.rows(texts)))

    def score(self, texts: Any, labels: Any, sample_weight: Any = None) -> float:
        """The share of rows whose label, or whole set of labels, is predicted."""
        chosen = self.assess(texts).chosen
        _, truth = align_labels(self, Targets.of(labels, len(chosen)))
        weights = check_weights(sample_weight, len(chosen))
        return float(np.average(is_right(chosen, truth), weights=weights))

    def analyze(self, text: str) -> list[str]:
        """The tokens of a text after normalization. The model need not be fitted."""
        if self._pipeline:
            analyzer = self._pipeline.analyzer
        else:
            config = self._blueprint([], 0)
            analyzer = config.analyzer(config.learner())
        [tokens] = analyzer.analyze(Rows([check_text(text)]))
        return tokens

    def explain(self, text: Any, label: Any = None) -> Explanation:
        """The parts of a text that speak for and against its best label, or the one named."""
        return explain(self.pipeline_, self.schema.row(text), label, self.n_jobs)

    def describe(self, words: int = 10) -> dict[str, Any]:
        """The whole resolved pipeline and each label's strongest `words`, as plain data."""
        return describe(self.pipeline_, words)

    def save(self, path: StrPath) -> None:
        """Write the model to one file, which replaces any old one only when it is whole."""
        from shiwake.storage import save

        with atomic_write(path) as file:
            save(self, self.pipeline_, file)

    def _file_size(self, pipeline: Pipeline) -> int:
        from shiwake.storage import save

        save(self, pipeline, file := io.BytesIO())
        return file.tell()

    @property
    def schema(self) -> InputSchema:
        """What it takes from data: `.field_names`, and `.rows(data)`. It need not be fitted."""
        return self._pipeline.schema if self._pipeline else self._intake()

    @property
    def streams(self) -> bool:
        """Whether its settings are made for `fit_batches`, as those of "streaming" are."""
        learner = self._blueprint([], 0).learner()
        return learner.classifier.trait("online", False) and not learner.obstacle_to_partial_fit

    @property
    def costly(self) -> bool:
        """Whether its settings name a component that takes long, such as a network."""
        return self._blueprint([], 0).learner().costly

    @property
    def pipeline_(self) -> Pipeline:
        if self._pipeline is None:
            raise NotFittedError("This model has not learned anything yet. Call fit first.")
        return self._pipeline

    @property
    def classes_(self) -> Array:
        """The labels, sorted."""
        return self.pipeline_.classes

    @property
    def multilabel_(self) -> bool:
        return self.pipeline_.form != "single"

    @property
    def validation_(self) -> Evaluation | None:
        """Scores on training rows that were held out, or None if none were."""
        return self.pipeline_.validation

    @property
    def promise_(self) -> PrecisionThreshold | None:
        """The threshold for `precision`, and how it did on the held-out rows."""
        return self.pipeline_.promise

    @property
    def held_out_(self) -> HeldOut | None:
        """What validation made of each training row, if `validate` was "all". It is not saved."""
        return self.pipeline_.held_out

    def __sklearn_is_fitted__(self) -> bool:
        return self._pipeline is not None
