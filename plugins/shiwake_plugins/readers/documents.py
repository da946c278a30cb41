"""Files that are each one document, alone or in a folder for each class."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from shiwake import Registry, Source, TextNormalizer
from shiwake.plugin import FirstFew, NotTextError, NumberedRow, counted, file_errors, listed, track

IGNORED_NAMES = {
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "__macosx",
    "__pycache__",
    "icon\r",
    "@eadir",
}
SPLIT_NAMES = {"train", "training", "test", "testing", "dev", "val", "valid", "validation"}
ABOUT_THE_CORPUS = re.compile(
    r"(?i:readme|licen[cs]e|copying)([-_][A-Z]{2,6})?([._][a-z]{2})?(?i:\.(txt|md|rst|html?))?"
)
"""Such as LICENSE-MIT and README.ja.md, but not license-renewal.txt."""
OUTSIDE_CLASS_FOLDERS = "in no class's folder"


class HtmlReader:
    """One web page, as one text."""

    suffixes = (".html", ".htm", ".xhtml")

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def read(self, source: Source) -> Iterator[NumberedRow]:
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

    def read(self, source: Source) -> Iterator[NumberedRow]:
        if source.path is None:
            raise source.error("it is not a folder.")
        source.unit = "file"
        # Going through the folder twice costs less than holding the name of every file.
        shapes = Counter(
            (parts[0] if parts[1:] else "", len(parts)) for parts in _walk(source.path, (), ())
        )
        classes = {top for top, _ in shapes if top}
        if source.columns.labelled:
            _check_classes(classes, max((depth for _, depth in shapes), default=0), source)
        skipped: dict[str, FirstFew] = defaultdict(FirstFew, {OUTSIDE_CLASS_FOLDERS: FirstFew()})
        number = 0
        for parts in track(_walk(source.path, (), ()), "Reading files", shapes.total()):
            name = "/".join(parts)
            if source.columns.labelled and not parts[1:]:
                skipped[OUTSIDE_CLASS_FOLDERS].append(name)
                continue
            if classes and ABOUT_THE_CORPUS.fullmatch(parts[-1]):
                skipped["named as a licence or a README"].append(name)
                continue
            number += 1
            try:
                text = self._text(source.part(source.path / name))
            except NotTextError:
                skipped["of another kind than text"].append(name)
                continue
            if source.columns.labelled and not text.strip():
                skipped["with an empty text"].append(name)
                continue
            label = {"label": parts[0] if parts[1:] else ""} if classes else {}
            yield number, {"file": name, **label, "text": text}
        source.notes.extend(
            f"Left out {counted(len(names), 'file')} {reason} ({names})."
            for reason, names in skipped.items()
            if names
        )

    def _text(self, file: Source) -> str:
        return self._html.text(file) if file.suffix in self._html.suffixes else file.text()


def _walk(
    folder: Path, parts: tuple[str, ...], ancestors: tuple[Path, ...]
) -> Iterator[tuple[str, ...]]:
    """The path of each document from the top folder, in the same order on every system."""
    with file_errors("read", folder):
        real = folder.resolve()
        if real in ancestors:  # A link back up would never end.
            return
        with os.scandir(folder) as found:
            entries = sorted(
                (entry.name, entry.is_dir())
                for entry in found
                if not (entry.name.startswith((".", "~$")) or entry.name.lower() in IGNORED_NAMES)
                and (entry.is_dir() or entry.is_file() or entry.is_symlink())
            )
        for name, is_folder in entries:
            if is_folder:
                yield from _walk(folder / name, (*parts, name), (*ancestors, real))
            else:
                yield (*parts, name)


def _check_classes(classes: set[str], depth: int, source: Source) -> None:
    if not classes:
        raise source.error(
            "it has no subfolder with files, so there are no labels. Put the documents in a folder "
            "for each class or, if its files are tables, name those files."
        )
    if {name.lower() for name in classes} <= SPLIT_NAMES and depth > 2:
        raise source.error(
            f"its folders, {listed(sorted(classes))}, look like parts of a corpus and not classes. "
            f"Name one of them, such as {Path(source.name, max(classes))}."
        )
