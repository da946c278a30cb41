"""`shiwake predict`"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.progress import track, watch_progress
from shiwake._util.wording import counted
from shiwake.cli.options import (
    faults_placed,
    jobs_option,
    load_model,
    model_options,
    read_batches,
    reading_options,
    rows_at_once,
    sources_of,
    text_options,
    typed_rows,
)
from shiwake.cli.results import Outlet, result_options
from shiwake.cli.terminal import note, progress
from shiwake.evaluation.metrics import format_threshold
from shiwake.writing import LazyRows, Table, Values, extended, free_names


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
    predicted and confidence. It writes as it goes, so the input may be larger than memory.
    """
    sources = sources_of(source, texts)
    outlet = Outlet.choose(output, format_name, [model_file, *sources])
    model = load_model(model_file, trust, n_jobs)
    job = _Job(model, outlet, min_confidence, top, reading["label_separator"] or "; ")
    if texts:
        job.send_whole(table_of_texts(texts), typed_rows(texts, model))
    else:
        reading["batch_rows"] = rows_at_once(model)
        job.send(read_batches(sources, [model], labelled=False, **reading))
    if job.unlabelled:
        note(f"Gave no label to {job.unlabelled:,} of {counted(job.rows, 'row')}.")
    if job.unlabelled and model.promise_ and min_confidence is None:
        threshold = format_threshold(model.promise_["min_confidence"])
        note(f"The confidence for its --precision is {threshold}. --min-confidence overrules that.")


@dataclass
class _Job:
    """Classifies rows, sends them to the outlet, and counts them."""

    model: shiwake.TextClassifier
    outlet: Outlet
    min_confidence: float | None
    top: int | None
    separator: str
    rows: int = 0
    unlabelled: int = 0

    def send(self, batches: Iterator[shiwake.Dataset]) -> None:
        first = next(batches)
        columns, total, size = first.columns, first.total, len(first)
        if size == total:
            self.send_whole(Table(columns, first.rows), self.model.schema.rows(first))
            return
        batches = track(chain(iter([first]), batches), "Classifying", -(-total // size))
        del first  # Or it would stay in memory beside all the others.
        names = free_names(self._columns([]), columns)
        rows = chain.from_iterable(self._classified(batch, names) for batch in batches)
        self.outlet.write(Table([*columns, *names], LazyRows(rows, total)), own=columns)

    def send_whole(self, table: Table, rows: shiwake.Rows) -> None:
        with progress("Classifying"):
            results = self.model.classify_many(rows, self.min_confidence)
        self.outlet.send(table, self._columns(results))

    def _classified(self, batch: shiwake.Dataset, names: list[str]) -> Iterator[Values]:
        # A file has one line of progress throughout. Printed rows must not run into one.
        activity = f"Classifying, with {self.rows:,} of {batch.total:,} rows done"
        with watch_progress(None) if self.outlet.path else progress(activity), faults_placed(batch):
            results = self.model.classify_many(batch, self.min_confidence)
        return extended(batch.rows, dict(zip(names, self._columns(results).values(), strict=True)))

    def _columns(self, results: list[shiwake.Result]) -> dict[str, list[object]]:
        self.rows += len(results)
        self.unlabelled += sum(not result.labels for result in results)
        return prediction_columns(self.model, results, self.outlet, self.top, self.separator)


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
    nested, multilabel = outlet.format_name == "jsonl", model.multilabel_

    def predicted(result: shiwake.Result) -> object:
        return outlet.label_cell(result.labels, separator) if multilabel else result.label

    def confidence(result: shiwake.Result) -> object:
        return outlet.share_cell(result.confidence)

    def best(result: shiwake.Result) -> object:
        scores = islice(result.scores.items(), top)
        if nested:
            return [{"label": label, "score": score} for label, score in scores]
        return separator.join(f"{label} ({score:.2f})" for label, score in scores)

    columns = {"predicted": predicted, "confidence": confidence, **({"top": best} if top else {})}
    return {name: [cell(result) for result in results] for name, cell in columns.items()}
