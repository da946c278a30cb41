"""Readers for CSV, workbooks, JSON, Parquet, plain text, mail, documents and folders."""

from collections.abc import Callable

from shiwake import Reader, hookimpl
from shiwake_plugins.readers.delimited import CsvReader, TsvReader
from shiwake_plugins.readers.documents import DocxReader, HtmlReader, PdfReader
from shiwake_plugins.readers.folder import FolderReader
from shiwake_plugins.readers.json_files import JsonLinesReader, JsonReader
from shiwake_plugins.readers.lines import FastTextReader, LabelLinesReader, LinesReader
from shiwake_plugins.readers.mail.files import EmlReader, MboxReader
from shiwake_plugins.readers.parquet import ParquetReader
from shiwake_plugins.readers.workbook import OdsReader, XlsbReader, XlsReader, XlsxReader


@hookimpl
def shiwake_readers() -> dict[str, Callable[..., Reader]]:
    return {
        "csv": CsvReader,
        "tsv": TsvReader,
        # These come before the workbooks, which recognize every file in Office's containers.
        "eml": EmlReader,
        "mbox": MboxReader,
        "docx": DocxReader,
        "pdf": PdfReader,
        "xlsx": XlsxReader,
        "xls": XlsReader,
        "xlsb": XlsbReader,
        "ods": OdsReader,
        "jsonl": JsonLinesReader,
        "json": JsonReader,
        "parquet": ParquetReader,
        "fasttext": FastTextReader,
        "label-lines": LabelLinesReader,
        "lines": LinesReader,
        "html": HtmlReader,
        "folder": FolderReader,
    }
