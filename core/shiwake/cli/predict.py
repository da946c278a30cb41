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
from shiwake.cli.loading import (
    batch_rows_for,
    errors_located,
    load_model,
    read_in_batches,
    rows_of_texts,
    sources_of,
)
from shiwake.cli.options import (
    jobs_options,
    min_confidence_option,
    model_options,
    reading_options,
    text_options,
)
from shiwake.cli.results import ResultWriter, result_options
from shiwake.cli.terminal import note, progress
from shiwake.evaluation.thresholds import format_threshold
from shiwake.writing.table import LazyRows, Record, ResultTable, add_columns, unused_names


@click.command()
@model_options
@text_options
@click.option("--top", type=click.IntRange(min=1), metavar="K", help="Add the K best labels.")
@min_confidence_option("row")
@result_options
@jobs_options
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
    writer = ResultWriter.choose(output, format_name, [model_file, *sources])
    model = load_model(model_file, trust, n_jobs)
    job = PredictionJob(model, writer, min_confidence, top, reading["label_separator"] or "; ")
    if texts:
        job.run_on_texts(texts)
    else:
        reading["batch_rows"] = batch_rows_for(model)
        job.run_on_batches(read_in_batches(sources, [model], labelled=False, **reading))
    if job.unlabelled:
        note(f"Gave no label to {job.unlabelled:,} of {counted(job.rows, 'row')}.")
    if job.unlabelled and (promise := model.promise_) and min_confidence is None:
        rule = (
            f"The confidence for its --precision is {format_threshold(promise['min_confidence'])}"
        )
        if promise["raised"] or promise["labels"]:
            rule = "Its labels have thresholds of their own, which `shiwake info` shows"
        note(f"{rule}. --min-confidence overrules that.")


@dataclass
class PredictionJob:
    """Classifies rows, writes them with their predictions, and counts them."""

    model: shiwake.TextClassifier
    writer: ResultWriter
    min_confidence: float | None = None
    top: int | None = None
    separator: str = "; "
    rows: int = 0
    unlabelled: int = 0

    def run_on_texts(self, texts: Sequence[str]) -> None:
        table = ResultTable(["text"], [{"text": text} for text in texts])
        self._run_at_once(table, rows_of_texts(texts, self.model))

    def run_on_batches(self, batches: Iterator[shiwake.Dataset]) -> None:
        first = next(batches)
        columns, total, size = first.columns, first.total, len(first)
        if size == total:
            self._run_at_once(ResultTable(columns, first.rows), self.model.schema.rows(first))
            return
        batches = track(chain(iter([first]), batches), "Classifying", -(-total // size))
        del first  # Or it would stay in memory beside all the others.
        names = unused_names(self._columns([]), columns)
        rows = chain.from_iterable(self._classify_batch(batch, names) for batch in batches)
        self.writer.write(ResultTable([*columns, *names], LazyRows(rows, total)), columns)

    def _run_at_once(self, table: ResultTable, rows: shiwake.Rows) -> None:
        with progress("Classifying"):
            results = self.model.classify_many(rows, self.min_confidence)
        self.writer.send(table, self._columns(results))

    def _classify_batch(self, batch: shiwake.Dataset, names: list[str]) -> Iterator[Record]:
        # Writing a file has its own progress bar. When printing, the bar must end before the rows.
        activity = f"Classifying, with {self.rows:,} of {batch.total:,} rows done"
        display = watch_progress(None) if self.writer.path else progress(activity)
        with display, errors_located(batch):
            results = self.model.classify_many(batch, self.min_confidence)
        return add_columns(batch.rows, names, self._columns(results).values())

    def _columns(self, results: list[shiwake.Result]) -> dict[str, list[object]]:
        """The columns to add. This also counts the results."""
        self.rows += len(results)
        self.unlabelled += sum(not result.labels for result in results)
        multilabel = self.model.multilabel_
        labels = (result.labels if multilabel else result.label for result in results)
        columns = {
            "predicted": [self.writer.label_cell(label, self.separator) for label in labels],
            "confidence": [self.writer.probability_cell(result.confidence) for result in results],
        }
        if self.top:
            columns["top"] = list(map(self._top_cell, results))
        return columns

    def _top_cell(self, result: shiwake.Result) -> object:
        scores = islice(result.scores.items(), self.top)
        if self.writer.format_name == "jsonl":
            return [{"label": label, "score": score} for label, score in scores]
        return self.separator.join(f"{label} ({score:.2f})" for label, score in scores)
