"""Refuses cells that are more likely measurements, or lists of labels, than a label each."""

import re
from collections.abc import Collection, Sequence

from shiwake._util.wording import listed, option
from shiwake.data.cells import text_of
from shiwake.errors import DataError
from shiwake.reading.labels.cells import Name
from shiwake.reading.labels.spellings import label_key

SEPARATORS = "#|;,/+&、，；／｜・\n "
CONTINUOUS = 30
_FRACTION = re.compile(r"-?\d*\.\d*[1-9]\d*(e-?\d+)?")


def check_single_labels(names: Collection[Name]) -> None:
    texts = list(map(text_of, names))
    way_on = f"If each is one label, give {option('exact_labels')}."
    fractions = list(filter(_FRACTION.fullmatch, texts))
    if len(fractions) >= max(CONTINUOUS, len(texts) / 2):
        raise DataError(
            f"The labels are {len(texts):,} different numbers, such as {listed(fractions, 3)}. "
            f"Sort such measurements into a few ranges first. {way_on}"
        )
    for separator in SEPARATORS:
        if combined := _combinations(texts, separator)[:3]:
            raise DataError(
                f"Labels such as {listed(combined)} look like lists of labels. If they are, give "
                f"{separator!r} to {option('label_separator')}. {way_on}"
            )


def _combinations(texts: Sequence[str], separator: str) -> list[str]:
    """The labels that are made of other labels, if there are enough to be no accident."""
    split = {
        text: [label_key(part) for part in text.split(separator)]
        for text in texts
        if separator in text
    }
    lists = {text: parts for text, parts in split.items() if all(parts) and len(set(parts)) > 1}
    if not lists:
        return []
    firsts = {parts[0] for parts in lists.values()}
    # A part is a label if it stands alone, or comes first in one cell and later in another.
    labels = {label_key(text) for text in texts} | firsts.intersection(
        part for parts in lists.values() for part in parts[1:] if separator != " "
    )
    combined = [text for text, parts in lists.items() if labels.issuperset(parts)]
    return combined if len(combined) >= (3 if separator == " " else 2) else []
