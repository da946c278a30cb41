"""Learning from more rows than memory holds."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from shiwake.arrays import Array
from shiwake.errors import DataError
from shiwake.estimator import Estimator
from shiwake.inputs import as_list
from shiwake.labels import Targets, sorted_classes
from shiwake.pipeline import Pipeline
from shiwake.predictor import as_columns
from shiwake.progress import track, watch_progress
from shiwake.reading import Dataset
from shiwake.rows import Intake, Rows
from shiwake.spool import Spool, count_held_out, in_lessons
from shiwake.training import calibrate, learn_more, set_threshold

Batches = Iterable[Dataset | tuple[Any, Any]]
"""Each is what `read_batches` gives, or `(texts, labels)`."""


@contextmanager
def spooled(batches: Batches, intake: Intake, known: list[Any]) -> Iterator[Spool]:
    """Every row, checked and set aside, so that a fault shows before anything is learned."""
    with TemporaryFile() as file:
        spool = Spool(file, labels=set(known))
        _fill(spool, batches, intake)
        yield spool


def _fill(spool: Spool, batches: Batches, intake: Intake) -> None:
    # A text file gives "1" where the model learned 1.
    spellings, forms = {str(label): label for label in spool.labels}, set[str]()
    for batch in batches:
        if not isinstance(batch, Dataset | tuple):
            raise DataError("Each batch must be a Dataset, or a pair: (texts, labels).")
        texts, labels = (batch, batch.labels) if isinstance(batch, Dataset) else batch
        rows, labels = intake.rows(texts), as_list(labels, "labels")
        if rows or labels:
            labels = [spellings.get(str(label), label) for label in labels]
            targets = Targets.of(labels, len(rows))
            forms.add(targets.form)
            spool.labels.update(targets.classes.tolist())
            spool.add(rows, labels)
    if len(forms) != 1:
        mixed = "Some rows have a list of labels and some have not."
        raise DataError(mixed if forms else "There are no rows.")
    sorted_classes(list(spool.labels))  # They must go together as a whole, too.


def fit_spool(settings: Estimator, spool: Spool) -> Pipeline:
    """Learn every row. Some go last, so that the model is first measured on them."""
    pieces = spool.shuffled(settings.random_state)
    held_out, kept = np.split(pieces, [count_held_out(pieces) if settings.validate else 0])
    rows, labels = spool.read(in_lessons(kept)[0])
    blueprint, targets = settings._blueprint(rows, len(spool.labels)), Targets.of(labels, len(rows))
    pipeline = Pipeline.untrained(blueprint, settings._intake(), targets, weighted=False)
    teach(pipeline, spool, kept, settings.n_jobs)
    rows, labels = spool.read(held_out)
    _validate(pipeline, rows, labels, settings.precision, settings.n_jobs)
    teach(pipeline, spool, held_out, settings.n_jobs)
    return pipeline


def teach(pipeline: Pipeline, spool: Spool, pieces: Array, n_jobs: int | None) -> None:
    lessons = in_lessons(pieces)
    for lesson in track(lessons, "Training", len(lessons)):
        rows, labels = spool.read(lesson)
        with watch_progress(None):
            learn_more(pipeline, rows, Targets.of(labels, len(rows)), None, n_jobs)


def _validate(
    pipeline: Pipeline, rows: Rows, labels: list[Any], precision: float | None, n_jobs: int | None
) -> None:
    """Calibrate on the rows that it has not seen a copy of, and whose labels it knows."""
    columns = {label: column for column, label in enumerate(pipeline.classes.tolist())}
    truth = np.array([columns.get(label, -1) for label in labels], np.int64)
    fingerprints = pipeline.fingerprints_of(rows)
    fair = (truth >= 0) & ~pipeline.has_seen(fingerprints)
    scores = as_columns(pipeline.score(rows.take(np.flatnonzero(fair)), n_jobs).output)
    assessment = calibrate(pipeline, scores, truth[fair], None)
    if precision is not None:
        set_threshold(pipeline, precision, truth[fair], assessment, fingerprints[fair])
