"""`shiwake plugins`"""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from shiwake._util.wording import listed
from shiwake.cli.components import parse_component
from shiwake.cli.options import utf8_text
from shiwake.cli.tables import Column, show_table
from shiwake.cli.terminal import say
from shiwake.config.specs import split_spec
from shiwake.contracts.presets import Spec
from shiwake.errors import MissingDependencyError, SettingsError, ShiwakeWarning
from shiwake.registry import HOOKS, Entry, Registry, default_registry

if TYPE_CHECKING:
    from shiwake.testing import Outcome

NEW_KINDS = ("tokenizer", "normalizer", "vectorizer", "classifier")


@click.group()
def plugins() -> None:
    pass


@plugins.command("list")
def list_components() -> None:
    """List every component, and any fault in a plugin."""
    with _without_plugin_warnings():
        registry = default_registry()
    rows = [
        (name, kind, entry.provider, entry.summary)
        for kind in HOOKS
        for name, entry in sorted(registry.entries(kind).items())
    ]
    columns = [Column("name"), Column("kind"), Column("provider", "wrap")]
    show_table([*columns, Column("summary", "wrap")], rows)
    if registry.problems:
        say("\nProblems")
    for problem in registry.problems:
        say(f"- {problem}")


@plugins.command()
@click.argument("name", type=utf8_text)
@click.option("--kind", type=click.Choice(NEW_KINDS), required=True, help="What it is to be.")
def new(name: str, kind: str) -> None:
    """Write a package in ./NAME, with a working component called NAME."""
    from shiwake.scaffold import write_plugin

    folder = write_plugin(name, kind, default_registry())
    say(f"Wrote the {kind} {name} in ./{folder}. Next:")
    say(f"  pip install -e ./{folder}")
    say(f"  shiwake plugins check {name}")


@plugins.command()
@click.argument("component", metavar="NAME", type=parse_component)
@click.option("--kind", type=click.Choice(list(HOOKS)), help="Needed if several share the name.")
@click.option(
    "--data",
    type=click.Path(exists=True, path_type=Path),
    help="A few dozen labelled rows to use instead of the usual ones.",
)
@click.pass_context
def check(context: click.Context, component: Spec, kind: str | None, data: Path | None) -> None:
    """Check that a component keeps its contract.

    NAME may have options, as in 'svm(C=2)'. The name of a package or a plugin checks all that it
    offers.
    """
    from shiwake.testing import Outcome, run_checks
    from shiwake.testing.finding import kind_of, kinds_called, offered_by

    name, options = split_spec(component)
    with _without_plugin_warnings():
        registry = default_registry()
        whole = not options and not kinds_called(name, registry)
        offers, problems = offered_by(name, registry) if whole else ([], [])
    offers = [(key, entry) for key, entry in offers if kind in (None, entry.kind)]
    tally: Counter[str] = Counter()
    if problems:
        tally += _show_checks(name, [Outcome("loading", "failed", problem) for problem in problems])
    for key, entry in offers:
        tally += _show_checks(f"{entry.kind} {key}", _check_entry(key, entry, registry, data))
    if not tally:
        kind = kind_of(component, kind, registry)
        tally = _show_checks(f"{kind} {name}", run_checks(component, kind=kind, data=data))
    say(", ".join(f"{tally[status]} {status}" for status in ("passed", "failed", "skipped")) + ".")
    if tally["failed"]:
        context.exit(1)
    if not tally["passed"]:
        raise SettingsError(f"Nothing that {name} offers could be checked.")


def _without_plugin_warnings() -> AbstractContextManager[object]:
    """For commands that list the plugins' problems, which need no warning as well."""
    return warnings.catch_warnings(action="ignore", category=ShiwakeWarning)


def _check_entry(
    name: str, entry: Entry, registry: Registry, data: Path | None
) -> Iterator[Outcome]:
    """Among many components, one that cannot be made is no reason to stop."""
    from shiwake.testing import Outcome, run_checks
    from shiwake.testing.finding import needed_options

    if needed := needed_options(entry):
        call = f"{name}({', '.join(f'{option}=...' for option in needed)})"
        yield Outcome("all", "skipped", f"It needs {listed(needed)}. Check it as '{call}'.")
        return
    try:
        yield from run_checks(name, kind=entry.kind, registry=registry, data=data)
    except MissingDependencyError as error:
        yield Outcome("all", "skipped", str(error))
    except SettingsError as error:
        yield Outcome("contract", "failed", str(error))


def _show_checks(heading: str, outcomes: Iterable[Outcome]) -> Counter[str]:
    """Show a line for each outcome, and count them by status."""
    say(heading)
    tally: Counter[str] = Counter()
    for outcome in outcomes:
        status = "FAILED" if outcome.status == "failed" else outcome.status
        say(f"  {status:8}" + ": ".join(filter(None, [outcome.check, outcome.message])))
        tally[outcome.status] += 1
    return tally
