"""`shiwake train`"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake.cli.options import OUTPUT, read_data, reading_options
from shiwake.cli.scores import spell_validation
from shiwake.cli.settings import settings_options, take_model
from shiwake.cli.terminal import note, progress, say
from shiwake.errors import DataError
from shiwake.promise import spell_promise
from shiwake.reading import counted, listed
from shiwake.writing import check_destination

# With fewer rows than this, one example of each class may well be what was meant.
ROWS_TO_EXPECT_REPEATS = 50
NEARLY_ALL = 0.8


@click.command()
@click.argument("sources", metavar="DATA...", nargs=-1, required=True)
@click.option("-o", "--output", type=OUTPUT, required=True, help="Where to save the model.")
@settings_options
@reading_options
def train(sources: Sequence[str], output: Path, **options: Any) -> None:
    """Learn from labelled text, and save the model.

    DATA is a file, a folder with a folder for each class, or - for standard input.

    `shiwake plugins list` shows the names of components. Their options go in brackets:

    \b
        --classifier 'svm(C=2, kernel="linear")'
    """
    if output == Path("-"):
        raise click.UsageError("A model cannot go to standard output. Give -o a file name.")
    check_destination(output, [*sources, *filter(None, [options["config"]])])
    model = take_model(options)
    data = read_data(sources, [model], **options)
    _check_labels(data.labels)
    with progress("Training"):
        model.fit(data, data.labels).save(output)
    note(*model.describe(words=0)["notes"])
    report_training(model, data)
    say(f"Saved the model to {output}")


def report_training(model: shiwake.TextClassifier, data: shiwake.Dataset) -> None:
    say(f"Learned {counted(len(model.classes_), 'label')} from {counted(len(data), 'row')}.")
    if names := model.intake.field_names:
        beside = "and no text" if model.intake.text_columns == () else "beside the text"
        say(f"Used {counted(len(names), 'field')} {beside}: {listed(names, 8)}.")
    for line in spell_validation(model.validation_, multilabel=model.multilabel_):
        say(line)
    if model.promise_ and model.promise_["min_confidence"]:  # Otherwise `fit` has warned.
        for line in spell_promise(model.promise_):
            say(line)


def _check_labels(labels: Sequence[Any]) -> None:
    """Refuse labels that are far more likely the wrong column than a task to learn."""
    rows = [frozenset(label if isinstance(label, list) else [label]) for label in labels]
    if len(set(rows)) == 1:
        raise DataError(
            f"Every row has the same label, {listed(rows[0])}, so there is nothing to tell apart. "
            "Either the data holds only one class, or another column has the labels: "
            "name it with --label-column."
        )
    uses = Counter(label for row in rows for label in row)
    lone = [row for row in rows if row and all(uses[label] == 1 for label in row)]
    if len(rows) >= ROWS_TO_EXPECT_REPEATS and len(lone) >= NEARLY_ALL * len(rows):
        raise DataError(
            f"{len(lone):,} of the {len(rows):,} rows have a label of their own, such as "
            f"{listed(lone[0], 1)}. That column probably holds IDs or free text: "
            "name the right one with --label-column, or use --label-separator if a cell holds "
            "several labels."
        )
