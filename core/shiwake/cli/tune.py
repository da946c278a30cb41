"""`shiwake tune`"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.files import read_toml
from shiwake._util.wording import counted
from shiwake.cli.advice import next_step
from shiwake.cli.corrections import corrections_option, read_corrected
from shiwake.cli.experiments import experiment_options, installed_presets
from shiwake.cli.holdout import HoldoutRequest, holdout_options
from shiwake.cli.loading import read_beside
from shiwake.cli.options import (
    FILE,
    OUTPUT,
    check_model_output,
    count_option,
    data_argument,
    reading_options,
    utf8_text,
)
from shiwake.cli.report import report_option, write_report
from shiwake.cli.scores import require_promise
from shiwake.cli.settings import pop_model, settings_options
from shiwake.cli.terminal import note, progress, say
from shiwake.cli.unchecked import UNCHECKED, are_groups
from shiwake.errors import DataError, SettingsError
from shiwake.evaluation.metrics import format_accuracy
from shiwake.evaluation.promise_text import format_promise
from shiwake.writing.destination import check_destination
from shiwake.writing.values import as_json

EXAMPLE = "--set 'classifier.C=[0.1, 1, 10]'"


def _parse_set(argument: str) -> dict[str, Any]:
    import tomllib

    try:
        return _flatten(tomllib.loads(utf8_text(argument)))
    except tomllib.TOMLDecodeError as error:
        raise click.BadParameter(
            f"cannot read {argument!r}. Write it as in TOML, with words in quotes: {EXAMPLE}"
        ) from error


@click.command()
@data_argument
@click.option("-o", "--output", type=OUTPUT, required=True, help="Where to save the best model.")
@click.option("--grid", "grid_file", type=FILE, help="The values to try, in TOML.")
@click.option(
    "--set",
    "sets",
    type=_parse_set,
    multiple=True,
    metavar="SETTING=[VALUES]",
    help="The values to try for one setting. Repeatable.",
)
@count_option("--tries", help="Try only N, at random.")
@corrections_option
@experiment_options
@holdout_options
@report_option
@settings_options
@reading_options
def tune(
    sources: Sequence[str],
    output: Path,
    grid_file: Path | None,
    sets: Sequence[dict[str, Any]],
    tries: int | None,
    corrections: Sequence[str],
    test_source: str | None,
    folds: int,
    metric: str,
    positive: str | None,
    in_json: bool,
    report_file: Path | None,
    **options: Any,
) -> None:
    """Settings are chosen in folds of DATA. The winner is tested on --test, or else on a fifth of
    DATA that played no part in the choice. Its settings are saved beside the model, as .toml.
    With no values to try, every preset is tried.
    """
    from shiwake.experiments.grids import models_of, points_of

    if output == Path("-") or output.suffix.lower() == ".toml" or output == report_file:
        raise click.UsageError("Give -o a file name of its own, such as best.shiwake.")
    check_model_output(output)
    settings_file = output.with_suffix(".toml")
    holdout = HoldoutRequest.pop(options)
    holdout.refuse_folds()
    inputs = [*sources, *corrections, holdout.source, test_source, grid_file, options["config"]]
    for destination in (output, settings_file, report_file):
        check_destination(destination, inputs)
    model = pop_model(options)
    grid = _grid(model, grid_file, sets)
    candidates = models_of(model, points_of(grid, tries, model.random_state)).values()
    [data] = holdout.watch([read_corrected(sources, corrections, list(candidates), **options)])
    if are_groups(data) and not holdout.source:
        raise DataError(f"{UNCHECKED}. Give rows that a person labelled as --validation.")
    held_out = holdout.arguments(data, candidates, options)
    test = read_beside(test_source, data, candidates, options) if test_source else None
    with progress("Tuning"):
        tuning = shiwake.tune(
            model,
            grid,
            data,
            data.labels,
            test=None if test is None else (test, test.labels),
            tries=tries,
            folds=folds,
            metric=metric,
            positive=positive,
            random_state=model.random_state,
            **held_out,
        )
        require_promise(tuning.model)
        tuning.model.save(output)
        tuning.save_settings(settings_file)
    if in_json:
        say(as_json(tuning.to_dict(), indent=2))
    else:
        _show_tuning(tuning)
    (note if in_json else say)(f"Saved the model to {output}, and its settings to {settings_file}")
    unseen = test or data.take(tuning.held_back)
    write_report(report_file, model_file=output, sources=sources, comparison=tuning, texts=unseen)
    (note if in_json else say)(f"Next: {next_step(tuning.model, output)}")


def _grid(
    model: shiwake.TextClassifier, file: Path | None, sets: Sequence[dict[str, Any]]
) -> list[dict[str, Any]]:
    """The file's grid, or each of its `[[grid]]` tables, with what --set gave on top."""
    if not (file or sets):
        if model.preset:
            raise click.UsageError(f"Say what to try, with --grid FILE or as in {EXAMPLE}")
        return [{"preset": installed_presets()}]
    table = read_toml(file) if file else {}
    parts = table.pop("grid", [{}])
    if not (isinstance(parts, list) and all(isinstance(part, dict) for part in parts)):
        raise SettingsError(f"In {file}, start each of several grids with [[grid]].")
    typed = {key: values for each in sets for key, values in each.items()}
    return [_flatten(table) | _flatten(part) | typed for part in parts]


def _flatten(table: Mapping[str, Any]) -> dict[str, Any]:
    """TOML's `classifier.C` is a grid's `classifier__C`."""
    grid: dict[str, Any] = {}
    for setting, value in table.items():
        if isinstance(value, dict):
            # As in a file of settings, "name" stands for the component itself.
            grid |= {setting if key == "name" else f"{setting}__{key}": value[key] for key in value}
        else:
            grid[setting] = value
    return grid


def _show_tuning(tuning: shiwake.Tuning) -> None:
    scores, comparison = tuning.test, tuning.comparison
    rows = counted(scores["rows"], "held-back row" if tuning.held_back else "test row")
    say(f"What to expect of {comparison.best}, from {rows} that played no part in the choice:")
    measure = "Exact matches" if tuning.model.multilabel_ else "Accuracy"
    say(f"{measure} {format_accuracy(scores)}, against a baseline of {scores['baseline']:.1%}.")
    if comparison.metric != "accuracy":
        score, baseline = (
            each[comparison.metric] for each in (tuning.test_scores, tuning.test_baseline)
        )
        say(f"By {comparison.metric_name} {score:.3f}, against a baseline of {baseline:.3f}.")
    if promise := tuning.model.promise_:
        say(*format_promise(promise))
    say("", *str(comparison).splitlines(), "")
