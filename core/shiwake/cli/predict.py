"""`shiwake predict`"""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
    separator_option,
    text_options,
    unlabelled_reading_options,
)
from shiwake.cli.prediction_columns import REVIEW_REASON, PredictionColumns
from shiwake.cli.results import ResultWriter, result_options
from shiwake.cli.terminal import note, progress, warn
from shiwake.evaluation.thresholds import format_threshold
from shiwake.monitoring.shifts import expected_routed, routes_far_fewer
from shiwake.writing.table import LazyRows, Record, ResultTable, unused_names

if TYPE_CHECKING:
    from shiwake.writing.workbook.package import Package

OBJECTS_BETWEEN_COLLECTIONS = 100_000


@click.command()
@model_options
@text_options
@click.option("--top", type=click.IntRange(min=1), metavar="K", help="Add the K best labels.")
@min_confidence_option("row")
@result_options
@jobs_options
@separator_option
@unlabelled_reading_options
def predict(
    model_file: Path,
    trust: Sequence[str],
    source: str | None,
    texts: Sequence[str],
    top: int | None,
    min_confidence: float | None,
    output: Path | None,
    format_name: str | None,
    overwrite: bool,
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """Gives every row of FILE, or of standard input, in order and with two more columns:
    predicted and confidence. It writes as it goes, so the input may be larger than memory.
    From a workbook, -o FILE.xlsx writes a copy of it that has the new columns.
    """
    sources = sources_of(source, texts)
    writer = ResultWriter.choose(output, format_name, [model_file, *sources], overwrite=overwrite)
    model = load_model(model_file, trust, n_jobs)
    job = PredictionJob(model, writer, min_confidence, top, reading["label_separator"] or "; ")
    if texts:
        job.run_on_texts(texts)
    else:
        reading["batch_rows"] = batch_rows_for(model)
        with _fewer_collections():
            job.run_on_batches(read_in_batches(sources, [model], labelled=False, **reading))
    counts, rows = job.columns, counted(job.columns.rows, "row")
    if counts.unlabelled:
        note(f"Gave no label to {counts.unlabelled:,} of {rows}.")
    if counts.coarser:
        note(f"Gave only a coarser label to {counts.coarser:,} of {rows}.")
    any_left = counts.unlabelled or counts.coarser
    if any_left and (promise := model.promise_) and min_confidence is None:
        rule = (
            f"The confidence for its --precision is {format_threshold(promise['min_confidence'])}"
        )
        if promise["raised"] or promise["labels"]:
            rule = "Its labels have thresholds of their own, which `shiwake info` shows"
        note(f"{rule}. --min-confidence overrules that.")
    if not texts:
        _warn_if_far_fewer(model, counts.rows - job.blank, counts, min_confidence)


def _warn_if_far_fewer(
    model: shiwake.TextClassifier,
    rows: int,
    counts: PredictionColumns,
    min_confidence: float | None,
) -> None:
    """`rows` are those that are not blank."""
    pipeline, routed = model.pipeline_, (counts.rows - counts.unlabelled) / max(rows, 1)
    if routes_far_fewer(pipeline, routed, rows, min_confidence):
        warn(
            f"Only {routed:.0%} of the rows got a label, where training led it to expect "
            f"{expected_routed(pipeline, min_confidence):.0%}. They may differ from the training "
            "rows, and then the labels given are less often right. `shiwake drift` shows how."
        )


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """Rows hold no cycles, yet the garbage collector would search each batch again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@dataclass
class PredictionJob:
    """Classifies rows, and writes them with their predictions."""

    model: shiwake.TextClassifier
    writer: ResultWriter
    min_confidence: float | None = None
    top: int | None = None
    separator: str = "; "
    blank: int = 0

    def __post_init__(self) -> None:
        self.columns = PredictionColumns(self.model, self.writer, self.top, self.separator)
        self.has_threshold = self.min_confidence is not None or bool(self.model.promise_)

    def run_on_texts(self, texts: Sequence[str]) -> None:
        inputs = rows_of_texts(texts, self.model)
        with progress("Classifying"):
            results = self.model.classify_many(inputs, self.min_confidence)
        names = self._names(["text"])
        rows = ({"text": text} for text in texts)
        self._write(["text"], names, self._joined(rows, names, texts, results))

    def run_on_batches(self, batches: Iterator[shiwake.Dataset]) -> None:
        first = next(batches)
        columns, total, size = first.columns, first.total, len(first)
        workbook = self.writer.workbook_to_copy(first)
        batches = track(chain(iter([first]), batches), "Classifying", -(-total // (size or 1)))
        del first  # Or it would stay in memory beside all the others.
        with workbook as package:
            if package:
                return self._write_copy(package, columns, batches)
        names = self._names(columns)
        parts = (
            self._joined(batch.rows, names, batch.texts, self._classify(batch)) for batch in batches
        )
        rows = LazyRows(parts, total)
        return self._write(columns, names, list(rows) if size == total else rows)

    def _classify(self, batch: shiwake.Dataset) -> list[shiwake.Result]:
        if not self.model.schema.field_names:
            self.blank += sum(not text.strip() for text in batch.texts)
        # Writing a file has its own progress bar. When printing, the bar must end before the rows.
        activity = f"Classifying, with {self.columns.rows:,} of {batch.total:,} rows done"
        is_writing = self.writer.path and len(batch) < batch.total
        with watch_progress(None) if is_writing else progress(activity), errors_located(batch):
            return self.model.classify_many(batch, self.min_confidence)

    def _names(self, columns: Sequence[str]) -> dict[str, str]:
        """The name to write for each new column. Only workbooks, which people read, get reasons."""
        with_review = self.has_threshold and self.writer.format_name == "xlsx"
        wanted = self.columns.names(with_review=with_review)
        return dict(zip(wanted, unused_names(wanted, columns), strict=True))

    def _joined(
        self,
        rows: Iterable[Record],
        names: dict[str, str],
        texts: Sequence[str],
        results: list[shiwake.Result],
    ) -> list[Record]:
        joined, cells = list(map(dict, rows)), self.columns.cells(texts, results)
        for column, name in names.items():
            for row, value in zip(joined, cells[column], strict=True):
                row[name] = value
        return list(joined)

    def _write(
        self, columns: Sequence[str], names: dict[str, str], rows: list[Record] | LazyRows
    ) -> None:
        table = ResultTable([*columns, *names.values()], rows, flag=names.get(REVIEW_REASON))
        self.writer.write(table, columns)

    def _write_copy(
        self, package: Package, columns: Sequence[str], batches: Iterator[shiwake.Dataset]
    ) -> None:
        from shiwake.writing.workbook.sheet import NewCells

        sheets: dict[str, dict[int, Record]] = defaultdict(dict)
        for batch in batches:
            added = self.columns.cells(batch.texts, self._classify(batch))
            for n, row in enumerate(batch.rows):
                cells = {name: its[n] for name, its in added.items() if its[n] is not None}
                is_blank = all(value == "" for value in row.values())
                sheets[batch.sheets[n] or ""][batch.row_numbers[n]] = {} if is_blank else cells
        any_left = any(REVIEW_REASON in row for rows in sheets.values() for row in rows.values())
        wanted = self.columns.names(with_review=self.has_threshold or any_left)
        new = {
            sheet: {
                n: NewCells(list(map(x.get, wanted)), REVIEW_REASON in x) for n, x in rows.items()
            }
            for sheet, rows in sheets.items()
        }
        self.writer.write_copy(package, unused_names(wanted, columns), new)
