"""`shiwake update`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake.cli.options import (
    OUTPUT,
    jobs_option,
    load_model,
    model_options,
    read_batches,
    reading_options,
)
from shiwake.cli.terminal import note, progress, say
from shiwake.reading import counted, listed
from shiwake.training import check_can_learn_more
from shiwake.writing import check_destination


@click.command()
@model_options
@click.argument("sources", metavar="DATA...", nargs=-1, required=True)
@click.option("-o", "--output", type=OUTPUT, help="Save here, and leave MODEL as it is.")
@jobs_option
@reading_options
def update(
    model_file: Path,
    trust: Sequence[str],
    sources: Sequence[str],
    output: Path | None,
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """Teach a saved model more rows, with new words and labels.

    It takes a model of the preset incremental or streaming. DATA holds only the new rows.
    """
    if output == Path("-"):
        raise click.UsageError("A model cannot go to standard output. Give -o a file name.")
    check_destination(output := output or model_file, sources)
    model = load_model(model_file, trust, n_jobs)
    check_can_learn_more(model.pipeline_)  # Before a long file is read for nothing.
    rows, labels, repeats = model.pipeline_.rows, set(model.classes_.tolist()), 0

    def with_repeats_counted(batch: shiwake.Dataset) -> shiwake.Dataset:
        nonlocal repeats
        repeats += int(model.has_seen(batch).sum())
        return batch

    batches = read_batches(sources, [model], **reading)
    with progress("Training"):
        model.update(map(with_repeats_counted, batches)).save(output)
    if repeats:
        note(
            f"The model had already learned {repeats:,} of these rows, "
            "and keeps the old lesson beside the new. To correct a label, train anew."
        )
    total = model.pipeline_.rows
    say(f"Learned {counted(total - rows, 'more row')}, which makes {total:,}.")
    if new := [label for label in model.classes_.tolist() if label not in labels]:
        say(f"{counted(len(new), 'new label')}: {listed(new, 8)}.")
    say(f"Saved the model to {output}")
