"""Formats with one text on each line."""

import re
from collections.abc import Iterator
from itertools import islice

from shiwake import Source
from shiwake.plugin import NumberedRow, option
from shiwake_plugins.readers.tables import NOT_A_TABLE

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S*)[ \t]*", re.ASCII)
"""fastText splits at ASCII white space only, so a label may hold a wide space."""
CODE_AND_TEXT = re.compile(r"([A-Z][A-Z_]+(?::\w+)?|[-+]?[0-9]) +\S")
"""A start of a line that no sentence has, such as `SPAM`, `LOC:city` or `-1`."""


class LinesReader:
    """One text on each line, with no labels."""

    def recognize(self, source: Source) -> float:
        next(source.lines(), None)  # Whatever can be decoded will do.
        return 0.1

    def read(self, source: Source) -> Iterator[NumberedRow]:
        if source.columns.labelled and any(map(str.strip, source.lines())):
            advice = NOT_A_TABLE
            if not (source.columns.text or source.columns.labels):
                advice = (
                    "If it is a table, name its columns, or give their positions from 1, with "
                    f"{option('text_column')} and {option('label_column')}. {advice}"
                )
            raise source.error(f"found no header and no labels, only lines of text. {advice}")
        for number, line in enumerate(source.lines(), 1):
            yield number, {"text": line.rstrip("\r\n")}


class LabelLinesReader:
    """Lines that are each a label, a space and a text."""

    def recognize(self, source: Source) -> float:
        lines = islice(filter(str.strip, source.lines()), 1000)
        codes = [match[1] if (match := CODE_AND_TEXT.match(line)) else None for line in lines]
        return 0.2 if all(codes) and 1 < len(set(codes)) <= len(codes) / 3 else 0

    def read(self, source: Source) -> Iterator[NumberedRow]:
        for number, line in enumerate(source.lines(), 1):
            label, *text = re.split(r"[ \t]+", line.strip(), maxsplit=1)
            yield number, {"label": label, "text": "".join(text)}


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
