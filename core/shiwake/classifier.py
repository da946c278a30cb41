"""The model that users hold."""

import io
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from shiwake.arrays import Array
from shiwake.calibration import Assessment
from shiwake.description import describe
from shiwake.errors import DataError, NotFittedError, SettingsError
from shiwake.estimator import Estimator
from shiwake.evaluation import align_labels
from shiwake.explaining import Explanation, explain
from shiwake.files import StrPath, atomic_write
from shiwake.inputs import check_text, check_texts, check_weights
from shiwake.labels import Targets, in_form
from shiwake.metrics import Evaluation, is_right
from shiwake.pipeline import Pipeline
from shiwake.results import Result, results_of
from shiwake.shrinking import parse_size, shrink


class TextClassifier(Estimator):
    """Learns to sort texts into categories. It works as a scikit-learn estimator.

    A component is given as a name, a `(name, options)` pair or an object. What is left out comes
    from the preset.

    Args:
        preset: The name of a whole pipeline; "default" if None.
        tokenizer: One for the languages that it serves, or a dict of them by language code.
        normalizers: A list, which replaces the preset's.
        vectorizer: One, or a list for several blocks of features.
        classifier: One, which may be any scikit-learn estimator.
        language: The code of every text's language. By default each text's is worked out.
        class_weight: "balanced", or a weight for each label.
        max_size: The most that the saved model may take: bytes, or text such as "2MB".
        validate: Whether `fit` holds rows out, to measure the model and to calibrate it.
        n_jobs: The most cores to use. By default all are used where that pays.
        random_state: The seed of everything random.
        registry: Where names are looked up. By default, among all installed plugins.
    """

    _pipeline: Pipeline | None = None

    def fit(self, texts: Iterable[str], labels: Any, sample_weight: Any = None) -> Self:
        """Learn from labelled texts, anew. A list of labels for each row is multi-label."""
        texts = check_texts(texts)
        targets = Targets.of(labels, len(texts))
        if len(targets.classes) < (1 if targets.multilabel else 2):
            found = f"the label {targets.classes.tolist()[0]!r}" if targets.classes.size else "none"
            raise DataError(f"Learning needs at least two labels, but every row has {found}.")
        weights = targets.weigh(self.class_weight, check_weights(sample_weight, len(texts)))
        blueprint = self._blueprint(texts, len(targets.classes))
        limit = None if self.max_size is None else parse_size(self.max_size)
        pipeline = Pipeline.untrained(blueprint, targets, weighted=weights is not None)
        batch = pipeline.analyze_for_training(texts, self.n_jobs)
        pipeline.fit(blueprint, batch, targets, weights, validate=self.validate)

        def retrain(max_features: list[int | None]) -> int:
            smaller = replace(blueprint, max_features=max_features)
            pipeline.learner = smaller.learner()
            pipeline.fit(smaller, batch, targets, weights, validate=self.validate)
            return self._file_size(pipeline)

        if limit is not None:
            shrink(pipeline.learner, self._file_size(pipeline), limit, retrain)
        self._pipeline = pipeline
        return self

    def partial_fit(self, texts: Iterable[str], labels: Any, sample_weight: Any = None) -> Self:
        """Learn from more rows, with new words and labels, as if all had come at once."""
        texts = check_texts(texts)
        targets = Targets.of(labels, len(texts))
        if self.class_weight is not None or self.max_size is not None:
            raise SettingsError("class_weight and max_size need all the rows at once, and so fit.")
        weights = check_weights(sample_weight, len(texts))
        pipeline = self._pipeline or Pipeline.untrained(
            self._blueprint(texts, len(targets.classes)), targets, weighted=False
        )
        pipeline.partial_fit(texts, targets, weights, self.n_jobs)
        self._pipeline = pipeline
        return self

    def classify(self, text: str, min_confidence: float | None = None) -> Result:
        """Classify one text. It abstains below `min_confidence`, or if nothing in it is known."""
        assessment = self.pipeline_.assess([check_text(text)], self.n_jobs)
        return results_of(assessment, self.classes_, min_confidence)[0]

    def classify_many(
        self, texts: Iterable[str], min_confidence: float | None = None
    ) -> list[Result]:
        return results_of(self.assess(texts), self.classes_, min_confidence)

    def predict(self, texts: Iterable[str]) -> Any:
        """A label for every text, in the form that the labels were given in. It never abstains."""
        return in_form(self.assess(texts).chosen, self.classes_, self.pipeline_.form)

    def predict_proba(self, texts: Iterable[str]) -> Array:
        """Calibrated probabilities, with a column for each of `classes_`."""
        return self.assess(texts).probabilities

    def decision_function(self, texts: Iterable[str]) -> Array:
        """The classifier's own scores; for naive Bayes, joint log probabilities."""
        return self.pipeline_.score(check_texts(texts), self.n_jobs).output

    def assess(self, texts: Iterable[str]) -> Assessment:
        """Probabilities, choices and confidence for many texts at once, as arrays."""
        return self.pipeline_.assess(check_texts(texts), self.n_jobs)

    def familiarity(self, texts: Iterable[str]) -> Array:
        """From 0 for a text with no known feature, to 1 for one as well known as is usual."""
        return self.pipeline_.score(check_texts(texts), self.n_jobs).familiarity

    def score(self, texts: Iterable[str], labels: Any, sample_weight: Any = None) -> float:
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
            blueprint = self._blueprint([], 0)
            analyzer = blueprint.analyzer(blueprint.learner())
        [tokens] = analyzer.analyze([check_text(text)])
        return tokens

    def explain(self, text: str, label: Any = None) -> Explanation:
        """The parts of a text that speak for and against its best label, or the one named."""
        return explain(self.pipeline_, check_text(text), label, self.n_jobs)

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

    def __sklearn_is_fitted__(self) -> bool:
        return self._pipeline is not None
