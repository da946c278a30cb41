"""`shiwake train`"""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import counted, listed
from shiwake.cli.corrections import corrections_option, read_corrected, read_corrected_batches
from shiwake.cli.holdout import HoldoutRequest, holdout_options
from shiwake.cli.label_checks import with_labels_checked
from shiwake.cli.options import OUTPUT, check_model_output, data_argument, reading_options
from shiwake.cli.scores import format_validation, report_threshold, require_promise
from shiwake.cli.settings import pop_model, settings_options
from shiwake.cli.terminal import note, progress, say
from shiwake.writing.destination import check_destination


@click.command()
@data_argument
@click.option("-o", "--output", type=OUTPUT, required=True, help="Where to save the model.")
@corrections_option
@settings_options
@holdout_options
@reading_options
def train(sources: Sequence[str], output: Path, corrections: Sequence[str], **options: Any) -> None:
    """DATA is a file, a folder with a folder for each class, or - for standard input.

    `shiwake plugins list` shows the names of components. Their options go in brackets:

    \b
        --classifier 'svm(C=2, kernel="linear")'
    """
    holdout = HoldoutRequest.pop(options)
    check_destination(output, [*sources, *corrections, options["config"], holdout.source])
    check_model_output(output)
    model = pop_model(options)
    if model.streams:
        batches = read_corrected_batches(sources, corrections, [model], **options)
        held_out = holdout.arguments(first := next(batches), [model], options)
        batches = chain(iter([first]), batches)
        del first  # Or it would stay in memory beside all the others.
        with progress("Training"):
            model.fit_batches(with_labels_checked(holdout.watch(batches)), **held_out)
    else:
        if model.preset and shiwake.TextClassifier(model.preset).streams:
            note("With these components or fields it cannot stream, so it holds every row.")
        data = read_corrected(sources, corrections, [model], **options)
        [data] = with_labels_checked(holdout.watch([data]))
        held_out = holdout.arguments(data, [model], options)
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
