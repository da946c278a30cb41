"""Formulas that a program wrote, and that no spreadsheet has calculated yet."""

import io
import re
import zipfile
from functools import partial

from shiwake_plugins.readers.zipped import part_of, with_parts_changed

RECALCULATES = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")
STORED_VALUE = re.compile(rb"(?<=</f>)<v>([^<]*)</v>")


def without_placeholders(data: bytes) -> bytes:
    """An xlsx workbook with no stored value for its formulas, if each of them is 0.

    XlsxWriter stores 0 for every formula, and asks for them to be calculated on opening.
    """
    if not RECALCULATES.search(part_of(data, "xl/workbook.xml")):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = map(archive.read, archive.namelist())
        values = {value for part in parts for value in STORED_VALUE.findall(part)}
    return with_parts_changed(data, partial(STORED_VALUE.sub, b"")) if values == {b"0"} else data
