"""The model that users hold."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from shiwake import storage
from shiwake._util.arrays import Array
from shiwake._util.files import StrPath, atomic_write
from shiwake._util.kernels import compile_at_first_call
from shiwake.config.parameters import ModelParameters
from shiwake.config.scikit_learn import text_classifier_tags
from shiwake.data.categories import Categories, with_categories
from shiwake.data.inputs import check_text, check_weights
from shiwake.data.labels import Targets, in_form
from shiwake.data.predictions import Assessment, Result
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.data.spool import Spool
from shiwake.data.stream import Stream
from shiwake.data.training_set import Batches, TrainingSet, read_labelled
from shiwake.errors import NotFittedError
from shiwake.evaluation.groups import ReaderGroups
from shiwake.evaluation.holdout import Holdout, is_splitter
from shiwake.evaluation.metrics import Evaluation, is_right
from shiwake.evaluation.promise_text import OutOfReachWarning, format_out_of_reach
from shiwake.evaluation.promises import PrecisionThreshold
from shiwake.explaining import Explanation, describe, explain
from shiwake.pipeline.pipeline import HeldOut, Pipeline
from shiwake.registry import Registry
from shiwake.training.streaming import check_incremental, stream_for_update
from shiwake.training.trainer import train

# Each language loads its own tools when it is first met, as does each normalizer that has work.
WARM_UP_TEXTS = (
    "The parcel was late.",
    "荷物が届きませんでした。",
    "Посылка опоздала.",
    "<p>Größe &amp; ０３-１２３４-５６７８, a@example.com</p>\n> quoted",
)


@dataclass(eq=False, repr=False)
class TextClassifier(ModelParameters):
    """Learns to sort texts into categories. It works as a scikit-learn estimator.

    A component is given as a name, a `(name, options)` pair or an object. What is left out comes
    from the preset. Wherever it takes texts, it also takes a DataFrame, a dict for each row, or
    what `shiwake.read` gives.

    Args:
        preset: The name of a whole pipeline; "default" if None.
        teacher: The name of a preset that labels the rows in `fit`'s `unlabelled`. It is not saved.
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
            A dict gives single labels their own, and its key "*" stands for all together.
        recall: Such as {"fraud": 0.9}: that label is given wherever it takes to find so many.
        validate: Whether `fit` holds rows out, to measure the model and to calibrate it.
            "all" holds out every row in turn, however many there are.
        n_jobs: The most cores to use. By default all are used where that pays.
        random_state: The seed of everything random.
        registry: Where names are looked up. By default, among all installed plugins.
    """

    def __post_init__(self) -> None:
        self._pipeline: Pipeline | None = None

    def fit(
        self,
        texts: Any,
        labels: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        times: Any = None,
        validation: Any = None,
        unlabelled: Any = None,
        categories: Categories | None = None,
    ) -> Self:
        """Learn from labelled texts, anew. A list of labels for each row is multi-label.

        Args:
            labels: A table with a column of names for each level gives labels in levels.
            groups: A value for each row, such as its customer. A group is held out as a whole.
                By default, those that `read` found, such as the threads of mail.
            times: A date for each row. The latest fifth of the rows is held out.
            validation: `(texts, labels)` to measure the model on, or a scikit-learn splitter.
            unlabelled: More texts, to learn with guessed labels if held-out rows show a gain.
            categories: The labels' names, or a dict with a description of each, to learn from too.
                With these, `texts` and `labels` may be empty.
        """
        schema = self._config.schema()
        implied = ReaderGroups.of(texts if self.validate else None)
        if categories is None:
            data = TrainingSet.of(schema, texts, labels, sample_weight)
        else:
            data = with_categories(schema, texts, labels, sample_weight, categories)
        truth = data.targets.truth[: data.n_labelled]
        holdout = Holdout.of(truth, groups, times, validation, implied)
        holdout = holdout.with_unscored(len(truth), data.n_names) if data.n_names else holdout
        unlabelled = None if unlabelled is None else schema.rows(unlabelled)
        return self._train(schema, data, holdout=holdout, unlabelled=unlabelled)

    def fit_batches(
        self, batches: Batches, *, groups: Any = None, times: Any = None, validation: Any = None
    ) -> Self:
        """As `fit`, on what `read_batches` gives or on pairs of texts and labels, in any order.

        A preset such as "streaming" learns in fixed memory. Any other holds all the rows. `groups`
        and `times` are for all the rows, and are not read until after the last batch.
        """
        schema, stuck = self._config.schema(), self._config.learners().obstacle_to_partial_fit
        implied = ReaderGroups()
        holdout_for = partial(
            Holdout.of, groups=groups, times=times, validation=validation, implied=implied
        )
        batches = implied.watch(batches) if self.validate else batches
        if not self.streams and (stuck or self.class_weight or self.max_size):
            data = TrainingSet.concatenate(read_labelled(batches, schema))
        else:
            check_incremental(self.settings, None, allow_precision=True)
            spool = Spool(read_labelled(batches, schema))
            if (
                spool.n_chunks > 1
                and (self.streams or not spool.multilabel)
                and not is_splitter(validation)
            ):
                holdout = holdout_for(np.zeros(spool.rows, bool))
                stream = holdout.stream(spool, self.random_state, hold_out=bool(self.validate))
                return self._train(schema, stream, holdout=holdout)
            data = spool.take(np.arange(spool.rows))
        return self._train(schema, data, holdout=holdout_for(data.targets.truth))

    def partial_fit(self, texts: Any, labels: Any, sample_weight: Any = None) -> Self:
        """Learn from more rows, with new words and labels. It leaves the model uncalibrated."""
        schema = self.schema
        chunk = TrainingSet.of(schema, texts, labels, sample_weight)
        check_incremental(self.settings, self._pipeline)
        self._train(schema, Stream.of_one(chunk), resume=self._pipeline)
        self.pipeline_.reset_calibration(chunk.targets)
        return self

    def update(self, batches: Batches) -> Self:
        """Go on learning from the rows of some batches. It stays calibrated."""
        check_incremental(self.settings, self.pipeline_)
        spool = Spool(read_labelled(batches, self.schema, self.classes_.tolist()))
        stream = stream_for_update(self.pipeline_, spool, self.settings)
        return self._train(self.schema, stream, resume=self.pipeline_)

    def _train(self, schema: InputSchema, data: TrainingSet | Stream, **options: Any) -> Self:
        self._pipeline = train(self.settings, schema, data, **options)
        if out_of_reach := format_out_of_reach(self.promise_):
            warnings.warn(out_of_reach, OutOfReachWarning, stacklevel=3)
        return self

    def classify(self, text: Any, min_confidence: float | None = None) -> Result:
        """Classify one text. It abstains if nothing in it is known, or below `min_confidence`.

        That overrules the thresholds of the model's `precision` and `recall`, if it has any.
        With levels, it gives a coarser label where only that is sure enough.
        """
        pipeline = self.pipeline_
        return pipeline.classify(pipeline.schema.row(text), min_confidence, self.n_jobs)[0]

    def classify_many(self, texts: Any, min_confidence: float | None = None) -> list[Result]:
        return self.pipeline_.classify(self.schema.rows(texts), min_confidence, self.n_jobs)

    def predict(self, texts: Any) -> Any:
        """A label for every text, in the form that the labels were given in. It never abstains."""
        return in_form(self.assess(texts).chosen, self.classes_, self.pipeline_.form)

    def predict_proba(self, texts: Any) -> Array:
        """Calibrated, unweighted probabilities, (n_texts, n_classes), ordered as `classes_`."""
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
        _, truth = Targets.of(labels, len(chosen)).aligned(self.classes_, self.pipeline_.form)
        weights = check_weights(sample_weight, len(chosen))
        return float(np.average(is_right(chosen, truth), weights=weights))

    def analyze(self, text: str) -> list[str]:
        """The tokens of a text after normalization. The model need not be fitted."""
        pipeline = self._pipeline or Pipeline.unfitted(self._config, self.schema)
        return pipeline.analyzer.analyze(Rows([check_text(text)]))[0]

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

    def save(self, path: StrPath) -> None:
        """Write the model to one file, which replaces any old one only when it is whole."""
        with atomic_write(path) as file:
            storage.save(self.settings, self.pipeline_, file)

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
        return self.pipeline_.form != "single"

    @property
    def levels_(self) -> int:
        """How many levels its labels have: 1, unless each is a `LabelPath`."""
        return hierarchy.levels if (hierarchy := self.pipeline_.hierarchy) else 1

    @property
    def class_weights_(self) -> Array | None:
        """With one label a row, the classes' relative weights in training, unless all are equal."""
        return getattr(self.pipeline_.calibration, "class_weights", None)

    @property
    def validation_(self) -> Evaluation | None:
        """Scores on training rows that were held out, or None if none were."""
        return self.pipeline_.validation

    @property
    def promise_(self) -> PrecisionThreshold | None:
        """The thresholds for `precision` and `recall`, and how they did on the held-out rows."""
        return self.pipeline_.promise

    @property
    def held_out_(self) -> HeldOut | None:
        """Each training row's out-of-fold prediction, if `validate` was "all". It is not saved."""
        return self.pipeline_.held_out

    def to_parts(self) -> tuple[dict[str, Any], Pipeline | None]:
        return self.get_params(deep=False), self._pipeline

    @classmethod
    def from_parts(cls, params: dict[str, Any], pipeline: Pipeline | None) -> Self:
        """A model from what a file holds of one."""
        model = cls(**params)
        model._pipeline = pipeline
        return model

    def __sklearn_is_fitted__(self) -> bool:
        return self._pipeline is not None

    def __sklearn_tags__(self) -> Any:
        return text_classifier_tags()


def load(
    path: StrPath,
    *,
    trusted: Iterable[str] = (),
    registry: Registry | None = None,
    n_jobs: int | None = None,
) -> TextClassifier:
    """Read a saved model. No code that the file brings is run.

    Args:
        trusted: The full names of types that a foreign scikit-learn estimator may consist of.
        registry: Where the model's components are looked up.
        n_jobs: The most cores that it is to use. A file does not keep this.
    """
    with storage.reporting_damage(path):
        model = storage.read_model(path, TextClassifier.from_parts, trusted, registry)
        if not isinstance(model, TextClassifier) or not model.__sklearn_is_fitted__():
            raise ValueError("it holds no fitted model")
        # Using it shows whether its parts fit together.
        model.assess(model.schema.probe())
        model.describe(words=0)
    model.n_jobs = replace(model.settings, n_jobs=n_jobs).n_jobs
    return model
