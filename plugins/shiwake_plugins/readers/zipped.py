"""Changes the parts of a zipped workbook in memory, before calamine reads it."""

import io
import zipfile
from collections.abc import Callable


def part_of(data: bytes, name: str) -> bytes:
    """A part that is missing is empty."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return archive.read(name) if name in archive.namelist() else b""


def with_parts_changed(data: bytes, change: Callable[[bytes], bytes]) -> bytes:
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(result, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, change(archive.read(name)))
    return result.getvalue()
