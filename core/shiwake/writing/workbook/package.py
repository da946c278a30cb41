"""The zip archive of an .xlsx or .xlsm file: its parts, and how they refer to each other."""

import posixpath
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo, is_zipfile

from shiwake._util.files import file_errors
from shiwake.writing.workbook.markup import Element, children, edit, find_all

CONTENT_TYPES = "[Content_Types].xml"
_RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


class Package:
    """Changes to parts are kept in memory until `save`.

    Attributes:
        book: The name of the main part.
        sheets: The part of each sheet, by the sheet's name and in order.
    """

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members = {_key(member.filename): member for member in archive.infolist()}
        self._changed: dict[str, bytes] = {}
        self.book = next(iter(self.related("", "officeDocument").values()), "xl/workbook.xml")
        parts = self.related(self.book, "worksheet")
        self.sheets = {
            sheet.get("name"): parts.get(sheet.get("id"), "")
            for sheet in children(self.read(self.book), "sheets", "sheet")
        }

    def read(self, part: str) -> str:
        """A part that is missing is empty."""
        content = self._changed.get(_key(part), b"")
        if not content and (member := self._members.get(_key(part))):
            content = self._archive.read(member)
        return content.decode(errors="surrogateescape")

    def write(self, part: str, xml: str) -> None:
        self._members.setdefault(_key(part), ZipInfo(part))
        self._changed[_key(part)] = xml.encode(errors="surrogateescape")

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part refers to, by the id of the relationship."""
        folder = posixpath.dirname(part)
        return {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, unquote(link.get("Target"))))
            for link in find_all(self.read(_links_of(part)), "Relationship")
            if link.get("Type").endswith(f"/{kind}")
        }

    def add(self, kind: str, content_type: str, xml: str) -> str:
        """Give the workbook a new part, and return its name."""
        part = posixpath.join(posixpath.dirname(self.book), f"{kind}.xml").lstrip("/")
        self.write(part, xml)
        link = {"Id": kind, "Type": f"{_RELATIONSHIP}/{kind}", "Target": f"{kind}.xml"}
        self._append(_links_of(self.book), "Relationships", "Relationship", link)
        self.declare(part, content_type)
        return part

    def declare(self, part: str, content_type: str) -> None:
        def is_declared(entry: Element) -> bool:
            return entry.get("ContentType") == content_type

        entries = find_all(self.read(CONTENT_TYPES), "Override")
        if not any(is_declared(x) for x in entries if _key(x.get("PartName")) == _key(part)):
            self._undeclare(part)
            entry = {"PartName": "/" + part.lstrip("/"), "ContentType": content_type}
            self._append(CONTENT_TYPES, "Types", "Override", entry)

    def remove(self, kind: str) -> bool:
        """Take the parts of one kind from the workbook. Returns whether it had any."""
        parts, links = self.related(self.book, kind), _links_of(self.book)
        for part in parts.values():
            self._undeclare(part)
            for name in (part, _links_of(part)):
                self._members.pop(_key(name), None)
        if parts:
            xml = self.read(links)
            self.write(
                links, edit(xml, "Relationship", lambda x: "" if x.get("Id") in parts else x)
            )
        return bool(parts)

    def save(self, file: BinaryIO) -> None:
        with ZipFile(file, "w") as copy:
            for key, member in self._members.items():
                entry = ZipInfo(member.filename, member.date_time)
                entry.compress_type, entry.file_size = ZIP_DEFLATED, member.file_size
                if key in self._changed:
                    copy.writestr(entry, self._changed[key])
                else:
                    with self._archive.open(member) as original, copy.open(entry, "w") as written:
                        shutil.copyfileobj(original, written)

    def _undeclare(self, part: str) -> None:
        def unless_it(entry: Element) -> object:
            return "" if _key(entry.get("PartName")) == _key(part) else entry

        self.write(CONTENT_TYPES, edit(self.read(CONTENT_TYPES), "Override", unless_it))

    def _append(self, part: str, root: str, tag: str, attributes: dict[str, str]) -> None:
        def appended(parent: Element) -> Element:
            return parent.with_body(f"{parent.body}{parent.new(tag, **attributes)}")

        self.write(part, edit(self.read(part), root, appended))


@contextmanager
def open_package(path: Path) -> Iterator[Package | None]:
    """None for anything but an .xlsx or .xlsm workbook on disk."""
    with file_errors("read", path):
        archive = ZipFile(path) if path.is_file() and is_zipfile(path) else None
    if archive is None:
        yield None
        return
    with archive:
        package = Package(archive)
        yield package if package.sheets else None


def _key(part: str) -> str:
    """Names of parts ignore case, and some programs write them with backslashes."""
    return part.replace("\\", "/").lstrip("/").lower()


def _links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")
