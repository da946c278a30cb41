"""`shiwake train`"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import counted, listed
from shiwake.cli.holdout import HoldoutRequest, holdout_options
from shiwake.cli.loading import read_data, read_in_batches
from shiwake.cli.options import OUTPUT, data_argument, reading_options, refuse_standard_output
from shiwake.cli.scores import format_validation, report_threshold, require_promise
from shiwake.cli.settings import pop_model, settings_options
from shiwake.cli.terminal import note, progress, say
from shiwake.data.labels import CLASS_LIMIT, sorted_classes
from shiwake.errors import DataError
from shiwake.writing.destination import check_destination

# With fewer rows than this, one example of each class may well be what was meant.
ROWS_TO_EXPECT_REPEATS = 50
NEARLY_ALL = 0.8


@click.command()
@data_argument
@click.option("-o", "--output", type=OUTPUT, required=True, help="Where to save the model.")
@settings_options
@holdout_options
@reading_options
def train(sources: Sequence[str], output: Path, **options: Any) -> None:
    """Learn from labelled text, and save the model.

    DATA is a file, a folder with a folder for each class, or - for standard input.

    `shiwake plugins list` shows the names of components. Their options go in brackets:

    \b
        --classifier 'svm(C=2, kernel="linear")'
    """
    refuse_standard_output(output)
    holdout = HoldoutRequest.pop(options)
    check_destination(output, [*sources, options["config"], holdout.source])
    model = pop_model(options)
    held_out = holdout.arguments([model], options)
    if model.streams:
        batches = read_in_batches(sources, [model], **options)
        with progress("Training"):
            model.fit_batches(_with_labels_checked(holdout.watch(batches)), **held_out)
    else:
        if model.preset and shiwake.TextClassifier(model.preset).streams:
            note("With these components or fields it cannot stream, so it holds every row.")
        [data] = _with_labels_checked(holdout.watch([read_data(sources, [model], **options)]))
        with progress("Training"):
            model.fit(data, data.labels, **held_out)
    require_promise(model)
    model.save(output)
    note(*model.describe(words=0)["notes"])
    report_training(model)
    say(f"Saved the model to {output}")


def report_training(model: shiwake.TextClassifier) -> None:
    rows = model.pipeline_.rows
    say(f"Learned {counted(len(model.classes_), 'label')} from {counted(rows, 'row')}.")
    if names := model.schema.field_names:
        beside = "and no text" if model.schema.text_columns == () else "beside the text"
        say(f"Used {counted(len(names), 'field')} {beside}: {listed(names, 8)}.")
    say(*format_validation(model.validation_, multilabel=model.multilabel_))
    report_threshold(model)


def _with_labels_checked(batches: Iterable[shiwake.Dataset]) -> Iterator[shiwake.Dataset]:
    """The labels are checked after the last batch, since each batch may well have only one."""
    label_sets, labels = Counter[frozenset[Any]](), set[Any]()
    for batch in batches:
        in_batch = Counter(
            frozenset(label if isinstance(label, list) else [label]) for label in batch.labels
        )
        label_sets.update(in_batch)
        labels.update(*in_batch)
        if len(labels) > CLASS_LIMIT:  # To go on would only fill the memory.
            _check_labels(label_sets)
            sorted_classes(list(labels))
        yield batch
    _check_labels(label_sets)


def _check_labels(label_sets: Counter[frozenset[Any]]) -> None:
    """Refuse labels that are far more likely the wrong column than a task to learn."""
    if len(label_sets) == 1:
        [only] = label_sets
        raise DataError(
            f"Every row has the same label, {listed(only)}, so there is nothing to tell apart. "
            "Either the data holds only one class, or another column has the labels: "
            "name it with --label-column."
        )
    rows, uses = label_sets.total(), Counter(chain.from_iterable(label_sets))
    once = (label_set for label_set, count in label_sets.items() if label_set and count == 1)
    unique = [label_set for label_set in once if all(uses[label] == 1 for label in label_set)]
    if rows >= ROWS_TO_EXPECT_REPEATS and len(unique) >= NEARLY_ALL * rows:
        raise DataError(
            f"{len(unique):,} of the {rows:,} rows have a label of their own, such as "
            f"{listed(unique[0], 1)}. That column probably holds IDs or free text: "
            "name the right one with --label-column, or use --label-separator if a cell holds "
            "several labels."
        )
