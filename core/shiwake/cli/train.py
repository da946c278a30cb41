"""`shiwake train`"""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import Detail, counted, listed
from shiwake.answers.file import is_answer_file
from shiwake.cli.advice import next_step
from shiwake.cli.corrections import corrections_option, read_corrected, read_corrected_batches
from shiwake.cli.holdout import HoldoutRequest, holdout_options
from shiwake.cli.label_checks import with_labels_checked
from shiwake.cli.options import (
    FILE_OPTIONS,
    LABEL_OPTIONS,
    OUTPUT,
    check_model_output,
    reading_options,
    warn_if_given,
)
from shiwake.cli.scores import format_verdict, require_promise
from shiwake.cli.settings import pop_model, settings_options
from shiwake.cli.terminal import note, progress, say, warn
from shiwake.cli.unchecked import UNMEASURED, leave_unmeasured
from shiwake.cli.unlabelled import (
    mention_unlabelled,
    read_described,
    read_unlabelled,
    unlabelled_options,
    with_labels,
)
from shiwake.reading.answers import kept_categories
from shiwake.writing.destination import check_destination


@click.command()
@click.argument("sources", metavar="DATA...", nargs=-1)
@click.option("-o", "--output", type=OUTPUT, required=True, help="Where to save the model.")
@click.option("-v", "--verbose", is_flag=True, help="Also say how the model was chosen.")
@corrections_option
@unlabelled_options
@settings_options
@holdout_options
@reading_options
def train(
    sources: Sequence[str],
    output: Path,
    verbose: bool,
    corrections: Sequence[str],
    unlabelled: Sequence[str],
    teacher: str | None,
    **options: Any,
) -> None:
    """DATA is a file, a folder with a folder for each class, or - for standard input.

    With no labelled rows, leave it out and give --categories.

    `shiwake plugins list` shows the names of components. Their options go in brackets.
    """
    holdout, categories = HoldoutRequest.pop(options), options["categories"]
    if not sources and (
        corrections or holdout.group_column or holdout.time_column or not categories
    ):
        raise click.UsageError("Missing argument 'DATA...'. With no labels, give --categories.")
    if not (sources or holdout.source):
        warn_if_given(
            "with no DATA", "label_column", *LABEL_OPTIONS, *([] if unlabelled else FILE_OPTIONS)
        )
    check_destination(
        output, [*sources, *unlabelled, *corrections, categories, options["config"], holdout.source]
    )
    check_model_output(output)
    model = pop_model(options)
    model.teacher = teacher or model.teacher
    answers = [source for source in sources if is_answer_file(Path(source))]
    unlabelled = unlabelled or ([] if model.streams else answers)
    if model.streams and sources and not (unlabelled or model.teacher):
        batches = read_corrected_batches(sources, corrections, [model], **options)
        held_out = holdout.arguments(first := next(batches), [model], options)
        is_unchecked = leave_unmeasured(model, first, holdout.source)
        batches = chain(iter([first]), batches)
        del first  # Or it would stay in memory beside all the others.
        with progress("Training"):
            model.fit_batches(with_labels_checked(holdout.watch(batches)), **held_out)
    else:
        if model.preset and shiwake.TextClassifier(model.preset).streams:
            warn("With these options it cannot stream, so it holds every row.")
        data, labelled = shiwake.Dataset(), with_labels(sources, unlabelled, model, options)
        sources = labelled if labelled or categories else sources
        if sources:
            data = read_corrected(sources, corrections, [model], **options)
            [data] = with_labels_checked(holdout.watch([data]))
        if not unlabelled:
            mention_unlabelled(data, sources)
        is_unchecked = leave_unmeasured(model, data, holdout.source)
        more = holdout.arguments(data, [model], options)
        more["unlabelled"] = read_unlabelled(unlabelled, sources, model, options)
        more["categories"] = read_described(categories, data) or kept_categories(answers)
        with progress("Training"):
            model.fit(data if sources else [], data.labels, **more)
    if is_unchecked:
        model.pipeline_.notes.append(Detail(UNMEASURED))
    require_promise(model)
    model.save(output)
    note(*(x for x in model.describe(words=0)["notes"] if verbose or not isinstance(x, Detail)))
    report_training(model)
    say(f"Saved the model to {output}", f"Next: {next_step(model, output)}")


def report_training(model: shiwake.TextClassifier) -> None:
    say(*format_verdict(model))
    rows = model.pipeline_.rows
    source = counted(rows, "row") if rows else "their names"
    say(f"Learned {counted(len(model.classes_), 'label')} from {source}.")
    if names := model.schema.field_names:
        beside = "and no text" if model.schema.text_columns == () else "beside the text"
        say(f"Used {counted(len(names), 'field')} {beside}: {listed(names, 8)}.")
