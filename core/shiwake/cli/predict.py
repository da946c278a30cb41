"""`shiwake predict`"""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake.cli.options import (
    jobs_option,
    load_model,
    model_options,
    read_data,
    reading_options,
    sources_of,
    text_options,
    typed_rows,
)
from shiwake.cli.results import Outlet, result_options
from shiwake.cli.terminal import note, progress
from shiwake.reading import counted
from shiwake.writing import Table


@click.command()
@model_options
@text_options
@click.option("--top", type=click.IntRange(min=1), metavar="K", help="Add the K best labels.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Give no label to a row with less confidence. It overrules train's --precision.",
)
@result_options
@jobs_option
@reading_options
def predict(
    model_file: Path,
    trust: Sequence[str],
    source: str | None,
    texts: Sequence[str],
    top: int | None,
    min_confidence: float | None,
    output: Path | None,
    format_name: str | None,
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """Classify new text.

    Gives every row of FILE, or of standard input, in order and with two more columns:
    predicted and confidence.
    """
    sources = sources_of(source, texts)
    outlet = Outlet.choose(output, format_name, [model_file, *sources])
    model = load_model(model_file, trust, n_jobs)
    if texts:
        table, rows = table_of_texts(texts), typed_rows(texts, model)
    else:
        data = read_data(sources, [model], labelled=False, **reading)
        table, rows = Table(data.columns, data.rows), model.intake.rows(data)
    with progress("Classifying"):
        results = model.classify_many(rows, min_confidence=min_confidence)
    separator = reading["label_separator"] or "; "
    outlet.send(table, prediction_columns(model, results, outlet, top, separator))
    if unlabelled := sum(not result.labels for result in results):
        note(f"Gave no label to {unlabelled:,} of {counted(len(results), 'row')}.")


def table_of_texts(texts: Sequence[str]) -> Table:
    return Table(["text"], [{"text": text} for text in texts])


def prediction_columns(
    model: shiwake.TextClassifier,
    results: Sequence[shiwake.Result],
    outlet: Outlet,
    top: int | None = None,
    separator: str = "; ",
) -> dict[str, list[object]]:
    """The columns to add. JSON can hold lists; a cell holds them joined."""
    nested = outlet.format_name == "jsonl"
    rounded = outlet.format_name == "table"

    def predicted(result: shiwake.Result) -> object:
        if not model.multilabel_:
            return result.label
        return result.labels if nested else separator.join(map(str, result.labels))

    def confidence(result: shiwake.Result) -> object:
        return f"{result.confidence:.2f}" if rounded else result.confidence

    def best(result: shiwake.Result) -> object:
        scores = islice(result.scores.items(), top)
        if nested:
            return [{"label": label, "score": score} for label, score in scores]
        return separator.join(f"{label} ({score:.2f})" for label, score in scores)

    columns = {"predicted": predicted, "confidence": confidence, **({"top": best} if top else {})}
    return {name: [cell(result) for result in results] for name, cell in columns.items()}
