"""A first pass over one input, before any of its rows is yielded.

Even the last row can add a column, make the labels multi-label or be malformed.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any

from shiwake._util.wording import Caution, counted, option
from shiwake.contracts.protocols import NumberedRow
from shiwake.data.column_contents import SAMPLE_ROWS
from shiwake.data.column_names import AUDIT_SHEET
from shiwake.data.dataset import Dataset
from shiwake.data.source import FOLDER, Source
from shiwake.errors import DataError
from shiwake.reading.batching import BatchLimits
from shiwake.reading.extracting import RowExtractor
from shiwake.reading.formats import ReaderComponent
from shiwake.reading.labels.cells import Cells, LabelCells
from shiwake.reading.labels.converting import LabelConverter, LabelOptions
from shiwake.reading.labels.spellings import NoLabel


@dataclass(eq=False)
class ScannedInput:
    """An input's columns, notes and batches.

    Attributes:
        cache_limit: The most characters to cache. A larger input is read again for its batches.
        extractor: The columns that were chosen, and the counts of what they hold.
        size: The characters in the cache.
    """

    source: Source
    reader: ReaderComponent
    label_options: LabelOptions
    limits: BatchLimits
    cache_limit: int

    def __post_init__(self) -> None:
        source = self.source
        self.columns: list[str] = []
        self.size = 0
        self._cache: deque[Dataset] | None = deque()
        self._is_empty = True
        self._rows_seen, self._step = 0, 1
        self._sample: list[dict[str, Any]] = []

        self._guess = self._scan()
        self.columns = self.columns or source.header
        self._remarks = [*self._encoding_notes(), *source.notes]
        source.release()

    def choose_columns(self, inputs: Sequence[ScannedInput]) -> None:
        """Inputs with the same columns go by the largest of them, as a few rows can mislead."""
        alike = (each for each in inputs if set(each.columns) == set(self.columns))
        self._sample = max(alike, key=lambda each: each._rows_seen)._sample
        self.extractor = self._make_extractor()
        if self.extractor == self._guess:
            self.extractor = self._guess
        elif not self._is_empty:
            self._cache, self.size = None, 0
            for rows, _ in self._read():
                self.extractor.extract(rows)
            self.source.release()

    def use_labels(self, converter: LabelConverter) -> None:
        """Settle each row's label, and count the rows that turn out to have none."""
        cells = self.extractor.labels
        self._convert = partial(converter.convert, cells.columns)
        self._labels = {held: self._convert(held) for held in cells.rows}
        self.total = self.extractor.kept
        for held, label in self._labels.items():
            if isinstance(label, NoLabel) and self.source.columns.labelled:
                self.extractor.left_out[label.reason].extend(cells.rows[held])
                self.total -= len(cells.rows[held])

    def batches(self) -> Iterator[Dataset]:
        """Can be called only once, after `use_labels`."""
        for batch in self._extracted():
            batch.labels = [cells and self._label(cells) for cells in batch.labels]
            if self.source.columns.labelled and None in batch.labels:
                batch = batch.take([row for row, x in enumerate(batch.labels) if x is not None])
            yield batch

    def _label(self, cells: Cells) -> Any:
        label = self._labels[cells] if cells in self._labels else self._convert(cells)
        if isinstance(label, NoLabel):
            return None
        return label.copy() if isinstance(label, list) else label

    def _extracted(self) -> Iterator[Dataset]:
        if self._cache is not None:
            while self._cache:
                yield self._cache.popleft()
            return
        extractor = self._make_extractor()
        yield from (extractor.extract(rows) for rows, _ in self._read())
        self.source.release()
        if extractor.kept != self.extractor.kept:
            raise self.source.error("it changed while it was being read.")

    def _scan(self) -> RowExtractor | None:
        """Collect the columns. Meanwhile extract with the first batch's, which seldom change."""
        extractor = None
        for rows, size in self._read():
            values = list(map(itemgetter(1), rows))
            self.columns = list(dict.fromkeys(chain(self.columns, chain.from_iterable(values))))
            self._add_to_sample(values)
            try:
                if self._is_empty:
                    self._is_empty = False
                    extractor = self._make_extractor()
                if extractor:
                    self._add_to_cache(extractor.extract(rows), size)
            except DataError:  # A later column may resolve it. If none does, it is raised again.
                extractor = None
        return extractor

    def _add_to_sample(self, rows: list[dict[str, Any]]) -> None:
        """Keep every nth row, whatever the size of the batches. The step doubles as they come."""
        self._sample += rows[-self._rows_seen % self._step :: self._step]
        self._rows_seen += len(rows)
        while len(self._sample) > SAMPLE_ROWS:
            self._sample, self._step = self._sample[::2], 2 * self._step

    def _read(self) -> Iterator[tuple[list[NumberedRow], int]]:
        return self.limits.split(self.reader.instance.read(self.source))

    def _add_to_cache(self, batch: Dataset, size: int) -> None:
        if self._cache is not None:
            self._cache.append(batch)
            self.size += size
            if self.size > self.cache_limit and not self.source.in_memory:
                self._cache, self.size = None, 0

    def _make_extractor(self) -> RowExtractor:
        source, options = self.source, self.label_options
        as_text = self.reader.capabilities.labels_as_text
        extractor = RowExtractor(source, LabelCells([], options.separator, as_text, options.exact))
        if not self._is_empty:
            chosen = source.columns.choose(self.columns, source.origin, self._sample)
            extractor.text_columns, extractor.labels.columns = chosen
            extractor.fields = source.columns.find_fields(self.columns, source.origin)
        return extractor

    def notes(self) -> list[str]:
        """The notes. Raises if labelled rows are needed and there is none."""
        source, extractor = self.source, self.extractor
        label, remarks = next(iter(extractor.labels.columns), None), list(self._remarks)
        if label and AUDIT_SHEET.issubset(self.columns) and label not in AUDIT_SHEET:
            remarks.append(
                f"{source.name} looks like a list from audit, whose suggestions are never read as "
                "labels. Fill in its column 'correction', and give it beside the audited data."
            )
        remarks += extractor.format_left_out()
        if source.columns.labelled and not self.total:
            raise self.no_rows_error()
        used = "" if self._is_empty else f": {extractor.format_choice()}"
        rows = counted(self.total, "row")
        return [f"Read {rows} from {source.origin} ({self.reader.name}){used}.", *remarks]

    def no_rows_error(self) -> DataError:
        wanted = "a label" if self.source.columns.fields else "both a text and a label"
        problem = f"no row has {wanted}: {self.extractor.format_choice()}."
        remarks = [*self._remarks, *self.extractor.format_left_out()]
        return self.source.error(
            " ".join(["it has no rows." if self._is_empty else problem, *remarks])
        )

    def _encoding_notes(self) -> list[str]:
        source = self.source
        return [
            f"Decoded {counted(files, 'file') + ' of ' if source.suffix == FOLDER else ''}"
            f"{source.name} as {codec}."
            + ("" if source.encoding else f" If that is wrong, give {option('encoding')}.")
            for codec, files in source.encodings.items()
            if not codec.startswith("utf-8")
        ]


def with_columns_chosen(
    inputs: list[ScannedInput], *, all_sheets: bool
) -> tuple[list[ScannedInput], list[str]]:
    """The inputs to read, and notes on the sheets that are passed over while others will do.

    Those are a month that nobody has labelled yet and, of `all_sheets`, any that is not the data.
    """
    problems: dict[ScannedInput, DataError] = {}
    for each in inputs:
        try:
            each.choose_columns(inputs)
        except DataError as error:
            if not (all_sheets and each.source.sheet):
                raise
            problems[each] = error
        else:
            if each.source.sheet and each.extractor.left_out and not each.extractor.kept:
                problems[each] = each.no_rows_error()
    kept = [each for each in inputs if each not in problems]
    files = {each.source.name for each in kept}
    for each, problem in problems.items():
        if each.source.name not in files:
            raise problem
    return kept, [
        Caution(f"Passed over {problem}".partition(" Its columns")[0])
        for problem in problems.values()
    ]
