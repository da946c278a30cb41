"""Results to standard output; notes and progress to standard error."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

import click

from shiwake._util.files import file_errors
from shiwake._util.progress import watch_progress
from shiwake._util.wording import Caution, marked
from shiwake.errors import FileError
from shiwake.writing.values import escape_controls

_NOTES_KEY = "shiwake.notes"


def configure_streams() -> None:
    """Pipes and files get UTF-8. A terminal keeps its encoding, with escapes for what it lacks."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # The shell closed it, as `2>&-` does.
            setattr(sys, name, Path(os.devnull).open("r+"))  # noqa: SIM115 (it lasts until exit)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="")


def emit(text: str) -> None:
    """Send text to standard output just as it is."""
    try:
        with file_errors("write", "to standard output"):
            sys.stdout.write(text)
            sys.stdout.flush()
    except FileError:
        discard_output(sys.stdout)
        raise


def say(*lines: str) -> None:
    """Show lines of the result."""
    emit(_text_of(lines, sys.stdout))


def note(*lines: str) -> None:
    """Tell the user something that is no part of the result."""
    try:
        sys.stderr.write(_text_of(lines, sys.stderr))
    except OSError:  # A full log is no reason to give up the work.
        discard_output(sys.stderr)
    if context := click.get_current_context(silent=True):
        context.meta.get(_NOTES_KEY, []).extend(lines)


def warn(*lines: str) -> None:
    note(*map(Caution, lines))


def shows_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR")


def _text_of(lines: Iterable[str], stream: TextIO) -> str:
    def shown(line: str) -> str:
        text = escape_controls(marked(line))
        stands_out = isinstance(line, Caution) and shows_colour(stream)
        return click.style(text, fg="yellow", bold=True) if stands_out else text

    return "".join(f"{shown(line)}\n" for line in lines)


def keep_notes() -> None:
    """From now on, remember the running command's notes."""
    click.get_current_context().meta[_NOTES_KEY] = []


def kept_notes() -> list[str]:
    return list(click.get_current_context().meta.get(_NOTES_KEY, []))


def discard_output(stream: TextIO) -> None:
    """For a stream that has failed. Python would try it again as it exits, and complain again."""
    with suppress(OSError), Path(os.devnull).open("wb") as null:
        os.dup2(null.fileno(), stream.fileno())


@contextmanager
def progress(activity: str) -> Iterator[None]:
    """On a terminal, show a transient progress bar for the work inside this block."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    display = Progress(
        SpinnerColumn("line"),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = display.add_task(activity, total=None)

    def update(step: str, done: int, total: int) -> None:
        # The bar never fills, since rich would take that for the end and stop its clock.
        description = escape_controls(step) if done < total else activity
        display.update(task, description=description, completed=done, total=total + 1)

    with display, watch_progress(update):
        yield
