"""`shiwake plugins`"""

import warnings

import click

from shiwake.cli.tables import Column, show_table
from shiwake.cli.terminal import say
from shiwake.errors import ShiwakeWarning
from shiwake.registry import HOOKS, default_registry


@click.group()
def plugins() -> None:
    """Show the components that are installed."""


@plugins.command("list")
def list_components() -> None:
    """List every component, and any fault in a plugin."""
    # Here the faults are part of the result, so they are not warned of as well.
    with warnings.catch_warnings(action="ignore", category=ShiwakeWarning):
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
