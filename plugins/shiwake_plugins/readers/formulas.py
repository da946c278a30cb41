"""Formulas that a program wrote, and that no spreadsheet has calculated yet."""

import io
import re

RECALCULATES = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")
STORED_VALUE = re.compile(rb"(?<=</f>)<v>([^<]*)</v>")


def without_placeholders(data: bytes) -> bytes:
    """An xlsx workbook with no stored value for its formulas, if each of them is 0.

    XlsxWriter stores 0 for every formula, and asks for them to be calculated on opening.
    """
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if "xl/workbook.xml" not in names or not RECALCULATES.search(
            archive.read("xl/workbook.xml")
        ):
            return data
        values = {value for name in names for value in STORED_VALUE.findall(archive.read(name))}
        if values != {b"0"}:
            return data
        with zipfile.ZipFile(result := io.BytesIO(), "w") as copy:
            for name in dict.fromkeys(names):
                copy.writestr(name, STORED_VALUE.sub(b"", archive.read(name)))
    return result.getvalue()
