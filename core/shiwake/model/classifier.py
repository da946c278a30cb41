"""The model that users hold."""

import os
import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from shiwake import storage
from shiwake._util.files import StrPath
from shiwake.config.estimator import accepts_x_and_y
from shiwake.config.metadata_routing import MetadataRequests
from shiwake.config.scikit_learn import text_classifier_tags
from shiwake.data.categories import Categories, with_categories
from shiwake.data.labels import check_declared
from shiwake.data.schema import InputSchema
from shiwake.data.spool import Spool
from shiwake.data.stream import Stream
from shiwake.data.training_set import Batches, TrainingSet, read_labelled
from shiwake.evaluation.groups import ReaderGroups
from shiwake.evaluation.holdout import Holdout, is_splitter
from shiwake.evaluation.promise_text import OutOfReachWarning, format_out_of_reach
from shiwake.model.files import write_model
from shiwake.model.predictor import Predictor
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.streaming import check_incremental, stream_for_update
from shiwake.training.trainer import train


@dataclass(eq=False, repr=False)
class TextClassifier(Predictor, MetadataRequests):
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

    @accepts_x_and_y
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
                hold_out, promises = bool(self.validate), bool(self.settings.promises)
                stream = holdout.stream(
                    spool, self.random_state, hold_out=hold_out, promises=promises
                )
                return self._train(schema, stream, holdout=holdout)
            data = spool.take(np.arange(spool.rows))
        return self._train(schema, data, holdout=holdout_for(data.targets.truth))

    @accepts_x_and_y
    def partial_fit(
        self, texts: Any, labels: Any, sample_weight: Any = None, *, classes: Any = None
    ) -> Self:
        """Learn from more rows, with new words and labels. It leaves the model uncalibrated.

        Args:
            classes: The labels that these rows may have. Each joins `classes_` with its first row.
        """
        schema = self.schema
        chunk = TrainingSet.of(schema, texts, labels, sample_weight)
        if classes is not None:
            check_declared(chunk.targets, classes)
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
            package = f"{Path(__file__).parents[1]}{os.sep}"
            message = f"{out_of_reach} It takes more rows, or fewer wrong labels: try an audit."
            warnings.warn(message, OutOfReachWarning, skip_file_prefixes=(package,))
        return self

    def save(self, path: StrPath | IO[bytes]) -> None:
        """Write the model to a binary file object, or to a path, which is replaced only whole."""
        write_model(partial(storage.save, self.settings, self.pipeline_), path)

    def to_parts(self) -> tuple[dict[str, Any], Pipeline | None]:
        return self.get_params(deep=False), self._pipeline

    @classmethod
    def from_parts(cls, params: dict[str, Any], pipeline: Pipeline | None) -> Self:
        """A model from what a file holds of one."""
        model = cls(**params)
        model._pipeline = pipeline
        return model

    def __sklearn_tags__(self) -> Any:
        return text_classifier_tags()
