"""What `compare` and `tune` share."""

import click

import shiwake
from shiwake.cli.options import combine_options, json_option, utf8_text
from shiwake.evaluation.folds import FOLDS
from shiwake.experiments.comparison import METRICS
from shiwake.registry import default_registry

experiment_options = combine_options(
    click.option("--test", "test_source", metavar="FILE", help="Labelled rows to test on."),
    click.option(
        "--folds", type=click.IntRange(min=2), default=FOLDS, metavar="K", help="5, if left out."
    ),
    click.option(
        "--metric", type=click.Choice(METRICS), default=METRICS[0], help="What to rank by."
    ),
    click.option(
        "--positive",
        type=utf8_text,
        metavar="LABEL",
        help="Give the precision, recall and F1 of this label alone.",
    ),
    json_option,
)


def installed_presets() -> list[str]:
    presets = default_registry().entries("preset").items()
    return [name for name, entry in presets if not entry.factory(shiwake.Survey()).on_request]
