"""Labels of test rows that a model never learned."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, TypedDict

from shiwake._util.wording import counted, listed
from shiwake.data.levels import with_coarser
from shiwake.errors import DataError
from shiwake.evaluation.metrics import Evaluation

SHOWN = 10
MOST_MATCHED = 50
"""Each is compared with every known label, so only the commonest are."""
ALIKE = 0.5
"""A slip in a label of two characters leaves half of it."""


class UnknownLabel(TypedDict):
    """A label, its rows, and the model's label that is spelled most like it, if any is."""

    label: Any
    rows: int
    nearest: Any


def unknown_labels(scores: Evaluation, classes: list[Any]) -> list[UnknownLabel]:
    """Those of the scored rows, commonest first. Raises DataError if the rows have no others."""
    known = dict.fromkeys(with_coarser(classes))
    present = sorted((x for x in scores["classes"] if x["rows"]), key=lambda x: -x["rows"])
    unknown = [
        UnknownLabel(label=each["label"], rows=each["rows"], nearest=None)
        for each in present
        if each["label"] not in known
    ]
    spellings = {_spelling(label): label for label in known}
    for each in unknown[:MOST_MATCHED]:
        for match in get_close_matches(_spelling(each["label"]), spellings, 1, ALIKE):
            each["nearest"] = spellings[match]
    if unknown and len(unknown) == len(present):
        raise DataError(
            f"The model knows none of these rows' labels: {_described(unknown)}. Its own are "
            f"{listed(classes, SHOWN)}. Check that the right column holds the labels, and that "
            "they are spelled as in training."
        )
    return unknown


def format_unknown_labels(unknown: Sequence[UnknownLabel]) -> list[str]:
    if not unknown:
        return []
    return [
        f"The model never learned {counted(len(unknown), 'label')} of these rows, and so cannot "
        f"get those right: {_described(unknown)}."
    ]


def _spelling(label: Any) -> str:
    return str(label).casefold()


def _described(unknown: Sequence[UnknownLabel]) -> str:
    def one(each: UnknownLabel) -> str:
        nearest = "" if each["nearest"] is None else f"; the nearest is {each['nearest']!r}"
        return f"{listed([each['label']])} ({counted(each['rows'], 'row')}{nearest})"

    more = [f"and {len(unknown) - SHOWN:,} more"] if len(unknown) > SHOWN else []
    return ", ".join([*map(one, unknown[:SHOWN]), *more])
