"""Learning from more rows than memory holds."""

import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from shiwake._util.progress import track, watch_progress
from shiwake.data.dataset import Dataset
from shiwake.data.inputs import as_list
from shiwake.data.labels import Targets, check_enough, sorted_classes
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.errors import DataError
from shiwake.estimator import Estimator
from shiwake.pipeline.calibration import SingleLabelCalibration
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.spool import CHUNK_COST, Chunk, Spool, in_chunks
from shiwake.training.trainer import calibrate, learn_more, set_threshold

Batches = Iterable[Dataset | tuple[Any, Any]]
"""Each is what `read_batches` gives, or `(texts, labels)`."""

_NO_ROWS = np.empty(0, np.int64)


def spooled(batches: Batches, schema: InputSchema, known: list[Any]) -> tuple[Spool, set[Any]]:
    """Every row, checked and set aside, so that a fault shows before anything is learned.

    Also gives the distinct labels, with those that a model has already `known`.
    """
    spool, classes, forms = Spool(), set(known), set[str]()
    for batch in batches:
        if not isinstance(batch, Dataset | tuple):
            raise DataError("Each batch must be a Dataset, or a pair: (texts, labels).")
        texts, labels = (batch, batch.labels) if isinstance(batch, Dataset) else batch
        rows, labels = schema.rows(texts), as_list(labels, "labels")
        if rows or labels:
            targets = Targets.of(labels, len(rows))
            if known and not targets.multilabel:
                meant = [_of_the_kind(label, known[0]) for label in targets.classes.tolist()]
                labels = [meant[code] for code in targets.truth.tolist()]
            forms.add(targets.form)
            classes.update(targets.classes.tolist() if targets.multilabel else labels)
            spool.add(rows, labels)
    if len(forms) != 1:
        mixed = "Some rows have a list of labels and some have not."
        raise DataError(mixed if forms else "There are no rows.")
    sorted_classes(list(classes))  # They must go together as a whole, too.
    return spool, classes


def _of_the_kind(label: Any, example: Any) -> Any:
    """A text file gives "1" where the model learned 1, and JSON gives 1 where it learned "1"."""
    if isinstance(label, str) == isinstance(example, str):
        return label
    if isinstance(example, str):
        return json.dumps(label)
    with suppress(ValueError):
        if isinstance(value := json.loads(label.lower()), int | float):
            return value
    raise DataError(f"The label {label!r} is text, but the model's are such as {example!r}.")


def fit_spool(settings: Estimator, spool: Spool, classes: set[Any]) -> Pipeline:
    """Learn every row. Some go last, so that the model is first measured on them."""
    check_enough(sorted_classes(list(classes)))
    seed, n_jobs = settings.random_state, settings.n_jobs
    held_out = spool.choose_held_out(seed) if settings.validate else _NO_ROWS
    chunks = spool.chunks(seed, without=held_out)
    rows, labels = first = next(chunks)
    config, targets = settings._blueprint(rows, len(classes)), Targets.of(labels, len(rows))
    pipeline = Pipeline.untrained(config, settings._intake(), targets, weighted=False)
    _teach(pipeline, chain([first], chunks), spool.cost, n_jobs)
    rows, labels = spool.take(held_out)
    _validate(pipeline, rows, labels, settings.precision)
    _teach(pipeline, in_chunks(rows, labels), CHUNK_COST, n_jobs)
    return pipeline


def update_from(pipeline: Pipeline, spool: Spool, seed: int | None, n_jobs: int | None) -> None:
    labels = len(pipeline.classes)
    _teach(pipeline, spool.chunks(seed, without=_NO_ROWS), spool.cost, n_jobs)
    pipeline.forget_validation()
    if len(pipeline.classes) > labels and isinstance(pipeline.calibration, SingleLabelCalibration):
        # All but its scale goes by the mean of every label's score, which a new label moves.
        old = pipeline.calibration
        pipeline.calibration = SingleLabelCalibration.unfitted(old.scale, old.rows)


def _teach(pipeline: Pipeline, chunks: Iterable[Chunk], cost: int, n_jobs: int | None) -> None:
    for rows, labels in track(chunks, "Training", -(-cost // CHUNK_COST)):
        with watch_progress(None):
            learn_more(pipeline, rows, Targets.of(labels, len(rows)), None, n_jobs)


def _validate(pipeline: Pipeline, rows: Rows, labels: list[Any], precision: float | None) -> None:
    """Calibrate on the rows that it has not seen a copy of, and whose labels it knows."""
    columns = {label: column for column, label in enumerate(pipeline.classes.tolist())}
    truth = np.array([columns.get(label, -1) for label in labels], np.int64)
    fingerprints = pipeline.fingerprints_of(rows)
    fair = (truth >= 0) & ~pipeline.has_seen(fingerprints)
    scores = as_columns(pipeline.score(rows.take(np.flatnonzero(fair)), n_jobs=1).output)
    assessment = calibrate(pipeline, scores, truth[fair], None)
    if precision is not None:
        set_threshold(pipeline, precision, truth[fair], assessment, fingerprints[fair])
