"""`shiwake label`"""

import gc
import shlex
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import counted, listed
from shiwake.answers.file import SUFFIX, AnswerFile, answers_beside, exclusive, is_answer_file
from shiwake.cli.options import OUTPUT, port_option, reading_options
from shiwake.cli.terminal import note, progress, say
from shiwake.cli.unlabelled import read_described
from shiwake.data.text_columns import is_plain_text
from shiwake.errors import DataError
from shiwake.labelling.session.session import Session
from shiwake.reading.answers import is_given, kept_options, options_to_keep, refuse_other_texts
from shiwake.server import require_extra

COLLECTIONS_BETWEEN_FULL = 1_000


@click.command()
@click.argument("source", metavar="DATA")
@port_option(default=8001)
@click.option(
    "--answers",
    "answers_path",
    type=OUTPUT,
    metavar=f"FILE{SUFFIX}",
    help="Where to keep the answers, if not beside DATA.",
)
@click.option("--multi-label", is_flag=True, help="Let a row have several labels.")
@click.option("--preset", metavar="NAME", help="The model that learns, such as fast or semantic.")
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For random draws."
)
@reading_options
def label(
    source: str,
    port: int,
    answers_path: Path | None,
    multi_label: bool,
    preset: str | None,
    seed: int,
    **reading: Any,
) -> None:
    """Prints the address of its page. DATA may have no labels, some or all, and is never changed.
    Each answer is saved at once in DATA.answers.jsonl, which train takes. Run it again to go on.
    """
    require_extra()
    from shiwake.server.labelling.app import build_app
    from shiwake.server.listening import listen, run, url_of

    data_path, answers_path = _paths(source, answers_path)

    with exclusive(answers_path), listen("127.0.0.1", port) as listener:
        model = shiwake.TextClassifier(preset, random_state=seed)
        session = _open(data_path, AnswerFile(answers_path), model, reading, multilabel=multi_label)
        app = build_app(session)
        # A full collection holds up a key for 100 ms or more, and finds next to nothing.
        gc.set_threshold(*gc.get_threshold()[:2], COLLECTIONS_BETWEEN_FULL)
        session.background.start()
        if answered := len(session.answers.given):
            note(f"Going on from {counted(answered, 'answer')}.")
        if missing := session.rows.positions.count(None):
            note(f"The data no longer has the text of {missing:,} of them. They are kept.")
        note(
            f"Open the address below to label. Ctrl-C stops it, and loses nothing. Then run: "
            f"shiwake train {shlex.quote(str(answers_path))} -o model.shiwake"
        )
        say(url_of(listener))
        run(app, listener)


def _paths(source: str, answers_path: Path | None) -> tuple[Path | None, Path]:
    """Those of the data, which is None for standard input, and of the answers."""
    if answers_path and not is_answer_file(answers_path):
        raise click.BadParameter(f"its name must end in {SUFFIX}.", param_hint="--answers")
    if source == "-":
        if not answers_path:
            raise click.UsageError(f"With standard input, give --answers FILE{SUFFIX}.")
        return None, answers_path
    if not is_answer_file(path := Path(source)):
        return path, answers_path or answers_beside(path)
    if answers_path or not (data_path := AnswerFile(path).data_path):
        raise click.UsageError(f"{path} holds answers. Give the data, and it as --answers.")
    return data_path, path


def _open(
    path: Path | None,
    file: AnswerFile,
    model: shiwake.TextClassifier,
    reading: dict[str, Any],
    *,
    multilabel: bool,
) -> Session:
    """Options that were given the last time still hold, so that each answer finds its row."""
    given = {name: value for name, value in reading.items() if is_given(name, value)}
    options = kept_options(file) | given
    with progress("Reading"):
        data = shiwake.read(path or "-", labelled="optional", **options)
    note(*data.notes)
    refuse_other_texts(file, data)
    _refuse_other_labels(file, data)
    is_new_table = not (data.label_columns or data.group_columns or file.entries)
    if is_new_table and set(data.columns) - data.text_columns:
        note("No column was taken for labels. If one holds some, give it with --label-column.")
    if len(data.text_choices) == 1 and not is_plain_text(data.columns):
        options["trained_text"] = data.text_choices[0]
    options["trained_label_columns"] = data.label_choice
    file.describe_data(path, options_to_keep(file, options))
    labelled = data.take([row for row, label in enumerate(data.labels) if label is not None])
    categories = read_described(options.get("categories"), labelled) or {}
    return Session(
        data, file, model, categories, multilabel=multilabel or "label_separator" in options
    )


def _refuse_other_labels(file: AnswerFile, data: shiwake.Dataset) -> None:
    """Answers for one column would overrule the labels of another."""
    before = kept_options(file).get("trained_label_columns", [])
    if before and set(before) <= set(data.columns) - data.label_columns:
        raise DataError(
            f"The answers in {file.path} are for {listed(before)}. "
            f"To label another column, give it a file of its own with --answers FILE{SUFFIX}."
        )
