"""A first pass over one input, before any of its rows is yielded.

Even the last row can add a column, make the labels multi-label or be malformed.
"""

from collections import deque
from collections.abc import Iterator
from itertools import chain

from shiwake._util.wording import counted, option
from shiwake.contracts.protocols import NumberedRow
from shiwake.data.column_names import AUDIT_SHEET
from shiwake.data.dataset import Dataset
from shiwake.data.source import FOLDER, Source
from shiwake.errors import DataError
from shiwake.reading.batching import BatchLimits
from shiwake.reading.extraction import RowExtractor
from shiwake.reading.formats import ReaderComponent


class ScannedInput:
    """An input's columns, notes and batches.

    Args:
        cache_limit: The most characters to cache. A larger input is read again for its batches.

    Attributes:
        extractor: The columns that were chosen, and the counts of what they hold.
        size: The characters in the cache.
    """

    def __init__(
        self,
        source: Source,
        reader: ReaderComponent,
        separator: str | None,
        limits: BatchLimits,
        cache_limit: int,
    ) -> None:
        self._source, self._separator = source, separator
        self._limits, self._cache_limit = limits, cache_limit
        self._reader = reader
        self.columns: list[str] = []
        self.size = 0
        self._cache: deque[Dataset] | None = deque()
        self._is_empty = True

        guess = self._scan()
        self.columns = self.columns or source.header
        remarks = [*self._encoding_notes(), *source.notes]
        self.extractor = self._make_extractor()
        if self.extractor == guess:
            self.extractor = guess
        elif not self._is_empty:
            self._cache, self.size = None, 0
            for rows, _ in self._read():
                self.extractor.extract(rows)
        source.release()
        self.notes = self._final_notes(remarks)

    def batches(self) -> Iterator[Dataset]:
        """Can be called only once. The labels are not yet harmonized."""
        if self._cache is not None:
            while self._cache:
                yield self._cache.popleft()
            return
        extractor = self._make_extractor()
        yield from (extractor.extract(rows) for rows, _ in self._read())
        self._source.release()
        if extractor.kept != self.extractor.kept:
            raise self._source.error("it changed while it was being read.")

    def _scan(self) -> RowExtractor | None:
        """Collect the columns. Meanwhile extract with the first batch's, which seldom change."""
        extractor = None
        for rows, size in self._read():
            names = chain(self.columns, chain.from_iterable(values for _, values in rows))
            self.columns = list(dict.fromkeys(names))
            try:
                if self._is_empty:
                    self._is_empty = False
                    extractor = self._make_extractor()
                if extractor:
                    self._add_to_cache(extractor.extract(rows), size)
            except DataError:  # A later column may resolve it. If none does, it is raised again.
                extractor = None
        return extractor

    def _read(self) -> Iterator[tuple[list[NumberedRow], int]]:
        return self._limits.split(self._reader.instance.read(self._source))

    def _add_to_cache(self, batch: Dataset, size: int) -> None:
        if self._cache is not None:
            self._cache.append(batch)
            self.size += size
            if self.size > self._cache_limit and not self._source.in_memory:
                self._cache, self.size = None, 0

    def _make_extractor(self) -> RowExtractor:
        source = self._source
        labels_as_text = self._reader.capabilities.labels_as_text
        extractor = RowExtractor(source, self._separator, labels_as_text)
        if not self._is_empty:
            chosen = source.columns.choose(self.columns, source.name)
            extractor.text_columns, extractor.label_column = chosen
            extractor.fields = source.columns.find_fields(self.columns, source.name)
        return extractor

    def _final_notes(self, remarks: list[str]) -> list[str]:
        """The notes. Raises if labelled rows are needed and there is none."""
        source, extractor = self._source, self.extractor
        label = extractor.label_column
        if label and AUDIT_SHEET.issubset(self.columns) and label not in AUDIT_SHEET:
            remarks.append(
                f"{source.name} looks like a list from audit, whose suggestions are never read as "
                "labels. Make the corrections in the data that was audited, and use that."
            )
        remarks += extractor.format_left_out()
        used = "" if self._is_empty else f": {extractor.format_choice()}"
        if source.columns.labelled and not extractor.kept:
            wanted = "a label" if source.columns.fields else "both a text and a label"
            problem = "it has no rows." if self._is_empty else f"no row has {wanted}{used}."
            raise source.error(" ".join([problem, *remarks]))
        rows = counted(extractor.kept, "row")
        return [f"Read {rows} from {source.name} ({self._reader.name}){used}.", *remarks]

    def _encoding_notes(self) -> list[str]:
        source = self._source
        return [
            f"Decoded {counted(files, 'file') + ' of ' if source.suffix == FOLDER else ''}"
            f"{source.name} as {codec}."
            + ("" if source.encoding else f" If that is wrong, give {option('encoding')}.")
            for codec, files in source.encodings.items()
            if not codec.startswith("utf-8")
        ]
