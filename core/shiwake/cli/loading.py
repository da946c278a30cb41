"""Loads the data and the model that a command was given."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import listed
from shiwake.cli.options import FILE_OPTIONS, warn_if_given
from shiwake.cli.terminal import note, progress, warn
from shiwake.cli.unchecked import UNCHECKED, are_groups
from shiwake.data.text_columns import format_stand_in, is_plain_text
from shiwake.errors import DataError
from shiwake.evaluation.groups import ReaderGroups
from shiwake.evaluation.picked import caution_of_picked
from shiwake.reading.answers import answers_of, without_answered
from shiwake.reading.batching import BATCH_ROWS
from shiwake.writing.destination import check_destination

SCORES_PER_BATCH = 2_000_000


def sources_of(source: str | None, texts: Sequence[str]) -> list[str]:
    """What `text_options` ask to be read: nothing, if the texts were typed."""
    if texts and source:
        raise click.UsageError("Give a FILE or --text, not both.")
    if texts:
        warn_if_given("with --text", *FILE_OPTIONS, "label_column")
    if not texts and not source and sys.stdin.isatty():
        raise click.UsageError("Give a FILE to classify, or --text.")
    return [] if texts else [source or "-"]


def read_data(
    sources: Sequence[str],
    models: Iterable[shiwake.TextClassifier] = (),
    *,
    quietly: bool = False,
    **reading: Any,
) -> shiwake.Dataset:
    """Read as `reading_options` ask, with what the models need, and pass on the reader's notes.

    Each of the models, fitted or not, takes the result wherever it takes texts.
    """
    models = list(models)
    options = _read_options(sources, models, reading)
    with progress("Reading"):
        data = shiwake.read(*sources, **options)
    if not quietly:
        _note_reading(data, options["trained_text"])
    return _settled(data, models)


def read_in_batches(
    sources: Sequence[str], models: Sequence[shiwake.TextClassifier], **reading: Any
) -> Iterator[shiwake.Dataset]:
    """As `read_data`, in batches. By the time it returns, the sources have been checked."""
    options = _read_options(sources, models, reading)
    batches = shiwake.read_batches(*sources, **options)
    with progress("Reading"):
        first = next(batches)
    _note_reading(first, options["trained_text"])
    return (_validated(_settled(batch, models), models) for batch in chain(iter([first]), batches))


def read_beside(
    source: str,
    training: shiwake.Dataset,
    models: Iterable[shiwake.TextClassifier],
    reading: dict[str, Any],
) -> shiwake.Dataset:
    """Read rows to score, with their labels spelled as those of the training rows are."""
    labels = chain.from_iterable(x if isinstance(x, list) else [x] for x in training.labels)
    data = read_data([source], models, trained_labels=dict.fromkeys(labels), **reading)
    [data] = warning_of_picked([data])
    return data


def warning_of_picked(batches: Iterable[shiwake.Dataset]) -> Iterator[shiwake.Dataset]:
    """Pass on rows that are all to be scored, and then warn if some are no fair sample."""
    count = 0
    for batch in batches:
        count += len(ReaderGroups.of(batch).picked)
        yield batch
    if count:
        warn(caution_of_picked(count))


def batch_rows_for(model: shiwake.TextClassifier) -> int:
    """How many rows to classify in a batch, each of which gets a score for every label."""
    return min(BATCH_ROWS, SCORES_PER_BATCH // len(model.classes_))


def _read_options(
    sources: Sequence[str], models: Sequence[shiwake.TextClassifier], reading: dict[str, Any]
) -> dict[str, Any]:
    _protect_label_files(reading)
    if reading.get("labelled", True) is True:
        _mention_answers(sources)
    schemas = [model.schema for model in models]
    fields = [name for schema in schemas for name in schema.field_names]
    choices = {schema.text_columns for schema in schemas}
    is_trained = any(model.__sklearn_is_fitted__() for model in models)
    named = reading.get("text_column") or None
    if named is None and len(choices) == 1 and (choices == {()} or not is_trained):
        named = choices.pop()
    own = (x.schema.text_columns for x in models if x.__sklearn_is_fitted__() and named is None)
    trained = next(filter(None, own), ())
    if all(map(str.isdecimal, trained)) and any(Path(x).suffix in ("", ".txt") for x in sources):
        trained = ()  # Positions would cut lines of plain text at their commas.
    labels = [
        x for model in models if model.__sklearn_is_fitted__() for x in model.classes_.tolist()
    ]
    chosen = {"fields": fields, "text_column": named, "trained_text": trained}
    chosen["trained_label_columns"] = next(filter(None, (x.label_columns for x in schemas)), ())
    return reading | chosen | {"trained_labels": [*labels, *reading.get("trained_labels", ())]}


def _protect_label_files(reading: dict[str, Any]) -> None:
    """They are inputs too, whichever command is running."""
    if files := list(filter(None, map(reading.get, ("label_map", "categories")))):
        for output in map(click.get_current_context().params.get, ("output", "report_file")):
            if output and output.exists():
                check_destination(output, files)


def _mention_answers(sources: Sequence[str]) -> None:
    for source in without_answered(sources):
        if answers := answers_of(source):
            warn(f"{source} lacks the answers in {answers}. Give that file instead.")


def _note_reading(data: shiwake.Dataset, trained: Sequence[str]) -> None:
    choices = [] if is_plain_text(data.columns) else data.text_choices
    note(*data.notes)
    if are_groups(data):
        warn(f"{UNCHECKED}. A score on them is only agreement with the groups.")
    warn(*filter(None, (format_stand_in(choice, trained) for choice in choices)))


def _settled(data: shiwake.Dataset, models: Sequence[shiwake.TextClassifier]) -> shiwake.Dataset:
    """Rows that were read for a single trained model need not have their text found again."""
    is_for_one = len(models) == 1 and models[0].__sklearn_is_fitted__()
    return replace(data, text_was_named=True) if is_for_one else data


def _validated(batch: shiwake.Dataset, models: Sequence[shiwake.TextClassifier]) -> shiwake.Dataset:
    """Convert the rows now, while an error can still name their file and row."""
    with errors_located(batch):
        for model in models:
            model.schema.rows(batch)
    return batch


@contextmanager
def errors_located(batch: shiwake.Dataset) -> Iterator[None]:
    """A model counts positions within a batch, so say where that batch starts."""
    try:
        yield
    except DataError as error:
        if len(batch) == batch.total:
            raise
        start = f"row {batch.row_numbers[0]:,} of {batch.files[0]}"
        raise DataError(f"In the batch that starts at {start}: {error}") from error


def rows_of_texts(texts: Sequence[str], model: shiwake.TextClassifier) -> shiwake.Rows:
    """What `--text` gave, as rows whose fields are all missing."""
    names = model.schema.field_names
    if names and model.schema.text_columns == ():
        raise click.UsageError(f"This model reads no text. Give a FILE with {listed(names, 5)}.")
    if names:
        note(f"--text gives no value for {listed(names, 5)}. A FILE can.")
    return shiwake.Rows.of(texts, {name: [None] * len(texts) for name in names})


def load_model(
    model_file: Path, trust: Sequence[str], n_jobs: int | None = None
) -> shiwake.TextClassifier:
    return shiwake.load(model_file, trusted=list(trust), n_jobs=n_jobs)
