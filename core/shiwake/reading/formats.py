"""What a reader is, and which one gets a source."""

import inspect
from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable

from shiwake._util.wording import listed, option
from shiwake.data.source import FOLDER, Source
from shiwake.errors import DataError, PluginError
from shiwake.registry import Entry, Registry

NumberedRow = tuple[int, dict[str, Any]]
"""The number of a row's line, or of the row itself, and its values by column."""


@runtime_checkable
class Reader(Protocol):
    """Gives the rows of one format. Choosing columns and leaving rows out is not its job.

    Optional:
        suffixes: Those of its files, in lower case, such as `(".csv",)`. "/" claims folders.
        recognize(source) -> float: How sure it is, from 0 to 1, that the content is its own.
            It is asked when no reader claims the suffix, or several do.
        labels_as_text: True if the label 1 is to be "1", as in a spreadsheet.
    """

    def read(self, source: Source) -> Iterable[NumberedRow]:
        """Yield each row, blank ones too. For a fault, raise `source.error(cause, number)`.

        It is called again for a large input, and must then give the same rows.
        """


def choose_reader(source: Source, name: str | None, registry: Registry) -> tuple[str, Reader]:
    """The reader that was named, or else the one that the suffix or the content points to."""
    if name is not None:
        return name, _make(registry.find("reader", name), registry)
    readers = {name: _make(entry, registry) for name, entry in registry.entries("reader").items()}
    suffix = source.suffix
    claimants = [name for name in readers if suffix in getattr(readers[name], "suffixes", ())]
    if len(claimants) == 1:
        return claimants[0], readers[claimants[0]]
    if suffix != FOLDER:
        with source.open():  # A file that cannot be opened is no question of format.
            pass

    sureness: dict[str, float] = dict.fromkeys(claimants, 0)
    refusal = source.error(f"name its format with {option('reader')}: {listed(readers)}.")
    source.glancing = True
    for candidate in claimants or readers:
        try:
            if sure := getattr(readers[candidate], "recognize", lambda _: 0)(source):
                sureness[candidate] = sure
        except DataError as error:
            # It looked for text, which is no fault if a reader of bytes knows the format.
            refusal = error
    source.glancing = False
    if not sureness:
        raise refusal
    best = max(sureness, key=sureness.__getitem__)
    return best, readers[best]


def _make(entry: Entry, registry: Registry) -> Reader:
    wants_registry = "registry" in inspect.signature(entry.factory).parameters
    reader = entry.factory(registry=registry) if wants_registry else entry.factory()
    if not isinstance(reader, Reader):
        raise PluginError(f"The reader {entry.name!r} of {entry.provider} has no read(source).")
    return reader
