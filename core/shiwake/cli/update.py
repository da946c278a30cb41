"""`shiwake update`"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.files import atomic_write, locked
from shiwake._util.wording import counted, listed
from shiwake.cli.label_checks import with_labels_checked
from shiwake.cli.loading import load_model, read_in_batches
from shiwake.cli.options import (
    OUTPUT,
    check_model_output,
    data_argument,
    jobs_options,
    model_options,
    reading_options,
)
from shiwake.cli.terminal import note, progress, say, warn
from shiwake.errors import FileError
from shiwake.storage import save
from shiwake.writing.destination import check_destination


@click.command()
@model_options
@data_argument
@click.option("-o", "--output", type=OUTPUT, help="Save here, and leave MODEL as it is.")
@jobs_options
@reading_options
def update(
    model_file: Path,
    trust: Sequence[str],
    sources: Sequence[str],
    output: Path | None,
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """It takes a model of the preset incremental or streaming. DATA holds only the new rows."""
    check_model_output(output)
    check_destination(output := output or model_file, sources)
    if output.exists() and not os.access(output, os.W_OK):
        raise FileError(f"Cannot write {output}: it is read-only. Save elsewhere with -o.")
    repeats = 0

    def batches() -> Iterator[shiwake.Dataset]:
        """A generator, so that nothing is read if the model cannot be updated."""
        nonlocal repeats
        for batch in with_labels_checked(read_in_batches(sources, [model], **reading), model):
            repeats += int(model.has_seen(batch).sum())
            yield batch

    with locked(output, on_wait=lambda: note(f"Waiting for another update of {output} to end.")):
        version = _version_of(output)
        model = load_model(model_file, trust, n_jobs)
        rows, labels = model.pipeline_.rows, set(model.classes_.tolist())
        with progress("Training"):
            model.update(batches())
        with atomic_write(output) as file:
            save(model.settings, model.pipeline_, file)
            if _version_of(output) != version:
                raise FileError(
                    f"{output} changed meanwhile, so nothing was saved. Run this again."
                )
    if repeats:
        warn(
            f"The model had already learned {repeats:,} of these rows, "
            "and keeps the old lesson beside the new. To correct a label, train anew."
        )
    total = model.pipeline_.rows
    say(f"Learned {counted(total - rows, 'more row')}, which makes {total:,}.")
    if new := [label for label in model.classes_.tolist() if label not in labels]:
        say(f"{counted(len(new), 'new label')}: {listed(new, 8)}.")
    say(f"Saved the model to {output}", "Next: measure it on new rows with `shiwake evaluate`.")


def _version_of(path: Path) -> tuple[int, int] | None:
    """The inode and modification time, to notice a program that takes no lock, such as cp."""
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None
