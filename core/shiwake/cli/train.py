"""`shiwake train`"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import counted, listed
from shiwake.cli.options import OUTPUT, read_batches, read_data, reading_options
from shiwake.cli.scores import format_validation
from shiwake.cli.settings import settings_options, take_model
from shiwake.cli.terminal import note, progress, say
from shiwake.data.labels import CLASS_LIMIT, sorted_classes
from shiwake.errors import DataError
from shiwake.evaluation.thresholds import format_promise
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
    if model.streams:
        batches = read_batches(sources, [model], **options)
        with progress("Training"):
            model.fit_batches(_with_labels_checked(batches)).save(output)
    else:
        if model.preset and shiwake.TextClassifier(model.preset).streams:
            note("With these components or fields it cannot stream, so it holds every row.")
        [data] = _with_labels_checked([read_data(sources, [model], **options)])
        with progress("Training"):
            model.fit(data, data.labels).save(output)
    note(*model.describe(words=0)["notes"])
    report_training(model)
    say(f"Saved the model to {output}")


def report_training(model: shiwake.TextClassifier) -> None:
    rows = model.pipeline_.rows
    say(f"Learned {counted(len(model.classes_), 'label')} from {counted(rows, 'row')}.")
    if names := model.schema.field_names:
        beside = "and no text" if model.schema.text_columns == () else "beside the text"
        say(f"Used {counted(len(names), 'field')} {beside}: {listed(names, 8)}.")
    for line in format_validation(model.validation_, multilabel=model.multilabel_):
        say(line)
    report_promise(model)


def report_promise(model: shiwake.TextClassifier) -> None:
    if model.promise_ and model.promise_["min_confidence"]:  # Otherwise `fit` has warned.
        for line in format_promise(model.promise_):
            say(line)


def _with_labels_checked(batches: Iterable[shiwake.Dataset]) -> Iterator[shiwake.Dataset]:
    """The labels are judged after the last batch, since each batch may well have only one."""
    answers, labels = Counter[frozenset[Any]](), set[Any]()
    for batch in batches:
        its_answers = Counter(
            frozenset(label if isinstance(label, list) else [label]) for label in batch.labels
        )
        answers.update(its_answers)
        labels.update(*its_answers)
        if len(labels) > CLASS_LIMIT:  # To go on would only fill the memory.
            _check_labels(answers)
            sorted_classes(list(labels))
        yield batch
    _check_labels(answers)


def _check_labels(answers: Counter[frozenset[Any]]) -> None:
    """Refuse labels that are far more likely the wrong column than a task to learn."""
    if len(answers) == 1:
        [only] = answers
        raise DataError(
            f"Every row has the same label, {listed(only)}, so there is nothing to tell apart. "
            "Either the data holds only one class, or another column has the labels: "
            "name it with --label-column."
        )
    rows, uses = answers.total(), Counter(label for answer in answers for label in answer)
    once = (answer for answer, count in answers.items() if answer and count == 1)
    lone = [answer for answer in once if all(uses[label] == 1 for label in answer)]
    if rows >= ROWS_TO_EXPECT_REPEATS and len(lone) >= NEARLY_ALL * rows:
        raise DataError(
            f"{len(lone):,} of the {rows:,} rows have a label of their own, such as "
            f"{listed(lone[0], 1)}. That column probably holds IDs or free text: "
            "name the right one with --label-column, or use --label-separator if a cell holds "
            "several labels."
        )
