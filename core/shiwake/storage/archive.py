"""The container: a zip file with a manifest that names its format, and a list of checksums."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from shiwake._util.files import StrPath, file_errors
from shiwake.errors import ModelFileError

FORMAT = "shiwake"
VERSION = 2
MANIFEST = "manifest.json"
CHECKSUMS = "SHA256SUMS"
PADDING = "padding"

MB = 1_000_000
ALWAYS_UNPACKED = 100 * MB
MOST_UNPACKED = 16_000 * MB
MOST_EXPANSION = 100
JSON_COST = 10
"""Parsed, JSON takes about this many times its length."""


def write_archive(file: BinaryIO, tree: Any, members: Mapping[str, bytes]) -> None:
    manifest = {"format": FORMAT, "version": VERSION, "model": tree}
    text = json.dumps(manifest, ensure_ascii=False, separators=(",", ":"))
    members = {MANIFEST: text.encode("utf-8", "surrogatepass"), **members}
    with zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        for name, data in {**members, CHECKSUMS: _checksums(members)}.items():
            _write_member(archive, name, data)
        unpacked = _unpacked_size(archive.infolist())
        if unpacked > MOST_UNPACKED:
            raise ModelFileError(
                f"This model takes {unpacked // MB:,} MB, and the limit for a file is "
                f"{MOST_UNPACKED // MB:,} MB. Give its vectorizers a smaller max_features."
            )
        if unpacked > _size_limit(file.tell()):
            # It is nearly all zeros, and would be refused as too small for what it unpacks to.
            shortfall = unpacked // MOST_EXPANSION - file.tell()
            archive.writestr(zipfile.ZipInfo(PADDING), bytes(shortfall))


def _write_member(archive: zipfile.ZipFile, name: str, data: bytes) -> None:
    """In pieces, to spare memory. It gets a fixed date, so the same model gives the same bytes."""
    archive.compression = _compression(data)
    with archive.open(name, "w", force_zip64=len(data) > 2_000 * MB) as member:
        for start in range(0, len(data), MB):
            member.write(data[start : start + MB])


def _compression(data: bytes) -> int:
    """A network's weights would take many seconds to deflate, for a few percent."""
    sample = memoryview(data)[len(data) // 2 :][:MB] if len(data) > 10 * MB else b""
    incompressible = sample and len(zlib.compress(sample, 1)) > 0.85 * len(sample)
    return zipfile.ZIP_STORED if incompressible else zipfile.ZIP_DEFLATED


def read_archive(path: StrPath, file: BinaryIO | None = None) -> tuple[Any, dict[str, bytes]]:
    """The manifest's model, and the members that it can name. Every checksum is verified.

    With a `file`, that is read and closed, and `path` only names it.
    """
    with file_errors("read", path), file or Path(path).open("rb") as opened:
        try:
            archive = zipfile.ZipFile(opened)
            manifest, members = _unpack(path, archive, opened.seek(0, os.SEEK_END))
        except ModelFileError, MemoryError:
            raise
        except Exception as error:
            # zipfile and json between them raise a dozen types for a bad file.
            raise ModelFileError(
                f"{path} is not a shiwake model, or is damaged or cut short ({error})."
            ) from error
    if members.pop(CHECKSUMS, None) != _checksums(members):
        raise ModelFileError(f"{path} is damaged, or was altered: its checksums do not match.")
    return manifest.get("model"), members


def _unpack(path: StrPath, archive: zipfile.ZipFile, size: int) -> tuple[Any, dict[str, bytes]]:
    entries = [entry for entry in archive.infolist() if entry.filename != PADDING]
    if _unpacked_size(entries) > _size_limit(size):
        raise ModelFileError(
            f"{path} unpacks to more than {_size_limit(size) // MB:,} MB, "
            "the limit for a model file of its size."
        )
    members = {entry.filename: _read_member(archive, entry) for entry in entries}
    manifest = json.loads(members.get(MANIFEST, "{}"))
    if manifest.get("format") != FORMAT:
        raise ModelFileError(f"{path} is a zip file, but not a shiwake model.")
    if manifest["version"] > VERSION:
        raise ModelFileError(
            f"{path} has format version {manifest['version']}, and this shiwake reads up to "
            f"{VERSION}. Upgrade shiwake to open it."
        )
    return manifest, members


def _read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """No more than the entry declares. zipfile bounds only deflate, and only if given a size."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{entry.filename} is not compressed with deflate")
    with archive.open(entry) as member:
        return member.read(entry.file_size)


def _checksums(members: Mapping[str, bytes]) -> bytes:
    """As `sha256sum` writes them. Zip's own are made anew by any tool that changes a member."""
    lines = (f"{hashlib.sha256(members[name]).hexdigest()}  {name}\n" for name in sorted(members))
    return "".join(lines).encode()


def _unpacked_size(entries: Iterable[zipfile.ZipInfo]) -> int:
    return sum(each.file_size * (JSON_COST if each.filename == MANIFEST else 1) for each in entries)


def _size_limit(size: int) -> int:
    """The most that a file of this size may unpack to."""
    return min(MOST_UNPACKED, max(ALWAYS_UNPACKED, MOST_EXPANSION * size))
