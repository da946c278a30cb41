"""Files that are each one document: web pages, Word documents and PDF."""

import logging
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from shiwake import (
    DataError,
    MissingDependencyError,
    Registry,
    ShiwakeError,
    Source,
    TextNormalizer,
)
from shiwake.plugin import NumberedRow
from shiwake_plugins.readers.unreadable import OFFICE_SIGNATURE, unreadable, within_limit

WORD_BREAKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
WORD_UNSEEN = {"pPr", "del", "moveFrom", "rt", "Fallback"}
"""Formatting, tracked deletions, ruby readings, and a text box's copy for older programs."""
WORD_NOTES = ("footnote", "endnote")
UNMAPPED_GLYPH = re.compile(r"\(cid:\d+\)")

# Without a handler, pdfminer's remarks on harmless faults go to standard error.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


class HtmlReader:
    """One web page, as one text."""

    suffixes = (".html", ".htm", ".xhtml")

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def read(self, source: Source) -> Iterator[NumberedRow]:
        _refuse_training(source, "page")
        yield 1, {"file": source.name, "text": self.visible_text(source.text())}

    def visible_text(self, page: str) -> str:
        return self._normalizer.normalize_text(page)

    @cached_property
    def _normalizer(self) -> TextNormalizer:
        normalizer: TextNormalizer = self._registry.find("normalizer", "html").factory()
        return normalizer


class DocumentReader:
    """One row, which has the `text` of a file or the reason that it has none."""

    def text(self, source: Source) -> str:
        raise NotImplementedError

    def read(self, source: Source) -> Iterator[NumberedRow]:
        _refuse_training(source, "document")
        source.unit = "file"
        try:
            values = within_limit({"text": self.text(source)})
        except DataError as error:
            values = unreadable(error, source)
        yield 1, {"file": source.name, **values}


class DocxReader(DocumentReader):
    """One Word document, with its tables, text boxes, footnotes and endnotes, as one text."""

    suffixes = (".docx",)

    def recognize(self, source: Source) -> float:
        with source.open() as file:
            if not (source.startswith(b"PK") and zipfile.is_zipfile(file)):
                return 0
            with _library_errors(source, "a zip file"), zipfile.ZipFile(file) as package:
                return float("word/document.xml" in package.namelist())

    def text(self, source: Source) -> str:
        if source.startswith(OFFICE_SIGNATURE):
            raise source.error("it has a password, or is in Word's old format.")
        with source.open() as file, _library_errors(source, "a Word document"):
            import docx

            with zipfile.ZipFile(file) as package:
                members = package.infolist()
            packed = sum(member.compress_size for member in members)
            source.limit_unpacking(packed, sum(member.file_size for member in members))
            text = _word_text(docx.Document(file))
        if not text:
            raise source.error("it has no text.")
        return text


class PdfReader(DocumentReader):
    """One PDF file, as one text."""

    suffixes = (".pdf",)

    def recognize(self, source: Source) -> float:
        return float(source.startswith(b"%PDF-"))

    def text(self, source: Source) -> str:
        with source.open() as file, _library_errors(source, "a PDF file"):
            from shiwake_plugins.readers.pdf import pdf_text

            text = pdf_text(file, source)
        text, unmapped = UNMAPPED_GLYPH.subn("", text.replace("\f", "\n"))
        if unmapped > len("".join(text.split())):
            raise source.error("its fonts do not say which letters they show, so it needs OCR.")
        if not text.strip():
            raise source.error("it has no text; a scan needs OCR first.")
        return text.strip()


def _word_text(document: Any) -> str:
    """The body, and then the notes that it refers to."""
    from docx.oxml import parse_xml
    from docx.oxml.ns import qn

    notes = {
        (f"{kind}Reference", note.get(qn("w:id"))): note
        for kind in WORD_NOTES
        for link in document.part.rels.values()
        if link.reltype.endswith(f"/{kind}s")
        for note in parse_xml(link.target_part.blob)
    }
    body = list(_word_elements(document.element.body))
    marks = dict.fromkeys((name, element.get(qn("w:id"))) for name, element in body)
    parts = [body, *(_word_elements(notes[mark]) for mark in marks if mark in notes)]
    texts = (
        "".join(x.text or "" if name == "t" else WORD_BREAKS.get(name, "") for name, x in part)
        for part in parts
    )
    return "\n".join(filter(None, map(str.strip, texts)))


def _word_elements(element: Any) -> Iterator[tuple[str, Any]]:
    """Each that is seen, with its name, after those inside it.

    python-docx's own `text` misses tracked insertions, form fields and text boxes.
    """
    name = str(element.tag).rpartition("}")[2]
    if name not in WORD_UNSEEN:
        for child in element:
            yield from _word_elements(child)
        yield name, element


def _refuse_training(source: Source, noun: str) -> None:
    if source.columns.labelled:
        raise source.error(f"a {noun} has no label. Put {noun}s in a folder for each class.")


@contextmanager
def _library_errors(source: Source, kind: str) -> Iterator[None]:
    try:
        yield
    except ShiwakeError:
        raise
    except ImportError as error:
        raise MissingDependencyError(
            f"{source.name}: reading {kind} needs the documents extra. "
            'In your clone of shiwake, run pip install ".[documents]"'
        ) from error
    except Exception as error:  # The libraries raise errors of every type on damaged files.
        raise source.error(f"it is damaged, or is not {kind}.") from error
