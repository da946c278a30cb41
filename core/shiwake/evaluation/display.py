"""An evaluation in a notebook."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from shiwake._util import notebook
from shiwake._util.wording import counted
from shiwake.evaluation.metrics import format_accuracy, format_levels, weakest_first


class _Displayable(dict[str, Any]):
    notes: Sequence[str] = ()

    def _repr_html_(self) -> str:
        return notebook.display(notebook.paragraphs(self.notes), evaluation_html(self))


def displayable[T: Mapping[str, Any]](scores: T, notes: Sequence[str] = ()) -> T:
    """The same dict, which a notebook shows as a table under some notes."""
    shown = _Displayable(scores)
    shown.notes = notes
    return cast(T, shown)


def evaluation_html(scores: Mapping[str, Any]) -> str:
    sentences = [
        f"Accuracy is {format_accuracy(scores)} on {counted(scores['rows'], 'row')}, and macro F1 "
        f"{scores['macro_f1']:.3f}. The commonest answer alone gets {scores['baseline']:.1%}.",
        *(f"{level}: {figures}." for level, figures in format_levels(scores)),
    ]
    rows = [
        [str(each["label"]), each["rows"], each["precision"], each["recall"], each["f1"]]
        for each in weakest_first(scores["classes"])
    ]
    headings = "label, weakest first", "rows", "precision", "recall", "F1"
    return notebook.paragraphs(sentences) + notebook.table(headings, rows)
