"""The options that several commands share, and what is done with them."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import click

import shiwake
from shiwake._util.cluster import on_cluster
from shiwake._util.wording import listed
from shiwake.cli.terminal import note, progress
from shiwake.errors import DataError
from shiwake.reading.batching import BATCH_ROWS

Command = TypeVar("Command", bound=Callable[..., Any])

SCORES_AT_ONCE = 2_000_000

FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)


def typed_text(argument: str) -> str:
    """Restore UTF-8 that an ASCII locale has handed over as escaped bytes."""
    return re.sub(
        r"[\udc80-\udcff]+",
        lambda run: run[0].encode(errors="surrogateescape").decode(errors="replace"),
        argument,
    )


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


reading_options = together(
    click.option(
        "--text-column",
        type=typed_text,
        multiple=True,
        metavar="NAME",
        help="The column of text. Repeat it to join several.",
    ),
    click.option("--label-column", type=typed_text, metavar="NAME", help="The column of labels."),
    click.option(
        "--label-separator",
        type=typed_text,
        metavar="TEXT",
        help="What stands between several labels in one cell.",
    ),
    click.option("--encoding", metavar="NAME", help="Such as cp932. Detected if left out."),
    click.option("--sheet", type=typed_text, metavar="NAME", help="The sheet of a workbook."),
    click.option("--reader", metavar="NAME", help="The format of the data, if its name misleads."),
)
model_options = together(
    click.argument("model_file", metavar="MODEL", type=FILE),
    click.option(
        "--trust",
        multiple=True,
        metavar="TYPE",
        help="Let the model hold this foreign type. Repeatable.",
    ),
)
text_options = together(
    click.argument("source", metavar="[FILE]", required=False),
    click.option(
        "--text",
        "texts",
        type=typed_text,
        multiple=True,
        metavar="TEXT",
        help="Take this text instead of a file. Repeatable.",
    ),
)
report_options = together(
    click.option("--json", "in_json", is_flag=True, help="Give everything as JSON."),
    click.option("--all", "in_full", is_flag=True, help="Show long tables in full."),
)


def _join_cluster(context: click.Context, _option: object, address: str | None) -> None:
    if address is not None:
        import logging

        context.with_resource(on_cluster(address))
        # It logs tracebacks for failures that are then told in one line.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)


jobs_option = together(
    click.option(
        "--jobs", "n_jobs", type=int, metavar="N", help="The most cores to use. All, if left out."
    ),
    click.option(
        "--scheduler",
        callback=_join_cluster,
        expose_value=False,
        metavar="ADDRESS",
        help="Send the work to this Dask cluster.",
    ),
)


def sources_of(source: str | None, texts: Sequence[str]) -> list[str]:
    """What `text_options` ask to be read: nothing, if the texts were typed."""
    if texts and source:
        raise click.UsageError("Give a FILE or --text, not both.")
    if not texts and not source and sys.stdin.isatty():
        raise click.UsageError("Give a FILE to classify, or --text.")
    return [] if texts else [source or "-"]


def read_data(
    sources: Sequence[str], models: Iterable[shiwake.TextClassifier] = (), **reading: Any
) -> shiwake.Dataset:
    """Read as `reading_options` ask, with what the models need, and pass on the reader's notes.

    Each of the models, fitted or not, takes the result wherever it takes texts.
    """
    with progress("Reading"):
        data = shiwake.read(*sources, **_for_models(models, reading))
    note(*data.notes)
    return data


def read_batches(
    sources: Sequence[str], models: Sequence[shiwake.TextClassifier], **reading: Any
) -> Iterator[shiwake.Dataset]:
    """As `read_data`, in batches. By the time it returns, the sources have been checked."""
    batches = shiwake.read_batches(*sources, **_for_models(models, reading))
    with progress("Reading"):
        first = next(batches)
    note(*first.notes)
    return (_checked(batch, models) for batch in chain(iter([first]), batches))


def rows_at_once(model: shiwake.TextClassifier) -> int:
    """How many rows to classify in a batch, each of which gets a score for every label."""
    return min(BATCH_ROWS, SCORES_AT_ONCE // len(model.classes_))


def _for_models(
    models: Iterable[shiwake.TextClassifier], reading: dict[str, Any]
) -> dict[str, Any]:
    schemas = [model.schema for model in models]
    fields = [name for schema in schemas for name in schema.field_names]
    choices = {schema.text_columns for schema in schemas}
    agreed = choices.pop() if len(choices) == 1 else None
    return reading | {"fields": fields, "text_column": reading.get("text_column") or agreed}


def _checked(batch: shiwake.Dataset, models: Sequence[shiwake.TextClassifier]) -> shiwake.Dataset:
    """Try the rows here, where a fault in them can still be given a place."""
    with faults_placed(batch):
        for model in models:
            model.schema.rows(batch)
    return batch


@contextmanager
def faults_placed(batch: shiwake.Dataset) -> Iterator[None]:
    """A model counts positions within a batch, so say where that batch starts."""
    try:
        yield
    except DataError as error:
        if len(batch) == batch.total:
            raise
        start = f"row {batch.row_numbers[0]:,} of {batch.files[0]}"
        raise DataError(f"In the batch that starts at {start}: {error}") from error


def typed_rows(texts: Sequence[str], model: shiwake.TextClassifier) -> shiwake.Rows:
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
    model = shiwake.load(model_file, trusted=list(trust))
    model.n_jobs = n_jobs
    return model
