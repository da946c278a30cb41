"""Which sheets of each workbook are read."""

from collections.abc import Sequence
from dataclasses import replace

from shiwake.data.source import Source
from shiwake.reading.formats import ReaderComponent

Input = tuple[Source, ReaderComponent]


def select_sheets(inputs: list[Input], names: Sequence[str], *, every: bool) -> list[Input]:
    """An input for each sheet that is to be read."""
    return [
        (replace(source, sheet=name), reader) if name else (source, reader)
        for source, reader in inputs
        for name in names or [""]
    ]
