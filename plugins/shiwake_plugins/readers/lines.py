"""Formats with one text on each line."""

import re
from collections.abc import Iterator
from itertools import islice

from shiwake import Source
from shiwake.plugin import NumberedRow, option

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S*)[ \t]*")


class LinesReader:
    """One text on each line, with no labels."""

    def recognize(self, source: Source) -> float:
        next(source.lines(), None)  # Whatever can be decoded will do.
        return 0.1

    def read(self, source: Source) -> Iterator[NumberedRow]:
        if source.columns.labelled and any(map(str.strip, source.lines())):
            raise source.error(
                "found no header and no labels, only lines of text. If it is a table, name its "
                f"columns, or give their positions from 1, with {option('text_column')} and "
                f"{option('label_column')}."
            )
        for number, line in enumerate(source.lines(), 1):
            yield number, {"text": line.rstrip("\r\n")}


class FastTextReader:
    """fastText's lines: each is a text with its labels, written `__label__name`."""

    def recognize(self, source: Source) -> float:
        lines = list(islice(filter(str.strip, source.lines()), 20))
        labelled = sum(FASTTEXT_LABEL.search(line) is not None for line in lines)
        return 0.5 if labelled and 2 * labelled >= len(lines) else 0

    def read(self, source: Source) -> Iterator[NumberedRow]:
        for number, line in enumerate(source.lines(), 1):
            labels = FASTTEXT_LABEL.findall(line)
            label = labels if len(labels) > 1 else "".join(labels)
            yield number, {"label": label, "text": FASTTEXT_LABEL.sub("", line).strip()}
