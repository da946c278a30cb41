"""`shiwake info`"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from shiwake._util.wording import counted, listed, shortened
from shiwake.cli.components import format_component
from shiwake.cli.loading import load_model
from shiwake.cli.options import all_option, json_option, model_options
from shiwake.cli.scores import format_verdict
from shiwake.cli.tables import Column, numeric_columns, show_section, show_table
from shiwake.cli.terminal import say
from shiwake.writing.values import as_json

FEW_FIELDS = 20
LONGEST_COMPONENT = 300


@click.command()
@model_options
@json_option
@all_option
def info(model_file: Path, trust: Sequence[str], in_json: bool, in_full: bool) -> None:
    model = load_model(model_file, trust)
    description = model.describe()
    description["saved_with"] = model.pipeline_.saved_with
    if in_json:
        say(as_json(description, indent=2))
        return
    say(*format_verdict(model), "")
    show_table([Column(""), Column("", "wrap")], _pipeline_rows(description, in_full=in_full))
    if notes := description["notes"]:
        say("", *notes)
    _show_labels(description, in_full=in_full)


def _pipeline_rows(description: Mapping[str, Any], *, in_full: bool) -> Iterator[tuple[str, str]]:
    several = ", any number to a row" if description["multilabel"] else ""
    yield "Rows", f"{description['rows']:,}"
    yield "Labels", f"{len(description['labels']):,}{several}"
    yield "Preset", description["preset"]
    for language, tokenizer in description["tokenizers"].items():
        yield f"Tokenizer ({language})", format_component(tokenizer)
    yield "Normalizers", ", ".join(map(format_component, description["normalizers"])) or "none"
    if columns := description["text_columns"]:
        yield "Text", listed(columns)
    if fields := description["fields"]:
        yield "Fields", listed(fields, len(fields) if in_full else FEW_FIELDS)
    for vectorizer in description["vectorizers"]:
        component = format_component(vectorizer)
        if not in_full:
            component = shortened(component, LONGEST_COMPONENT, "...)")
        yield "Vectorizer", f"{component}: {counted(vectorizer['features'], 'feature')}"
    if selector := description["selector"]:
        features = counted(selector["features"], "feature")
        yield "Selector", f"{format_component(selector)}: {features}"
    yield "Classifier", format_component(description["classifier"])
    yield "Confidence", "calibrated" if description["calibrated"] else "not calibrated"
    if scores := description["validation"]:
        micro = f", micro F1 {scores['micro_f1']:.3f}" if description["multilabel"] else ""
        yield "Held-out scores", f"macro F1 {scores['macro_f1']:.3f}{micro}"
    versions = (f"{name} {version}" for name, version in description["saved_with"].items())
    yield "Saved with", ", ".join(versions) or "not recorded"


def _show_labels(description: Mapping[str, Any], *, in_full: bool) -> None:
    words = {entry["label"]: ", ".join(entry["words"]) for entry in description["strongest"]}
    rows = [
        (entry["label"], f"{entry['rows']:,}", words.get(entry["label"]))
        for entry in sorted(description["labels"], key=lambda entry: -entry["rows"])
    ]
    columns = [Column("label", "wrap"), *numeric_columns("rows"), Column("strongest words", "wrap")]
    show_section("Labels, commonest first", columns, rows, in_full=in_full)
