"""How every command warns, fails and stops."""

import signal
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from glob import glob
from importlib import import_module
from inspect import cleandoc
from pathlib import Path
from typing import Any

import click

from shiwake._util.signals import Stopped, stopping_on_signals
from shiwake.cli.examples import format_examples
from shiwake.errors import ShiwakeError, ShiwakeWarning

_STOPPED_BY_SIGNAL = 128  # Shells add the signal's number to this.


class Program(click.Group):
    """Runs a command so that nothing a user does ends in a traceback.

    Its `commands` are placeholders with only a name and a summary, which is all that `--help`
    needs. A closed pipe is left to click, which ends quietly.
    """

    def __init__(self, *, sections: Mapping[str, Mapping[str, str]], **options: Any) -> None:
        summaries = (each for section in sections.values() for each in section.items())
        super().__init__(commands=[click.Command(x, help=text) for x, text in summaries], **options)
        self.sections = sections

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, summaries in self.sections.items():
            with formatter.section(heading):
                formatter.write_dl([(x.ljust(width), text) for x, text in summaries.items()])

    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows, click would rewrite %NAME%, $NAME, ~ and * in every argument, even a text.
        options["windows_expand_args"] = False
        try:
            return super().main(*args, **options)
        except OSError as error:  # As when click prints the help to a full disk.
            from shiwake.cli.terminal import discard_output, note

            note(f"Error: {error}.")
            discard_output(sys.stdout)
            sys.exit(1)

    def invoke(self, ctx: click.Context) -> Any:
        from shiwake.cli.terminal import configure_streams, note, warn
        from shiwake.evaluation.promise_text import OutOfReachWarning

        configure_streams()
        try:
            with (
                warnings.catch_warnings(action="default", category=ShiwakeWarning),
                stopping_on_signals(),
            ):
                warnings.showwarning = lambda message, *_, **__: warn(str(message))
                # The commands that would save such a model fail instead, in the same words.
                warnings.simplefilter("ignore", OutOfReachWarning)
                return super().invoke(ctx)
        except ShiwakeError as error:
            note(f"Error: {error}")
            ctx.exit(1)
        except MemoryError:
            note("Error: There is not enough memory. Use fewer rows, labels or features.")
            ctx.exit(1)
        except Stopped as stop:
            ctx.exit(_STOPPED_BY_SIGNAL + stop.number)
        except KeyboardInterrupt:
            note("Interrupted.")
            ctx.exit(_STOPPED_BY_SIGNAL + signal.SIGINT)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, placeholder, rest = super().resolve_command(ctx, args)
        command = placeholder and _load(placeholder)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(command, click.Context(command, ctx, name), rest)
        return name, command, rest

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # The order of use helps more than the alphabet.


def _load(placeholder: click.Command) -> click.Command:
    name = str(placeholder.name)
    command: click.Command = copy(getattr(import_module(f"shiwake.cli.{name}"), name))
    command.help = f"{placeholder.help}\n\n{cleandoc(command.help or '')}"
    command.callback = command.callback and _checking_options(command.callback)
    command.epilog = format_examples(name)
    for inner_name, inner in getattr(command, "commands", {}).items():
        inner.epilog = format_examples(f"{name} {inner_name}")
    for each in command.params:
        if isinstance(each, click.Argument) and each.nargs == -1:
            each.callback = _expand_wildcards
    return command


def _checking_options(run: Callable[..., Any]) -> Callable[..., Any]:
    from shiwake.cli.options import warn_of_unused_options

    def checked(**options: Any) -> Any:
        warn_of_unused_options()
        return run(**options)

    return checked


def _expand_wildcards(_context: object, _argument: object, paths: Sequence[str]) -> tuple[str, ...]:
    """The shells of Windows leave that to the program."""

    def matches(path: str) -> list[str]:
        is_pattern = ("*" in path or "?" in path) and not Path(path).exists()
        return sorted(glob(path, recursive=True)) if is_pattern else []  # noqa: PTH207 (it may be absolute)

    return tuple(match for path in paths for match in matches(path) or [path])


def _refuse_repeats(command: click.Command, context: click.Context, args: list[str]) -> None:
    """click would keep the last value of an option, and drop the others without a word."""
    _, rest, given = command.make_parser(context).parse_args(list(args))
    for each in given:
        takes_one = isinstance(each, click.Option) and not (each.multiple or each.is_flag)
        if takes_one and given.count(each) > 1:
            raise click.UsageError(f"{each.opts[-1]} takes one value. Give it once.", context)
    if isinstance(command, click.Group) and rest and (inner := command.commands.get(rest[0])):
        _refuse_repeats(inner, click.Context(inner, context, rest[0]), rest[1:])
