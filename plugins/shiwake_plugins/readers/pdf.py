"""The text of a PDF file, through pdfminer, which by itself sets no limit on what it unpacks."""

import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from pdfminer import pdftypes
from pdfminer.converter import TextConverter
from pdfminer.layout import LAParams
from pdfminer.lzw import LZWDecoder
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream, int_value

from shiwake import Source
from shiwake.plugin import TEXT_LIMIT

MOST_ON_A_PAGE = 200_000
"""Each character or figure is an object until its page has been laid out."""
BLOCK = 1_000_000
RUN_LENGTH_EXPANSION = 64


def pdf_text(file: BinaryIO, source: Source) -> str:
    try:
        document = PDFDocument(_LimitedParser(file, source))
    except PDFEncryptionError:
        raise source.error("it has a password.") from None
    resources, text = PDFResourceManager(), io.StringIO()
    interpreter = PDFPageInterpreter(resources, _LimitedConverter(resources, text, source))
    for page in PDFPage.create_pages(document):
        interpreter.process_page(page)
        if text.tell() > TEXT_LIMIT:
            raise source.error(f"it has more than {TEXT_LIMIT:,} characters.")
    return text.getvalue()


class _LimitedParser(PDFParser):
    """Its streams share the file's limit."""

    def __init__(self, file: BinaryIO, source: Source) -> None:
        self._source, self._packed, self._unpacked = source, file.seek(0, io.SEEK_END), 0
        super().__init__(file)

    def push(self, *entries: Any) -> None:
        for position, value in entries:
            is_stream = type(value) is PDFStream
            super().push((position, _CountedStream(value, self._count) if is_stream else value))

    def _count(self, size: int) -> None:
        self._unpacked += size
        self._source.limit_unpacking(self._packed, self._unpacked)


class _CountedStream(PDFStream):
    """Counts each filter's output before it is held in memory, and again whenever it is reused."""

    def __init__(self, stream: PDFStream, count: Callable[[int], None]) -> None:
        super().__init__(stream.attrs, stream.rawdata or b"", stream.decipher)
        self._count = count

    def get_data(self) -> bytes:
        if self.data is not None:
            self._count(len(self.data))
        return super().get_data()

    def decode(self) -> None:
        data = self.rawdata or b""
        if self.decipher:
            data = self.decipher(self.objid or 0, self.genno or 0, data, self.attrs)
        for name, parameters in self.get_filters():
            for size in _unpacked_sizes(name, parameters or {}, data):
                self._count(size)
            data = PDFStream({"Filter": name, "DecodeParms": parameters}, data).get_data()
        self.data, self.rawdata = data, None


def _unpacked_sizes(name: object, parameters: dict[str, Any], data: bytes) -> Iterator[int]:
    """The size of a filter's output, a piece at a time."""
    if "Predictor" in parameters:  # It starts with a blank row of this size.
        columns, colors = (int_value(parameters.get(key, 1)) for key in ("Columns", "Colors"))
        yield abs(columns) * max(colors, 1)
    if name in pdftypes.LITERALS_FLATE_DECODE:
        inflater = zlib.decompressobj()
        with suppress(zlib.error):  # pdfminer makes what it can of damaged data.
            while not inflater.eof and (block := inflater.decompress(data, BLOCK)):
                yield len(block)
                data = inflater.unconsumed_tail
    elif name in pdftypes.LITERALS_LZW_DECODE:
        yield from map(len, LZWDecoder(io.BytesIO(data)).run())
    elif name in pdftypes.LITERALS_RUNLENGTH_DECODE:
        yield RUN_LENGTH_EXPANSION * len(data)
    elif name in pdftypes.LITERALS_CCITTFAX_DECODE:
        raise ValueError("only a picture is packed as a fax, and pictures are never unpacked")
    else:
        yield len(data)


class _LimitedConverter(TextConverter):
    def __init__(self, resources: PDFResourceManager, text: io.StringIO, source: Source) -> None:
        # Working out the reading order of boxes takes quadratic time.
        layout = LAParams(boxes_flow=None, detect_vertical=True, all_texts=True)
        super().__init__(resources, text, laparams=layout)
        self._source, self._on_page = source, 0

    def begin_page(self, *arguments: Any, **options: Any) -> None:
        self._on_page = 0
        super().begin_page(*arguments, **options)

    def begin_figure(self, *arguments: Any, **options: Any) -> None:
        self._count()
        super().begin_figure(*arguments, **options)

    def render_char(self, *arguments: Any, **options: Any) -> float:
        self._count()
        return super().render_char(*arguments, **options)

    def _count(self) -> None:
        self._on_page += 1
        if self._on_page > MOST_ON_A_PAGE:
            raise self._source.error(
                f"a page has more than {MOST_ON_A_PAGE:,} characters and figures."
            )
