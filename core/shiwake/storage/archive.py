"""The container: a zip file with a manifest that names its format."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

from shiwake.errors import ModelFileError
from shiwake.files import StrPath, file_errors

FORMAT = "shiwake"
VERSION = 1
MANIFEST = "manifest.json"
UNPACKED_LIMIT = 16 * 2**30


def write_archive(file: BinaryIO, tree: Any, members: Mapping[str, bytes]) -> None:
    manifest = {"format": FORMAT, "version": VERSION, "model": tree}
    text = json.dumps(manifest, ensure_ascii=False, separators=(",", ":"))
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in {MANIFEST: text.encode("utf-8", "surrogatepass"), **members}.items():
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)


def read_archive(path: StrPath) -> tuple[Any, dict[str, bytes]]:
    """The manifest's model, and the other members. Every checksum is verified."""
    with file_errors("read", path), Path(path).open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            manifest = _read_manifest(path, archive)
            names = set(archive.namelist()) - {MANIFEST}
            return manifest["model"], {name: archive.read(name) for name in names}
        except ModelFileError:
            raise
        except Exception as error:
            # zipfile and json between them raise a dozen types for a bad file.
            raise ModelFileError(
                f"{path} is not a shiwake model, or is damaged or cut short ({error})."
            ) from error


def _read_manifest(path: StrPath, archive: zipfile.ZipFile) -> Any:
    if sum(member.file_size for member in archive.infolist()) > UNPACKED_LIMIT:
        raise ModelFileError(f"{path} unpacks to more than {UNPACKED_LIMIT >> 30} GB, the limit.")
    manifest = json.loads(archive.read(MANIFEST)) if MANIFEST in archive.namelist() else {}
    if manifest.get("format") != FORMAT:
        raise ModelFileError(f"{path} is a zip file, but not a shiwake model.")
    if manifest["version"] != VERSION:
        raise ModelFileError(
            f"{path} has format version {manifest['version']}, and this shiwake reads up to "
            f"{VERSION}. Upgrade shiwake to open it."
        )
    return manifest
