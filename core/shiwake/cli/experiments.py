"""What `compare` and `tune` share."""

from collections.abc import Iterable
from typing import Any

import click

import shiwake
from shiwake.cli.options import read_data, together, typed_text
from shiwake.cli.terminal import say
from shiwake.experiments.comparison import METRICS
from shiwake.registry import default_registry
from shiwake.training.folds import FOLDS

experiment_options = together(
    click.option("--test", "test_source", metavar="FILE", help="Labelled rows to test on."),
    click.option(
        "--folds", type=click.IntRange(min=2), default=FOLDS, metavar="K", help="5, if left out."
    ),
    click.option(
        "--metric", type=click.Choice(METRICS), default=METRICS[0], help="What to rank by."
    ),
    click.option(
        "--positive",
        type=typed_text,
        metavar="LABEL",
        help="Give the precision, recall and F1 of this label alone.",
    ),
    click.option("--json", "in_json", is_flag=True, help="Give everything as JSON."),
)


def installed_presets() -> list[str]:
    presets = default_registry().entries("preset").items()
    return [name for name, entry in presets if not entry.factory(shiwake.Survey()).on_request]


def read_test(
    source: str | None, models: Iterable[shiwake.TextClassifier], **reading: Any
) -> shiwake.Dataset | None:
    return read_data([source], models, **reading) if source else None


def with_labels(data: shiwake.Dataset | None) -> Any:
    return None if data is None else (data, data.labels)


def show_comparison(comparison: shiwake.Comparison) -> None:
    for line in str(comparison).splitlines():
        say(line)
