"""The options that describe a model, for the commands that train one."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake.cli.components import parse_component
from shiwake.cli.options import FILE, combine_options, jobs_options, utf8_text
from shiwake.config.settings import OVERALL

_COMPONENT: dict[str, Any] = {"type": parse_component, "metavar": "NAME"}
_AUTO = "auto"
_NAME_AND_KIND = re.compile(r"(.+?):([a-z]*(?:\(.*\))?)", re.DOTALL)
_SETTINGS = (
    *("preset", "tokenizer", "normalizers", "vectorizer", "selector", "classifier", "fields"),
    *("language", "class_weight", "max_size", "precision", "recall", "random_state", "n_jobs"),
)


def _parse_fields(_context: object, _option: object, arguments: Sequence[str]) -> Any:
    """The setting `fields`, or None if no field was given."""
    kinds: dict[str, object] = {}
    for argument in map(utf8_text, arguments):
        match = _NAME_AND_KIND.fullmatch(argument)
        name, kind = match.groups() if match else (argument, "")
        if name in kinds:
            raise click.BadParameter(f"{name!r} is given twice.")
        kinds[name] = parse_component(kind) if kind else _AUTO
    return kinds if any(kind != _AUTO for kind in kinds.values()) else list(kinds) or None


def _parse_shares(_context: object, option: click.Parameter, arguments: Sequence[str]) -> Any:
    """The setting `precision` or `recall`, or None if it was not given."""
    shares: dict[str, float] = {}
    for argument in map(utf8_text, arguments):
        label, equals, share = argument.rpartition("=")
        if not equals and option.name == "recall":
            raise click.BadParameter(f"name the label, as in fraud={share}.")
        if (label := label if equals else OVERALL) in shares and equals:
            raise click.BadParameter(f"{label!r} is given twice.")
        shares[label] = click.FLOAT(share)
    return shares[OVERALL] if [*shares] == [OVERALL] and option.name != "recall" else shares or None


field_option = click.option(
    "--field",
    "fields",
    multiple=True,
    callback=_parse_fields,
    metavar="NAME[:KIND]",
    help="A column to learn from beside the text: a number, category, tags or vector. Repeatable.",
)
no_text_option = click.option("--no-text", is_flag=True, help="Learn from the fields alone.")
pipeline_options = combine_options(
    click.option("--preset", metavar="NAME", help="A whole pipeline, such as fast or classic."),
    click.option("--config", type=FILE, help="Settings in TOML. Other options override them."),
    click.option("--tokenizer", **_COMPONENT, help="What splits text into words."),
    click.option(
        "--normalizer",
        "normalizers",
        **_COMPONENT,
        multiple=True,
        help="What cleans text or words. Repeatable.",
    ),
    click.option(
        "--vectorizer", **_COMPONENT, multiple=True, help="What makes features. Repeatable."
    ),
    click.option("--selector", **_COMPONENT, help="What keeps only some of the features."),
    click.option("--classifier", **_COMPONENT, help="What learns the labels."),
    field_option,
    no_text_option,
    click.option("--language", metavar="CODE", help="Such as en or pt-BR. By default, per row."),
    click.option("--class-weight", type=click.Choice(["balanced"]), help="Favour rare labels."),
    click.option(
        "--max-size", metavar="SIZE", help="The most that the file may take, such as 2MB."
    ),
    click.option(
        "--seed",
        "random_state",
        type=click.IntRange(min=0),
        metavar="N",
        help="For random choices.",
    ),
    jobs_options,
)
settings_options = combine_options(
    click.option(
        "--precision",
        multiple=True,
        callback=_parse_shares,
        metavar="[LABEL=]P",
        help="Such as 0.95: abstain wherever it takes that to be right so often. Repeatable.",
    ),
    click.option(
        "--recall",
        multiple=True,
        callback=_parse_shares,
        metavar="LABEL=R",
        help="Such as fraud=0.9: give that label wherever it takes to find so many. Repeatable.",
    ),
    pipeline_options,
)


def pop_model(options: dict[str, Any]) -> shiwake.TextClassifier:
    """The unfitted model that `settings_options` ask for. Their keys are removed from `options`."""
    config: Path | None = options.pop("config")
    settings = {name: options.pop(name, None) for name in _SETTINGS}
    given = {name: value for name, value in settings.items() if value not in (None, ())}
    given |= {name: list(given[name]) for name in ("normalizers", "vectorizer") if name in given}
    if no_text := options.pop("no_text"):
        given["text_column"] = []
    if config:
        model = shiwake.TextClassifier.from_toml(config, **given)
    else:
        model = shiwake.TextClassifier(**given)
    if no_text:
        check_no_text(model.schema.field_names, options.get("text_column"))
    return model


def check_no_text(fields: object, text_column: object) -> None:
    if text_column or not fields:
        raise click.UsageError("--no-text goes with --field, and not with --text-column.")
