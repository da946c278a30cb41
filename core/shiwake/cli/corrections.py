"""`--corrections`, for the commands that learn from labelled data."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake.cli.loading import read_data, read_in_batches
from shiwake.cli.terminal import note
from shiwake.labelling.corrections import Corrections
from shiwake.labelling.review_sheet import ReviewSheet, read_review_sheet, recognize_review_sheet

corrections_option = click.option(
    "--corrections",
    multiple=True,
    metavar="FILE",
    help="A reviewed list from audit, whose corrections are applied to DATA. Repeatable.",
)


def read_corrected(
    sources: Sequence[str],
    corrections: Sequence[str],
    models: Sequence[shiwake.TextClassifier],
    **reading: Any,
) -> shiwake.Dataset:
    """As `read_data`, with the corrections that were named or that are among the sources."""
    sources, sheets = _data_and_sheets(sources, corrections)
    data = read_data(sources, models, **reading)
    if sheets:
        found = Corrections(sheets, [data], reading["label_separator"])
        note(*found.notes)
        [data] = found.apply([data])
    return data


def read_corrected_batches(
    sources: Sequence[str],
    corrections: Sequence[str],
    models: Sequence[shiwake.TextClassifier],
    **reading: Any,
) -> Iterator[shiwake.Dataset]:
    """The same in batches. The data is read twice, since a later batch may have the row meant."""
    sources, sheets = _data_and_sheets(sources, corrections)
    if not sheets:
        return read_in_batches(sources, models, **reading)
    if any(source == "-" or Path(source).is_fifo() for source in sources):
        raise click.UsageError("To stream with corrections, give the data as a file, not a pipe.")
    batches = read_in_batches(sources, models, **reading)
    found = Corrections(sheets, batches, reading["label_separator"])
    note(*found.notes)
    return found.apply(read_in_batches(sources, models, **reading))


def _data_and_sheets(
    sources: Sequence[str], corrections: Sequence[str]
) -> tuple[Sequence[str], list[ReviewSheet]]:
    recognized = {source: recognize_review_sheet(source) for source in sources if sources[1:]}
    data = [source for source in sources if not recognized.get(source)]
    if not data:
        raise click.UsageError("These are all lists from audit. Give the audited data too.")
    return data, [*filter(None, recognized.values()), *map(read_review_sheet, corrections)]
