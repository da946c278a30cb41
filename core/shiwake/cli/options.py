"""The options that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from shiwake._util.cluster import on_cluster
from shiwake.cli.terminal import warn
from shiwake.errors import FileError

FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)
DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".xls", ".xlsx", ".xlsm", ".ods")
FILE_OPTIONS = ("text_column", "encoding", "sheet", "all_sheets", "reader")
LABEL_OPTIONS = ("label_separator", "label_map", "exact_labels", "levels")


def warn_if_given(circumstance: str, *names: str) -> None:
    """For options of the running command that have no effect, as "without -o" or "with --json"."""
    context = click.get_current_context()
    for each in context.command.params:
        source = context.get_parameter_source(str(each.name))
        if each.name in names and source == ParameterSource.COMMANDLINE:
            warn(f"{each.opts[-1]} has no effect {circumstance}.")


def warn_of_unused_options() -> None:
    """Those that need another option, whichever command has them."""
    given = click.get_current_context().params
    if all(
        given.get(name) in (None, Path("-")) for name in ("output", "names_file", "save_sample")
    ):
        warn_if_given("with no file to write", "overwrite")
    if not given.get("report_file"):
        warn_if_given("without --report", "report_language")
    if given.get("model_files") == ():
        warn_if_given("without --model", "trust")
    if given.get("in_json"):
        warn_if_given("with --json", "in_full")


def utf8_text(argument: str) -> str:
    """Restore UTF-8 that an ASCII locale has handed over as escaped bytes."""
    return re.sub(
        r"[\udc80-\udcff]+",
        lambda run: run[0].encode(errors="surrogateescape").decode(errors="replace"),
        argument,
    )


def check_model_output(model_file: Path | None) -> None:
    if model_file == Path("-"):
        raise click.UsageError("A model cannot go to standard output. Give -o a file name.")
    if model_file and model_file.suffix.lower() in DATA_SUFFIXES and model_file.exists():
        raise FileError(
            f"A model must not overwrite the data in {model_file}. Choose another name."
        )


def _separator(argument: str) -> str:
    """A line break or a tab is hard to type, so it may be written as Python writes it."""
    return {r"\n": "\n", r"\t": "\t"}.get(argument) or utf8_text(argument)


def combine_options[Command: Callable[..., Any]](
    *options: Callable[[Any], Any],
) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def count_option[Command: Callable[..., Any]](
    *names: str, **settings: Any
) -> Callable[[Command], Command]:
    """An option that takes a whole number from 1 up."""
    return click.option(*names, type=click.IntRange(1), show_default=True, metavar="N", **settings)


def min_confidence_option[Command: Callable[..., Any]](item: str) -> Callable[[Command], Command]:
    help = f"Give no label to a {item} with less confidence. It overrules train's --precision."
    return click.option("--min-confidence", type=click.FloatRange(0, 1), metavar="P", help=help)


def port_option[Command: Callable[..., Any]](default: int) -> Callable[[Command], Command]:
    ports, help = click.IntRange(0, 65535), "0 takes any free port."
    return click.option(
        "--port", type=ports, default=default, show_default=True, metavar="N", help=help
    )


def _label_column_option(help: str) -> Callable[[Any], Any]:
    return click.option("--label-column", type=utf8_text, multiple=True, metavar="NAME", help=help)


data_argument = click.argument("sources", metavar="DATA...", nargs=-1, required=True)
json_option = click.option("--json", "in_json", is_flag=True, help="Give everything as JSON.")
_text_column_option = click.option(
    "--text-column",
    type=utf8_text,
    multiple=True,
    metavar="NAME",
    help="The column of text. Repeat it to join several.",
)
separator_option = click.option(
    "--label-separator",
    type=_separator,
    metavar="TEXT",
    help="What stands between several labels in one cell.",
)
_format_options = combine_options(
    click.option("--encoding", metavar="NAME", help="Such as cp932. Detected if left out."),
    click.option(
        "--sheet",
        type=utf8_text,
        multiple=True,
        metavar="[FILE:]NAME",
        help="A sheet of the workbooks, or of one. Repeatable.",
    ),
    click.option("--all-sheets", is_flag=True, help="Read every visible sheet that has a table."),
    click.option("--reader", metavar="NAME", help="The format of the data, if its name misleads."),
)
reading_options = combine_options(
    _text_column_option,
    _label_column_option(
        "The column of labels. Repeat it for levels, or for a column for each label."
    ),
    separator_option,
    click.option("--label-map", type=FILE, help="Two columns: an old label, and its new one."),
    click.option(
        "--categories",
        type=FILE,
        help="The valid labels, with any descriptions. Others are reported.",
    ),
    click.option("--exact-labels", is_flag=True, help="Take labels as written, and merge none."),
    click.option(
        "--levels/--no-levels", default=None, help="Whether several label columns are levels."
    ),
    _format_options,
)
unlabelled_reading_options = combine_options(
    _text_column_option,
    _label_column_option("A column of labels, so that it is not taken for the text. Repeatable."),
    _format_options,
)
model_options = combine_options(
    click.argument("model_file", metavar="MODEL", type=FILE),
    click.option(
        "--trust",
        multiple=True,
        metavar="TYPE",
        help="Let the model hold this foreign type. Repeatable.",
    ),
)
text_options = combine_options(
    click.argument("source", metavar="[FILE]", required=False),
    click.option(
        "--text",
        "texts",
        type=utf8_text,
        multiple=True,
        metavar="TEXT",
        help="Take this text instead of a file. Repeatable.",
    ),
)
all_option = click.option("--all", "in_full", is_flag=True, help="Show long tables in full.")


def _join_cluster(context: click.Context, _option: object, address: str | None) -> None:
    if address is not None:
        import logging

        context.with_resource(on_cluster(address))
        # It logs tracebacks for failures that are then told in one line.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)


jobs_options = combine_options(
    click.option(
        "--jobs", "n_jobs", type=int, metavar="N", help="The most cores to use. All, if left out."
    ),
    click.option(
        "--scheduler",
        callback=_join_cluster,
        expose_value=False,
        metavar="ADDRESS",
        help="Send the work to this Dask cluster.",
    ),
)
