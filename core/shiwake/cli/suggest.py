"""`shiwake suggest`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import counted, listed
from shiwake.cli.loading import load_model, read_data
from shiwake.cli.options import count_option, jobs_options, reading_options, warn_if_given
from shiwake.cli.results import ResultWriter, result_options
from shiwake.cli.scores import warn_if_no_fingerprints
from shiwake.cli.sheet_to_label import label_columns, refuse_filled_sheet, write_sheet_to_label
from shiwake.cli.terminal import note, progress
from shiwake.errors import DataError


@click.command()
@click.argument("paths", metavar="[MODEL] DATA", nargs=-1, required=True)
@count_option("-n", "count", default=100, help="How many rows to choose.")
@result_options
@click.option("--preset", metavar="NAME", help="With no model: whose features tell rows apart.")
@click.option("--seed", type=click.IntRange(min=0), metavar="N", help="With no model.")
@click.option("--trust", multiple=True, metavar="TYPE", help="As for predict. Repeatable.")
@jobs_options
@reading_options
def suggest(
    paths: Sequence[str],
    count: int,
    output: Path | None,
    format_name: str | None,
    overwrite: bool,
    preset: str | None,
    seed: int | None,
    trust: Sequence[str],
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """Gives rows of DATA with an empty label column. Fill it in, and give the file to train beside
    the older ones. A quarter are drawn at random, to measure the next model on. With no MODEL, the
    rows are a varied first batch.
    """
    from shiwake.labelling.choosing import suggest_with_sample

    *model_files, source = paths
    if model_files[1:] or source.endswith(".shiwake"):
        raise click.UsageError("Give a MODEL and then one DATA, or DATA alone for a first batch.")
    if model_files and (preset or seed is not None):
        raise click.UsageError("--preset and --seed are for a first batch, which takes no MODEL.")
    writer = ResultWriter.choose(output, format_name, paths, overwrite=overwrite)
    refuse_filled_sheet(writer, overwrite=overwrite)
    if model_files:
        model = load_model(Path(model_files[0]), trust, n_jobs)
        warn_if_no_fingerprints(model, "and may choose some again")
    else:
        warn_if_given("with no MODEL", "trust")
        model = shiwake.TextClassifier(preset, random_state=seed or 0, n_jobs=n_jobs)
    data = read_data([source], [model], labelled="optional", **reading)
    labels, given = label_columns(data, model, reading["label_column"])
    labelled = [position for position, value in enumerate(given) if value is not None]
    if labelled:
        note(f"Passed over {counted(len(labelled), 'row')} with a label in {listed(labels)}.")
    with progress("Choosing"):
        if model_files:
            chosen, drawn = suggest_with_sample(model, data, count, labelled)
            choosers = ["chance" if row in drawn else "model" for row in chosen]
        else:  # No label had a part in the choice, so a model can be measured on any of them.
            chosen, choosers = shiwake.suggest(model, data, count, skip=labelled), []
    if len(chosen) < count:
        _explain_shortfall(len(chosen), labels[0] if labelled else None)
    write_sheet_to_label(writer, data.take(chosen), labels, model, {}, choosers)


def _explain_shortfall(found: int, label: str | None) -> None:
    cause = "blank, a copy of another, labelled already, or known to the model"
    if found:
        note(f"Found only {counted(found, 'row')} to label. Every other is {cause}.")
        return
    advice = (
        f" If {label!r} is not the label, name another column, or a new one, with --label-column."
    )
    raise DataError(f"There is nothing to label: every row is {cause}.{advice if label else ''}")
