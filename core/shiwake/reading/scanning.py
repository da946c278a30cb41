"""One input, gone through once before any of its rows is given.

Its last row may yet bring a column, a list of labels or a fault, each of which bears on the first.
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
from shiwake.reading.batching import Bounds
from shiwake.reading.extraction import RowExtractor
from shiwake.reading.formats import ReaderComponent


class ScannedInput:
    """An input's columns, notes and batches.

    Args:
        room: The most characters to hold on to. A larger input is read again for its batches.

    Attributes:
        sieve: The columns that were chosen, and the counts of what they hold.
        size: The characters that it holds on to.
    """

    def __init__(
        self,
        source: Source,
        reader: ReaderComponent,
        separator: str | None,
        bounds: Bounds,
        room: int,
    ) -> None:
        self._source, self._separator, self._bounds, self._room = source, separator, bounds, room
        self._reader = reader
        self.columns: list[str] = []
        self.size = 0
        self._held: deque[Dataset] | None = deque()
        self._is_empty = True

        guess = self._first_reading()
        self.columns = self.columns or source.header
        remarks = [*self._encoding_notes(), *source.notes]
        self.sieve = self._choose()
        if self.sieve == guess:
            self.sieve = guess
        elif not self._is_empty:
            self._held, self.size = None, 0
            for rows, _ in self._read():
                self.sieve.sift(rows)
        source.release()
        self.notes = self._summed_up(remarks)

    def batches(self) -> Iterator[Dataset]:
        """They can be asked for once. Their labels are not yet harmonized."""
        if self._held is not None:
            while self._held:
                yield self._held.popleft()
            return
        sieve = self._choose()
        yield from (sieve.sift(rows) for rows, _ in self._read())
        self._source.release()
        if sieve.kept != self.sieve.kept:
            raise self._source.error("it changed while it was being read.")

    def _first_reading(self) -> RowExtractor | None:
        """Find the columns, and meanwhile sift by those of the first batch, which seldom change."""
        sieve = None
        for rows, size in self._read():
            names = chain(self.columns, chain.from_iterable(values for _, values in rows))
            self.columns = list(dict.fromkeys(names))
            try:
                if self._is_empty:
                    self._is_empty = False
                    sieve = self._choose()
                if sieve:
                    self._hold(sieve.sift(rows), size)
            except DataError:  # A later column may settle it. If none does, it is raised again.
                sieve = None
        return sieve

    def _read(self) -> Iterator[tuple[list[NumberedRow], int]]:
        return self._bounds.divide(self._reader.instance.read(self._source))

    def _hold(self, batch: Dataset, size: int) -> None:
        if self._held is not None:
            self._held.append(batch)
            self.size += size
            if self.size > self._room and not self._source.in_memory:
                self._held, self.size = None, 0

    def _choose(self) -> RowExtractor:
        source = self._source
        sieve = RowExtractor(source, self._separator, self._reader.capabilities.labels_as_text)
        if not self._is_empty:
            sieve.texts, sieve.label = source.columns.choose(self.columns, source.name)
            sieve.fields = source.columns.find_fields(self.columns, source.name)
        return sieve

    def _summed_up(self, remarks: list[str]) -> list[str]:
        """The notes. Raises if labelled rows are needed and there is none."""
        source, sieve = self._source, self.sieve
        if sieve.label and AUDIT_SHEET.issubset(self.columns) and sieve.label not in AUDIT_SHEET:
            remarks.append(
                f"{source.name} looks like a list from audit, whose suggestions are never read as "
                "labels. Make the corrections in the data that was audited, and use that."
            )
        remarks += sieve.format_left_out()
        used = "" if self._is_empty else f": {sieve.format_choice()}"
        if source.columns.labelled and not sieve.kept:
            wanted = "a label" if source.columns.fields else "both a text and a label"
            problem = "it has no rows." if self._is_empty else f"no row has {wanted}{used}."
            raise source.error(" ".join([problem, *remarks]))
        rows = counted(sieve.kept, "row")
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
