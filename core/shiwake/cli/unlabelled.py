"""The options of `train` for data that has few labels, or none."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import counted, listed
from shiwake.cli.loading import read_data
from shiwake.cli.options import combine_options
from shiwake.cli.terminal import note
from shiwake.errors import DataError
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
            data = _read_other(source, model, reading, is_alone=not training_sources)
        parts.append(model.schema.rows(data))
    return shiwake.Rows.concatenate(parts) if parts else None


def _read_other(
    source: str, model: shiwake.TextClassifier, reading: dict[str, Any], *, is_alone: bool
) -> shiwake.Dataset:
    """Columns, sheets and an encoding that were named for the training files may not suit it."""
    options = {name: value for name, value in reading.items() if name not in _ABOUT_LABELS}
    tries = [options]
    if not (is_alone or source == "-"):
        for unnamed in {"text_column": (), "sheet": ()}, {"encoding": None}:
            if any(options[name] for name in unnamed):
                tries += [each | unnamed for each in tries]
    for each in tries[:-1]:
        with suppress(DataError):
            data = read_data([source], [model], quietly=True, labelled=False, **each)
            break
    else:
        data = read_data([source], [model], quietly=True, labelled=False, **tries[-1])
    note(*(each for each in data.notes if is_alone or "is for no workbook" not in each))
    return data


def with_labels(
    sources: Sequence[str],
    unlabelled: Sequence[str],
    model: shiwake.TextClassifier,
    reading: dict[str, Any],
) -> list[str]:
    """The training files, less any that is given as unlabelled too and has no label yet."""
    both = {Path(source).resolve() for source in unlabelled if source != "-"}
    options = reading | {"categories": None, "labelled": "optional"}
    return [
        source
        for source in sources
        if Path(source).resolve() not in both
        or any(x is not None for x in read_data([source], [model], quietly=True, **options).labels)
    ]


def read_described(path: Path | None, training: shiwake.Dataset) -> dict[Any, list[str]] | None:
    if path is None:
        return None
    labels = chain.from_iterable(x if isinstance(x, list) else [x] for x in training.labels)
    described = read_descriptions(path, list(dict.fromkeys(labels)))
    if not training.labels:
        note(f"Read these categories from {path}: {listed(described, 12)}.")
    return described or None


def mention_unlabelled(data: shiwake.Dataset, sources: Sequence[str]) -> None:
    if data.unlabelled >= max(FEWEST_TO_MENTION, len(data)):
        file = shlex.quote(sources[0]) if len(sources) == 1 and "-" not in sources else "FILE"
        note(
            f"The {counted(data.unlabelled, 'row')} with no label could help too. To try that, "
            f"give --unlabelled {file}."
        )
