"""Files that are each one document, alone or in a folder for each class."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from shiwake import (
    NotTextError,
    Registry,
    Row,
    Source,
    TextNormalizer,
    counted,
    file_errors,
    listed,
    track,
)

CLUTTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "__pycache__", "icon\r", "@eadir"}
SPLITS = {"train", "training", "test", "testing", "dev", "val", "valid", "validation"}


class HtmlReader:
    """One web page, as one text."""

    suffixes = (".html", ".htm", ".xhtml")

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def read(self, source: Source) -> Iterator[Row]:
        if source.columns.labelled:
            raise source.error("a page has no label. Put pages in a folder for each class.")
        yield 1, {"file": source.name, "text": self.text(source)}

    def text(self, source: Source) -> str:
        return self._normalizer.normalize_text(source.text())

    @cached_property
    def _normalizer(self) -> TextNormalizer:
        normalizer: TextNormalizer = self._registry.find("normalizer", "html").factory()
        return normalizer


class FolderReader:
    """A folder of text or HTML files, labelled by the subfolders that they are in."""

    suffixes = ("/",)

    def __init__(self, registry: Registry) -> None:
        self._html = HtmlReader(registry)

    def read(self, source: Source) -> Iterator[Row]:
        if source.path is None:
            raise source.error("it is not a folder.")
        source.unit = "file"
        files = list(_walk(source.path, (), ()))
        classes = {parts[0] for parts in files if parts[1:]}
        passed_over: dict[str, list[str]] = defaultdict(list)
        if source.columns.labelled:
            _check_classes(classes, files, source)
            passed_over["in no class's folder"] = [parts[0] for parts in files if not parts[1:]]
            files = [parts for parts in files if parts[1:]]
        for number, parts in enumerate(track(files, "Reading files", len(files)), 1):
            name = "/".join(parts)
            try:
                text = self._text(source.part(source.path / name))
            except NotTextError:
                passed_over["of another kind than text"].append(name)
                continue
            if source.columns.labelled and not text.strip():
                passed_over["with an empty text"].append(name)
                continue
            label = {"label": parts[0] if parts[1:] else ""} if classes else {}
            yield number, {"file": name, **label, "text": text}
        source.notes.extend(
            f"Left out {counted(len(names), 'file')} {reason} ({listed(names, 5)})."
            for reason, names in passed_over.items()
            if names
        )

    def _text(self, file: Source) -> str:
        return self._html.text(file) if file.suffix in self._html.suffixes else file.text()


def _walk(
    folder: Path, parts: tuple[str, ...], above: tuple[Path, ...]
) -> Iterator[tuple[str, ...]]:
    """The path of each document from the top folder, in the same order on every system."""
    with file_errors("read", folder):
        real = folder.resolve()
        if real in above:  # A link back up would never end.
            return
        with os.scandir(folder) as found:
            entries = sorted(found, key=lambda entry: entry.name)
        for entry in entries:
            if entry.name.startswith((".", "~$")) or entry.name.lower() in CLUTTER:
                continue
            if entry.is_dir():
                yield from _walk(folder / entry.name, (*parts, entry.name), (*above, real))
            elif entry.is_file() or entry.is_symlink():
                yield (*parts, entry.name)


def _check_classes(classes: set[str], files: list[tuple[str, ...]], source: Source) -> None:
    if not classes:
        raise source.error(
            "it has no subfolder with files, so there are no labels. Put the documents in a folder "
            "for each class or, if its files are tables, name those files."
        )
    if {name.lower() for name in classes} <= SPLITS and any(parts[2:] for parts in files):
        raise source.error(
            f"its folders, {listed(sorted(classes))}, look like parts of a corpus and not classes. "
            f"Name one of them, such as {Path(source.name, max(classes))}."
        )
