"""Which reader gets a source."""

from collections.abc import Collection

from shiwake._util.wording import listed, option
from shiwake.config.component import Component
from shiwake.config.factory import ComponentFactory
from shiwake.contracts.capabilities import ReaderCapabilities
from shiwake.contracts.protocols import Reader
from shiwake.data.source import FOLDER, Source
from shiwake.errors import DataError, PluginError, ShiwakeError
from shiwake.registry import Entry, Registry

ReaderComponent = Component[ReaderCapabilities]
Failures = list[tuple[ReaderCapabilities, ShiwakeError]]

_FROM_YAML = (
    "YAML is not read. Convert it to JSON with an object for each row, as `yq -o json` can."
)
CONVERSIONS = {
    ".arff": "ARFF is not read. Open it in Weka's ARFF viewer, and save it as CSV.",
    ".yaml": _FROM_YAML,
    ".yml": _FROM_YAML,
}
"""Formats that would pass for lines of text, unless a plugin claims them."""


def choose_reader(source: Source, name: str | None, registry: Registry) -> ReaderComponent:
    """The reader that was named, or else the one that the suffix or the content points to.

    A faulty reader stops only the files that it claims, and that no other does.
    """
    if name is not None:
        return _make_reader(registry.find("reader", name), registry)
    (readers, failures), suffix = _make_readers(registry), source.suffix
    claimants = _claimants(suffix, readers, failures)
    if len(claimants) == 1:
        return claimants[0]
    if not claimants and suffix in CONVERSIONS:
        raise source.error(CONVERSIONS[suffix])
    advice = f"name its format with {option('reader')}: {listed(registry.entries('reader'))}."
    unrecognized = source.error(" ".join([advice, *(str(error) for _, error in failures)]))
    return _detect_format(source, claimants, readers, unrecognized, registry)


def readers_of(suffix: str, registry: Registry) -> dict[str, Reader]:
    """The readers that claim a suffix, by name and in order of priority."""
    return {each.name: each.instance for each in _claimants(suffix, *_make_readers(registry))}


def _make_readers(registry: Registry) -> tuple[list[ReaderComponent], Failures]:
    readers, failures = [], []
    for entry in registry.entries("reader").values():
        try:
            readers.append(_make_reader(entry, registry))
        except ShiwakeError as error:
            failures.append((ReaderCapabilities.of(entry.factory), error))
    return readers, failures


def _claimants(
    suffix: str, readers: list[ReaderComponent], failures: Failures
) -> list[ReaderComponent]:
    claimants = [reader for reader in readers if suffix in reader.capabilities.suffixes]
    for declared, failure in [] if claimants else failures:
        if isinstance(declared.suffixes, Collection) and suffix in declared.suffixes:
            raise failure
    return claimants


def _detect_format(
    source: Source,
    claimants: list[ReaderComponent],
    readers: list[ReaderComponent],
    unrecognized: DataError,
    registry: Registry,
) -> ReaderComponent:
    if source.suffix != FOLDER:
        with source.open():  # A file that cannot be opened is no question of format.
            pass
    confidence = dict.fromkeys(claimants, 0.0)
    source.detecting_format = True
    for reader in claimants or readers:
        with registry.isolating(f"{reader} of {reader.provider}"):
            try:
                recognize = reader.capabilities.recognize
                if recognize and (score := recognize(source)):
                    confidence[reader] = float(score)
            except DataError as error:
                # It looked for text, which is no fault if a reader of bytes knows the format.
                unrecognized = error
    source.detecting_format = False
    if not confidence:
        raise unrecognized
    return max(confidence, key=confidence.__getitem__)


def _make_reader(entry: Entry, registry: Registry) -> ReaderComponent:
    try:
        reader: ReaderComponent = ComponentFactory(registry).build(entry, {})
        if not isinstance(reader.capabilities.suffixes, Collection):
            raise TypeError('its suffixes must be such as (".csv",)')
    except ShiwakeError:
        raise
    except Exception as error:
        raise PluginError(f"Cannot make the reader {entry.name!r}: {error!r}.") from error
    return reader
