"""The columns that `predict` adds to each row."""

from dataclasses import dataclass
from itertools import islice

import shiwake
from shiwake.cli.results import ResultWriter
from shiwake.data.levels import LabelPath

BEST_GUESS, REVIEW_REASON = "best_guess", "review_reason"


@dataclass
class PredictionColumns:
    """Turns results into cells, and counts the rows that are left to a person.

    Attributes:
        coarser: The rows that got a label for only their first levels.
    """

    model: shiwake.TextClassifier
    writer: ResultWriter
    top: int | None
    separator: str
    rows: int = 0
    unlabelled: int = 0
    coarser: int = 0

    def __post_init__(self) -> None:
        self._multilabel = self.model.multilabel_
        paths = [x.parts for x in self.model.classes_.tolist() if isinstance(x, LabelPath)]
        self._parents = {parts[:end] for parts in paths for end in range(1, len(parts))}
        depth = 0 if self._multilabel else max(map(len, paths), default=0)
        self._levels = [f"predicted_level_{number}" for number in range(1, depth + 1)]

    def names(self, *, with_review: bool) -> list[str]:
        top = ["top"] if self.top else []
        review = [BEST_GUESS, REVIEW_REASON] if with_review else []
        return ["predicted", "confidence", *top, *self._levels, *review]

    def cells(self, text: str, result: shiwake.Result) -> dict[str, object]:
        """Those that have a value. The row is counted."""
        label = result.labels if self._multilabel else result.label
        cells = {
            "predicted": self.writer.label_cell(label, self.separator),
            "confidence": self.writer.probability_cell(result.confidence),
        }
        if self.top:
            cells["top"] = self._top_cell(result)
        is_coarser = False
        if isinstance(label, LabelPath):
            cells |= zip(self._levels, label.parts, strict=False)
            # A parent may also be a class of its own, and is then a whole answer.
            is_coarser = label.parts in self._parents and label != next(iter(result.scores))
        self.rows += 1
        self.unlabelled += not result.labels
        self.coarser += is_coarser
        if self.writer.format_name == "xlsx" and (is_coarser or not result.labels):
            cells |= _review_cells(text, result)
        return cells

    def _top_cell(self, result: shiwake.Result) -> object:
        scores = islice(result.scores.items(), self.top)
        if self.writer.format_name == "jsonl":
            return [{"label": label, "score": score} for label, score in scores]
        return self.separator.join(f"{label} ({score:.2f})" for label, score in scores)


def _review_cells(text: str, result: shiwake.Result) -> dict[str, object]:
    if not result.confidence:  # A guess would only be the commonest label.
        return {REVIEW_REASON: "unfamiliar text" if text.strip() else "no text"}
    reason = "unsure of the finer level" if result.labels else "low confidence"
    return {BEST_GUESS: next(iter(result.scores)), REVIEW_REASON: reason}
