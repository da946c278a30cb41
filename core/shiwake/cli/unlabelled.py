"""The options of `train` for data that has few labels, or none."""

import shlex
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import counted
from shiwake.cli.loading import read_data
from shiwake.cli.options import combine_options
from shiwake.cli.terminal import note
from shiwake.reading.labels.descriptions import read_descriptions

FEWEST_TO_MENTION = 100

_ABOUT_LABELS = ("label_column", "label_map", "categories", "levels", "label_separator")

unlabelled_options = combine_options(
    click.option(
        "--unlabelled",
        multiple=True,
        metavar="FILE",
        help="Texts to learn from too. Of DATA itself, the rows with no label. Repeatable.",
    ),
    click.option(
        "--teacher",
        metavar="PRESET",
        help="Such as semantic: it labels the unlabelled rows, and is not saved.",
    ),
)


def read_unlabelled(
    sources: Sequence[str],
    training_sources: Sequence[str],
    model: shiwake.TextClassifier,
    reading: dict[str, Any],
) -> shiwake.Rows | None:
    """The rows of these files, less the labelled ones of any that is a training file too."""
    if "-" in sources and "-" in training_sources:
        raise click.UsageError("Standard input can be read only once. Give the data as a file.")
    parts, trained = [], {Path(source).resolve() for source in training_sources}
    for source in sources:
        if Path(source).resolve() in trained:
            data = read_data([source], [model], quietly=True, labelled="optional", **reading)
            data = data.take([row for row, label in enumerate(data.labels) if label is None])
        else:
            options = {name: value for name, value in reading.items() if name not in _ABOUT_LABELS}
            data = read_data([source], [model], labelled=False, **options)
        parts.append(model.schema.rows(data))
    return shiwake.Rows.concatenate(parts) if parts else None


def read_described(path: Path | None, training: shiwake.Dataset) -> dict[Any, list[str]] | None:
    if path is None:
        return None
    labels = chain.from_iterable(x if isinstance(x, list) else [x] for x in training.labels)
    return read_descriptions(path, list(dict.fromkeys(labels))) or None


def mention_unlabelled(data: shiwake.Dataset, sources: Sequence[str]) -> None:
    if data.unlabelled >= max(FEWEST_TO_MENTION, len(data)):
        file = shlex.quote(sources[0]) if len(sources) == 1 and "-" not in sources else "FILE"
        note(
            f"The {counted(data.unlabelled, 'row')} with no label could help too. To try that, "
            f"give --unlabelled {file}."
        )
